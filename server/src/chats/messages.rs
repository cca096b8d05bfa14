use anyhow::Context;
use toyon_proto::api::{NewMessage, Sent};
use toyon_proto::event::{Attachment, Event, Message, Person};

use super::prompt;
use crate::agents;
use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::events::Status;
use crate::ids::new_id;
use crate::store::Chat;

const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_ATTACHMENTS: usize = 100;
const MAX_UPLOADS: usize = 10;
const MAX_OPTION_BYTES: usize = 1 << 10;
const MAX_ID_BYTES: usize = 100;

pub async fn send(app: &App, actor: &Actor, chat: &str, new: NewMessage) -> Result<Sent> {
    let chat = super::to_drive(app, actor, chat).await?;
    if !chat.owner_works {
        return Err(Error::Conflict(format!(
            "{} no longer works in this project, so no key pays for this chat. Fork it, or have an admin take it over.",
            chat.owner_name
        )));
    }
    let message = compose(app, actor, &chat.agent, &chat.owner_id, new, &chat.status).await?;
    Ok(Sent {
        message: message.id.clone(),
        seq: app.log.append(&chat.id, Event::UserMessage(message)).await?,
        chat: chat.id,
    })
}

/// Sends the agent the failure that is due to it.
pub async fn hand_over(app: &App, chat: &Chat) -> Result<()> {
    let Some((seq, id)) = chat.status.handover.zip(chat.status.handover_id()) else { return Ok(()) };
    let failure = app.store.event_at(&chat.id, seq).await?.as_ref().and_then(prompt::failure);
    let (text, details) = failure.context("a failure is missing from the log")?;
    let message = Message {
        id,
        by: Person::toyon(),
        text,
        mode: chat.status.mode,
        attachments: vec![Attachment::Note { title: "Details".into(), text: details }],
        options: chat.status.options.clone(),
        replaces: None,
        steer: false,
    };
    app.log.append(&chat.id, Event::UserMessage(message)).await.map(drop)
}

/// The id that a client chose so that it can retry, or else a new one.
pub fn checked_id(id: Option<String>) -> Result<String> {
    let id = id.unwrap_or_else(new_id);
    let [one, other] = [Message::RESUMPTION, Message::HANDOVER];
    if id.is_empty() || id.len() > MAX_ID_BYTES || id.starts_with(one) || id.starts_with(other) {
        return Err(Error::Invalid(format!(
            "An id takes 1 to {MAX_ID_BYTES} bytes, and cannot start with {one} or {other}."
        )));
    }
    Ok(id)
}

pub fn check_size(text: &str, attachments: &[Attachment]) -> Result<()> {
    let uploads = attachments.iter().filter(|attachment| matches!(attachment, Attachment::Upload(_))).count();
    if attachments.len() > MAX_ATTACHMENTS || uploads > MAX_UPLOADS {
        return Err(Error::Invalid(format!(
            "A message can have {MAX_ATTACHMENTS} attachments, {MAX_UPLOADS} of them uploads. Send the rest in another."
        )));
    }
    let attached: usize = attachments.iter().map(|attachment| serde_json::json!(attachment).to_string().len()).sum();
    if text.len() + attached > MAX_MESSAGE_BYTES {
        return Err(Error::Invalid("A message can be up to 256 KB. Attach longer text as a file.".into()));
    }
    Ok(())
}

/// The message, if the agent can take it. What it leaves out stays as `usual` has it.
pub async fn compose(
    app: &App,
    actor: &Actor,
    agent: &str,
    owner: &str,
    new: NewMessage,
    usual: &Status,
) -> Result<Message> {
    // An edit changes what a message says, and not the mode that it was sent or switched to.
    let edited = usual.queue.iter().find(|queued| Some(&queued.id) == new.replaces.as_ref());
    let mut message = Message {
        id: checked_id(new.id)?,
        by: actor.person(),
        text: new.text,
        mode: edited.map(|queued| queued.mode).or(new.mode).unwrap_or(usual.mode),
        attachments: new.attachments.unwrap_or_default(),
        options: new.options.unwrap_or_else(|| usual.options.clone()),
        replaces: new.replaces,
        steer: new.steer.unwrap_or(false),
    };
    let is_by_the_way = |attachment: &Attachment| matches!(attachment, Attachment::Page { .. });
    if message.text.trim().is_empty() && message.attachments.iter().all(is_by_the_way) {
        return Err(Error::Invalid("The message is empty. Say what the agent should do.".into()));
    }
    check_size(&message.text, &message.attachments)?;
    if serde_json::json!(message.options).to_string().len() > MAX_OPTION_BYTES {
        return Err(Error::Invalid("A message's options can take up to 1 KB.".into()));
    }
    let agent = agents::find(app, agent)?;
    agent.require_mode(message.mode)?;
    message.steer &= agent.steers() && !message.is_command();
    if let Some(reason) = agent.unavailable(app, owner) {
        return Err(Error::Conflict(reason));
    }
    for attachment in &mut message.attachments {
        if let Attachment::Upload(upload) = attachment {
            let missing = || Error::Invalid(format!("The upload {} is gone. Attach it again.", upload.name));
            *upload = app.store.upload(&actor.user.id, &upload.id).await?.ok_or_else(missing)?;
            app.store.mark_upload_sent(&upload.id).await?;
        }
    }
    Ok(message)
}
