use anyhow::{Context, Result};
use serde_json::json;
use toyon_deploy::settings::Settings;
use toyon_install::policy;
use toyon_install::release::{Release, VERSION};

use crate::client::local;
use crate::output::{Output, remark};

pub async fn run(output: Output, only_check: bool) -> Result<()> {
    policy::require(|policy| policy.updates, "Updating")?;
    let feed = Settings::open(&local::home()?)?.get("release_feed")?;
    let feed = feed.context("There is no release feed. Set release_feed in config.toml, or TOYON_RELEASE_FEED.")?;
    let release = Release::latest(&feed).await?;
    let (latest, is_due) = (&release.version, release.is_newer() && !only_check);
    if is_due {
        remark(&format!("Getting Toyon {latest}."));
        release.install(local::program()).await?;
        super::reload(true).await.with_context(|| format!("Toyon {latest} is installed. Run `toyon restart`"))?;
    }
    output.report(&json!({ "version": VERSION, "latest": latest, "updated": is_due }), |_| match release.is_newer() {
        _ if is_due => format!("Updated from {VERSION} to {latest}."),
        true => format!("This is Toyon {VERSION}, and {latest} is out. Run `toyon update`."),
        false => format!("Toyon {VERSION} is the latest."),
    })
}
