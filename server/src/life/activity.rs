//! Whether anything needs the server to be running.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use toyon_proto::api::{Activity, CheckState, KeptOnBy};

use super::Stop;
use crate::app::App;
use crate::events::Archive;
use crate::store::{Chat, in_time};

/// Checks that never report must not keep a machine on.
const CHECKS_PATIENCE: Duration = Duration::from_hours(1);
/// A plan's usual limit ends within five hours.
const PAUSE_PATIENCE: Duration = Duration::from_hours(6);
const LONGEST_TICK: Duration = Duration::from_secs(20);

/// When a person last came, or work was last seen.
pub struct Visits(Mutex<Instant>);

impl Default for Visits {
    fn default() -> Self {
        Self(Mutex::new(Instant::now()))
    }
}

impl Visits {
    pub fn note(&self) {
        *self.0.lock().expect("never poisoned") = Instant::now();
    }

    pub fn none_for(&self) -> Duration {
        self.0.lock().expect("never poisoned").elapsed()
    }
}

pub async fn measure(app: &App) -> sqlx::Result<Activity> {
    let mut chats = app.store.chats_in_any_role().await?;
    chats.retain(|chat| chat.status.archive != Archive::Done);
    let workers = app.workers.all().into_iter().filter(|worker| worker.chat().is_none() || worker.runs_a_command());
    let is_checking = |chat: &Chat| chat.status.open_pull().and_then(|pull| pull.checks) == Some(CheckState::Running);
    let goes_on_soon = |chat: &Chat| {
        let until = chat.status.paused.as_ref().and_then(|paused| paused.pause.until);
        until.is_some_and(|until| until <= in_time(PAUSE_PATIENCE))
    };
    let reasons = [
        (KeptOnBy::Schedule, app.store.triggers().await?.iter().any(|trigger| trigger.next_at.is_some())),
        (KeptOnBy::PullRequestChecks, app.visits.none_for() < CHECKS_PATIENCE && chats.iter().any(is_checking)),
        (KeptOnBy::PausedChat, chats.iter().any(goes_on_soon)),
    ];
    Ok(Activity {
        stop_after_seconds: app.config.stop_after.map(|after| after.as_secs()),
        working: (chats.iter().filter(|chat| chat.status.is_under_way()).count() + workers.count()) as u32,
        kept_on_by: reasons.into_iter().filter_map(|(reason, holds)| holds.then_some(reason)).collect(),
    })
}

pub async fn is_quiet(app: &App) -> bool {
    measure(app).await.is_ok_and(|activity| activity.working == 0)
}

pub async fn restart_when_quiet(app: App) {
    while !is_quiet(&app).await {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let _ = app.stop.send(Stop::Restart);
}

/// Finishes when it is time to stop.
pub async fn until_idle(app: &App) {
    let Some(limit) = app.config.stop_after else { return std::future::pending().await };
    let mut said = Vec::new();
    loop {
        tokio::time::sleep((limit / 10).clamp(Duration::from_millis(100), LONGEST_TICK)).await;
        match measure(app).await {
            Ok(Activity { working: 0, .. }) if app.visits.none_for() < limit => {}
            Ok(Activity { working: 0, kept_on_by, .. }) if kept_on_by.is_empty() => return,
            Ok(Activity { working: 0, kept_on_by, .. }) if kept_on_by == said => {}
            Ok(Activity { working: 0, kept_on_by, .. }) => {
                kept_on_by.iter().for_each(|reason| tracing::info!("idle, but kept on by {}", reason.words()));
                said = kept_on_by;
            }
            _ => app.visits.note(),
        }
    }
}
