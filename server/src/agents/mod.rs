//! The agents on offer. All that is particular to one is in its descriptor.

mod built_in;
mod install;
pub mod routes;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use toyon_proto::event::Mode;
use toyon_proto::{jsonc, layout, link};

pub use install::install;

use crate::app::App;
use crate::error::{Error, Result};
use crate::gateway::Provider;

pub const DEFAULT: &str = "claude";

#[derive(Clone, Default)]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub scripted: bool,
    command: Vec<String>,
    package: Option<Package>,
    env: BTreeMap<String, String>,
    meta: Option<Value>,
    /// What it wants to find in `_meta` of the client's capabilities.
    client_meta: &'static str,
    /// The agent's own name for each mode that it can honour. Empty if it has none to set.
    modes: BTreeMap<Mode, String>,
    /// Paths under HOME that hold its conversation, and no login.
    conversation: Vec<String>,
    /// The provider that it cannot work without.
    provider: Option<Provider>,
}

/// An adapter from npm.
#[derive(Clone, Copy)]
struct Package {
    name: &'static str,
    version: &'static str,
    script: &'static str,
    oldest_node: u32,
}

impl Package {
    fn folder(&self) -> String {
        format!("{}-{}", self.name.trim_start_matches('@').replace('/', "-"), self.version)
    }
}

/// An entry of `agents.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Custom {
    name: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    meta: Option<Value>,
    modes: BTreeMap<Mode, String>,
    conversation: Vec<String>,
}

/// `agents.json` is read each time, so an edit needs no restart.
pub fn all(app: &App) -> Result<Vec<Agent>> {
    let file = app.home.custom_agents();
    let bytes = match std::fs::read(&file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let (entries, _) = jsonc::parse::<BTreeMap<String, Custom>>("agents.json", &bytes)?;
    let mut agents = built_in::all();
    for (id, custom) in entries {
        let known = agents.iter().position(|agent| agent.id == id);
        match (custom.command, known) {
            (None, Some(index)) => {
                agents[index].env.extend(custom.env);
                agents[index].meta = custom.meta;
            }
            (None, None) => return Err(jsonc::Invalid(format!("agents.json, key {id}: it has no \"command\"")).into()),
            (Some(command), _) => {
                agents.retain(|agent| agent.id != id);
                agents.push(Agent {
                    name: custom.name.unwrap_or_else(|| id.clone()),
                    id,
                    command: [command].into_iter().chain(custom.args).collect(),
                    env: custom.env,
                    meta: custom.meta,
                    modes: [(Mode::Auto, String::new())].into_iter().chain(custom.modes).collect(),
                    conversation: custom.conversation,
                    ..Agent::default()
                });
            }
        }
    }
    Ok(agents)
}

pub fn find(app: &App, id: &str) -> Result<Agent> {
    let agents = all(app)?;
    agents.iter().find(|agent| agent.id == id).cloned().ok_or_else(|| {
        let known: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).collect();
        Error::Invalid(format!(
            "There is no agent \"{id}\". Choose one of {}, or add it to agents.json.",
            known.join(", ")
        ))
    })
}

impl Agent {
    /// Why it cannot take a message now.
    pub fn unavailable(&self, app: &App) -> Option<String> {
        let variable = self.provider.filter(|provider| !app.models.has_key(*provider))?.key_variable();
        Some(format!(
            "{} needs a key, and the server has none. Set {variable} and run `toyon restart`. \
             To look around without an account, run `toyon demo`.",
            self.name
        ))
    }

    pub fn mode_name(&self, mode: Mode) -> Result<&str> {
        self.modes.get(&mode).map(String::as_str).ok_or_else(|| {
            Error::Invalid(format!(
                "{} cannot be made to ask before it acts. Use mode auto, or another agent.",
                self.name
            ))
        })
    }

    pub fn conversation(&self) -> Vec<String> {
        self.conversation.iter().cloned().chain([layout::SESSION_FILE.into()]).collect()
    }

    pub fn is_installed(&self, app: &App) -> bool {
        self.package.is_none_or(|package| app.home.agents().join(package.folder()).exists())
    }

    /// How a worker starts it.
    pub fn orders(&self) -> link::Agent {
        let script = |package: Package| {
            vec![format!("{}/{}/node_modules/{}/{}", layout::AGENTS, package.folder(), package.name, package.script)]
        };
        link::Agent {
            command: self.package.map_or_else(|| self.command.clone(), script),
            env: Provider::ALL.into_iter().flat_map(Provider::agent_env).chain(self.env.clone()).collect(),
            meta: self.meta.as_ref().map(Value::to_string).unwrap_or_default(),
            client_meta: self.client_meta.into(),
            node: self.package.map_or(0, |package| package.oldest_node),
        }
    }
}
