use axum::Json;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{self, AuditKind, OwnFiles};
use toyon_proto::event::{Event, Offers};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::own_files;
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::events::subject;
use crate::projects;

const MAX_OWN_FILES_BYTES: usize = 50 << 20;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_own_files, replace_own_files))
        .layer(DefaultBodyLimit::max(MAX_OWN_FILES_BYTES))
        .routes(routes!(list_agents))
        .routes(routes!(show_offers))
}

/// List agents
#[utoipa::path(get, path = "/agents", responses((status = OK, body = Vec<api::Agent>)))]
async fn list_agents(State(app): State<App>, actor: Actor) -> Result<Json<Vec<api::Agent>>> {
    let default = super::default_for(&app, &actor.user.id)?;
    let describe = |agent: super::Agent| api::Agent {
        default: agent.id == default,
        unavailable: agent.unavailable(&app, &actor.user.id),
        modes: agent.modes(),
        steers: agent.steers(),
        installed: agent.is_installed(&app),
        providers: agent.providers().map(|provider| provider.id.into()).collect(),
        plans: agent
            .providers()
            .filter(|provider| super::takes_plan(&agent.id, provider))
            .map(|provider| provider.id.into())
            .collect(),
        scripted: agent.about.scripted,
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
    let project = projects::to_read(&app, &actor, &id).await?;
    let latest = app.store.latest_in_project(&project.id, &agent, subject::OFFERS).await?;
    Ok(Json(match latest.map(|event| event.read()).transpose()?.map(|numbered| numbered.event) {
        Some(Event::AgentOffers(offers)) => offers,
        _ => Offers::default(),
    }))
}

/// List the paths of the caller's own configuration for agents
#[utoipa::path(get, path = "/own-files", responses((status = OK, body = Vec<String>)))]
async fn list_own_files(State(app): State<App>, actor: Actor) -> Result<Json<Vec<String>>> {
    let own: OwnFiles =
        serde_json::from_slice(&own_files::read(&app, &actor.user.id).await?).map_err(anyhow::Error::new)?;
    Ok(Json(own.files.into_iter().map(|file| file.path).collect()))
}

/// Replace the caller's own configuration for agents, in up to 50 MB. Each of their chats has it from its next turn
#[utoipa::path(put, path = "/own-files", responses((status = NO_CONTENT)))]
async fn replace_own_files(State(app): State<App>, actor: Actor, Json(own): Json<OwnFiles>) -> Result<StatusCode> {
    actor.may(Action::Equip)?;
    audit::record(
        &app,
        &actor,
        AuditKind::Secret,
        format!("Replaced their own configuration for agents, with {} files", own.files.len()),
    )
    .await?;
    tokio::task::spawn_blocking(move || own_files::store(&app, &actor.user.id, &own))
        .await
        .map_err(anyhow::Error::new)??;
    Ok(StatusCode::NO_CONTENT)
}
