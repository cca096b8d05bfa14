use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Draft, ReadUpTo, SavedDraft};

use crate::app::App;
use crate::auth::Actor;
use crate::chats::marks;
use crate::error::Result;

/// Say how far the caller has read. They are not notified of what they have read
#[utoipa::path(put, path = "/chats/{id}/read", responses((status = NO_CONTENT)))]
pub async fn mark_read(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(read): Json<ReadUpTo>,
) -> Result<StatusCode> {
    marks::mark_read(&app, &actor, &id, read.seq).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Show the caller's draft. The id `new` stands for the chat that they have yet to start
#[utoipa::path(get, path = "/chats/{id}/draft", responses((status = OK, body = SavedDraft)))]
pub async fn show_draft(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<SavedDraft>> {
    Ok(Json(marks::draft(&app, &actor, &id).await?))
}

/// Replace the caller's draft
#[utoipa::path(put, path = "/chats/{id}/draft", responses((status = OK, body = SavedDraft)))]
pub async fn save_draft(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(draft): Json<Draft>,
) -> Result<Json<SavedDraft>> {
    Ok(Json(marks::save_draft(&app, &actor, &id, draft).await?))
}
