//! Passkeys. They are discoverable, so signing in needs no name, and the device must check who holds it.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use passki::{
    AuthenticationCredential, AuthenticationOptions, AuthenticationState, Passki, RegistrationOptions,
    RegistrationState, ResidentKeyRequirement, StoredPasskey, UserVerificationRequirement,
};
use serde_json::json;
use toyon_proto::api::{AuditKind, Passkey, PasskeyAnswer, PasskeyChallenge, SignedIn};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Caller, admit, refuse};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::digest;
use crate::store::{PasskeyRow, now};

const LIFETIME: Duration = Duration::from_mins(5);
const MAX_PER_USER: usize = 20;
const TOO_LATE: &str = "That took too long. Try again.";

pub enum Ceremony {
    /// With the token that began it.
    Create(String, RegistrationState),
    Use(AuthenticationState),
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_passkeys, add_passkey))
        .routes(routes!(start_passkey))
        .routes(routes!(remove_passkey))
        .routes(routes!(start_passkey_sign_in))
        .routes(routes!(sign_in_with_passkey))
}

/// A preview shares the app's domain, and so can ask for its passkeys. Only the app's very origin is accepted.
fn party(host: &Host) -> Passki {
    Passki::new(&host.name, &[host.origin()], "Toyon")
}

fn stored(row: &PasskeyRow) -> StoredPasskey {
    let mut key = StoredPasskey::default();
    key.credential_id = BASE64_URL_SAFE_NO_PAD.decode(&row.id).unwrap_or_default();
    (key.public_key, key.algorithm, key.counter) = (row.public_key.clone(), row.algorithm, row.counter);
    key
}

fn describe(PasskeyRow { id, name, host, created_at, used_at, .. }: PasskeyRow) -> Passkey {
    Passkey { id, name, host, created_at, used_at }
}

fn invalid(error: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("That passkey was not accepted: {error}."))
}

/// List the caller's passkeys
#[utoipa::path(get, path = "/passkeys", responses((status = OK, body = Vec<Passkey>)))]
async fn list_passkeys(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Passkey>>> {
    actor.may(Action::Personalise)?;
    Ok(Json(app.store.passkeys_of(&actor.user.id).await?.into_iter().map(describe).collect()))
}

/// Start making a passkey
#[utoipa::path(post, path = "/passkey-challenges", responses((status = OK, body = PasskeyChallenge)))]
async fn start_passkey(State(app): State<App>, actor: Actor, _: Caller, host: Host) -> Result<Json<PasskeyChallenge>> {
    actor.may(Action::ManageSignIns)?;
    let existing: Vec<_> = app.store.passkeys_of(&actor.user.id).await?.iter().map(stored).collect();
    if existing.len() >= MAX_PER_USER {
        return Err(Error::Conflict(format!("You have {MAX_PER_USER} passkeys. Remove one first.")));
    }
    let mut options = RegistrationOptions::default();
    options.timeout = LIFETIME.as_millis() as u64;
    options.resident_key = ResidentKeyRequirement::Required;
    options.user_verification = UserVerificationRequirement::Required;
    options.exclude_credentials = Some(&existing);
    let (handle, name) = (digest(&actor.user.id), &actor.user.name);
    let (options, state) =
        party(&host).start_passkey_registration(&handle.as_bytes()[..32], name, name, options).map_err(invalid)?;
    let attempt = app.sign_ins.passkeys.add(Ceremony::Create(actor.token, state), LIFETIME)?;
    Ok(Json(PasskeyChallenge { attempt, options: json!(options) }))
}

/// Finish making a passkey
#[utoipa::path(post, path = "/passkeys", responses((status = OK, body = Passkey)))]
async fn add_passkey(
    State(app): State<App>,
    actor: Actor,
    caller: Caller,
    host: Host,
    Json(answer): Json<PasskeyAnswer>,
) -> Result<Json<Passkey>> {
    actor.may(Action::ManageSignIns)?;
    let state = match app.sign_ins.passkeys.take(&answer.attempt) {
        Some(Ceremony::Create(token, state)) if token == actor.token => state,
        _ => return Err(Error::Invalid(TOO_LATE.into())),
    };
    let credential = serde_json::from_value(answer.credential).map_err(invalid)?;
    let key = party(&host).finish_passkey_registration(&credential, &state).map_err(invalid)?;
    let row = PasskeyRow {
        id: BASE64_URL_SAFE_NO_PAD.encode(&key.credential_id),
        user_id: actor.user.id.clone(),
        name: caller.device,
        host: host.name,
        public_key: key.public_key,
        algorithm: key.algorithm,
        counter: key.counter,
        created_at: now(),
        used_at: None,
    };
    if !app.store.add_passkey(&row).await? {
        return Err(Error::Conflict("This server already has that passkey.".into()));
    }
    audit::record(&app, &actor, AuditKind::SignIn, format!("Added a passkey, on {}", row.name)).await?;
    Ok(Json(describe(row)))
}

/// Remove one of the caller's passkeys
#[utoipa::path(delete, path = "/passkeys/{id}", responses((status = NO_CONTENT)))]
async fn remove_passkey(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Personalise)?;
    let key = app.store.passkey(&id).await?.filter(|key| key.user_id == actor.user.id);
    let key = key.ok_or_else(|| Error::NotFound("You have no such passkey.".into()))?;
    app.store.remove_passkey(&id).await?;
    audit::record(&app, &actor, AuditKind::SignIn, format!("Removed the passkey made on {}", key.name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Start signing in with a passkey
#[utoipa::path(post, path = "/sign-in/passkey-challenges", security(()), responses((status = OK, body = PasskeyChallenge)))]
async fn start_passkey_sign_in(State(app): State<App>, _: Caller, host: Host) -> Result<Json<PasskeyChallenge>> {
    let mut options = AuthenticationOptions::default();
    options.timeout = LIFETIME.as_millis() as u64;
    options.user_verification = UserVerificationRequirement::Required;
    let (options, state) = party(&host).start_passkey_authentication(&[], options).map_err(invalid)?;
    Ok(Json(PasskeyChallenge {
        attempt: app.sign_ins.passkeys.add(Ceremony::Use(state), LIFETIME)?,
        options: json!(options),
    }))
}

/// Finish signing in with a passkey
#[utoipa::path(post, path = "/sign-in/passkey", security(()), responses((status = OK, body = SignedIn)))]
async fn sign_in_with_passkey(
    State(app): State<App>,
    caller: Caller,
    host: Host,
    Json(answer): Json<PasskeyAnswer>,
) -> Result<Json<SignedIn>> {
    match verify(&app, &host, answer).await {
        Ok(user) => Ok(Json(admit(&app, &caller, &user, "with a passkey").await?)),
        Err(error) => Err(refuse(&app, &caller, &error.to_string()).await),
    }
}

/// Returns whose it is.
async fn verify(app: &App, host: &Host, answer: PasskeyAnswer) -> Result<String> {
    let Some(Ceremony::Use(state)) = app.sign_ins.passkeys.take(&answer.attempt) else {
        return Err(Error::Invalid(TOO_LATE.into()));
    };
    let credential: AuthenticationCredential = serde_json::from_value(answer.credential).map_err(invalid)?;
    let unknown = || Error::Invalid("This server does not know that passkey. It may have been removed.".into());
    let row = app.store.passkey(&credential.raw_id).await?.filter(|row| row.host == host.name).ok_or_else(unknown)?;
    let used = party(host).finish_passkey_authentication(&credential, &state, &stored(&row)).map_err(invalid)?;
    app.store.note_passkey_use(&row.id, used.counter).await?;
    Ok(row.user_id)
}
