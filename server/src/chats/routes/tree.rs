use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use toyon_proto::api::{Diff, Exec, ExecOutput};
use toyon_proto::link::exec_output::Kind as Output;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{diff, latest_checkpoint, repo, to_drive, to_read};
use crate::error::{Error, Result};
use crate::workers::Running;
use crate::{landing, reconciler};

/// Show what the latest checkpoint would land
#[utoipa::path(get, path = "/chats/{id}/diff", responses((status = OK, body = Diff)))]
pub async fn show_diff(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Diff>> {
    let chat = to_read(&app, &actor, &id).await?;
    let checkpoint = latest_checkpoint(&chat);
    Ok(Json(Diff {
        files: diff::files(&repo::open(&app, &id), &checkpoint.base, &checkpoint.commit).await?,
        suggested_message: landing::suggested_message(&app, &chat).await?,
        checkpoint: checkpoint.commit,
    }))
}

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
    let mut running = Running::start(worker.clone(), exec.command).await?;
    let revoked = actor.revoked(&app);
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
