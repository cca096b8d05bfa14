//! Notices when the kernel ends a process for taking the container past its memory limit.

use std::time::Duration;

use anyhow::Result;
use toyon_proto::event::{Event, Pause, PauseReason};

use crate::Worker;

/// Under cgroup v2, and under v1.
const COUNTERS: [&str; 2] = ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"];

fn kills() -> Option<u64> {
    let counters = COUNTERS.iter().find_map(|file| std::fs::read_to_string(file).ok())?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

pub async fn watch(worker: &Worker) -> Result<()> {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        report(worker);
    }
}

/// Pauses the chat if there has been a kill since the last call.
pub fn report(worker: &Worker) {
    static REPORTED: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    if kills().is_some_and(|kills| REPORTED.swap(kills, std::sync::atomic::Ordering::Relaxed) < kills) {
        let text = "This chat ran out of memory, and one of its processes was ended. The files are kept. \
            Resume it, or have an admin raise worker.memory_mb.";
        worker.journal.record(Event::Paused(Pause::new(PauseReason::Memory, text)));
    }
}
