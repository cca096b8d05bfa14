use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};

use super::{Result, Store, now};
use crate::events::Status;

#[derive(Clone, FromRow)]
pub struct Chat {
    pub id: String,
    pub project_id: String,
    pub owner_id: String,
    pub owner_name: String,
    pub title: String,
    pub agent: String,
    pub base: String,
    pub last_seq: u64,
    #[sqlx(json)]
    pub status: Status,
    pub updated_at: i64,
}

pub struct NewChat<'a> {
    pub id: &'a str,
    pub project_id: &'a str,
    pub owner_id: &'a str,
    pub request: Option<&'a str>,
    pub title: &'a str,
    pub agent: &'a str,
    pub base: &'a str,
}

macro_rules! select_chats {
    ($rest:literal) => {
        query_as(concat!("SELECT c.*, u.name AS owner_name FROM chats c JOIN users u ON u.id = c.owner_id ", $rest))
    };
}

pub(super) async fn insert_chat(database: impl sqlx::SqliteExecutor<'_>, chat: &NewChat<'_>) -> Result<()> {
    let insert = query(
        "INSERT INTO chats (id, project_id, owner_id, request, title, agent, base, status, created_at, updated_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9)",
    );
    let insert = insert.bind(chat.id).bind(chat.project_id).bind(chat.owner_id).bind(chat.request).bind(chat.title);
    insert.bind(chat.agent).bind(chat.base).bind(Json(Status::default())).bind(now()).execute(database).await.map(drop)
}

impl Store {
    pub async fn add_chat(&self, chat: &NewChat<'_>) -> Result<()> {
        insert_chat(&self.writer, chat).await
    }

    pub async fn chat(&self, id: &str) -> Result<Option<Chat>> {
        select_chats!("WHERE c.id = ?").bind(id).fetch_optional(&self.readers).await
    }

    /// For an id that is known to exist.
    pub async fn known_chat(&self, id: &str) -> Result<Chat> {
        self.chat(id).await?.ok_or(sqlx::Error::RowNotFound)
    }

    /// The most recently active first.
    pub async fn chats(&self) -> Result<Vec<Chat>> {
        select_chats!("ORDER BY c.updated_at DESC").fetch_all(&self.readers).await
    }

    pub async fn chat_for_request(&self, owner: &str, request: &str) -> Result<Option<String>> {
        let select = query_scalar("SELECT id FROM chats WHERE owner_id = ? AND request = ?");
        select.bind(owner).bind(request).fetch_optional(&self.readers).await
    }
}
