//! Follows each project's trunk, and keeps its standbys in step.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use toyon_proto::settings::Route;

use crate::app::App;
use crate::error::Result;
use crate::projects::{self, remote, trunk};
use crate::standby;

/// A checkout is looked at on every tick; a remote, this often.
const ASK_REMOTE_EVERY: Duration = Duration::from_mins(1);

pub async fn run(app: App, tick: Duration) {
    let mut due = app.reconciler.projects_due.subscribe();
    let mut followed = HashSet::new();
    loop {
        for project in app.store.projects().await.unwrap_or_default() {
            if followed.insert(project.id.clone()) {
                tokio::spawn(app.reconciler.winding_down.clone().run_until_cancelled_owned(follow(
                    app.clone(),
                    project.id,
                    tick,
                )));
            }
        }
        let _ = tokio::time::timeout(tick, due.changed()).await;
    }
}

async fn follow(app: App, id: String, tick: Duration) {
    let mut due = app.reconciler.projects_due.subscribe();
    let (mut asked_remote, mut notes) = (Instant::now(), standby::Notes::default());
    loop {
        if let Err(error) = pass(&app, &id, &mut asked_remote, &mut notes).await {
            // Whoever starts a chat is told the same.
            tracing::debug!(project = id, "{error}");
        }
        let _ = tokio::time::timeout(tick, due.changed()).await;
    }
}

async fn pass(app: &App, id: &str, asked_remote: &mut Instant, notes: &mut standby::Notes) -> Result<()> {
    let project = projects::find(app, id).await?;
    let is_local = project.local && trunk::known(app, &project).await.is_ok_and(|trunk| trunk.route == Route::Merge);
    if is_local || asked_remote.elapsed() >= ASK_REMOTE_EVERY {
        *asked_remote = Instant::now();
        let _ = trunk::refresh(app, &project, remote::PATIENCE).await;
    }
    trunk::share(app, &project).await;
    standby::tend(app, &project, &trunk::known(app, &project).await?, notes).await
}
