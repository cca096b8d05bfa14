//! Rewrites a page as it streams past: Toyon's script goes in first, and `localhost` links become the preview's.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder};
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{
    ACCEPT, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, LAST_MODIFIED,
};
use axum::http::{Method, StatusCode};
use axum::response::Response;
use futures::{StreamExt, TryStreamExt};
use lol_html::html_content::ContentType;
use lol_html::send::{Element, HtmlRewriter, Settings};
use lol_html::{MemorySettings, element};
use tokio::io::AsyncRead;
use tokio_util::io::{ReaderStream, StreamReader};

use super::address::Target;
use super::{Address, SCRIPT_PATH, cookies, headers, policy};
use crate::ids::new_secret;

const URL_ATTRIBUTES: [&str; 4] = ["href", "src", "action", "formaction"];
/// The longest single tag, such as an image with its data inline.
const MAX_TAG_BYTES: usize = 32 << 20;

/// Whether a browser is asking for a page to show.
pub fn is_wanted(request: &Request) -> bool {
    let header = |name: &str| request.headers().get(name).and_then(|value| value.to_str().ok());
    // Browsers send `Sec-Fetch-Dest` only to secure origins.
    let is_for_show = match header("sec-fetch-dest") {
        Some(destination) => ["document", "iframe", "frame"].contains(&destination),
        None => header(ACCEPT.as_str()).is_some_and(|kinds| kinds.starts_with("text/html")),
    };
    is_for_show && request.method() != Method::HEAD
}

pub fn rewrite(response: Response, address: Address, target: Target) -> Response {
    let (mut head, body) = response.into_parts();
    let header =
        |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_ascii_lowercase();
    let is_whole =
        ![StatusCode::PARTIAL_CONTENT, StatusCode::NO_CONTENT, StatusCode::NOT_MODIFIED].contains(&head.status);
    let reader = |body: Body| StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    // Some servers compress whatever they are asked.
    let html: Pin<Box<dyn AsyncRead + Send>> = match header(CONTENT_ENCODING).as_str() {
        _ if !is_whole || !header(CONTENT_TYPE).starts_with("text/html") => return Response::from_parts(head, body),
        "" | "identity" => Box::pin(reader(body)),
        "gzip" => Box::pin(GzipDecoder::new(reader(body))),
        "deflate" => Box::pin(ZlibDecoder::new(reader(body))),
        "br" => Box::pin(BrotliDecoder::new(reader(body))),
        _ => return Response::from_parts(head, body),
    };
    for name in [CONTENT_ENCODING, CONTENT_LENGTH, ETAG, LAST_MODIFIED] {
        head.headers.remove(name);
    }
    let (nonce, url) = (new_secret(), format!("{}{SCRIPT_PATH}", address.origin));
    headers::rewrite(&mut head.headers, CONTENT_SECURITY_POLICY, |text| Some(policy::admitting(text, &url, &nonce)));
    let (port, prefix, app) = (target.shown_port, cookies::app_prefix(&address), &address.app_origin);
    let mut script = Some(format!(
        r#"<script src="{SCRIPT_PATH}" nonce="{nonce}" data-port="{port}" data-cookies="{prefix}" data-app="{app}"></script>"#
    ));

    let visit = move |element: &mut Element| {
        match script.take_if(|_| element.tag_name() != "html") {
            Some(script) if element.tag_name() == "head" => element.prepend(&script, ContentType::Html),
            Some(script) => element.before(&script, ContentType::Html),
            None => {}
        }
        for name in URL_ATTRIBUTES {
            if let Some(public) = element.get_attribute(name).and_then(|url| address.publish(&url, port)) {
                element.set_attribute(name, &public)?;
            }
        }
        Ok(())
    };
    let settings = Settings::new_send()
        .append_element_content_handler(element!("*", visit))
        .with_memory_settings(MemorySettings::new().with_max_allowed_memory_usage(MAX_TAG_BYTES))
        .with_strict(false);
    let output = Arc::new(Mutex::new(Vec::new()));
    let sink = output.clone();
    let mut rewriter =
        HtmlRewriter::new(settings, move |bytes: &[u8]| sink.lock().expect("never poisoned").extend(bytes));
    let take_output = move || std::mem::take(&mut *output.lock().expect("never poisoned"));
    let chunks = async_stream::try_stream! {
        let mut input = ReaderStream::with_capacity(html, 32 << 10);
        while let Some(chunk) = input.next().await {
            rewriter.write(&chunk?).map_err(io::Error::other)?;
            yield take_output();
        }
        rewriter.end().map_err(io::Error::other)?;
        yield take_output();
    };
    Response::from_parts(head, Body::from_stream(chunks.map(|chunk: io::Result<Vec<u8>>| chunk)))
}
