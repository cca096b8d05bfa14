use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{self, BlankProject, Cloning, ConfirmSettings, Founded, NewProject, ProjectSettings, Started};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{find, found, guess};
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
}

fn describe(app: &App, Project { id, name, location, local, trunk, forge, outbound, .. }: Project) -> api::Project {
    api::Project {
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
    actor.may(Action::Read)?;
    Ok(Json(app.store.projects().await?.into_iter().map(|project| describe(&app, project)).collect()))
}

/// Add a project, or return it if it is already there
#[utoipa::path(post, path = "/projects", responses((status = OK, body = api::Project)))]
async fn add_project(State(app): State<App>, actor: Actor, Json(new): Json<NewProject>) -> Result<Json<api::Project>> {
    Ok(Json(describe(&app, super::add::add(&app, &actor, new).await?)))
}

/// List the repositories that are being cloned, with their progress
#[utoipa::path(get, path = "/clones", responses((status = OK, body = Vec<Cloning>)))]
async fn list_clones(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Cloning>>> {
    actor.may(Action::Administer)?;
    Ok(Json(app.known.clones.list()))
}

/// Add the sample app, or return it if it is already there
#[utoipa::path(post, path = "/projects/sample", responses((status = OK, body = api::Project)))]
async fn add_sample_project(State(app): State<App>, actor: Actor) -> Result<Json<api::Project>> {
    Ok(Json(describe(&app, super::sample::add(&app, &actor).await?)))
}

/// Make a repository on the server for something new, and add it
#[utoipa::path(post, path = "/projects/blank", responses((status = OK, body = Founded)))]
async fn add_blank_project(
    State(app): State<App>,
    actor: Actor,
    Json(new): Json<BlankProject>,
) -> Result<Json<Founded>> {
    Ok(Json(Founded { project: describe(&app, found::blank(&app, &actor, new).await?), brief: found::BRIEF.into() }))
}

/// Show a project's settings, or a guess at them
#[utoipa::path(get, path = "/projects/{id}/settings", responses((status = OK, body = ProjectSettings)))]
async fn show_settings(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<ProjectSettings>> {
    actor.may(Action::Read)?;
    let mut settings = guess::describe(&app, &find(&app, &id).await?).await?;
    // A guess may be an uncommitted file from somebody's checkout.
    if settings.source == api::SettingsSource::Guessed && actor.may(Action::Administer).is_err() {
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
    let project = guess::confirm(&app, &actor, find(&app, &id).await?, new.text).await?;
    Ok(Json(guess::describe(&app, &project).await?))
}

/// Start a chat that holds the confirmed settings as `toyon.json`, ready to land
#[utoipa::path(post, path = "/projects/{id}/settings/commit", responses((status = OK, body = Started)))]
async fn commit_settings(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Started>> {
    Ok(Json(Started { chat: guess::offer_commit(&app, &actor, &find(&app, &id).await?).await? }))
}
