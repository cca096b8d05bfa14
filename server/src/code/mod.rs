//! A chat's files and processes. Files are read from checkpoints, so reading wakes nothing and never shows an
//! ignored file. They are changed only by the chat's worker.

mod design;
pub mod diff;
pub mod edit;
mod grep;
mod history;
pub mod routes;
pub mod terminal;

use toyon_git::{Blob, Repo, is_object_id};

use crate::app::App;
use crate::chats::{latest_checkpoint, repo};
use crate::error::{Error, Result};
use crate::store::Chat;

/// A chat's files as of one commit.
struct Files {
    repo: Repo,
    commit: String,
}

impl Files {
    /// At its latest checkpoint, unless `commit` is given.
    async fn of(app: &App, chat: &Chat, commit: Option<String>) -> Result<Self> {
        let repo = repo::open(app, &chat.id);
        match commit {
            None => Ok(Self { repo, commit: latest_checkpoint(chat).commit }),
            Some(commit) if is_readable(&repo, &commit).await? => Ok(Self { repo, commit }),
            Some(_) => Err(Error::NotFound("This chat has no such commit. Give its whole id.".into())),
        }
    }

    async fn find(&self, path: &str) -> Result<Blob> {
        let found = self.repo.files(&self.commit, &[check_path(path)?]).await?.pop();
        found.ok_or_else(|| Error::NotFound(format!("There is no file {path}, or git ignores it.")))
    }
}

async fn is_readable(repo: &Repo, commit: &str) -> anyhow::Result<bool> {
    Ok(is_object_id(commit)
        && repo.has_commit(commit).await?
        && repo.resolve(&format!("{}/{commit}", repo::EXTRAS)).await?.is_none())
}

fn check_path(path: &str) -> Result<&str> {
    if path.len() > 4096 || path.contains('\0') || path.split('/').any(|part| ["", ".", ".."].contains(&part)) {
        return Err(Error::Invalid("A path starts at the top of the working tree, such as src/main.js.".into()));
    }
    Ok(path)
}
