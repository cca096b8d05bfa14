//! Signing in to ChatGPT with a code, as `codex login --device-auth` does. It is OpenAI's own flow, not RFC 8628.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::StatusCode;
use serde_json::{Value, json};
use toyon_proto::api::{DeviceCode, Login, Slot};

use super::login::{Granted, PATIENCE, issuer};
use super::providers::{Plan, Provider};
use super::{Account, Place};
use crate::app::App;

const LIFETIME: Duration = Duration::from_mins(15);

/// The server then waits for the person to enter the code, so their phone can leave the app meanwhile.
pub async fn start(app: &App, user: &str, provider: &'static Provider, plan: &'static Plan) -> Result<DeviceCode> {
    let issuer = issuer(app, provider, plan).to_owned();
    let request = app.models.client().await?.post(format!("{issuer}/api/accounts/deviceauth/usercode"));
    let given: Value = request
        .json(&json!({ "client_id": plan.client_id }))
        .timeout(PATIENCE)
        .send()
        .await?
        .error_for_status()?
        .json()
        .await?;
    let code = given["user_code"].as_str().or(given["usercode"].as_str()).context("it gave no code")?.to_owned();
    let shown = DeviceCode { url: format!("{issuer}/codex/device"), code: code.clone(), error: None };
    app.accounts.device_codes.lock().expect("never poisoned").insert(user.into(), shown.clone());

    let (app, user) = (app.clone(), user.to_owned());
    tokio::spawn(async move {
        let finish = async {
            let waited = tokio::time::timeout(LIFETIME, wait(&app, &user, &issuer, plan, &given, &code)).await;
            let account = Account { login: waited.context("The code expired")??, base_url: None };
            anyhow::Ok(super::routes::sign_in(&app, Place::new(&user, provider, Slot::Plan), account).await?)
        };
        let finished = finish.await;
        let mut codes = app.accounts.device_codes.lock().expect("never poisoned");
        match (finished, codes.get_mut(&user).filter(|latest| latest.code == code)) {
            (Err(error), Some(latest)) => latest.error = Some(format!("{error:#}. Start again.")),
            (Ok(()), Some(_)) => drop(codes.remove(&user)),
            (_, None) => {}
        }
    });
    Ok(shown)
}

async fn wait(app: &App, user: &str, issuer: &str, plan: &Plan, given: &Value, code: &str) -> Result<Login> {
    let client = app.models.client().await?;
    let seconds = given["interval"].as_str().and_then(|text| text.trim().parse().ok()).unwrap_or(5u64);
    let poll = json!({ "device_auth_id": given["device_auth_id"], "user_code": code });
    let approved: Value = loop {
        tokio::time::sleep(Duration::from_secs(seconds.max(1))).await;
        let is_latest = app
            .accounts
            .device_codes
            .lock()
            .expect("never poisoned")
            .get(user)
            .is_some_and(|latest| latest.code == code);
        ensure!(is_latest, "Another sign-in was started");
        let response =
            client.post(format!("{issuer}/api/accounts/deviceauth/token")).json(&poll).timeout(PATIENCE).send().await?;
        // Both mean "not yet".
        if ![StatusCode::FORBIDDEN, StatusCode::NOT_FOUND].contains(&response.status()) {
            break response.error_for_status()?.json().await?;
        }
    };
    let form = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("grant_type", "authorization_code")
        .append_pair("code", approved["authorization_code"].as_str().unwrap_or_default())
        .append_pair("code_verifier", approved["code_verifier"].as_str().unwrap_or_default())
        .append_pair("redirect_uri", &format!("{issuer}/deviceauth/callback"))
        .append_pair("client_id", plan.client_id)
        .finish();
    let request =
        client.post(format!("{issuer}{}", plan.token_path)).header("content-type", "application/x-www-form-urlencoded");
    let granted: Granted = request.body(form).timeout(PATIENCE).send().await?.error_for_status()?.json().await?;
    Ok(granted.after(Login::default()))
}
