use sqlx::types::Json;
use sqlx::{FromRow, SqliteConnection, query, query_as, query_scalar};
use toyon_proto::api::{Limits, Role, User};

use super::{Result, Store, now};

#[derive(FromRow)]
pub struct Identity {
    pub id: String,
    pub token_key: Vec<u8>,
    pub owner_id: String,
}

#[derive(FromRow)]
pub struct UserRow {
    pub id: String,
    pub name: String,
    email: Option<String>,
    #[sqlx(json)]
    pub role: Role,
    all_projects: bool,
    pub removed: bool,
    pub limits: Option<Json<Limits>>,
    /// The ids of all the projects that they belong to.
    #[sqlx(json)]
    pub projects: Vec<String>,
}

impl UserRow {
    pub fn user(&self) -> User {
        let (id, name, email) = (self.id.clone(), self.name.clone(), self.email.clone());
        User { id, name, email, role: self.role, all_projects: self.all_projects }
    }
}

macro_rules! select_users {
    ($rest:literal) => {
        query_as(concat!(
            "SELECT id, name, email, json_quote(role) AS role, all_projects, removed, limits,
               (SELECT json_group_array(project_id) FROM belongings WHERE user_id = users.id) AS projects
             FROM users ",
            $rest
        ))
    };
}

/// Returns false if the name is taken.
pub(super) async fn insert_user(database: &mut SqliteConnection, user: &User, projects: &[String]) -> Result<bool> {
    let insert = query(
        "INSERT INTO users (id, name, email, role, all_projects, created_at) VALUES (?, ?, ?, ? ->> '$', ?, ?)
         ON CONFLICT (name) DO NOTHING",
    );
    let insert = insert.bind(&user.id).bind(&user.name).bind(&user.email).bind(Json(user.role));
    if insert.bind(user.all_projects).bind(now()).execute(&mut *database).await?.rows_affected() == 0 {
        return Ok(false);
    }
    list_in(database, &user.id, projects).await.map(|()| true)
}

async fn list_in(database: &mut SqliteConnection, user: &str, projects: &[String]) -> Result<()> {
    let replace = query(
        "DELETE FROM members WHERE user_id = ?1; INSERT OR IGNORE INTO members SELECT ?1, value FROM json_each(?2)",
    );
    replace.bind(user).bind(Json(projects)).execute(database).await.map(drop)
}

impl Store {
    pub async fn identity(&self) -> Result<Option<Identity>> {
        query_as("SELECT * FROM server").fetch_optional(&self.readers).await
    }

    pub async fn create_identity(&self, identity: &Identity, owner: &User) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        insert_user(&mut transaction, owner, &[]).await?;
        let insert = query("INSERT INTO server (id, token_key, owner_id) VALUES (?, ?, ?)")
            .bind(&identity.id)
            .bind(&identity.token_key);
        insert.bind(&identity.owner_id).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// Returns false if the name is taken.
    pub async fn add_user(&self, user: &User, projects: &[String]) -> Result<bool> {
        let mut transaction = self.writer.begin().await?;
        let is_added = insert_user(&mut transaction, user, projects).await?;
        transaction.commit().await.map(|()| is_added)
    }

    /// Removed ones too.
    pub async fn users(&self) -> Result<Vec<UserRow>> {
        select_users!("ORDER BY created_at").fetch_all(&self.readers).await
    }

    pub async fn user_row(&self, id_or_name: &str) -> Result<Option<UserRow>> {
        let select = select_users!("WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC");
        select.bind(id_or_name).fetch_optional(&self.readers).await
    }

    /// For an id that is known to exist.
    pub async fn user(&self, id: &str) -> Result<User> {
        Ok(self.user_row(id).await?.ok_or(sqlx::Error::RowNotFound)?.user())
    }

    /// The ids of the projects that list them.
    pub async fn listings(&self, user: &str) -> Result<Vec<String>> {
        query_scalar("SELECT project_id FROM members WHERE user_id = ?").bind(user).fetch_all(&self.readers).await
    }

    pub async fn change_user(&self, user: &User, projects: Option<&[String]>) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let update = query("UPDATE users SET role = ? ->> '$', all_projects = ? WHERE id = ?").bind(Json(user.role));
        update.bind(user.all_projects).bind(&user.id).execute(&mut *transaction).await?;
        if let Some(projects) = projects {
            list_in(&mut transaction, &user.id, projects).await?;
        }
        transaction.commit().await
    }

    pub async fn set_limits(&self, user: &str, limits: Limits) -> Result<()> {
        query("UPDATE users SET limits = ? WHERE id = ?")
            .bind(Json(limits))
            .bind(user)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    /// With all that lets them in or acts in their name, but for their model accounts.
    pub async fn remove_user(&self, user: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        super::tokens::lock_out(&mut transaction, user).await?;
        let remove = query(
            "UPDATE users SET removed = 1 WHERE id = ?1; DELETE FROM git_credentials WHERE user_id = ?1;
             DELETE FROM triggers WHERE user_id = ?1",
        );
        remove.bind(user).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn restore_user(&self, user: &str) -> Result<()> {
        query("UPDATE users SET removed = 0 WHERE id = ?").bind(user).execute(&self.writer).await.map(drop)
    }

    /// Whether anybody but an admin has ever been able to change a trunk from here.
    pub async fn has_had_members(&self) -> Result<bool> {
        query_scalar("SELECT has_had_members FROM server").fetch_one(&self.readers).await
    }

    pub async fn note_members(&self) -> Result<()> {
        query("UPDATE server SET has_had_members = 1").execute(&self.writer).await.map(drop)
    }

    pub async fn user_at_provider(&self, issuer: &str, subject: &str) -> Result<Option<String>> {
        let select = query_scalar("SELECT user_id FROM identities WHERE issuer = ? AND subject = ?");
        select.bind(issuer).bind(subject).fetch_optional(&self.readers).await
    }

    pub async fn subjects_of(&self, issuer: &str, user: &str) -> Result<Vec<String>> {
        let select = query_scalar("SELECT subject FROM identities WHERE issuer = ? AND user_id = ?");
        select.bind(issuer).bind(user).fetch_all(&self.readers).await
    }

    pub async fn connect_to_provider(&self, issuer: &str, subject: &str, user: &str, enrolled: bool) -> Result<()> {
        let insert =
            query("INSERT INTO identities VALUES (?, ?, ?, ?)").bind(issuer).bind(subject).bind(user).bind(enrolled);
        insert.execute(&self.writer).await.map(drop)
    }
}
