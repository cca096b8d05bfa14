//! One look at one chat, and the next step for it. Every step changes the chat's status, which asks for the next
//! pass.

use std::sync::atomic::Ordering;

use toyon_proto::event::{Event, TurnOutcome, WorkerState};

use super::orders;
use crate::app::App;
use crate::chats::with_progress;
use crate::error::Result;
use crate::events::Archive;
use crate::ids::new_id;
use crate::projects::{remote, trunk};
use crate::store::Chat;
use crate::workers::{self, Duty, Launch, Worker};
use crate::{agents, landing};

pub fn has_business(app: &App, chat: &Chat) -> bool {
    let status = &chat.status;
    let leftover = status.archive == Archive::Done && app.home.copy(&chat.id).exists();
    let unfinished = status.landing.is_some() || status.archive == Archive::Requested;
    leftover || unfinished || status.has_worker() || status.needs_worker()
}

pub fn is_current(worker: &Worker, chat: &Chat) -> bool {
    matches!(worker.duty, Duty::Chat { generation, .. } if generation == chat.status.generation)
}

pub async fn run(app: &App, id: &str) -> Result<()> {
    let woken = app.reconciler.take_wake(id);
    let worker = app.workers.of_chat(id);
    if let Some(worker) = &worker
        && let Err(ending) = worker.attachment(&*app.runtime).await?
    {
        workers::dismiss(app, worker).await?;
        return record_loss(app, id, &ending).await;
    }
    let chat = app.store.known_chat(id).await?;
    match worker {
        Some(worker) => with_worker(app, &chat, &worker).await,
        None if chat.status.has_worker() => record_loss(app, id, "It was not found after a restart.").await,
        None => without_worker(app, &chat, woken).await,
    }
}

async fn without_worker(app: &App, chat: &Chat, woken: bool) -> Result<()> {
    let status = &chat.status;
    if app.reconciler.winding_down.load(Ordering::Relaxed) {
        return Ok(());
    }
    if let Some(landing) = &status.landing {
        return landing::finish(app, chat, landing).await;
    }
    if status.needs_worker() || (woken && status.archive == Archive::No) {
        return start_worker(app, chat).await;
    }
    match status.archive {
        Archive::No => {}
        Archive::Requested if status.unsaved => {
            let reason =
                "Its container cannot start, so its latest files could not be saved. Nothing was removed.".into();
            app.log.append(&chat.id, Event::ArchiveFailed { reason }).await?;
        }
        Archive::Requested => {
            // Set aside in one step: a half-removed copy would pass for one with deleted files.
            discard_copy(app, &chat.id)?;
            app.log.append(&chat.id, Event::Archived).await?;
        }
        Archive::Done => discard_copy(app, &chat.id)?,
    }
    Ok(())
}

async fn with_worker(app: &App, chat: &Chat, worker: &Worker) -> Result<()> {
    let status = &chat.status;
    if status.worker == WorkerState::Failed {
        return Ok(workers::dismiss(app, worker).await?);
    }
    if !is_current(worker, chat) {
        workers::dismiss(app, worker).await?;
        return start_worker(app, chat).await;
    }
    let winding_down = app.reconciler.winding_down.load(Ordering::Relaxed);
    orders::send(app, chat, worker, winding_down).await?;

    if status.worker != WorkerState::Ready || status.turn.is_some() || status.sync.is_some() {
        worker.touch();
    } else if winding_down {
        sleep(app, chat, worker).await?;
    } else if let Some(landing) = &status.landing {
        landing::finish(app, chat, landing).await?;
    } else if status.archive == Archive::Requested {
        save_for_archive(app, chat, worker).await?;
    } else if let Some(message) = status.next_message() {
        start_turn(app, chat, message).await?;
    } else if worker.unused_for() >= app.config.sleep_after {
        sleep(app, chat, worker).await?;
    }
    Ok(())
}

async fn start_worker(app: &App, chat: &Chat) -> Result<()> {
    app.log.append(&chat.id, Event::Worker { state: WorkerState::Starting, reason: None }).await?;
    let started = with_progress(app, &chat.id, async |progress| {
        let project = app.store.project_of(chat).await?;
        if chat.status.worker != WorkerState::Asleep {
            // What stopped it last time may have been fixed on the trunk.
            let _ = trunk::refresh(app, &project, remote::PATIENCE).await;
        }
        let launch = Launch {
            id: new_id(),
            duty: Duty::Chat { id: chat.id.clone(), generation: chat.status.generation },
            copy: &app.home.copy(&chat.id),
            project: Some(&project.id),
            image: trunk::known(app, &project).await?.settings.image,
        };
        anyhow::Ok(workers::launch(app, launch, progress).await?)
    });
    if let Err(error) = started.await {
        let reason = Some(format!("{error:#}"));
        app.log.append(&chat.id, Event::Worker { state: WorkerState::Failed, reason }).await?;
    }
    Ok(())
}

async fn start_turn(app: &App, chat: &Chat, message: &str) -> Result<()> {
    let turn = chat.status.turns + 1;
    let ready = with_progress(app, &chat.id, async |progress| {
        let agent = agents::find(app, &chat.agent)?;
        if !agent.is_installed(app) {
            agents::install(app, &agent, progress).await?;
        }
        anyhow::Ok(())
    });
    let mut events = vec![Event::TurnStarted { turn, message: message.into() }];
    if let Err(error) = ready.await {
        events.push(Event::TurnEnded { turn, outcome: TurnOutcome::Failed, error: Some(format!("{error:#}")) });
    }
    app.log.append_all(&chat.id, events).await.map(drop)
}

/// The copy stays, so a failed checkpoint loses nothing.
async fn sleep(app: &App, chat: &Chat, worker: &Worker) -> Result<()> {
    let event = match worker.checkpoint().await {
        Ok(()) => Event::Worker { state: WorkerState::Asleep, reason: None },
        Err(error) => Event::Worker { state: WorkerState::Lost, reason: Some(format!("{error:#}")) },
    };
    workers::dismiss(app, worker).await?;
    app.log.append(&chat.id, event).await.map(drop)
}

async fn save_for_archive(app: &App, chat: &Chat, worker: &Worker) -> Result<()> {
    let event = match worker.checkpoint().await {
        Ok(()) => {
            workers::dismiss(app, worker).await?;
            Event::Worker { state: WorkerState::Asleep, reason: None }
        }
        Err(error) => Event::ArchiveFailed { reason: format!("{error:#}. Nothing was removed.") },
    };
    app.log.append(&chat.id, event).await.map(drop)
}

/// What the sweep finds among the jobs' folders, it removes.
fn discard_copy(app: &App, chat: &str) -> std::io::Result<()> {
    if app.home.copy(chat).exists() {
        std::fs::rename(app.home.copy(chat), app.home.jobs().join(new_id()))?;
        app.reconciler.sweep_soon();
    }
    Ok(())
}

async fn record_loss(app: &App, id: &str, ending: &str) -> Result<()> {
    let status = app.store.known_chat(id).await?.status;
    let reason = format!("The chat's container stopped. {ending}");
    let turn_end = status.turn.is_some().then(|| Event::TurnEnded {
        turn: status.turns,
        outcome: TurnOutcome::Failed,
        error: Some(format!("{reason}\nThe files are kept. Send a message to carry on.")),
    });
    let loss = Event::Worker { state: WorkerState::Lost, reason: turn_end.is_none().then_some(reason) };
    app.log.append_all(id, turn_end.into_iter().chain([loss]).collect()).await.map(drop)
}
