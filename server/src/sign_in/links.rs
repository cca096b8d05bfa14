//! Links that sign somebody in once.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{AuditKind, Link, SignIn, SignInWays, SignedIn};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Caller, admit, oidc, refuse};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::Result;
use crate::http::Host;
use crate::ids::{digest, new_secret};
use crate::store::in_time;
use crate::{audit, people};

const LIFETIME: Duration = Duration::from_hours(1);

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_ways, sign_in))
        .routes(routes!(create_sign_in_link))
        .routes(routes!(create_link_for))
}

/// The code is in the fragment, which browsers keep out of requests and so out of logs. `token` is the one that asks.
pub async fn link(app: &App, user: &str, token: &str, app_url: &str) -> Result<String> {
    let code = new_secret();
    app.store.add_sign_in_code(&digest(&code), user, token, in_time(LIFETIME)).await?;
    Ok(format!("{app_url}/#code={code}"))
}

/// Show the ways to sign in that not every server has
#[utoipa::path(get, path = "/sign-in", security(()), responses((status = OK, body = SignInWays)))]
async fn list_ways(State(app): State<App>) -> Json<SignInWays> {
    Json(SignInWays { provider: app.config.oidc.as_ref().map(oidc::name) })
}

/// Exchange the code of a sign-in link for a token
#[utoipa::path(post, path = "/sign-in", security(()), responses((status = OK, body = SignedIn)))]
async fn sign_in(State(app): State<App>, caller: Caller, Json(request): Json<SignIn>) -> Result<Json<SignedIn>> {
    const USED: &str = "This sign-in link was already used or has expired. Ask an admin, or run `toyon` on the server.";
    match app.store.take_sign_in_code(&digest(&request.code)).await? {
        Some(user) => Ok(Json(admit(&app, &caller, &user, "with a link").await?)),
        None => Err(refuse(&app, &caller, USED).await),
    }
}

/// Make a link that signs the caller in once, within an hour
#[utoipa::path(post, path = "/sign-in-links", responses((status = OK, body = Link)))]
async fn create_sign_in_link(State(app): State<App>, actor: Actor, host: Host) -> Result<Json<Link>> {
    actor.may(Action::ManageSignIns)?;
    audit::record(&app, &actor, AuditKind::SignIn, "Made a sign-in link for themselves".into()).await?;
    Ok(Json(Link { url: link(&app, &actor.user.id, &actor.token, &host.app_url(&app.config)).await? }))
}

/// Make such a link for somebody who is locked out
#[utoipa::path(post, path = "/users/{id}/sign-in-link", responses((status = OK, body = Link)))]
async fn create_link_for(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Path(id): Path<String>,
) -> Result<Json<Link>> {
    actor.may(Action::Administer)?;
    actor.may(Action::ManageSignIns)?;
    let user = people::find(&app, &id).await?;
    audit::record(&app, &actor, AuditKind::SignIn, format!("Made a sign-in link for {}", user.name)).await?;
    Ok(Json(Link { url: link(&app, &user.id, &actor.token, &host.app_url(&app.config)).await? }))
}
