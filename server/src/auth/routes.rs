use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Link, NewUser, SignIn, SignedIn, User};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Action, Actor, LOCAL_TOKEN, issue_token, sign_in_link};
use crate::app::App;
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::{digest, new_id};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(create_sign_in_link))
        .routes(routes!(me))
        .routes(routes!(list_users, add_user))
        .routes(routes!(revoke_user_tokens))
}

/// Exchange the code of a sign-in link for a token
#[utoipa::path(post, path = "/sign-in", security(()), responses((status = OK, body = SignedIn)))]
async fn sign_in(State(app): State<App>, Json(request): Json<SignIn>) -> Result<Json<SignedIn>> {
    let used =
        || Error::Invalid("This sign-in link was already used or has expired. Run `toyon` for a new one.".into());
    let user = app.store.take_sign_in_code(&digest(&request.code)).await?.ok_or_else(used)?;
    let user = app.store.user(&user).await?.ok_or_else(used)?;
    Ok(Json(SignedIn { token: issue_token(&app, &new_id(), &user.id).await?, user }))
}

/// Revoke the token that this request carries
#[utoipa::path(post, path = "/sign-out", responses((status = NO_CONTENT)))]
async fn sign_out(State(app): State<App>, actor: Actor) -> Result<StatusCode> {
    if actor.token == LOCAL_TOKEN {
        return Err(Error::Conflict("The token in server.json stays valid: it is the way back in.".into()));
    }
    app.store.remove_token(&actor.token).await?;
    app.tokens.announce_revocation();
    Ok(StatusCode::NO_CONTENT)
}

/// Make a link that signs the caller in once, within an hour
#[utoipa::path(post, path = "/sign-in-links", responses((status = OK, body = Link)))]
async fn create_sign_in_link(State(app): State<App>, actor: Actor, host: Host) -> Result<Json<Link>> {
    Ok(Json(Link { url: sign_in_link(&app, &actor.user.id, &app.config.app_url(host.port)).await? }))
}

/// Who the caller is
#[utoipa::path(get, path = "/me", responses((status = OK, body = User)))]
async fn me(actor: Actor) -> Json<User> {
    Json(actor.user)
}

/// List users
#[utoipa::path(get, path = "/users", responses((status = OK, body = Vec<User>)))]
async fn list_users(State(app): State<App>, actor: Actor) -> Result<Json<Vec<User>>> {
    actor.may(Action::Administer)?;
    Ok(Json(app.store.users().await?))
}

/// Add a user, and issue their first token
#[utoipa::path(post, path = "/users", responses((status = OK, body = SignedIn)))]
async fn add_user(State(app): State<App>, actor: Actor, Json(new): Json<NewUser>) -> Result<Json<SignedIn>> {
    actor.may(Action::Administer)?;
    let user = User { id: new_id(), name: new.name.trim().into(), email: new.email, role: new.role };
    // Both go into commits.
    let fits = |text: &String| {
        text.len() <= 100
            && text.contains(char::is_alphanumeric)
            && !text.contains(|c: char| c.is_control() || "<>".contains(c))
    };
    if !fits(&user.name) || !user.email.as_ref().is_none_or(fits) {
        return Err(Error::Invalid(
            "A name or email takes up to 100 bytes, with a letter or digit and without < or >.".into(),
        ));
    }
    if !app.store.add_user(&user).await? {
        return Err(Error::Conflict(format!("There is already a user named {}. Choose another name.", user.name)));
    }
    Ok(Json(SignedIn { token: issue_token(&app, &new_id(), &user.id).await?, user }))
}

/// Sign a user out everywhere
#[utoipa::path(delete, path = "/users/{id}/tokens", responses((status = NO_CONTENT)))]
async fn revoke_user_tokens(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let missing = || Error::NotFound(format!("There is no user {id}. `toyon user list` shows them."));
    let user = app.store.user(&id).await?.ok_or_else(missing)?;
    app.store.remove_tokens_of(&user.id).await?;
    app.store.add_token(LOCAL_TOKEN, &app.owner_id).await?;
    app.tokens.announce_revocation();
    Ok(StatusCode::NO_CONTENT)
}
