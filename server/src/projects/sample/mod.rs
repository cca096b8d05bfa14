//! A small app with no dependencies, for trying Toyon with no account and no network.

use include_dir::{Dir, include_dir};
use toyon_git::Repo;
use toyon_proto::api::NewProject;

use crate::app::App;
use crate::auth::{self, Action, Actor};
use crate::error::Result;
use crate::store::Project;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/projects/sample/app");

pub async fn add(app: &App, actor: &Actor) -> Result<Project> {
    actor.may(Action::Administer)?;
    let _only_one = app.locks.lock("add", "sample").await;
    if !app.home.sample().exists() {
        let draft = tempfile::tempdir_in(app.home.root())?;
        FILES.extract(&draft)?;
        let repo = Repo::at(draft.path());
        repo.git(["init", "--quiet", "--initial-branch=main", "--template="]).run().await?;
        repo.git(["add", "--all", "--force"]).run().await?;
        let tree = repo.git(["write-tree"]).text().await?;
        let commit = repo.commit(&tree, &[], "Start the plant shop", &auth::git_identity(&actor.user)).await?;
        repo.git(["update-ref", "HEAD", &commit]).run().await?;
        std::fs::rename(draft.keep(), app.home.sample())?;
    }
    super::add::add(app, actor, NewProject { location: app.home.sample().to_string_lossy().into(), trunk: None }).await
}
