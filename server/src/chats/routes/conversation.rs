use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, CardAnswer, NewChat, NewMessage, Sent};
use toyon_proto::event::Event;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{messages, start, to_drive};
use crate::error::{Error, Result};

/// Start a chat with its first message
#[utoipa::path(post, path = "/chats", responses((status = OK, body = Sent)))]
pub async fn start_chat(State(app): State<App>, actor: Actor, Json(new): Json<NewChat>) -> Result<Json<Sent>> {
    Ok(Json(start::start(&app, &actor, new).await?))
}

/// Send a message, which waits for its turn
#[utoipa::path(post, path = "/chats/{id}/messages", responses((status = OK, body = Sent)))]
pub async fn send_message(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(new): Json<NewMessage>,
) -> Result<Json<Sent>> {
    Ok(Json(messages::send(&app, &actor, &id, new).await?))
}

/// Answer a card. The first answer counts
#[utoipa::path(post, path = "/chats/{id}/answers", responses((status = OK, body = Accepted)))]
pub async fn answer_card(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(answer): Json<CardAnswer>,
) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    let event = Event::PermissionAnswered { id: answer.card, option: answer.option, by: actor.person() };
    Ok(Json(Accepted { seq: app.log.append(&id, event).await? }))
}

/// Stop the turn and drop waiting messages. Stopping an idle chat does nothing
#[utoipa::path(post, path = "/chats/{id}/stop", responses((status = OK, body = Accepted)))]
pub async fn stop_chat(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    let chat = to_drive(&app, &actor, &id).await?;
    let seq = match app.log.append(&id, Event::StopRequested { by: actor.person() }).await {
        Err(Error::Conflict(_)) => chat.last_seq,
        appended => appended?,
    };
    Ok(Json(Accepted { seq }))
}
