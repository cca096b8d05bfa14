use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{Accepted, Feedback, MergePull, PullDetail, PullState, Sent};
use toyon_proto::event::{Checkpoint, Event, PullRequest};
use toyon_proto::settings::Route;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{feedback, look};
use crate::app::App;
use crate::auth::Actor;
use crate::chats::{self, repo};
use crate::code::diff;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::landing::permission;
use crate::projects::{forge, remote, trunk};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_pull))
        .routes(routes!(merge_pull, cancel_auto_merge))
        .routes(routes!(send_feedback))
}

/// Ask the forge for a chat's pull request, with its checks and review threads
#[utoipa::path(get, path = "/chats/{id}/pull", responses((status = OK, body = PullDetail)))]
async fn show_pull(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<PullDetail>> {
    Ok(Json(look(&app, &chats::to_read(&app, &actor, &id).await?, &actor.user.id).await?.detail))
}

/// Merge a chat's pull request, through the landing queue. Ends as a landing does
///
/// If it turns out to be merged already, this returns the `landed` event.
#[utoipa::path(post, path = "/chats/{id}/pull/merge", responses((status = OK, body = Accepted)))]
async fn merge_pull(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(request): Json<MergePull>,
) -> Result<Json<Accepted>> {
    permission::to_prepare(&app, &actor, &id).await?;
    let _only_one = app.locks.lock("land", &id).await;
    let chat = app.store.known_chat(&id).await?;
    if let Some(landing) = chat.status.landing.as_ref().filter(|landing| landing.pull.is_some()) {
        return Ok(Json(Accepted { seq: landing.seq }));
    }
    let news = look(&app, &chat, &actor.user.id).await?;
    if let Some(seq) = news.landed {
        return Ok(Json(Accepted { seq }));
    }
    let (project, pull) = (app.store.project_of(&chat).await?, news.pull);
    permission::require_for_merge(&app, &actor, &project, &chat).await?;
    forge::connect(&app, &project, Acting::As(&actor.user.id)).await?;
    let refuse = |reason: &str| Err(Error::Conflict(reason.into()));
    // If somebody has pushed since, the forge refuses.
    let Some(head) = chat.status.branch.map(|branch| branch.head).filter(|_| pull.state == PullState::Open) else {
        return refuse("Its pull request is not open. Land it to open another.");
    };
    if pull.base != project.trunk || trunk::known(&app, &project).await?.route == Route::Merge {
        return refuse("Its pull request is not for the branch that this project lands on. Merge it on the forge.");
    }

    let (repo, trunk) = (repo::open(&app, &id), trunk::refresh(&app, &project, remote::LIMIT).await?);
    let Some(base) = repo.merge_base(&head, &trunk.commit).await? else {
        return refuse("Its branch has no history in common with the trunk.");
    };
    let (tree, changes) = tokio::try_join!(repo.tree_of(&head), diff::count(&repo, &base, &head))?;
    let started = Event::LandingStarted {
        by: actor.person(),
        message: news.detail.pull.title,
        recap: String::new(),
        checkpoint: Checkpoint { commit: head, tree, base, extras: None, changes },
        pull: Some(pull.number),
        when_ready: request.when_ready.unwrap_or(false),
        warnings: Vec::new(),
    };
    Ok(Json(Accepted { seq: app.log.append(&id, started).await? }))
}

/// Stop the forge from merging a chat's pull request by itself
#[utoipa::path(delete, path = "/chats/{id}/pull/merge", responses((status = OK, body = Accepted)))]
async fn cancel_auto_merge(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Accepted>> {
    let (chat, project) = permission::to_prepare(&app, &actor, &id).await?;
    let pull = chat.status.open_pull().ok_or_else(|| Error::Conflict("This chat has no open pull request.".into()))?;
    let forge = forge::connect(&app, &project, Acting::As(&actor.user.id)).await?;
    let _only_one = app.locks.lock("pull", &id).await;
    forge.cancel_auto_merge(pull.number).await?;
    let changed = Event::PullChanged { pull: PullRequest { auto_merge: false, ..pull.clone() } };
    Ok(Json(Accepted { seq: app.log.append(&id, changed).await? }))
}

/// Send failed checks and review threads to the agent, as a message
#[utoipa::path(post, path = "/chats/{id}/pull/feedback", responses((status = OK, body = Sent)))]
async fn send_feedback(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(request): Json<Feedback>,
) -> Result<Json<Sent>> {
    Ok(Json(feedback::send(&app, &actor, &id, request).await?))
}
