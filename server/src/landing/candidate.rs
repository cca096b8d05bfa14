//! Builds the commit that the trunk, or a pull request's branch, would move to.

use toyon_git::{Merged, Repo};
use toyon_proto::event::Obstacle;
use toyon_proto::settings::Method;

use super::attempt::Onto;
use super::author::Author;
use super::hooks::{self, Commit};
use super::{Entry, Failure};
use crate::chats::repo;
use crate::error::Result;
use crate::projects::trunk::Trunk;

const MAX_REPLAYED_COMMITS: &str = "200";

/// The tree of `onto` with the changes from `base` to `work`.
pub async fn combine(entry: &Entry, base: &str, onto: &str, work: &str) -> Result<String, Failure> {
    let (repo, trunk) = (entry.repo(), &entry.project.trunk);
    if base == onto && work == entry.landing.checkpoint.commit {
        return Ok(entry.landing.checkpoint.tree.clone());
    }
    let (merged, before) = tokio::try_join!(repo.merge(base, onto, work), repo.tree_of(onto))?;
    let tree = without_conflicts(entry, merged)?;
    if tree == before {
        // The sync that follows shows the same.
        let reason = format!("There is nothing to land: {trunk} already has these changes.");
        return Err(Failure::new(Obstacle::Conflict, reason));
    }
    Ok(tree)
}

fn without_conflicts(entry: &Entry, Merged { tree, conflicts }: Merged) -> Result<String, Failure> {
    if conflicts.is_empty() {
        return Ok(tree);
    }
    let reason =
        format!("{} has changed the same lines. Land again when the agent has resolved that.", entry.project.trunk);
    Err(Failure { conflicts, ..Failure::new(Obstacle::Conflict, reason) })
}

pub async fn for_trunk(entry: &Entry, trunk: &Trunk, onto: &Onto, tree: String) -> Result<String, Failure> {
    let (repo, work, author) = (entry.repo(), &entry.landing.checkpoint, Author::of(entry, trunk).await?);
    let wanted = Commit { tree, message: entry.request().await?.message };
    let Commit { tree, message } = hooks::run(entry, trunk, &author, onto, wanted).await?;
    let onto = onto.commit.as_str();
    let finish = async |parent: String, tree: &str| match repo.tree_of(&parent).await? == tree {
        true => Ok(parent),
        false => author.commit(&repo, tree, &[&parent], &message).await,
    };
    Ok(match trunk.settings.land.method {
        Method::Squash => author.commit(&repo, &tree, &[onto], &message).await?,
        // If the trunk was rewritten, a branch on the old base would bring back what was taken out.
        Method::Merge if repo.is_ancestor(&work.base, onto).await? => {
            let own = replay(&repo, &work.base, &work.commit, &work.base, &author).await?;
            let branch = finish(own, &work.tree).await?;
            author.commit(&repo, &tree, &[onto, &branch], &format!("Merge {}\n\n{message}", entry.chat.branch)).await?
        }
        Method::Merge | Method::Rebase => {
            finish(replay(&repo, &work.base, &work.commit, onto, &author).await?, &tree).await?
        }
    })
}

/// The chat's files on top of the branch's `head`, so that no push is ever forced. Returns the commit, and the trunk
/// commit that it is based on.
pub async fn for_branch(entry: &Entry, trunk: &Trunk, head: Option<&str>) -> Result<(String, String), Failure> {
    let (repo, work, author) = (entry.repo(), &entry.landing.checkpoint, Author::of(entry, trunk).await?);
    let (files, base) = repo::files_after(&repo, work, head.unwrap_or(&work.base), &trunk.commit).await?;
    let wanted = Commit { tree: without_conflicts(entry, files)?, message: entry.request().await?.message };
    let base = Onto { commit: base, chat: None, ahead: 0 };
    let Commit { tree, message } = hooks::run(entry, trunk, &author, &base, wanted).await?;
    let parent = match head {
        Some(head) => head.into(),
        None if trunk.settings.land.method == Method::Squash => work.base.clone(),
        None => replay(&repo, &work.base, &work.commit, &work.base, &author).await?,
    };
    let commit = match repo.is_ancestor(&base.commit, &parent).await? {
        true if repo.tree_of(&parent).await? == tree => parent,
        true => author.commit(&repo, &tree, &[&parent], &message).await?,
        // The chat has synced since its last push.
        false => author.commit(&repo, &tree, &[&parent, &base.commit], &message).await?,
    };
    Ok((commit, base.commit))
}

/// Repeats the agent's own commits on `onto`, in the lander's name, for as long as they apply. The caller commits
/// whatever is left.
async fn replay(repo: &Repo, base: &str, work: &str, onto: &str, author: &Author) -> Result<String> {
    let mut tip = onto.to_owned();
    let Some(head) = repo.resolve(&format!("{work}^2")).await? else { return Ok(tip) };
    let list = repo.git(["rev-list", "--reverse", "--first-parent", "--max-count", MAX_REPLAYED_COMMITS]);
    let mut previous = base.to_owned();
    for commit in list.args([format!("{base}..{head}")]).text().await?.lines() {
        let merged = repo.merge(&previous, &tip, commit).await?;
        if !merged.conflicts.is_empty() {
            break;
        }
        if merged.tree != repo.tree_of(&tip).await? {
            tip = author.commit(repo, &merged.tree, &[&tip], &repo.message_of(commit).await?).await?;
        }
        previous = commit.into();
    }
    Ok(tip)
}
