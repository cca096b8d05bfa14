//! How a worker starts an agent: its descriptor, with a layer for the mode and one for each account.

use std::path::Path;

use serde_json::{Map, Value};
use toyon_proto::agents::{Descriptor, Layer, ModeEntry, Steering};
use toyon_proto::api::Slot;
use toyon_proto::event::Mode;
use toyon_proto::{layout, link};

use super::{Agent, install, own_files, takes_plan};
use crate::accounts::providers;
use crate::app::App;
use crate::gateway::PLACEHOLDER_KEY;
use crate::ids::digest;
use crate::runtime::Mount;
use crate::store::{Chat, Role};

pub fn add_layer(about: &mut Descriptor, env: Map<String, Value>, meta: Value) {
    for (name, value) in env {
        merge(about.env.entry(name).or_insert(Value::Null), value);
    }
    if !meta.is_null() {
        merge(&mut about.meta, meta);
    }
}

fn merge(below: &mut Value, above: Value) {
    // A variable that holds JSON may be given as text.
    let above =
        above.as_str().filter(|_| below.is_object()).and_then(|text| serde_json::from_str(text).ok()).unwrap_or(above);
    match (below, above) {
        (Value::Object(below), Value::Object(above)) => {
            above.into_iter().for_each(|(name, value)| merge(below.entry(name).or_insert(Value::Null), value))
        }
        (Value::Array(below), Value::Array(above)) => below.extend(above),
        (below, above) => *below = above,
    }
}

impl Agent {
    pub fn orders(&self, app: &App, chat: &Chat, mode: Mode) -> link::Agent {
        let mut about = Descriptor { env: self.gateway_variables(), ..self.about.clone() };
        add_layer(&mut about, self.about.env.clone(), Value::Null);
        let is_claimed = chat.role == Role::Chat;
        for provider in self.providers() {
            let Some((place, account)) =
                app.accounts.usable(&chat.owner_id, provider, takes_plan(&self.id, provider)).next()
            else {
                continue;
            };
            let layers = &self.about.providers[provider.id];
            let Layer { env, meta, .. } =
                layers.plan.as_ref().filter(|_| place.slot == Slot::Plan).unwrap_or(&layers.key).clone();
            add_layer(&mut about, env, meta);
            if provider.gateway.is_none() && is_claimed {
                about.env.insert(provider.key_variable.into(), account.login.access.into());
            }
        }
        let Layer { env, meta, mode: own_mode, options, defeated_by } = match self.about.modes.get(&mode).cloned() {
            Some(ModeEntry::Layer(layer)) => layer,
            Some(ModeEntry::Name(name)) => Layer { mode: Some(name), ..Layer::default() },
            None => Layer::default(),
        };
        add_layer(&mut about, env, meta);
        for path in plugin_paths(&mut about.meta) {
            *path = plugin_target(path);
        }

        let gateway = format!("http://127.0.0.1:{}", layout::MODELS_PORT);
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let json = |value: &Value| if value.is_null() { String::new() } else { value.to_string() };
        let program = about.package.as_ref().map(install::program).or(about.command);
        link::Agent {
            command: program.into_iter().chain(about.args).collect(),
            env: about
                .env
                .iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.clone(), text(value).replace("$GATEWAY", &gateway)))
                .collect(),
            meta: json(&about.meta),
            client_meta: json(&about.client_meta),
            node: about.package.map_or(0, |package| package.node),
            spare_node: install::spare_node(),
            mode: match mode {
                Mode::Auto => link::Mode::Auto,
                Mode::Ask => link::Mode::Ask,
                Mode::Plan => link::Mode::Plan,
            }
            .into(),
            defeated_by,
            own_mode: own_mode.unwrap_or_default(),
            options: options.into_iter().collect(),
            steering: match about.steering {
                None => link::Steering::None,
                Some(Steering::Extension) => link::Steering::Extension,
                Some(Steering::Prompt) => link::Steering::Prompt,
            }
            .into(),
            own_files: own_files::version(app, &chat.owner_id).filter(|_| is_claimed).unwrap_or_default(),
        }
    }

    /// Its commands inherit them, so one that takes its addresses from elsewhere gets none.
    fn gateway_variables(&self) -> Map<String, Value> {
        let variables = |provider: &providers::Provider| {
            let gateway = provider.gateway.as_ref()?;
            Some([
                (provider.key_variable.into(), PLACEHOLDER_KEY.into()),
                (gateway.url_variable.into(), format!("$GATEWAY{}", gateway.prefix).into()),
            ])
        };
        providers::ALL
            .iter()
            .filter(|provider| self.uses(provider) && self.about.providers.len() <= 1)
            .filter_map(variables)
            .flatten()
            .collect()
    }

    /// Whether the agent has to be told in words.
    pub fn has_own_mode(&self, mode: Mode) -> bool {
        self.about.modes.contains_key(&mode)
    }
}

/// The absolute `path` of each entry of any list called `plugins`, which is how Claude Code's options name them.
fn plugin_paths(meta: &mut Value) -> Vec<&mut String> {
    fn path(plugin: &mut Value) -> Option<&mut String> {
        if let Value::String(path) = plugin.get_mut("path")? { Some(path) } else { None }
    }
    let fields = meta.as_object_mut().into_iter().flatten();
    let paths = fields.flat_map(|(name, value)| match (name.as_str(), value) {
        ("plugins", Value::Array(plugins)) => plugins.iter_mut().filter_map(path).collect(),
        (_, value) => plugin_paths(value),
    });
    paths.filter(|path| path.starts_with('/') && !path.starts_with(layout::TREE)).collect()
}

fn plugin_target(folder: &str) -> String {
    let name = Path::new(folder).file_name().unwrap_or_default().to_string_lossy();
    format!("{}/{}/{name}", layout::PLUGINS, &digest(folder)[..8])
}

/// Every agent's, since a spare does not know which it will run.
pub fn plugin_mounts(app: &App) -> Vec<Mount> {
    let folders =
        |mut agent: Agent| plugin_paths(&mut agent.about.meta).into_iter().map(std::mem::take).collect::<Vec<_>>();
    let folders: std::collections::BTreeSet<_> =
        super::all(app).unwrap_or_default().into_iter().flat_map(folders).collect();
    // One that holds Toyon's own state would give away every chat.
    let is_fit = |folder: &&String| {
        Path::new(folder).canonicalize().is_ok_and(|folder| folder.is_dir() && !app.home.root().starts_with(folder))
    };
    folders.iter().filter(is_fit).map(|folder| Mount::read_only(folder, plugin_target(folder))).collect()
}
