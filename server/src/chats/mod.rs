//! What people do with chats. Each operation only checks and records; the reconciler does the work.

mod answers;
pub mod branch;
mod combine;
pub mod git_http;
mod history;
pub mod marks;
mod messages;
mod modes;
mod origin;
pub mod pause;
pub mod presence;
pub mod prompt;
mod proposals;
pub mod repo;
pub mod routes;
mod sharing;
pub mod shown;
mod start;

use std::time::Duration;

use anyhow::Context;
use toyon_proto::api;
use toyon_proto::event::{Attachment, Checkpoint, Event, Message, Upload};

pub use self::messages::{hand_over, send};
pub use self::sharing::dismiss_driver;
pub use self::start::{start, start_with_file};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::events::{Archive, key};
use crate::reconciler;
use crate::runtime::Progress;
use crate::store::{Chat, Marks, Role};

const MAX_TITLE_CHARS: usize = 72;

pub async fn to_read(app: &App, actor: &Actor, id: &str) -> Result<Chat> {
    let chat = app.store.chat(id).await?.filter(|chat| chat.role == Role::Chat && actor.sees(chat));
    chat.ok_or_else(|| Error::NotFound(format!("There is no chat \"{id}\". `toyon chats` lists them.")))
}

pub async fn to_drive(app: &App, actor: &Actor, id: &str) -> Result<Chat> {
    let chat = to_read(app, actor, id).await?;
    actor.may(Action::Drive(&chat))?;
    Ok(chat)
}

pub async fn to_share(app: &App, actor: &Actor, id: &str) -> Result<Chat> {
    let chat = to_read(app, actor, id).await?;
    actor.may(Action::Share(&chat))?;
    Ok(chat)
}

/// As the person whose `marks` these are sees it.
pub fn describe(app: &App, chat: Chat, actor: &Actor, marks: &Marks) -> api::Chat {
    let read_seq = marks.read_seq.or(actor.has_part_in(&chat).then_some(0));
    api::Chat {
        can_drive: actor.can(Action::Drive(&chat)),
        watchers: app.presence.of(&chat.id),
        approved_by: chat.status.approvers(&latest_checkpoint(&chat).commit).cloned().collect(),
        unread: read_seq.is_some_and(|seq| seq < chat.status.attention) && chat.status.archive == Archive::No,
        draft_version: marks.draft_version,
        has_draft: marks.has_draft,
        asking: chat
            .status
            .open_cards()
            .map(|card| card.title.clone())
            .chain(chat.status.plan.map(|_| "Approve the plan".into()))
            .next(),
        options: chat.status.options.clone(),
        state: chat.status.state(),
        mode: chat.status.mode,
        turns: chat.status.turns,
        changes: latest_checkpoint(&chat).changes,
        pause: chat.status.paused.as_ref().map(|paused| paused.pause.clone()),
        check: chat.status.check_state(),
        landing: chat.status.landing.as_ref().map(|landing| landing.step),
        held: chat.status.held,
        pull: chat.status.pull.clone(),
        branch: chat.branch,
        group: chat.group_id,
        id: chat.id,
        title: chat.title,
        owner: chat.owner_name,
        owner_id: chat.owner_id,
        private: chat.private,
        invited: chat.invited,
        offered_to: chat.offered_to,
        project: chat.project_id,
        agent: chat.agent,
        last_seq: chat.last_seq,
        updated_at: chat.updated_at,
    }
}

/// Before the first one, the trunk commit stands in.
pub fn latest_checkpoint(chat: &Chat) -> Checkpoint {
    chat.status.checkpoint.clone().unwrap_or_else(|| untouched(chat))
}

/// What setup and dev servers follow. An install must not start while the agent is halfway through its own.
pub fn settled_checkpoint(chat: &Chat) -> Checkpoint {
    match &chat.status.turn {
        Some(turn) => turn.settled.clone().unwrap_or_else(|| untouched(chat)),
        None => latest_checkpoint(chat),
    }
}

fn untouched(chat: &Chat) -> Checkpoint {
    // Git takes a commit wherever it wants a tree.
    let (commit, tree, base) = (chat.base.clone(), chat.base.clone(), chat.base.clone());
    Checkpoint { commit, tree, base, extras: None, changes: Default::default() }
}

/// An idle chat, with all that is in its copy now in a checkpoint.
pub async fn settle(app: &App, chat: &Chat) -> Result<Chat> {
    // The sync that follows a landing takes a moment, and is not the person's business.
    let mut chat = chat.clone();
    if chat.status.sync.is_some() {
        reconciler::wake(app, &chat.id).await?;
        chat = app.log.wait_until(&chat.id, |chat| chat.status.sync.is_none() || !chat.status.needs_worker()).await?;
    }
    chat.status.require_idle().map_err(|refusal| Error::Conflict(refusal.into()))?;
    if chat.status.unsaved {
        reconciler::wake(app, &chat.id)
            .await?
            .checkpoint()
            .await
            .map_err(|error| Error::Conflict(format!("{error:#}")))?;
    }
    Ok(app.store.known_chat(&chat.id).await?)
}

pub async fn message(app: &App, chat: &str, id: &str) -> Result<Message> {
    match app.store.event_by_key(chat, &key::message(id)).await?.context("a message is missing from the log")?.event {
        Event::UserMessage(message) => Ok(message),
        _ => unreachable!("only messages have such keys"),
    }
}

/// What a message is about, in a line.
pub fn title_of(message: &Message) -> String {
    let of_attachment = |attachment: &Attachment| match attachment {
        Attachment::Comment { text, .. } | Attachment::Note { title: text, .. } => Some(headline(text)),
        Attachment::Upload(Upload { name, .. }) | Attachment::File { path: name } => Some(headline(name)),
        Attachment::Element { component, text, .. } => Some(headline(component.as_ref().unwrap_or(text))),
        Attachment::Page { .. } => None,
    };
    let mut titles = [headline(&message.text)].into_iter().chain(message.attachments.iter().filter_map(of_attachment));
    titles.find(|title| !title.is_empty()).unwrap_or_else(|| "Untitled".into())
}

/// The first line, cut at a word to suit a title or a commit's subject.
pub fn headline(text: &str) -> String {
    let line = crate::secrets::mask(text).trim().lines().next().unwrap_or_default().replace(char::is_control, " ");
    let Some((limit, _)) = line.char_indices().nth(MAX_TITLE_CHARS - 1) else { return line.trim().into() };
    let end = line[..limit].rfind(' ').filter(|space| *space > limit / 2).unwrap_or(limit);
    format!("{}…", line[..end].trim())
}

/// Runs `work`, and shows in the chat what it says about its progress.
pub async fn with_progress<T>(app: &App, chat: &str, work: impl AsyncFnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    let mut latest = progress.listen();
    let report = async {
        loop {
            let _ = latest.changed().await;
            let text = latest.borrow_and_update().clone();
            let _ = app.log.append(chat, Event::Progress { text }).await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    tokio::select! {
        result = work(&progress) => result,
        never = report => never,
    }
}
