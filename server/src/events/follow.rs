use std::sync::Arc;

use futures::Stream;

use super::Log;
use crate::store::Stored;

/// A chat's events after `after`, each once and in order. Unless `live`, it ends when it has caught up.
pub fn follow(log: Log, chat: String, mut after: u64, live: bool) -> impl Stream<Item = sqlx::Result<Arc<[Stored]>>> {
    async_stream::try_stream! {
        loop {
            // Subscribed before reading, so nothing falls between the two.
            let mut commits = log.subscribe(&chat);
            let page = log.store.events_after(&chat, after).await?;
            if let Some(last) = page.last() {
                after = last.seq;
                yield page.into();
                continue;
            }
            if !live {
                return;
            }
            while let Ok(commit) = commits.recv().await
                && commit[0].seq == after.saturating_add(1)
            {
                after += commit.len() as u64;
                yield commit;
            }
        }
    }
}
