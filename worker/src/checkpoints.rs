//! When checkpoints are taken.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::Notify;

use crate::Worker;
use crate::tree::Occasion;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Edits {
    suspected: Notify,
    /// Whether files have changed since failed setup and dev servers last had another go.
    untried: AtomicBool,
}

impl Edits {
    /// Something has run that may have changed files.
    pub fn suspect(&self) {
        self.suspected.notify_one();
    }
}

/// Stores the tree as it is now.
pub async fn take(worker: &Worker, occasion: Occasion) -> Result<()> {
    let mut tree = worker.lock_tree().await?;
    // What was said before the checkpoint comes before it in the log.
    worker.journal.stored().await;
    worker.edits.untried.fetch_or(tree.checkpoint(occasion).await?, Ordering::Relaxed);
    // In the middle of a turn, an install could collide with the agent's own.
    let is_at_rest = matches!(occasion, Occasion::EndOfTurn(_)) || worker.desired.borrow().turn.is_none();
    if is_at_rest && worker.edits.untried.swap(false, Ordering::Relaxed) {
        worker.services.retry();
    }
    Ok(())
}

/// Keeps the chat's diff current while an agent or a terminal is at work, in at most a tenth of the time.
pub async fn follow_edits(worker: &Worker) -> Result<()> {
    let mut pause = SHORTEST_PAUSE;
    loop {
        worker.edits.suspected.notified().await;
        tokio::time::sleep(pause).await;
        let started = Instant::now();
        // A failure is reported where it matters: at the end of a turn, at Land or at archive.
        let _ = take(worker, Occasion::IfEdited).await;
        pause = (started.elapsed() * 10).clamp(SHORTEST_PAUSE, Duration::from_mins(1));
    }
}
