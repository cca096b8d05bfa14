use sqlx::types::Json;
use sqlx::{FromRow, query, query_as};
use toyon_proto::api::{Outbound, Site};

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
}

impl Store {
    pub async fn add_project(&self, project: &Project) -> Result<()> {
        let Project { id, name, location, local, forge, trunk, added_by, .. } = project;
        let insert =
            query("INSERT INTO projects VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)").bind(id).bind(name).bind(location);
        insert
            .bind(local)
            .bind(Json(forge))
            .bind(trunk)
            .bind(Json(&project.outbound))
            .bind(added_by)
            .bind(now())
            .execute(&self.writer)
            .await
            .map(drop)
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
