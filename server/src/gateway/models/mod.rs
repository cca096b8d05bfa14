//! Adds the real key to an agent's model requests, and counts what they cost. Agents only ever hold a placeholder.

mod request;
mod trouble;
mod upstream;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::UnixStream;
use tokio::sync::OnceCell;
use toyon_proto::api::{Access, Slot};
use toyon_proto::event::{Pause, PauseReason};
use toyon_proto::layout::MCP_PATH;
use toyon_proto::link::MAX_MODEL_REQUEST_BYTES;

use self::trouble::{Trouble, refusal};
use self::upstream::Call;
use crate::accounts::providers;
use crate::app::App;
use crate::spend::{Meter, Tab};
use crate::store::Role;
use crate::telemetry::ModelCall;
use crate::workers::Worker;
use crate::{agents, mcp};

pub const PLACEHOLDER_KEY: &str = "toyon-placeholder";

#[derive(Default)]
pub struct Models(OnceCell<reqwest::Client>);

impl Models {
    pub async fn client(&self) -> reqwest::Result<&reqwest::Client> {
        // A redirect would take the key elsewhere.
        let client = || reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let build =
            async || client().connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_mins(15)).build();
        self.0.get_or_try_init(build).await
    }
}

pub async fn serve(app: App, worker: Arc<Worker>, chat: &str, stream: UnixStream) -> anyhow::Result<()> {
    let service = hyper::service::service_fn(|request: Request<Incoming>| async {
        if request.uri().path() == MCP_PATH {
            return Ok(mcp::serve(&app, chat, request).await);
        }
        Ok::<_, Infallible>(match forward(&app, &worker, chat, request).await {
            Ok(response) => response,
            Err(trouble) => trouble.report(&app, &worker).await,
        })
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}

async fn forward(app: &App, worker: &Arc<Worker>, chat: &str, request: Request<Incoming>) -> Result<Response, Trouble> {
    let route = providers::ALL.iter().find_map(|provider| {
        let gateway = provider.gateway.as_ref()?;
        let wanted = request.uri().path().strip_prefix(gateway.prefix)?;
        Some((provider, *gateway.api.paths().iter().find(|path| **path == wanted)?))
    });
    let Some((provider, path)) = route.filter(|_| request.method() == Method::POST) else {
        return Ok(refusal(StatusCode::NOT_FOUND, "Toyon's gateway passes on inference requests only."));
    };
    let (head, body) = request.into_parts();
    let (chat, body) =
        tokio::join!(app.store.known_chat(chat), axum::body::to_bytes(Body::new(body), MAX_MODEL_REQUEST_BYTES));
    let chat = chat?;
    let Ok(body) = body else {
        return Ok(refusal(StatusCode::PAYLOAD_TOO_LARGE, "A model request can be up to 64 MB."));
    };
    if chat.role != Role::Chat || !chat.owner_works {
        return Ok(refusal(StatusCode::FORBIDDEN, "Only a person's chat can use a model."));
    }
    if !agents::may_use(app, &chat.agent, provider) {
        return Ok(refusal(StatusCode::FORBIDDEN, "This chat's agent does not use that provider."));
    }
    if let Some(paused) = &chat.status.paused {
        return Err(Trouble::Pause(paused.pause.clone()));
    }
    // An agent that was started for a key goes on with one, since a plan's requests differ.
    let takes_plan = agents::takes_plan(&chat.agent, provider) && !head.headers.contains_key("x-api-key");
    let Some((place, account)) = app.accounts.usable(&chat.owner_id, provider, takes_plan).next() else {
        let text = format!("{} has no key for {}. Sign in, and this chat goes on.", chat.owner_name, provider.name);
        return Err(Trouble::Pause(Pause::new(PauseReason::SignIn, text)));
    };
    let is_restricted = app.store.project_of(&chat).await?.outbound.access != Access::Public;
    let (body, estimate) = match request::prepare(body, path, is_restricted) {
        Ok(prepared) => prepared,
        Err(problem) => return Ok(refusal(StatusCode::BAD_REQUEST, &problem)),
    };

    let mut tab = match path.ends_with("/count_tokens") {
        true => None,
        false => Some(
            Tab::open(app, &chat, provider.id, place.slot == Slot::Plan, &estimate).await?.map_err(Trouble::Pause)?,
        ),
    };
    let mut observed = ModelCall::start(&app.telemetry, &chat.id, provider.id, &estimate.model);
    let call = Call { provider, place, path, head, body };
    let reply = call.send(app, account).await.inspect_err(|_| tab.take().map_or((), Tab::waive))?;
    let (status, headers) = (reply.status(), upstream::passed_on(reply.headers()));
    observed.status = Some(status);
    let mut chunks = reply.bytes_stream();
    let Some(mut tab) = tab else { return Ok((status, headers, Body::from_stream(chunks)).into_response()) };

    // ChatGPT's streams come with no type.
    let is_stream = headers.get(CONTENT_TYPE).is_none_or(|kind| !kind.as_bytes().starts_with(b"application/json"));
    let (app, worker, mut meter) = (app.clone(), worker.clone(), Meter::new(estimate, is_stream));
    let metered = async_stream::stream! {
        while let Some(chunk) = chunks.next().await {
            meter.take(chunk.as_deref().unwrap_or_default());
            observed.count(meter.reading().tokens);
            if let Err(pause) = tab.note(meter.reading()) {
                drop((chunks, tab));
                Trouble::Pause(pause).report(&app, &worker).await;
                yield Err(std::io::Error::other("the budget ran out"));
                return;
            }
            yield chunk.map_err(std::io::Error::other);
        }
        meter.finish();
        observed.count(meter.reading().tokens);
        let _ = tab.note(meter.reading());
    };
    Ok((status, headers, Body::from_stream(metered)).into_response())
}
