use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Accepted, Access, Allow, AuditKind, Outbound};
use toyon_proto::event::Event;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Allowed;
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::chats::to_read;
use crate::error::{Error, Result};
use crate::projects;

const MAX_ENTRIES: usize = 500;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(set_outbound)).routes(routes!(allow_outbound))
}

async fn store(app: &App, project: &str, access: Access, entries: &[String]) -> Result<()> {
    let mut allow: Vec<String> =
        entries.iter().map(|entry| entry.trim().to_lowercase()).filter(|entry| !entry.is_empty()).collect();
    allow.sort();
    allow.dedup();
    if allow.len() > MAX_ENTRIES {
        return Err(Error::Invalid(format!("A project can allow {MAX_ENTRIES} places. Join some up with *.")));
    }
    allow
        .iter()
        .try_for_each(|entry| Allowed::try_from(entry.clone()).map(drop))
        .map_err(|problem| Error::Invalid(format!("{problem}.")))?;
    Ok(app.store.set_outbound(project, &Outbound { access, allow }).await?)
}

/// Set where a project's containers may connect. Their open connections are closed
#[utoipa::path(put, path = "/projects/{id}/outbound", responses((status = NO_CONTENT)))]
async fn set_outbound(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(outbound): Json<Outbound>,
) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let project = projects::to_read(&app, &actor, &id).await?;
    let _only_one = app.locks.lock("outbound", &project.id).await;
    store(&app, &project.id, outbound.access, &outbound.allow).await?;
    audit::record(
        &app,
        &actor,
        AuditKind::Setting,
        format!("Set the outbound rules of {} to {}", project.name, serde_json::json!(outbound)),
    )
    .await?;
    app.workers
        .all()
        .iter()
        .filter(|worker| worker.project.as_ref() == Some(&project.id))
        .for_each(|worker| worker.close_outbound());
    Ok(StatusCode::NO_CONTENT)
}

/// Allow a place that a chat was refused, for its whole project
#[utoipa::path(post, path = "/chats/{id}/outbound", responses((status = OK, body = Accepted)))]
async fn allow_outbound(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(Allow { allow }): Json<Allow>,
) -> Result<Json<Accepted>> {
    let chat = to_read(&app, &actor, &id).await?;
    actor.may(Action::Administer)?;
    let _only_one = app.locks.lock("outbound", &chat.project_id).await;
    let outbound = app.store.project_of(&chat).await?.outbound;
    if outbound.access == Access::None {
        return Err(Error::Conflict("This project has no outbound access at all. Give it an allowlist first.".into()));
    }
    store(&app, &chat.project_id, outbound.access, &[outbound.allow, allow.clone()].concat()).await?;
    Ok(Json(Accepted { seq: app.log.append(&id, Event::OutboundAllowed { allow, by: actor.person() }).await? }))
}
