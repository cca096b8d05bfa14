//! A device that is signed in lets another in, once the person has seen the same words on both. Either can begin: the
//! first by showing a QR code, the second by showing a link, as `toyon login` does.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use qrcode::QrCode;
use qrcode::render::svg;
use rand::seq::IndexedRandom;
use tokio::sync::watch;
use toyon_proto::api::{Attempt, ConfirmPairing, Newcomer, Pairing, PairingClaim, PairingOutcome, SignIn, SignedIn};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Caller, admit, refuse};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::new_secret;
use crate::store::in_time;

const LIFETIME: Duration = Duration::from_mins(5);
/// Less than proxies allow a quiet request.
const LONGEST_WAIT: Duration = Duration::from_secs(25);
const OVER: &str = "This pairing was already used, turned down or has expired. Start again.";
const WORDS: &str = "acorn anchor apple badger bamboo basket berry bridge cactus candle canyon cedar cherry cloud comet \
    copper daisy desert dolphin eagle falcon feather forest garden ginger glacier hammer harbour honey island jacket \
    jungle kettle ladder lantern lemon maple marble meadow mirror monkey ocean olive orange otter pebble pepper piano \
    pillow planet pumpkin rabbit river rocket saddle silver spider thunder tiger tulip velvet violin walnut window";

pub type Shared = Arc<watch::Sender<Progress>>;

pub struct Progress {
    /// Who began it and the code that they show, unless the new device did.
    offer: Option<(String, String)>,
    arrival: Option<Arrival>,
    /// It is kept, so that an answer that gets lost can be asked for again.
    outcome: Option<Option<SignedIn>>,
    expires_at: i64,
}

#[derive(Clone)]
struct Arrival {
    caller: Caller,
    words: String,
    attempt: String,
}

impl Arrival {
    fn new(caller: Caller) -> Self {
        let all: Vec<_> = WORDS.split(' ').collect();
        let words = all.sample(&mut rand::rng(), 3).copied().collect::<Vec<_>>().join(" ");
        Self { caller, words, attempt: new_secret() }
    }
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(start_pairing))
        .routes(routes!(show_pairing, confirm_pairing, refuse_pairing))
        .routes(routes!(claim_pairing))
        .routes(routes!(ask_for_pairing))
        .routes(routes!(wait_for_pairing))
}

fn begin(app: &App, offer: Option<(String, String)>, arrival: Option<Arrival>) -> Result<String> {
    let progress = Progress { offer, arrival, outcome: None, expires_at: in_time(LIFETIME) };
    app.sign_ins.pairings.add(Arc::new(watch::Sender::new(progress)), LIFETIME)
}

fn find(app: &App, actor: &Actor, id: &str) -> Result<Shared> {
    actor.may(Action::ManageSignIns)?;
    let is_open = |Progress { offer, outcome, .. }: &Progress| {
        outcome.is_none() && offer.as_ref().is_none_or(|(user, _)| *user == actor.user.id)
    };
    let found = app.sign_ins.pairings.find(|secret, pairing| secret == id && is_open(&pairing.borrow()));
    found.ok_or_else(|| Error::NotFound(OVER.into()))
}

/// Start pairing another device
#[utoipa::path(post, path = "/pairings", responses((status = OK, body = Pairing)))]
async fn start_pairing(State(app): State<App>, actor: Actor, _: Caller, host: Host) -> Result<Json<Pairing>> {
    actor.may(Action::ManageSignIns)?;
    let (code, app_url) = (new_secret(), host.app_url(&app.config));
    let url = format!("{app_url}/#pair={code}");
    let qr = QrCode::new(&url).map_err(anyhow::Error::new)?.render::<svg::Color>().build();
    let is_local =
        url::Url::parse(&app_url).is_ok_and(|url| url.domain().is_some_and(|name| name.ends_with(".localhost")));
    let problem = is_local.then(|| {
        format!("Only this machine can reach {app_url}. For a phone, put the server behind HTTPS and set front.url in config.toml.")
    });
    let id = begin(&app, Some((actor.user.id, code)), None)?;
    Ok(Json(Pairing { id, url: Some(url), qr: Some(qr), problem, newcomer: None, expires_at: in_time(LIFETIME) }))
}

