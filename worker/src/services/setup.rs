use std::path::{Path, PathBuf};
use std::time::Duration;

use toyon_proto::event::{CommandState, Event};
use toyon_proto::layout;
use toyon_proto::link::Services;
use toyon_proto::text::Tail;

use super::cache;
use crate::Worker;
use crate::process::{self, Process};

/// Commands that run once for each value of `key`.
struct Stage<'a> {
    /// The file that holds the key that they last passed for.
    receipt: PathBuf,
    key: String,
    /// What counts as done before there is a receipt.
    inherited: &'a str,
    commands: &'a [String],
}

fn stages(wanted: &Services) -> [Stage<'_>; 2] {
    let receipt = |name| Path::new(layout::STATE).join(name);
    [
        Stage {
            receipt: receipt("prepare"),
            key: wanted.prepare_key.clone(),
            inherited: &wanted.snapshot_key,
            commands: &wanted.prepare,
        },
        Stage { receipt: receipt("setup"), key: wanted.setup.join("\0"), inherited: "", commands: &wanted.setup },
    ]
}

impl Stage<'_> {
    fn is_needed(&self) -> bool {
        !self.commands.is_empty()
            && std::fs::read_to_string(&self.receipt).unwrap_or_else(|_| self.inherited.into()) != self.key
    }

    async fn run(&self, worker: &Worker, wanted: &Services) -> bool {
        // Whatever was done before is about to be disturbed.
        let _ = std::fs::write(&self.receipt, "");
        for command in self.commands {
            let record = |state, log| worker.journal.record(Event::Command { command: command.clone(), state, log });
            record(CommandState::Running, None);
            let mut tail = Tail::default();
            let passed = run_one(command, wanted, &mut tail).await;
            record(if passed { CommandState::Passed } else { CommandState::Failed }, Some(tail.text()));
            if !passed {
                return false;
            }
        }
        // Without it, they only run again.
        let _ = std::fs::write(&self.receipt, &self.key);
        true
    }
}

pub fn is_needed(wanted: &Services) -> bool {
    stages(wanted).iter().any(Stage::is_needed) || cache::is_waiting(wanted)
}

/// Returns whether every command passed.
pub async fn run(worker: &Worker, wanted: &Services) -> bool {
    let [prepare, setup] = stages(wanted);
    if prepare.is_needed() && !prepare.run(worker, wanted).await {
        return false;
    }
    if let Err(error) = cache::restore(wanted).await {
        worker.journal.record(Event::notice(format!("The project's cache was not restored: {error:#}")));
    }
    !setup.is_needed() || setup.run(worker, wanted).await
}

async fn run_one(script: &str, wanted: &Services, tail: &mut Tail) -> bool {
    let limit = Duration::from_millis(wanted.setup_timeout_ms);
    let mut command = process::shell(script);
    command.envs(&wanted.env);
    let failure = match Process::spawn(command) {
        Err(error) => format!("It could not start: {error}."),
        Ok(mut process) => match tokio::time::timeout(limit, process.finish(tail)).await {
            Ok(0) => {
                process.release();
                return true;
            }
            Ok(code) => format!("It exited with status {code}."),
            Err(_) => format!("It was stopped after {limit:?}. Raise timeouts.setup if it needs longer."),
        },
    };
    tail.push(format!("\n{failure}").as_bytes());
    false
}
