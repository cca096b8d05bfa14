use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, AtTurn, Started};
use toyon_proto::event::Event;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{history, to_drive};
use crate::error::Result;

/// Stop the chat, take a checkpoint and remove its container. Ends in `archived` or `archive_failed`
#[utoipa::path(post, path = "/chats/{id}/archive", responses((status = OK, body = Accepted)))]
pub async fn archive_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::ArchiveRequested { by: actor.person() }).await? }))
}

/// Bring an archived chat back, from its last checkpoint
#[utoipa::path(post, path = "/chats/{id}/restore", responses((status = OK, body = Accepted)))]
pub async fn restore_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::Restored { by: actor.person() }).await? }))
}

/// Put files and conversation back to the end of a turn
#[utoipa::path(post, path = "/chats/{id}/rewind", responses((status = OK, body = Accepted)))]
pub async fn rewind_chat(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(at): Json<AtTurn>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: history::rewind(&app, &actor, &id, at.turn).await? }))
}

/// Start a new chat from the end of a turn
#[utoipa::path(post, path = "/chats/{id}/fork", responses((status = OK, body = Started)))]
pub async fn fork_chat(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(at): Json<AtTurn>,
) -> Result<Json<Started>> {
    Ok(Json(Started { chat: history::fork(&app, &actor, &id, at.turn).await? }))
}
