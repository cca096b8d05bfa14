//! Keys and logins for model providers. A chat uses its owner's, or else one that an admin shares.

mod device_code;
pub mod login;
pub mod providers;
pub mod routes;

use std::collections::HashMap;
use std::sync::{Mutex, RwLock};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use toyon_proto::api::{DeviceCode, Login, Slot};
use url::Url;

use self::providers::Provider;
use crate::app::App;
use crate::secrets::{self, Vault};
use crate::store::Store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// For a key, `access` alone.
    pub login: Login,
    pub base_url: Option<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Empty for a shared one.
    pub user: String,
    pub provider: &'static str,
    pub slot: Slot,
}

impl Place {
    pub fn new(user: &str, provider: &Provider, slot: Slot) -> Self {
        Self { user: if slot == Slot::Shared { String::new() } else { user.into() }, provider: provider.id, slot }
    }

    fn label(&self) -> String {
        format!("{} {} {}", self.user, self.provider, serde_json::json!(self.slot))
    }
}

/// All of them are held here, so that a model request need not wait for the database.
#[derive(Default)]
pub struct Accounts {
    /// How many stored ones the vault could not open.
    pub unreadable: usize,
    held: RwLock<std::collections::BTreeMap<Place, Account>>,
    /// By provider, from the server's environment. They are for its owner's keys alone.
    owners_urls: HashMap<&'static str, String>,
    /// By user.
    device_codes: Mutex<HashMap<String, DeviceCode>>,
}

impl Accounts {
    pub async fn load(store: &Store, vault: &Vault, owner: &str) -> Result<Self> {
        let mut accounts = Self::default();
        for (user, provider, slot, sealed) in store.accounts().await? {
            let Some(provider) = providers::find(&provider) else { continue };
            let place = Place::new(&user, provider, slot.0);
            match vault.unseal(&place.label(), sealed) {
                Some(json) => accounts.hold(place, Some(serde_json::from_slice(&json)?)),
                None => {
                    tracing::warn!(
                        user,
                        "a key for {} was stored under another secret.key, and is not used",
                        provider.name
                    );
                    accounts.unreadable += 1;
                }
            }
        }
        let variable =
            |name| std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        for provider in &providers::ALL {
            if let Some(key) = variable(provider.key_variable) {
                ensure!(is_token(&key), "{} must be one word of plain text.", provider.key_variable);
                let account = Account { login: Login { access: key, ..Login::default() }, base_url: None };
                accounts.hold(Place::new(owner, provider, Slot::Environment), Some(account));
            }
            if let Some(name) = provider.gateway.as_ref().map(|gateway| gateway.url_variable)
                && let Some(url) = variable(name)
            {
                let url = base_url(&url)
                    .with_context(|| format!("{name} is not an http or https URL. Fix it or unset it."))?;
                accounts.owners_urls.insert(provider.id, url);
            }
        }
        Ok(accounts)
    }

    fn hold(&self, place: Place, account: Option<Account>) {
        let mut held = self.held.write().expect("never poisoned");
        let Some(account) = account else { return drop(held.remove(&place)) };
        [&account.login.access].into_iter().chain(&account.login.refresh).for_each(|secret| secrets::remember(secret));
        held.insert(place, account);
    }

    pub fn at(&self, place: &Place) -> Option<Account> {
        self.held.read().expect("never poisoned").get(place).cloned()
    }

    /// Those that `user` can use, the first choice first.
    pub fn usable(&self, user: &str, provider: &Provider, takes_plan: bool) -> impl Iterator<Item = (Place, Account)> {
        let slots = [Slot::Plan, Slot::Key, Slot::Environment, Slot::Shared].into_iter().skip(usize::from(!takes_plan));
        slots.map(|slot| Place::new(user, provider, slot)).filter_map(|place| Some((place.clone(), self.at(&place)?)))
    }
}

/// Stores an account, or removes it.
pub async fn set(app: &App, place: Place, account: Option<Account>) -> sqlx::Result<()> {
    let sealed =
        account.as_ref().map(|account| app.vault.seal(&place.label(), serde_json::json!(account).to_string().into()));
    app.store.set_account(&place.user, place.provider, place.slot, sealed).await?;
    app.accounts.hold(place, account);
    Ok(())
}

pub async fn forget_all_of(app: &App, user: &str) -> sqlx::Result<()> {
    app.accounts.device_codes.lock().expect("never poisoned").remove(user);
    let places: Vec<_> =
        app.accounts.held.read().expect("never poisoned").keys().filter(|place| place.user == user).cloned().collect();
    for place in places {
        let _no_renewal = app.locks.lock("login", &place.label()).await;
        set(app, place, None).await?;
    }
    Ok(())
}

/// The address that an admin gave for this account in particular.
fn own_url(app: &App, place: &Place, account: &Account) -> Option<String> {
    let owners =
        app.accounts.owners_urls.get(place.provider).filter(|_| place.user == app.owner_id && place.slot != Slot::Plan);
    account.base_url.as_ref().or(owners).cloned()
}

/// Where an account's requests go.
pub fn url_of(app: &App, provider: &Provider, place: &Place, account: &Account) -> String {
    let for_plans = provider.plan.as_ref().filter(|_| place.slot == Slot::Plan).and_then(|plan| plan.url);
    let set = match for_plans {
        Some(_) => app.config.plans.get(provider.id).and_then(|plan| plan.url.clone()),
        None => own_url(app, place, account).or_else(|| app.config.base_urls.get(provider.id).cloned()),
    };
    let usual = for_plans.or(provider.gateway.as_ref().map(|gateway| gateway.usual_url));
    set.as_deref().or(usual).unwrap_or_default().trim_end_matches('/').into()
}

fn is_token(text: &str) -> bool {
    (1..=8 << 10).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn base_url(text: &str) -> Option<String> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(|_| text.trim_end_matches('/').into())
}
