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

#[derive(Clone)]
pub struct Trunk {
    pub commit: String,
    pub settings: Settings,
    pub route: Route,
}

#[derive(Clone, PartialEq)]
pub(super) struct Tips {
    trunk: String,
    /// The same branch in a person's checkout. If they land by pushing it may be ahead, and its commits then stay
    /// out of the mirror, which every worker can read.
    checkout: Option<String>,
}

async fn read_tips(app: &App, project: &Project) -> Result<Tips> {
    let trunk = mirror(app, project).resolve(TRUNK).await?.context("the mirror has no trunk")?;
    Ok(Tips { trunk, checkout: if project.local { Checkout::of(project).tip().await.ok() } else { None } })
}

/// The trunk as it was last seen.
pub async fn known(app: &App, project: &Project) -> Result<Trunk> {
    let Tips { trunk: commit, checkout } = match app.known.tips.get(&project.id) {
        Some(tips) => tips,
        None => read_tips(app, project).await?,
    };
    let settings = settings::at(app, &mirror(app, project), project, &commit).await?;
    let route = match checkout {
        Some(own) => checkouts_route(app, project, &own).await?,
        None if project.local => settings.land.route.unwrap_or(Route::Merge),
        // With no checkout, the remote is all there is to merge into.
        None => settings.land.route.filter(|route| *route != Route::Merge).unwrap_or(Route::Push),
    };
    Ok(Trunk { commit, settings, route })
}

async fn checkouts_route(app: &App, project: &Project, tip: &str) -> Result<Route> {
    Ok(settings::at(app, &Checkout::of(project).repo, project, tip).await?.land.route.unwrap_or(Route::Merge))
}

/// The trunk as it is now.
pub async fn refresh(app: &App, project: &Project, limit: Duration) -> Result<Trunk> {
    let _only_one = app.locks.lock("mirror", &project.id).await;
    let mirror = mirror(app, project);
    let branch = format!("refs/heads/{}", project.trunk);
    if !project.local {
        remote::run(project, fetch(&mirror, &project.location, &branch, TRUNK), limit).await?;
        return take_note(app, project).await;
    }

    let (checkout, before) = (Checkout::of(project), app.known.tips.get(&project.id));
    let tip = checkout.tip().await?;
    if checkouts_route(app, project, &tip).await? == Route::Merge {
        if before == Some(Tips { trunk: tip.clone(), checkout: Some(tip) }) {
            return known(app, project).await;
        }
        fetch(&mirror, &project.location, &branch, TRUNK).run().await?;
    } else {
        // Through the checkout, whose settings may hold the way in.
        let name = checkout.remote().await?;
        let tracking = format!("refs/remotes/{name}/{}", project.trunk);
        remote::run(project, fetch(&checkout.repo, &name, &branch, &tracking), limit).await?;
        fetch(&mirror, &project.location, &tracking, TRUNK).run().await?;
    }
    take_note(app, project).await
}

/// Records a landing, without asking a remote that may have become unreachable.
pub async fn note_landing(app: &App, project: &Project, from: &Repo, reference: &str) -> Result<()> {
    let _only_one = app.locks.lock("mirror", &project.id).await;
    fetch(&mirror(app, project), &from.dir().to_string_lossy(), reference, TRUNK).run().await?;
    take_note(app, project).await.map(drop)
}

/// Brings all that follows the mirror up to date.
async fn take_note(app: &App, project: &Project) -> Result<Trunk> {
    let tips = read_tips(app, project).await?;
    if app.known.tips.get(&project.id).is_none_or(|before| before.trunk != tips.trunk) {
        if let Err(error) = update_root_view(app, project, &tips.trunk).await {
            tracing::warn!(project = project.name, "TOYON_ROOT is out of date: {error:#}");
        }
        app.reconciler.nudge_projects();
    }
    app.known.tips.set(&project.id, tips);
    known(app, project).await
}

/// Workers only read this folder. The host's git settings are left out, so that no filter runs.
async fn update_root_view(app: &App, project: &Project, commit: &str) -> anyhow::Result<()> {
    let view = app.home.root_view(&project.id);
    std::fs::create_dir_all(view.join("tree"))?;
    let _ = std::fs::remove_file(view.join("index.lock"));
    let repo = mirror(app, project).in_dir(view.join("tree")).with_env("GIT_WORK_TREE", view.join("tree"));
    let update = repo.git(["read-tree", "--reset", "-u", commit]).env("GIT_INDEX_FILE", view.join("index"));
    update.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").run().await
}

/// The tip of the person's own branch, as it was last seen.
pub fn checkout_tip(app: &App, project: &Project) -> Option<String> {
    app.known.tips.get(&project.id)?.checkout
}

fn fetch(into: &Repo, source: &str, from: &str, to: &str) -> toyon_git::Git {
    into.fetch(source, &format!("+{from}:{to}"))
}
