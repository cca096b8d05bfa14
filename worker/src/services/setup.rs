use std::path::{Path, PathBuf};
use std::time::Duration;

use toyon_proto::event::{CommandState, Event};
use toyon_proto::layout;
use toyon_proto::link::Services;
use toyon_proto::text::Tail;

use crate::Worker;
use crate::process::{self, Process};

/// Holds the commands that last passed in this copy.
fn receipt() -> PathBuf {
    Path::new(layout::STATE).join("setup")
}

pub fn is_needed(wanted: &Services) -> bool {
    std::fs::read_to_string(receipt()).unwrap_or_default() != wanted.setup.join("\0")
}

/// Returns whether every command passed.
pub async fn run(worker: &Worker, wanted: &Services) -> bool {
    for command in &wanted.setup {
        let record = |state, log| worker.journal.record(Event::Command { command: command.clone(), state, log });
        record(CommandState::Running, None);
        let mut tail = Tail::default();
        let passed = run_one(command, wanted, &mut tail).await;
        record(if passed { CommandState::Passed } else { CommandState::Failed }, Some(tail.text()));
        if !passed {
            return false;
        }
    }
    // Without it, setup only runs again.
    let _ = std::fs::write(receipt(), wanted.setup.join("\0"));
    true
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
