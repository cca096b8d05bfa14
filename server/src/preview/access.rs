//! Who may see a preview: the holder of its cookie, from its own pages or from the app.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Query;
use axum::http::header::{CACHE_CONTROL, LOCATION, REFERRER_POLICY, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::TryFutureExt;
use serde::Deserialize;

use super::{Address, cookies, leases, links};
use crate::app::App;
use crate::auth::streams::{self, Checked};
use crate::auth::{Action, Actor, Audience};
use crate::config::{Config, PreviewsBy};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::memo::Memo;
use crate::store::{Chat, in_time, now};
use crate::{chats, reconciler};

pub const ENTRY_PATH: &str = "/__toyon/enter";

const TICKET_LIFETIME: Duration = Duration::from_mins(5);
const COOKIE_LIFETIME: Duration = Duration::from_hours(24);
const RECHECK_AFTER: Duration = Duration::from_mins(1);

/// By cookie. A page makes hundreds of requests, and each need not reach the database.
#[derive(Default)]
pub struct Visitors(Memo<Arc<Visitor>>);

pub struct Visitor {
    /// What its cookie rests on: a token's id, or a link's after `links::PREFIX`.
    pass: String,
    audience: String,
    pub can_drive: bool,
    checked: Checked,
}

/// Until when `pass` opens the preview of `chat`, if nothing changes, and whether its holder can drive that.
async fn check(app: App, pass: String, chat: String) -> Result<(i64, bool)> {
    if let Some(link) = pass.strip_prefix(links::PREFIX) {
        return Ok((links::check(&app, link, &chat).await?, false));
    }
    let actor = Actor::holding_token(&app, &pass).await?;
    Ok((actor.expires_at(), actor.can(Action::Drive(&chats::to_read(&app, &actor, &chat).await?))))
}

/// `framed_by` is the user agent, if the preview is for a frame in a page at `host`.
pub async fn entry_url(app: &App, pass: &str, chat: &Chat, host: &Host, framed_by: Option<&str>) -> Result<String> {
    // A frame gets no cookies unless it is the same site as its page, and WebKit takes every name under `localhost`
    // for a site of its own. Another port of the page's own name always works.
    let is_same_site = |browser: &str| {
        let is_webkit = browser.contains("AppleWebKit/") && !browser.contains("Chrome/");
        host.name == app.config.host && !(is_webkit && host.name.ends_with(".localhost"))
    };
    let config = &app.config;
    // A link that leaves this machine goes by the server's public name, however it was asked for.
    let public = Host::public(config).filter(|_| framed_by.is_none() || leases::front_has_ports(config));
    let host = public.as_ref().unwrap_or(host);
    let address = match (config.previews.by, framed_by.is_none_or(is_same_site)) {
        (PreviewsBy::Name, true) => Address::by_name(config, chat.id.clone(), host.scheme, host.port),
        (PreviewsBy::Pool, true) => Address::in_pool(config, host, leases::take(app, chat).await?),
        _ => Address::by_port(config, host, leases::take(app, chat).await?),
    };
    let ticket = app.tokens.sign(pass, Audience::PreviewTicket(address.audience()), TICKET_LIFETIME);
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
    let pass =
        app.tokens.verify(&entry.ticket, Audience::PreviewTicket(address.audience())).ok_or(Error::Unauthenticated)?;
    check(app.clone(), pass.clone(), address.chat.clone()).await?;
    // A chat made from a spare may still be catching up with the trunk.
    reconciler::catch_up(app, &address.chat).await?;

    let audience = Audience::PreviewCookie(address.audience());
    let name = cookies::own_name(address);
    let (value, secure) =
        (app.tokens.sign(&pass, audience, COOKIE_LIFETIME), if address.is_secure() { "; Secure" } else { "" });
    let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}");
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

pub async fn admit(app: &App, address: &Address, request: &Parts) -> Result<Arc<Visitor>> {
    if !is_from_itself(request, &app.config, address) {
        return Err(Error::Forbidden("A preview answers only its own pages."));
    }
    if address.lease.is_some() && request.headers.contains_key("service-worker") {
        return Err(Error::Forbidden("Service workers are refused here, because this port will show other chats."));
    }
    let name = cookies::own_name(address);
    // A sibling can plant cookies of the same name, so each is tried.
    for token in cookies::values(&request.headers, &name).take(8) {
        if let Some(visitor) = recognise(app, address, token).await {
            address.lease.as_ref().inspect(|lease| lease.touch());
            return Ok(visitor);
        }
    }
    Err(Error::Unauthenticated)
}

async fn recognise(app: &App, address: &Address, token: &str) -> Option<Arc<Visitor>> {
    let (visitors, audience, changes) = (&app.previews.visitors.0, address.audience(), app.streams.change_count());
    let is_fresh = |known: &Arc<Visitor>| {
        known.audience == audience && known.checked.changes == changes && now() < known.checked.until
    };
    if let Some(known) = visitors.get(token).filter(is_fresh) {
        return Some(known);
    }
    let pass = app.tokens.verify(token, Audience::PreviewCookie(audience))?;
    let (until, can_drive) = Box::pin(check(app.clone(), pass.clone(), address.chat.clone())).await.ok()?;
    let checked = Checked { until: until.min(in_time(RECHECK_AFTER)), changes };
    let visitor = Arc::new(Visitor { pass, audience: audience.into(), can_drive, checked });
    visitors.set(token, visitor.clone());
    Some(visitor)
}

/// Finishes when the visitor may no longer see it, or the port goes to another chat.
pub fn end_of_visit(app: &App, visitor: &Visitor, address: &Address) -> impl Future<Output = ()> + use<> {
    let (pass, chat) = (visitor.pass.clone(), address.chat.clone());
    let refused = streams::until_refused(app, visitor.checked, move |app| {
        check(app, pass.clone(), chat.clone()).map_ok(|(until, _)| until)
    });
    let lease = address.lease.as_ref().map(|lease| lease.ended.clone());
    async move { lease.unwrap_or_default().run_until_cancelled(refused).await.unwrap_or_default() }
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
