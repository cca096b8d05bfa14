//! Pauses a chat that fills its share of the disk, its owner's, or the disk itself. Few file systems have quotas, so this
//! watches free space, which costs nothing, and measures chats only when that has dropped.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use toyon_proto::event::PauseReason;

use crate::app::App;
use crate::error::{Error, Result};
use crate::events::Archive;
use crate::store::Role;

const TICK: Duration = Duration::from_millis(250);
/// Others may free as much as a chat takes.
const MEASURE_EVERY: Duration = Duration::from_mins(5);
const MAX_STEP_MB: u64 = 1024;
/// Left for the database and for other chats' checkpoints, unless the disk is small.
const RESERVE_MB: u64 = 1024;

/// By chat: its size in MB, and when that was measured.
pub type Sizes = Mutex<HashMap<String, (u64, Instant)>>;

/// What is free, and the whole, in MB.
pub fn space(app: &App) -> std::io::Result<(u64, u64)> {
    let disk = rustix::fs::statvfs(app.home.root())?;
    Ok([disk.f_bavail, disk.f_blocks].map(|blocks| (blocks * disk.f_frsize) >> 20).into())
}

pub async fn watch(app: App) {
    let limit = app.config.worker.disk_mb;
    let (mut sizes, mut most_free, mut measured) = (HashMap::<String, u64>::new(), 0, Instant::now());
    let mut halted_at = HashMap::new();
    loop {
        tokio::time::sleep(TICK).await;
        let Ok((free, total)) = space(&app) else { continue };
        let least = app.budget.tightest(|limits| limits.disk_mb).unwrap_or(limit).min(limit);
        let reserve = RESERVE_MB.min(total / 10);
        let step =
            (least / 4).min(free.saturating_sub(reserve) / 2).clamp(reserve / 64, MAX_STEP_MB.max(reserve / 64)).max(1);
        most_free = most_free.max(free);
        if most_free - free < step && measured.elapsed() < MEASURE_EVERY {
            continue;
        }
        let mut measures = Vec::new();
        for worker in app.workers.all() {
            let Some(chat) = worker.chat().map(String::from) else { continue };
            let Some(size) = size_mb(&app, &chat).await else { continue };
            let before = sizes.insert(chat.clone(), size);
            let is_in_turn = || worker.read_orders(|orders| orders.turn.is_some()) == Some(true);
            let has_grown = before.map_or_else(is_in_turn, |before| size > before);
            measures.push((size.saturating_sub(before.unwrap_or(size)), has_grown, size, chat, worker));
        }
        let fastest = measures.iter().map(|(growth, ..)| *growth).max().filter(|growth| *growth > 0);
        for (growth, has_grown, size, chat, worker) in measures {
            // One that has hardly grown since it was stopped is let be, so that its owner can go in and make room.
            let allowed = halted_at
                .get(&chat)
                .filter(|_| size > limit)
                .map_or(limit, |halted: &u64| limit.max(halted + limit / 10));
            let cause = if size > allowed {
                format!("This chat takes {size} MB of disk, and may take {limit}.")
            } else if free < reserve && Some(growth) == fastest {
                format!("The server's disk is nearly full, and this chat, at {size} MB, was growing fastest.")
            } else if has_grown
                && let Some(cause) =
                    past_owners_limit(&app, &chat, halted_at.get(&chat).map(|then| size.saturating_sub(*then))).await
            {
                cause
            } else {
                continue;
            };
            halted_at.insert(chat, size);
            let text =
                format!("{cause} It was stopped, and its files are kept. Delete some in its terminal, then resume it.");
            super::halt(&app, &worker, PauseReason::Disk, text).await;
        }
        (most_free, measured) = (free, Instant::now());
    }
}

/// `regrowth` is what it has gained since it was last stopped.
async fn past_owners_limit(app: &App, chat: &str, regrowth: Option<u64>) -> Option<String> {
    let chat = app.store.chat(chat).await.ok()?.filter(|chat| chat.role == Role::Chat)?;
    let (total, limit) = excess(app, &chat.owner_id).await.ok()??;
    let cause = format!("Its owner's chats take {total} MB of disk, and may take {limit}.");
    regrowth.is_none_or(|regrowth| regrowth > limit / 10).then_some(cause)
}

/// What `user`'s chats take and may take, if that is too much. Archived ones have given back all that they can.
async fn excess(app: &App, user: &str) -> Result<Option<(u64, u64)>> {
    let Some(limit) = app.budget.limits_of(user).disk_mb else { return Ok(None) };
    let mut total = 0;
    for chat in app.store.chats().await? {
        if chat.owner_id == user && chat.status.archive != Archive::Done {
            total += recent_size(app, &chat.id, MEASURE_EVERY).await;
        }
    }
    Ok(Some((total, limit.get())).filter(|(total, limit)| total > limit))
}

/// For one more chat.
pub async fn require_room(app: &App, user: &str) -> Result<()> {
    if excess(app, user).await?.is_none() {
        return Ok(());
    }
    // They may just have deleted something.
    app.budget.sizes.lock().expect("never poisoned").clear();
    match excess(app, user).await? {
        Some((total, limit)) => Err(Error::Conflict(format!(
            "Your chats take {total} MB of disk, and may take {limit}. Archive some, or ask an admin for more."
        ))),
        None => Ok(()),
    }
}

pub async fn recent_size(app: &App, chat: &str, oldest: Duration) -> u64 {
    let known = app.budget.sizes.lock().expect("never poisoned").get(chat).copied();
    match known.filter(|(_, at)| at.elapsed() < oldest) {
        Some((size, _)) => size,
        None => size_mb(app, chat).await.unwrap_or(0),
    }
}

/// Its log counts too. `du` follows no link, and reads no file.
async fn size_mb(app: &App, chat: &str) -> Option<u64> {
    let mut du = tokio::process::Command::new("du");
    let output =
        du.arg("-scxm").args([app.home.copy(chat), app.home.chat_repo(chat)]).kill_on_drop(true).output().await.ok()?;
    let files: u64 = String::from_utf8_lossy(&output.stdout).lines().last()?.split_whitespace().next()?.parse().ok()?;
    let size = files + (app.store.chat(chat).await.ok()??.log_bytes >> 20);
    app.budget.sizes.lock().expect("never poisoned").insert(chat.into(), (size, Instant::now()));
    Some(size)
}
