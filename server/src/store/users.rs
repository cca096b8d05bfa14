use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::api::{Role, User};

use super::{Result, Store, now};

#[derive(FromRow)]
pub struct Identity {
    pub id: String,
    pub token_key: Vec<u8>,
    pub owner_id: String,
}

#[derive(FromRow)]
struct UserRow {
    id: String,
    name: String,
    email: Option<String>,
    role: String,
}

impl From<UserRow> for User {
    fn from(UserRow { id, name, email, role }: UserRow) -> Self {
        let role = [Role::Admin, Role::Member].into_iter().find(|known| role_name(*known) == role);
        Self { id, name, email, role: role.unwrap_or(Role::Viewer) }
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Admin => "admin",
        Role::Member => "member",
        Role::Viewer => "viewer",
    }
}

async fn insert_user(database: impl sqlx::SqliteExecutor<'_>, user: &User) -> Result<bool> {
    let insert = query("INSERT INTO users VALUES (?, ?, ?, ?, NULL, ?) ON CONFLICT (name) DO NOTHING");
    let insert = insert.bind(&user.id).bind(&user.name).bind(&user.email).bind(role_name(user.role)).bind(now());
    Ok(insert.execute(database).await?.rows_affected() > 0)
}

impl Store {
    pub async fn identity(&self) -> Result<Option<Identity>> {
        query_as("SELECT * FROM server").fetch_optional(&self.readers).await
    }

    pub async fn create_identity(&self, identity: &Identity, owner: &User) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        insert_user(&mut *transaction, owner).await?;
        let insert = query("INSERT INTO server (id, token_key, owner_id) VALUES (?, ?, ?)")
            .bind(&identity.id)
            .bind(&identity.token_key);
        insert.bind(&identity.owner_id).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// Returns false if the name is taken.
    pub async fn add_user(&self, user: &User) -> Result<bool> {
        insert_user(&self.writer, user).await
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        let rows: Vec<UserRow> = query_as("SELECT * FROM users ORDER BY created_at").fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(User::from).collect())
    }

    pub async fn user(&self, id_or_name: &str) -> Result<Option<User>> {
        let select = query_as::<_, UserRow>("SELECT * FROM users WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC");
        Ok(select.bind(id_or_name).fetch_optional(&self.readers).await?.map(User::from))
    }

    pub async fn add_token(&self, id: &str, user: &str) -> Result<()> {
        let insert = query("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)").bind(id).bind(user).bind(now());
        insert.execute(&self.writer).await.map(drop)
    }

    pub async fn token_user(&self, token: &str) -> Result<Option<User>> {
        let select = query_as::<_, UserRow>("SELECT u.* FROM tokens t JOIN users u ON u.id = t.user_id WHERE t.id = ?");
        Ok(select.bind(token).fetch_optional(&self.readers).await?.map(User::from))
    }

    pub async fn has_signed_in(&self, user: &str, other_than: &str) -> Result<bool> {
        let select = query_scalar("SELECT EXISTS (SELECT 1 FROM tokens WHERE user_id = ? AND id != ?)");
        select.bind(user).bind(other_than).fetch_one(&self.readers).await
    }

    pub async fn remove_token(&self, id: &str) -> Result<()> {
        query("DELETE FROM tokens WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }

    /// Unused sign-in links go too, and their webhook.
    pub async fn remove_tokens_of(&self, user: &str) -> Result<()> {
        let delete = query(
            "DELETE FROM sign_in_codes WHERE user_id = ?1; DELETE FROM webhooks WHERE user_id = ?1;
             DELETE FROM tokens WHERE user_id = ?1",
        );
        delete.bind(user).execute(&self.writer).await.map(drop)
    }

    pub async fn add_sign_in_code(&self, hash: &str, user: &str, expires_at: i64) -> Result<()> {
        query("DELETE FROM sign_in_codes WHERE expires_at < ?").bind(now()).execute(&self.writer).await?;
        let insert = query("INSERT INTO sign_in_codes VALUES (?, ?, ?)").bind(hash).bind(user).bind(expires_at);
        insert.execute(&self.writer).await.map(drop)
    }

    /// Uses the code up, and returns whose it was.
    pub async fn take_sign_in_code(&self, hash: &str) -> Result<Option<String>> {
        let delete = query_scalar("DELETE FROM sign_in_codes WHERE hash = ? AND expires_at > ? RETURNING user_id");
        Ok(delete.bind(hash).bind(now()).fetch_all(&self.writer).await?.pop())
    }
}
