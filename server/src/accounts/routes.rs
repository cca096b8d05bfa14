use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{self, AuditKind, DeviceCode, Login, NewAccount, PlanSignIn, Slot};
use toyon_proto::event::PauseReason;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::providers::{self, Provider};
use super::{Account, Place, base_url, device_code, is_token, login};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::chats::pause;
use crate::error::{Error, Result};
use crate::managed;

/// What `claude setup-token` prints starts so.
const CLAUDE_PLAN_PREFIX: &str = "sk-ant-oat";

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_providers))
        .routes(routes!(add_account))
        .routes(routes!(remove_account))
        .routes(routes!(start_device_code))
}

fn find(id: &str) -> Result<&'static Provider> {
    let known = || providers::ALL.each_ref().map(|provider| provider.id).join(", ");
    providers::find(id)
        .ok_or_else(|| Error::NotFound(format!("There is no provider \"{id}\". Choose one of {}.", known())))
}

/// List model providers, with the accounts that the caller can use
#[utoipa::path(get, path = "/providers", responses((status = OK, body = Vec<api::Provider>)))]
async fn list_providers(State(app): State<App>, actor: Actor) -> Json<Vec<api::Provider>> {
    let is_admin = actor.can(Action::Administer);
    let account = |(Place { slot, .. }, Account { login, base_url }): (Place, Account)| {
        let shows_ending = slot != Slot::Plan && (slot != Slot::Shared || is_admin) && login.access.len() >= 16;
        api::Account {
            slot,
            ending: shows_ending.then(|| login.access[login.access.len() - 4..].into()),
            base_url: base_url.filter(|_| is_admin),
        }
    };
    let pending = app.accounts.device_codes.lock().expect("never poisoned").get(&actor.user.id).cloned();
    let takes_plans = managed::read().policy.plan_sign_in;
    let describe = |provider: &Provider| {
        let plan = provider.plan.as_ref().map(|plan| plan.sign_in).filter(|_| takes_plans);
        api::Provider {
            id: provider.id.into(),
            name: provider.name.into(),
            key_in_container: provider.gateway.is_none(),
            accounts: app.accounts.usable(&actor.user.id, provider, true).map(account).collect(),
            device_code: pending.clone().filter(|_| plan == Some(PlanSignIn::DeviceCode)),
            plan,
        }
    };
    Json(providers::ALL.iter().map(describe).collect())
}

/// Sign in to a provider. Chats that were paused for want of that resume
#[utoipa::path(post, path = "/providers/{id}/accounts", responses((status = NO_CONTENT)))]
async fn add_account(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(new): Json<NewAccount>,
) -> Result<StatusCode> {
    let is_shared = new.shared.unwrap_or(false);
    actor.may(if is_shared || new.base_url.is_some() { Action::Administer } else { Action::Equip })?;
    let (provider, invalid) = (find(&id)?, |text: &str| Error::Invalid(text.into()));
    let own = app.accounts.usable(&actor.user.id, provider, false).next().filter(|_| is_shared);
    let own = own.map(|(place, account)| Account { base_url: super::own_url(&app, &place, &account), ..account });
    let (is_plan, login) = match (new.key, new.login) {
        (Some(key), None) => {
            // As it is copied from a terminal that wrapped it, or from a `.env` file.
            let access: String = key
                .trim_matches(|c: char| c.is_whitespace() || "\u{feff}\"'".contains(c))
                .lines()
                .map(str::trim)
                .collect();
            (access.starts_with(CLAUDE_PLAN_PREFIX), Login { access, ..Login::default() })
        }
        (None, Some(login)) => {
            (true, Login { expires_at: login.expires_at.or_else(|| login::expiry(&login.access)), ..login })
        }
        (None, None) => (false, own.clone().ok_or_else(|| invalid("Give a key."))?.login),
        (Some(_), Some(_)) => return Err(invalid("Give a key or a login, not both.")),
    };
    if ![&login.access].into_iter().chain(&login.refresh).chain(&login.account_id).all(|token| is_token(token)) {
        return Err(invalid("That is not a key: a key is one word of plain text. Copy it again."));
    }
    let slot = match (is_plan, is_shared) {
        (true, _) if provider.plan.is_none() => {
            return Err(invalid("That is a plan's login, and this provider has no plans."));
        }
        (true, true) => return Err(invalid("A plan is one person's, so it cannot be shared. Share a key.")),
        (_, true) if provider.gateway.is_none() => {
            return Err(invalid("This key goes into the container, so it cannot be shared."));
        }
        (true, false) => require_plans().map(|()| Slot::Plan)?,
        (false, true) => Slot::Shared,
        (false, false) => Slot::Key,
    };
    let base_url = new
        .base_url
        .map(|url| base_url(url.trim()).ok_or_else(|| invalid("A base URL starts with https:// or http://.")))
        .transpose()?;
    let base_url = base_url.or(own.filter(|own| own.login == login).and_then(|own| own.base_url));
    sign_in(&app, Place::new(&actor.user.id, provider, slot), Account { login, base_url }).await?;
    record(&app, &actor, "Set", provider, slot).await
}

