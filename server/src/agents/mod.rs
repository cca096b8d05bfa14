//! The agents on offer. All that is particular to one is in its descriptor.

mod install;
mod launch;
pub mod own_files;
pub mod routes;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use toyon_proto::agents::Descriptor;
use toyon_proto::api::Payer;
use toyon_proto::event::Mode;
use toyon_proto::{jsonc, layout};

pub use self::install::install;
pub use self::launch::plugin_mounts;
use crate::accounts::providers::{self, Provider};
use crate::app::App;
use crate::error::{Error, Result};
use crate::managed;

static BUILT_IN: LazyLock<Vec<Agent>> =
    LazyLock::new(|| toyon_proto::agents::built_in().map(|(id, about)| Agent::new(id.into(), about)).collect());

#[derive(Clone)]
pub struct Agent {
    pub id: String,
    pub name: String,
    about: Descriptor,
}

/// `agents.json` is read each time, so an edit needs no restart.
pub fn all(app: &App) -> Result<Vec<Agent>> {
    let policy = managed::read().policy;
    let bytes = match std::fs::read(app.home.custom_agents()) {
        _ if !policy.custom_agents => Vec::new(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let (entries, _) = jsonc::parse::<BTreeMap<String, Descriptor>>("agents.json", &bytes)?;
    let mut agents = BUILT_IN.clone();
    for (id, custom) in entries {
        match agents.iter_mut().find(|agent| agent.id == id) {
            _ if custom.command.is_some() => {
                agents.retain(|agent| agent.id != id);
                agents.push(Agent::new(id, Descriptor { package: None, ..custom }));
            }
            Some(Agent { about, .. }) => launch::add_layer(about, custom.env, custom.meta),
            None => return Err(jsonc::Invalid(format!("agents.json, key {id}: it has no \"command\"")).into()),
        }
    }
    agents.retain(|agent| policy.agents.as_ref().is_none_or(|allowed| allowed.contains(&agent.id)));
    Ok(agents)
}

pub fn find(app: &App, id: &str) -> Result<Agent> {
    let mut agents = all(app)?;
    let Some(place) = agents.iter().position(|agent| agent.id == id) else {
        let policy = managed::read().policy;
        if policy.agents.is_some_and(|allowed| allowed.iter().all(|own| own != id))
            || (!policy.custom_agents && BUILT_IN.iter().all(|own| own.id != id))
        {
            return Err(Error::Conflict(managed::refusal(&format!("The agent \"{id}\""))));
        }
        let known: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).collect();
        return Err(Error::Invalid(format!(
            "There is no agent \"{id}\". Choose one of {}, or add it to agents.json.",
            known.join(", ")
        )));
    };
    Ok(agents.swap_remove(place))
}

/// The pinned one. Otherwise one that `user` is signed in to, if possible one that is installed.
pub fn default_for(app: &App, user: &str) -> Result<String> {
    let rank = |agent: &Agent| (agent.about.providers.is_empty(), !agent.is_installed(app));
    let ready = all(app)?.into_iter().filter(|agent| !agent.about.scripted && agent.unavailable(app, user).is_none());
    let best = ready.min_by_key(rank).map(|agent| agent.id);
    Ok(app.config.default_agent.clone().or(best).unwrap_or_else(|| BUILT_IN[0].id.clone()))
}

/// The project's own code may call other providers, and must not do so on the agent's account.
pub fn may_use(app: &App, agent: &str, provider: &Provider) -> bool {
    BUILT_IN.iter().any(|known| known.id == agent && known.uses(provider))
        || find(app, agent).is_ok_and(|agent| agent.uses(provider))
}

/// A plan's terms cover only the provider's own agent.
pub fn takes_plan(agent: &str, provider: &Provider) -> bool {
    let accounts =
        BUILT_IN.iter().find(|known| known.id == agent).and_then(|agent| agent.about.providers.get(provider.id));
    accounts.is_some_and(|accounts| accounts.plan.is_some()) && managed::read().policy.plan_sign_in
}

impl Agent {
    fn new(id: String, about: Descriptor) -> Self {
        Self { name: about.name.clone().unwrap_or_else(|| id.clone()), id, about }
    }

    fn providers(&self) -> impl Iterator<Item = &'static Provider> {
        providers::ALL.iter().filter(|provider| self.about.providers.contains_key(provider.id))
    }

    /// Why it cannot take a message in one of `user`'s chats.
    pub fn unavailable(&self, app: &App, user: &str) -> Option<String> {
        let has_account =
            |provider| app.accounts.usable(user, provider, takes_plan(&self.id, provider)).next().is_some();
        let first = self.providers().next().filter(|_| !self.providers().any(has_account))?;
        Some(format!(
            "{} needs a key or a sign-in. Add one in the app, or with `toyon agents login {}`; the server's owner can also set {}. \
             To look around without an account, run `toyon demo`.",
            self.name, first.id, first.key_variable
        ))
    }

    /// The accounts that it would use in one of `user`'s chats.
    pub fn payers(&self, app: &App, user: &str) -> Vec<Payer> {
        let payer = |provider: &Provider| {
            let (place, _) = app.accounts.usable(user, provider, takes_plan(&self.id, provider)).next()?;
            Some(Payer { provider: provider.name.into(), slot: place.slot })
        };
        providers::ALL.iter().filter(|provider| self.uses(provider) && !self.about.scripted).filter_map(payer).collect()
    }

    /// Toyon itself holds an agent to `plan`, but only the agent can ask before it acts.
    pub fn modes(&self) -> Vec<Mode> {
        let has = |mode: &Mode| {
            *mode == Mode::Auto || self.about.modes.contains_key(mode) || (*mode == Mode::Plan && !self.about.scripted)
        };
        [Mode::Auto, Mode::Ask, Mode::Plan].into_iter().filter(has).collect()
    }

    pub fn require_mode(&self, mode: Mode) -> Result<()> {
        let lack = if mode == Mode::Ask { "cannot be made to ask before it acts" } else { "cannot plan" };
        let refusal = || Error::Invalid(format!("{} {lack}. Use mode auto, or another agent.", self.name));
        self.modes().contains(&mode).then_some(()).ok_or_else(refusal)
    }

    /// Whether its conversations in `user`'s chats may hold what is theirs alone.
    pub fn knows_secrets_of(&self, app: &App, user: &str) -> bool {
        self.providers().any(|provider| provider.gateway.is_none()) || own_files::version(app, user).is_some()
    }

    /// One that names none may use any.
    fn uses(&self, provider: &Provider) -> bool {
        self.about.providers.is_empty() || self.about.providers.contains_key(provider.id)
    }

    pub fn is_scripted(&self) -> bool {
        self.about.scripted
    }

    pub fn steers(&self) -> bool {
        self.about.steering.is_some()
    }

    pub fn conversation(&self) -> Vec<String> {
        self.about.conversation.iter().cloned().chain([layout::SESSION_FILE.into()]).collect()
    }

    pub fn is_installed(&self, app: &App) -> bool {
        self.about.package.as_ref().is_none_or(|package| app.home.agents().join(install::folder(package)).exists())
    }
}
