//! The server's port: the API, the web app and previews.

mod api;
mod host;
pub mod relay;
mod stream;
pub mod web;

use std::convert::Infallible;

use axum::ServiceExt as _;
use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures::FutureExt;
use tokio::net::TcpListener;
use tower::ServiceExt;
use tower_http::compression::CompressionLayer;

pub use api::openapi;
pub use host::Host;
pub use stream::{HEARTBEAT, Transport, accept};

use crate::app::App;
use crate::preview::{self, Address};

pub async fn serve(app: App, listener: TcpListener) -> std::io::Result<()> {
    let own_routes = api::router().fallback(web::serve).layer(CompressionLayer::new()).with_state(app.clone());
    let by_host = move |request: Request| {
        let (app, own_routes) = (app.clone(), own_routes.clone());
        async move {
            match Host::read(&app.config, request.headers()) {
                Ok(Host { preview: Some(chat), port, .. }) => {
                    preview::serve(&app, Address::by_name(&app.config, chat, port), request).await
                }
                Ok(_) => own_routes.oneshot(request).await.into_response(),
                Err(refusal) => refusal.into_response(),
            }
        }
    };
    serve_with(listener, by_host).await
}

pub async fn serve_with<F>(
    listener: TcpListener,
    answer: impl Fn(Request) -> F + Clone + Send + 'static,
) -> std::io::Result<()>
where
    F: Future<Output = Response> + Send + 'static,
{
    let service = tower::service_fn(move |request| answer(request).map(Ok::<_, Infallible>));
    axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), service.into_make_service()).await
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
