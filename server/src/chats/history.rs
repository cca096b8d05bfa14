//! Going back to a turn's checkpoint, in this chat or a new one.

use toyon_proto::event::{Checkpoint, Event, Numbered};

use super::repo;
use crate::agents;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::events::key;
use crate::ids::new_id;
use crate::store::{Chat, NewChat, Role};

/// Later turns keep their checkpoints, so it can also go forwards.
pub async fn rewind(app: &App, actor: &Actor, chat: &str, turn: u32) -> Result<u64> {
    let chat = super::to_drive(app, actor, chat).await?;
    let (_, checkpoint) = end_of_turn(app, &chat, turn).await?;
    let previous = super::latest_checkpoint(&super::settle(app, &chat).await?);
    app.log.append(&chat.id, Event::Rewound { turn, by: actor.person(), checkpoint, previous }).await
}

/// Also brings back what was changed by hand after the last turn.
pub async fn undo_rewind(app: &App, actor: &Actor, chat: &str, rewind: u64) -> Result<u64> {
    let chat = super::to_drive(app, actor, chat).await?;
    let Some(Event::Rewound { previous, checkpoint, .. }) = app.store.event_at(&chat.id, rewind).await? else {
        return Err(Error::Invalid(format!("Event {rewind} is not a rewind.")));
    };
    let now = super::settle(app, &chat).await?;
    if now.status.generation != rewind || super::latest_checkpoint(&now).commit != checkpoint.commit {
        return Err(Error::Conflict(
            "The chat has changed since that rewind, and undoing it would lose that. Rewind to a turn.".into(),
        ));
    }
    app.log.append(&chat.id, Event::RewindUndone { rewind, by: actor.person(), checkpoint: previous }).await
}

pub async fn fork(app: &App, actor: &Actor, chat: &str, turn: u32) -> Result<String> {
    let from = super::to_read(app, actor, chat).await?;
    actor.may(Action::StartChat)?;
    crate::budget::disk::require_room(app, &actor.user.id).await?;
    let (last_seq, mut checkpoint) = end_of_turn(app, &from, turn).await?;
    let knows_secrets = agents::find(app, &from.agent).is_ok_and(|agent| agent.knows_secrets_of(app, &from.owner_id));
    // What an owner had is no longer known once they are gone.
    let is_withheld =
        from.owner_id != actor.user.id && (knows_secrets || !from.owner_works || from.status.has_changed_hands);
    checkpoint.extras.take_if(|_| is_withheld);
    let id = new_id();
    repo::create(app, &id, &from.project_id)?;
    repo::copy_checkpoints(app, &from.id, &id, !is_withheld).await?;
    let chat = NewChat {
        id: &id,
        role: Role::Chat,
        recipe: None,
        profile: from.profile.as_deref(),
        project_id: &from.project_id,
        owner_id: &actor.user.id,
        private: from.private,
        request: None,
        title: &from.title,
        agent: &from.agent,
        base: &from.base,
        branch: None,
    };
    let mode = from.status.mode;
    app.log.fork(&chat, &from.id, last_seq, Event::Forked { from: from.id.clone(), turn, mode, checkpoint }).await?;
    if is_withheld {
        let text = "The agent starts a new conversation here, since the earlier one may hold its owner's own configuration or key.";
        app.log.append(&id, Event::notice(text)).await?;
    }
    Ok(id)
}

/// The number of the turn's last event, and its checkpoint.
async fn end_of_turn(app: &App, chat: &Chat, turn: u32) -> Result<(u64, Checkpoint)> {
    let end = app.store.event_by_key(&chat.id, &key::turn_end(turn)).await?;
    match (end, app.store.event_by_key(&chat.id, &key::checkpoint(turn)).await?) {
        (Some(end), Some(Numbered { event: Event::Checkpoint { mut checkpoint, .. }, .. })) => {
            // A fork may have been given the files alone.
            if let Some(extras) = &checkpoint.extras
                && !repo::open(app, &chat.id).has_commit(extras).await?
            {
                checkpoint.extras = None;
            }
            Ok((end.seq, checkpoint))
        }
        (Some(_), _) => {
            Err(Error::Invalid(format!("Turn {turn} was cut short, and has no checkpoint. Choose another.")))
        }
        (None, _) => {
            let finished = chat.status.turns - u32::from(chat.status.turn.is_some());
            Err(Error::Invalid(format!(
                "There is no finished turn {turn}. Turns count from 1, and this chat has {finished}."
            )))
        }
    }
}
