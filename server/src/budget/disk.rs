//! Pauses a chat that fills its share of the disk, or the disk itself. Few file systems have quotas, so this watches
//! free space, which costs nothing, and measures chats only when that has dropped.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use toyon_proto::event::{Event, Pause, PauseReason};

use crate::app::App;
use crate::workers::Worker;

const TICK: Duration = Duration::from_millis(250);
/// Others may free as much as a chat takes.
const MEASURE_EVERY: Duration = Duration::from_mins(5);
const MAX_STEP_MB: u64 = 1024;
/// Left for the database and for other chats' checkpoints, unless the disk is small.
const RESERVE_MB: u64 = 1024;

pub async fn watch(app: App) {
    let limit = app.config.worker.disk_mb;
    let (mut sizes, mut most_free, mut measured) = (HashMap::<String, u64>::new(), 0, Instant::now());
    let mut halted_at = HashMap::new();
    loop {
        tokio::time::sleep(TICK).await;
        let Ok(disk) = rustix::fs::statvfs(app.home.root()) else { continue };
        let [free, total] = [disk.f_bavail, disk.f_blocks].map(|blocks| (blocks * disk.f_frsize) >> 20);
        let reserve = RESERVE_MB.min(total / 10);
        let step =
            (limit / 4).min(free.saturating_sub(reserve) / 2).clamp(reserve / 64, MAX_STEP_MB.max(reserve / 64)).max(1);
        most_free = most_free.max(free);
        if most_free - free < step && measured.elapsed() < MEASURE_EVERY {
            continue;
        }
        let mut measures = Vec::new();
        for worker in app.workers.all() {
            let Some(chat) = worker.chat().map(String::from) else { continue };
            let Some(size) = size_mb(&app, &chat).await else { continue };
            measures.push((size.saturating_sub(sizes.insert(chat.clone(), size).unwrap_or(size)), size, chat, worker));
        }
        let fastest = measures.iter().map(|(growth, ..)| *growth).max().filter(|growth| *growth > 0);
        for (growth, size, chat, worker) in measures {
            // One that has hardly grown since it was stopped is let be, so that its owner can go in and make room.
            let allowed = halted_at
                .get(&chat)
                .filter(|_| size > limit)
                .map_or(limit, |halted: &u64| limit.max(halted + limit / 10));
            let cause = if size > allowed {
                format!("This chat takes {size} MB of disk, and may take {limit}.")
            } else if free < reserve && Some(growth) == fastest {
                format!("The server's disk is nearly full, and this chat, at {size} MB, was growing fastest.")
            } else {
                continue;
            };
            halted_at.insert(chat, size);
            if let Err(error) = halt(&app, &worker, &cause).await {
                tracing::warn!("a chat that fills the disk was not stopped: {error:#}");
            }
        }
        (most_free, measured) = (free, Instant::now());
    }
}

/// Its log counts too. `du` follows no link, and reads no file.
async fn size_mb(app: &App, chat: &str) -> Option<u64> {
    let mut du = tokio::process::Command::new("du");
    let output =
        du.arg("-scxm").args([app.home.copy(chat), app.home.chat_repo(chat)]).kill_on_drop(true).output().await.ok()?;
    let files: u64 = String::from_utf8_lossy(&output.stdout).lines().last()?.split_whitespace().next()?.parse().ok()?;
    Some(files + (app.store.chat(chat).await.ok()??.log_bytes >> 20))
}

/// Without a checkpoint, which would take as much again. The copy stays.
async fn halt(app: &App, worker: &Worker, cause: &str) -> Result<()> {
    let text = format!("{cause} It was stopped, and its files are kept. Delete some in its terminal, then resume it.");
    // It may be paused already, for another reason.
    let _ = app.log.append(worker.chat().unwrap_or_default(), Event::Paused(Pause::new(PauseReason::Disk, text))).await;
    app.runtime.remove(&worker.id).await
}
