//! Moves the trunk to a chat's work: only to a tree that passed `check`, and only from the commit it was built on.

pub mod advance;
pub mod advice;
mod attempt;
mod author;
mod candidate;
pub mod draft;
mod findings;
mod fresh;
mod hooks;
pub mod intent;
pub mod permission;
mod queue;
pub mod routes;
mod secrets;
mod start;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::anyhow;
use futures::StreamExt;
use tokio::sync::Notify;
use toyon_git::Repo;
use toyon_proto::event::{Event, Obstacle};

pub use self::findings::Findings;
pub use self::fresh::after_landing;
use crate::app::App;
use crate::chats::repo;
use crate::error::{Error, Result};
use crate::events::Landing;
use crate::store::{Chat, Project, now};

/// Why a landing did not happen. Nothing has changed.
#[derive(Default)]
pub struct Failure {
    reason: String,
    obstacle: Obstacle,
    conflicts: Vec<String>,
    log: Option<String>,
}

impl Failure {
    pub fn new(obstacle: Obstacle, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), obstacle, ..Self::default() }
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(Obstacle::Other, error.into().to_string())
    }
}

/// A chat in its project's queue.
#[derive(Clone)]
pub struct Entry {
    pub app: App,
    pub project: Project,
    pub chat: Chat,
    pub landing: Landing,
}

/// The rest of what the person asked for.
pub struct Request {
    pub message: String,
    pub recap: String,
    pub when_ready: bool,
}

impl Entry {
    fn key(&self) -> (String, u64) {
        (self.chat.id.clone(), self.landing.seq)
    }

    pub fn repo(&self) -> Repo {
        repo::open(&self.app, &self.chat.id)
    }

    pub async fn log(&self, event: Event) -> Result<()> {
        self.app.log.append(&self.chat.id, event).await.map(drop)
    }

    pub async fn request(&self) -> Result<Request> {
        match self.app.store.event_at(&self.chat.id, self.landing.seq).await? {
            Some(Event::LandingStarted { message, recap, when_ready, .. }) => {
                Ok(Request { message, recap, when_ready })
            }
            _ => Err(anyhow!("a landing is missing from the log").into()),
        }
    }
}

/// Keeps each project's queue moving. The queue is its chats' logs, so a restart finds it as it was.
pub async fn run(app: App) {
    let started = now();
    let mut chats = std::pin::pin!(app.log.watch_chats());
    let (mut queues, mut queued) = (HashMap::<String, Arc<Notify>>::new(), HashSet::new());
    while let Some(chat) = chats.next().await {
        let was_queued = queued.remove(&chat.id);
        if was_queued || chat.status.landing.is_some() {
            let start = |project: &String| queue::start(app.clone(), project.clone(), chat.updated_at < started);
            queues.entry(chat.project_id).or_insert_with_key(start).notify_one();
        }
        queued.extend(chat.status.landing.map(|_| chat.id));
    }
}

/// Once the server is winding down, waits for any trunk that is being moved.
pub async fn come_to_rest(app: &App) {
    for project in app.store.projects().await.unwrap_or_default() {
        drop(app.locks.lock(queue::LOCK, &project.id).await);
    }
}
