//! Keeps a project's mirror in step with its trunk.

use std::time::Duration;

use anyhow::Context;
use toyon_git::Repo;
use toyon_proto::settings::{Route, Settings};

use super::checkout::Checkout;
use super::{mirror, remote, settings};
use crate::app::App;
use crate::error::Result;
use crate::store::Project;

const TRUNK: &str = "refs/heads/trunk";
/// The trunk branch of a person's checkout, which differs from `TRUNK` if they land by pushing.
const CHECKOUT: &str = "refs/toyon/checkout";

pub struct Trunk {
    pub commit: String,
    pub settings: Settings,
    pub route: Route,
}

/// The trunk as it was last seen.
pub async fn known(app: &App, project: &Project) -> Result<Trunk> {
    let mirror = mirror(app, project);
    let commit = mirror.resolve(TRUNK).await?.context("the mirror has no trunk")?;
    let settings = settings::at(&mirror, project, &commit).await?;
    let route = match mirror.resolve(CHECKOUT).await? {
        Some(own) if own == commit => settings.land.route.unwrap_or(Route::Merge),
        Some(own) => settings::at(&mirror, project, &own).await?.land.route.unwrap_or(Route::Merge),
        // With no checkout, the remote is all there is to merge into.
        None => settings.land.route.filter(|route| *route != Route::Merge).unwrap_or(Route::Push),
    };
    Ok(Trunk { commit, settings, route })
}

/// The trunk as it is now.
pub async fn refresh(app: &App, project: &Project, limit: Duration) -> Result<Trunk> {
    let _only_one = app.locks.lock("mirror", &project.id).await;
    let mirror = mirror(app, project);
    let branch = format!("refs/heads/{}", project.trunk);
    if !project.local {
        remote::run(project, fetch(&mirror, &project.location, &branch, TRUNK), limit).await?;
        return known(app, project).await;
    }

    let checkout = Checkout::of(project);
    let tip = checkout.tip().await?;
    if mirror.resolve(CHECKOUT).await?.as_ref() != Some(&tip) {
        fetch(&mirror, &project.location, &branch, CHECKOUT).run().await?;
    }
    if let None | Some(Route::Merge) = settings::at(&mirror, project, CHECKOUT).await?.land.route {
        mirror.git(["update-ref", TRUNK, CHECKOUT]).run().await?;
    } else {
        // Through the checkout, whose settings may hold the way in.
        let name = checkout.remote().await?;
        let tracking = format!("refs/remotes/{name}/{}", project.trunk);
        remote::run(project, fetch(&checkout.repo, &name, &branch, &tracking), limit).await?;
        fetch(&mirror, &project.location, &tracking, TRUNK).run().await?;
    }
    known(app, project).await
}

/// Records a landing, without asking a remote that may have become unreachable.
pub async fn note_landing(app: &App, project: &Project, from: &Repo, reference: &str) -> Result<()> {
    let _only_one = app.locks.lock("mirror", &project.id).await;
    Ok(fetch(&mirror(app, project), &from.dir().to_string_lossy(), reference, TRUNK).run().await?)
}

fn fetch(into: &Repo, source: &str, from: &str, to: &str) -> toyon_git::Git {
    let quietly = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    into.git(quietly).args(["--", source, &format!("+{from}:{to}")])
}
