//! Taking a chat's worker away: for sleep, for archiving, or because it is gone.

use std::path::PathBuf;
use std::sync::Arc;

use toyon_proto::event::{Event, PauseReason, TurnOutcome, WorkerState};
use toyon_proto::settings::Settings;

use crate::app::App;
use crate::error::Result;
use crate::store::{Chat, Role};
use crate::workers::{self, Worker};
use crate::{chats, copies, projects};

const OBEDIENCE: std::time::Duration = std::time::Duration::from_secs(15);
const ASLEEP: Event = Event::Worker { state: WorkerState::Asleep, reason: None };

/// The copy stays, so a failed checkpoint loses nothing.
pub async fn sleep(app: &App, chat: &Chat, worker: &Worker) -> Result<()> {
    let event = match save(chat, worker).await {
        Ok(()) => ASLEEP,
        Err(error) => Event::Worker { state: WorkerState::Lost, reason: Some(format!("{error:#}")) },
    };
    workers::dismiss(app, worker).await?;
    app.log.append(&chat.id, event).await.map(drop)
}

/// A standby holds nobody's work.
async fn save(chat: &Chat, worker: &Worker) -> anyhow::Result<()> {
    if chat.role == Role::Chat { worker.checkpoint().await } else { Ok(()) }
}

pub async fn save_and_tear_down(app: &App, chat: &Chat, worker: &Arc<Worker>) -> Result<()> {
    if let Err(error) = save(chat, worker).await {
        let reason = format!("{error:#}. Nothing was removed.");
        return app.log.append(&chat.id, Event::ArchiveFailed { reason }).await.map(drop);
    }
    if let Some(settings) = pending_teardown(app, chat).await {
        chats::shown::run_each(app, &chat.id, worker, &settings.teardown, settings.timeouts.setup).await?;
        std::fs::write(teardown_receipt(app, chat), "")?;
    }
    workers::dismiss(app, worker).await?;
    app.log.append(&chat.id, ASLEEP).await.map(drop)
}

fn teardown_receipt(app: &App, chat: &Chat) -> PathBuf {
    app.home.copy(&chat.id).join("torn-down")
}

/// The chat's settings, if it has a copy whose `teardown` has yet to run.
pub async fn pending_teardown(app: &App, chat: &Chat) -> Option<Settings> {
    copies::layers(&app.home.copy(&chat.id)).filter(|_| !teardown_receipt(app, chat).exists())?;
    let settings =
        projects::settings::of_chat(app, &app.store.project_of(chat).await.ok()?, chat, &mut Vec::new()).await;
    settings.ok().filter(|settings| !settings.teardown.is_empty())
}

/// The last step of archiving, once there is no worker.
pub async fn remove_copy(app: &App, chat: &Chat) -> Result<()> {
    let events = match chat.role {
        Role::Chat if chat.status.unsaved => {
            let reason =
                "Its container cannot start, so its latest files could not be saved. Nothing was removed.".into();
            vec![Event::ArchiveFailed { reason }]
        }
        _ => {
            copies::discard(app, &app.home.copy(&chat.id))?;
            chat.status.unsaved.then_some(ASLEEP).into_iter().chain([Event::Archived]).collect()
        }
    };
    app.log.append_all(&chat.id, events).await.map(drop)
}

/// A Stop does not depend on the worker's goodwill. Its copy stays, so ending it loses no files.
pub async fn insist(app: &App, chat: &Chat, worker: &Worker) -> Result<()> {
    let doing = |chat: &Chat| {
        (
            chat.status.turn.is_some().then_some(chat.status.turns),
            chat.status.shell.as_ref().map(|shell| shell.seq),
            chat.status.sync.is_some(),
            chat.status.worker,
        )
    };
    let moved_on = app.log.wait_until(&chat.id, |now| doing(now) != doing(chat));
    if tokio::time::timeout(OBEDIENCE, moved_on).await.is_err() {
        workers::dismiss(app, worker).await?;
        record_loss(app, &chat.id, "It did not answer a request to stop.", true).await?;
    }
    Ok(())
}

/// `witnessed` says that it ended under this server, and not with the whole machine.
pub async fn record_loss(app: &App, id: &str, ending: &str, witnessed: bool) -> Result<()> {
    let chat = app.store.known_chat(id).await?;
    let reason = format!("The chat's container stopped. {ending}");
    if chat
        .status
        .paused
        .as_ref()
        .is_some_and(|paused| [PauseReason::Disk, PauseReason::UserMemory].contains(&paused.pause.reason))
    {
        // The pause has said why.
        let loss = Event::Worker { state: WorkerState::Lost, reason: None };
        return app.log.append_all(id, [end_turn(&chat, None), vec![loss]].concat()).await.map(drop);
    }
    // Its successor would be given the same work, and might end the same way for ever.
    if witnessed && (chat.status.worker == WorkerState::Starting || chat.status.sync.is_some()) {
        return app.log.append(id, Event::Worker { state: WorkerState::Failed, reason: Some(reason) }).await.map(drop);
    }
    if chat.role != Role::Chat {
        return app.log.append(id, ASLEEP).await.map(drop);
    }
    // A turn that was waiting for a person, or had yet to be taken up again, has lost nothing.
    let turn_end = match chat.status.open_cards().next().is_some() || chat.status.worker == WorkerState::Starting {
        true => Vec::new(),
        false => end_turn(&chat, Some(format!("{reason}\nThe files are kept. Send a message to carry on."))),
    };
    let loss = Event::Worker { state: WorkerState::Lost, reason: turn_end.is_empty().then_some(reason) };
    app.log.append_all(id, [turn_end, vec![loss]].concat()).await.map(drop)
}

/// For a turn that has no worker to end it. Nothing if there is none.
pub fn end_turn(chat: &Chat, error: Option<String>) -> Vec<Event> {
    let outcome = if error.is_some() { TurnOutcome::Failed } else { TurnOutcome::Stopped };
    Vec::from_iter(chat.status.turn.is_some().then_some(Event::TurnEnded { turn: chat.status.turns, outcome, error }))
}
