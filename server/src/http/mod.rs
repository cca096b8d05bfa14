//! The server's port: the API, the web app and previews.

mod api;
pub mod csv;
mod front;
mod host;
pub mod relay;
mod stream;
pub mod web;

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use futures::FutureExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tower::ServiceExt;
use tower_http::compression::CompressionLayer;

pub use api::openapi;
pub use front::Peer;
pub use host::{Host, origin};
pub use stream::{HEARTBEAT, Transport, accept};

use crate::app::App;
use crate::preview::{self, Address};

/// For a request's head, and so for an idle connection. A front keeps its own for up to two minutes, and must close first.
const HEAD_LIMIT: Duration = Duration::from_secs(150);

pub async fn serve(app: App, listener: TcpListener) {
    let own_routes = api::router().fallback(web::serve).layer(CompressionLayer::new()).with_state(app.clone());
    let served = app.clone();
    let by_host = move |mut request: Request, peer: Peer| {
        let (app, own_routes) = (app.clone(), own_routes.clone());
        async move {
            match Host::read(&app.config, request.headers()) {
                Ok(Host { preview: Some(chat), scheme, port, .. }) => {
                    preview::serve(&app, Address::by_name(&app.config, chat, scheme, port), request).await
                }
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

pub async fn serve_with<F>(
    app: App,
    mut listener: TcpListener,
    answer: impl Fn(Request, Peer) -> F + Clone + Send + 'static,
) where
    F: Future<Output = Response> + Send + 'static,
{
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_LIMIT);
    loop {
        let (stream, sender) = Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        let (app, answer, http) = (app.clone(), answer.clone(), http.clone());
        let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
            let peer = front::peer(&app.config.front, sender.ip(), request.headers_mut());
            answer(request.map(Body::new), peer).map(Ok::<_, Infallible>)
        });
        tokio::spawn(async move { http.serve_connection(TokioIo::new(stream), service).with_upgrades().await });
    }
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
