//! Ending a pause: on request, or when its reason has passed.

use std::collections::HashMap;
use std::time::Duration;

use futures::StreamExt;
use toyon_proto::event::{Attachment, Event, Message, Pause, PauseReason, Person};

use crate::app::App;
use crate::error::{Error, Result};
use crate::projects::trunk;
use crate::store::now;

/// The clock is read this often, since a timer does not count the time that a machine is suspended.
const TICK: Duration = Duration::from_secs(1);
const MAX_REPEATED: usize = 10;
const CARRY_ON: &str = "You were paused. Carry on from where you stopped.";

/// A turn that the pause stopped is taken up first.
pub async fn resume(app: &App, chat: &str, by: Option<Person>) -> Result<u64> {
    let _only_one = app.locks.lock("resume", chat).await;
    let chat = app.store.known_chat(chat).await?;
    let paused = chat.status.paused.as_ref().ok_or_else(|| Error::Conflict("This chat is not paused.".into()))?;
    let onto = match paused.pause.reason {
        PauseReason::Waiting => Some(trunk::known(app, &app.store.project_of(&chat).await?).await?.commit),
        _ => None,
    };
    let mut events = vec![Event::Resumed { by, onto }];
    if let Some((interrupted, steered)) = paused.interrupted.split_first() {
        let mut message = super::message(app, &chat.id, interrupted).await?;
        if message.text != CARRY_ON {
            // The agent may have been stopped before it read it.
            let request = std::mem::replace(&mut message.text, CARRY_ON.into());
            message.attachments.insert(0, Attachment::Note { title: "My request was".into(), text: request });
        }
        for id in &steered[steered.len().saturating_sub(MAX_REPEATED)..] {
            let text = toyon_proto::text::clip(&super::message(app, &chat.id, id).await?.text, 16 << 10);
            message.attachments.push(Attachment::Note { title: "Then I added".into(), text });
        }
        let (id, before) = (
            format!("{}{}", Message::RESUMPTION, paused.seq),
            chat.status.queue.front().map(|queued| queued.id.clone()),
        );
        events.push(Event::UserMessage(Message {
            id: id.clone(),
            mode: paused.mode,
            replaces: None,
            steer: false,
            ..message
        }));
        events.extend(before.map(|before| Event::MessageMoved { id, before: Some(before) }));
    }
    app.log.append_all(&chat.id, events).await
}

/// Those of `owner`, or of everyone, that are paused for one of `reasons`.
pub async fn resume_all(app: &App, owner: Option<&str>, reasons: &[PauseReason]) -> Result<()> {
    for chat in app.store.chats().await? {
        let is_lifted = chat.status.paused.is_some_and(|paused| reasons.contains(&paused.pause.reason));
        if is_lifted
            && owner.is_none_or(|owner| owner == chat.owner_id)
            && let Err(error @ Error::Internal(_)) = resume(app, &chat.id, None).await
        {
            return Err(error);
        }
    }
    Ok(())
}

pub async fn resume_when_due(app: App) {
    let mut chats = std::pin::pin!(app.log.watch_chats());
    let (mut paused, mut landings, mut tick) =
        (HashMap::<String, Pause>::new(), HashMap::new(), tokio::time::interval(TICK));
    tick.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            Some(chat) = chats.next() => {
                landings.insert(chat.id.clone(), chat.status.landings);
                match chat.status.paused {
                    Some(now) => paused.insert(chat.id, now.pause),
                    None => paused.remove(&chat.id),
                };
                continue;
            }
            _ = tick.tick() => {}
        }
        for (chat, pause) in &paused {
            let has_landed =
                pause.after.as_ref().is_some_and(|after| landings.get(&after.chat) > Some(&after.landings));
            if (has_landed || pause.until.is_some_and(|until| until <= now()))
                && let Err(Error::Internal(error)) = resume(&app, chat, None).await
            {
                tracing::warn!(chat, "not resumed: {error:#}");
            }
        }
    }
}
