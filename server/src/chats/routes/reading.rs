use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::Response;
use futures::TryStreamExt;
use serde::Deserialize;
use toyon_proto::api::{Chat, ChatDetail};
use toyon_proto::event::Numbered;
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::chats::{describe, to_read};
use crate::error::{Error, Result};
use crate::events::{self, Archive};
use crate::http::{Host, event_stream};
use crate::preview;
use crate::store::Role;

/// List chats, the most recently active first
#[utoipa::path(get, path = "/chats", responses((status = OK, body = Vec<Chat>)))]
pub async fn list_chats(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Chat>>> {
    actor.may(Action::Read)?;
    Ok(Json(app.store.chats().await?.into_iter().map(describe).collect()))
}

/// Follow the list of chats
///
/// Server-sent events, each a list of chats: first all of them, then those that have changed.
#[utoipa::path(get, path = "/chat-updates", responses((status = OK, body = Vec<Chat>, content_type = "text/event-stream")))]
pub async fn follow_chats(State(app): State<App>, actor: Actor) -> Result<Response> {
    actor.may(Action::Read)?;
    let (store, mut changes) = (app.store.clone(), app.log.changes());
    let lists = async_stream::try_stream! {
        loop {
            yield store.chats().await?;
            // Falling behind starts again from the whole list.
            while let Ok(id) = changes.recv().await {
                if let Some(chat) = store.chat(&id).await?.filter(|chat| chat.role == Role::Chat) {
                    yield vec![chat];
                }
            }
        }
    };
    let frame =
        |chats: Vec<_>| format!("data: {}\n\n", serde_json::json!(chats.into_iter().map(describe).collect::<Vec<_>>()));
    Ok(event_stream(TryStreamExt::map_ok(lists, frame), actor.revoked(&app)))
}

#[derive(Deserialize, IntoParams)]
pub struct Viewer {
    /// Whether the preview is for a frame in a page at this request's host. It must then be the same site.
    framed: Option<bool>,
}

/// Show a chat
#[utoipa::path(get, path = "/chats/{id}", params(("id", Path), Viewer), responses((status = OK, body = ChatDetail)))]
pub async fn show_chat(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Path(id): Path<String>,
    Query(viewer): Query<Viewer>,
) -> Result<Json<ChatDetail>> {
    let chat = to_read(&app, &actor, &id).await?;
    let preview_server = if chat.status.archive == Archive::No { preview::server_of(&app, &chat).await? } else { None };
    Ok(Json(ChatDetail {
        preview_url: match preview_server {
            Some(_) => Some(preview::entry_url(&app, &actor, &chat, &host, viewer.framed.unwrap_or(false)).await?),
            None => None,
        },
        preview_server,
        can_drive: actor.may(Action::Drive(&chat)).is_ok(),
        chat: describe(chat),
    }))
}

#[derive(Deserialize, IntoParams)]
pub struct Position {
    /// The last event already seen. A `Last-Event-ID` header overrides it.
    after: Option<u64>,
    /// If false, the stream ends at the latest event.
    follow: Option<bool>,
}

/// Follow a chat's log
///
/// Server-sent events whose `id` is `seq`.
#[utoipa::path(get, path = "/chats/{id}/events", params(("id", Path), Position), responses((status = OK, body = Numbered, content_type = "text/event-stream")))]
pub async fn follow_events(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(position): Query<Position>,
    headers: HeaderMap,
) -> Result<Response> {
    to_read(&app, &actor, &id).await?;
    let after = match headers.get("last-event-id").map(|id| id.to_str().ok().and_then(|id| id.parse().ok())) {
        Some(seq) => seq.ok_or_else(|| Error::Invalid("Last-Event-ID must be an event's number.".into()))?,
        None => position.after.unwrap_or(0),
    };
    let commits = events::follow(app.log.clone(), id, after, position.follow.unwrap_or(true));
    let frames = commits
        .map_ok(|events| events.iter().map(|event| format!("id: {}\ndata: {}\n\n", event.seq, event.json)).collect());
    Ok(event_stream(frames, actor.revoked(&app)))
}
