//! The request to the provider, and what its refusals mean.

use axum::http::header::{CONTENT_LENGTH, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use bytes::Bytes;
use serde_json::Value;
use toyon_proto::api::Slot;
use toyon_proto::event::{Pause, PauseReason};

use super::PLACEHOLDER_KEY;
use super::trouble::Trouble;
use crate::accounts::providers::Provider;
use crate::accounts::{self, Account, Place, login};
use crate::app::App;
use crate::http::relay::remove_hop_headers;
use crate::store::now;

/// Those that say who pays, and those that describe a body which may have changed.
const DROPPED_HEADERS: [&str; 9] = [
    "host",
    "authorization",
    "x-api-key",
    "cookie",
    "chatgpt-account-id",
    "openai-organization",
    "openai-project",
    "accept-encoding",
    "content-length",
];
/// For a plan that does not say when its limit resets, or whose clock is behind.
const SHORTEST_WAIT_MS: i64 = 2000;
const USUAL_WAIT_MS: i64 = 30 * 60 * 1000;

pub struct Call {
    pub provider: &'static Provider,
    pub place: Place,
    pub path: &'static str,
    pub head: Parts,
    pub body: Bytes,
}

impl Call {
    /// Only a success is `Ok`.
    pub async fn send(&self, app: &App, mut account: Account) -> Result<reqwest::Response, Trouble> {
        let mut may_renew = account.login.refresh.is_some();
        let mut must_renew = login::is_due(&account.login);
        loop {
            if must_renew {
                let renewed = login::renew(app, self.provider, &self.place, &account)
                    .await
                    .map_err(|error| self.unreachable(error))?;
                (account, may_renew) = (renewed.ok_or_else(|| self.refused())?, false);
            }
            let reply =
                self.attempt(app, &account).await.map_err(|error| self.unreachable(error.without_url().into()))?;
            must_renew = reply.status() == StatusCode::UNAUTHORIZED && may_renew;
            if reply.status().is_success() {
                return Ok(reply);
            } else if !must_renew {
                return Err(self.explain(reply, &account).await);
            }
        }
    }

    async fn attempt(&self, app: &App, account: &Account) -> reqwest::Result<reqwest::Response> {
        let mut headers = self.head.headers.clone();
        remove_hop_headers(&mut headers);
        DROPPED_HEADERS.iter().for_each(|name| drop(headers.remove(*name)));
        let query = self.head.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let url = format!("{}{}{query}", accounts::url_of(app, self.provider, &self.place, account), self.path);
        let request = app.models.client().await?.post(url).headers(headers).body(self.body.clone());
        let request =
            account.login.account_id.iter().fold(request, |request, id| request.header("chatgpt-account-id", id));
        match self.path.contains("/messages") && self.place.slot != Slot::Plan {
            true => request.header("x-api-key", &account.login.access).send().await,
            false => request.bearer_auth(&account.login.access).send().await,
        }
    }

    fn unreachable(&self, error: anyhow::Error) -> Trouble {
        Trouble::passing(format!("The model provider cannot be reached ({}).", error.root_cause()))
    }

    fn refused(&self) -> Trouble {
        let name = self.provider.name;
        let text = match self.place.slot {
            Slot::Plan => format!("{name} refused the login. Sign in again, and this chat goes on."),
            Slot::Shared => format!("{name} refused the key that an admin shares. Ask for a new one, or add your own."),
            Slot::Key | Slot::Environment => {
                format!("{name} refused the key. Add a working one, and this chat goes on.")
            }
        };
        Trouble::Pause(Pause::new(PauseReason::SignIn, text))
    }

    async fn explain(&self, reply: reqwest::Response, account: &Account) -> Trouble {
        let (status, headers) = (reply.status(), passed_on(reply.headers()));
        // Some providers quote the key that they refuse.
        let text = reply.text().await.unwrap_or_default().replace(&account.login.access, PLACEHOLDER_KEY);
        if status == StatusCode::UNAUTHORIZED {
            return self.refused();
        }
        if let Some(until) = plan_reset(&headers, &text)
            .filter(|_| status == StatusCode::TOO_MANY_REQUESTS && self.place.slot == Slot::Plan)
        {
            let time = jiff::Timestamp::from_millisecond(until).unwrap_or_default().strftime("%H:%M UTC on %b %-d");
            let text = format!("The plan's usage limit is reached. This chat resumes by itself at {time}.");
            return Trouble::Pause(Pause { until: Some(until), ..Pause::new(PauseReason::PlanLimit, text) });
        }
        let is_passing = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
        let news = is_passing.then(|| format!("The model provider answered {status}."));
        Trouble::Refused(Box::new((status, headers, text).into_response()), news)
    }
}

/// When a plan can be used again, if its limit is why it refused.
fn plan_reset(headers: &HeaderMap, body: &str) -> Option<i64> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let error = serde_json::from_str::<Value>(body).unwrap_or_default()["error"].clone();
    let seconds = if header("anthropic-ratelimit-unified-status") == Some("rejected") {
        header("anthropic-ratelimit-unified-reset").and_then(|time| time.parse().ok())
    } else if error["type"] == "usage_limit_reached" {
        error["resets_at"].as_i64()
    } else {
        return None;
    };
    Some(
        seconds
            .map_or(now() + USUAL_WAIT_MS, |seconds: i64| seconds.saturating_mul(1000).max(now() + SHORTEST_WAIT_MS)),
    )
}

pub fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    remove_hop_headers(&mut headers);
    headers.remove(SET_COOKIE);
    headers.remove(CONTENT_LENGTH);
    headers
}
