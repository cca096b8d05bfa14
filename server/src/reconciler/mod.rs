//! The database says what should be running; this makes it so. Starting, sleep, crash recovery and clean-up are
//! all the same passes, and any pass can be repeated.

mod orders;
mod pass;
mod projects;
mod start;
mod stop;
mod sweep;
mod turn;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use toyon_proto::event::{Event, WorkerState};
use toyon_proto::link::Desired;
use tracing::Instrument;

pub use self::orders::{cache_orders, claimant, tree_orders};
use crate::app::App;
use crate::error::{Error, Result};
use crate::events::Archive;
use crate::store::Chat;
use crate::workers::Worker;

const TICK: Duration = Duration::from_secs(2);
const SWEEP_EVERY: Duration = Duration::from_mins(1);
/// A landing or a checkpoint that is still going by then resumes at the next start.
const WIND_DOWN_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Reconciler {
    due: Mutex<HashSet<String>>,
    nudged: Notify,
    /// Chats that somebody is waiting for, though they have no work.
    woken: Mutex<HashSet<String>>,
    sweep_due: Notify,
    projects_due: watch::Sender<()>,
    winding_down: CancellationToken,
}

impl Reconciler {
    pub fn nudge(&self, chat: &str) {
        self.due.lock().expect("never poisoned").insert(chat.into());
        self.nudged.notify_one();
    }

    pub fn is_winding_down(&self) -> bool {
        self.winding_down.is_cancelled()
    }

    pub fn sweep_soon(&self) {
        self.sweep_due.notify_one();
    }

    pub fn nudge_projects(&self) {
        self.projects_due.send_replace(());
    }

    pub fn wake_soon(&self, chat: &str) {
        self.woken.lock().expect("never poisoned").insert(chat.into());
        self.nudge(chat);
    }

    fn take_wake(&self, chat: &str) -> bool {
        self.woken.lock().expect("never poisoned").remove(chat)
    }
}

/// Asks for a pass over every chat that has a worker.
pub fn nudge_awake(app: &App) {
    app.workers.all().iter().filter_map(|worker| worker.chat()).for_each(|chat| app.reconciler.nudge(chat));
}

/// The chat's worker, started if need be, once its files are in place.
pub async fn wake(app: &App, chat: &str) -> Result<Arc<Worker>> {
    let before = app.store.known_chat(chat).await?;
    let mut ready = None;
    let now = app.log.wait_until(chat, |now| {
        ready = app
            .workers
            .of_chat(chat)
            .filter(|worker| pass::is_current(worker, now) && now.status.worker == WorkerState::Ready);
        let failed_again = now.status.worker == WorkerState::Failed && now.last_seq > before.last_seq;
        let settled = ready.is_some() || failed_again || now.status.archive != Archive::No;
        if !settled && now.status.worker != WorkerState::Starting {
            app.reconciler.wake_soon(chat);
        }
        settled
    });
    now.await?.status.require_open().map_err(|refusal| Error::Conflict(refusal.into()))?;
    let Some(worker) = ready else {
        let events = app.store.events_after(chat, before.last_seq).await?;
        let reason = events.iter().rev().find_map(|event| match serde_json::from_str(&event.json) {
            Ok(Event::Worker { reason, .. }) => reason,
            _ => None,
        });
        return Err(Error::Conflict(reason.unwrap_or_else(|| "The chat's container could not start.".into())));
    };
    worker.touch();
    Ok(worker)
}

/// Waits out a sync, until the worker has its orders for the new code.
pub async fn catch_up(app: &App, chat: &str) -> Result<Chat> {
    let now = app.log.wait_until(chat, |chat| chat.status.sync.is_none() || !chat.status.has_worker()).await?;
    if let Some(worker) = app.workers.of_chat(chat) {
        let base = crate::chats::latest_checkpoint(&now).base;
        let is_told =
            |orders: &Desired| orders.tree.iter().flat_map(|tree| &tree.start).any(|start| start.base == base);
        // A second sync may overtake the first.
        let _ = tokio::time::timeout(Duration::from_secs(5), worker.ordered(is_told)).await;
    }
    Ok(now)
}

