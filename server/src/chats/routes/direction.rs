//! Steering a chat in other ways than by a message.

use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, ApprovePlan, ProposalAnswer, Sent, SetMode};

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{modes, pause, proposals, to_drive};
use crate::error::Result;

/// Change the mode, for the running turn too
#[utoipa::path(put, path = "/chats/{id}/mode", responses((status = OK, body = Accepted)))]
pub async fn set_mode(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(SetMode { mode }): Json<SetMode>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: modes::set(&app, &actor, &id, mode).await? }))
}

/// Approve the plan that waits. To change it instead, send a message; to drop it, stop the chat
#[utoipa::path(post, path = "/chats/{id}/plan", responses((status = OK, body = Sent)))]
pub async fn approve_plan(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(approval): Json<ApprovePlan>,
) -> Result<Json<Sent>> {
    Ok(Json(modes::approve(&app, &actor, &id, approval).await?))
}

/// Start some, all or none of the chats that the agent proposed
#[utoipa::path(post, path = "/chats/{id}/proposal", responses((status = OK, body = Accepted)))]
pub async fn answer_proposal(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(answer): Json<ProposalAnswer>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: proposals::answer(&app, &actor, &id, answer).await? }))
}

/// End a pause, and take up the turn that it stopped
#[utoipa::path(post, path = "/chats/{id}/resume", responses((status = OK, body = Accepted)))]
pub async fn resume_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: pause::resume(&app, &id, Some(actor.person())).await? }))
}
