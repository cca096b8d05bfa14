use sqlx::{FromRow, query, query_as};

use super::{Result, Store};

#[derive(FromRow)]
pub struct LeaseRow {
    pub port: u16,
    pub id: String,
    pub chat_id: String,
    pub project_id: String,
}

impl Store {
    pub async fn leases(&self) -> Result<Vec<LeaseRow>> {
        query_as("SELECT l.*, c.project_id FROM leases l JOIN chats c ON c.id = l.chat_id")
            .fetch_all(&self.readers)
            .await
    }

    pub async fn set_lease(&self, lease: &LeaseRow) -> Result<()> {
        let replace =
            query("REPLACE INTO leases VALUES (?, ?, ?)").bind(lease.port).bind(&lease.id).bind(&lease.chat_id);
        replace.execute(&self.writer).await.map(drop)
    }
}
