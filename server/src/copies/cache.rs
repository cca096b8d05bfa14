//! What a landing's check leaves for later copies. Only the workers look inside.

use std::path::PathBuf;

use anyhow::Result;
use toyon_proto::link::{Empty, request};

use crate::app::App;
use crate::store::now;
use crate::workers::Job;

/// The newest last.
fn kept(app: &App, project: &str) -> Vec<PathBuf> {
    let mut kept: Vec<_> =
        std::fs::read_dir(app.home.caches(project)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    kept.sort();
    kept
}

pub fn latest(app: &App, project: &str) -> Option<PathBuf> {
    kept(app, project).pop().map(|folder| folder.join("state"))
}

/// Ends `job`, whose code has become the trunk's.
pub async fn keep(app: &App, project: &str, job: &Job) -> Result<()> {
    job.worker().request(request::Kind::KeepCache(Empty {})).await?;
    // Inside a folder of the server's own, as in a copy: the sweep looks at the top of what it removes.
    let draft = job.stop().await?.join("cache");
    std::fs::create_dir(&draft)?;
    std::fs::rename(job.folder().join("state"), draft.join("state"))?;
    std::fs::create_dir_all(app.home.caches(project))?;
    std::fs::rename(draft, app.home.caches(project).join(format!("{:015}", now())))?;
    // A worker may still be reading the one before.
    Ok(kept(app, project).iter().rev().skip(2).try_for_each(|old| super::discard(app, old))?)
}