/// Somebody wants the worker's dev servers. Returns once it has orders to run them.
pub async fn use_servers(app: &App, worker: &Worker) {
    worker.touch();
    let is_awake = |orders: &Desired| orders.services.as_ref().is_none_or(|services| !services.dozing);
    if worker.read_orders(is_awake) != Some(true) {
        worker.chat().inspect(|chat| app.reconciler.nudge(chat));
        worker.ordered(is_awake).await;
    }
}

/// Passes for different chats run side by side; those for one chat, one after another.
pub async fn run(app: App) {
    tokio::spawn(sweep::run(app.clone(), SWEEP_EVERY));
    tokio::spawn(projects::run(app.clone(), TICK));
    let mut changes = app.log.changes();
    let mut tick = tokio::time::interval(TICK);
    tick.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut passes = JoinSet::new();
    let mut running: HashMap<tokio::task::Id, String> = HashMap::new();
    let mut retry = HashSet::new();
    let mut look_at_all = true;
    loop {
        tokio::select! {
            () = app.reconciler.nudged.notified() => {}
            changed = changes.recv() => match changed {
                Ok(chat) => app.reconciler.nudge(&chat),
                Err(RecvError::Lagged(_) | RecvError::Closed) => look_at_all = true,
            },
            Some(finished) = passes.join_next_with_id() => {
                let (task, worked) = finished.unwrap_or_else(|panic| (panic.id(), false));
                retry.extend(running.remove(&task).filter(|_| !worked));
            }
            _ = tick.tick() => {
                if look_at_all && let Ok(chats) = app.store.chats_in_any_role().await {
                    look_at_all = false;
                    retry.extend(chats.into_iter().filter(pass::has_business).map(|chat| chat.id));
                }
                let doubtful = |worker: &Arc<Worker>| !worker.is_attached() || worker.unused_for() >= app.config.sleep_after;
                retry.extend(app.workers.all().into_iter().filter(doubtful).filter_map(|worker| worker.chat().map(String::from)));
                crate::budget::relieve_pressure(&app).await;
                retry.drain().for_each(|chat| app.reconciler.nudge(&chat));
            }
        }
        let busy: HashSet<_> = running.values().cloned().collect();
        let due: Vec<_> =
            app.reconciler.due.lock().expect("never poisoned").extract_if(|chat| !busy.contains(chat)).collect();
        for chat in due {
            let span = tracing::info_span!("chat", id = chat);
            running.insert(passes.spawn(pass_and_report(app.clone(), chat.clone()).instrument(span)).id(), chat);
        }
    }
}

async fn pass_and_report(app: App, chat: String) -> bool {
    match pass::run(&app, &chat).await {
        Ok(()) => true,
        // The chat changed under the pass, which also asks for the next one.
        Err(Error::Conflict(_)) => false,
        Err(error) => {
            tracing::warn!("will try again: {error}");
            false
        }
    }
}

/// Stops every turn, and puts every chat to sleep.
pub async fn wind_down(app: &App) {
    app.reconciler.winding_down.cancel();
    nudge_awake(app);
    let all_asleep = async {
        crate::landing::come_to_rest(app).await;
        while app.workers.all().iter().any(|worker| worker.chat().is_some()) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        // A pass records the sleep just after it dismisses the worker.
        while app.store.chats_in_any_role().await.is_ok_and(|chats| chats.iter().any(|chat| chat.status.has_worker())) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let _ = tokio::time::timeout(WIND_DOWN_DEADLINE, all_asleep).await;
    if let Err(error) = sweep::remove_containers(app, |_| true).await {
        tracing::warn!("some containers may still be running: {error:#}");
    }
}
