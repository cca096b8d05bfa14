//! Watches open pull requests. A server on a private network gets no webhooks, so it asks, ever less often.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures::StreamExt;
use toyon_proto::api::CheckState;
use toyon_proto::event::{Branch, PullRequest};

use crate::app::App;
use crate::events::Archive;
use crate::store::Chat;

const SOONEST: Duration = Duration::from_secs(3);
const LATEST_WHILE_CHECKING: Duration = Duration::from_secs(20);
const LATEST: Duration = Duration::from_mins(2);

struct Watch {
    chat: Chat,
    pause: Duration,
    due: Instant,
}

fn subject(chat: &Chat) -> (Option<&PullRequest>, Option<&Branch>) {
    (chat.status.open_pull(), chat.status.branch.as_ref())
}

pub async fn follow(app: App) {
    let mut chats = std::pin::pin!(app.log.watch_chats());
    let mut watches = HashMap::<String, Watch>::new();
    loop {
        let next = watches.values().map(|watch| watch.due).min();
        tokio::select! {
            Some(chat) = chats.next() => {
                if chat.status.open_pull().is_none() || chat.status.archive != Archive::No {
                    watches.remove(&chat.id);
                } else if watches.get(&chat.id).is_none_or(|watch| subject(&watch.chat) != subject(&chat)) {
                    watches.insert(chat.id.clone(), Watch { chat, pause: SOONEST, due: Instant::now() + SOONEST });
                }
            }
            () = tokio::time::sleep_until(next.unwrap_or_else(Instant::now).into()), if next.is_some() => {
                for watch in watches.values_mut().filter(|watch| watch.due <= Instant::now()) {
                    let is_checking = watch.chat.status.open_pull().and_then(|pull| pull.checks) == Some(CheckState::Running);
                    watch.pause = watch.pause.mul_f32(1.5).min(if is_checking { LATEST_WHILE_CHECKING } else { LATEST });
                    watch.due = Instant::now() + watch.pause;
                    tokio::spawn(look(app.clone(), watch.chat.clone()));
                }
            }
        }
    }
}

async fn look(app: App, chat: Chat) {
    let Some(_only_one) = app.locks.try_lock("poll", &chat.id) else { return };
    // Forges count a burst against the token.
    let _in_turn = app.locks.lock("poll project", &chat.project_id).await;
    if let Err(error) = super::look(&app, &chat, &chat.owner_id).await {
        tracing::debug!(chat = chat.id, "no news of its pull request: {error}");
    }
}
