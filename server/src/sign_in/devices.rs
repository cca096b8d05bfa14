//! Signed-in devices and API tokens: listing, making and revoking them.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{AuditKind, NewToken, Scope, Token, word};
use toyon_proto::text::one_line;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{device, expiry, issue};
use crate::app::App;
use crate::auth::{Action, Actor, LOCAL_TOKEN};
use crate::error::{Error, Result};
use crate::store::TokenRow;
use crate::{audit, people, projects};

const MAX_API_TOKENS: usize = 100;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(sign_out))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(list_user_tokens, revoke_user_tokens))
}

fn describe(actor: &Actor, token: TokenRow) -> Token {
    let TokenRow { id, name, scope, project_id, created_at, used_at, expires_at, .. } = token;
    Token {
        current: id == actor.token,
        id,
        name,
        scope,
        project: project_id,
        created_at,
        used_at,
        expires_at,
        token: None,
    }
}

async fn list(app: &App, actor: &Actor, user: &str) -> Result<Vec<Token>> {
    let tokens = app.store.tokens_of(user).await?.into_iter().filter(|token| token.id != LOCAL_TOKEN);
    Ok(tokens.map(|token| describe(actor, token)).collect())
}

async fn revoke(app: &App, actor: &Actor, token: &str, text: String) -> Result<StatusCode> {
    if token == LOCAL_TOKEN {
        return Err(Error::Conflict("The token in server.json stays valid: it is the way back in.".into()));
    }
    app.store.remove_token(token).await?;
    app.streams.check_again();
    audit::record(app, actor, AuditKind::SignIn, text).await.map(|()| StatusCode::NO_CONTENT)
}

/// Revoke the token that this request carries
#[utoipa::path(post, path = "/sign-out", responses((status = NO_CONTENT)))]
async fn sign_out(State(app): State<App>, actor: Actor) -> Result<StatusCode> {
    revoke(&app, &actor, &actor.token, "Signed out".into()).await
}

/// List the caller's devices and API tokens
#[utoipa::path(get, path = "/tokens", responses((status = OK, body = Vec<Token>)))]
async fn list_tokens(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Token>>> {
    actor.may(Action::Personalise)?;
    Ok(Json(list(&app, &actor, &actor.user.id).await?))
}

/// Make an API token
#[utoipa::path(post, path = "/tokens", responses((status = OK, body = Token)))]
async fn create_token(State(app): State<App>, actor: Actor, Json(new): Json<NewToken>) -> Result<Json<Token>> {
    actor.may(Action::ManageSignIns)?;
    let name = one_line(&new.name, 100);
    if name.is_empty() {
        return Err(Error::Invalid("Name the token for what will use it.".into()));
    }
    let project_id = match new.project {
        Some(_) if new.scope == Scope::Full => {
            return Err(Error::Invalid("A token for one project has the scope read or work.".into()));
        }
        Some(project) => Some(projects::to_read(&app, &actor, &project).await?.id),
        None => None,
    };
    if app.store.tokens_of(&actor.user.id).await?.iter().filter(|token| token.scope.is_some()).count() >= MAX_API_TOKENS
    {
        return Err(Error::Conflict(format!("You have {MAX_API_TOKENS} API tokens. Revoke one first.")));
    }
    let row =
        TokenRow { scope: Some(new.scope), project_id, ..device(&actor.user.id, &name, expiry(new.seconds, 30, 366)?) };
    let text = format!("Made the API token {name}, with the scope {}", word(&new.scope));
    audit::record(&app, &actor, AuditKind::SignIn, text).await?;
    Ok(Json(Token { token: Some(issue(&app, &row).await?), ..describe(&actor, row) }))
}

/// Sign a device out, or revoke an API token. An admin can do so for anybody's
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = NO_CONTENT)))]
async fn revoke_token(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Personalise)?;
    let token =
        app.store.token(&id).await?.filter(|token| token.user_id == actor.user.id || actor.can(Action::Administer));
    let token = token.ok_or_else(|| Error::NotFound("There is no such token. `toyon tokens` lists them.".into()))?;
    let text = format!("Revoked {}, of {}", token.name, app.store.user(&token.user_id).await?.name);
    revoke(&app, &actor, &id, text).await
}

/// List a user's devices and API tokens
#[utoipa::path(get, path = "/users/{id}/tokens", responses((status = OK, body = Vec<Token>)))]
async fn list_user_tokens(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Vec<Token>>> {
    actor.may(Action::Administer)?;
    Ok(Json(list(&app, &actor, &people::find(&app, &id).await?.id).await?))
}

/// Sign a user out everywhere
///
/// Their passkeys, notifications, invitations, links to previews and any provider that they connected end too, and
/// their triggers are paused.
#[utoipa::path(delete, path = "/users/{id}/tokens", responses((status = NO_CONTENT)))]
async fn revoke_user_tokens(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let user = people::find(&app, &id).await?;
    app.store.lock_out(&user.id).await?;
    app.streams.check_again();
    audit::record(&app, &actor, AuditKind::SignIn, format!("Signed {} out everywhere", user.name)).await?;
    Ok(StatusCode::NO_CONTENT)
}
