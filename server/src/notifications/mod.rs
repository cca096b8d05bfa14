//! Tells a chat's owner, and those they invited, when it asks, finishes or fails, unless they have seen that for themselves.

mod deliver;
mod push;
pub mod routes;
mod webhook;

use std::time::Duration;

use futures::StreamExt;
use toyon_proto::api::{ChatState, CheckState, Delivery, Notification, NotificationKind};
use toyon_proto::event::{CommandState, Event, TurnOutcome};
use toyon_proto::text::one_line;

pub use self::push::Pusher;
use crate::app::App;
use crate::auth::Actor;
use crate::chats::latest_checkpoint;
use crate::events::Archive;
use crate::store::Chat;

/// Time for a device that shows the chat to say that it has been read.
const GRACE: Duration = Duration::from_secs(3);
const MAX_BODY_CHARS: usize = 200;

pub async fn run(app: App) {
    let due = app.log.watch_chats().filter(|chat| std::future::ready(chat.notified_seq < chat.status.attention));
    due.for_each_concurrent(None, async |chat| {
        tokio::time::sleep(GRACE).await;
        if let Err(error) = notify(&app, &chat.id, chat.status.attention).await {
            tracing::warn!(chat = chat.id, "no notification was sent: {error:#}");
        }
    })
    .await;
}

async fn notify(app: &App, chat: &str, seq: u64) -> anyhow::Result<()> {
    let chat = app.store.known_chat(chat).await?;
    if chat.status.attention != seq || !app.store.mark_notified(&chat.id, seq).await? {
        return Ok(());
    }
    let Some((kind, body)) = app.store.event_at(&chat.id, seq).await?.and_then(|event| describe(&chat, event)) else {
        return Ok(());
    };
    let (title, url) = (chat.title.clone(), format!("/chats/{}?at={seq}", chat.id));
    let notification =
        Notification { kind, chat: Some(chat.id.clone()), title, body: one_line(&body, MAX_BODY_CHARS), url };
    for user in [&chat.owner_id].into_iter().chain(chat.invited.iter().map(|person| &person.id)) {
        let can_read = Actor::on_behalf_of(app, user).await.is_ok_and(|actor| actor.sees(&chat));
        if can_read && app.store.marks(user, &chat.id).await?.read_seq < Some(seq) {
            tokio::spawn(send(app.clone(), user.clone(), notification.clone()));
        }
    }
    Ok(())
}

/// For a request from one person to another.
pub fn ask(app: &App, user: &str, chat: &Chat, body: String) {
    let (title, url) = (chat.title.clone(), format!("/chats/{}", chat.id));
    let notification = Notification { kind: NotificationKind::Asks, chat: Some(chat.id.clone()), title, body, url };
    tokio::spawn(send(app.clone(), user.into(), notification));
}

async fn send(app: App, user: String, notification: Notification) {
    match deliver::to_user(&app, &user, &notification, deliver::TRIES).await {
        Ok(deliveries) => {
            for Delivery { to, error } in deliveries {
                error.inspect(|error| tracing::warn!(to, "a notification was not delivered: {error}"));
            }
        }
        Err(error) => tracing::warn!("no notification was sent: {error:#}"),
    }
}

/// Nothing if the chat has moved on since `event`.
fn describe(chat: &Chat, event: Event) -> Option<(NotificationKind, String)> {
    let state = Some(chat.status.state()).filter(|_| chat.status.archive == Archive::No)?;
    let failed = |what: &str, reason: Option<String>| {
        (NotificationKind::Failed, format!("{what} {}", reason.unwrap_or_default()))
    };
    Some(match (event, state) {
        (Event::PermissionRequested { title, .. }, ChatState::Waiting) => {
            (NotificationKind::Asks, format!("Allow this? {title}"))
        }
        (Event::QuestionAsked { text, .. }, ChatState::Waiting) => (NotificationKind::Asks, text),
        // The check's end is the news.
        (Event::TurnEnded { outcome: TurnOutcome::Done, .. }, _) if chat.status.check.running.is_some() => return None,
        (
            Event::TurnEnded { outcome: TurnOutcome::Done, .. } | Event::Check { state: CommandState::Passed, .. },
            ChatState::Idle,
        ) => {
            let body = match latest_checkpoint(chat).changes.files {
                0 => "Finished, with no changes.".into(),
                1 => "Finished. 1 file is ready to land.".into(),
                files => format!("Finished. {files} files are ready to land."),
            };
            (NotificationKind::Finished, body)
        }
        (Event::Check { command, .. }, ChatState::Idle) => failed("Finished, but the check fails:", Some(command)),
        (Event::PullChanged { pull }, _) if pull.checks == Some(CheckState::Failed) => {
            failed(&format!("A check of pull request #{} failed.", pull.number), None)
        }
        (Event::PullChanged { pull }, _) => {
            (NotificationKind::Asks, format!("Pull request #{} has new comments.", pull.number))
        }
        (Event::Landed { pull: Some(number), .. }, _) => {
            (NotificationKind::Finished, format!("Pull request #{number} was merged."))
        }
        (Event::TurnEnded { .. }, ChatState::Waiting) => (NotificationKind::Asks, "A plan is ready to approve.".into()),
        (Event::ChatsProposed { .. }, _) => (NotificationKind::Asks, "The agent proposes new chats.".into()),
        (Event::Paused(pause), _) if chat.status.paused.is_some() => failed("Paused.", Some(pause.text)),
        (Event::TurnEnded { outcome: TurnOutcome::Failed, error, .. }, _) => failed("The turn failed.", error),
        (Event::Worker { reason, .. }, ChatState::Failed) => failed("It could not start.", reason),
        (Event::LandingFailed { reason, .. }, _) if chat.status.held => failed("It did not land.", Some(reason)),
        _ => return None,
    })
}
