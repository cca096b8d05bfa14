//! Who may move a project's trunk, and the second person's approval that it may ask for.

use toyon_proto::event::Event;
use toyon_proto::settings::Route;

use super::Entry;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::chats::{self, latest_checkpoint, repo};
use crate::error::{Error, Result};
use crate::projects::trunk::Trunk;
use crate::store::{Chat, Project};

/// For what both a chat's drivers and its project's landers do.
pub async fn to_prepare(app: &App, actor: &Actor, id: &str) -> Result<(Chat, Project)> {
    let chat = chats::to_read(app, actor, id).await?;
    let project = app.store.project_of(&chat).await?;
    actor.may(Action::Land(&chat, &project)).or_else(|_| actor.may(Action::Drive(&chat)))?;
    Ok((chat, project))
}

/// Only opening or updating a pull request moves no trunk, so any driver may, unless the forge is to merge it.
pub async fn require_for_landing(
    app: &App,
    actor: &Actor,
    project: &Project,
    trunk: &Trunk,
    chat: &Chat,
    checkpoint: &str,
) -> Result<()> {
    let will_merge = trunk.settings.land.automerge || chat.status.open_pull().is_some_and(|pull| pull.auto_merge);
    if trunk.route == Route::Pr && !will_merge && actor.can(Action::Drive(chat)) {
        return Ok(());
    }
    require(app, actor, project, chat, &[checkpoint]).await
}

/// For what its pull request has.
pub async fn require_for_merge(app: &App, actor: &Actor, project: &Project, chat: &Chat) -> Result<()> {
    let (latest, pushed) = (latest_checkpoint(chat), chat.status.branch.as_ref().map(|branch| branch.work.as_str()));
    let mut checkpoints = Vec::from_iter(pushed);
    // The same files on another base are another change.
    if let Some(pushed) = pushed.filter(|_| project.needs_approval)
        && is_pushed(app, chat).await?
        && repo::open(app, &chat.id).resolve(&format!("{pushed}^1")).await?.as_ref() == Some(&latest.base)
    {
        checkpoints.push(&latest.commit);
    }
    require(app, actor, project, chat, &checkpoints).await
}

/// At an entry's turn, since the route, the rules or the people may have changed while it waited.
pub(super) async fn require_still(Entry { app, project, chat, landing }: &Entry, trunk: &Trunk) -> Result<()> {
    let actor = Actor::on_behalf_of(app, &landing.by.id).await?;
    match landing.pull {
        Some(_) => require_for_merge(app, &actor, project, chat).await,
        None => require_for_landing(app, &actor, project, trunk, chat, &landing.checkpoint.commit).await,
    }
}

/// Whether its open pull request has its files as they are.
pub async fn is_pushed(app: &App, chat: &Chat) -> Result<bool> {
    match chat.status.open_pull().and(chat.status.branch.as_ref()) {
        Some(branch) => Ok(repo::open(app, &chat.id).tree_of(&branch.work).await? == latest_checkpoint(chat).tree),
        None => Ok(false),
    }
}

async fn require(app: &App, actor: &Actor, project: &Project, chat: &Chat, checkpoints: &[&str]) -> Result<()> {
    actor.may(Action::Land(chat, project))?;
    if !project.needs_approval {
        return Ok(());
    }
    let approvers: Vec<_> = checkpoints.iter().flat_map(|checkpoint| chat.status.approvers(checkpoint)).collect();
    for approver in approvers {
        let still_may = |other: Actor| other.sees(chat) && other.can(Action::Approve);
        if approver.id != actor.user.id && Actor::on_behalf_of(app, &approver.id).await.is_ok_and(still_may) {
            return Ok(());
        }
    }
    Err(Error::Conflict(
        "Somebody else must first approve these files as they are now, in the app or with `toyon chat approve`.".into(),
    ))
}

pub async fn approve(app: &App, actor: &Actor, id: &str, checkpoint: String) -> Result<u64> {
    let chat = chats::to_read(app, actor, id).await?;
    actor.may(Action::Approve)?;
    if checkpoint != latest_checkpoint(&chat).commit {
        return Err(Error::Conflict("The files have changed since you looked. Look over the changes again.".into()));
    }
    app.log.append(id, Event::Approved { checkpoint, by: actor.person() }).await
}
