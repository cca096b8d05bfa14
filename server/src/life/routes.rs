use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use toyon_proto::api::{Activity, RestartServer, Setting, StopServer};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Stop, activity};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::http::Certificate;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_activity))
        .routes(routes!(list_settings))
        .routes(routes!(stop_server))
        .routes(routes!(restart_server))
}

/// Show whether the server stops itself, and what keeps it on
///
/// Like any request but those for `/chat-updates` and `/metrics`, this counts as a visit.
#[utoipa::path(get, path = "/server/activity", responses((status = OK, body = Activity)))]
async fn show_activity(State(app): State<App>, _: Actor) -> Result<Json<Activity>> {
    Ok(Json(activity::measure(&app).await?))
}

/// List the settings in force and their sources, without secrets
#[utoipa::path(get, path = "/server/settings", responses((status = OK, body = Vec<Setting>)))]
async fn list_settings(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Setting>>> {
    actor.may(Action::Administer)?;
    Ok(Json(app.config.describe()))
}

/// Stop the server
///
/// The connection closes when it has stopped.
#[utoipa::path(post, path = "/server/stop", responses((status = ACCEPTED)))]
async fn stop_server(State(app): State<App>, actor: Actor, Json(request): Json<StopServer>) -> Result<Response> {
    actor.may(Action::Administer)?;
    let stop = if request.keep_workers { Stop::KeepWorkers } else { Stop::WithWorkers };
    Ok(endless_answer(move || drop(app.stop.send(stop))))
}

/// Restart the server in place, with its program and `config.toml` as they are now. Turns carry on
///
/// The connection closes when it has stopped.
#[utoipa::path(post, path = "/server/restart", responses((status = ACCEPTED)))]
async fn restart_server(State(app): State<App>, actor: Actor, Json(request): Json<RestartServer>) -> Result<Response> {
    actor.may(Action::Administer)?;
    // Otherwise it would stop, and not start.
    let check = Config::load(&app.home.config(), &Default::default());
    check
        .and_then(|config| config.tls.as_ref().map(Certificate::open).transpose())
        .map_err(|error| Error::Invalid(format!("{error:#}")))?;
    Ok(endless_answer(move || match request.when_quiet {
        // It goes ahead even if the client then leaves.
        true => drop(tokio::spawn(activity::restart_when_quiet(app))),
        false => drop(app.stop.send(Stop::Restart)),
    }))
}

fn endless_answer(once_sent: impl FnOnce() + Send + 'static) -> Response {
    let body = futures::stream::once(async move {
        // The response's head is sent when its body first has to wait.
        tokio::task::yield_now().await;
        once_sent();
        std::future::pending::<std::io::Result<String>>().await
    });
    (StatusCode::ACCEPTED, Body::from_stream(body)).into_response()
}
