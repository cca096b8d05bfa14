use sqlx::{query, query_as, query_scalar};
use toyon_proto::event::Upload;

use super::{Result, Store, now};

impl Store {
    pub async fn add_upload(&self, user: &str, upload: &Upload) -> Result<()> {
        let insert = query("INSERT INTO uploads VALUES (?, ?, ?, ?, ?, 0, ?)").bind(&upload.id).bind(user);
        let insert = insert.bind(&upload.name).bind(&upload.media_type).bind(upload.size as i64).bind(now());
        insert.execute(&self.writer).await.map(drop)
    }

    /// One that `user` made, or that a message has.
    pub async fn upload(&self, user: &str, id: &str) -> Result<Option<Upload>> {
        let select = query_as("SELECT id, name, media_type, size FROM uploads WHERE id = ? AND (sent OR user_id = ?)");
        let found = select.bind(id).bind(user).fetch_optional(&self.readers).await?;
        Ok(found.map(|(id, name, media_type, size)| Upload { id, name, media_type, size }))
    }

    pub async fn mark_upload_sent(&self, id: &str) -> Result<()> {
        query("UPDATE uploads SET sent = 1 WHERE id = ?").bind(id).execute(&self.writer).await.map(drop)
    }

    pub async fn unsent_bytes(&self, user: &str) -> Result<u64> {
        let select = query_scalar("SELECT coalesce(sum(size), 0) FROM uploads WHERE user_id = ? AND NOT sent");
        select.bind(user).fetch_one(&self.readers).await
    }

    /// Forgets those made before `time` that no message or draft has, and returns their ids.
    pub async fn remove_unused_uploads(&self, time: i64) -> Result<Vec<String>> {
        let delete = query_scalar(
            "DELETE FROM uploads AS u WHERE NOT sent AND created_at < ?
             AND NOT EXISTS (SELECT 1 FROM marks m WHERE m.user_id = u.user_id AND instr(m.draft, u.id)) RETURNING id",
        );
        delete.bind(time).fetch_all(&self.writer).await
    }
}
