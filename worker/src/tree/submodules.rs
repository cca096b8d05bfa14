//! Fills submodules from the commits that the control plane has fetched.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toyon_git::Repo;
use toyon_proto::layout;

use super::{files, state, toyon_git};

fn fetched() -> PathBuf {
    Path::new(layout::PARTS).join("submodules.git")
}

pub fn repo_in(folder: &Path) -> Repo {
    toyon_git().in_dir(folder).with_env("GIT_DIR", folder.join(".git"))
}

async fn is_fetched(commit: &str) -> bool {
    toyon_git().with_env("GIT_DIR", fetched()).has_commit(commit).await.unwrap_or(false)
}

/// Whether it can be made again from its pinned commit alone.
pub async fn is_untouched(folder: &Path) -> bool {
    let repo = repo_in(folder);
    let (head, changes) =
        tokio::join!(repo.resolve("HEAD"), repo.git(["status", "--porcelain", "--ignore-submodules=none"]).bytes());
    matches!((head, changes), (Ok(Some(head)), Ok(changes)) if changes.is_empty() && is_fetched(&head).await)
}

/// Puts each submodule at the commit that `tree` pins. With `discard`, what was changed inside them goes.
pub async fn fill(own: &Repo, tree: &str, discard: bool) -> Result<()> {
    let mut waiting = vec![(own.clone(), tree.to_owned())];
    while let Some((parent, tree)) = waiting.pop() {
        if !parent.dir().join(".gitmodules").exists() {
            continue;
        }
        for pinned in parent.submodules(&tree).await? {
            let folder = parent.dir().join(OsStr::from_bytes(&pinned.path));
            if check_out(&folder, &pinned.id, discard).await.is_ok() {
                waiting.push((repo_in(&folder), pinned.id));
            } else if folder.join(".git").exists() {
                // At any other commit, it would pin the project to that one again. Its files stay.
                let aside = state(&format!("submodule-git-{}", std::time::UNIX_EPOCH.elapsed()?.as_nanos()));
                tokio::process::Command::new("mv").arg(folder.join(".git")).arg(aside).status().await?;
            }
        }
    }
    Ok(())
}

async fn check_out(folder: &Path, commit: &str, discard: bool) -> Result<()> {
    let (repo, git_dir) = (repo_in(folder), folder.join(".git"));
    let head = if git_dir.exists() { repo.resolve("HEAD").await? } else { None };
    if !git_dir.exists() {
        let is_empty = folder.read_dir()?.next().is_none();
        anyhow::ensure!((discard || is_empty) && is_fetched(commit).await, "it cannot be filled");
        files::init(&git_dir)?;
        std::fs::write(git_dir.join("objects/info/alternates"), format!("{}/objects\n", fetched().display()))?;
    }
    match &head {
        Some(head) if !discard && head == commit => return Ok(()),
        Some(head) if !discard => {
            repo.git(["update-index", "-q", "--refresh"]).output().await?;
            repo.git(["read-tree", "-m", "-u", head, commit]).run().await?;
        }
        _ => {
            repo.git(["read-tree", "--reset", "-u", commit]).run().await?;
            repo.git(["clean", "--force", "-d", "--quiet"]).run().await?;
        }
    }
    repo.git(["update-ref", "--no-deref", "HEAD", commit]).run().await
}
