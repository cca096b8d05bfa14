//! Projects whose repository Toyon makes.

use std::path::Path;

use toyon_git::Repo;
use toyon_proto::api::{BlankProject, NewProject};

use crate::app::App;
use crate::auth::{self, Action, Actor};
use crate::error::{Error, Result};
use crate::naming;
use crate::store::Project;

const MAX_DESCRIPTION_BYTES: usize = 8 << 10;

pub const BRIEF: &str = "This repository is new. Unless I named a stack, choose a small mainstream one, such as Vite with \
    React. Toyon shows me the running app beside this chat once toyon.json, at the top of the repository, says how to run \
    it, for example: {\"prepare\": [\"npm install\"], \"run\": {\"web\": \"npm run dev -- --port $PORT\"}, \"check\": \
    \"npm run build\"}. Write that file and a .gitignore. Toyon starts the server when your turn ends, so leave none running.";

/// A repository that holds only a README.
pub async fn blank(app: &App, actor: &Actor, BlankProject { description, name }: BlankProject) -> Result<Project> {
    actor.may(Action::AddProject)?;
    super::add::require_room(app, actor).await?;
    let description = description.trim();
    if description.is_empty() || description.len() > MAX_DESCRIPTION_BYTES {
        return Err(Error::Invalid("Say what to build, in up to 8 KB.".into()));
    }
    let name =
        name.map_or_else(|| naming::telling_words(description, 3), |name| naming::slug(&name, |_| true, usize::MAX));
    let name = if name.is_empty() { "project".into() } else { name };
    let _only_one = app.locks.lock("add", "blank").await;
    let mut folders = [name.clone()]
        .into_iter()
        .chain((2..).map(|n| format!("{name}-{n}")))
        .map(|name| app.home.founded().join(name));
    let folder = folders.find(|folder| !folder.exists()).expect("endless");
    let readme = |draft: &Path| std::fs::write(draft.join("README.md"), format!("# {name}\n\n{description}\n"));
    create(app, actor, &folder, "Start the project", readme).await?;
    super::add::add_located(app, actor, NewProject { location: folder.to_string_lossy().into(), ..Default::default() })
        .await
}

/// Makes a repository at `folder`, whose one commit holds the files that `fill` writes.
pub async fn create(
    app: &App,
    actor: &Actor,
    folder: &Path,
    message: &str,
    fill: impl FnOnce(&Path) -> std::io::Result<()>,
) -> Result<()> {
    let draft = tempfile::tempdir_in(app.home.root())?;
    fill(draft.path())?;
    let repo = Repo::at(draft.path());
    repo.git(["init", "--quiet", "--initial-branch=main", "--template="]).run().await?;
    repo.git(["add", "--all", "--force"]).run().await?;
    let tree = repo.git(["write-tree"]).text().await?;
    let commit = repo.commit(&tree, &[], message, &auth::git_identity(&actor.user)).await?;
    repo.git(["update-ref", "HEAD", &commit]).run().await?;
    Ok(std::fs::rename(draft.keep(), folder)?)
}
