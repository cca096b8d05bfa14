use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_TYPE, USER_AGENT};
use axum::response::{IntoResponse, Response};
use futures::{FutureExt, TryStreamExt};
use serde::Deserialize;
use toyon_proto::api::{Chat, ChatDetail, Origins, Page};
use toyon_proto::event::Numbered;
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::streams::{self, Right};
use crate::auth::{Action, Actor};
use crate::chats::presence::Watching;
use crate::chats::{describe, marks, origin, to_read};
use crate::error::{Error, Result};
use crate::events::page::{self, Place};
use crate::events::{self, Archive};
use crate::http::{Host, Transport};
use crate::{agents, preview, projects};

/// List chats, the most recently active first
#[utoipa::path(get, path = "/chats", responses((status = OK, body = Vec<Chat>)))]
pub async fn list_chats(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Chat>>> {
    Ok(Json(marks::list(&app, &actor).await?))
}

/// Follow the list of chats
///
/// Server-sent events, each a list of chats: first all of them, then those that have changed. It ends when the caller
/// can no longer see one of them, so open it again.
#[utoipa::path(get, path = "/chat-updates", responses((status = OK, body = Vec<Chat>, content_type = "text/event-stream")))]
pub async fn follow_chats(State(app): State<App>, actor: Actor, transport: Transport) -> Result<Response> {
    let revoked = streams::open(&app, &actor, Right::SignedIn)?;
    let frames = marks::follow_list(app, actor).map_ok(|chats| format!("data: {}\n\n", serde_json::json!(chats)));
    Ok(transport.event_stream(frames, revoked))
}

/// List the branches, pull requests and issues that a chat can start from
#[utoipa::path(get, path = "/projects/{id}/origins", responses((status = OK, body = Origins)))]
pub async fn list_origins(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Origins>> {
    Ok(Json(origin::list(&app, &actor, &projects::to_read(&app, &actor, &id).await?).await?))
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
    headers: HeaderMap,
) -> Result<Json<ChatDetail>> {
    let browser = headers.get(USER_AGENT).and_then(|name| name.to_str().ok()).unwrap_or_default();
    let framed_by = (viewer.framed == Some(true)).then_some(browser);
    let chat = to_read(&app, &actor, &id).await?;
    let preview_server = if chat.status.archive == Archive::No { preview::server_of(&app, &chat).await? } else { None };
    Ok(Json(ChatDetail {
        preview_url: match preview_server {
            Some(_) => Some(preview::entry_url(&app, &actor.token, &chat, &host, framed_by).await?),
            None => None,
        },
        preview_server,
        git_url: format!("{}/git/{id}", host.origin()),
        can_share: actor.can(Action::Share(&chat)),
        payers: agents::find(&app, &chat.agent).map(|agent| agent.payers(&app, &chat.owner_id)).unwrap_or_default(),
        chat: describe(&app, chat, &actor, &app.store.marks(&actor.user.id, &id).await?),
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
    transport: Transport,
) -> Result<Response> {
    to_read(&app, &actor, &id).await?;
    let after = match headers.get("last-event-id").map(|id| id.to_str().ok().and_then(|id| id.parse().ok())) {
        Some(seq) => seq.ok_or_else(|| Error::Invalid("Last-Event-ID must be an event's number.".into()))?,
        None => position.after.unwrap_or(0),
    };
    let (live, refused) = (position.follow.unwrap_or(true), streams::open(&app, &actor, Right::Read(id.clone()))?);
    let watching = live.then(|| Watching::start(&app, &id, actor.person()));
    let commits = events::follow(app.log.clone(), id, after, live);
    let frames = commits
        .map_ok(|events| events.iter().map(|event| format!("id: {}\ndata: {}\n\n", event.seq, event.json)).collect());
    Ok(transport.event_stream(frames, refused.map(|()| drop(watching))))
}

#[derive(Deserialize, IntoParams)]
pub struct Bounds {
    /// The page ends just before this event.
    before: Option<u64>,
    /// The page starts just after this event.
    after: Option<u64>,
}

/// Read a page of a chat's log, by default the latest
#[utoipa::path(get, path = "/chats/{id}/page", params(("id", Path), Bounds), responses((status = OK, body = Page)))]
pub async fn read_page(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(bounds): Query<Bounds>,
) -> Result<Response> {
    let chat = to_read(&app, &actor, &id).await?;
    let place = match (bounds.before, bounds.after) {
        (None, None) => Place::Latest,
        (Some(seq), None) => Place::Before(seq),
        (None, Some(seq)) => Place::After(seq),
        (Some(_), Some(_)) => return Err(Error::Invalid("Give `before` or `after`, not both.".into())),
    };
    Ok(([(CONTENT_TYPE, "application/json")], page::read(&app.store, &chat, place).await?).into_response())
}
