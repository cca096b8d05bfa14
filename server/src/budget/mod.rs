//! One memory budget for every worker. Each counts as the same amount, so the budget is a number of places.

pub mod disk;
mod queue;

use std::time::Duration;

use procfs::{Current, Meminfo};
use tokio::sync::watch;

pub use self::queue::Claimant;
use self::queue::Queue;
use crate::app::App;
use crate::config;
use crate::runtime::Progress;
use crate::store::Role;

/// A chat that was used more recently than this is not put to sleep for another's sake.
const GRACE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(250);

pub struct Budget {
    queue: watch::Sender<Queue>,
    per_worker_mb: i64,
}

/// Dropping it frees the place, or leaves the queue.
pub struct Place {
    queue: watch::Sender<Queue>,
    ticket: u64,
}

impl Budget {
    pub fn new(settings: &config::Memory) -> Self {
        let usual = || Meminfo::current().map_or(0, |memory| (memory.mem_total >> 20) * 4 / 5);
        let places = settings.budget_mb.unwrap_or_else(usual) / settings.per_worker_mb;
        Self {
            queue: watch::Sender::new(Queue::new(places as usize)),
            per_worker_mb: settings.per_worker_mb.get() as i64,
        }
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
            Err(0) if claimant != Claimant::Nobody && make_room(app, claimant == Claimant::Urgent).await => {}
            Err(0) => progress.say("Waiting for memory, which other chats are using. This one is next."),
            Err(ahead) => progress.say(format!("Waiting for memory, behind {ahead} more.")),
        }
        let _ = tokio::time::timeout(POLL, changes.changed()).await;
    }
}

/// Workers can use more than they count as, so the machine's real memory is watched too.
pub async fn relieve_pressure(app: &App) {
    if headroom_mb() < 0 {
        make_room(app, false).await;
    }
}

/// The machine's free memory, beyond a tenth that should stay free.
fn headroom_mb() -> i64 {
    let headroom = |memory: Meminfo| Some((memory.mem_available? as i64 - memory.mem_total as i64 / 10) >> 20);
    Meminfo::current().ok().and_then(headroom).unwrap_or(i64::MAX)
}

/// Has a spare go to sleep, or else the chat that has been idle longest. Returns whether one is going.
async fn make_room(app: &App, is_urgent: bool) -> bool {
    let mut candidates = Vec::new();
    for worker in app.workers.all() {
        if worker.is_yielding() {
            return true;
        }
        if let Some(id) = worker.chat()
            && let Ok(Some(chat)) = app.store.chat(id).await
            && chat.status.can_sleep()
            // The shared tier may be in the place that is kept for landing, and never idle.
&&            (chat.role == Role::Spare || (chat.role == Role::Shared && is_urgent) || worker.unused_for() >= GRACE)
        {
            candidates.push((chat.role == Role::Spare, worker.unused_for(), chat.id, worker));
        }
    }
    let chosen = candidates.into_iter().max_by_key(|(is_spare, unused, ..)| (*is_spare, *unused));
    chosen
        .inspect(|(.., chat, worker)| {
            worker.set_yielding(true);
            app.reconciler.nudge(chat);
        })
        .is_some()
}
