use std::path::Path;

use toyon_git::Repo;
use toyon_proto::api::NewProject;

use super::checkout::{self, Checkout};
use super::remote::{self, Remote};
use super::{clone, create_bare, forge, trunk};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::credentials::{self, Acting, Secret};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::store::Project;

/// Adding the same repository again returns the project that it already is.
pub async fn add(app: &App, actor: &Actor, new: NewProject) -> Result<Project> {
    actor.may(Action::Administer)?;
    let (found, secret) = locate(actor, new.location.trim()).await?;
    let address = |project: &Project| credentials::address::of(&project.location).unwrap_or(project.location.clone());
    let _only_one = app.locks.lock("add", &address(&found)).await;
    let known = app.store.projects().await?.into_iter().find(|known| address(known) == address(&found));
    let (is_new, mut project) = (known.is_none(), known.unwrap_or(found));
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
        credentials::save(app, credentials::SHARED, address(&project), &secret, None).await?;
    }
    if let Some(kind) = new.forge {
        project.forge = Some(forge::named(app, &project, kind, new.forge_url.as_deref()).await?);
    }
    if is_new {
        return create(app, project, new.trunk).await;
    }
    app.store.update_project(&project).await?;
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
                project.forge = forge::recognise(app, &project.location).await?;
            }
        }
        trunk::refresh(app, &project, remote::LIMIT).await
    };
    if let Err(error) = fill.await {
        std::fs::remove_dir_all(mirror)?;
        return Err(error);
    }
    let _names = app.locks.lock("add", "names").await;
    let taken: Vec<_> = app.store.projects().await?.into_iter().map(|project| project.name).collect();
    let mut names = [project.name.clone()].into_iter().chain((2..).map(|n| format!("{}-{n}", project.name)));
    let name = names.find(|name| !taken.contains(name)).expect("endless");
    let project = Project { name, ..project };
    app.store.add_project(&project).await?;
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
    };
    Ok((project, credential))
}
