use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, Approve, Land, LandingDraft, LandingPlan, QueueEntry};
use toyon_proto::event::Event;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{draft, permission, start};
use crate::app::App;
use crate::auth::Actor;
use crate::chats;
use crate::error::{Error, Result};
use crate::projects::{self, remote, trunk};
use crate::pulls;
use crate::store::Chat;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(plan_landing, land, withdraw_landing))
        .routes(routes!(draft_landing))
        .routes(routes!(approve_landing))
        .routes(routes!(run_check))
        .routes(routes!(sync))
        .routes(routes!(list_queue))
}

/// Show what landing would do now, with its drafted message and its warnings
#[utoipa::path(get, path = "/chats/{id}/land", responses((status = OK, body = LandingPlan)))]
async fn plan_landing(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<LandingPlan>> {
    Ok(Json(start::plan(&app, &actor, &id).await?))
}

/// Land a chat's changes. Ends in `landed`, `pull_updated` or `landing_failed`
///
/// While a landing is under way, this returns that one. If the chat's pull request turns out to be merged, with nothing
/// left to land, it returns the `landed` event.
#[utoipa::path(post, path = "/chats/{id}/land", responses((status = OK, body = Accepted)))]
async fn land(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(request): Json<Land>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: start::land(&app, &actor, &id, request).await? }))
}

/// Take a chat out of the landing queue. Ends as the landing does
#[utoipa::path(delete, path = "/chats/{id}/land", responses((status = OK, body = Accepted)))]
async fn withdraw_landing(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    permission::to_prepare(&app, &actor, &id).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::WithdrawalRequested { by: actor.person() }).await? }))
}

/// Keep a commit message and a recap for the next landing
#[utoipa::path(put, path = "/chats/{id}/land/draft", responses((status = OK, body = Accepted)))]
async fn draft_landing(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(LandingDraft { message, recap }): Json<LandingDraft>,
) -> Result<Json<Accepted>> {
    permission::to_prepare(&app, &actor, &id).await?;
    let (message, recap) = (draft::checked(message)?, draft::checked(recap)?);
    Ok(Json(Accepted { seq: app.log.append(&id, Event::LandingDrafted { message, recap, by: actor.person() }).await? }))
}

/// Approve a chat's files for landing
#[utoipa::path(post, path = "/chats/{id}/approvals", responses((status = OK, body = Accepted)))]
async fn approve_landing(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(Approve { checkpoint }): Json<Approve>,
) -> Result<Json<Accepted>> {
    Ok(Json(Accepted { seq: permission::approve(&app, &actor, &id, checkpoint).await? }))
}

/// Run the project's check in the chat's own container. Ends in a `check` that is not running
#[utoipa::path(post, path = "/chats/{id}/check", responses((status = OK, body = Accepted)))]
async fn run_check(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    let chat = chats::to_drive(&app, &actor, &id).await?;
    let project = app.store.project_of(&chat).await?;
    if trunk::known(&app, &project).await?.settings.check.is_none() {
        return Err(Error::Conflict(format!(
            "{} has no `check` in its settings. Add one, and land that.",
            project.name
        )));
    }
    chats::settle(&app, &chat).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::CheckRequested { by: actor.person() }).await? }))
}

/// Merge the trunk into a chat's files, after whatever others have pushed to its branch. Ends in `synced`
///
/// If those pushes conflict, it stops there, and returns their `branch_taken_in`.
#[utoipa::path(post, path = "/chats/{id}/sync", responses((status = OK, body = Accepted)))]
async fn sync(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    let mut chat = chats::settle(&app, &chats::to_drive(&app, &actor, &id).await?).await?;
    let _only_one = app.locks.lock("land", &id).await;
    if chat.status.open_pull().is_some()
        && pulls::look(&app, &chat, &actor.user.id).await.is_ok_and(|news| news.landed.is_some())
    {
        chat = chats::settle(&app, &app.store.known_chat(&id).await?).await?;
    }
    let trunk = trunk::refresh(&app, &app.store.project_of(&chat).await?, remote::LIMIT).await?;
    if chat.status.branch.is_some()
        && let Some(seq) = pulls::branch::take_in(&app, &chat, &actor.user.id).await?
    {
        chat = app.store.known_chat(&id).await?;
        if !chat.status.conflicts.is_empty() {
            return Ok(Json(Accepted { seq }));
        }
        chats::settle(&app, &chat).await?;
    }
    Ok(Json(Accepted { seq: app.log.append(&id, Event::SyncRequested { onto: trunk.commit }).await? }))
}

/// List a project's landing queue, in order, less other people's private chats
#[utoipa::path(get, path = "/projects/{id}/queue", responses((status = OK, body = Vec<QueueEntry>)))]
async fn list_queue(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Vec<QueueEntry>>> {
    let describe = |Chat { id, title, status, .. }| {
        status.landing.map(|landing| QueueEntry { chat: id, title, by: landing.by, step: landing.step })
    };
    let chats = app.store.landing_chats(&projects::to_read(&app, &actor, &id).await?.id).await?;
    Ok(Json(chats.into_iter().filter(|chat| actor.sees(chat)).filter_map(describe).collect()))
}
