//! Adds the real key to an agent's model requests. Agents only ever hold a placeholder.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::http::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_LENGTH, HOST, SET_COOKIE};
use axum::http::{HeaderValue, Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::UnixStream;
use tokio::sync::OnceCell;
use toyon_proto::event::Event;
use toyon_proto::layout::MODELS_PORT;
use toyon_proto::link::MAX_MODEL_REQUEST_BYTES;
use url::Url;

use crate::app::App;
use crate::http::relay::remove_hop_headers;
use crate::workers::Worker;

const PLACEHOLDER_KEY: &str = "toyon-placeholder";

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
}

struct Facts {
    key_variable: &'static str,
    url_variable: &'static str,
    usual_url: &'static str,
    /// The agent's base URL, as a path on the gateway. OpenAI's includes `/v1`, and Anthropic's does not.
    prefix: &'static str,
    /// Inference only: a key can also manage files, batches and other keys.
    paths: &'static [&'static str],
}

impl Provider {
    pub const ALL: [Self; 2] = [Self::Anthropic, Self::OpenAi];

    fn facts(self) -> Facts {
        match self {
            Self::Anthropic => Facts {
                key_variable: "ANTHROPIC_API_KEY",
                url_variable: "ANTHROPIC_BASE_URL",
                usual_url: "https://api.anthropic.com",
                prefix: "/anthropic",
                paths: &["/v1/messages", "/v1/messages/count_tokens"],
            },
            Self::OpenAi => Facts {
                key_variable: "OPENAI_API_KEY",
                url_variable: "OPENAI_BASE_URL",
                usual_url: "https://api.openai.com/v1",
                prefix: "/openai/v1",
                paths: &["/responses", "/chat/completions"],
            },
        }
    }

    pub fn key_variable(self) -> &'static str {
        self.facts().key_variable
    }

    pub fn agent_env(self) -> [(String, String); 2] {
        let Facts { key_variable, url_variable, prefix, .. } = self.facts();
        [
            (key_variable.into(), PLACEHOLDER_KEY.into()),
            (url_variable.into(), format!("http://127.0.0.1:{MODELS_PORT}{prefix}")),
        ]
    }
}

struct Account {
    provider: Provider,
    key: String,
    base_url: String,
}

pub struct Models {
    accounts: Vec<Account>,
    client: OnceCell<reqwest::Client>,
}

impl Models {
    pub fn from_environment() -> anyhow::Result<Self> {
        let variable =
            |name| std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let mut accounts = Vec::new();
        for provider in Provider::ALL {
            let Facts { key_variable, url_variable, usual_url, .. } = provider.facts();
            let Some(key) = variable(key_variable) else { continue };
            HeaderValue::from_str(&key).with_context(|| format!("{key_variable} must be one line of text"))?;
            let base_url = variable(url_variable).unwrap_or_else(|| usual_url.into());
            let is_web = Url::parse(&base_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
            anyhow::ensure!(is_web, "{url_variable} is not an http or https URL. Fix it or unset it.");
            accounts.push(Account { provider, key, base_url: base_url.trim_end_matches('/').into() });
        }
        Ok(Self { accounts, client: OnceCell::new() })
    }

    pub fn has_key(&self, provider: Provider) -> bool {
        self.accounts.iter().any(|account| account.provider == provider)
    }

    async fn send(&self, account: &Account, path: &str, request: Request<bytes::Bytes>) -> reqwest::Result<Response> {
        let client = self.client.get_or_try_init(async || {
            // A redirect would take the key elsewhere.
            let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
            client.connect_timeout(Duration::from_secs(15)).read_timeout(Duration::from_mins(15)).build()
        });
        let (mut head, body) = request.into_parts();
        remove_hop_headers(&mut head.headers);
        for name in
            [HOST.as_str(), AUTHORIZATION.as_str(), "x-api-key", ACCEPT_ENCODING.as_str(), CONTENT_LENGTH.as_str()]
        {
            head.headers.remove(name);
        }
        let query = head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let request = client.await?.post(format!("{}{path}{query}", account.base_url)).headers(head.headers).body(body);
        let request = match account.provider {
            Provider::Anthropic => request.header("x-api-key", &account.key),
            Provider::OpenAi => request.bearer_auth(&account.key),
        };

        let reply = request.send().await?;
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        remove_hop_headers(&mut headers);
        headers.remove(SET_COOKIE);
        if status.is_success() {
            return Ok((status, headers, Body::from_stream(reply.bytes_stream())).into_response());
        }
        headers.remove(CONTENT_LENGTH);
        if status == StatusCode::UNAUTHORIZED {
            // Claude Code would otherwise retry a wrong key for minutes.
            headers.insert("x-should-retry", HeaderValue::from_static("false"));
        }
        // Some providers quote the key that they refuse.
        Ok((status, headers, reply.text().await?.replace(&account.key, PLACEHOLDER_KEY)).into_response())
    }
}

/// `worker` is absent for one that is nobody's yet, and so has nobody to pay for it.
pub async fn serve(app: App, worker: Option<Arc<Worker>>, stream: UnixStream) -> anyhow::Result<()> {
    let service = hyper::service::service_fn(|request| async {
        Ok::<_, Infallible>(forward(&app, worker.as_deref(), request).await)
    });
    Ok(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}

async fn forward(app: &App, worker: Option<&Worker>, request: Request<Incoming>) -> Response {
    let Some(worker) = worker else {
        return refusal(StatusCode::FORBIDDEN, "Only a person's chat can use a model.");
    };
    let route = Provider::ALL.into_iter().find_map(|provider| {
        let Facts { prefix, paths, .. } = provider.facts();
        let wanted = request.uri().path().strip_prefix(prefix)?;
        Some((provider, *paths.iter().find(|path| **path == wanted)?))
    });
    let Some((provider, path)) = route.filter(|_| request.method() == Method::POST) else {
        return refusal(StatusCode::NOT_FOUND, "Toyon's gateway passes on inference requests only.");
    };
    let Some(account) = app.models.accounts.iter().find(|account| account.provider == provider) else {
        return refusal(StatusCode::UNAUTHORIZED, &format!("The Toyon server has no {}.", provider.key_variable()));
    };
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(Body::new(body), MAX_MODEL_REQUEST_BYTES).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "A model request can be up to 64 MB.");
    };

    let (response, trouble) = match app.models.send(account, path, Request::from_parts(head, body)).await {
        Ok(response) => {
            let status = response.status();
            let is_passing = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            (response, is_passing.then(|| format!("The model provider answered {status}.")))
        }
        Err(error) => {
            let cause = anyhow::Error::new(error.without_url());
            let trouble = format!(
                "The model provider cannot be reached ({}). Check {}.",
                cause.root_cause(),
                provider.facts().url_variable
            );
            (refusal(StatusCode::BAD_GATEWAY, &trouble), Some(trouble))
        }
    };
    // Agents retry these in silence.
    if let (Some(trouble), Some(chat)) = (trouble, worker.chat())
        && worker.is_news(&format!(
            "{:?} {trouble}",
            worker.read_orders(|orders| orders.turn.as_ref().map(|turn| turn.number))
        ))
    {
        let _ =
            app.log.append(chat, Event::notice(format!("{trouble} The agent will retry; stop it to give up."))).await;
    }
    response
}

/// In a shape that both providers' clients understand.
fn refusal(status: StatusCode, message: &str) -> Response {
    let body = Json(serde_json::json!({ "type": "error", "error": { "type": "api_error", "message": message } }));
    let retry = if status.is_server_error() { "true" } else { "false" };
    (status, [("x-should-retry", retry)], body).into_response()
}
