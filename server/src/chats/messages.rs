use toyon_proto::api::{NewMessage, Sent};
use toyon_proto::event::{Event, Mode};

use crate::agents;
use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::ids::new_id;

const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_ID_BYTES: usize = 100;

pub async fn send(app: &App, actor: &Actor, chat: &str, new: NewMessage) -> Result<Sent> {
    let chat = super::to_drive(app, actor, chat).await?;
    let (message, event) = compose(app, actor, &chat.agent, new, chat.status.mode)?;
    Ok(Sent { seq: app.log.append(&chat.id, event).await?, chat: chat.id, message })
}

/// Returns the message's id and its event, if the agent can take it.
pub fn compose(app: &App, actor: &Actor, agent: &str, new: NewMessage, usual_mode: Mode) -> Result<(String, Event)> {
    let NewMessage { text, mode, id } = new;
    let (id, mode) = (id.unwrap_or_else(new_id), mode.unwrap_or(usual_mode));
    if text.trim().is_empty() {
        return Err(Error::Invalid("The message is empty. Say what the agent should do.".into()));
    }
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(Error::Invalid("A message can be up to 256 KB. Put longer text in a file in the project.".into()));
    }
    if id.is_empty() || id.len() > MAX_ID_BYTES {
        return Err(Error::Invalid(format!("A message's id takes 1 to {MAX_ID_BYTES} bytes.")));
    }
    let agent = agents::find(app, agent)?;
    agent.mode_name(mode)?;
    match agent.unavailable(app) {
        Some(reason) => Err(Error::Conflict(reason)),
        None => Ok((id.clone(), Event::UserMessage { id, by: actor.person(), text, mode })),
    }
}
