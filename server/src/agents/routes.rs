use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api;
use toyon_proto::event::{Event, Offers};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::events::subject;
use crate::projects;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_agents)).routes(routes!(show_offers))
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

/// Show the commands and options that an agent last offered in a project
///
/// Empty until it has run there.
#[utoipa::path(get, path = "/projects/{id}/agents/{agent}/offers", params(("id", Path), ("agent", Path)), responses((status = OK, body = Offers)))]
async fn show_offers(
    State(app): State<App>,
    actor: Actor,
    Path((id, agent)): Path<(String, String)>,
) -> Result<Json<Offers>> {
    actor.may(Action::Read)?;
    let project = projects::find(&app, &id).await?;
    let latest = app.store.latest_in_project(&project.id, &agent, subject::OFFERS).await?;
    Ok(Json(match latest.map(|event| event.read()).transpose()?.map(|numbered| numbered.event) {
        Some(Event::AgentOffers(offers)) => offers,
        _ => Offers::default(),
    }))
}
