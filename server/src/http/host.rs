//! Tells the app from previews, and both from names that are not this server's.

use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::uri::Authority;

use crate::app::App;
use crate::config::Config;
use crate::error::Error;

pub struct Host {
    pub scheme: &'static str,
    pub name: String,
    /// As the client sees it.
    pub port: u16,
    /// The chat whose preview this is. Absent for the app.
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
