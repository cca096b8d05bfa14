use sqlx::{query, query_scalar};

use super::{Result, Store, now};

/// What a check depends on outside the tree changes too, so a pass is not trusted for ever.
const PASS_LIFETIME_MS: i64 = 24 * 3600 * 1000;

impl Store {
    pub async fn has_passed(&self, project: &str, key: &str) -> Result<bool> {
        let select = query_scalar("SELECT EXISTS (SELECT 1 FROM passes WHERE project_id = ? AND key = ? AND at > ?)");
        select.bind(project).bind(key).bind(now() - PASS_LIFETIME_MS).fetch_one(&self.readers).await
    }

    pub async fn add_pass(&self, project: &str, key: &str) -> Result<()> {
        let insert = query("DELETE FROM passes WHERE at <= ?4; INSERT OR REPLACE INTO passes VALUES (?1, ?2, ?3)");
        insert.bind(project).bind(key).bind(now()).bind(now() - PASS_LIFETIME_MS).execute(&self.writer).await.map(drop)
    }
}
