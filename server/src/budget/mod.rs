//! One memory budget for every worker. Each counts as the same amount, so the budget is a number of places.

pub mod disk;
pub mod load;
pub mod memory;
mod queue;

use std::num::NonZeroU64;
use std::time::Duration;

use procfs::{Current, Meminfo};
use tokio::sync::watch;
use toyon_proto::api::Limits;
use toyon_proto::event::{Event, Pause, PauseReason};

pub use self::queue::Claimant;
use self::queue::{Queue, Wait};
use crate::app::App;
use crate::config::Config;
use crate::runtime::Progress;
use crate::store::{Role, UserRow};
use crate::workers::Worker;

/// A chat that was used more recently than this is not put to sleep for another's sake.
const GRACE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(250);

pub struct Budget {
    queue: watch::Sender<Queue>,
    per_worker_mb: i64,
    sizes: disk::Sizes,
}

/// Dropping it frees the place, or leaves the queue.
pub struct Place {
    queue: watch::Sender<Queue>,
    ticket: u64,
}

impl Budget {
    pub fn new(config: &Config, users: Vec<UserRow>) -> Self {
        let settings = &config.memory;
        let usual = || Meminfo::current().map_or(0, |memory| (memory.mem_total >> 20) * 4 / 5);
        let places = settings.budget_mb.unwrap_or_else(usual) / settings.per_worker_mb;
        let mut queue = Queue::new(places as usize, config.limits);
        queue.own_limits.extend(users.into_iter().filter_map(|user| Some((user.id, user.limits?.0))));
        Self {
            queue: watch::Sender::new(queue),
            sizes: Default::default(),
            per_worker_mb: settings.per_worker_mb.get() as i64,
        }
    }

    pub fn limits_of(&self, user: &str) -> Limits {
        self.queue.borrow().limits_of(user)
    }

    pub fn set_limits(&self, user: &str, limits: Limits) {
        self.queue.send_modify(|queue| _ = queue.own_limits.insert(user.into(), limits));
    }

    /// The least that anybody may take of one thing.
    fn tightest(&self, of: impl Fn(&Limits) -> Option<NonZeroU64>) -> Option<u64> {
        self.queue.borrow().all_limits().filter_map(of).min().map(u64::from)
    }

    pub fn is_at_limit(&self, claimant: &Claimant) -> bool {
        self.queue.borrow().is_at_limit(claimant)
    }

    fn join(&self, claimant: Claimant) -> Place {
        let mut ticket = 0;
        self.queue.send_modify(|queue| ticket = queue.join(claimant));
        Place { queue: self.queue.clone(), ticket }
    }

    /// For a worker that is already running.
    pub fn seize(&self) -> Place {
        let place = self.join(Claimant::Nobody);
        place.give_to(Claimant::Nobody);
        place
    }

    pub fn has_room_to_spare(&self) -> bool {
        self.queue.borrow().has_room_to_spare() && headroom_mb() >= self.per_worker_mb
    }
}

impl Place {
    pub fn give_to(&self, claimant: Claimant) {
        self.queue.send_modify(|queue| queue.hold(self.ticket, claimant));
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.send_modify(|queue| queue.leave(self.ticket));
    }
}

/// Waits for a place, making room where it can.
pub async fn admit(app: &App, claimant: Claimant, progress: &Progress) -> Place {
    let place = app.budget.join(claimant.clone());
    let mut changes = place.queue.subscribe();
    loop {
        let mut outcome = Ok(());
        place.queue.send_if_modified(|queue| {
            outcome = queue.try_admit(place.ticket);
            outcome.is_ok()
        });
        match outcome {
            Ok(()) => return place,
            Err(Wait::OwnLimit) if make_room(app, &claimant, true).await => {}
            Err(Wait::OwnLimit) => progress.say("Waiting, since its owner has as many chats running as they may."),
            Err(Wait::Behind(0)) if claimant != Claimant::Nobody && make_room(app, &claimant, false).await => {}
            Err(Wait::Behind(0)) => progress.say("Waiting for memory, which other chats are using. This one is next."),
            Err(Wait::Behind(ahead)) => progress.say(format!("Waiting for memory, behind {ahead} more.")),
        }
        let _ = tokio::time::timeout(POLL, changes.changed()).await;
    }
}

/// Workers can use more than they count as, so the machine's real memory is watched too.
pub async fn relieve_pressure(app: &App) {
    if headroom_mb() < 0 {
        make_room(app, &Claimant::Nobody, false).await;
    }
}

/// The machine's free memory, beyond a tenth that should stay free.
fn headroom_mb() -> i64 {
    let headroom = |memory: Meminfo| Some((memory.mem_available? as i64 - memory.mem_total as i64 / 10) >> 20);
    Meminfo::current().ok().and_then(headroom).unwrap_or(i64::MAX)
}

/// Has a spare go to sleep, or else the chat that has been idle longest. Returns whether one is going.
async fn make_room(app: &App, claimant: &Claimant, only_their_own: bool) -> bool {
    let mut candidates = Vec::new();
    for worker in app.workers.all() {
        let Some(id) = worker.chat() else { continue };
        let Ok(Some(chat)) = app.store.chat(id).await else { continue };
        if only_their_own && crate::reconciler::claimant(&chat) != *claimant {
            continue;
        }
        if worker.is_yielding() {
            return true;
        }
        // The shared tier may be in the place that is kept for landing, and never idle.
        let gives_way = chat.role == Role::Spare || (chat.role == Role::Shared && *claimant == Claimant::Urgent);
        if chat.status.can_sleep() && (gives_way || worker.unused_for() >= GRACE) {
            candidates.push((chat.role == Role::Spare, worker.unused_for(), chat.id));
        }
    }
    candidates.into_iter().max().inspect(|(.., chat)| send_to_sleep(app, chat)).is_some()
}

/// As soon as it is idle, unless it is given work first.
pub fn send_to_sleep(app: &App, chat: &str) {
    app.workers.of_chat(chat).inspect(|worker| worker.set_yielding(true));
    app.reconciler.nudge(chat);
}

/// Pauses a chat and ends its container, without a checkpoint, which would take more still. The copy stays.
async fn halt(app: &App, worker: &Worker, reason: PauseReason, text: String) {
    // It may be paused already, for another reason.
    let _ = app.log.append(worker.chat().unwrap_or_default(), Event::Paused(Pause::new(reason, text))).await;
    if let Err(error) = app.runtime.remove(&worker.id).await {
        tracing::warn!("a chat that takes too much was not stopped: {error:#}");
    }
}
