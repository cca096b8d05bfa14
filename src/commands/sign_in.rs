//! Signing this terminal in to another server, and a phone in to this one.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{Method, Url};
use serde_json::json;
use toyon_proto::api::{Attempt, ConfirmPairing, Newcomer, Pairing, PairingClaim, PairingOutcome, SignIn, SignedIn};

use crate::client::{Client, Login, Refused};
use crate::output::{Output, remark};

pub async fn login(output: Output, address: &str) -> Result<()> {
    let whole = if address.contains("://") { address.trim().into() } else { format!("https://{}", address.trim()) };
    let address = Url::parse(&whole).context("That is not a server's address")?;
    let url = address.origin().ascii_serialization();
    let client = Client::new(&url, String::new())?;
    let code = address.fragment().and_then(|fragment| fragment.split('&').find_map(|part| part.strip_prefix("code=")));
    let SignedIn { user, token } = match code {
        Some(code) => client.post(&["sign-in"], &SignIn { code: code.into() }).await?,
        None => ask_to_be_let_in(&client).await?,
    };
    let report = json!({ "url": url, "user": user });
    Login { url: url.clone(), token }.save()?;
    output.report(&report, |_| format!("Signed in to {url} as {}. Commands go there until `toyon logout`.", user.name))
}

async fn ask_to_be_let_in(client: &Client) -> Result<SignedIn> {
    let PairingClaim { words, attempt, url } = client.post(&["sign-in", "request"], &()).await?;
    let url = url.unwrap_or_default();
    remark(&format!("Open this on a device that is signed in:\n\n  {url}\n\nConfirm there if it shows: {words}"));
    let attempt = Attempt { attempt };
    loop {
        if let PairingOutcome { signed_in: Some(signed_in) } =
            client.post(&["sign-in", "pairing", "wait"], &attempt).await?
        {
            return Ok(signed_in);
        }
    }
}

pub async fn logout(output: Output) -> Result<()> {
    let Login { url, token } = Login::load()?.context("This terminal is not signed in to another server.")?;
    let revoked = Client::new(&url, token)?.tell(Method::POST, &["sign-out"], &()).await;
    Login::forget()?;
    // A refusal means that it was revoked already.
    if revoked.is_err_and(|error| !error.is::<Refused>()) {
        remark(&format!("{url} did not answer, so it still lists this device. Revoke it in its settings."));
    }
    output.report(&json!({ "url": url }), |_| format!("Signed out of {url}."))
}

pub async fn pair(client: &Client, output: Output) -> Result<()> {
    let Pairing { id, url, problem, .. } = client.post(&["pairings"], &()).await?;
    let (url, path) = (url.unwrap_or_default(), ["pairings", &id]);
    crate::output::qr_code(&url)?;
    remark(&format!("Scan that with the phone, or open this there:\n\n  {url}\n"));
    problem.inspect(|problem| remark(problem));
    let Newcomer { device, address, words } = loop {
        match client.get::<Pairing>(&path).await?.newcomer {
            Some(newcomer) => break newcomer,
            None => tokio::time::sleep(Duration::from_millis(300)).await,
        }
    };
    // Read even with no terminal, which `ssh HOST toyon pair` has not.
    remark(&format!("{device}, at {address}, would be signed in as you.\nDoes its screen show \"{words}\"? [y/N]"));
    if !crate::output::reads_yes() {
        client.tell(Method::DELETE, &path, &()).await?;
        bail!("Nothing was signed in.");
    }
    client.tell(Method::POST, &path, &ConfirmPairing { words }).await?;
    output.report(&json!({ "device": device }), |_| format!("{device} is signed in."))
}
