//! How a preview's public addresses and its worker's own correspond.

use std::sync::Arc;

use axum::http::Uri;
use axum::http::uri::PathAndQuery;

use super::leases::{self, Lease};
use crate::config::Config;
use crate::http::{Host, origin};

/// `/__toyon/port/8000/users` is `/users` on the worker's port 8000. Being one origin, a page and its API need one
/// sign-in, one public port and no CORS.
const PORT_PREFIX: &str = "/__toyon/port/";
const LOOPBACK_NAMES: [&str; 4] = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

/// Where a browser reaches one chat's preview.
pub struct Address {
    pub(super) chat: String,
    pub(super) origin: String,
    /// The app that may frame it.
    pub(super) app_origin: String,
    /// Present if its port or its name is only lent to it.
    pub(super) lease: Option<Arc<Lease>>,
}

/// Where in the worker a request goes.
#[derive(Clone)]
pub struct Target {
    pub port: u16,
    /// The port that the preview's own paths lead to.
    pub shown_port: u16,
    pub path: PathAndQuery,
}

impl Address {
    pub(super) fn by_name(config: &Config, chat: String, scheme: &str, port: u16) -> Self {
        Self {
            origin: origin(scheme, &format!("{chat}.{}", config.host), port),
            app_origin: origin(scheme, &config.host, port),
            chat,
            lease: None,
        }
    }

    pub(super) fn in_pool(config: &Config, host: &Host, lease: Arc<Lease>) -> Self {
        let named = Self::by_name(config, leases::pool_name(config, lease.port), host.scheme, host.port);
        Self { chat: lease.chat.clone(), lease: Some(lease), ..named }
    }

    pub(super) fn by_port(config: &Config, host: &Host, lease: Arc<Lease>) -> Self {
        let is_through_front = config.front.url.is_some() && host.name == config.host;
        Self {
            origin: origin(host.scheme, &host.name, lease.port),
            app_origin: if is_through_front {
                config.app_url(config.port)
            } else {
                origin(host.scheme, &host.name, config.port)
            },
            chat: lease.chat.clone(),
            lease: Some(lease),
        }
    }

    pub(super) fn is_secure(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// What its tickets and cookies are for.
    pub(super) fn audience(&self) -> &str {
        self.lease.as_ref().map_or(&self.chat, |lease| &lease.id)
    }

    /// The public form of a URL on the worker's loopback. Nothing for any other URL.
    pub(super) fn publish(&self, url: &str, shown_port: u16) -> Option<String> {
        let rest = url.strip_prefix("http://").filter(|_| self.path_of(url).is_none())?;
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (_, port) = authority.rsplit_once(':').filter(|(host, _)| LOOPBACK_NAMES.contains(host))?;
        let slash = if path.starts_with('/') { "" } else { "/" };
        Some(format!("{}{}{slash}{path}", self.origin, prefix(port.parse().ok()?, shown_port)))
    }

    /// What follows the origin, if `url` is this preview's.
    pub(super) fn path_of<'a>(&self, url: &'a str) -> Option<&'a str> {
        url.strip_prefix(&self.origin).filter(|path| path.is_empty() || path.starts_with(['/', '?', '#']))
    }
}

fn prefix(port: u16, shown_port: u16) -> String {
    if port == shown_port { String::new() } else { format!("{PORT_PREFIX}{port}") }
}

impl Target {
    pub fn of(uri: &Uri, shown_port: u16) -> Self {
        let path = uri.path_and_query().cloned().unwrap_or(PathAndQuery::from_static("/"));
        let elsewhere = || {
            let rest = path.as_str().strip_prefix(PORT_PREFIX)?;
            let (port, path) = rest.split_at(rest.find('/')?);
            Some((port.parse().ok()?, path.parse().ok()?))
        };
        let (port, path) = elsewhere().unwrap_or((shown_port, path));
        Self { port, shown_port, path }
    }

    /// What this server's paths have before them in public.
    pub fn prefix(&self) -> String {
        prefix(self.port, self.shown_port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_urls_become_the_previews_and_lead_back() {
        let address = Address::by_name(&Config::default(), "c".into(), "http", 1);
        let publish = |url| address.publish(url, 21000).map(|url| url.replace("http://c.toyon.localhost:1", "@"));
        assert_eq!(publish("http://localhost:21000/a?b").unwrap(), "@/a?b");
        assert_eq!(publish("http://[::1]:8000?b").unwrap(), "@/__toyon/port/8000/?b");
        for url in [
            "/a",
            "http://localhost.example:21000/",
            "http://localhost:21000@example/",
            "https://localhost:21000",
            "http://localhost/",
        ] {
            assert_eq!(publish(url), None, "{url}");
        }
        let target = Target::of(&Uri::from_static("/__toyon/port/8000/?b"), 21000);
        assert_eq!((target.port, target.path.as_str()), (8000, "/?b"));
        assert_eq!(Target::of(&Uri::from_static("/__toyon/port/99999/"), 21000).port, 21000);
    }
}
