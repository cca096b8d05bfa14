//! What changes as a request and its response pass through.

use axum::http::header::{CONTENT_SECURITY_POLICY, COOKIE, HOST, SET_COOKIE, X_FRAME_OPTIONS};
use axum::http::{HeaderMap, HeaderName, HeaderValue};

use super::access::COOKIE_PREFIX;
use crate::config::Config;

pub fn for_dev_server(headers: &mut HeaderMap, port: u16) {
    rewrite(headers, COOKIE, |cookies| without(cookies, |pair| pair.starts_with(COOKIE_PREFIX.as_bytes())));
    if let Some(host) = headers.get(HOST).cloned() {
        headers.insert("x-forwarded-host", host);
    }
    headers.insert("x-forwarded-port", port.into());
    headers.insert("x-forwarded-proto", HeaderValue::from_static("http"));
}

pub fn for_browser(headers: &mut HeaderMap, config: &Config, port: u16) {
    // A cookie with a domain would reach other chats' previews.
    rewrite(headers, SET_COOKIE, |cookie| match cookie.trim_ascii().starts_with(COOKIE_PREFIX.as_bytes()) {
        true => Vec::new(),
        false => {
            let (pair, attributes) =
                cookie.split_at(cookie.iter().position(|byte| *byte == b';').unwrap_or(cookie.len()));
            [pair, &without(attributes, |attribute| starts_with_word(attribute, "domain"))].concat()
        }
    });
    // Whatever the page says about framing, the app may frame it and nothing else may.
    headers.remove(X_FRAME_OPTIONS);
    rewrite(headers, CONTENT_SECURITY_POLICY, |policy| {
        without(policy, |rule| starts_with_word(rule, "frame-ancestors"))
    });
    let ancestors =
        format!("frame-ancestors 'self' {} http://localhost:{port} http://127.0.0.1:{port}", config.app_url(port));
    headers.append(CONTENT_SECURITY_POLICY, ancestors.try_into().expect("a host name and numbers"));
}

/// A value that becomes empty is dropped.
fn rewrite(headers: &mut HeaderMap, name: HeaderName, change: impl Fn(&[u8]) -> Vec<u8>) {
    let changed: Vec<_> = headers.get_all(&name).iter().map(|value| change(value.as_bytes())).collect();
    headers.remove(&name);
    for value in changed.iter().map(|value| value.trim_ascii()).filter(|value| !value.is_empty()) {
        headers.append(&name, HeaderValue::from_bytes(value).expect("part of a valid value"));
    }
}

/// A list separated by semicolons, less its unwanted items.
fn without(list: &[u8], unwanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    list.split(|byte| *byte == b';').filter(|item| !unwanted(item.trim_ascii())).collect::<Vec<_>>().join(&b';')
}

fn starts_with_word(item: &[u8], word: &str) -> bool {
    item.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}
