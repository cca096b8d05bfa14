//! Takes turns and syncs, one at a time, as the control plane asks for them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use toyon_proto::event::{Event, TurnOutcome};
use toyon_proto::link::{self, Turn};
use toyon_proto::text::clip;

use crate::acp::Session;
use crate::tree::Occasion;
use crate::{Worker, checkpoints};

/// How long an agent has to obey a Stop before it is killed.
const STOP_DEADLINE: Duration = Duration::from_secs(4);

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

async fn converse(worker: &Arc<Worker>, slot: &mut Option<Session>, turn: &Turn) -> Result<TurnOutcome> {
    let stop_requested = async || {
        let mut desired = worker.desired.subscribe();
        let _ = desired.wait_for(|desired| desired.turn.as_ref().is_none_or(|turn| turn.stopping)).await;
    };
    let ready = async {
        drop(worker.lock_tree().await?);
        slot.take_if(|session| !session.is_usable());
        if slot.is_none() {
            *slot = Some(Session::start(worker).await?);
        }
        worker.services.set_up(&worker.desired).await;
        anyhow::Ok(())
    };
    tokio::select! {
        biased;
        () = stop_requested() => return Ok(TurnOutcome::Stopped),
        ready = ready => ready?,
    }

    let session = slot.as_ref().expect("just started");
    let overdue = async {
        stop_requested().await;
        session.cancel();
        tokio::time::sleep(STOP_DEADLINE).await;
    };
    tokio::select! {
        result = session.prompt(turn) => return result,
        () = overdue => {}
    }
    *slot = None;
    Ok(TurnOutcome::Stopped)
}