/// Show a pairing, to see whether a device has come and with which words
#[utoipa::path(get, path = "/pairings/{id}", responses((status = OK, body = Pairing)))]
async fn show_pairing(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Pairing>> {
    let pairing = find(&app, &actor, &id)?;
    let Progress { arrival, expires_at, .. } = &*pairing.borrow();
    let newcomer = arrival.clone().map(|Arrival { caller, words, .. }| Newcomer {
        device: caller.device,
        address: caller.address.to_string(),
        words,
    });
    Ok(Json(Pairing { id, url: None, qr: None, problem: None, newcomer, expires_at: *expires_at }))
}

/// Sign the new device in as the caller
#[utoipa::path(post, path = "/pairings/{id}", responses((status = NO_CONTENT)))]
async fn confirm_pairing(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(ConfirmPairing { words }): Json<ConfirmPairing>,
) -> Result<StatusCode> {
    let _only_one = app.locks.lock("pairing", &id).await;
    let pairing = find(&app, &actor, &id)?;
    let arrival = pairing.borrow().arrival.clone().filter(|arrival| arrival.words == words);
    let arrival = arrival.ok_or_else(|| Error::Invalid("No device shows those words.".into()))?;
    let signed_in = admit(&app, &arrival.caller, &actor.user.id, "by pairing").await?;
    pairing.send_modify(|progress| progress.outcome = Some(Some(signed_in)));
    Ok(StatusCode::NO_CONTENT)
}

/// Turn a pairing down, or give it up
#[utoipa::path(delete, path = "/pairings/{id}", responses((status = NO_CONTENT)))]
async fn refuse_pairing(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    let _only_one = app.locks.lock("pairing", &id).await;
    find(&app, &actor, &id)?.send_modify(|progress| progress.outcome = Some(None));
    Ok(StatusCode::NO_CONTENT)
}

/// Answer a pairing's QR code. Only the first device to do so can
#[utoipa::path(post, path = "/sign-in/pairing", security(()), responses((status = OK, body = PairingClaim)))]
async fn claim_pairing(
    State(app): State<App>,
    caller: Caller,
    Json(SignIn { code }): Json<SignIn>,
) -> Result<Json<PairingClaim>> {
    let arrival = Arrival::new(caller.clone());
    let arrive = |progress: &mut Progress| {
        let is_first = progress.arrival.is_none() && progress.outcome.is_none();
        is_first.then(|| progress.arrival = Some(arrival.clone())).is_some()
    };
    let has_code = |_: &str, pairing: &Shared| pairing.borrow().offer.as_ref().is_some_and(|(_, shown)| *shown == code);
    match app.sign_ins.pairings.find(has_code).is_some_and(|pairing| pairing.send_if_modified(arrive)) {
        true => Ok(Json(PairingClaim { words: arrival.words, attempt: arrival.attempt, url: None })),
        false => Err(refuse(&app, &caller, OVER).await),
    }
}

/// Ask to be signed in by a device that already is
#[utoipa::path(post, path = "/sign-in/request", security(()), responses((status = OK, body = PairingClaim)))]
async fn ask_for_pairing(State(app): State<App>, caller: Caller, host: Host) -> Result<Json<PairingClaim>> {
    let arrival = Arrival::new(caller);
    let url = format!("{}/#approve={}", host.app_url(&app.config), begin(&app, None, Some(arrival.clone()))?);
    Ok(Json(PairingClaim { words: arrival.words, attempt: arrival.attempt, url: Some(url) }))
}

/// Wait for up to 25 seconds for a pairing to be confirmed
#[utoipa::path(post, path = "/sign-in/pairing/wait", security(()), responses((status = OK, body = PairingOutcome)))]
async fn wait_for_pairing(
    State(app): State<App>,
    _: Caller,
    Json(Attempt { attempt }): Json<Attempt>,
) -> Result<Json<PairingOutcome>> {
    let is_its_own =
        |_: &str, pairing: &Shared| pairing.borrow().arrival.as_ref().is_some_and(|own| own.attempt == attempt);
    let pairing = app.sign_ins.pairings.find(is_its_own).ok_or_else(|| Error::Invalid(OVER.into()))?;
    let _ =
        tokio::time::timeout(LONGEST_WAIT, pairing.subscribe().wait_for(|progress| progress.outcome.is_some())).await;
    match pairing.borrow().outcome.clone() {
        Some(None) => Err(Error::Invalid(OVER.into())),
        outcome => Ok(Json(PairingOutcome { signed_in: outcome.flatten() })),
    }
}
