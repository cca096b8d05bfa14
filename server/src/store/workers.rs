use sqlx::{FromRow, query, query_as};

use super::{Result, Store};

#[derive(FromRow)]
pub struct WorkerRow {
    pub id: String,
    pub chat_id: String,
    pub token_hash: String,
    pub runtime: String,
    pub generation: u64,
}

impl Store {
    pub async fn add_worker(&self, worker: &WorkerRow) -> Result<()> {
        let insert = query("INSERT INTO workers (id, chat_id, token_hash, runtime, generation) VALUES (?, ?, ?, ?, ?)");
        let insert = insert.bind(&worker.id).bind(&worker.chat_id).bind(&worker.token_hash).bind(&worker.runtime);
        insert.bind(worker.generation as i64).execute(&self.writer).await.map(drop)
    }

    pub async fn workers(&self) -> Result<Vec<WorkerRow>> {
        query_as("SELECT * FROM workers").fetch_all(&self.readers).await
    }

    pub async fn remove_worker(&self, id: &str) -> Result<()> {
        query("DELETE FROM workers WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }
}
