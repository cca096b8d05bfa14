//! Keeps a plan's login fresh. A refresh token works once, so only the control plane ever uses it.

use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use toyon_proto::api::Login;

use super::providers::{Plan, Provider};
use super::{Account, Place};
use crate::app::App;
use crate::store::now;

const RENEW_BEFORE_MS: i64 = 5 * 60 * 1000;
pub const PATIENCE: Duration = Duration::from_secs(30);

pub fn issuer<'a>(app: &'a App, provider: &Provider, plan: &'a Plan) -> &'a str {
    app.config.plans.get(provider.id).and_then(|set| set.issuer.as_deref()).unwrap_or(plan.issuer)
}

#[derive(Deserialize)]
pub struct Granted {
    access_token: String,
    refresh_token: Option<String>,
    id_token: Option<String>,
    expires_in: Option<i64>,
}

impl Granted {
    pub fn after(self, earlier: Login) -> Login {
        let account_id = self.id_token.and_then(|token| {
            claims(&token)["https://api.openai.com/auth"]["chatgpt_account_id"].as_str().map(String::from)
        });
        Login {
            expires_at: self.expires_in.map(|seconds| now() + seconds * 1000).or_else(|| expiry(&self.access_token)),
            access: self.access_token,
            refresh: self.refresh_token.or(earlier.refresh),
            account_id: account_id.or(earlier.account_id),
        }
    }
}

fn claims(jwt: &str) -> Value {
    let json = jwt.split('.').nth(1).and_then(|part| BASE64_URL_SAFE_NO_PAD.decode(part).ok());
    serde_json::from_slice(&json.unwrap_or_default()).unwrap_or_default()
}

pub fn expiry(token: &str) -> Option<i64> {
    claims(token)["exp"].as_i64().map(|seconds| seconds.saturating_mul(1000))
}

pub fn is_due(login: &Login) -> bool {
    login.refresh.is_some() && login.expires_at.is_some_and(|at| at < now() + RENEW_BEFORE_MS)
}

/// What takes the place of `stale`. Nothing if the person has to sign in again.
pub async fn renew(app: &App, provider: &'static Provider, place: &Place, stale: &Account) -> Result<Option<Account>> {
    let (app, place, stale) = (app.clone(), place.clone(), stale.clone());
    // On a task of its own: if it were dropped halfway, the new refresh token would be lost and the old one spent.
    let renewal = tokio::spawn(async move {
        let _only_one = app.locks.lock("login", &place.label()).await;
        let current = app.accounts.at(&place);
        if current.as_ref() != Some(&stale) {
            return Ok(current);
        }
        let Some((plan, refresh)) = provider.plan.as_ref().zip(stale.login.refresh.as_ref()) else { return Ok(None) };
        let body = json!({ "grant_type": "refresh_token", "refresh_token": refresh, "client_id": plan.client_id });
        let request = app.models.client().await?.post(format!("{}{}", issuer(&app, provider, plan), plan.token_path));
        let response = request.json(&body).timeout(PATIENCE).send().await?;
        if [StatusCode::BAD_REQUEST, StatusCode::UNAUTHORIZED].contains(&response.status()) {
            return Ok(None);
        }
        let granted: Granted = response.error_for_status()?.json().await?;
        let renewed = Account { login: granted.after(stale.login), base_url: stale.base_url };
        super::set(&app, place, Some(renewed.clone())).await?;
        anyhow::Ok(Some(renewed))
    });
    renewal.await?.context("the login could not be renewed")
}
