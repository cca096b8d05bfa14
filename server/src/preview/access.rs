//! Who may see a preview: the holder of its cookie, from its own pages or from the app.

use std::time::Duration;

use axum::extract::Query;
use axum::http::header::{CACHE_CONTROL, COOKIE, LOCATION, ORIGIN, REFERER, REFERRER_POLICY, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::Deserialize;

use crate::app::App;
use crate::auth::{Action, Actor, Audience};
use crate::error::{Error, Result};

pub const ENTRY_PATH: &str = "/__toyon/enter";
/// Every cookie of Toyon's starts with this.
pub const COOKIE_PREFIX: &str = "__toyon";

const TICKET_LIFETIME: Duration = Duration::from_mins(5);
const COOKIE_LIFETIME: Duration = Duration::from_hours(24);

pub fn entry_url(app: &App, actor: &Actor, chat: &str, port: u16) -> String {
    let ticket = app.tokens.sign(&actor.token, Audience::PreviewTicket(chat), TICKET_LIFETIME);
    format!("{}{ENTRY_PATH}?ticket={ticket}", app.config.preview_origin(chat, port))
}

#[derive(Deserialize)]
struct Entry {
    ticket: String,
}

/// Exchanges a ticket for the cookie.
pub async fn enter(app: &App, chat: &str, uri: &Uri) -> Result<Response> {
    let Query(entry) = Query::<Entry>::try_from_uri(uri).map_err(|_| Error::Unauthenticated)?;
    let actor = Actor::from_token(app, &entry.ticket, Audience::PreviewTicket(chat)).await?;
    let token = app.tokens.sign(&actor.token, Audience::PreviewCookie(chat), COOKIE_LIFETIME);
    let cookies = [
        format!("{COOKIE_PREFIX}={token}; Path=/; HttpOnly; SameSite=Lax"),
        // For the frame of an app that was opened as `localhost`, which is another site.
        format!("{COOKIE_PREFIX}_framed={token}; Path=/; HttpOnly; SameSite=None; Secure; Partitioned"),
    ];
    let headers = [(LOCATION, "/"), (CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer")];
    Ok((StatusCode::SEE_OTHER, headers, AppendHeaders(cookies.map(|cookie| (SET_COOKIE, cookie)))).into_response())
}

pub async fn admit(app: &App, chat: &str, port: u16, request: &Parts) -> Result<Actor> {
    if !is_from_itself(request, &app.config.preview_origin(chat, port), &app.config.host) {
        return Err(Error::Forbidden("A preview answers only its own pages."));
    }
    // A sibling can plant cookies of the same name, so each is tried.
    for (_, token) in cookies(&request.headers).filter(|(name, _)| name.starts_with(COOKIE_PREFIX)).take(8) {
        if let Ok(actor) = Actor::from_token(app, token, Audience::PreviewCookie(chat)).await {
            actor.may(Action::Read)?;
            return Ok(actor);
        }
    }
    Err(Error::Unauthenticated)
}

fn cookies(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    let lines = headers.get_all(COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    lines.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='))
}

/// Previews are all one site to a browser, so it sends one's cookie with another's requests.
fn is_from_itself(request: &Parts, own_origin: &str, host: &str) -> bool {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let origin_of = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
    let own = origin_of(own_origin);
    if let Some(origin) = header(ORIGIN.as_str()) {
        // A page with no referrer policy to speak of posts its own forms as `null`.
        return origin_of(origin) == own || (origin == "null" && header("sec-fetch-site") == Some("same-origin"));
    }
    let referrer = header(REFERER.as_str()).and_then(|referrer| url::Url::parse(referrer).ok());
    let is_sibling = |url: url::Url| {
        Some(url.origin()) != own && url.host_str().is_some_and(|name| name.ends_with(&format!(".{host}")))
    };
    let is_foreign = matches!(header("sec-fetch-site"), Some("same-site" | "cross-site"));
    let is_visit = request.method == Method::GET && header("sec-fetch-mode") == Some("navigate");
    !referrer.is_some_and(is_sibling) && (!is_foreign || is_visit)
}
