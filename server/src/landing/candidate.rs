//! Builds the commit that the trunk would move to.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::Context;
use toyon_git::{Identity, Repo, records};
use toyon_proto::settings::Method;

use super::Failure;
use crate::app::App;
use crate::auth;
use crate::chats::repo;
use crate::error::{Error, Result};
use crate::events::Landing;
use crate::projects::checkout::Checkout;
use crate::projects::trunk::Trunk;
use crate::store::{Chat, Project};

const MAX_REPLAYED_COMMITS: &str = "200";

pub async fn build(
    app: &App,
    chat: &Chat,
    project: &Project,
    trunk: &Trunk,
    landing: &Landing,
) -> Result<String, Failure> {
    let repo = repo::open(app, &chat.id);
    let (base, work) = (landing.checkpoint.base.as_str(), landing.checkpoint.commit.as_str());
    // Some conflicts have no markers, such as those in binary files.
    let unresolved = match chat.status.conflicts.clone() {
        untouched if !untouched.is_empty() => untouched,
        _ => with_markers(&repo, base, work).await?,
    };
    if !unresolved.is_empty() {
        let reason =
            format!("Conflicts remain in {}. Ask the agent to resolve them, then land again.", unresolved.join(", "));
        return Err(Error::Conflict(reason).into());
    }
    let merged = repo.merge(base, &trunk.commit, work).await?;
    if !merged.conflicts.is_empty() {
        let reason = format!(
            "{} has changed the same lines. Sync this chat with it (`toyon chat sync {}`), have the agent resolve \
             the conflicts, then land again.",
            project.trunk, chat.id
        );
        return Err(Failure { reason, conflicts: merged.conflicts });
    }
    if merged.tree == repo.tree_of(&trunk.commit).await? {
        return Err(
            Error::Conflict(format!("There is nothing to land: {} already has these changes.", project.trunk)).into()
        );
    }

    let author = author(app, project, &landing.by.id).await?;
    let finish = async |parent: &str, tree: &str| match repo.tree_of(parent).await? == tree {
        true => Ok(parent.to_owned()),
        false => repo.commit(tree, &[parent], &landing.message, &author).await,
    };
    let commit = match trunk.settings.land.method {
        Method::Squash => finish(&trunk.commit, &merged.tree).await?,
        // If the trunk was rewritten, a branch on the old base would bring back what was taken out.
        Method::Merge if repo.is_ancestor(base, &trunk.commit).await? => {
            let branch = finish(&replay(&repo, base, work, base, &author).await?, &repo.tree_of(work).await?).await?;
            let message = format!("Merge {}\n\n{}", chat.branch, landing.message);
            repo.commit(&merged.tree, &[&trunk.commit, &branch], &message, &author).await?
        }
        Method::Merge | Method::Rebase => {
            finish(&replay(&repo, base, work, &trunk.commit, &author).await?, &merged.tree).await?
        }
    };
    Ok(commit)
}

/// Repeats the agent's own commits on `onto`, in the lander's name, for as long as they apply. The caller commits
/// whatever is left.
async fn replay(repo: &Repo, base: &str, work: &str, onto: &str, author: &Identity) -> anyhow::Result<String> {
    let mut tip = onto.to_owned();
    let Some(head) = repo.resolve(&format!("{work}^2")).await? else { return Ok(tip) };
    let list = repo.git([
        "rev-list",
        "--reverse",
        "--first-parent",
        "--max-count",
        MAX_REPLAYED_COMMITS,
        &format!("{base}..{head}"),
    ]);
    let mut previous = base.to_owned();
    for commit in list.text().await?.lines() {
        let merged = repo.merge(&previous, &tip, commit).await?;
        if !merged.conflicts.is_empty() {
            break;
        }
        if merged.tree != repo.tree_of(&tip).await? {
            let message = repo.git(["show", "--no-patch", "--no-show-signature", "--format=%B", commit]).text().await?;
            tip = repo.commit(&merged.tree, &[&tip], &message, author).await?;
        }
        previous = commit.into();
    }
    Ok(tip)
}

/// The files in which `commit` has a sync's conflict markers.
async fn with_markers(repo: &Repo, base: &str, commit: &str) -> anyhow::Result<Vec<String>> {
    const MARKER: &str = "^(<{7}|>{7}) [0-9a-f]{40}";
    let touched = repo.git(["diff-tree", "-r", "-z", "--name-only", "-G", MARKER, base, commit]).bytes().await?;
    if touched.is_empty() {
        return Ok(Vec::new());
    }
    let search =
        repo.git(["grep", "-z", "-l", "-E", MARKER, commit, "--"]).args(records(&touched).map(OsStr::from_bytes));
    let found = search.answer().await?.unwrap_or_default();
    Ok(records(found.as_bytes()).map(|hit| String::from_utf8_lossy(&hit[commit.len() + 1..]).into_owned()).collect())
}

/// In their own checkout, the server's owner is whoever git takes them for there.
async fn author(app: &App, project: &Project, user: &str) -> Result<Identity> {
    let mut author = auth::git_identity(&app.store.user(user).await?.context("an unknown user")?);
    if project.local && user == app.owner_id {
        let repo = Checkout::of(project).repo;
        author.name = repo.git(["config", "user.name"]).answer().await?.unwrap_or(author.name);
        author.email = repo.git(["config", "user.email"]).answer().await?.unwrap_or(author.email);
    }
    Ok(author)
}
