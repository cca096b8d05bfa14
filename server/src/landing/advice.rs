//! The project's `check` in the chat's own container. It tells people and the agent early, and no landing trusts it.

use std::sync::Arc;

use toyon_proto::event::{CommandState, Event};

use crate::app::App;
use crate::chats::latest_checkpoint;
use crate::error::Result;
use crate::projects::trunk;
use crate::store::Chat;
use crate::workers::{self, Worker};

/// Starts the check that is due, or closes one that a restart cut short. `worker` is the chat's, if it is free.
pub async fn tend(app: &App, chat: &Chat, worker: Option<&Arc<Worker>>) -> Result<()> {
    let check = &chat.status.check;
    if check.due.is_none() && check.running.is_none() {
        return Ok(());
    }
    let Some(only_one) = app.locks.try_lock("check", &chat.id) else { return Ok(()) };
    // One may have ended since the pass read the chat.
    let chat = app.store.known_chat(&chat.id).await?;
    let (check, tree) = (chat.status.check.clone(), latest_checkpoint(&chat).tree);
    if let Some(command) = check.running {
        return app
            .log
            .append(&chat.id, Event::Check { command, tree, state: CommandState::Stopped, log: None })
            .await
            .map(drop);
    }
    let Some((due, worker)) = check.due.zip(worker.cloned()) else { return Ok(()) };
    let Ok(trunk) = trunk::known(app, &app.store.project_of(&chat).await?).await else { return Ok(()) };
    let Some(command) = trunk.settings.check else { return Ok(()) };

    let app = app.clone();
    tokio::spawn(async move {
        let record = async |state, log| {
            app.log.append(&chat.id, Event::Check { command: command.clone(), tree: tree.clone(), state, log }).await
        };
        if record(CommandState::Running, None).await.is_ok() {
            let script = ["/bin/sh", "-c", &command];
            let finished = tokio::select! {
                finished = workers::run(&worker, &script, trunk.settings.timeouts.check, |_| ()) => finished.ok(),
                _ = app.log.wait_until(&chat.id, |now| now.status.check.due != Some(due)) => None,
            };
            // If its worker has gone, or this is refused, the next pass closes it.
            if let Some((code, log)) = finished {
                // So that whatever it wrote is seen before it lands.
                let _ = worker.checkpoint().await;
                let _ = record(if code == 0 { CommandState::Passed } else { CommandState::Failed }, Some(log)).await;
            }
        }
        drop(only_one);
        app.reconciler.nudge(&chat.id);
    });
    Ok(())
}
