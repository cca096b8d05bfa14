//! What each person has read and drafted, and the list of chats as they see it.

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

/// A user and a chat whose marks have changed.
pub struct Changes(broadcast::Sender<(String, String)>);

impl Default for Changes {
    fn default() -> Self {
        Self(broadcast::Sender::new(256))
    }
}

fn announce(app: &App, actor: &Actor, chat: &str) {
    let _ = app.marks.0.send((actor.user.id.clone(), chat.into()));
}

pub async fn list(app: &App, actor: &Actor) -> sqlx::Result<Vec<api::Chat>> {
    let (chats, mut marks) = tokio::try_join!(app.store.chats(), app.store.all_marks(&actor.user.id))?;
    let with_marks = chats.into_iter().map(|chat| (marks.remove(&chat.id).unwrap_or_default(), chat));
    Ok(with_marks.map(|(marks, chat)| describe(chat, actor, &marks)).collect())
}

/// The whole list, then each chat that changes.
pub fn follow_list(app: App, actor: Actor) -> impl Stream<Item = sqlx::Result<Vec<api::Chat>>> {
    async_stream::try_stream! {
        loop {
            let (mut statuses, mut marks) = (app.log.changes(), app.marks.0.subscribe());
            yield list(&app, &actor).await?;
            loop {
                let changed = tokio::select! {
                    chat = statuses.recv() => chat.map(Some),
                    marked = marks.recv() => marked.map(|(user, chat)| (user == actor.user.id).then_some(chat)),
                };
                // Falling behind starts again from the whole list.
                let Ok(changed) = changed else { break };
                let Some(id) = changed else { continue };
                let (chat, marks) = (app.store.chat(&id).await?, app.store.marks(&actor.user.id, &id).await?);
                if let Some(chat) = chat.filter(|chat| chat.role == Role::Chat) {
                    yield vec![describe(chat, &actor, &marks)];
                }
            }
        }
    }
}

pub async fn mark_read(app: &App, actor: &Actor, chat: &str, seq: u64) -> Result<()> {
    let chat = to_read(app, actor, chat).await?;
    app.store.mark_read(&actor.user.id, &chat.id, seq.min(chat.last_seq)).await?;
    announce(app, actor, &chat.id);
    Ok(())
}

async fn may_draft(app: &App, actor: &Actor, chat: &str) -> Result<()> {
    if chat == NEW_CHAT { actor.may(Action::Read) } else { to_read(app, actor, chat).await.map(drop) }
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
    announce(app, actor, chat);
    Ok(api::SavedDraft { draft, version })
}
