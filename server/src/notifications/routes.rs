use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use toyon_proto::api::{AuditKind, Delivery, Notification, NotificationKind, Notifications, PushSubscription, Webhook};
use url::Url;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Pusher, deliver, push};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::store::Subscription;
use crate::{audit, gateway};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_notifications))
        .routes(routes!(subscribe, unsubscribe))
        .routes(routes!(set_webhook, remove_webhook))
        .routes(routes!(test_notifications))
}

/// Show how the caller is notified
#[utoipa::path(get, path = "/notifications", responses((status = OK, body = Notifications)))]
async fn show_notifications(State(app): State<App>, actor: Actor) -> Result<Json<Notifications>> {
    actor.may(Action::Personalise)?;
    let own = app.store.subscriptions(&actor.user.id).await?.into_iter().find(|device| device.token_id == actor.token);
    Ok(Json(Notifications {
        push_key: Pusher::of(&app).await?.public_key(),
        push_endpoint: own.map(|device| device.endpoint),
        webhook: app.store.webhook(&actor.user.id).await?.map(|(webhook, _)| webhook),
    }))
}

/// Only those who can own a chat have anything to be told.
async fn check_destination(app: &App, actor: &Actor, url: &str) -> Result<()> {
    actor.may(Action::Equip)?;
    let url = Url::parse(url).ok().filter(|parsed| url.len() <= 2048 && ["http", "https"].contains(&parsed.scheme()));
    let url = url.ok_or_else(|| Error::Invalid("Give a whole address, which starts with https://.".into()))?;
    gateway::fence::addresses(app, &url).await.map(drop).map_err(|error| Error::Invalid(format!("{error:#}")))
}

/// Push to this device, for as long as the caller's token lasts
#[utoipa::path(put, path = "/notifications/push", responses((status = NO_CONTENT)))]
async fn subscribe(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Json(new): Json<PushSubscription>,
) -> Result<StatusCode> {
    check_destination(&app, &actor, &new.endpoint).await?;
    let decode = |key: &str| BASE64_URL_SAFE_NO_PAD.decode(key.trim_end_matches('=')).unwrap_or_default();
    let (public_key, auth_secret) = (decode(&new.keys.p256dh), decode(&new.keys.auth));
    let device =
        Subscription { token_id: actor.token, endpoint: new.endpoint, public_key, auth_secret, host: host.name };
    if device.public_key.len() != 65 || device.auth_secret.len() != 16 || push::encrypt(&device, b"").is_err() {
        return Err(Error::Invalid("Those are not a push subscription's keys.".into()));
    }
    app.store.subscribe(&device).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop pushing to this device
#[utoipa::path(delete, path = "/notifications/push", responses((status = NO_CONTENT)))]
async fn unsubscribe(State(app): State<App>, actor: Actor) -> Result<StatusCode> {
    actor.may(Action::Personalise)?;
    app.store.unsubscribe(&actor.token, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set the caller's webhook
#[utoipa::path(put, path = "/notifications/webhook", responses((status = NO_CONTENT)))]
async fn set_webhook(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Json(webhook): Json<Webhook>,
) -> Result<StatusCode> {
    check_destination(&app, &actor, &webhook.url).await?;
    audit::record(&app, &actor, AuditKind::Secret, "Set their webhook for notifications".into()).await?;
    app.store.set_webhook(&actor.user.id, &webhook, &host.origin()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove the caller's webhook
#[utoipa::path(delete, path = "/notifications/webhook", responses((status = NO_CONTENT)))]
async fn remove_webhook(State(app): State<App>, actor: Actor) -> Result<StatusCode> {
    actor.may(Action::Personalise)?;
    app.store.remove_webhook(&actor.user.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send a test to each of the caller's devices, and their webhook
#[utoipa::path(post, path = "/notifications/test", responses((status = OK, body = Vec<Delivery>)))]
async fn test_notifications(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Delivery>>> {
    actor.may(Action::Personalise)?;
    let (title, body) = ("Toyon".into(), "You will be told here when a chat asks, finishes or fails.".into());
    let test = Notification { kind: NotificationKind::Test, chat: None, title, body, url: "/".into() };
    Ok(Json(deliver::to_user(&app, &actor.user.id, &test, 1).await?))
}
