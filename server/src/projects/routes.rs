use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{
    self, BlankProject, Cloning, ConfirmSettings, Founded, NewProject, ProjectSettings, Started, Unvouched,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{found, guess, to_read, trust};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::store::Project;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_projects, add_project))
        .routes(routes!(list_clones))
        .routes(routes!(add_sample_project))
        .routes(routes!(add_blank_project))
        .routes(routes!(show_settings, confirm_settings))
        .routes(routes!(commit_settings))
        .routes(routes!(vouch))
}

fn describe(app: &App, actor: &Actor, project: Project) -> api::Project {
    let can_manage = actor.can(Action::ManageProject(&project));
    let Project { id, name, location, local, trunk, forge, outbound, .. } = project;
    api::Project {
        can_manage,
        sample: std::path::Path::new(&location) == app.home.sample(),
        id,
        name,
        location,
        local,
        trunk,
        forge,
        outbound,
    }
}

/// List projects
#[utoipa::path(get, path = "/projects", responses((status = OK, body = Vec<api::Project>)))]
async fn list_projects(State(app): State<App>, actor: Actor) -> Result<Json<Vec<api::Project>>> {
    let seen = app.store.projects().await?.into_iter().filter(|project| actor.sees_project(&project.id));
    Ok(Json(seen.map(|project| describe(&app, &actor, project)).collect()))
}

/// Add a project, or return it if it is already there
#[utoipa::path(post, path = "/projects", responses((status = OK, body = api::Project)))]
async fn add_project(State(app): State<App>, actor: Actor, Json(new): Json<NewProject>) -> Result<Json<api::Project>> {
    Ok(Json(describe(&app, &actor, super::add::add(&app, &actor, new).await?)))
}

/// List the repositories that are being cloned for the caller, with their progress
#[utoipa::path(get, path = "/clones", responses((status = OK, body = Vec<Cloning>)))]
async fn list_clones(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Cloning>>> {
    actor.may(Action::AddProject)?;
    Ok(Json(app.known.clones.list(&actor.user.id)))
}

/// Add the sample app, or return it if it is already there
#[utoipa::path(post, path = "/projects/sample", responses((status = OK, body = api::Project)))]
async fn add_sample_project(State(app): State<App>, actor: Actor) -> Result<Json<api::Project>> {
    Ok(Json(describe(&app, &actor, super::sample::add(&app, &actor).await?)))
}

/// Make a repository on the server for something new, and add it
#[utoipa::path(post, path = "/projects/blank", responses((status = OK, body = Founded)))]
async fn add_blank_project(
    State(app): State<App>,
    actor: Actor,
    Json(new): Json<BlankProject>,
) -> Result<Json<Founded>> {
    Ok(Json(Founded {
        project: describe(&app, &actor, found::blank(&app, &actor, new).await?),
        brief: found::BRIEF.into(),
    }))
}

/// Show a project's settings, or a guess at them
#[utoipa::path(get, path = "/projects/{id}/settings", responses((status = OK, body = ProjectSettings)))]
async fn show_settings(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<ProjectSettings>> {
    let project = to_read(&app, &actor, &id).await?;
    let mut settings = guess::describe(&app, &project).await?;
    // A guess may be an uncommitted file from somebody's checkout.
    if settings.source == api::SettingsSource::Guessed && !actor.can(Action::ManageProject(&project)) {
        settings.text = None;
    }
    Ok(Json(settings))
}

/// Confirm settings for a project whose repository has none. They apply at once
#[utoipa::path(put, path = "/projects/{id}/settings", responses((status = OK, body = ProjectSettings)))]
async fn confirm_settings(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(new): Json<ConfirmSettings>,
) -> Result<Json<ProjectSettings>> {
    let project = guess::confirm(&app, &actor, to_read(&app, &actor, &id).await?, new.text).await?;
    Ok(Json(guess::describe(&app, &project).await?))
}

/// Start a chat that holds the confirmed settings as `toyon.json`, ready to land
#[utoipa::path(post, path = "/projects/{id}/settings/commit", responses((status = OK, body = Started)))]
async fn commit_settings(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Started>> {
    Ok(Json(Started { chat: guess::offer_commit(&app, &actor, &to_read(&app, &actor, &id).await?).await? }))
}

/// Vouch for what the project's settings show as `unvouched`. Only an admin can for an image
#[utoipa::path(post, path = "/projects/{id}/vouch", responses((status = NO_CONTENT)))]
async fn vouch(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(seen): Json<Unvouched>,
) -> Result<StatusCode> {
    trust::vouch(&app, &actor, &to_read(&app, &actor, &id).await?, seen).await.map(|()| StatusCode::NO_CONTENT)
}
