use futures::TryStreamExt;
use sqlx::types::Json;
use sqlx::{FromRow, SqliteTransaction, query, query_as, query_scalar};
use toyon_proto::event::{Event, Numbered};

use super::{NewChat, NewEntry, Result, Store};
use crate::events::Status;

const PAGE_EVENTS: u32 = 1000;
const PAGE_BYTES: usize = 1 << 20;
/// A worker can make up any number of subjects.
const MAX_SUBJECTS: u32 = 48;

#[derive(Clone, FromRow)]
pub struct Stored {
    pub seq: u64,
    pub json: String,
}

impl Stored {
    pub fn read(&self) -> Result<Numbered> {
        serde_json::from_str(&self.json).map_err(|error| sqlx::Error::Decode(error.into()))
    }
}

impl Store {
    /// One page. It is read whole, so that a slow client never holds a read transaction open.
    pub async fn events_after(&self, chat: &str, seq: u64) -> Result<Vec<Stored>> {
        let select = query_as("SELECT seq, json FROM events WHERE chat_id = ? AND seq > ? ORDER BY seq LIMIT ?");
        let after = i64::try_from(seq).unwrap_or(i64::MAX);
        let mut rows = select.bind(chat).bind(after).bind(PAGE_EVENTS).fetch(&self.readers);
        let (mut page, mut bytes) = (Vec::<Stored>::new(), 0);
        while bytes < PAGE_BYTES
            && let Some(row) = rows.try_next().await?
        {
            page.push(row);
            bytes += page[page.len() - 1].json.len();
        }
        Ok(page)
    }

    /// One page, in order. It reaches back until `is_enough` says so of its length and its earliest event.
    pub async fn events_before(
        &self,
        chat: &str,
        seq: u64,
        is_enough: impl Fn(usize, &Stored) -> bool,
    ) -> Result<Vec<Stored>> {
        let select = query_as("SELECT seq, json FROM events WHERE chat_id = ? AND seq < ? ORDER BY seq DESC LIMIT ?");
        let mut rows = select.bind(chat).bind(seq as i64).bind(2 * PAGE_EVENTS).fetch(&self.readers);
        let (mut page, mut bytes) = (Vec::<Stored>::new(), 0);
        while bytes < PAGE_BYTES
            && page.last().is_none_or(|earliest| !is_enough(page.len(), earliest))
            && let Some(row) = rows.try_next().await?
        {
            page.push(row);
            bytes += page[page.len() - 1].json.len();
        }
        page.reverse();
        Ok(page)
    }

    pub async fn events_at(&self, chat: &str, seqs: &[u64]) -> Result<Vec<Stored>> {
        let select = query_as(
            "SELECT seq, json FROM events WHERE chat_id = ? AND seq IN (SELECT value FROM json_each(?)) ORDER BY seq",
        );
        select.bind(chat).bind(Json(seqs)).fetch_all(&self.readers).await
    }

    pub async fn event_at(&self, chat: &str, seq: u64) -> Result<Option<Event>> {
        self.events_at(chat, &[seq]).await?.first().map(|stored| Ok(stored.read()?.event)).transpose()
    }

    /// In the order of `keys`.
    pub async fn events_by_keys(&self, chat: &str, keys: &[String]) -> Result<Vec<Stored>> {
        let select = query_as(
            "SELECT seq, e.json FROM json_each(?) k CROSS JOIN events e ON e.chat_id = ? AND e.key = k.value ORDER BY k.key",
        );
        select.bind(Json(keys)).bind(chat).fetch_all(&self.readers).await
    }

    /// The latest event on each subject.
    pub async fn latest_seqs(&self, chat: &str) -> Result<Vec<u64>> {
        let select = query_scalar(
            "SELECT seq FROM latest_events WHERE chat_id = ? ORDER BY subject LIKE 'server %', seq DESC LIMIT ?",
        );
        select.bind(chat).bind(MAX_SUBJECTS).fetch_all(&self.readers).await
    }

    pub async fn latest_on(&self, chat: &str, subject: &str) -> Result<Option<Event>> {
        let select = sqlx::query_scalar("SELECT seq FROM latest_events WHERE chat_id = ? AND subject = ?");
        match select.bind(chat).bind(subject).fetch_optional(&self.readers).await? {
            Some(seq) => self.event_at(chat, seq).await,
            None => Ok(None),
        }
    }

    /// The latest event on `subject` in the project's newest copy that has one and runs `agent`.
    pub async fn latest_in_project(&self, project: &str, agent: &str, subject: &str) -> Result<Option<Stored>> {
        let select = query_as(
            "SELECT seq, json FROM chats c JOIN latest_events l ON l.chat_id = c.id JOIN events USING (chat_id, seq)
             WHERE c.project_id = ? AND c.agent = ? AND l.subject = ? AND NOT c.private ORDER BY c.created_at DESC LIMIT 1",
        );
        select.bind(project).bind(agent).bind(subject).fetch_optional(&self.readers).await
    }

