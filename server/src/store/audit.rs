use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{SqliteExecutor, query, query_as};
use toyon_proto::api::{AuditEntry, AuditKind};
use toyon_proto::event::Person;
use utoipa::IntoParams;

use super::{Result, Store, now};

pub struct NewEntry {
    pub kind: AuditKind,
    pub by: Option<Person>,
    pub address: Option<String>,
    pub chat: Option<String>,
    pub text: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// Words that must each be in its text, name, address or chat.
    pub q: Option<String>,
    pub kind: Option<AuditKind>,
    /// An id or a name.
    pub user: Option<String>,
    /// Milliseconds since 1970.
    pub since: Option<i64>,
    /// An entry's id. Only earlier ones are given.
    pub before: Option<i64>,
}

type Row = (u64, i64, Json<AuditKind>, Option<String>, Option<String>, Option<String>, Option<String>, String);

pub(super) async fn insert_entry(database: impl SqliteExecutor<'_>, entry: NewEntry) -> Result<()> {
    let (id, name) = entry.by.map(|by| (by.id, by.name)).unzip();
    let insert = query("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)").bind(now()).bind(Json(entry.kind));
    insert.bind(id).bind(name).bind(entry.address).bind(entry.chat).bind(entry.text).execute(database).await.map(drop)
}

impl Store {
    pub async fn add_to_audit(&self, entry: NewEntry) -> Result<()> {
        insert_entry(&self.writer, entry).await
    }

    /// The latest first.
    pub async fn audit(&self, filter: &AuditFilter, limit: u32) -> Result<Vec<AuditEntry>> {
        let select = query_as::<_, Row>(
            "SELECT * FROM audit WHERE id < ?1 AND at >= ?2 AND (?3 IS NULL OR kind = ?3)
               AND (?4 IS NULL OR user_id = ?4 OR user_name = ?4 COLLATE NOCASE)
               AND NOT EXISTS (SELECT 1 FROM json_each(?5)
                 WHERE NOT instr(lower(concat_ws(' ', text, user_name, address, chat_id)), lower(value)))
             ORDER BY id DESC LIMIT ?6",
        );
        let words: Vec<_> = filter.q.iter().flat_map(|q| q.split_whitespace()).collect();
        let select = select.bind(filter.before.unwrap_or(i64::MAX)).bind(filter.since.unwrap_or(0));
        let select = select.bind(filter.kind.map(Json)).bind(&filter.user).bind(Json(words)).bind(limit);
        let describe = |(id, at, Json(kind), user, name, address, chat, text): Row| AuditEntry {
            id,
            at,
            kind,
            by: user.zip(name).map(|(id, name)| Person { id, name }),
            address,
            chat,
            text,
        };
        Ok(select.fetch_all(&self.readers).await?.into_iter().map(describe).collect())
    }
}
