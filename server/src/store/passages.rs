use sqlx::types::Json;
use sqlx::{FromRow, query, query_as};
use toyon_proto::api::HitKind;

use super::{Result, Store};

#[derive(Debug, PartialEq, FromRow)]
pub struct Passage {
    pub chat_id: String,
    pub seq: u64,
    #[sqlx(json)]
    pub kind: HitKind,
    pub text: String,
}

/// The three latest of each chat, of those that `$source` gives and that have all the short terms.
macro_rules! select_passages {
    ($source:literal) => {
        query_as(concat!(
            "SELECT chat_id, seq, kind, text FROM passages WHERE id IN (SELECT id FROM (
               SELECT p.id, row_number() OVER (PARTITION BY chat_id ORDER BY seq DESC) AS place FROM ",
            $source,
            " AND chat_id IN (SELECT value FROM json_each(?4))
             AND NOT EXISTS (SELECT 1 FROM json_each(?2) WHERE NOT instr(lower(p.text), lower(value)))
             ) WHERE place <= 3 ORDER BY id DESC LIMIT ?3) ORDER BY id DESC"
        ))
    };
}

impl Store {
    /// Replaces the passages that start after `from`. All events up to `indexed_seq` are then done with.
    pub async fn index_passages(&self, chat: &str, from: u64, passages: &[Passage], indexed_seq: u64) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let delete = query("DELETE FROM passages WHERE chat_id = ? AND seq > ?").bind(chat).bind(from as i64);
        delete.execute(&mut *transaction).await?;
        for Passage { chat_id, seq, kind, text } in passages {
            let insert = query("INSERT INTO passages (chat_id, seq, kind, text) VALUES (?, ?, ?, ?)").bind(chat_id);
            insert.bind(*seq as i64).bind(Json(kind)).bind(text).execute(&mut *transaction).await?;
        }
        let update = query("UPDATE chats SET indexed_seq = ? WHERE id = ?").bind(indexed_seq as i64).bind(chat);
        update.execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// Passages of `chats` that have every term, the latest first.
    pub async fn find_passages(&self, chats: &[String], terms: &[&str], limit: u32) -> Result<Vec<Passage>> {
        // The index knows nothing shorter than three characters.
        let (long, short): (Vec<&str>, Vec<&str>) = terms.iter().partition(|term| term.chars().count() >= 3);
        let phrases: Vec<_> = long.iter().map(|term| format!("\"{}\"", term.replace('"', "\"\""))).collect();
        let select = match long.is_empty() {
            true => select_passages!("passages p WHERE ?1 = ''"),
            false => select_passages!(
                "passage_index JOIN passages p ON p.id = passage_index.rowid WHERE passage_index MATCH ?1"
            ),
        };
        select.bind(phrases.join(" ")).bind(Json(short)).bind(limit).bind(Json(chats)).fetch_all(&self.readers).await
    }
}
