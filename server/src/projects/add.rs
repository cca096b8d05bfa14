use std::path::Path;

use toyon_git::Repo;
use toyon_proto::api::NewProject;

use super::checkout::{self, Checkout};
use super::{create_bare, remote, trunk};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::secrets;
use crate::store::Project;

/// Adding the same repository again returns the project that it already is.
pub async fn add(app: &App, actor: &Actor, new: NewProject) -> Result<Project> {
    actor.may(Action::Administer)?;
    let mut project = locate(new.location.trim()).await?;
    secrets::remember_credential(project.credential.as_deref());
    let _only_one = app.locks.lock("add", &project.location).await;
    if let Some(known) = app.store.projects().await?.into_iter().find(|known| known.location == project.location) {
        return again(app, known, project.credential, new.trunk).await;
    }
    project.trunk = match new.trunk {
        Some(trunk) => trunk,
        None if project.local => Checkout::of(&project).default_branch().await?,
        None => remote::default_branch(&project).await?,
    };
    if project.trunk.starts_with('-')
        || Repo::at("/").git(["check-ref-format", &format!("refs/heads/{}", project.trunk)]).run().await.is_err()
    {
        return Err(Error::Invalid(format!(
            "\"{}\" is not a branch name. Name the trunk with --trunk.",
            project.trunk
        )));
    }

    let mirror = app.home.mirror(&project.id);
    create_bare(&mirror)?;
    if let Err(error) = trunk::refresh(app, &project, remote::CLONE_LIMIT).await {
        std::fs::remove_dir_all(mirror)?;
        return Err(error);
    }
    let _names = app.locks.lock("add", "names").await;
    let taken: Vec<_> = app.store.projects().await?.into_iter().map(|project| project.name).collect();
    let mut names = [project.name.clone()].into_iter().chain((2..).map(|n| format!("{}-{n}", project.name)));
    let name = names.find(|name| !taken.contains(name)).expect("endless");
    let project = Project { name, ..project };
    app.store.add_project(&project, &actor.user.id).await?;
    app.reconciler.nudge_projects();
    Ok(project)
}

async fn again(app: &App, mut known: Project, credential: Option<String>, trunk: Option<String>) -> Result<Project> {
    if trunk.is_some_and(|trunk| trunk != known.trunk) {
        let Project { name, trunk, .. } = known;
        return Err(Error::Conflict(format!(
            "This is already the project {name}, whose trunk is {trunk}. Leave out --trunk."
        )));
    }
    if credential.is_some() {
        known.credential = credential;
        remote::default_branch(&known).await?;
        app.store.update_project(&known).await?;
    }
    Ok(known)
}

async fn locate(text: &str) -> Result<Project> {
    let (location, local, credential) = if text.starts_with('/') {
        let (folder, is_bare) = checkout::find_repository(Path::new(text)).await?;
        (folder, !is_bare, None)
    } else {
        let (url, credential) = remote::parse(text)?;
        (url, false, credential)
    };
    let last = location.trim_end_matches(['/']).rsplit(['/', ':']).next().unwrap_or_default();
    let name = Some(last.trim_end_matches(".git")).filter(|name| !name.is_empty()).unwrap_or("project").to_owned();
    Ok(Project {
        id: new_id(),
        name,
        location,
        local,
        credential,
        trunk: String::new(),
        settings: None,
        outbound: Default::default(),
    })
}
