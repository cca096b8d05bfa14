//! One project's queue. Each entry is tried on top of those before it, but only the first can land or fail.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use toyon_proto::event::{Event, Obstacle};
use toyon_proto::settings::Route;

use super::attempt::{Attempt, Onto, Outcome};
use super::{Entry, Failure, advance, intent};
use crate::app::App;
use crate::error::Result;
use crate::projects::trunk::{self, Trunk};
use crate::projects::{self, remote};
use crate::pulls;
use crate::store::Chat;

pub const LOCK: &str = "landing";
/// How often the trunk may move under a landing before it gives up.
const TRIES: u32 = 5;
const PATIENCE: Duration = Duration::from_mins(2);
/// Nothing announces that memory has become free, or that the trunk has moved.
const TICK: Duration = Duration::from_secs(1);

struct Queue {
    app: App,
    project: String,
    changed: Arc<Notify>,
    /// For the first entries, in order.
    attempts: VecDeque<Attempt>,
    /// The entries that the trunk has been fetched for.
    seen: HashSet<(String, u64)>,
    /// The first entry's.
    tries: u32,
    /// After a restart the network may take a while.
    patient_until: Instant,
    /// The entry that has been told why it waits.
    told: Option<(String, u64)>,
}

/// Returns what to notify when one of its chats changes.
pub fn start(app: App, project: String, is_resumed: bool) -> Arc<Notify> {
    let changed = Arc::new(Notify::new());
    let patient_until = Instant::now() + if is_resumed { PATIENCE } else { Duration::ZERO };
    let (attempts, seen) = Default::default();
    let queue = Queue { app, project, changed: changed.clone(), attempts, seen, tries: 0, patient_until, told: None };
    tokio::spawn(queue.run());
    changed
}

impl Queue {
    async fn run(mut self) {
        loop {
            let moving = self.app.locks.lock(LOCK, &self.project).await;
            if self.app.reconciler.is_winding_down() {
                return;
            }
            let is_empty = self.step().await.unwrap_or_else(|error| {
                tracing::warn!(project = self.project, "the landing queue will try again: {error}");
                false
            });
            drop(moving);
            tokio::select! {
                () = self.changed.notified() => {}
                () = tokio::time::sleep(TICK), if !is_empty => {}
            }
        }
    }

    /// Ends at most one entry, which asks for the next step. Returns whether the queue is empty.
    async fn step(&mut self) -> Result<bool> {
        let (app, project) = (self.app.clone(), projects::find(&self.app, &self.project).await?);
        let chats = app.store.landing_chats(&project.id).await?.into_iter();
        let entry = |chat: Chat| {
            Some(Entry { app: app.clone(), project: project.clone(), landing: chat.status.landing.clone()?, chat })
        };
        let entries: Vec<_> = chats.filter_map(entry).collect();
        let Some(first) = entries.first() else {
            (self.attempts, self.seen, self.tries) = Default::default();
            return Ok(true);
        };
        if let Some((entry, event)) = entries.iter().skip(1).find_map(|entry| Some((entry, withdrawal(entry)?))) {
            return self.end(entry, event).await;
        }

        let has_news = entries.iter().any(|entry| !self.seen.contains(&entry.key()));
        let is_under_way = self.attempts.front().is_some_and(|attempt| attempt.key == first.key());
        let trunk = match has_news {
            true => match trunk::refresh(&app, &project, remote::LIMIT).await {
                Err(_) if is_under_way => trunk::known(&app, &project).await,
                refreshed => refreshed,
            },
            false => trunk::known(&app, &project).await,
        };
        let trunk = match trunk {
            Ok(trunk) => trunk,
            Err(error)
                if first.landing.withdrawn_by.is_none() && (is_under_way || Instant::now() < self.patient_until) =>
            {
                if self.told.replace(first.key()) != Some(first.key()) {
                    first
                        .log(Event::notice(format!("The landing waits, since the trunk cannot be read. {error}")))
                        .await?;
                }
                return Ok(false);
            }
            Err(error) => return self.fail(first, None, error.into()).await,
        };
        self.seen = entries.iter().map(Entry::key).collect();

        if !is_under_way && let Some(commit) = intent::fulfilled(first, &trunk).await? {
            self.tries = 0;
            return advance::record(first, &trunk, commit, None).await.map(|()| false);
        }
        if let Some(withdrawal) = withdrawal(first) {
            self.tries = 0;
            return self.end(first, withdrawal).await;
        }
        let onto = Onto { commit: trunk.commit.clone(), chat: None, ahead: 0 };
        self.tries += u32::from(is_under_way && !self.attempts[0].stands_on(&onto, &trunk));
        if self.tries > TRIES {
            let reason = format!("{} kept moving while this was checked. Land again.", project.trunk);
            return self.fail(first, None, Failure::new(Obstacle::Other, reason)).await;
        }
        self.line_up(&entries, &trunk, onto);
        match self.attempts.front().and_then(Attempt::take_outcome) {
            Some(outcome) => {
                self.attempts.pop_front();
                self.conclude(first, &trunk, outcome).await
            }
            None => Ok(false),
        }
    }

