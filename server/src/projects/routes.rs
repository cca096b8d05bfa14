use std::path::Path;

use axum::Json;
use axum::extract::State;
use toyon_proto::api::{self, NewProject};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::store::Project;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_projects, add_project)).routes(routes!(add_sample_project))
}

fn describe(app: &App, Project { id, name, location, local, trunk, .. }: Project) -> api::Project {
    api::Project { sample: Path::new(&location) == app.home.sample(), id, name, location, local, trunk }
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

/// Add the sample app, or return it if it is already there
#[utoipa::path(post, path = "/projects/sample", responses((status = OK, body = api::Project)))]
async fn add_sample_project(State(app): State<App>, actor: Actor) -> Result<Json<api::Project>> {
    Ok(Json(describe(&app, super::sample::add(&app, &actor).await?)))
}
