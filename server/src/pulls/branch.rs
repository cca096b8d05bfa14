//! The chat's branch on the remote, which others may push to as well. Their commits are never overwritten.

use toyon_proto::event::{Branch, Event, Obstacle};

use crate::app::App;
use crate::chats::{self, latest_checkpoint, repo};
use crate::code::edit;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::landing::{Entry, Failure, intent};
use crate::projects::parts;
use crate::projects::remote::Remote;
use crate::projects::trunk::{self, Trunk};
use crate::store::Chat;

/// A branch that was merged is not used again, whether or not the forge deleted it.
pub fn name(chat: &Chat) -> String {
    match (&chat.status.branch, chat.status.landings) {
        (Some(branch), _) => branch.name.clone(),
        (None, 0) => chat.branch.clone(),
        (None, landings) => format!("{}-{}", chat.branch, landings + 1),
    }
}

pub fn moved(chat: &Chat) -> Failure {
    let reason = format!(
        "Somebody else has pushed to {}. Their commits are being brought into this chat. Look them over, then land again.",
        name(chat)
    );
    Failure::new(Obstacle::BranchMoved, reason)
}

enum Standing {
    /// With the tip, unless the branch does not exist.
    Ours(Option<String>),
    Theirs(String),
}

async fn standing(app: &App, chat: &Chat, remote: &Remote, trunk: &Trunk) -> Result<Standing> {
    let repo = repo::open(app, &chat.id);
    let Some(tip) = remote.fetch(&repo, &format!("refs/heads/{}", name(chat)), &trunk.commit).await? else {
        return Ok(Standing::Ours(None));
    };
    let is_ours = match &chat.status.branch {
        Some(Branch { head, .. }) if *head == tip => true,
        // A push of Toyon's that was never logged.
        Some(Branch { head, .. }) => {
            intent::was_noted(&repo, &tip).await? && repo.resolve(&format!("{tip}^1")).await?.as_ref() == Some(head)
        }
        None => chat.status.before_others.is_none() && intent::was_noted(&repo, &tip).await?,
    };
    Ok(if is_ours { Standing::Ours(Some(tip)) } else { Standing::Theirs(tip) })
}

/// The commit that the next push goes on from, and where the remote's branch is.
pub async fn head_to_build_on(entry: &Entry, trunk: &Trunk) -> Result<(Option<String>, Option<String>), Failure> {
    let Entry { app, project, chat, landing } = entry;
    if name(chat) == project.trunk {
        return Err(
            Error::Conflict("A pull request needs a branch other than the trunk. Fork this chat.".into()).into()
        );
    }
    match standing(app, chat, &Remote::of(app, project, Acting::As(&landing.by.id)).await?, trunk).await? {
        Standing::Ours(tip) => Ok((tip.clone().or(chat.status.branch.clone().map(|branch| branch.head)), tip)),
        Standing::Theirs(_) => Err(moved(chat)),
    }
}

/// Merges what others have pushed into the files of a settled chat. Returns the event, if there was any.
pub async fn take_in(app: &App, chat: &Chat, user: &str) -> Result<Option<u64>> {
    let project = app.store.project_of(chat).await?;
    // A chat from a checkout's own branch may have no remote.
    let Ok(remote) = Remote::of(app, &project, Acting::Reader(Some(user))).await else { return Ok(None) };
    let trunk = trunk::known(app, &project).await?;
    let Standing::Theirs(tip) = standing(app, chat, &remote, &trunk).await? else { return Ok(None) };
    let (repo, own) = (repo::open(app, &chat.id), latest_checkpoint(chat));
    let unrelated = || Error::Conflict(format!("{} has no history in common with {}.", name(chat), project.trunk));
    let their_base = repo.merge_base(&tip, &trunk.commit).await?.ok_or_else(unrelated)?;
    // Not simply the old head: what only this side has, such as unpushed commits, is not theirs to take away.
    let head = chat.status.branch.as_ref().map_or(&their_base, |branch| &branch.head);
    let mut common = repo.merge_base(head, &tip).await?.ok_or_else(unrelated)?;
    let common_base = repo.merge_base(&common, &trunk.commit).await?.ok_or_else(unrelated)?;
    let is_chat_behind = repo.is_ancestor(&own.base, &their_base).await?;
    if is_chat_behind {
        // The chat's own trunk, be it later or earlier, is no change of either side.
        common = repo.merge(&common_base, &common, &own.base).await?.tree;
    }
    let merged = repo.merge(&common, &own.commit, &tip).await?;
    let work = repo.timeless_commit(&repo.tree_of(&tip).await?, &[&their_base]).await?;
    // They may have merged a later trunk into it.
    let onto = (is_chat_behind && their_base != own.base).then_some(their_base);
    parts::fetch(app, &project, &repo, &tip, Some(user)).await;
    let branch = Branch { name: name(chat), head: tip, work };
    let done = Event::BranchTakenIn { branch, pull: None, conflicts: merged.conflicts, onto };
    edit::switch(app, &chat.id, &own.commit, &merged.tree, done).await.map(Some)
}

/// The same, once `entry` has left the queue.
pub async fn take_in_after_failure(Entry { app, chat, landing, .. }: Entry) {
    let _only_one = app.locks.lock("land", &chat.id).await;
    let take = async {
        let has_left = |now: &Chat| now.status.landing.as_ref().is_none_or(|now| now.seq != landing.seq);
        let chat = chats::settle(&app, &app.log.wait_until(&chat.id, has_left).await?).await?;
        take_in(&app, &chat, &landing.by.id).await
    };
    if let Err(error) = take.await {
        let text = format!("The branch's new commits were not brought in. Sync to try again. {error}");
        let _ = app.log.append(&chat.id, Event::notice(text)).await;
    }
}
