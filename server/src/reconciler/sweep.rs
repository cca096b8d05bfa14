//! Removes the containers, folders and snapshots that no worker has a use for.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use crate::app::App;
use crate::{copies, uploads};

pub async fn run(app: App, every: Duration) {
    loop {
        if let Err(error) = sweep(&app).await {
            tracing::warn!("leftovers were not removed: {error:#}");
        }
        let _ = tokio::time::timeout(every, app.reconciler.sweep_due.notified()).await;
    }
}

async fn sweep(app: &App) -> Result<()> {
    let listing = app.locks.lock("sweep", "").await;
    // A worker is registered before it has a folder or a container, so those are listed first.
    let folders: Vec<_> = std::fs::read_dir(app.home.jobs())?.flatten().collect();
    let wanted = || app.workers.all().iter().map(|worker| worker.id.clone()).collect::<HashSet<_>>();
    let wanted_then = wanted();
    remove_containers(app, |id| !wanted().contains(id)).await?;
    drop(listing);
    for folder in folders.iter().filter(|folder| !wanted_then.contains(&*folder.file_name().to_string_lossy())) {
        if let Err(error) = copies::remove(app, &folder.path()).await {
            tracing::warn!("{error:#}");
        }
    }
    copies::collect(app)?;
    uploads::collect(app).await?;

    // With no worker anywhere, nothing runs from an earlier version's toolbox.
    if let Some(current) = app.toolbox.get().filter(|_| wanted().is_empty()) {
        for old in std::fs::read_dir(app.home.toolboxes())?.flatten().filter(|entry| entry.path() != current.folder()) {
            copies::remove(app, &old.path()).await?;
        }
    }
    Ok(())
}

pub async fn remove_containers(app: &App, unwanted: impl Fn(&str) -> bool) -> Result<()> {
    let containers = app.runtime.list().await?;
    let removals = containers.iter().filter(|id| unwanted(id)).map(|id| app.runtime.remove(id));
    futures::future::try_join_all(removals).await.map(drop)
}
