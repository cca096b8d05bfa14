//! All the SQL. It checks no permissions: callers have.

mod accounts;
mod audit;
mod chats;
mod credentials;
mod events;
mod invitations;
mod landings;
mod leases;
mod marks;
mod notifications;
mod passages;
mod passkeys;
mod preview_links;
mod projects;
mod tokens;
mod triggers;
mod uploads;
mod usage;
mod users;
mod whole;
mod workers;

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteSynchronous};

pub use audit::{AuditFilter, NewEntry};
pub use chats::{Chat, NewChat, Role};
pub use credentials::CredentialRow;
pub use events::{Stored, Writing};
pub use leases::LeaseRow;
pub use marks::Marks;
pub use notifications::Subscription;
pub use passages::Passage;
pub use passkeys::PasskeyRow;
pub use preview_links::PreviewLinkRow;
pub use projects::Project;
pub use tokens::TokenRow;
pub use triggers::TriggerRow;
pub use usage::{Pricing, Request, Tokens};
pub use users::{Identity, UserRow};
pub use workers::WorkerRow;

type Result<T> = sqlx::Result<T>;

#[derive(Clone)]
pub struct Store {
    readers: SqlitePool,
    /// One connection, so writers queue here and not in SQLite's sleeping busy handler.
    writer: SqlitePool,
}

impl Store {
    pub async fn open(file: &Path) -> anyhow::Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // An event that somebody has seen must survive a power cut.
            .synchronous(SqliteSynchronous::Full)
            .pragma("journal_size_limit", (16 << 20).to_string());
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let context = || format!("Cannot open the database {}", file.display());
        let writer =
            pool(1).idle_timeout(None).max_lifetime(None).connect_with(options.clone()).await.with_context(context)?;
        whole::migrate(&writer, file, &sqlx::migrate!("../migrations")).await.with_context(context)?;
        let readers = pool(4).idle_timeout(Duration::from_mins(1)).connect_lazy_with(options.read_only(true));
        Ok(Self { readers, writer })
    }
}

pub fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

pub fn in_time(wait: Duration) -> i64 {
    now().saturating_add(wait.as_millis().try_into().unwrap_or(i64::MAX))
}
