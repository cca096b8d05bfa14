use std::time::Duration;

use anyhow::{Result, bail};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use toyon_proto::api::{Delivery, Notification};
use url::Url;

use super::{Pusher, webhook};
use crate::app::App;
use crate::gateway::{Fence, fence};
use crate::store::Subscription;

pub const TRIES: u32 = 4;
const REQUEST_LIMIT: Duration = Duration::from_secs(20);
const LONGEST_WAIT: Duration = Duration::from_mins(5);

/// To each of their devices, and their webhook.
pub async fn to_user(app: &App, user: &str, notification: &Notification, tries: u32) -> Result<Vec<Delivery>> {
    let report = |url: &str, sent: Result<()>| Delivery {
        to: Url::parse(url).ok().and_then(|url| url.host_str().map(String::from)).unwrap_or_default(),
        error: sent.err().map(|error| format!("{error:#}")),
    };
    let (subscriptions, hook) = tokio::try_join!(app.store.subscriptions(user), app.store.webhook(user))?;
    let pushes =
        subscriptions.iter().map(async |device| report(&device.endpoint, push(app, device, notification, tries).await));
    let call = hook.iter().map(async |(hook, app_url)| {
        let sent = async { accepted(send(app, webhook::request(hook, app_url, notification)?, tries).await?) };
        report(&hook.url, sent.await)
    });
    let (pushed, called) = tokio::join!(futures::future::join_all(pushes), futures::future::join_all(call));
    Ok(pushed.into_iter().chain(called).collect())
}

async fn push(app: &App, device: &Subscription, notification: &Notification, tries: u32) -> Result<()> {
    let status = send(app, Pusher::of(app).await?.request(device, notification)?, tries).await?;
    if [StatusCode::NOT_FOUND, StatusCode::GONE].contains(&status) {
        app.store.unsubscribe(&device.token_id, Some(&device.endpoint)).await?;
        bail!("That device's subscription has ended. Turn notifications on there again.");
    }
    accepted(status)
}

fn accepted(status: StatusCode) -> Result<()> {
    if status.is_success() { Ok(()) } else { bail!("It answered {status}.") }
}

async fn send(app: &App, request: axum::http::Request<Vec<u8>>, tries: u32) -> Result<StatusCode> {
    let request = reqwest::Request::try_from(request)?;
    fence::addresses(app, request.url()).await?;
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(REQUEST_LIMIT);
    let client = client.proxy(Fence::of(app).await?.proxy.clone()).build()?;
    let mut tried = 0;
    loop {
        tried += 1;
        // Such an address is a secret.
        let response =
            client.execute(request.try_clone().expect("its body is bytes")).await.map_err(reqwest::Error::without_url);
        let is_final = |status: StatusCode| !status.is_server_error() && status != StatusCode::TOO_MANY_REQUESTS;
        if tried == tries || response.as_ref().is_ok_and(|response| is_final(response.status())) {
            return Ok(response?.status());
        }
        let asked = response.ok().and_then(|response| response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok());
        tokio::time::sleep(Duration::from_secs(asked.unwrap_or(4u64.pow(tried))).min(LONGEST_WAIT)).await;
    }
}
