use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, CardAnswer, NewChat, NewMessage, QueuePlace, Sent, Shell};
use toyon_proto::event::Event;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{answers, messages, start, to_drive};
use crate::error::{Error, Result};

/// Start a chat with its first message
#[utoipa::path(post, path = "/chats", responses((status = OK, body = Sent)))]
pub async fn start_chat(State(app): State<App>, actor: Actor, Json(new): Json<NewChat>) -> Result<Json<Sent>> {
    Ok(Json(start::start(&app, &actor, new, None).await?))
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
    Ok(Json(Accepted { seq: answers::answer(&app, &actor, &id, answer).await? }))
}

/// Move a waiting message
#[utoipa::path(put, path = "/chats/{id}/queue/{message}", params(("id", Path), ("message", Path)), responses((status = OK, body = Accepted)))]
pub async fn move_message(
    State(app): State<App>,
    actor: Actor,
    Path((id, message)): Path<(String, String)>,
    Json(place): Json<QueuePlace>,
) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::MessageMoved { id: message, before: place.before }).await? }))
}

/// Withdraw a waiting message
#[utoipa::path(delete, path = "/chats/{id}/queue/{message}", params(("id", Path), ("message", Path)), responses((status = OK, body = Accepted)))]
pub async fn withdraw_message(
    State(app): State<App>,
    actor: Actor,
    Path((id, message)): Path<(String, String)>,
) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::MessageWithdrawn { id: message }).await? }))
}

/// Run a command in the chat, for all to see
///
/// It ends in `shell_ended`, and the agent gets its output with the next message.
#[utoipa::path(post, path = "/chats/{id}/shell", responses((status = OK, body = Accepted)))]
pub async fn run_shell(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(Shell { id: request, command }): Json<Shell>,
) -> Result<Json<Accepted>> {
    to_drive(&app, &actor, &id).await?;
    if command.trim().is_empty() || command.len() > 16 << 10 {
        return Err(Error::Invalid("A command cannot be empty, or longer than 16 KB.".into()));
    }
    let requested = Event::ShellRequested { id: messages::checked_id(request)?, command, by: actor.person() };
    Ok(Json(Accepted { seq: app.log.append(&id, requested).await? }))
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
