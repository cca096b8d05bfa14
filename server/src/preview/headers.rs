//! What changes as a request and its response pass through.

use axum::http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_CREDENTIALS, CONTENT_SECURITY_POLICY, COOKIE, FORWARDED, HOST, LOCATION,
    ORIGIN, REFERER, SET_COOKIE, X_FRAME_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue};

use super::address::Target;
use super::{Address, cookies, policy};

pub fn for_dev_server(headers: &mut HeaderMap, address: &Address, target: &Target, is_document: bool) {
    match HeaderValue::try_from(cookies::for_dev_server(headers, address)) {
        Ok(cookies) if !cookies.is_empty() => headers.insert(COOKIE, cookies),
        _ => headers.remove(COOKIE),
    };
    for name in [FORWARDED.as_str(), "x-forwarded-host", "x-forwarded-port", "x-forwarded-proto"] {
        headers.remove(name);
    }
    headers.insert(HOST, format!("localhost:{}", target.port).try_into().expect("a name and a number"));
    for name in [ORIGIN, REFERER] {
        rewrite(headers, name, |url| {
            Some(
                address
                    .path_of(url)
                    .map_or_else(|| url.into(), |path| format!("http://localhost:{}{path}", target.shown_port)),
            )
        });
    }
    if is_document {
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    }
}

pub fn for_browser(headers: &mut HeaderMap, address: &Address, target: &Target) {
    rewrite(headers, SET_COOKIE, |cookie| cookies::for_browser(cookie, address, target));
    rewrite(headers, LOCATION, |url| match url.starts_with('/') && !url.starts_with("//") {
        true => Some(target.prefix() + url),
        false => address.publish(url, target.shown_port).or_else(|| Some(url.into())),
    });
    // Nothing else may read a preview with its visitor's cookie, or wipe the app's storage through it.
    headers.remove(ACCESS_CONTROL_ALLOW_CREDENTIALS);
    headers.remove("clear-site-data");
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    // Whatever the page says about framing, the app may frame it and nothing else may.
    headers.remove(X_FRAME_OPTIONS);
    rewrite(headers, CONTENT_SECURITY_POLICY, |text| {
        Some(policy::without_ancestors(text)).filter(|rest| !rest.is_empty())
    });
    let ancestors = format!("frame-ancestors 'self' {}", address.app_origin);
    headers.append(CONTENT_SECURITY_POLICY, ancestors.try_into().expect("parts of a valid Host header"));
}

/// Changes or drops each value of a header.
pub fn rewrite(headers: &mut HeaderMap, name: HeaderName, change: impl Fn(&str) -> Option<String>) {
    let values: Vec<_> =
        headers.get_all(&name).iter().map(|value| change(&String::from_utf8_lossy(value.as_bytes()))).collect();
    if !values.is_empty() {
        headers.remove(&name);
        headers.extend(values.into_iter().filter_map(|value| Some((name.clone(), value?.try_into().ok()?))));
    }
}
