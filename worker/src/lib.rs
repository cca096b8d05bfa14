//! The program inside a chat's container. It does what the control plane's latest `Desired` says, and reports back.

mod acp;
mod checkpoints;
pub mod demo;
pub mod lfs;
mod link;
mod memory;
mod process;
mod requests;
mod services;
mod shell;
mod terminals;
mod tree;
mod turns;

use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::{Mutex, MutexGuard, SetOnce, watch};
use toyon_proto::event::{Event, WorkerState};
use toyon_proto::layout;
use toyon_proto::link::Desired;

use crate::acp::Transcript;
use crate::checkpoints::Edits;
use crate::link::{Journal, Link};
use crate::services::Services;
use crate::terminals::Terminals;
use crate::tree::Tree;

struct Worker {
    link: Link,
    journal: Journal,
    desired: watch::Sender<Desired>,
    transcript: Arc<Transcript>,
    services: Services,
    terminals: Terminals,
    edits: Edits,
    /// Set once the files are in place. Empty for a job with no repository.
    tree: SetOnce<Result<Option<Mutex<Tree>>, String>>,
}

impl Worker {
    async fn tree(&self) -> Result<Option<&Mutex<Tree>>> {
        self.tree.wait().await.as_ref().map(Option::as_ref).map_err(|reason| anyhow::anyhow!("{reason}"))
    }

    /// The tree, up to date with the latest orders.
    async fn lock_tree(&self) -> Result<MutexGuard<'_, Tree>> {
        let mut tree = self.tree().await?.context("this worker has no working tree")?.lock().await;
        tree.follow(self.desired.borrow().tree.clone().unwrap_or_default());
        Ok(tree)
    }

    /// A command with the project's variables.
    fn command(&self, program: &str) -> tokio::process::Command {
        let mut command = process::command(program);
        command.envs(self.desired.borrow().services.iter().flat_map(|services| &services.env));
        command
    }
}

/// Not async, so that its code is compiled here and lies together. A worker maps all that is near what it runs.
pub fn main() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(run());
    runtime.shutdown_background();
    result
}

async fn run() -> Result<()> {
    let token = std::env::var(layout::TOKEN_VARIABLE).context("only the Toyon server starts workers")?;
    let journal = Journal::default();
    let worker = Arc::new(Worker {
        link: Link::new(token),
        transcript: Arc::new(Transcript::new(journal.clone())),
        journal,
        desired: watch::Sender::default(),
        services: Services::default(),
        terminals: Terminals::default(),
        edits: Edits::default(),
        tree: SetOnce::new(),
    });
    let first_order = worker.desired.subscribe();
    tokio::select! {
        result = link::serve_models(&worker) => result,
        result = link::serve_outbound(&worker.link) => result,
        result = work(&worker, first_order) => result,
        () = link::stay_attached(&worker) => Ok(()),
    }
}

async fn work(worker: &Arc<Worker>, mut desired: watch::Receiver<Desired>) -> Result<()> {
    desired.changed().await?;
    let wanted = desired.borrow().tree.clone();
    let opened = match wanted {
        Some(wanted) => Tree::open(worker.link.clone(), wanted).await.map(|tree| Some(Mutex::new(tree))),
        None => Ok(None),
    };
    let opened = opened.map_err(|error| format!("The working tree could not be prepared: {error:#}"));
    let reason = opened.as_ref().err().cloned();
    let _ = worker.tree.set(opened);
    if reason.is_some() {
        worker.journal.record(Event::Worker { state: WorkerState::Failed, reason });
        return std::future::pending().await;
    }
    worker.journal.record(Event::Worker { state: WorkerState::Ready, reason: None });
    tokio::try_join!(
        services::supervise(worker),
        turns::take(worker),
        shell::serve(worker),
        checkpoints::follow_edits(worker),
        memory::watch(worker)
    )
    .map(drop)
}
