//! Keeps a project's mirror in step with its trunk.

use std::time::Duration;

use anyhow::Context;
use toyon_git::Repo;
use toyon_proto::settings::{Route, Settings};

use super::checkout::Checkout;
use super::remote::Remote;
use super::{mirror, settings, trust};
use crate::app::App;
use crate::credentials::Acting;
use crate::error::Result;
use crate::store::Project;

pub const REFERENCE: &str = "refs/heads/trunk";

#[derive(Clone)]
pub struct Trunk {
    pub commit: String,
    pub settings: Settings,
    pub route: Route,
    /// The one that it names, if no admin has allowed it. `settings` then has the last that one did.
    pub withheld_image: Option<String>,
}

impl Trunk {
    pub fn named_image(&self) -> Option<&str> {
        self.withheld_image.as_deref().or(self.settings.image.as_deref())
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct Tips {
    trunk: String,
    /// The same branch in a person's checkout. If they land by pushing it may be ahead, and its commits then stay
    /// out of the mirror, which every worker can read.
    checkout: Option<String>,
}

async fn read_tips(app: &App, project: &Project) -> Result<Tips> {
    let trunk = mirror(app, project).resolve(REFERENCE).await?.context("the mirror has no trunk")?;
    Ok(Tips { trunk, checkout: if project.local { Checkout::of(project).tip().await.ok() } else { None } })
}

async fn tips(app: &App, project: &Project) -> Result<Tips> {
    match app.known.tips.get(&project.id) {
        Some(tips) => Ok(tips),
        None => read_tips(app, project).await,
    }
}

/// The trunk as it was last seen.
pub async fn known(app: &App, project: &Project) -> Result<Trunk> {
    let Tips { trunk: commit, checkout } = tips(app, project).await?;
    let mut settings = settings::at(app, &mirror(app, project), project, &commit).await?;
    let withheld_image = match &settings.image {
        Some(image) if !trust::allows_image(app, project, image).await? => {
            std::mem::replace(&mut settings.image, project.image.clone())
        }
        _ => None,
    };
    let route = match checkout {
        Some(own) => checkouts_route(app, project, &own).await?,
        None if project.local => settings.land.route.unwrap_or(Route::Merge),
        // With no checkout, the remote is all there is to merge into.
        None => settings.land.route.filter(|route| *route != Route::Merge).unwrap_or(if project.forge.is_some() {
            Route::Pr
        } else {
            Route::Push
        }),
    };
    Ok(Trunk { commit, settings, route, withheld_image })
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
        let remote = Remote::of(app, project, Acting::Reader(None)).await?;
        remote.run(fetch(&mirror, &project.location, &branch, REFERENCE), limit).await?;
        return take_note(app, project).await;
    }

    let (checkout, before) = (Checkout::of(project), app.known.tips.get(&project.id));
    let tip = checkout.tip().await?;
    if checkouts_route(app, project, &tip).await? == Route::Merge {
        if before == Some(Tips { trunk: tip.clone(), checkout: Some(tip) }) {
            return known(app, project).await;
        }
        fetch(&mirror, &project.location, &branch, REFERENCE).run().await?;
    } else {
        let remote = Remote::of(app, project, Acting::Reader(None)).await?;
        let (repo, name) = remote.way(&mirror);
        let tracking = format!("refs/remotes/{name}/{}", project.trunk);
        remote.run(fetch(&repo, name, &branch, &tracking), limit).await?;
        fetch(&mirror, &project.location, &tracking, REFERENCE).run().await?;
    }
    take_note(app, project).await
}

/// Records that the trunk went from `before` to `commit`, without asking a remote that may have become unreachable.
pub async fn note_landing(app: &App, project: &Project, from: &Repo, before: &Trunk, commit: &str) -> Result<()> {
    let _only_one = app.locks.lock("mirror", &project.id).await;
    let (mirror, tips) = (mirror(app, project), app.known.tips.get(&project.id));
    // Unless a look at the trunk has come in between.
    if let Some(tips) = tips.filter(|tips| tips.trunk == before.commit) {
        from.copy_to(&mirror, commit, &before.commit).await?;
        mirror.git(["update-ref", REFERENCE, commit]).run().await?;
        let checkout = if before.route == Route::Merge { Some(commit.into()) } else { tips.checkout };
        set_tips(app, project, Tips { trunk: commit.into(), checkout });
    }
    Ok(())
}

async fn take_note(app: &App, project: &Project) -> Result<Trunk> {
    set_tips(app, project, read_tips(app, project).await?);
    known(app, project).await
}

fn set_tips(app: &App, project: &Project, tips: Tips) {
    let has_moved = app.known.tips.get(&project.id).is_none_or(|before| before.trunk != tips.trunk);
    app.known.tips.set(&project.id, tips);
    if has_moved {
        app.reconciler.nudge_projects();
    }
}

/// Brings what workers see of the trunk up to date. Returns what is missing from it.
pub async fn share(app: &App, project: &Project) -> Vec<String> {
    let showing = app.locks.lock("share", &project.id).await;
    let Ok(Tips { trunk, .. }) = tips(app, project).await else { return Vec::new() };
    if app.known.shown.get(&project.id).as_ref() != Some(&trunk) {
        if let Err(error) = update_root_view(app, project, &trunk).await {
            tracing::warn!(project = project.name, "TOYON_ROOT is out of date: {error:#}");
        }
        app.known.shown.set(&project.id, trunk.clone());
    }
    drop(showing);
    super::parts::fetch(app, project, &mirror(app, project), &trunk, None).await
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
