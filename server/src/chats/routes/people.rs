use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Offer, Sharing};

use crate::app::App;
use crate::auth::Actor;
use crate::chats::sharing;
use crate::error::Result;

/// Make a chat private, or invite people to drive it. Its owner's key pays for what they send
#[utoipa::path(patch, path = "/chats/{id}/sharing", responses((status = NO_CONTENT)))]
pub async fn share_chat(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(new): Json<Sharing>,
) -> Result<StatusCode> {
    sharing::share(&app, &actor, &id, new).await.map(|()| StatusCode::NO_CONTENT)
}

/// Ask somebody to take a chat over
#[utoipa::path(put, path = "/chats/{id}/offer", responses((status = NO_CONTENT)))]
pub async fn offer_chat(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(Offer { to }): Json<Offer>,
) -> Result<StatusCode> {
    sharing::offer(&app, &actor, &id, &to).await.map(|()| StatusCode::NO_CONTENT)
}

/// Withdraw such an offer, or turn it down
#[utoipa::path(delete, path = "/chats/{id}/offer", responses((status = NO_CONTENT)))]
pub async fn end_offer(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    sharing::end_offer(&app, &actor, &id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Become an idle chat's owner, whose key pays from then on. Only an admin can without an offer
#[utoipa::path(post, path = "/chats/{id}/take-over", responses((status = NO_CONTENT)))]
pub async fn take_over_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    sharing::take_over(&app, &actor, &id).await.map(|()| StatusCode::NO_CONTENT)
}
