use sqlx::types::Json;
use sqlx::{FromRow, query, query_as};
use toyon_proto::api::{TriggerRun, TriggerSettings};

use super::{Result, Store, now};

#[derive(FromRow)]
pub struct TriggerRow {
    pub id: String,
    pub user_id: String,
    pub user_name: String,
    #[sqlx(json)]
    pub settings: TriggerSettings,
    pub sealed: Option<Vec<u8>>,
    pub next_at: Option<i64>,
    #[sqlx(json)]
    pub last: Option<TriggerRun>,
}

macro_rules! select_triggers {
    ($rest:literal) => {
        query_as(concat!("SELECT t.*, u.name AS user_name FROM triggers t JOIN users u ON u.id = t.user_id ", $rest))
    };
}

impl Store {
    pub async fn add_trigger(&self, trigger: &TriggerRow) -> Result<()> {
        let insert = query("INSERT INTO triggers VALUES (?, ?, ?, ?, ?, 'null', ?)").bind(&trigger.id);
        let insert = insert.bind(&trigger.user_id).bind(Json(&trigger.settings)).bind(&trigger.sealed);
        insert.bind(trigger.next_at).bind(now()).execute(&self.writer).await.map(drop)
    }

    pub async fn change_trigger(&self, trigger: &TriggerRow) -> Result<()> {
        let update = query("UPDATE triggers SET settings = ?, next_at = ? WHERE id = ?").bind(Json(&trigger.settings));
        update.bind(trigger.next_at).bind(&trigger.id).execute(&self.writer).await.map(drop)
    }

    pub async fn triggers(&self) -> Result<Vec<TriggerRow>> {
        select_triggers!("ORDER BY t.created_at").fetch_all(&self.readers).await
    }

    pub async fn trigger(&self, id: &str) -> Result<Option<TriggerRow>> {
        select_triggers!("WHERE t.id = ?").bind(id).fetch_optional(&self.readers).await
    }

    /// Unless somebody has changed its schedule since it was due at `was`.
    pub async fn reschedule(&self, id: &str, was: i64, next_at: Option<i64>) -> Result<()> {
        let update = query("UPDATE triggers SET next_at = ? WHERE id = ? AND next_at = ?");
        update.bind(next_at).bind(id).bind(was).execute(&self.writer).await.map(drop)
    }

    pub async fn note_run(&self, id: &str, run: &TriggerRun) -> Result<()> {
        query("UPDATE triggers SET last = ? WHERE id = ?")
            .bind(Json(run))
            .bind(id)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    pub async fn remove_trigger(&self, id: &str) -> Result<()> {
        query("DELETE FROM triggers WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }
}
