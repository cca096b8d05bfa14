use std::sync::Arc;

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use tokio::net::UnixStream;
use toyon_proto::api::{AuditKind, Exec, ExecOutput, Terminal};
use toyon_proto::link::Empty;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::link::request::Kind;

use crate::app::App;
use crate::audit;
use crate::auth::Actor;
use crate::auth::streams::{self, Right};
use crate::chats::to_drive;
use crate::code::terminal;
use crate::error::{Error, Result};
use crate::workers::{Running, Worker};
use crate::{http, reconciler};

/// Run a command in the working tree, once setup has finished
///
/// One JSON value a line, ending with `exit`. Closing the connection ends the command.
#[utoipa::path(post, path = "/chats/{id}/exec", responses((status = OK, body = ExecOutput, content_type = "application/x-ndjson")))]
pub async fn exec(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(exec): Json<Exec>,
) -> Result<Response> {
    let chat = to_drive(&app, &actor, &id).await?;
    if exec.command.is_empty() {
        return Err(Error::Invalid("The command is empty. Name a program and its arguments.".into()));
    }
    let worker = reconciler::wake(&app, &id).await?;
    if chat.status.sync.is_some() {
        reconciler::catch_up(&app, &id).await?;
    }
    let revoked = streams::open(&app, &actor, Right::Drive(id.clone()))?;
    audit::record_in(&app, &actor, &id, AuditKind::Terminal, format!("Ran: {}", exec.command.join(" "))).await?;
    let mut running = Running::start(worker.clone(), exec.command).await?;
    let outputs = async_stream::try_stream! {
        loop {
            match running.next().await? {
                Output::Stdout(bytes) => yield ExecOutput::Stdout(BASE64_STANDARD.encode(bytes)),
                Output::Stderr(bytes) => yield ExecOutput::Stderr(BASE64_STANDARD.encode(bytes)),
                Output::Exit(code) => {
                    // So that the diff shows what it did. A failure is reported where it matters: at Land or archive.
                    let _ = worker.checkpoint().await;
                    yield ExecOutput::Exit(code);
                    break;
                }
            }
        }
    };
    let lines =
        outputs.map(|output: anyhow::Result<_>| output.map(|output| format!("{}\n", serde_json::json!(output))));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines.take_until(revoked))).into_response())
}

/// Start the dev servers again, and any setup that failed
#[utoipa::path(post, path = "/chats/{id}/restart", responses((status = NO_CONTENT)))]
pub async fn restart_servers(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    to_drive(&app, &actor, &id).await?;
    let worker = reconciler::wake(&app, &id).await?;
    worker.request(Kind::RestartServers(Empty {})).await?;
    reconciler::use_servers(&app, &worker).await;
    Ok(StatusCode::NO_CONTENT)
}

/// List terminals and dev servers' logs. A sleeping chat has none
#[utoipa::path(get, path = "/chats/{id}/terminals", responses((status = OK, body = Vec<Terminal>)))]
pub async fn list_terminals(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
) -> Result<Json<Vec<Terminal>>> {
    to_drive(&app, &actor, &id).await?;
    let Some(worker) = app.workers.of_chat(&id) else { return Ok(Json(Vec::new())) };
    Ok(Json(terminal::read_list(worker.request(Kind::ListTerminals(Empty {})).await?).await?))
}

/// Open a shell in the working tree
#[utoipa::path(post, path = "/chats/{id}/terminals", responses((status = OK, body = Terminal)))]
pub async fn open_terminal(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Terminal>> {
    to_drive(&app, &actor, &id).await?;
    audit::record_in(&app, &actor, &id, AuditKind::Terminal, "Opened a terminal".into()).await?;
    let opened = reconciler::wake(&app, &id).await?.request(Kind::OpenTerminal(Empty {})).await;
    let opened = terminal::read_list(opened.map_err(|error| Error::Conflict(format!("{error:#}")))?).await?;
    Ok(Json(opened.into_iter().next().context("the worker named no terminal")?))
}

async fn ask_about_terminal(app: &App, actor: &Actor, chat: &str, request: Kind) -> Result<(Arc<Worker>, UnixStream)> {
    to_drive(app, actor, chat).await?;
    let asleep = || Error::NotFound("That terminal closed when the chat went to sleep.".into());
    let worker = app.workers.of_chat(chat).ok_or_else(asleep)?;
    let answer = worker.request(request).await.map_err(|error| Error::NotFound(format!("{error:#}")))?;
    Ok((worker, answer))
}

/// Attach to a terminal, by WebSocket
///
/// Binary messages carry keys in and output out; an empty one is a heartbeat. A text message is a `TerminalSize` going
/// in, and a `TerminalNews` coming out.
#[utoipa::path(get, path = "/chats/{id}/terminals/{terminal}", params(("id", Path), ("terminal", Path)), responses((status = SWITCHING_PROTOCOLS)))]
pub async fn attach_terminal(
    State(app): State<App>,
    actor: Actor,
    Path((id, name)): Path<(String, String)>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let (worker, stream) = ask_about_terminal(&app, &actor, &id, Kind::AttachTerminal(name.clone())).await?;
    let upgrade = upgrade.map_err(|_| Error::Invalid("Open this route as a WebSocket.".into()))?;
    let revoked = streams::open(&app, &actor, Right::Drive(id.clone()))?;
    audit::record_in(&app, &actor, &id, AuditKind::Terminal, format!("Attached to the terminal {name}")).await?;
    Ok(http::accept(upgrade, async |socket| {
        tokio::select! {
            _ = terminal::relay(worker, stream, socket) => {}
            () = revoked => {}
        }
    }))
}

/// End a shell and all that it started
#[utoipa::path(delete, path = "/chats/{id}/terminals/{terminal}", params(("id", Path), ("terminal", Path)), responses((status = NO_CONTENT)))]
pub async fn close_terminal(
    State(app): State<App>,
    actor: Actor,
    Path((id, name)): Path<(String, String)>,
) -> Result<StatusCode> {
    ask_about_terminal(&app, &actor, &id, Kind::CloseTerminal(name)).await?;
    Ok(StatusCode::NO_CONTENT)
}
