//! The server's port: the API, the web app and previews.

mod api;
mod host;
pub mod relay;
pub mod web;

use std::convert::Infallible;
use std::time::Duration;

use axum::ServiceExt as _;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures::{FutureExt, Stream, StreamExt};
use tokio::net::TcpListener;
use tower::ServiceExt;

pub use api::openapi;
pub use host::Host;

use crate::app::App;
use crate::preview::{self, Address};

/// Often enough for proxies that cut idle connections, and for clients to notice a dead one.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub async fn serve(app: App, listener: TcpListener) -> std::io::Result<()> {
    let own_routes = api::router().fallback(web::serve).with_state(app.clone());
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

/// Server-sent events from ready-made frames, so that a commit of many events is one write.
pub fn event_stream(
    frames: impl Stream<Item = sqlx::Result<String>> + Send + 'static,
    until: impl Future<Output = ()> + Send + 'static,
) -> Response {
    let heartbeat = || Ok(":\n\n".to_owned());
    let frames = tokio_stream::StreamExt::timeout_repeating(frames, tokio::time::interval(HEARTBEAT));
    let frames = frames.map(move |frame| frame.unwrap_or_else(|_| heartbeat())).take_until(until);
    ([(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-store")], Body::from_stream(frames)).into_response()
}
