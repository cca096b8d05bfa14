//! The database as a whole: its version, and copies of it.

use std::path::Path;

use anyhow::ensure;
use sqlx::migrate::Migrator;
use sqlx::{SqlitePool, query, query_scalar};

use super::{Result, Store};

/// A copy is left beside a database that has to change.
pub async fn migrate(pool: &SqlitePool, file: &Path, migrator: &Migrator) -> anyhow::Result<()> {
    let is_new = !query_scalar::<_, bool>("SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'")
        .fetch_one(pool)
        .await?;
    let has: Option<i64> = match is_new {
        true => None,
        false => query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(pool).await?,
    };
    let knows = migrator.iter().map(|migration| migration.version).max();
    ensure!(
        has <= knows,
        "a newer Toyon has used it. Run that version again, or put back the copy that it left beside the database"
    );
    if let Some(version) = has.filter(|_| has < knows) {
        let kept = file.with_extension(format!("schema-{version}.db"));
        let _ = std::fs::remove_file(&kept);
        copy(pool, &kept).await?;
        std::fs::File::open(&kept)?.sync_all()?;
        tracing::info!("the database is being migrated, and {} is a copy of it as it was", kept.display());
    }
    Ok(migrator.run(pool).await?)
}

async fn copy(pool: &SqlitePool, to: &Path) -> Result<()> {
    query("VACUUM INTO ?").bind(to.to_string_lossy().into_owned()).execute(pool).await.map(drop)
}

impl Store {
    /// As of one moment. Writers are not held up.
    pub async fn copy_to(&self, file: &Path) -> Result<()> {
        copy(&self.readers, file).await
    }

    /// Drops what was true only of the machine that it was copied on.
    pub async fn forget_machine(&self, new_server_id: &str) -> Result<()> {
        let statements = query("DELETE FROM workers; DELETE FROM leases; UPDATE server SET id = ?");
        statements.bind(new_server_id).execute(&self.writer).await.map(drop)
    }

    pub async fn move_project(&self, id: &str, location: &str) -> Result<()> {
        query("UPDATE projects SET location = ? WHERE id = ?")
            .bind(location)
            .bind(id)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    /// Afterwards it is all in its one file.
    pub async fn close(self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

#[cfg(test)]
mod tests {
    use sqlx::sqlite::SqliteConnectOptions;

    use super::*;

    #[tokio::test]
    async fn a_migration_leaves_a_copy_that_the_older_version_opens() {
        let folder = tempfile::tempdir().unwrap();
        let open = async |name: &str, migrator: &Migrator| {
            let file = folder.path().join(name);
            let pool =
                SqlitePool::connect_with(SqliteConnectOptions::new().filename(&file).create_if_missing(true)).await?;
            migrate(&pool, &file, migrator).await.map(|()| pool)
        };
        let mut versions = Vec::new();
        for (name, sql) in [("1_a.sql", "CREATE TABLE a (b); INSERT INTO a VALUES (7)"), ("2_b.sql", "DROP TABLE a")] {
            std::fs::write(folder.path().join(name), sql).unwrap();
            versions.push(Migrator::new(folder.path()).await.unwrap());
            open("toyon.db", versions.last().unwrap()).await.unwrap();
        }
        assert!(open("toyon.db", &versions[0]).await.unwrap_err().to_string().contains("a newer Toyon"));
        let copy = open("toyon.schema-1.db", &versions[0]).await.unwrap();
        assert_eq!(query_scalar::<_, i64>("SELECT b FROM a").fetch_one(&copy).await.unwrap(), 7);
    }
}
