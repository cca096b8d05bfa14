//! Changing a chat's mode, and approving its plan.

use toyon_proto::api::{ApprovePlan, AuditKind, NewMessage, Sent};
use toyon_proto::event::{Attachment, Event, Mode};

use super::{messages, to_drive};
use crate::agents;
use crate::app::App;
use crate::audit;
use crate::auth::Actor;
use crate::error::{Error, Result};

pub async fn set(app: &App, actor: &Actor, chat: &str, mode: Mode) -> Result<u64> {
    let chat = to_drive(app, actor, chat).await?;
    agents::find(app, &chat.agent)?.require_mode(mode)?;
    let seq = app.log.append(&chat.id, Event::ModeChanged { mode, by: actor.person() }).await?;
    // In `auto` it would not have been asked.
    for card in chat.status.open_cards().filter(|_| mode == Mode::Auto) {
        if let Some(Event::PermissionRequested { id, options, .. }) = app.store.event_at(&chat.id, card.seq).await?
            && let Some(allow) = options.into_iter().find(|option| option.allows)
        {
            // The card may have closed.
            let _ =
                app.log.append(&chat.id, Event::PermissionAnswered { id, option: allow.id, by: actor.person() }).await;
        }
    }
    Ok(seq)
}

/// Sends the plan back as the next message.
pub async fn approve(
    app: &App,
    actor: &Actor,
    chat: &str,
    ApprovePlan { plan, mode, text }: ApprovePlan,
) -> Result<Sent> {
    let _only_one = app.locks.lock("plan", chat).await;
    let chat = to_drive(app, actor, chat).await?;
    let open = app.store.event_at(&chat.id, plan).await?.filter(|_| chat.status.plan == Some(plan));
    let Some(Event::PlanProposed { text: proposed, .. }) = open else {
        return Err(Error::Conflict(
            "That plan is no longer waiting: it was approved, or the chat has moved on.".into(),
        ));
    };
    if mode == Mode::Plan || text.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::Invalid("A plan needs some text, and is carried out in mode auto or ask.".into()));
    }
    let edited = text.filter(|text| *text != proposed);
    let title = if edited.is_some() { "The plan, as I edited it" } else { "The plan" };
    let message = NewMessage {
        text: "I approve the plan. Carry it out.".into(),
        attachments: Some(vec![Attachment::Note { title: title.into(), text: edited.unwrap_or(proposed) }]),
        mode: Some(mode),
        ..NewMessage::default()
    };
    let sent = messages::send(app, actor, &chat.id, message).await?;
    audit::record_in(app, actor, &chat.id, AuditKind::Approval, format!("Approved the plan in event {plan}")).await?;
    Ok(sent)
}
