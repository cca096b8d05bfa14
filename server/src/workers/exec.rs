use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use tokio::net::UnixStream;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::link::{Exec, ExecOutput, read_frame, request};

use super::Worker;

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

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.touch();
        self.worker.commands_running.fetch_sub(1, Ordering::Relaxed);
    }
}
