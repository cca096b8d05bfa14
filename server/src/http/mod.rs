//! The server's port: the API, the web app and previews.

mod api;
mod connections;
pub mod csv;
mod front;
mod host;
pub mod relay;
mod stream;
mod tls;
pub mod web;

use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tower::ServiceExt;
use tower_http::compression::CompressionLayer;

pub use api::openapi;
pub use connections::serve_with;
pub use front::Peer;
pub use host::{Host, origin};
pub use stream::{HEARTBEAT, Transport, accept};
pub use tls::Certificate;

use crate::app::App;
use crate::preview;

/// Caddy asks here before it gets a certificate for a name.
const ASK_PATH: &str = "/tls/ask";

pub async fn serve(app: App, listener: TcpListener) {
    let own_routes = api::router(&app).fallback(web::serve).layer(CompressionLayer::new()).with_state(app.clone());
    let served = app.clone();
    let by_host = move |mut request: Request, peer: Peer| {
        let (app, own_routes) = (app.clone(), own_routes.clone());
        async move {
            match Host::read(&app.config, request.headers()) {
                Ok(host) if preview::is_at(&app.config, &host) => preview::serve_at(&app, host, request).await,
                // A front calls it by any name that reaches it.
                _ if request.uri().path() == ASK_PATH => host::deserves_certificate(&app.config, request.uri()),
                Ok(_) => {
                    request.extensions_mut().insert(peer);
                    own_routes.oneshot(request).await.into_response()
                }
                Err(refusal) => refusal.into_response(),
            }
        }
    };
    serve_with(served, listener, by_host).await;
}

/// What the first bytes say, if they are an image that runs no script.
pub fn media_type(content: &[u8]) -> &'static str {
    match content {
        [0x89, b'P', b'N', b'G', ..] => "image/png",
        [0xff, 0xd8, 0xff, ..] => "image/jpeg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "image/gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
        _ => "application/octet-stream",
    }
}

/// Somebody's file, which must never run as a page of the app's origin.
pub fn download(content: Vec<u8>) -> Response {
    let headers = [
        (CONTENT_TYPE, media_type(&content)),
        (CONTENT_DISPOSITION, "attachment"),
        (CONTENT_SECURITY_POLICY, "sandbox"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, content).into_response()
}
