use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use jiff::Timestamp;
use toyon_proto::api::{AuditEntry, word};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::csv;
use crate::store::AuditFilter;

const PAGE: u32 = 100;
const EXPORT_PAGE: u32 = 2000;
const MAX_QUERY_BYTES: usize = 200;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(search_audit)).routes(routes!(export_audit))
}

fn check(actor: &Actor, filter: &AuditFilter) -> Result<()> {
    actor.may(Action::Administer)?;
    match filter.q.as_ref().is_some_and(|q| q.len() > MAX_QUERY_BYTES) {
        true => Err(Error::Invalid(format!("Search for up to {MAX_QUERY_BYTES} bytes."))),
        false => Ok(()),
    }
}

/// Search the audit log, the latest first and 100 at a time
#[utoipa::path(get, path = "/audit", params(AuditFilter), responses((status = OK, body = Vec<AuditEntry>)))]
async fn search_audit(
    State(app): State<App>,
    actor: Actor,
    Query(filter): Query<AuditFilter>,
) -> Result<Json<Vec<AuditEntry>>> {
    check(&actor, &filter)?;
    Ok(Json(app.store.audit(&filter, PAGE).await?))
}

/// Export all of the audit log that matches
#[utoipa::path(get, path = "/audit.csv", params(AuditFilter), responses((status = OK, body = String, content_type = "text/csv")))]
async fn export_audit(State(app): State<App>, actor: Actor, Query(mut filter): Query<AuditFilter>) -> Result<Response> {
    check(&actor, &filter)?;
    let row = |AuditEntry { id, at, kind, by, address, chat, text }| {
        let at = Timestamp::from_millisecond(at).unwrap_or_default().to_string();
        let [by, address, chat] = [by.map(|by| by.name), address, chat].map(Option::unwrap_or_default);
        [id.to_string(), at, word(&kind), by, address, chat, text]
    };
    let pages = async_stream::try_stream! {
        loop {
            let page = app.store.audit(&filter, EXPORT_PAGE).await?;
            let Some(last) = page.last() else { break };
            filter.before = Some(last.id as i64);
            yield page.into_iter().map(row).collect();
        }
    };
    Ok(csv::download("audit", ["id", "time", "kind", "user", "address", "chat", "text"], pages))
}
