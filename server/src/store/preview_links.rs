use sqlx::{FromRow, query, query_as};

use super::{Result, Store, now};

#[derive(FromRow)]
pub struct PreviewLinkRow {
    pub id: String,
    pub chat_id: String,
    pub by_id: String,
    pub by_name: String,
    pub expires_at: i64,
}

/// Only those that have not expired.
macro_rules! select_links {
    ($rest:literal) => {
        query_as(concat!(
            "SELECT l.*, u.name AS by_name FROM preview_links l JOIN users u ON u.id = by_id WHERE expires_at > ? AND ",
            $rest
        ))
        .bind(now())
    };
}

impl Store {
    pub async fn add_preview_link(&self, hash: &str, link: &PreviewLinkRow) -> Result<()> {
        let insert = query("INSERT INTO preview_links VALUES (?, ?, ?, ?, ?)").bind(&link.id).bind(hash);
        insert.bind(&link.chat_id).bind(&link.by_id).bind(link.expires_at).execute(&self.writer).await.map(drop)
    }

    pub async fn preview_links(&self, chat: &str) -> Result<Vec<PreviewLinkRow>> {
        select_links!("chat_id = ? ORDER BY expires_at").bind(chat).fetch_all(&self.readers).await
    }

    pub async fn preview_link(&self, id: &str) -> Result<Option<PreviewLinkRow>> {
        select_links!("l.id = ?").bind(id).fetch_optional(&self.readers).await
    }

    pub async fn preview_link_by_hash(&self, hash: &str) -> Result<Option<PreviewLinkRow>> {
        select_links!("hash = ?").bind(hash).fetch_optional(&self.readers).await
    }

    pub async fn remove_preview_link(&self, id: &str) -> Result<()> {
        query("DELETE FROM preview_links WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }
}
