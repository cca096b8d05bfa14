//! What each person has read and drafted, and the list of chats as they see it.

use std::collections::HashSet;

use futures::Stream;
use tokio::sync::broadcast;
use toyon_proto::api::{self, Draft};

use super::{describe, messages, to_read};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::store::Role;

/// In place of a chat's id: the one that the person has yet to start.
const NEW_CHAT: &str = "new";

/// Chats that look different, though their logs have not changed: to one user, or else to all.
pub struct Changes(broadcast::Sender<(Option<String>, String)>);

impl Default for Changes {
    fn default() -> Self {
        Self(broadcast::Sender::new(256))
    }
}

impl Changes {
    pub fn announce(&self, user: Option<&str>, chat: &str) {
        let _ = self.0.send((user.map(String::from), chat.into()));
    }
}

pub async fn list(app: &App, actor: &Actor) -> sqlx::Result<Vec<api::Chat>> {
    let (chats, mut marks) = tokio::try_join!(app.store.chats(), app.store.all_marks(&actor.user.id))?;
    let seen = chats.into_iter().filter(|chat| actor.sees(chat));
    let with_marks = seen.map(|chat| (marks.remove(&chat.id).unwrap_or_default(), chat));
    Ok(with_marks.map(|(marks, chat)| describe(app, chat, actor, &marks)).collect())
}

/// The whole list, then each chat that changes. It ends when one that it has given is no longer theirs to see.
pub fn follow_list(app: App, mut actor: Actor) -> impl Stream<Item = sqlx::Result<Vec<api::Chat>>> {
    async_stream::try_stream! {
        let mut given = HashSet::new();
        loop {
            let (mut statuses, mut marks, mut rights) = (app.log.changes(), app.marks.0.subscribe(), app.streams.changes());
            let Ok(now) = actor.again(&app).await else { return };
            actor = now;
            let all = list(&app, &actor).await?;
            let before = std::mem::replace(&mut given, all.iter().map(|chat| chat.id.clone()).collect());
            if !before.is_subset(&given) {
                return;
            }
            yield all;
            loop {
                let changed = tokio::select! {
                    biased;
                    _ = rights.changed() => break,
                    chat = statuses.recv() => chat.map(Some),
                    marked = marks.recv() => marked.map(|(user, chat)| user.is_none_or(|user| user == actor.user.id).then_some(chat)),
                };
                // Falling behind starts again from the whole list.
                let Ok(changed) = changed else { break };
                let Some(id) = changed else { continue };
                let (chat, marks) = (app.store.chat(&id).await?, app.store.marks(&actor.user.id, &id).await?);
                if let Some(chat) = chat.filter(|chat| chat.role == Role::Chat && actor.sees(chat)) {
                    given.insert(id);
                    yield vec![describe(&app, chat, &actor, &marks)];
                }
            }
        }
    }
}

pub async fn mark_read(app: &App, actor: &Actor, chat: &str, seq: u64) -> Result<()> {
    let chat = to_read(app, actor, chat).await?;
    actor.may(Action::Personalise)?;
    app.store.mark_read(&actor.user.id, &chat.id, seq.min(chat.last_seq)).await?;
    app.marks.announce(Some(&actor.user.id), &chat.id);
    Ok(())
}

async fn may_draft(app: &App, actor: &Actor, chat: &str) -> Result<()> {
    if chat != NEW_CHAT {
        to_read(app, actor, chat).await?;
    }
    actor.may(Action::Personalise)
}

pub async fn draft(app: &App, actor: &Actor, chat: &str) -> Result<api::SavedDraft> {
    may_draft(app, actor, chat).await?;
    Ok(app.store.draft(&actor.user.id, chat).await?)
}

pub async fn save_draft(app: &App, actor: &Actor, chat: &str, draft: Draft) -> Result<api::SavedDraft> {
    may_draft(app, actor, chat).await?;
    messages::check_size(&draft.text, &draft.attachments)?;
    let is_empty = draft.text.is_empty() && draft.attachments.is_empty();
    let version = app.store.save_draft(&actor.user.id, chat, (!is_empty).then_some(&draft)).await?;
    app.marks.announce(Some(&actor.user.id), chat);
    Ok(api::SavedDraft { draft, version })
}
