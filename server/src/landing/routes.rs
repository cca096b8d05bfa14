use axum::Json;
use axum::extract::{Path, State};
use toyon_git::is_object_id;
use toyon_proto::api::{Accepted, Land};
use toyon_proto::event::Event;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{self, repo};
use crate::error::{Error, Result};
use crate::projects::{remote, trunk};

const MAX_MESSAGE_BYTES: usize = 16 << 10;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(land)).routes(routes!(sync))
}

/// Land a chat's changes. Ends in `landed` or `landing_failed`
///
/// While a landing is under way, this returns that one.
#[utoipa::path(post, path = "/chats/{id}/land", responses((status = OK, body = Accepted)))]
async fn land(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(request): Json<Land>,
) -> Result<Json<Accepted>> {
    chats::to_drive(&app, &actor, &id).await?;
    let _only_one = app.locks.lock("land", &id).await;
    let chat = app.store.known_chat(&id).await?;
    if let Some(landing) = &chat.status.landing {
        return Ok(Json(Accepted { seq: landing.seq }));
    }
    let chat = chats::settle(&app, &chat).await?;
    let checkpoint = chats::latest_checkpoint(&chat);
    if checkpoint.changes.files == 0 {
        return Err(Error::Conflict("There is nothing to land: this chat's files are the same as the trunk's.".into()));
    }
    if let Some(seen) = request.checkpoint {
        let repo = repo::open(&app, &id);
        // The same files on another base are another change.
        let content = async |commit: &str| {
            repo.git(["rev-parse", &format!("{commit}^{{tree}}"), &format!("{commit}^1")]).text().await.ok()
        };
        if !is_object_id(&seen) || content(&seen).await != content(&checkpoint.commit).await {
            return Err(Error::Conflict(
                "The files have changed since you looked. Look over the changes, then land again.".into(),
            ));
        }
    }
    let message = match request.message.filter(|message| !message.trim().is_empty()) {
        Some(message) if message.len() > MAX_MESSAGE_BYTES || message.contains('\0') => {
            return Err(Error::Invalid("A commit message is text of up to 16 KB. Shorten it.".into()));
        }
        Some(message) => message,
        None => super::suggested_message(&app, &chat).await?,
    };
    Ok(Json(Accepted {
        seq: app.log.append(&id, Event::LandingStarted { by: actor.person(), message, checkpoint }).await?,
    }))
}

/// Merge the trunk into a chat's files. Ends in `synced`
#[utoipa::path(post, path = "/chats/{id}/sync", responses((status = OK, body = Accepted)))]
async fn sync(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    let chat = chats::settle(&app, &chats::to_drive(&app, &actor, &id).await?).await?;
    let trunk = trunk::refresh(&app, &app.store.project_of(&chat).await?, remote::LIMIT).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::SyncRequested { onto: trunk.commit }).await? }))
}
