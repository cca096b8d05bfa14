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
        Ok(Self { port: authority.port_u16().unwrap_or(80), preview, name })
    }

    pub fn origin(&self) -> String {
        format!("http://{}:{}", self.name, self.port)
    }
}

impl FromRequestParts<App> for Host {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Error> {
        Self::read(&app.config, &parts.headers)
    }
}
