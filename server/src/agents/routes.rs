use axum::Json;
use axum::extract::State;
use toyon_proto::api;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_agents))
}

/// List agents
#[utoipa::path(get, path = "/agents", responses((status = OK, body = Vec<api::Agent>)))]
async fn list_agents(State(app): State<App>, actor: Actor) -> Result<Json<Vec<api::Agent>>> {
    actor.may(Action::Read)?;
    let describe = |agent: super::Agent| api::Agent {
        default: agent.id == super::DEFAULT,
        unavailable: agent.unavailable(&app),
        modes: agent.modes.into_keys().collect(),
        scripted: agent.scripted,
        name: agent.name,
        id: agent.id,
    };
    Ok(Json(super::all(&app)?.into_iter().map(describe).collect()))
}
