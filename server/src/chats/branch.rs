//! A chat's work as an ordinary branch, for people's own git. It only ever moves forward, so `git pull` works.

use futures::StreamExt;
use toyon_git::Merged;

use super::{latest_checkpoint, repo};
use crate::app::App;
use crate::auth;
use crate::error::Result;
use crate::landing::draft;
use crate::projects::checkout::Checkout;
use crate::projects::trunk;
use crate::store::Chat;

/// Brings `refs/heads/<branch>` in the chat's repository up to its latest checkpoint. Returns its commit.
pub async fn update(app: &App, chat: &Chat) -> Result<String> {
    let _only_one = app.locks.lock("branch", &chat.id).await;
    let chat = app.store.known_chat(&chat.id).await?;
    let (repo, work, reference) =
        (repo::open(app, &chat.id), latest_checkpoint(&chat), format!("refs/heads/{}", chat.branch));
    let before = repo.resolve(&reference).await?;
    let parent = match &before {
        Some(tip) => tip.clone(),
        None if work.commit == work.base => work.base.clone(),
        // The agent's own commits, or those of the branch that the chat began from.
        None => repo.resolve(&format!("{}^2", work.commit)).await?.unwrap_or(work.base.clone()),
    };
    let trunk = trunk::known(app, &app.store.project_of(&chat).await?).await?;
    let (Merged { tree: new, .. }, base) = repo::files_after(&repo, &work, &parent, &trunk.commit).await?;
    let (old, has_base) = tokio::try_join!(repo.tree_of(&parent), repo.is_ancestor(&base, &parent))?;
    let tip = if has_base && old == new {
        parent
    } else {
        let author = auth::git_identity(&app.store.user(&chat.owner_id).await?);
        let parents = [parent.as_str(), &base];
        repo.commit(&new, &parents[..if has_base { 1 } else { 2 }], &draft::of(app, &chat).await?.message, &author)
            .await?
    };
    if before.as_ref() != Some(&tip) {
        repo.git(["update-ref", &reference, &tip]).run().await?;
    }
    Ok(tip)
}

/// Gives a local project each chat's unlanded work as `toyon/<name>`.
pub async fn keep_in_checkouts(app: App) {
    let mut chats = std::pin::pin!(app.log.watch_chats());
    while let Some(chat) = chats.next().await {
        let status = &chat.status;
        if status.checkpoint.is_some() && status.turn.is_none() && status.landing.is_none() && status.sync.is_none() {
            offer_to_checkout(&app, &chat).await;
        }
    }
}

pub async fn offer_to_checkout(app: &App, chat: &Chat) {
    let _only_one = app.locks.lock("offer", &chat.id).await;
    if let Err(error) = show_in_checkout(app, chat).await {
        // Such as when the person has it out, or has committed on it. It is theirs then.
        tracing::debug!(chat = chat.id, "its branch in the checkout was left as it is: {error}");
    }
}

async fn show_in_checkout(app: &App, chat: &Chat) -> Result<()> {
    let (repo, work) = (repo::open(app, &chat.id), latest_checkpoint(chat));
    // Each checkpoint is shown once, so a branch that the person deletes stays deleted until there is news.
    let receipt = repo.dir().join("shown-in-checkout");
    let shown = std::fs::read_to_string(&receipt).unwrap_or_default();
    let wanted = if work.changes.files == 0 { "" } else { &work.commit };
    if shown == wanted {
        return Ok(());
    }
    std::fs::write(receipt, wanted)?;
    let project = app.store.project_of(chat).await?;
    if !project.local {
        return Ok(());
    }
    // The name of a branch that the chat began from is its owner's, and another chat may have it too.
    let name = if chat.branch.ends_with(&chat.id[4..]) { chat.branch.clone() } else { format!("toyon/{}", chat.id) };
    let (checkout, own) = (Checkout::of(&project).repo, format!("refs/heads/{}", chat.branch));
    if !wanted.is_empty() {
        update(app, chat).await?;
        return Ok(checkout.fetch(repo.dir(), &format!("{own}:refs/heads/{name}")).run().await?);
    }
    if let Some(theirs) = checkout.resolve(&format!("refs/heads/{name}")).await?
        && repo.is_ancestor(&theirs, &own).await?
    {
        checkout.git(["branch", "--delete", "--force", &name]).run().await?;
    }
    Ok(())
}
