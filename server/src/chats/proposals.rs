//! New chats that an agent has proposed. None starts until a person says so.

use toyon_proto::api::{NewChat, NewMessage, ProposalAnswer};
use toyon_proto::event::{After, Attachment, Event, Pause, PauseReason};

use super::{latest_checkpoint, start, to_drive, to_read};
use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::events::key;

pub async fn answer(
    app: &App,
    actor: &Actor,
    chat: &str,
    ProposalAnswer { proposal, accept }: ProposalAnswer,
) -> Result<u64> {
    let chat = to_drive(app, actor, chat).await?;
    let _only_one = app.locks.lock("proposal", &chat.id).await;
    let Some(Event::ChatsProposed { chats }) = app.store.event_at(&chat.id, proposal).await? else {
        return Err(Error::Invalid(format!("Event {proposal} is not a proposal.")));
    };
    if app.store.event_by_key(&chat.id, &key::proposal(proposal)).await?.is_some() {
        return Err(Error::Conflict("That proposal has been answered.".into()));
    }
    let is_whole = |place: &usize| {
        chats.get(*place).is_some_and(|chat| chat.after_proposed.is_none_or(|first| accept.contains(&first)))
    };
    if !accept.iter().all(is_whole) {
        return Err(Error::Invalid("Accept chats of the proposal, each with any that it comes after.".into()));
    }
    let mut started: Vec<Option<String>> = Vec::new();
    for (place, proposed) in chats.into_iter().enumerate() {
        if !accept.contains(&place) {
            started.push(None);
            continue;
        }
        let after = proposed.after_proposed.and_then(|first| started.get(first).cloned()?).or(proposed.after_chat);
        let pause = match after {
            Some(other) => wait_for(app, actor, &other).await?,
            None => None,
        };
        let message = NewMessage {
            text: proposed.title,
            attachments: Some(vec![Attachment::Note { title: "The task".into(), text: proposed.prompt }]),
            // With the same id, a retry finds the chats that were started.
            id: Some(format!("{}-{proposal}-{place}", chat.id)),
            mode: Some(chat.status.mode),
            options: Some(chat.status.options.clone()),
            ..NewMessage::default()
        };
        let new = NewChat {
            project: Some(chat.project_id.clone()),
            agent: Some(chat.agent.clone()),
            profile: chat.profile.clone(),
            private: Some(chat.private),
            message,
            ..NewChat::default()
        };
        started.push(Some(start::start(app, actor, new, pause).await?.chat));
    }
    app.log.append(&chat.id, Event::ProposalAnswered { proposal, started, by: actor.person() }).await
}

/// Nothing if all of that chat's work has landed already.
async fn wait_for(app: &App, actor: &Actor, other: &str) -> Result<Option<Pause>> {
    let other = to_read(app, actor, other).await?;
    let (status, text) = (&other.status, format!("It starts when “{}” has landed.", other.title));
    let is_syncing_after_landing = status.sync.as_ref().is_some_and(|sync| sync.landed.is_some());
    let has_landed = status.landings > 0
        && !status.is_working()
        && (is_syncing_after_landing || latest_checkpoint(&other).changes.files == 0);
    let after = Some(After { chat: other.id.clone(), landings: status.landings });
    Ok((!has_landed).then(|| Pause { after, ..Pause::new(PauseReason::Waiting, text) }))
}
