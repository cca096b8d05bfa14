use sqlx::types::Json;
use sqlx::{FromRow, SqliteConnection, query, query_as, query_scalar};
use toyon_proto::api::Scope;

use super::{Result, Store, now};

#[derive(Clone, FromRow)]
pub struct TokenRow {
    pub id: String,
    pub user_id: String,
    pub name: String,
    /// Absent for a device.
    #[sqlx(json)]
    pub scope: Option<Scope>,
    pub project_id: Option<String>,
    pub created_at: i64,
    pub used_at: Option<i64>,
    pub expires_at: i64,
}

/// Whoever had one of their tokens may have made any of the others.
pub(super) async fn lock_out(database: &mut SqliteConnection, user: &str) -> Result<()> {
    let delete = query(
        "DELETE FROM sign_in_codes WHERE user_id = ?1; DELETE FROM webhooks WHERE user_id = ?1;
         DELETE FROM passkeys WHERE user_id = ?1; DELETE FROM invitations WHERE by_id = ?1;
         DELETE FROM preview_links WHERE by_id = ?1; DELETE FROM tokens WHERE user_id = ?1 AND id != ?2",
    );
    delete.bind(user).bind(crate::auth::LOCAL_TOKEN).execute(database).await.map(drop)
}

impl Store {
    /// Expired ones go at the same time.
    pub async fn add_token(&self, token: &TokenRow) -> Result<()> {
        let insert = query(
            "DELETE FROM tokens WHERE expires_at < ?6;
             INSERT OR IGNORE INTO tokens VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL, ?7)",
        );
        let insert = insert.bind(&token.id).bind(&token.user_id).bind(&token.name).bind(Json(token.scope));
        insert
            .bind(&token.project_id)
            .bind(token.created_at)
            .bind(token.expires_at)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    /// Unless it has expired.
    pub async fn token(&self, id: &str) -> Result<Option<TokenRow>> {
        let select = query_as("SELECT * FROM tokens WHERE id = ? AND expires_at > ?");
        select.bind(id).bind(now()).fetch_optional(&self.readers).await
    }

    /// The most recently used first.
    pub async fn tokens_of(&self, user: &str) -> Result<Vec<TokenRow>> {
        let select = query_as(
            "SELECT * FROM tokens WHERE user_id = ? AND expires_at > ? ORDER BY coalesce(used_at, created_at) DESC",
        );
        select.bind(user).bind(now()).fetch_all(&self.readers).await
    }

    pub async fn note_use(&self, token: &str, expires_at: i64) -> Result<()> {
        let update = query("UPDATE tokens SET used_at = ?, expires_at = ? WHERE id = ?");
        update.bind(now()).bind(expires_at).bind(token).execute(&self.writer).await.map(drop)
    }

    pub async fn remove_token(&self, id: &str) -> Result<()> {
        query("DELETE FROM tokens WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn lock_out(&self, user: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        lock_out(&mut transaction, user).await?;
        let update = query(
            "DELETE FROM identities WHERE user_id = ?1 AND NOT enrolled;
             UPDATE triggers SET settings = json_set(settings, '$.paused', json('true')), next_at = NULL WHERE user_id = ?1",
        );
        update.bind(user).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// It lasts no longer than `token`, which asked for it.
    pub async fn add_sign_in_code(&self, hash: &str, user: &str, token: &str, expires_at: i64) -> Result<()> {
        query("DELETE FROM sign_in_codes WHERE expires_at < ?").bind(now()).execute(&self.writer).await?;
        let insert = query("INSERT INTO sign_in_codes VALUES (?, ?, ?, ?)").bind(hash).bind(user).bind(token);
        insert.bind(expires_at).execute(&self.writer).await.map(drop)
    }

    /// Uses the code up, and returns whose it was.
    pub async fn take_sign_in_code(&self, hash: &str) -> Result<Option<String>> {
        let delete = query_scalar("DELETE FROM sign_in_codes WHERE hash = ? AND expires_at > ? RETURNING user_id");
        Ok(delete.bind(hash).bind(now()).fetch_all(&self.writer).await?.pop())
    }
}
