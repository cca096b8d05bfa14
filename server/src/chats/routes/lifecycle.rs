use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Accepted, AtTurn, Combine, Rename, Started, UndoRewind};
use toyon_proto::event::Event;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{combine, headline, history, to_drive, to_read};
use crate::error::{Error, Result};
use crate::{budget, reconciler};

/// Change a chat's title
#[utoipa::path(put, path = "/chats/{id}/title", responses((status = NO_CONTENT)))]
pub async fn rename_chat(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(rename): Json<Rename>,
) -> Result<StatusCode> {
    to_drive(&app, &actor, &id).await?;
    let title = headline(&rename.title);
    if title.is_empty() {
        return Err(Error::Invalid("The title is empty.".into()));
    }
    app.store.rename_chat(&id, &title).await?;
    app.log.announce(&id);
    Ok(StatusCode::NO_CONTENT)
}

/// Start a sleeping chat's dev servers, as a visit to its preview would
#[utoipa::path(post, path = "/chats/{id}/wake", responses((status = NO_CONTENT)))]
pub async fn wake_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    to_read(&app, &actor, &id).await?;
    reconciler::use_servers(&app, &*reconciler::wake(&app, &id).await?).await;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop the chat, take a checkpoint and remove its container. Ends in `archived` or `archive_failed`
#[utoipa::path(post, path = "/chats/{id}/archive", responses((status = OK, body = Accepted)))]
pub async fn archive_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::ArchiveRequested { by: actor.person() }).await? }))
}

/// Bring an archived chat back, from its last checkpoint
#[utoipa::path(post, path = "/chats/{id}/restore", responses((status = OK, body = Accepted)))]
pub async fn restore_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    budget::disk::require_room(&app, &to_drive(&app, &actor, &id).await?.owner_id).await?;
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

/// Undo the latest rewind, if no file has changed since
#[utoipa::path(post, path = "/chats/{id}/undo-rewind", responses((status = OK, body = Accepted)))]
pub async fn undo_rewind(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(undo): Json<UndoRewind>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: history::undo_rewind(&app, &actor, &id, undo.rewind).await? }))
}

/// Merge another chat's changes into this one's files
#[utoipa::path(post, path = "/chats/{id}/combine", responses((status = OK, body = Accepted)))]
pub async fn combine_chats(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(Combine { from }): Json<Combine>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: combine::combine(&app, &actor, &id, &from).await? }))
}
