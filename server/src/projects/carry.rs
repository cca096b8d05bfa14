//! Copies a checkout's uncommitted changes into a new chat. The checkout's files and index are not touched.

use toyon_git::Repo;

use super::checkout::Checkout;
use crate::error::{Error, Result};
use crate::store::Project;

/// Returns the tree of `trunk` with those changes, which `into` then has.
pub async fn uncommitted(project: &Project, trunk: &str, into: &Repo) -> Result<String> {
    if !project.local {
        return Err(Error::Invalid(format!("{} has no checkout on the server to carry changes from.", project.name)));
    }
    let checkout = Checkout::of(project).repo;
    let scratch = tempfile::tempdir()?;
    let index = checkout.git(["rev-parse", "--path-format=absolute", "--git-path", "index"]).text().await?;
    // With its times, which are how git tells a changed file.
    tokio::process::Command::new("cp").arg("-p").arg(index).arg(scratch.path()).output().await?;
    let staging = checkout.clone().with_env("GIT_INDEX_FILE", scratch.path().join("index"));
    staging.git(["add", "--all"]).run().await?;

    let merged = checkout.merge("HEAD", trunk, &staging.git(["write-tree"]).text().await?).await?;
    if !merged.conflicts.is_empty() {
        let (files, trunk) = (merged.conflicts.join(", "), &project.trunk);
        return Err(Error::Conflict(format!(
            "The uncommitted changes to {files} do not apply to {trunk}. Bring them onto it first."
        )));
    }
    let commit = checkout.timeless_commit(&merged.tree, &[trunk]).await?;
    checkout.pack_into(&commit, trunk, into.git(["index-pack", "--stdin", "--fix-thin"])).await?;
    Ok(merged.tree)
}
