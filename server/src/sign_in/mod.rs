//! The ways in. None has a password, and each ends in a token for one device.

mod caller;
mod devices;
mod invitations;
mod links;
mod oidc;
mod pairing;
mod passkeys;
mod pending;

use std::time::Duration;

use toyon_proto::api::{AuditKind, SignedIn, User};
use utoipa_axum::router::OpenApiRouter;

pub use self::caller::Caller;
pub use self::links::link;
use self::pending::Pending;
use crate::app::App;
use crate::auth::{Actor, Audience, LOCAL_TOKEN};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::store::{TokenRow, in_time, now};
use crate::{audit, config};

/// A token's row says when it ends.
const SIGNED_FOR: Duration = Duration::from_hours(20 * 365 * 24);
const DAY: u64 = 24 * 60 * 60;

/// Sign-ins that are under way. A restart ends them.
pub struct SignIns {
    limiter: caller::Limiter,
    pairings: Pending<pairing::Shared>,
    passkeys: Pending<passkeys::Ceremony>,
    visits: Pending<oidc::Visit>,
}

impl SignIns {
    pub fn new(settings: &config::SignIn) -> Self {
        let (pairings, passkeys, visits) = Default::default();
        Self { limiter: caller::limiter(settings.per_minute), pairings, passkeys, visits }
    }
}

pub fn routes() -> OpenApiRouter<App> {
    let ways = [links::routes(), invitations::routes(), pairing::routes(), passkeys::routes(), oidc::routes()];
    ways.into_iter().fold(devices::routes(), OpenApiRouter::merge)
}

fn device(user: &str, name: &str, expires_at: i64) -> TokenRow {
    let (id, user_id, name) = (new_id(), user.into(), name.into());
    TokenRow { id, user_id, name, scope: None, project_id: None, created_at: now(), used_at: None, expires_at }
}

async fn issue(app: &App, token: &TokenRow) -> Result<String> {
    app.store.add_token(token).await?;
    Ok(app.tokens.sign(&token.id, Audience::Api, SIGNED_FOR))
}

pub async fn local_token(app: &App) -> Result<String> {
    issue(app, &TokenRow { id: LOCAL_TOKEN.into(), ..device(&app.owner_id, "The server's shell", i64::MAX) }).await
}

pub async fn device_token(app: &App, user: User, name: &str) -> Result<SignedIn> {
    Ok(SignedIn { token: issue(app, &device(&user.id, name, in_time(app.config.sign_in.lifetime))).await?, user })
}

/// `how` ends the sentence "Signed in ...".
async fn admit(app: &App, caller: &Caller, user: &str, how: &str) -> Result<SignedIn> {
    let Ok(actor) = Actor::on_behalf_of(app, user).await else {
        return Err(refuse(app, caller, "Your account here was removed. Ask an admin.").await);
    };
    let text = format!("Signed in {how}, on {}", caller.device);
    audit::record_from(app, caller.address, Some(actor.person()), AuditKind::SignIn, text).await?;
    device_token(app, actor.user, &caller.device).await
}

async fn refuse(app: &App, caller: &Caller, reason: &str) -> Error {
    let text = format!("On {}: {reason}", caller.device);
    let recorded = audit::record_from(app, caller.address, None, AuditKind::SignInFailed, text).await;
    recorded.err().unwrap_or_else(|| Error::Invalid(reason.into()))
}

/// When something ends that was asked to last `seconds`.
pub fn expiry(seconds: Option<u64>, usual_days: u64, most_days: u64) -> Result<i64> {
    match seconds.unwrap_or(usual_days * DAY) {
        seconds if (1..=most_days * DAY).contains(&seconds) => Ok(in_time(Duration::from_secs(seconds))),
        _ => Err(Error::Invalid(format!("That can last from a second to {most_days} days."))),
    }
}
