//! A commit is written down before it is published, so that a success that was never logged is recognised, and not
//! repeated.

use toyon_git::Repo;
use toyon_proto::settings::Route;

use super::Entry;
use crate::error::Result;
use crate::projects::trunk::Trunk;

const REFS: &str = "refs/landings";

fn folder(entry: &Entry) -> String {
    format!("{REFS}/{}", entry.landing.checkpoint.commit)
}

/// Refs here are never packed, so their files can be listed without git.
fn commits(entry: &Entry) -> Vec<String> {
    let files = std::fs::read_dir(entry.repo().dir().join(folder(entry))).into_iter().flatten().flatten();
    files.filter_map(|file| file.file_name().into_string().ok()).filter(|name| toyon_git::is_object_id(name)).collect()
}

pub async fn note(entry: &Entry, commit: &str) -> Result<()> {
    let reference = format!("{}/{commit}", folder(entry));
    Ok(entry.repo().git(["update-ref", &reference, commit]).config("core.fsync", "reference").run().await?)
}

/// The same files on the same base may be landed again after a revert and a rewind.
pub fn forget(entry: &Entry) {
    let _ = std::fs::remove_dir_all(entry.repo().dir().join(folder(entry)));
}

/// The commit with which this very checkpoint has already reached the trunk.
pub async fn fulfilled(entry: &Entry, trunk: &Trunk) -> Result<Option<String>> {
    for commit in commits(entry).into_iter().filter(|_| trunk.route != Route::Pr) {
        if entry.repo().is_ancestor(&commit, &trunk.commit).await? {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

/// Whether Toyon made `commit` for this chat's branch.
pub async fn was_noted(repo: &Repo, commit: &str) -> Result<bool> {
    Ok(!repo.git(["for-each-ref", "--count=1", &format!("{REFS}/*/{commit}")]).text().await?.is_empty())
}
