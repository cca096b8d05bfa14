//! What stays open for somebody ends as soon as they could no longer open it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, watch};

use super::{Action, Actor};
use crate::app::App;
use crate::chats::to_read;
use crate::error::{Error, Result};
use crate::store::now;

const MAX_PER_USER: usize = 200;
/// A timer does not count the time that a machine is suspended.
const LONGEST_TRUST: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Streams {
    /// Counts the times that somebody may have lost or gained a right.
    changes: watch::Sender<u64>,
    /// By user.
    open: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Streams {
    pub fn check_again(&self) {
        self.changes.send_modify(|count| *count += 1);
    }

    pub fn change_count(&self) -> u64 {
        *self.changes.borrow()
    }

    pub fn changes(&self) -> watch::Receiver<u64> {
        self.changes.subscribe()
    }
}

/// What a stream rests on. A chat is named by its id.
#[derive(Clone)]
pub enum Right {
    SignedIn,
    Read(String),
    Drive(String),
}

/// Counts a stream against `actor`'s limit. The future finishes when they lose `right`.
pub fn open(app: &App, actor: &Actor, right: Right) -> Result<impl Future<Output = ()> + use<>> {
    let mut open = app.streams.open.lock().expect("never poisoned");
    let places = open.entry(actor.user.id.clone()).or_insert_with(|| Arc::new(Semaphore::new(MAX_PER_USER)));
    let place = places.clone().try_acquire_owned().map_err(|_| {
        Error::TooMany(format!("You have {MAX_PER_USER} streams open, which is the limit. Close some."), None)
    })?;
    let actor = actor.clone();
    let end = until_refused(app, Checked::default(), move |app| holds(app, actor.clone(), right.clone()));
    Ok(async move {
        end.await;
        drop(place);
    })
}

async fn holds(app: App, actor: Actor, right: Right) -> Result<i64> {
    let actor = actor.again(&app).await?;
    match right {
        Right::SignedIn => {}
        Right::Read(chat) => drop(to_read(&app, &actor, &chat).await?),
        Right::Drive(chat) => actor.may(Action::Drive(&to_read(&app, &actor, &chat).await?))?,
    }
    Ok(actor.expires_at)
}

/// How long an answer holds.
#[derive(Clone, Copy, Default)]
pub struct Checked {
    pub until: i64,
    /// Any change of rights since then also ends it.
    pub changes: u64,
}

/// Finishes when `check` fails. It says until when its answer holds, and is asked once `checked` no longer does.
pub fn until_refused<C, F>(app: &App, checked: Checked, check: C) -> impl Future<Output = ()> + use<C, F>
where
    C: Fn(App) -> F,
    F: Future<Output = Result<i64>>,
{
    let (app, mut changes) = (app.clone(), app.streams.changes());
    let mut until = if *changes.borrow() == checked.changes { checked.until } else { 0 };
    async move {
        loop {
            let left = Duration::from_millis(until.saturating_sub(now()).max(1) as u64);
            let _ = tokio::time::timeout(left.min(LONGEST_TRUST), changes.changed()).await;
            let Ok(later) = Box::pin(check(app.clone())).await else { return };
            until = later;
        }
    }
}
