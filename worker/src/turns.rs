//! Takes turns and syncs, one at a time, as the control plane asks for them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use toyon_proto::event::{Event, TurnOutcome};
use toyon_proto::link::{self, Turn};
use toyon_proto::text::clip;

use crate::acp::Session;
use crate::tree::Occasion;
use crate::{Worker, checkpoints, memory};

/// How long an agent has to obey a Stop before it is killed.
const STOP_DEADLINE: Duration = Duration::from_secs(4);
const MAX_PLAN_BYTES: usize = 100 << 10;
const MODE_CHANGED: &str =
    "I changed your mode, which interrupted you and ended your commands. Carry on with my request, which was:";

pub async fn take(worker: &Arc<Worker>) -> Result<()> {
    let mut desired = worker.desired.subscribe();
    let (mut session, mut warmed, mut was_spare) = (None, None, false);
    let (mut last_turn, mut last_sync) = (0, 0);
    loop {
        let now = desired.borrow_and_update().clone();
        if std::mem::replace(&mut was_spare, now.warm_agent) && !now.warm_agent {
            // What failed while it waited, perhaps hours ago, may work now.
            worker.services.retry();
        }
        if let Some(sync) = now.sync.filter(|sync| sync.id > last_sync) {
            last_sync = sync.id;
            worker.journal.record(match sync_tree(worker, &sync).await {
                Ok(conflicts) => Event::Synced { conflicts, error: None },
                Err(error) => Event::Synced { conflicts: Vec::new(), error: Some(format!("{error:#}")) },
            });
        } else if let Some(turn) = now.turn.filter(|turn| turn.number > last_turn) {
            last_turn = turn.number;
            take_turn(worker, &mut session, &turn).await;
        } else if now.warm_agent && now.agent != warmed {
            warmed = now.agent;
            // A message that arrives meanwhile waits for this very session. If it fails, the turn will say why.
            let moved_on =
                desired.wait_for(|now| now.agent != warmed || now.turn.as_ref().is_some_and(|turn| turn.stopping));
            session = tokio::select! {
                started = Session::start(worker) => started.ok(),
                _ = moved_on => None,
            };
        } else {
            desired.changed().await?;
        }
    }
}

async fn sync_tree(worker: &Worker, order: &link::Sync) -> Result<Vec<String>> {
    let conflicts = worker.lock_tree().await?.sync(order).await?;
    checkpoints::take(worker, Occasion::Asked).await?;
    Ok(conflicts)
}

async fn take_turn(worker: &Arc<Worker>, session: &mut Option<Session>, turn: &Turn) {
    let mut result = converse(worker, session, turn).await;
    worker.transcript.close_reply();
    memory::report(worker);
    if let Err(error) = checkpoints::take(worker, Occasion::EndOfTurn(turn.number)).await {
        let error = error.context("The files are still in the working tree, but no checkpoint could be taken");
        result = result.and(Err(error));
    }
    let (outcome, error) = match result {
        Ok(outcome) => (outcome, None),
        Err(error) => (TurnOutcome::Failed, Some(clip(&format!("{error:#}"), 16 << 10))),
    };
    worker.journal.record(Event::TurnEnded { turn: turn.number, outcome, error });
}

async fn stop_requested(worker: &Worker) {
    let mut desired = worker.desired.subscribe();
    let _ = desired.wait_for(|desired| desired.turn.as_ref().is_none_or(|turn| turn.stopping)).await;
}

/// One prompt, and another each time that a change of mode needs the agent started again.
async fn converse(worker: &Arc<Worker>, slot: &mut Option<Session>, turn: &Turn) -> Result<TurnOutcome> {
    let (mut turn, mut steered) = (turn.clone(), Vec::new());
    let request = turn.prompt.clone().unwrap_or_default();
    loop {
        let ready = async {
            drop(worker.lock_tree().await?);
            if let Some(unwanted) = slot.take_if(|session| !session.is_usable()) {
                unwanted.end().await;
            }
            if slot.is_none() {
                *slot = Some(Session::start(worker).await?);
            }
            worker.services.set_up(&worker.desired).await;
            anyhow::Ok(())
        };
        tokio::select! {
            biased;
            () = stop_requested(worker) => return Ok(TurnOutcome::Stopped),
            ready = ready => ready?,
        }
        let Some(session) = slot.as_ref().filter(|session| !session.is_in_wrong_mode()) else { continue };

        turn.context = worker.desired.borrow().turn.as_ref().map(|now| now.context.clone()).unwrap_or_default();
        // Confinement does not cover a file's mode.
        let before = if session.is_planning() { Some(worker.lock_tree().await?.record().await?) } else { None };
        let ending = prompt(worker, session, &turn, &mut steered).await;
        if let Some(interrupted) = slot.take_if(|_| !matches!(ending, Ending::ByItself(_))) {
            interrupted.end().await;
        }
        if let Some(before) = &before {
            worker.lock_tree().await?.restore_modes(before).await?;
        }
        let propose = |text: String, is_reply| {
            worker.journal.record(Event::PlanProposed { text: clip(&text, MAX_PLAN_BYTES), is_reply })
        };
        match ending {
            Ending::Stop => return Ok(TurnOutcome::Stopped),
            Ending::Plan(text) => {
                propose(text, false);
                return Ok(TurnOutcome::Done);
            }
            Ending::ByItself(result) => {
                let reply = worker.transcript.last_words();
                if before.is_some() && matches!(result, Ok(TurnOutcome::Done)) && !reply.trim().is_empty() {
                    propose(reply, true);
                }
                return result;
            }
            Ending::Mode => {
                // It may have taken a message, and been ended before it read it.
                let added = steered.iter().map(|steer| format!("\n\nThen I added:\n{}", steer.text));
                let text = format!("{MODE_CHANGED}\n\n{}{}", request.text, added.collect::<String>());
                turn.prompt = Some(link::Prompt { text, ..request.clone() });
            }
        }
    }
}

enum Ending {
    ByItself(Result<TurnOutcome>),
    Stop,
    Mode,
    Plan(String),
}

async fn prompt(worker: &Worker, session: &Session, turn: &Turn, steered: &mut Vec<link::Prompt>) -> Ending {
    let mut desired = worker.desired.subscribe();
    let mut prompting = std::pin::pin!(session.prompt(turn, steered));
    let ending = tokio::select! {
        biased;
        () = stop_requested(worker) => Ending::Stop,
        _ = desired.wait_for(|now| session.is_in_wrong_mode_for(now)) => Ending::Mode,
        text = session.plan() => Ending::Plan(text),
        result = &mut prompting => return Ending::ByItself(result),
    };
    // It is about to be ended anyway, but this lets it leave its conversation in order.
    session.cancel();
    let _ = tokio::time::timeout(STOP_DEADLINE, prompting).await;
    ending
}
