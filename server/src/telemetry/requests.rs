use std::collections::HashMap;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use opentelemetry::context::FutureExt;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanBuilder, SpanKind, Status, TraceContextExt};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;

use super::Telemetry;
use crate::app::App;

impl Telemetry {
    /// It ends when its last copy is dropped.
    pub(super) fn span(&self, parent: &Context, span: impl FnOnce() -> SpanBuilder) -> Context {
        let start = |tracer| Context::new().with_span(span().start_with_context(tracer, parent));
        self.tracer.as_ref().map(start).unwrap_or_default()
    }
}

/// By its route: a path or a query may hold a file's name or a search.
pub async fn observe_request(State(app): State<App>, route: MatchedPath, request: Request, next: Next) -> Response {
    let known = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    let method = if known.contains(request.method()) { request.method().to_string() } else { "_OTHER".into() };
    let parent = request.headers().get("traceparent").and_then(|value| value.to_str().ok());
    let parent = parent.map(|value| HashMap::from([("traceparent".to_owned(), value.to_owned())]));
    let parent = parent.map(|headers| TraceContextPropagator::new().extract(&headers)).unwrap_or_default();
    let name = || SpanBuilder::from_name(format!("{method} {}", route.as_str())).with_kind(SpanKind::Server);
    let (started, context) = (Instant::now(), app.telemetry.span(&parent, name));

    let response = next.run(request).with_context(context.clone()).await;
    let facts = [
        KeyValue::new("http.request.method", method),
        KeyValue::new("http.route", route.as_str().to_owned()),
        KeyValue::new("http.response.status_code", i64::from(response.status().as_u16())),
    ];
    app.telemetry.requests.record(started.elapsed().as_secs_f64(), &facts);
    context.span().set_attributes(facts);
    if response.status().is_server_error() {
        context.span().set_status(Status::error(""));
    }
    context.span().end();
    response
}
