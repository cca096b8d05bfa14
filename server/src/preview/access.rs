//! Who may see a preview: the holder of its cookie, from its own pages or from the app.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::Query;
use axum::http::header::{CACHE_CONTROL, LOCATION, REFERRER_POLICY, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{Address, cookies, leases};
use crate::app::App;
use crate::auth::{Action, Actor, Audience};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::http::Host;
use crate::memo::Memo;
use crate::reconciler;
use crate::store::Chat;

pub const ENTRY_PATH: &str = "/__toyon/enter";

const TICKET_LIFETIME: Duration = Duration::from_mins(5);
const COOKIE_LIFETIME: Duration = Duration::from_hours(24);
const RECHECK_AFTER: Duration = Duration::from_mins(1);

/// By cookie. A page makes hundreds of requests, and each need not reach the database.
#[derive(Default)]
pub struct Visitors(Memo<Arc<Visitor>>);

struct Visitor {
    actor: Arc<Actor>,
    audience: String,
    checked: Instant,
    /// Any revocation since then means checking again.
    revocations: u64,
}

/// `framed_by` is the user agent, if the preview is for a frame in a page at `host`.
pub async fn entry_url(app: &App, actor: &Actor, chat: &Chat, host: &Host, framed_by: Option<&str>) -> Result<String> {
    // A frame gets no cookies unless it is the same site as its page, and WebKit takes every name under `localhost`
    // for a site of its own. Another port of the page's own name always works.
    let is_same_site = |browser: &str| {
        let is_webkit = browser.contains("AppleWebKit/") && !browser.contains("Chrome/");
        host.name == app.config.host && !(is_webkit && host.name.ends_with(".localhost"))
    };
    let address = match app.config.previews.wildcard && framed_by.is_none_or(is_same_site) {
        true => Address::by_name(&app.config, chat.id.clone(), host.port),
        false => Address::by_port(&app.config, &host.name, leases::take(app, chat).await?),
    };
    let ticket = app.tokens.sign(&actor.token, Audience::PreviewTicket(address.audience()), TICKET_LIFETIME);
    Ok(format!("{}{ENTRY_PATH}?ticket={ticket}", address.origin))
}

#[derive(Deserialize)]
struct Entry {
    ticket: String,
    /// The route to go on to.
    to: Option<String>,
}

/// Exchanges a ticket for the cookie.
pub async fn enter(app: &App, address: &Address, request: &Parts) -> Result<Response> {
    let Query(entry) = Query::<Entry>::try_from_uri(&request.uri).map_err(|_| Error::Unauthenticated)?;
    let actor = Actor::from_token(app, &entry.ticket, Audience::PreviewTicket(address.audience())).await?;
    // A chat made from a spare may still be catching up with the trunk.
    reconciler::catch_up(app, &address.chat).await?;

    let audience = Audience::PreviewCookie(address.audience());
    let name = cookies::own_name(address);
    let cookie =
        format!("{name}={}; Path=/; HttpOnly; SameSite=Lax", app.tokens.sign(&actor.token, audience, COOKIE_LIFETIME));
    // Resolved as a browser would, so that nothing leads off the preview.
    let route = entry.to.and_then(|to| url::Url::parse(&address.origin).ok()?.join(&to).ok());
    let route = route.as_ref().map(url::Url::as_str).filter(|url| address.path_of(url).is_some()).unwrap_or("/");
    let headers =
        [(LOCATION, route), (CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer"), (SET_COOKIE, &cookie)];
    let mut response = (StatusCode::SEE_OTHER, headers).into_response();
    let is_anothers = |token| app.tokens.verify(token, audience).is_none();
    if address.lease.is_some() && cookies::values(&request.headers, &name).any(is_anothers) {
        // This port has shown another chat, whose files the browser may have kept.
        response.headers_mut().insert("clear-site-data", HeaderValue::from_static("\"cache\", \"storage\""));
    }
    Ok(response)
}

pub async fn admit(app: &App, address: &Address, request: &Parts) -> Result<Arc<Actor>> {
    if !is_from_itself(request, &app.config, address) {
        return Err(Error::Forbidden("A preview answers only its own pages."));
    }
    if address.lease.is_some() && request.headers.contains_key("service-worker") {
        return Err(Error::Forbidden("Service workers are refused here, because this port will show other chats."));
    }
    let name = cookies::own_name(address);
    // A sibling can plant cookies of the same name, so each is tried.
    for token in cookies::values(&request.headers, &name).take(8) {
        if let Some(actor) = recognise(app, address.audience(), token).await {
            actor.may(Action::Read)?;
            address.lease.as_ref().inspect(|lease| lease.touch());
            return Ok(actor);
        }
    }
    Err(Error::Unauthenticated)
}

async fn recognise(app: &App, audience: &str, token: &str) -> Option<Arc<Actor>> {
    let (visitors, revocations) = (&app.previews.visitors.0, app.tokens.revocation_count());
    let is_fresh = |known: &Arc<Visitor>| {
        known.audience == audience && known.revocations == revocations && known.checked.elapsed() < RECHECK_AFTER
    };
    if let Some(known) = visitors.get(token).filter(is_fresh) {
        return Some(known.actor.clone());
    }
    let actor = Arc::new(Box::pin(Actor::from_token(app, token, Audience::PreviewCookie(audience))).await.ok()?);
    visitors.set(
        token,
        Arc::new(Visitor { actor: actor.clone(), audience: audience.into(), checked: Instant::now(), revocations }),
    );
    Some(actor)
}

/// Finishes when the visitor's token is revoked, or the port goes to another chat.
pub fn end_of_visit(app: &App, actor: &Actor, address: &Address) -> impl Future<Output = ()> + use<> {
    let (revoked, lease) = (actor.revoked(app), address.lease.as_ref().map(|lease| lease.ended.clone()));
    async move { lease.unwrap_or_default().run_until_cancelled(revoked).await.unwrap_or_default() }
}

/// Previews are all one site to a browser, so it sends one's cookie with another's requests.
fn is_from_itself(request: &Parts, config: &Config, address: &Address) -> bool {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if let Some(origin) = header("origin") {
        // A page whose policy hides referrers posts its own forms as `null`.
        return origin == address.origin || (origin == "null" && header("sec-fetch-site") == Some("same-origin"));
    }
    let is_preview = |url: url::Url| {
        let is_by_port = url.port().is_some_and(|port| config.preview_ports().contains(&port));
        is_by_port
            || url.host_str().and_then(|name| name.strip_suffix(&config.host)).is_some_and(|label| label.ends_with('.'))
    };
    let from_sibling = header("referer")
        .filter(|url| address.path_of(url).is_none())
        .and_then(|url| url.parse().ok())
        .is_some_and(is_preview);
    let is_foreign = matches!(header("sec-fetch-site"), Some("same-site" | "cross-site"));
    let is_visit = request.method == Method::GET && header("sec-fetch-mode") == Some("navigate");
    !from_sibling && (!is_foreign || is_visit)
}
