//! Keeps each preview's cookies to itself, and Toyon's from dev servers.
//!
//! Cookies ignore ports. So a preview that is addressed by port has its chat's id put before its cookies' names,
//! here and by the script in its pages.

use axum::http::HeaderMap;
use axum::http::header::COOKIE;

use super::Address;
use super::address::Target;

/// Every cookie of Toyon's starts with this.
const OWN_PREFIX: &str = "__toyon";

pub fn own_name(address: &Address) -> String {
    address.lease.as_ref().map_or_else(|| OWN_PREFIX.into(), |lease| format!("{OWN_PREFIX}_{}", lease.port))
}

pub fn app_prefix(address: &Address) -> String {
    address.lease.as_ref().map(|lease| format!("{}~", lease.chat)).unwrap_or_default()
}

fn pairs(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers
        .get_all(COOKIE)
        .into_iter()
        .flat_map(|line| line.as_bytes().split(|byte| *byte == b';'))
        .map(<[u8]>::trim_ascii)
}

pub fn values<'a>(headers: &'a HeaderMap, name: &'a str) -> impl Iterator<Item = &'a str> {
    pairs(headers).filter_map(move |pair| str::from_utf8(pair.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?).ok())
}

/// The `Cookie` header that the dev server should see.
pub fn for_dev_server(headers: &HeaderMap, address: &Address) -> Vec<u8> {
    let prefix = app_prefix(address);
    let apps_own = pairs(headers)
        .filter(|pair| !pair.starts_with(OWN_PREFIX.as_bytes()))
        .filter_map(|pair| pair.strip_prefix(prefix.as_bytes()));
    apps_own.collect::<Vec<_>>().join(b"; ".as_slice())
}

/// A dev server's `Set-Cookie` as the browser should see it. Nothing for one that passes for Toyon's.
pub fn for_browser(cookie: &str, address: &Address, target: &Target) -> Option<String> {
    let mut parts = cookie.split(';').map(str::trim);
    let pair = parts.next().filter(|pair| !pair.starts_with(OWN_PREFIX))?;
    // The app thinks that it is on localhost, where browsers take secure cookies without TLS.
    let takes_secure = address.is_secure() || (address.lease.is_none() && address.origin.contains(".localhost"));
    let attributes = parts.filter_map(|attribute| {
        let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
        match name.trim().to_ascii_lowercase().as_str() {
            // It would reach other chats' previews.
            "domain" => None,
            "secure" | "partitioned" if !takes_secure => None,
            "samesite" if !takes_secure && value.eq_ignore_ascii_case("none") => None,
            "path" if value != "/" => Some(format!("Path={}{value}", target.prefix())),
            _ => Some(attribute.into()),
        }
    });
    Some([format!("{}{pair}", app_prefix(address))].into_iter().chain(attributes).collect::<Vec<_>>().join("; "))
}
