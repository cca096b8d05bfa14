//! Holds each person's chats, together, to the memory that they may take.

use std::collections::HashMap;
use std::time::Duration;

use toyon_proto::event::PauseReason;

use super::{halt, send_to_sleep};
use crate::app::App;
use crate::store::Role;

const TICK: Duration = Duration::from_secs(2);

pub async fn watch(app: App) {
    loop {
        tokio::time::sleep(TICK).await;
        if app.budget.tightest(|limits| limits.memory_mb).is_some()
            && let Err(error) = look(&app).await
        {
            tracing::warn!("people's memory was not measured: {error:#}");
        }
    }
}

/// Of somebody who is over, idle chats sleep first. Only if that would not do is the largest stopped.
async fn look(app: &App) -> anyhow::Result<()> {
    let (usage, mut by_owner) = (app.runtime.usage().await?, HashMap::<_, Vec<_>>::new());
    for worker in app.workers.all() {
        let Some((id, used)) = worker.chat().zip(usage.get(&worker.id)) else { continue };
        if let Some(chat) = app.store.chat(id).await?.filter(|chat| chat.role == Role::Chat) {
            by_owner.entry(chat.owner_id.clone()).or_default().push((used.memory_mb, chat, worker));
        }
    }
    for (owner, chats) in by_owner {
        let total: u64 = chats.iter().map(|(size, ..)| size).sum();
        let Some(limit) = app.budget.limits_of(&owner).memory_mb.filter(|limit| total > limit.get()) else { continue };
        let (idle, busy): (Vec<_>, Vec<_>) =
            chats.into_iter().partition(|(_, chat, worker)| chat.status.can_sleep() && worker.unused_for() >= TICK);
        if let Some((size, _, worker)) = busy.iter().max_by_key(|(size, ..)| size)
            && busy.iter().map(|(size, ..)| size).sum::<u64>() > limit.get()
        {
            let text = format!(
                "Its owner's chats took {total} MB of memory, and may take {limit}. This one, at {size} MB, was stopped, \
                 and its files are kept. Resume it when there is room, or ask an admin for more."
            );
            halt(app, worker, PauseReason::UserMemory, text).await;
        } else if let Some((_, chat, _)) = idle.iter().max_by_key(|(.., worker)| worker.unused_for()) {
            send_to_sleep(app, &chat.id);
        }
    }
    Ok(())
}
