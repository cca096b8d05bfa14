use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use std::time::Duration;
use tokio::net::UnixStream;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::link::{Exec, ExecOutput, read_frame, request};
use toyon_proto::text::Tail;

use super::Worker;

/// The status that `timeout(1)` would give.
const TIMED_OUT: i32 = 124;

/// A command in a worker. Dropping it ends the command.
pub struct Running {
    worker: Arc<Worker>,
    stream: UnixStream,
}

impl Running {
    pub async fn start(worker: Arc<Worker>, command: Vec<String>) -> Result<Self> {
        let stream = worker.request(request::Kind::Exec(Exec { command })).await?;
        worker.commands_running.fetch_add(1, Ordering::Relaxed);
        Ok(Self { worker, stream })
    }

    /// The last is always `Exit`.
    pub async fn next(&mut self) -> Result<Output> {
        let output = read_frame::<ExecOutput>(&mut self.stream).await.ok().and_then(|output| output.kind);
        output.context("The container stopped before the command ended")
    }
}

/// Returns the exit status and the end of the output.
pub async fn run(
    worker: &Arc<Worker>,
    command: &[&str],
    limit: Duration,
    mut watch: impl FnMut(&[u8]),
) -> Result<(i32, String)> {
    let mut tail = Tail::default();
    let finish = async {
        let mut running = Running::start(worker.clone(), command.iter().map(|&part| part.into()).collect()).await?;
        loop {
            match running.next().await? {
                Output::Exit(code) => return anyhow::Ok(code),
                Output::Stdout(bytes) | Output::Stderr(bytes) => {
                    watch(&bytes);
                    tail.push(&bytes);
                }
            }
        }
    };
    let code = tokio::time::timeout(limit, finish).await.unwrap_or_else(|_| {
        tail.push(format!("\nIt was stopped after {limit:?}.").as_bytes());
        Ok(TIMED_OUT)
    });
    Ok((code?, tail.text()))
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.touch();
        self.worker.commands_running.fetch_sub(1, Ordering::Relaxed);
    }
}