    /// Keeps the attempts that still stand on what is before them, and starts more while there is room.
    fn line_up(&mut self, entries: &[Entry], trunk: &Trunk, mut onto: Onto) {
        let mut earlier = std::mem::take(&mut self.attempts);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        for entry in entries {
            let kept = earlier.iter().position(|attempt| attempt.key == entry.key()).and_then(|at| earlier.remove(at));
            let running = self.attempts.iter().filter(|attempt| attempt.is_running()).count();
            let has_room = || trunk.settings.check.is_some() && running < cores && self.app.budget.has_room_to_spare();
            let is_first = self.attempts.is_empty();
            let attempt = match kept.filter(|attempt| attempt.stands_on(&onto, trunk)) {
                Some(attempt) => attempt,
                None if is_first || has_room() => Attempt::start(entry, trunk, &onto, is_first, &self.changed),
                None => break,
            };
            // A pull request does not move the trunk, or not to a commit that is known here.
            let next = if trunk.route == Route::Pr { Some(onto) } else { attempt.leaves() };
            self.attempts.push_back(attempt);
            let Some(next) = next else { break };
            onto = next;
        }
    }

    async fn conclude(&mut self, entry: &Entry, trunk: &Trunk, outcome: Outcome) -> Result<bool> {
        let passed = match outcome {
            Ok(passed) => passed,
            Err(failure) => return self.fail(entry, Some(trunk), failure).await,
        };
        let Err(refusal) = advance::publish(entry, trunk, passed).await else {
            self.tries = 0;
            return Ok(false);
        };
        // It may have worked after all, or have lost a race. The next step sees which.
        let now = trunk::refresh(&self.app, &entry.project, remote::LIMIT).await;
        if !now.is_ok_and(|now| now.commit != trunk.commit) {
            return self.fail(entry, Some(trunk), refusal).await;
        }
        self.tries += 1;
        self.changed.notify_one();
        Ok(false)
    }

    async fn fail(&mut self, entry: &Entry, trunk: Option<&Trunk>, failure: Failure) -> Result<bool> {
        let Failure { reason, obstacle, conflicts, log } = failure;
        let needs_trunk = matches!(obstacle, Obstacle::Conflict | Obstacle::Check | Obstacle::Hook);
        let onto = trunk.filter(|_| needs_trunk).map(|trunk| trunk.commit.clone());
        self.tries = 0;
        if obstacle == Obstacle::BranchMoved {
            tokio::spawn(pulls::branch::take_in_after_failure(entry.clone()));
        }
        self.end(entry, Event::LandingFailed { reason, obstacle, conflicts, log, onto }).await
    }

    async fn end(&mut self, entry: &Entry, event: Event) -> Result<bool> {
        self.attempts.retain(|attempt| attempt.key != entry.key());
        self.app.log.append(&entry.chat.id, event).await.map(|_| false)
    }
}

fn withdrawal(entry: &Entry) -> Option<Event> {
    let reason = format!("{} took it out of the queue.", entry.landing.withdrawn_by.as_ref()?.name);
    Some(Event::LandingFailed { reason, obstacle: Obstacle::Withdrawn, conflicts: Vec::new(), log: None, onto: None })
}
