//! Starting a chat, and sending to one.

use toyon_proto::api::{NewChat, NewMessage, Sent};
use toyon_proto::event::{Event, Mode};

use super::{headline, repo};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::projects::{self, remote, trunk};
use crate::{agents, store};

const MAX_MESSAGE_BYTES: usize = 256 << 10;
const MAX_ID_BYTES: usize = 100;

pub async fn start(app: &App, actor: &Actor, new: NewChat) -> Result<Sent> {
    actor.may(Action::StartChat)?;
    let project = projects::find(app, &new.project).await?;
    let agent = new.agent.as_deref().unwrap_or(agents::DEFAULT);
    let (message, event) = compose(app, actor, agent, new.message, Mode::default())?;
    let _only_one = app.locks.lock("start", &message).await;
    if let Some(chat) = app.store.chat_for_request(&actor.user.id, &message).await? {
        return Ok(Sent { seq: app.log.append(&chat, event).await?, chat, message });
    }

    let mut notices = Vec::new();
    let trunk = match trunk::refresh(app, &project, remote::PATIENCE).await {
        Err(Error::Conflict(unreachable)) => {
            notices.push(format!("This chat starts from {} as it was last seen. {unreachable}", project.trunk));
            trunk::known(app, &project).await?
        }
        refreshed => refreshed?,
    };
    notices.extend(projects::settings::surprises(app, &project, &trunk.commit).await?);

    let Event::UserMessage { text, .. } = &event else { unreachable!("just composed") };
    let (chat, title) = (new_id(), headline(text));
    repo::create(app, &chat, &project.id)?;
    let row = store::NewChat {
        id: &chat,
        project_id: &project.id,
        owner_id: &actor.user.id,
        request: Some(&message),
        title: &title,
        agent,
        base: &trunk.commit,
    };
    app.store.add_chat(&row).await?;
    app.log.append_all(&chat, [event].into_iter().chain(notices.into_iter().map(Event::notice)).collect()).await?;
    Ok(Sent { chat, message, seq: 1 })
}

pub async fn send(app: &App, actor: &Actor, chat: &str, new: NewMessage) -> Result<Sent> {
    let chat = super::to_drive(app, actor, chat).await?;
    let (message, event) = compose(app, actor, &chat.agent, new, chat.status.mode)?;
    Ok(Sent { seq: app.log.append(&chat.id, event).await?, chat: chat.id, message })
}

/// Returns the message's id and its event, if the agent can take it.
fn compose(app: &App, actor: &Actor, agent: &str, new: NewMessage, usual_mode: Mode) -> Result<(String, Event)> {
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
