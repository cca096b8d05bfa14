use sqlx::types::Json;
use sqlx::{query, query_as};
use toyon_proto::api::Slot;

use super::{Result, Store};

impl Store {
    /// The user, provider, slot and sealed content of each.
    pub async fn accounts(&self) -> Result<Vec<(String, String, Json<Slot>, Vec<u8>)>> {
        query_as("SELECT user_id, provider, slot, sealed FROM accounts").fetch_all(&self.readers).await
    }

    pub async fn set_account(&self, user: &str, provider: &str, slot: Slot, sealed: Option<Vec<u8>>) -> Result<()> {
        let change = query(match sealed {
            Some(_) => "INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?)",
            None => "DELETE FROM accounts WHERE user_id = ? AND provider = ? AND slot = ? AND ? IS NULL",
        });
        change.bind(user).bind(provider).bind(Json(slot)).bind(sealed).execute(&self.writer).await.map(drop)
    }
}
