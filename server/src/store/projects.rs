use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::api::{Outbound, Site, Team};

use super::{Result, Store, now};

#[derive(Clone, FromRow)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub location: String,
    /// Whether `location` is a person's checkout on this machine, as opposed to a remote.
    pub local: bool,
    /// A checkout has one only if a person named it, since its remote can change.
    #[sqlx(json)]
    pub forge: Option<Site>,
    pub added_by: String,
    pub trunk: String,
    /// What an admin confirmed, for commits that have no settings file.
    pub settings: Option<String>,
    #[sqlx(json)]
    pub outbound: Outbound,
    /// A member added it, so its addresses get none of the server's own access.
    pub fenced: bool,
    /// A trunk commit whose submodule and LFS addresses are all trusted, as are those in `vouched`.
    pub trusted_commit: Option<String>,
    #[sqlx(json)]
    pub vouched: Vec<String>,
    /// The one that an admin allowed.
    pub image: Option<String>,
    pub open: bool,
    #[sqlx(json)]
    pub landers: Option<Vec<String>>,
    pub needs_approval: bool,
}

impl Store {
    /// One that is not open lists whoever added it.
    pub async fn add_project(&self, project: &Project) -> Result<()> {
        let Project {
            id,
            name,
            location,
            local,
            forge,
            trunk,
            outbound,
            added_by,
            fenced,
            trusted_commit,
            image,
            open,
            ..
        } = project;
        let mut transaction = self.writer.begin().await?;
        let insert = query(
            "INSERT INTO projects (id, name, location, local, forge, trunk, outbound, added_by, fenced, trusted_commit, image, open, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13);
             INSERT INTO members SELECT ?8, ?1 WHERE NOT ?12",
        );
        let insert = insert.bind(id).bind(name).bind(location).bind(local).bind(Json(forge)).bind(trunk);
        let insert =
            insert.bind(Json(outbound)).bind(added_by).bind(fenced).bind(trusted_commit).bind(image).bind(open);
        insert.bind(now()).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn set_trust(&self, project: &Project) -> Result<()> {
        let update = query("UPDATE projects SET trusted_commit = ?, vouched = ?, image = ? WHERE id = ?");
        let update = update.bind(&project.trusted_commit).bind(Json(&project.vouched)).bind(&project.image);
        update.bind(&project.id).execute(&self.writer).await.map(drop)
    }

    pub async fn team(&self, project: &Project) -> Result<Team> {
        let select = query_scalar("SELECT user_id FROM members WHERE project_id = ?").bind(&project.id);
        let (open, landers, needs_approval) = (project.open, project.landers.clone(), project.needs_approval);
        Ok(Team { open, listed: select.fetch_all(&self.readers).await?, landers, needs_approval })
    }

    pub async fn set_team(&self, project: &str, team: &Team) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let update = query(
            "UPDATE projects SET open = ?2, landers = ?3, needs_approval = ?4 WHERE id = ?1;
             DELETE FROM members WHERE project_id = ?1; INSERT OR IGNORE INTO members SELECT value, ?1 FROM json_each(?5)",
        );
        let update = update.bind(project).bind(team.open).bind(Json(&team.landers)).bind(team.needs_approval);
        update.bind(Json(&team.listed)).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn update_project(&self, project: &Project) -> Result<()> {
        let update = query("UPDATE projects SET forge = ?, settings = ? WHERE id = ?").bind(Json(&project.forge));
        update.bind(&project.settings).bind(&project.id).execute(&self.writer).await.map(drop)
    }

    pub async fn set_outbound(&self, project: &str, outbound: &Outbound) -> Result<()> {
        let update = query("UPDATE projects SET outbound = ? WHERE id = ?").bind(Json(outbound)).bind(project);
        update.execute(&self.writer).await.map(drop)
    }

    pub async fn projects(&self) -> Result<Vec<Project>> {
        query_as("SELECT * FROM projects ORDER BY name").fetch_all(&self.readers).await
    }

    pub async fn project(&self, id_or_name: &str) -> Result<Option<Project>> {
        let select = query_as("SELECT * FROM projects WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC");
        select.bind(id_or_name).fetch_optional(&self.readers).await
    }

    pub async fn project_of(&self, chat: &super::Chat) -> Result<Project> {
        query_as("SELECT * FROM projects WHERE id = ?").bind(&chat.project_id).fetch_one(&self.readers).await
    }
}
