//! Tells the app from previews, and both from names that are not this server's.

use std::collections::HashMap;
use std::net::IpAddr;

use axum::extract::{FromRequestParts, Query};
use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use crate::app::App;
use crate::config::Config;
use crate::error::Error;

pub struct Host {
    pub scheme: &'static str,
    pub name: String,
    /// As the client sees it.
    pub port: u16,
    /// What a preview has before the server's own name.
    pub preview: Option<String>,
}

impl Host {
    /// An unknown name is refused, or any site could point its own at this address and script it.
    pub fn read(config: &Config, headers: &HeaderMap) -> Result<Self, Error> {
        let unknown =
            || Error::Forbidden("This server does not go by that name. Use its own, or set `host` in config.toml.");
        let authority =
            headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok()).ok_or_else(unknown)?;
        let name = authority.host().to_ascii_lowercase();
        let preview = match name.split_once('.') {
            Some((label, rest)) if rest == config.host => Some(label.to_owned()),
            _ if name == config.host
                || name == "localhost"
                || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() =>
            {
                None
            }
            _ => return Err(unknown()),
        };
        let is_secure = headers.get(super::front::FORWARDED_PROTO).is_some_and(|scheme| scheme == "https");
        let (scheme, usual_port) = if is_secure { ("https", 443) } else { ("http", 80) };
        Ok(Self { scheme, port: authority.port_u16().unwrap_or(usual_port), preview, name })
    }

    /// What people type to reach it from elsewhere, if they can.
    pub fn public(config: &Config) -> Option<Self> {
        let url = config.front.url.as_ref();
        let scheme = url.map_or(config.own_scheme(), |url| if url.scheme() == "https" { "https" } else { "http" });
        let port = url.and_then(url::Url::port_or_known_default).or(config.tls.as_ref().map(|_| config.port))?;
        Some(Self { scheme, name: config.host.clone(), port, preview: None })
    }

    pub fn origin(&self) -> String {
        origin(self.scheme, &self.name, self.port)
    }

    fn is_loopback(&self) -> bool {
        let address = self.name.trim_matches(['[', ']']).parse::<IpAddr>();
        self.name == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }

    /// The app's address, for a link that is opened elsewhere.
    pub fn app_url(&self, config: &Config) -> String {
        if self.is_loopback() || config.front.url.is_some() { config.app_url(self.port) } else { self.origin() }
    }
}

/// Only a bounded set of names does, or a stranger could use up the week's certificates.
pub fn deserves_certificate(config: &Config, uri: &Uri) -> Response {
    let name = Query::<HashMap<String, String>>::try_from_uri(uri).ok().and_then(|mut query| query.remove("domain"));
    let name = name.unwrap_or_default().to_ascii_lowercase();
    let is_in_pool = |(label, rest)| rest == config.host && crate::preview::pool_slot(config, label).is_some();
    let is_own = name == config.host || name.split_once('.').is_some_and(is_in_pool);
    if is_own { StatusCode::OK } else { StatusCode::NOT_FOUND }.into_response()
}

/// As a browser spells it.
pub fn origin(scheme: &str, name: &str, port: u16) -> String {
    match (scheme, port) {
        ("http", 80) | ("https", 443) => format!("{scheme}://{name}"),
        _ => format!("{scheme}://{name}:{port}"),
    }
}

impl FromRequestParts<App> for Host {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Error> {
        Self::read(&app.config, &parts.headers)
    }
}
