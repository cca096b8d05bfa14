//! Files that people attach to messages.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use toyon_proto::event::Upload;
use toyon_proto::link::{Desired, Outcome, write_frame};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http;
use crate::ids::new_secret;
use crate::store::now;
use crate::workers::Worker;

const MAX_BYTES: usize = 20 << 20;
const MAX_UNSENT_BYTES: u64 = 500 << 20;
const MAX_NAME_BYTES: usize = 200;
/// For one that no message or draft has.
const KEPT_FOR: Duration = Duration::from_hours(24);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(upload)).layer(DefaultBodyLimit::max(MAX_BYTES)).routes(routes!(download))
}

#[derive(Deserialize, IntoParams)]
struct Name {
    name: String,
}

/// Upload a file of up to 20 MB, to attach to a message
#[utoipa::path(post, path = "/uploads", params(Name), request_body(content = String, content_type = "application/octet-stream"), responses((status = OK, body = Upload)))]
async fn upload(
    State(app): State<App>,
    actor: Actor,
    Query(Name { name }): Query<Name>,
    content: Bytes,
) -> Result<Json<Upload>> {
    actor.may(Action::StartChat)?;
    let size = content.len() as u64;
    if app.store.unsent_bytes(&actor.user.id).await? + size > MAX_UNSENT_BYTES {
        return Err(Error::Conflict(
            "You have 500 MB of uploads that were never sent. Those in no draft go after a day.".into(),
        ));
    }
    let upload =
        Upload { id: new_secret(), name: file_name(&name), media_type: http::media_type(&content).into(), size };
    // The row comes first, so that a file that is cut short is collected too.
    app.store.add_upload(&actor.user.id, &upload).await?;
    let mut file = tokio::fs::File::create(app.home.uploads().join(&upload.id)).await?;
    file.write_all(&content).await?;
    file.flush().await?;
    file.sync_all().await?;
    Ok(Json(upload))
}

/// One part of a path, with the end of a long name, which says its kind.
fn file_name(given: &str) -> String {
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "_");
    let name = name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..].trim();
    if name.trim_matches('.').is_empty() { "file".into() } else { name.into() }
}

/// Download an upload
///
/// Its id is a secret, known to those who can read a message that has it.
#[utoipa::path(get, path = "/uploads/{id}", responses((status = OK, body = String, content_type = "application/octet-stream")))]
async fn download(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Response> {
    let upload = app
        .store
        .upload(&actor.user.id, &id)
        .await?
        .ok_or_else(|| Error::NotFound("There is no such upload.".into()))?;
    Ok(http::download(tokio::fs::read(app.home.uploads().join(upload.id)).await?))
}

/// A worker gets only what its current turn has.
pub async fn send_to_worker(app: &App, worker: &Worker, id: &str, mut stream: UnixStream) -> anyhow::Result<()> {
    // After a restart, the request may come before the orders.
    worker.ordered(|_| true).await;
    let has_it = |orders: &Desired| {
        let prompts = orders.turn.iter().flat_map(|turn| turn.prompt.iter().chain(&turn.steers));
        prompts.flat_map(|prompt| &prompt.attachments).any(|file| file.id == id)
    };
    let file = match worker.read_orders(has_it) {
        Some(true) => tokio::fs::File::open(app.home.uploads().join(id)).await,
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    write_frame(&mut stream, &Outcome { error: file.as_ref().err().map(ToString::to_string).unwrap_or_default() })
        .await?;
    Ok(tokio::io::copy(&mut file?, &mut stream).await.map(drop)?)
}

pub async fn collect(app: &App) -> sqlx::Result<()> {
    for id in app.store.remove_unused_uploads(now() - KEPT_FOR.as_millis() as i64).await? {
        let _ = std::fs::remove_file(app.home.uploads().join(id));
    }
    Ok(())
}
