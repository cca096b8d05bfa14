//! What people do with chats. Each operation only checks and records; the reconciler does the work.

pub mod diff;
mod history;
mod messages;
pub mod repo;
pub mod routes;
mod start;

use std::time::Duration;

use anyhow::Context;
use toyon_proto::api;
use toyon_proto::event::{Checkpoint, CommandState, Event, Mode};

pub use self::start::start_with_file;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::events::key;
use crate::reconciler;
use crate::runtime::Progress;
use crate::store::{Chat, Role};
use crate::workers::{self, Worker};
use std::sync::Arc;

const MAX_TITLE_CHARS: usize = 72;

pub async fn to_read(app: &App, actor: &Actor, id: &str) -> Result<Chat> {
    actor.may(Action::Read)?;
    let chat = app.store.chat(id).await?.filter(|chat| chat.role == Role::Chat);
    chat.ok_or_else(|| Error::NotFound(format!("There is no chat \"{id}\". `toyon chats` lists them.")))
}

pub async fn to_drive(app: &App, actor: &Actor, id: &str) -> Result<Chat> {
    let chat = to_read(app, actor, id).await?;
    actor.may(Action::Drive(&chat))?;
    Ok(chat)
}

pub fn describe(chat: Chat) -> api::Chat {
    api::Chat {
        state: chat.status.state(),
        mode: chat.status.mode,
        turns: chat.status.turns,
        changes: latest_checkpoint(&chat).changes,
        branch: reconciler::branch_name(&chat.id),
        id: chat.id,
        title: chat.title,
        owner: chat.owner_name,
        owner_id: chat.owner_id,
        project: chat.project_id,
        agent: chat.agent,
        last_seq: chat.last_seq,
        updated_at: chat.updated_at,
    }
}

/// Before the first one, the trunk commit stands in.
pub fn latest_checkpoint(chat: &Chat) -> Checkpoint {
    let untouched =
        || Checkpoint { commit: chat.base.clone(), base: chat.base.clone(), extras: None, changes: Default::default() };
    chat.status.checkpoint.clone().unwrap_or_else(untouched)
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

pub async fn message(app: &App, chat: &str, id: &str) -> Result<(String, Mode)> {
    match app.store.event_by_key(chat, &key::message(id)).await?.context("a message is missing from the log")?.event {
        Event::UserMessage { text, mode, .. } => Ok((text, mode)),
        _ => unreachable!("only messages have such keys"),
    }
}

/// The first line, cut at a word to suit a title or a commit's subject.
pub fn headline(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default().replace(char::is_control, " ");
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

/// Runs shell commands in `worker` until one fails, and shows them in the chat. Returns the one that failed.
pub async fn run_shown<'a>(
    app: &App,
    chat: &str,
    worker: &Arc<Worker>,
    commands: &'a [String],
    limit: Duration,
) -> Result<Option<&'a str>> {
    for command in commands {
        let record = |state, log| app.log.append(chat, Event::Command { command: command.clone(), state, log });
        record(CommandState::Running, None).await?;
        let finished = workers::run(worker, &["/bin/sh", "-c", command], limit, |_| ()).await;
        let (code, log) = finished.unwrap_or_else(|error| (1, format!("{error:#}")));
        record(if code == 0 { CommandState::Passed } else { CommandState::Failed }, Some(log)).await?;
        if code != 0 {
            return Ok(Some(command));
        }
    }
    Ok(None)
}
