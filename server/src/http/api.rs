//! Puts the API together, and describes it.

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use toyon_proto::api::{AuditKind, Health, Notification, Problem, TerminalNews, TerminalSize};
use toyon_proto::settings;
use tracing::Instrument;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::budget::load;
use crate::error::Error;
use crate::{
    accounts, agents, audit, backup, chats, code, credentials, doctor, gateway, landing, life, managed, notifications,
    people, preview, projects, pulls, search, sign_in, spend, telemetry, triggers, uploads,
};

const MAX_BODY_BYTES: usize = 2 << 20;

#[derive(OpenApi)]
#[openapi(info(title = "Toyon"), security(("token" = [])), components(schemas(Problem, AuditKind, Notification, TerminalNews, TerminalSize)))]
struct Root;

fn documented_routes() -> OpenApiRouter<App> {
    let routes = OpenApiRouter::new()
        .merge(sign_in::routes())
        .merge(people::routes::routes())
        .merge(audit::routes::routes())
        .merge(triggers::routes::routes())
        .merge(preview::links::routes())
        .routes(routes!(load::show_load))
        .routes(routes!(managed::show_policy))
        .merge(agents::routes::routes())
        .merge(accounts::routes::routes())
        .merge(spend::routes::routes())
        .merge(gateway::routes::routes())
        .merge(projects::routes::routes())
        .merge(chats::routes::routes())
        .merge(code::routes::routes())
        .merge(landing::routes::routes())
        .merge(pulls::routes::routes())
        .merge(credentials::routes::routes())
        .merge(uploads::routes())
        .merge(search::routes())
        .merge(notifications::routes::routes())
        .routes(routes!(doctor::examine_server))
        .merge(backup::routes())
        .merge(life::routes::routes());
    OpenApiRouter::with_openapi(Root::openapi()).nest("/api/v1", routes)
}

pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = documented_routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new().description("A failure").content("application/json", problem).build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), problem.clone().into());
            operation.tags = None;
        }
    }
    document
}

pub fn router(app: &App) -> Router<App> {
    let unknown = async || Error::NotFound("There is no such route. /api/v1/openapi.json lists them.".into());
    Router::from(documented_routes())
        .merge(chats::git_http::routes())
        .route("/api/v1/openapi.json", get(async || Json(openapi())))
        .route(
            "/api/v1/settings.schema.json",
            get(async || ([(CONTENT_TYPE, "application/schema+json")], settings::SCHEMA)),
        )
        .route("/api/{*rest}", any(unknown))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route_layer(from_fn_with_state(app.clone(), telemetry::observe_request))
        .route("/healthz", get(health))
        .route("/metrics", get(telemetry::scrape))
        .layer(from_fn(run_to_completion))
        // After the layer, which would put its secret in the log.
        .route("/shared/{code}", get(preview::links::open))
}

/// An operation is not abandoned halfway because its client left, and every failure has the same shape.
async fn run_to_completion(request: Request, next: Next) -> Response {
    let span = tracing::info_span!("request", method = %request.method(), path = request.uri().path());
    let response = match tokio::spawn(next.run(request).instrument(span)).await {
        Ok(response) => response,
        Err(panic) => return Error::Internal(panic.into()).into_response(),
    };
    let status = response.status();
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if !status.is_client_error() || is_json {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), 4096).await.unwrap_or_default();
    let error = match status {
        StatusCode::PAYLOAD_TOO_LARGE => {
            "A request's body can be up to 2 MB, 20 MB for an upload, or 50 MB for your own configuration.".into()
        }
        _ if text.is_empty() => format!("{status}. See /api/v1/openapi.json."),
        _ => format!("{}. See /api/v1/openapi.json.", String::from_utf8_lossy(&text)),
    };
    (status, Json(Problem { error })).into_response()
}

async fn health(State(app): State<App>) -> Json<Health> {
    Json(Health { version: env!("CARGO_PKG_VERSION").into(), runtime: app.runtime.name().into() })
}