fn require_plans() -> Result<()> {
    if managed::read().policy.plan_sign_in {
        Ok(())
    } else {
        Err(Error::Conflict(managed::refusal("Signing in with a plan")))
    }
}

async fn record(app: &App, actor: &Actor, verb: &str, provider: &Provider, slot: Slot) -> Result<StatusCode> {
    let what = match slot {
        Slot::Plan => "their plan's login",
        Slot::Shared => "the shared key",
        Slot::Key | Slot::Environment => "their key",
    };
    audit::record(app, actor, AuditKind::Secret, format!("{verb} {what} for {}", provider.name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn sign_in(app: &App, place: Place, account: Account) -> Result<()> {
    let no_renewal = app.locks.lock("login", &place.label()).await;
    super::set(app, place.clone(), Some(account)).await?;
    drop(no_renewal);
    pause::resume_all(app, Some(&*place.user).filter(|user| !user.is_empty()), &[PauseReason::SignIn]).await
}

/// Forget a key or a login
#[utoipa::path(delete, path = "/providers/{id}/accounts/{slot}", params(("id", Path), ("slot" = Slot, Path)), responses((status = NO_CONTENT)))]
async fn remove_account(
    State(app): State<App>,
    actor: Actor,
    Path((id, slot)): Path<(String, Slot)>,
) -> Result<StatusCode> {
    actor.may(if slot == Slot::Shared { Action::Administer } else { Action::Personalise })?;
    let provider = find(&id)?;
    if slot == Slot::Environment {
        return Err(Error::Invalid(format!("Unset {} and restart the server.", provider.key_variable)));
    }
    let place = Place::new(&actor.user.id, provider, slot);
    let _no_renewal = app.locks.lock("login", &place.label()).await;
    super::set(&app, place, None).await?;
    record(&app, &actor, "Removed", provider, slot).await
}

/// Start signing in with a code. `/providers` says how it ends
#[utoipa::path(post, path = "/providers/{id}/device-code", responses((status = OK, body = DeviceCode)))]
async fn start_device_code(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<DeviceCode>> {
    actor.may(Action::Equip)?;
    let provider = find(&id)?;
    let plan = provider.plan.as_ref().filter(|plan| plan.sign_in == PlanSignIn::DeviceCode);
    let plan = plan.ok_or_else(|| Error::Invalid(format!("{} has no sign-in by code. Give a key.", provider.name)))?;
    require_plans()?;
    record(&app, &actor, "Began to set", provider, Slot::Plan).await?;
    let started = device_code::start(&app, &actor.user.id, provider, plan).await;
    Ok(Json(started.map_err(|error| Error::Conflict(format!("{} gave no code: {error:#}", provider.name)))?))
}
