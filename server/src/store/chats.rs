use sqlx::types::Json;
use sqlx::{FromRow, query, query_as, query_scalar};
use toyon_proto::event::Person;

use super::{Result, Store, now};
use crate::events::Status;

#[derive(Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum Role {
    Chat,
    Spare,
    Shared,
}

#[derive(Clone, FromRow)]
pub struct Chat {
    pub id: String,
    pub role: Role,
    pub recipe: Option<String>,
    pub profile: Option<String>,
    pub project_id: String,
    pub owner_id: String,
    pub owner_name: String,
    /// They still belong to its project, and not as a viewer.
    pub owner_works: bool,
    pub private: bool,
    #[sqlx(json)]
    pub invited: Vec<Person>,
    #[sqlx(json)]
    pub offered_to: Option<Person>,
    pub title: String,
    pub branch: String,
    pub group_id: Option<String>,
    pub agent: String,
    pub base: String,
    pub last_seq: u64,
    pub log_bytes: u64,
    #[sqlx(json)]
    pub status: Status,
    pub indexed_seq: u64,
    pub notified_seq: u64,
    pub updated_at: i64,
}

#[derive(Clone, Copy)]
pub struct NewChat<'a> {
    pub id: &'a str,
    pub role: Role,
    pub recipe: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub project_id: &'a str,
    pub owner_id: &'a str,
    pub private: bool,
    pub request: Option<&'a str>,
    pub title: &'a str,
    pub agent: &'a str,
    pub base: &'a str,
    /// One that exists outside Toyon.
    pub branch: Option<&'a str>,
}

impl NewChat<'_> {
    /// The id's end tells apart chats that were given the same task.
    pub fn branch(&self) -> String {
        if let Some(branch) = self.branch {
            return branch.into();
        }
        let words = crate::naming::telling_words(&self.title.replace(|c: char| !c.is_ascii(), ""), 5);
        if words.is_empty() { format!("toyon/{}", self.id) } else { format!("toyon/{words}-{}", &self.id[4..]) }
    }
}

macro_rules! select_chats {
    ($rest:literal) => {
        query_as(concat!(
            "SELECT c.*, u.name AS owner_name, u.role != 'viewer' AND EXISTS (
               SELECT 1 FROM belongings b WHERE b.user_id = c.owner_id AND b.project_id = c.project_id
             ) AS owner_works
             FROM chats c JOIN users u ON u.id = c.owner_id ",
            $rest
        ))
    };
}

pub(super) async fn insert_chat(database: impl sqlx::SqliteExecutor<'_>, chat: &NewChat<'_>) -> Result<()> {
    let insert = query(
        "INSERT INTO chats (id, role, recipe, profile, project_id, owner_id, request, title, agent, base, branch, created_at, updated_at, private)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?12, ?13)",
    );
    let insert = insert.bind(chat.id).bind(chat.role).bind(chat.recipe).bind(chat.profile).bind(chat.project_id);
    let insert = insert.bind(chat.owner_id).bind(chat.request).bind(chat.title).bind(chat.agent).bind(chat.base);
    insert.bind(chat.branch()).bind(now()).bind(chat.private).execute(database).await.map(drop)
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

    /// People's chats, the most recently active first.
    pub async fn chats(&self) -> Result<Vec<Chat>> {
        select_chats!("WHERE c.role = 'chat' ORDER BY c.updated_at DESC").fetch_all(&self.readers).await
    }

    pub async fn chats_in_any_role(&self) -> Result<Vec<Chat>> {
        select_chats!("").fetch_all(&self.readers).await
    }

    /// The oldest first.
    pub async fn chats_in_role(&self, project: &str, role: Role) -> Result<Vec<Chat>> {
        let select = select_chats!("WHERE c.project_id = ? AND c.role = ? ORDER BY c.created_at");
        select.bind(project).bind(role).fetch_all(&self.readers).await
    }

    /// The project's queue: its chats that are landing, in the order in which they asked.
    pub async fn landing_chats(&self, project: &str) -> Result<Vec<Chat>> {
        let select = select_chats!(
            "JOIN events e ON e.chat_id = c.id AND e.seq = c.status ->> '$.landing.seq'
             WHERE c.project_id = ? AND c.status ->> '$.landing.seq' IS NOT NULL ORDER BY e.rowid"
        );
        select.bind(project).fetch_all(&self.readers).await
    }

    /// The agent of the project's newest chat.
    pub async fn latest_agent(&self, project: &str) -> Result<Option<String>> {
        let select = query_scalar(
            "SELECT agent FROM chats WHERE project_id = ? AND role = 'chat' ORDER BY created_at DESC LIMIT 1",
        );
        select.bind(project).fetch_optional(&self.readers).await
    }

    /// Turns the spare `chat.id` into that chat.
    pub async fn claim_spare(&self, chat: &NewChat<'_>) -> Result<()> {
        let update = query(
            "UPDATE chats SET role = 'chat', recipe = NULL, owner_id = ?, request = ?, title = ?, agent = ?, base = ?, created_at = ?,
               branch = ?, private = ?
             WHERE id = ?",
        );
        let update =
            update.bind(chat.owner_id).bind(chat.request).bind(chat.title).bind(chat.agent).bind(chat.base).bind(now());
        update.bind(chat.branch()).bind(chat.private).bind(chat.id).execute(&self.writer).await.map(drop)
    }

    pub async fn set_group(&self, id: &str, group: &str) -> Result<()> {
        query("UPDATE chats SET group_id = ? WHERE id = ?").bind(group).bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn offer_chat(&self, id: &str, to: Option<&Person>) -> Result<()> {
        query("UPDATE chats SET offered_to = ? WHERE id = ?")
            .bind(Json(to))
            .bind(id)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    /// The latest few of `owner`'s whose first message's id starts with `prefix`.
    pub async fn chats_by_request(&self, owner: &str, prefix: &str) -> Result<Vec<Chat>> {
        let select = select_chats!(
            "WHERE c.owner_id = ?1 AND c.request >= ?2 AND c.request < ?2 || '~' ORDER BY c.updated_at DESC LIMIT 50"
        );
        select.bind(owner).bind(prefix).fetch_all(&self.readers).await
    }

    pub async fn rename_chat(&self, id: &str, title: &str) -> Result<()> {
        query("UPDATE chats SET title = ? WHERE id = ?").bind(title).bind(id).execute(&self.writer).await.map(drop)
    }

    /// Never a person's chat.
    pub async fn remove_standby(&self, id: &str) -> Result<()> {
        let delete = query(
            "DELETE FROM events WHERE chat_id IN (SELECT id FROM chats WHERE id = ?1 AND role != 'chat');
             DELETE FROM chats WHERE id = ?1 AND role != 'chat'",
        );
        delete.bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn chat_for_request(&self, owner: &str, request: &str) -> Result<Option<String>> {
        let select = query_scalar("SELECT id FROM chats WHERE owner_id = ? AND request = ?");
        select.bind(owner).bind(request).fetch_optional(&self.readers).await
    }
}
