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
        let mut grown = Vec::new();
        for worker in app.workers.all() {
            let Some(chat) = worker.chat() else { continue };
            let Some(size) = size_mb(&app, chat).await else { continue };
            // One that has not grown is let be, so that its owner can go in and make room.
            let growth = size.saturating_sub(sizes.insert(chat.into(), size).unwrap_or(0));
            grown.extend((growth >= step / 2 && growth > 0).then_some((growth, size, worker)));
        }
        let fastest = grown.iter().map(|(growth, ..)| *growth).max();
        for (growth, size, worker) in grown {
            let cause = if size > limit {
                format!("This chat takes {size} MB of disk, and may take {limit}.")
            } else if free < reserve && Some(growth) == fastest {
                format!("The server's disk is nearly full, and this chat, at {size} MB, was growing fastest.")
            } else {
                continue;
            };
            if let Err(error) = halt(&app, &worker, &cause).await {
                tracing::warn!("a chat that fills the disk was not stopped: {error:#}");
            }
        }
        (most_free, measured) = (free, Instant::now());
    }
}

/// `du` follows no link, and reads no file.
async fn size_mb(app: &App, chat: &str) -> Option<u64> {
    let mut du = tokio::process::Command::new("du");
    let output =
        du.arg("-scxm").args([app.home.copy(chat), app.home.chat_repo(chat)]).kill_on_drop(true).output().await.ok()?;
    String::from_utf8_lossy(&output.stdout).lines().last()?.split_whitespace().next()?.parse().ok()
}

/// Without a checkpoint, which would take as much again. The copy stays.
async fn halt(app: &App, worker: &Worker, cause: &str) -> Result<()> {
    let text = format!("{cause} It was stopped, and its files are kept. Delete some in its terminal, then resume it.");
    // It may be paused already, for another reason.
    let _ = app.log.append(worker.chat().unwrap_or_default(), Event::Paused(Pause::new(PauseReason::Disk, text))).await;
    app.runtime.remove(&worker.id).await
}
