//! Follows the release feed, if there is one.

use std::path::{Path, PathBuf};
use std::time::Duration;

use toyon_install::release::Release;
use url::Url;

use super::activity;
use crate::app::App;
use crate::config::Updates;
use crate::managed;

const EVERY: Duration = Duration::from_hours(6);

pub async fn follow(app: App, program: PathBuf) {
    let Some(feed) = app.config.release_feed.as_ref().filter(|_| app.config.updates == Updates::On) else { return };
    loop {
        match update(feed, &program).await {
            Ok(true) => return activity::restart_when_quiet(app.clone()).await,
            Ok(false) => {}
            Err(error) => tracing::warn!("not updated: {error:#}"),
        }
        tokio::time::sleep(EVERY).await;
    }
}

async fn update(feed: &Url, program: &Path) -> anyhow::Result<bool> {
    if !managed::read().policy.updates {
        return Ok(false);
    }
    let release = Release::latest(feed).await?;
    if release.is_newer() {
        release.install(program).await?;
        tracing::info!("Toyon {} is installed, and starts once no turn is running", release.version);
    }
    Ok(release.is_newer())
}
