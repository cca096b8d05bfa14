//! Responses that stay open.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};

/// Often enough for proxies that cut idle connections, and for clients to notice a dead one.
pub const HEARTBEAT: Duration = Duration::from_secs(15);

const MAX_INCOMING_BYTES: usize = 1 << 20;

/// A browser has six HTTP/1.1 connections for all its tabs, and WebSockets do not count towards them. So any
/// stream of server-sent events can also be opened as a WebSocket, whose messages hold the same text.
pub struct Transport(Option<WebSocketUpgrade>);

impl<S: Send + Sync> FromRequestParts<S> for Transport {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        Ok(Self(WebSocketUpgrade::from_request_parts(parts, state).await.ok()))
    }
}

impl Transport {
    /// From ready-made frames, so that a commit of many events is one write.
    pub fn event_stream(
        self,
        frames: impl Stream<Item = sqlx::Result<String>> + Send + 'static,
        until: impl Future<Output = ()> + Send + 'static,
    ) -> Response {
        let heartbeat = || Ok(":\n\n".to_owned());
        let frames = tokio_stream::StreamExt::timeout_repeating(frames, tokio::time::interval(HEARTBEAT));
        let frames = frames.map(move |frame| frame.unwrap_or_else(|_| heartbeat())).take_until(until);
        let Some(upgrade) = self.0 else {
            let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-store")];
            return (headers, Body::from_stream(frames)).into_response();
        };
        accept(upgrade, async |socket| {
            let (outgoing, incoming) = socket.split();
            tokio::select! {
                _ = frames.map(|frame| frame.map(Message::text).map_err(axum::Error::new)).forward(outgoing) => {}
                // Reading is what answers a close.
                _ = incoming.count() => {}
            }
        })
    }
}

pub fn accept<F>(upgrade: WebSocketUpgrade, serve: impl FnOnce(WebSocket) -> F + Send + 'static) -> Response
where
    F: Future<Output = ()> + Send + 'static,
{
    let upgrade = upgrade.protocols(["toyon"]).read_buffer_size(4 << 10);
    upgrade.max_message_size(MAX_INCOMING_BYTES).max_frame_size(MAX_INCOMING_BYTES).on_upgrade(serve)
}
