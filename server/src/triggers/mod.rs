//! Chats that start on a schedule or by a webhook. Each is an ordinary chat of the trigger's user, within their limits.

pub mod routes;
pub mod schedule;
mod webhook;

use toyon_proto::api::{NewChat, NewMessage, TriggerRun};
use toyon_proto::event::Attachment;

use crate::app::App;
use crate::auth::Actor;
use crate::chats;
use crate::error::{Error, Result};
use crate::store::{TriggerRow, now};

/// So that a flood of deliveries does not become a backlog of chats. A schedule waits for its one.
const MAX_UNFINISHED: usize = 5;

/// The same `occasion` starts no second chat. `note` tells the agent more of it.
async fn fire(app: &App, trigger: &TriggerRow, occasion: &str, note: String) -> Result<String> {
    let _only_one = app.locks.lock("trigger", &trigger.id).await;
    let prefix = format!("trigger-{}-", trigger.id);
    let request = format!("{prefix}{occasion}");
    if let Some(chat) = app.store.chat_for_request(&trigger.user_id, &request).await? {
        return Ok(chat);
    }
    let start = async {
        let earlier = app.store.chats_by_request(&trigger.user_id, &prefix).await?;
        let unfinished = earlier.iter().filter(|chat| chat.status.is_working() || chat.status.paused.is_some()).count();
        if unfinished >= if trigger.settings.schedule.is_some() { 1 } else { MAX_UNFINISHED } {
            let text = format!("This trigger has {unfinished} unfinished, so no chat was started. Finish or stop one.");
            return Err(Error::TooMany(text, None));
        }
        let settings = trigger.settings.clone();
        let attachments = Some(vec![Attachment::Note { title: format!("Started by {}", settings.name), text: note }]);
        let message = NewMessage {
            text: settings.text,
            mode: settings.mode,
            id: Some(request),
            attachments,
            ..Default::default()
        };
        let (project, agent, private) = (Some(settings.project), settings.agent, settings.private);
        let actor = Actor::on_behalf_of(app, &trigger.user_id).await?;
        Ok(chats::start(app, &actor, NewChat { project, agent, private, message, ..Default::default() }, None)
            .await?
            .chat)
    };
    let started = start.await;
    let run = TriggerRun {
        at: now(),
        chat: started.as_ref().ok().cloned(),
        error: started.as_ref().err().map(Error::to_string),
    };
    app.store.note_run(&trigger.id, &run).await?;
    started
}
