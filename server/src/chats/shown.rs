//! Commands that the control plane runs in a worker, and shows in a chat.

use std::sync::Arc;
use std::time::Duration;

use toyon_proto::event::{CommandState, Event};

use crate::app::App;
use crate::error::Result;
use crate::workers::{self, Worker};

pub struct Failed {
    pub command: String,
    pub log: String,
}

/// Logs the end of a command whose caller has gone away.
struct Unfinished<'a> {
    app: &'a App,
    chat: &'a str,
    command: Option<&'a str>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        if let Some(command) = self.command.map(String::from) {
            self.app.log.append_soon(self.chat, Event::Command { command, state: CommandState::Stopped, log: None });
        }
    }
}

/// Runs `argv`, and shows it as `label`.
pub async fn run(
    app: &App,
    chat: &str,
    worker: &Arc<Worker>,
    label: &str,
    argv: &[&str],
    limit: Duration,
) -> Result<Option<Failed>> {
    let record = |state, log| app.log.append(chat, Event::Command { command: label.into(), state, log });
    let mut unfinished = Unfinished { app, chat, command: Some(label) };
    record(CommandState::Running, None).await?;
    let (code, log) = workers::run(worker, argv, limit, |_| ()).await.unwrap_or_else(|error| (1, format!("{error:#}")));
    unfinished.command = None;
    record(if code == 0 { CommandState::Passed } else { CommandState::Failed }, Some(log.clone())).await?;
    Ok((code != 0).then(|| Failed { command: label.into(), log }))
}

/// Runs shell commands until one fails.
pub async fn run_each(
    app: &App,
    chat: &str,
    worker: &Arc<Worker>,
    commands: &[String],
    limit: Duration,
) -> Result<Option<Failed>> {
    for command in commands {
        if let Some(failed) = run(app, chat, worker, command, &["/bin/sh", "-c", command], limit).await? {
            return Ok(Some(failed));
        }
    }
    Ok(None)
}
