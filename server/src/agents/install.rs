use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Agent;
use crate::app::App;
use crate::budget::{self, Claimant};
use crate::runtime::Progress;
use crate::workers::Job;

const LIMIT: Duration = Duration::from_mins(15);

/// Every chat shares the install, so it is made in a worker that has seen no project.
pub async fn install(app: &App, agent: &Agent, progress: &Progress) -> Result<()> {
    let Some(package) = agent.package else { return Ok(()) };
    let step = format!("Installing {}, which happens once", agent.name);
    progress.say(&step);
    let _only_one = app.locks.lock("install", &package.folder()).await;
    if agent.is_installed(app) {
        return Ok(());
    }
    let job = Job::start(app, None, budget::admit(app, Claimant::Urgent, progress).await, progress).await?;
    let wanted = format!("{}@{}", package.name, package.version);
    let command = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=http", &wanted];
    let mut fetched = 0;
    let count_fetches = |output: &[u8]| {
        fetched += String::from_utf8_lossy(output).matches("http fetch").count();
        progress.say(format!("{step} ({fetched} downloads so far)"));
    };
    let (code, log) = job.run(&command, LIMIT, count_fetches).await?;
    let errors: Vec<_> = log.lines().filter(|line| !line.starts_with("npm http")).collect();
    ensure!(
        code == 0,
        "{} could not be installed. It needs Node, npm and a way to the npm registry; fix that, then send again.\n{}",
        agent.name,
        errors.join("\n")
    );
    std::fs::rename(job.stop().await?.join("tree"), app.home.agents().join(package.folder()))
        .context("keeping the install")
}