    pub async fn event_by_key(&self, chat: &str, key: &str) -> Result<Option<Numbered>> {
        let select = query_scalar::<_, Json<Numbered>>("SELECT json FROM events WHERE chat_id = ? AND key = ?");
        Ok(select.bind(chat).bind(key).fetch_optional(&self.readers).await?.map(|json| json.0))
    }

    pub async fn write(&self) -> Result<Writing> {
        Ok(Writing(self.writer.begin().await?))
    }
}

/// A transaction on chats' logs.
pub struct Writing(SqliteTransaction<'static>);

impl Writing {
    /// A chat's last number and status.
    pub async fn head(&mut self, chat: &str) -> Result<(u64, Status)> {
        let select = query_as("SELECT last_seq, status FROM chats WHERE id = ?").bind(chat);
        let (last_seq, Json(status)) = select.fetch_one(&mut *self.0).await?;
        Ok((last_seq, status))
    }

    pub async fn set_head(
        &mut self,
        chat: &str,
        last_seq: u64,
        status: &Status,
        added_bytes: usize,
        at: Option<i64>,
    ) -> Result<()> {
        let update = query(
            "UPDATE chats SET last_seq = ?, status = ?, log_bytes = log_bytes + ?, updated_at = coalesce(?, updated_at) WHERE id = ?",
        );
        update
            .bind(last_seq as i64)
            .bind(Json(status))
            .bind(added_bytes as i64)
            .bind(at)
            .bind(chat)
            .execute(&mut *self.0)
            .await
            .map(drop)
    }

    pub async fn seq_of(&mut self, chat: &str, key: &str) -> Result<Option<u64>> {
        let select = query_scalar("SELECT seq FROM events WHERE chat_id = ? AND key = ?");
        select.bind(chat).bind(key).fetch_optional(&mut *self.0).await
    }

    pub async fn insert(&mut self, chat: &str, key: Option<&str>, event: &Stored) -> Result<()> {
        let insert = query("INSERT INTO events VALUES (?, ?, ?, ?)").bind(chat).bind(event.seq as i64).bind(key);
        insert.bind(&event.json).execute(&mut *self.0).await.map(drop)
    }

    pub async fn set_latest(&mut self, chat: &str, subject: &str, seq: u64) -> Result<()> {
        let insert = query("INSERT OR REPLACE INTO latest_events VALUES (?, ?, ?)").bind(chat).bind(subject);
        insert.bind(seq as i64).execute(&mut *self.0).await.map(drop)
    }

    /// A worker's last stored entry and its generation, unless it has been dismissed.
    pub async fn journal_position(&mut self, worker: &str) -> Result<Option<(u64, u64)>> {
        let select = query_as("SELECT acknowledged, generation FROM workers WHERE id = ?");
        select.bind(worker).fetch_optional(&mut *self.0).await
    }

    pub async fn acknowledge(&mut self, worker: &str, entry: u64) -> Result<()> {
        let update = query("UPDATE workers SET acknowledged = ? WHERE id = ?").bind(entry as i64).bind(worker);
        update.execute(&mut *self.0).await.map(drop)
    }

    /// Makes a chat whose log starts as `from`'s does, up to and including `last_seq`.
    pub async fn copy_chat(&mut self, chat: &NewChat<'_>, from: &str, last_seq: u64) -> Result<()> {
        super::chats::insert_chat(&mut *self.0, chat).await?;
        let copy = query("INSERT INTO events SELECT ?, seq, key, json FROM events WHERE chat_id = ? AND seq <= ?");
        copy.bind(chat.id).bind(from).bind(last_seq as i64).execute(&mut *self.0).await?;
        self.set_head(chat.id, last_seq, &Status::default(), 0, None).await
    }

    /// Who has a chat is kept beside its log too, since lists and permissions go by it.
    pub async fn follow_sharing(&mut self, chat: &str, event: &Event) -> Result<()> {
        let update = match event {
            Event::Shared { private, invited, .. } => {
                query("UPDATE chats SET private = ?, invited = ? WHERE id = ?").bind(private).bind(Json(invited))
            }
            Event::TakenOver { by, .. } => {
                query("UPDATE chats SET owner_id = ?, request = NULL, invited = '[]', offered_to = 'null' WHERE id = ?")
                    .bind(&by.id)
            }
            _ => return Ok(()),
        };
        update.bind(chat).execute(&mut *self.0).await.map(drop)
    }

    pub async fn add_to_audit(&mut self, entry: NewEntry) -> Result<()> {
        super::audit::insert_entry(&mut *self.0, entry).await
    }

    pub async fn commit(self) -> Result<()> {
        self.0.commit().await
    }
}
