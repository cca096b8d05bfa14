use std::path::Path;

use toyon_git::Repo;
use toyon_proto::api::{AuditKind, NewProject};

use super::checkout::{self, Checkout};
use super::remote::{self, Remote};
use super::{clone, create_bare, forge, trunk};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::credentials::{self, Acting, Secret};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::store::Project;

const MAX_PER_MEMBER: usize = 20;

/// Adding the same repository again returns the project that it already is.
pub async fn add(app: &App, actor: &Actor, new: NewProject) -> Result<Project> {
    let is_path = new.location.trim().starts_with('/') || new.location.trim().to_lowercase().starts_with("file:");
    actor.may(Action::AddProject)?;
    if is_path && !actor.can(Action::Administer) {
        return Err(Error::Forbidden("Only an admin can add a project from a path on the server. Give a git URL."));
    }
    add_located(app, actor, new).await
}

pub async fn require_room(app: &App, actor: &Actor) -> Result<()> {
    let own = app.store.projects().await?.iter().filter(|project| project.added_by == actor.user.id).count();
    if own >= MAX_PER_MEMBER && !actor.can(Action::Administer) {
        return Err(Error::Conflict(format!(
            "A member can add {MAX_PER_MEMBER} projects. Ask an admin to add this one."
        )));
    }
    Ok(())
}

/// For a location that `actor` may use.
pub(super) async fn add_located(app: &App, actor: &Actor, new: NewProject) -> Result<Project> {
    let (found, secret) = locate(actor, new.location.trim()).await?;
    let address = |project: &Project| credentials::address::of(&project.location).unwrap_or(project.location.clone());
    let _only_one = app.locks.lock("add", &address(&found)).await;
    let known = app.store.projects().await?.into_iter().find(|known| address(known) == address(&found));
    let (is_new, mut project) = (known.is_none(), known.unwrap_or(found));
    if is_new {
        require_room(app, actor).await?;
    } else if !actor.sees_project(&project.id) {
        return Err(Error::Conflict("Somebody has added that repository already. Ask an admin to let you in.".into()));
    } else if new.forge.is_some() {
        actor.may(Action::ManageProject(&project))?;
    }
    if new.forge_url.is_some() {
        // People's tokens are sent there.
        actor.may(Action::Administer)?;
    }
    if !is_new && new.trunk.as_ref().is_some_and(|trunk| *trunk != project.trunk) {
        let Project { name, trunk, .. } = project;
        return Err(Error::Conflict(format!(
            "This is already the project {name}, whose trunk is {trunk}. Leave out --trunk."
        )));
    }
    if let Some(secret) = secret {
        let mut remote = Remote::of(app, &project, Acting::Reader(None)).await?;
        remote.secret = Some(secret.clone());
        remote.branches().await?;
        let holder =
            if actor.can(Action::Administer) && !project.fenced { credentials::SHARED } else { &actor.user.id };
        credentials::record(
            app,
            actor,
            "Set",
            &credentials::save(app, holder, address(&project), &secret, None).await?,
        )
        .await?;
    }
    if let Some(kind) = new.forge {
        project.forge = Some(forge::named(app, &project, kind, new.forge_url.as_deref()).await?);
    }
    if is_new {
        let project = create(app, project, new.trunk).await?;
        audit::record(
            app,
            actor,
            AuditKind::Setting,
            format!("Added the project {}, from {}", project.name, project.location),
        )
        .await?;
        return Ok(project);
    }
    app.store.update_project(&project).await?;
    if let Some(site) = new.forge.and(project.forge.as_ref()) {
        audit::record(app, actor, AuditKind::Setting, format!("Set the forge of {} to {}", project.name, site.url))
            .await?;
    }
    Ok(project)
}

async fn create(app: &App, mut project: Project, trunk: Option<String>) -> Result<Project> {
    let remote = if project.local { None } else { Some(Remote::of(app, &project, Acting::Reader(None)).await?) };
    project.trunk = match (trunk, &remote) {
        (Some(trunk), _) => trunk,
        (None, Some(remote)) => remote.default_branch().await?,
        (None, None) => Checkout::of(&project).default_branch().await?,
    };
    if !is_branch_name(&project.trunk).await {
        return Err(Error::Invalid(format!(
            "\"{}\" is not a branch name. Name the trunk with --trunk.",
            project.trunk
        )));
    }

    let mirror = app.home.mirror(&project.id);
    create_bare(&mirror)?;
    let fill = async {
        if let Some(remote) = &remote {
            clone::run(app, &project, remote).await?;
            if project.forge.is_none() {
                project.forge = forge::recognise(app, &project, &project.location).await?;
            }
        }
        trunk::refresh(app, &project, remote::LIMIT).await
    };
    let trunk = fill.await.inspect_err(|_| _ = std::fs::remove_dir_all(mirror))?;
    project.image = trunk.named_image().filter(|_| !project.fenced).map(String::from);
    project.trusted_commit = Some(trunk.commit);
    let _names = app.locks.lock("add", "names").await;
    let taken: Vec<_> = app.store.projects().await?.into_iter().map(|project| project.name).collect();
    let mut names = [project.name.clone()].into_iter().chain((2..).map(|n| format!("{}-{n}", project.name)));
    let name = names.find(|name| !taken.contains(name)).expect("endless");
    let project = Project { name, ..project };
    app.store.add_project(&project).await?;
    app.streams.check_again();
    app.reconciler.nudge_projects();
    Ok(project)
}

pub async fn is_branch_name(name: &str) -> bool {
    !name.starts_with('-') && Repo::at("/").git(["check-ref-format", &format!("refs/heads/{name}")]).run().await.is_ok()
}

async fn locate(actor: &Actor, text: &str) -> Result<(Project, Option<Secret>)> {
    let (location, local, credential) = if text.starts_with('/') {
        let (folder, is_bare) = checkout::find_repository(Path::new(text)).await?;
        (folder, !is_bare, None)
    } else {
        let (url, credential) = remote::parse(text)?;
        (url, false, credential)
    };
    let last = location.trim_end_matches(['/']).rsplit(['/', ':']).next().unwrap_or_default();
    let name = Some(last.trim_end_matches(".git")).filter(|name| !name.is_empty()).unwrap_or("project").to_owned();
    let is_admin = actor.can(Action::Administer);
    let project = Project {
        id: new_id(),
        name,
        location,
        local,
        forge: None,
        added_by: actor.user.id.clone(),
        trunk: String::new(),
        settings: None,
        outbound: Default::default(),
        fenced: !is_admin,
        open: is_admin,
        trusted_commit: None,
        vouched: Vec::new(),
        image: None,
        landers: None,
        needs_approval: false,
    };
    Ok((project, credential))
}
