//! What the machine is doing, and each chat's share of it.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use futures::{StreamExt, stream};
use procfs::{Current, CurrentSI, KernelStats, Meminfo};
use toyon_proto::api::{Fill, Load, Share};
use toyon_proto::event::Person;

use super::disk;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::events::Archive;
use crate::store::Role;

/// Processor time is the difference between two readings.
const SAMPLE: Duration = Duration::from_millis(300);
const SIZES_LAST: Duration = Duration::from_mins(1);

/// Show the machine's load, and each chat's share
#[utoipa::path(get, path = "/server/load", responses((status = OK, body = Load)))]
pub async fn show_load(State(app): State<App>, actor: Actor) -> Result<Json<Load>> {
    actor.may(Action::Administer)?;
    Ok(Json(measure(&app).await?))
}

async fn measure(app: &App) -> anyhow::Result<Load> {
    let mut chats = app.store.chats_in_any_role().await?;
    chats.retain(|chat| chat.status.archive != Archive::Done);
    let (started, machine_before, before) = (Instant::now(), KernelStats::current()?, app.runtime.usage().await?);
    tokio::time::sleep(SAMPLE).await;
    let (elapsed, machine, mut after) = (started.elapsed(), KernelStats::current()?, app.runtime.usage().await?);
    let mut take = |worker: Option<String>| {
        let used = worker.and_then(|id| Some((after.remove(&id)?, before.get(&id))));
        let cpu = used.and_then(|(now, before)| Some(now.cpu.saturating_sub(before?.cpu).div_duration_f64(elapsed)));
        let (chat, title, owner, project) = Default::default();
        let memory_mb = used.map_or(0, |(now, _)| now.memory_mb);
        Share { chat, title, owner, project, running: used.is_some(), cpu: cpu.unwrap_or(0.0), memory_mb, disk_mb: 0 }
    };

    let ids: Vec<_> = chats.iter().map(|chat| chat.id.clone()).collect();
    let sizes: Vec<_> =
        stream::iter(ids).map(async |id| disk::recent_size(app, &id, SIZES_LAST).await).buffered(4).collect().await;
    let mut shares = Vec::new();
    for (chat, disk_mb) in chats.into_iter().zip(sizes) {
        let used = take(app.workers.of_chat(&chat.id).map(|worker| worker.id.clone()));
        let share = Share { project: Some(chat.project_id), disk_mb, ..used };
        let owner = Some(Person { id: chat.owner_id, name: chat.owner_name });
        shares.push(match chat.role {
            Role::Chat => Share { chat: Some(chat.id), title: chat.title, owner, ..share },
            Role::Spare => Share { title: "A spare".into(), ..share },
            Role::Shared => Share { title: "The shared tier".into(), ..share },
        });
    }
    for job in app.workers.all().into_iter().filter(|worker| worker.chat().is_none()) {
        shares.push(Share {
            title: "A check or an install".into(),
            project: job.project.clone(),
            ..take(Some(job.id.clone()))
        });
    }
    shares.sort_by_key(|share| std::cmp::Reverse((share.memory_mb, share.disk_mb)));

    let busy_ms = |KernelStats { total, .. }: &KernelStats| total.user_ms() + total.nice_ms() + total.system_ms();
    let (memory, (free_mb, total_mb)) = (Meminfo::current()?, disk::space(app)?);
    Ok(Load {
        cores: machine.cpu_time.len() as u32,
        cpu: Duration::from_millis(busy_ms(&machine).saturating_sub(busy_ms(&machine_before)))
            .div_duration_f64(elapsed),
        memory: Fill {
            used_mb: (memory.mem_total - memory.mem_available.unwrap_or(0)) >> 20,
            total_mb: memory.mem_total >> 20,
        },
        disk: Fill { used_mb: total_mb - free_mb, total_mb },
        shares,
    })
}
