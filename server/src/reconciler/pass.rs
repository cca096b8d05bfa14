//! One look at one chat, and the next step for it. Every step changes the chat's status, which asks for the next
//! pass.

use std::sync::Arc;

use toyon_proto::event::{Event, TurnOutcome, WorkerState};

use super::{orders, start, stop};
use crate::agents;
use crate::app::App;
use crate::chats::{self, latest_checkpoint, with_progress};
use crate::error::Result;
use crate::events::Archive;
use crate::landing::advice;
use crate::store::{Chat, Role};
use crate::workers::{self, Duty, Worker};

pub fn has_business(chat: &Chat) -> bool {
    let status = &chat.status;
    let unfinished =
        status.handover.is_some() || status.check.running.is_some() || status.archive == Archive::Requested;
    unfinished || status.turn.is_some() || status.has_worker() || status.needs_worker()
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
        return stop::record_loss(app, id, &ending, worker.has_attached()).await;
    }
    let Some(chat) = app.store.chat(id).await? else { return Ok(()) };
    if chat.status.handover.is_some() && chat.role == Role::Chat && !app.reconciler.is_winding_down() {
        return chats::hand_over(app, &chat).await;
    }
    advice::tend(app, &chat, None).await?;
    match worker {
        Some(worker) => with_worker(app, &chat, &worker).await,
        None if chat.status.has_worker() => {
            stop::record_loss(app, id, "It was not found after a restart.", false).await
        }
        None => without_worker(app, &chat, woken).await,
    }
}

async fn without_worker(app: &App, chat: &Chat, woken: bool) -> Result<()> {
    let status = &chat.status;
    if status.turn.as_ref().is_some_and(|turn| turn.stopping || status.worker == WorkerState::Failed) {
        app.log.append_all(&chat.id, stop::end_turn(chat, None)).await.map(drop)
    } else if app.reconciler.is_winding_down() {
        Ok(())
    } else if status.needs_worker() || (woken && status.archive == Archive::No) {
        start::worker(app, chat, woken).await
    } else if status.archive != Archive::Requested || status.landing.is_some() {
        Ok(())
    } else if status.worker != WorkerState::Failed && stop::pending_teardown(app, chat).await.is_some() {
        start::worker(app, chat, true).await
    } else {
        stop::remove_copy(app, chat).await
    }
}

async fn with_worker(app: &App, chat: &Chat, worker: &Arc<Worker>) -> Result<()> {
    let status = &chat.status;
    if status.worker == WorkerState::Failed {
        workers::dismiss(app, worker).await?;
        return without_worker(app, chat, false).await;
    }
    if !is_current(worker, chat) {
        workers::dismiss(app, worker).await?;
        return start::worker(app, chat, true).await;
    }
    let winding_down = app.reconciler.is_winding_down();
    if winding_down && status.only_asks() && status.worker == WorkerState::Ready {
        return stop::sleep(app, chat, worker).await;
    }
    let has_turn = status.turn.is_some() && !status.is_parked();
    let is_busy = status.worker != WorkerState::Ready || has_turn || status.sync.is_some() || status.shell.is_some();
    // A spare is there to be warm, until its room is needed.
    let is_ending_turn = worker.read_orders(|orders| orders.turn.is_some()) == Some(true);
    let has_work = (status.is_working() && !status.is_parked()) || status.check.running.is_some();
    if is_busy || has_work || is_ending_turn || chat.role == Role::Spare {
        worker.touch();
    }
    if has_work && !status.is_stopping() {
        worker.set_yielding(false);
    }
    // The next pass sends the turn, with the rest of the orders.
    if let Some(message) = status.next_message().filter(|_| !winding_down) {
        // Meanwhile a new worker gets on with its files and servers.
        if worker.read_orders(|_| ()).is_none() {
            orders::send(app, chat, worker, false).await?;
        }
        return start_turn(app, chat, message).await;
    }
    orders::send(app, chat, worker, winding_down).await?;

    let must_yield = status.is_stopping() || status.archive == Archive::Requested;
    if is_busy && must_yield {
        stop::insist(app, chat, worker).await
    } else if is_busy {
        Ok(())
    } else if winding_down {
        stop::sleep(app, chat, worker).await
    } else if status.archive == Archive::Requested && status.landing.is_none() {
        stop::save_and_tear_down(app, chat, worker).await
    } else if worker.is_yielding() || worker.unused_for() / 2 >= app.config.sleep_after {
        stop::sleep(app, chat, worker).await
    } else {
        advice::tend(app, chat, Some(worker)).await
    }
}

async fn start_turn(app: &App, chat: &Chat, message: &str) -> Result<()> {
    let turn = chat.status.turns + 1;
    let ready = with_progress(app, &chat.id, async |progress| {
        let agent = agents::find(app, &chat.agent)?;
        if !agent.is_installed(app)
            && let Some(notice) = agents::install(app, &agent, progress).await?
        {
            app.log.append(&chat.id, Event::notice(notice)).await?;
        }
        anyhow::Ok(())
    });
    let mut events = vec![Event::TurnStarted { turn, message: message.into(), from: latest_checkpoint(chat).commit }];
    if let Err(error) = ready.await {
        events.push(Event::TurnEnded { turn, outcome: TurnOutcome::Failed, error: Some(format!("{error:#}")) });
    }
    app.log.append_all(&chat.id, events).await.map(drop)
}
