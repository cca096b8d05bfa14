//! Traces and metrics. They hold ids, kinds and counts, and never what a person or an agent wrote.
//!
//! Nothing is sent anywhere unless OpenTelemetry's own variables name an endpoint.

mod chats;
mod models;
mod requests;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Histogram, Meter, MeterProvider};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{MetricExporter, SpanExporter};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};

pub use self::chats::Happening;
pub use self::models::ModelCall;
pub use self::requests::observe_request;
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::workers::Workers;

const SECONDS: [f64; 14] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1., 2.5, 5., 15., 60., 300., 900., 3600.];

pub struct Telemetry {
    /// Absent if traces go nowhere.
    tracer: Option<SdkTracer>,
    traces: Option<SdkTracerProvider>,
    metrics: SdkMeterProvider,
    registry: prometheus::Registry,
    requests: Histogram<f64>,
    turns: Histogram<f64>,
    model_calls: Histogram<f64>,
    tokens: Counter<u64>,
    landings: Counter<u64>,
    chats: chats::Chats,
}

impl Telemetry {
    pub fn start(workers: Workers) -> Result<Self> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let is_wanted = |signal: &str| {
            let endpoint = variable(&format!("OTEL_EXPORTER_OTLP_{signal}_ENDPOINT"));
            let is = |name: &str, value| variable(name).is_some_and(|own| own.eq_ignore_ascii_case(value));
            let is_off = is("OTEL_SDK_DISABLED", "true") || is(&format!("OTEL_{signal}_EXPORTER"), "none");
            !is_off && endpoint.or_else(|| variable("OTEL_EXPORTER_OTLP_ENDPOINT")).is_some()
        };
        let resource = Resource::builder()
            .with_service_name(variable("OTEL_SERVICE_NAME").unwrap_or_else(|| "toyon".into()))
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
            .build();
        let advice = "Toyon sends OTLP as http/protobuf. Check the OTEL_EXPORTER_OTLP_ variables";

        let exporter = is_wanted("TRACES").then(|| SpanExporter::builder().with_http().build());
        let traces = exporter.transpose().context(advice)?.map(|exporter| {
            SdkTracerProvider::builder().with_resource(resource.clone()).with_batch_exporter(exporter).build()
        });
        let registry = prometheus::Registry::new();
        let scraped = opentelemetry_prometheus::exporter().with_registry(registry.clone()).build()?;
        let mut metrics = SdkMeterProvider::builder().with_resource(resource).with_reader(scraped);
        if is_wanted("METRICS") {
            metrics = metrics.with_periodic_exporter(MetricExporter::builder().with_http().build().context(advice)?);
        }
        let metrics = metrics.build();
        let meter = metrics.meter("toyon");
        let running = meter.u64_observable_gauge("toyon.workers").with_description("Containers that are running");
        running.with_callback(move |gauge| gauge.observe(workers.all().len() as u64, &[])).build();
        Ok(Self {
            tracer: traces.as_ref().map(|traces| traces.tracer("toyon")),
            requests: durations(&meter, "http.server.request.duration", "API requests, until the answer starts"),
            turns: durations(&meter, "toyon.turn.duration", "Turns"),
            model_calls: durations(&meter, "toyon.model.duration", "Model requests, until the reply ends"),
            tokens: meter.u64_counter("toyon.model.tokens").with_description("Tokens, by kind").build(),
            landings: meter.u64_counter("toyon.landings").with_description("Landings, by outcome").build(),
            chats: Default::default(),
            traces,
            metrics,
            registry,
        })
    }

    /// Sends what is left. It blocks.
    pub fn finish(&self) {
        let _ = (self.traces.as_ref().map(SdkTracerProvider::shutdown), self.metrics.shutdown());
    }
}

fn durations(meter: &Meter, name: &'static str, about: &'static str) -> Histogram<f64> {
    meter.f64_histogram(name).with_unit("s").with_description(about).with_boundaries(SECONDS.into()).build()
}

pub async fn scrape(State(app): State<App>, actor: Actor) -> crate::error::Result<Response> {
    actor.may(Action::Monitor)?;
    let text = prometheus::TextEncoder::new().encode_to_string(&app.telemetry.registry.gather());
    Ok(([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text.map_err(anyhow::Error::new)?).into_response())
}
