//! Finds the cheapest way to copy a snapshot here, by trying each.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::ids::new_id;
use crate::runtime::{Account, Mount, Overlay, Progress, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Overlay,
    Reflink,
    Plain,
}

pub async fn find(app: &App, image: Option<String>) -> Result<Method> {
    // The sweep would take the trial's container for a leftover.
    let _no_sweep = app.locks.lock("sweep", "").await;
    let trial = app.home.jobs().join(new_id());
    for part in ["lower", "upper", "tree.work"] {
        Account::for_workers(&app.config.worker).create_folder(&trial.join(part))?;
    }
    std::fs::write(trial.join("lower/file"), "text")?;
    let method = if app.config.overlays && can_overlay(app, &trial, image).await {
        Method::Overlay
    } else if duplicate(&trial.join("lower"), &trial.join("clone"), "always").await.is_ok() {
        Method::Reflink
    } else {
        Method::Plain
    };
    tracing::info!(?method, "copies are made from snapshots");
    Ok(method)
}

async fn can_overlay(app: &App, trial: &Path, image: Option<String>) -> bool {
    let overlay = Some(Overlay { lower: trial.join("lower"), work: trial.join("tree.work") });
    let spec = Spec {
        id: new_id(),
        image,
        command: ["/bin/sh", "-c", "[ -e /trial/file ] && : >/trial/worked"].map(String::from).into(),
        mounts: vec![Mount { overlay, ..Mount::writable(trial.join("upper"), "/trial") }],
        ..Spec::default()
    };
    if app.runtime.start(&spec, &Progress::default()).await.is_ok() {
        while app.runtime.ending(&spec.id).await.is_ok_and(|ending| ending.is_none()) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
    let _ = app.runtime.remove(&spec.id).await;
    trial.join("upper/worked").symlink_metadata().is_ok()
}

/// `reflink` is as `cp` takes it. Symbolic links are copied, never followed.
pub async fn duplicate(from: &Path, to: &Path, reflink: &str) -> Result<()> {
    let mut cp = tokio::process::Command::new("cp");
    let output = cp.args(["-aT", &format!("--reflink={reflink}")]).args([from, to]).kill_on_drop(true).output().await?;
    ensure!(output.status.success(), "copying the snapshot: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
