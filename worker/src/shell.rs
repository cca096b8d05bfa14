//! Runs the commands that people type into the chat.

use std::time::Duration;

use anyhow::Result;
use toyon_proto::event::Event;
use toyon_proto::text::Tail;

use crate::process::Process;
use crate::tree::Occasion;
use crate::{Worker, checkpoints};

const LIMIT: Duration = Duration::from_mins(10);

pub async fn serve(worker: &Worker) -> Result<()> {
    let (mut desired, mut last) = (worker.desired.subscribe(), 0);
    loop {
        let wanted =
            desired.wait_for(|now| now.shell.as_ref().is_some_and(|shell| shell.id > last)).await?.shell.clone();
        let shell = wanted.expect("just awaited");
        last = shell.id;
        let mut tail = Tail::default();
        let exit = tokio::select! {
            biased;
            _ = desired.wait_for(|now| now.shell.as_ref().is_none_or(|shell| shell.stopping)) => None,
            code = run(worker, &shell.command, &mut tail) => code,
        };
        let _ = checkpoints::take(worker, Occasion::Asked).await;
        worker.journal.record(Event::ShellEnded { command: shell.command, exit, output: tail.text() });
    }
}

async fn run(worker: &Worker, script: &str, tail: &mut Tail) -> Option<i32> {
    worker.services.set_up(&worker.desired).await;
    let mut command = worker.command("/bin/sh");
    command.args(["-c", script]);
    let failure = match Process::spawn(command) {
        Err(error) => format!("It could not start: {error}."),
        Ok(mut process) => match tokio::time::timeout(LIMIT, process.finish(tail)).await {
            Ok(code) => {
                process.release();
                return Some(code);
            }
            Err(_) => "It was stopped after 10 minutes. Use a terminal for longer commands.".into(),
        },
    };
    tail.push(format!("\n{failure}").as_bytes());
    None
}
