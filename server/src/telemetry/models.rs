use std::sync::Arc;
use std::time::Instant;

use axum::http::StatusCode;
use opentelemetry::trace::{SpanBuilder, SpanKind, TraceContextExt};
use opentelemetry::{Context, KeyValue};

use super::{Telemetry, chats};
use crate::store::Tokens;

/// A request to a provider. It is recorded when it is dropped, so one that is cut counts too.
pub struct ModelCall {
    telemetry: Arc<Telemetry>,
    span: Context,
    started: Instant,
    provider: &'static str,
    /// Absent if the provider did not answer, or its answer paused the chat.
    pub status: Option<StatusCode>,
    tokens: Tokens,
}

impl ModelCall {
    pub fn start(telemetry: &Arc<Telemetry>, chat: &str, provider: &'static str, model: &str) -> Self {
        let span = telemetry.span(&telemetry.turn_of(chat), || {
            let model = toyon_proto::text::one_line(model, 80);
            let facts = [KeyValue::new("gen_ai.provider.name", provider), KeyValue::new("gen_ai.request.model", model)];
            SpanBuilder::from_name("model call").with_kind(SpanKind::Client).with_attributes(facts)
        });
        let (status, tokens) = Default::default();
        Self { telemetry: telemetry.clone(), span, started: Instant::now(), provider, status, tokens }
    }

    /// All of them so far. A refusal uses none.
    pub fn count(&mut self, tokens: Tokens) {
        if self.status.is_some_and(|status| status.is_success()) {
            self.tokens = tokens;
        }
    }
}

impl Drop for ModelCall {
    fn drop(&mut self) {
        let Tokens { input, cache_read, cache_write, output } = self.tokens;
        let provider = KeyValue::new("provider", self.provider);
        for (kind, count) in
            [("input", input), ("cache_read", cache_read), ("cache_write", cache_write), ("output", output)]
        {
            self.telemetry.tokens.add(count, &[provider.clone(), KeyValue::new("kind", kind)]);
        }
        self.span.span().set_attributes([
            KeyValue::new("gen_ai.usage.input_tokens", (input + cache_read + cache_write) as i64),
            KeyValue::new("gen_ai.usage.output_tokens", output as i64),
        ]);
        let outcome = self.status.map_or("error".into(), |status| status.as_str().to_owned());
        let facts = [provider, KeyValue::new("outcome", outcome.clone())];
        self.telemetry.model_calls.record(self.started.elapsed().as_secs_f64(), &facts);
        chats::end(&self.span, outcome, !self.status.is_some_and(|status| status.is_success()));
    }
}
