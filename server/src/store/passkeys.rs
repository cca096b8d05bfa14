use sqlx::{FromRow, query, query_as};

use super::{Result, Store, now};

#[derive(FromRow)]
pub struct PasskeyRow {
    pub id: String,
    pub user_id: String,
    pub name: String,
    pub host: String,
    pub public_key: Vec<u8>,
    pub algorithm: i32,
    pub counter: u32,
    pub created_at: i64,
    pub used_at: Option<i64>,
}

impl Store {
    /// Returns false if somebody has it already.
    pub async fn add_passkey(&self, key: &PasskeyRow) -> Result<bool> {
        let insert = query("INSERT OR IGNORE INTO passkeys VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)");
        let insert = insert.bind(&key.id).bind(&key.user_id).bind(&key.name).bind(&key.host).bind(&key.public_key);
        let insert = insert.bind(key.algorithm).bind(key.counter).bind(key.created_at);
        Ok(insert.execute(&self.writer).await?.rows_affected() > 0)
    }

    pub async fn passkey(&self, id: &str) -> Result<Option<PasskeyRow>> {
        query_as("SELECT * FROM passkeys WHERE id = ?").bind(id).fetch_optional(&self.readers).await
    }

    pub async fn passkeys_of(&self, user: &str) -> Result<Vec<PasskeyRow>> {
        query_as("SELECT * FROM passkeys WHERE user_id = ? ORDER BY created_at")
            .bind(user)
            .fetch_all(&self.readers)
            .await
    }

    pub async fn note_passkey_use(&self, id: &str, counter: u32) -> Result<()> {
        let update = query("UPDATE passkeys SET counter = ?, used_at = ? WHERE id = ?");
        update.bind(counter).bind(now()).bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn remove_passkey(&self, id: &str) -> Result<()> {
        query("DELETE FROM passkeys WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }
}
