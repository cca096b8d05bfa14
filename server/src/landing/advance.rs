//! The one step that changes the trunk.

use toyon_git::Repo;
use toyon_proto::settings::Route;

use crate::error::{Error, Result};
use crate::projects::checkout::Checkout;
use crate::projects::remote;
use crate::projects::trunk::Trunk;
use crate::store::Project;

/// Moves it from `trunk.commit` to `commit`, which `reference` names in `repo`. Fails if it has moved meanwhile.
pub async fn trunk(project: &Project, trunk: &Trunk, repo: &Repo, reference: &str, commit: &str) -> Result<()> {
    if !project.local {
        return push(project, repo, &project.location, &trunk.commit, commit).await;
    }
    let checkout = Checkout::of(project);
    checkout.receive(repo, reference).await?;
    let tip = checkout.tip().await?;
    if trunk.route == Route::Merge {
        if tip != trunk.commit {
            return Err(Error::Conflict(format!("{} moved while this was checked. Land again.", project.trunk)));
        }
        return checkout.fast_forward(commit).await;
    }
    if checkout.repo.is_ancestor(&tip, commit).await? {
        checkout.rehearse(commit).await?;
    }
    push(project, &checkout.repo, &checkout.remote().await?, &trunk.commit, commit).await
}

async fn push(project: &Project, from: &Repo, to: &str, expected: &str, commit: &str) -> Result<()> {
    let branch = format!("refs/heads/{}", project.trunk);
    // `commit` descends from `expected`, so the lease only ever narrows what a plain push would allow.
    let push = from.git([
        "push",
        "--quiet",
        "--no-follow-tags",
        "--no-signed",
        &format!("--force-with-lease={branch}:{expected}"),
    ]);
    remote::run(project, push.args(["--", to, &format!("{commit}:{branch}")]), remote::LIMIT).await.map(drop)
}

/// The landing has happened, whether or not the checkout can follow.
pub async fn checkout_after_push(project: &Project, commit: &str) -> Result<()> {
    if !project.local {
        return Ok(());
    }
    let checkout = Checkout::of(project);
    let tip = checkout.tip().await?;
    if checkout.repo.is_ancestor(commit, &tip).await? {
        return Ok(());
    }
    if !checkout.repo.is_ancestor(&tip, commit).await? {
        let Project { location, trunk, .. } = project;
        return Err(Error::Conflict(format!(
            "{location} has commits of its own on {trunk}, so it was left as it is. Pull there."
        )));
    }
    checkout.fast_forward(commit).await
}
