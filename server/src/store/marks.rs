use std::collections::HashMap;

use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::api::{Draft, SavedDraft};

use super::{Result, Store};

/// One person's, in one chat.
#[derive(Default, FromRow)]
pub struct Marks {
    chat_id: String,
    pub read_seq: Option<u64>,
    pub draft_version: u64,
    pub has_draft: bool,
}

macro_rules! select_marks {
    ($rest:literal) => {
        query_as::<_, Marks>(concat!(
            "SELECT chat_id, read_seq, draft_version, draft IS NOT NULL AS has_draft FROM marks WHERE user_id = ?",
            $rest
        ))
    };
}

impl Store {
    pub async fn marks(&self, user: &str, chat: &str) -> Result<Marks> {
        let select = select_marks!(" AND chat_id = ?").bind(user).bind(chat);
        Ok(select.fetch_optional(&self.readers).await?.unwrap_or_default())
    }

    /// By chat.
    pub async fn all_marks(&self, user: &str) -> Result<HashMap<String, Marks>> {
        let rows = select_marks!("").bind(user).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|marks| (marks.chat_id.clone(), marks)).collect())
    }

    /// It never goes back.
    pub async fn mark_read(&self, user: &str, chat: &str, seq: u64) -> Result<()> {
        let upsert = query(
            "INSERT INTO marks (user_id, chat_id, read_seq) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET read_seq = max(coalesce(read_seq, 0), ?3)",
        );
        upsert.bind(user).bind(chat).bind(seq as i64).execute(&self.writer).await.map(drop)
    }

    pub async fn draft(&self, user: &str, chat: &str) -> Result<SavedDraft> {
        let select = query_as("SELECT draft_version, draft FROM marks WHERE user_id = ? AND chat_id = ?");
        let found = select.bind(user).bind(chat).fetch_optional(&self.readers).await?;
        let (version, draft): (u64, Option<Json<Draft>>) = found.unwrap_or_default();
        Ok(SavedDraft { version, draft: draft.unwrap_or_default().0 })
    }

    /// Returns its version.
    pub async fn save_draft(&self, user: &str, chat: &str, draft: Option<&Draft>) -> Result<u64> {
        let upsert = query_scalar(
            "INSERT INTO marks (user_id, chat_id, draft_version, draft) VALUES (?1, ?2, 1, ?3)
             ON CONFLICT DO UPDATE SET draft_version = draft_version + 1, draft = ?3 RETURNING draft_version",
        );
        Ok(upsert.bind(user).bind(chat).bind(draft.map(Json)).fetch_all(&self.writer).await?[0])
    }
}
