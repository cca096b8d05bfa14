//! A project's settings.

mod files;
mod installs;
mod shorthand;

use std::time::Duration;

use indexmap::IndexMap;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use files::{FILES, File, local_name};
pub use installs::is_install_input;

use crate::layout::FIRST_SERVER_PORT;

pub const SCHEMA: &str = include_str!("../../settings.schema.json");
pub const MAX_SERVERS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    #[serde(deserialize_with = "shorthand::commands")]
    pub prepare: Vec<String>,
    #[serde(deserialize_with = "shorthand::commands")]
    pub setup: Vec<String>,
    #[serde(deserialize_with = "shorthand::commands")]
    pub teardown: Vec<String>,
    #[serde(deserialize_with = "shorthand::run")]
    pub run: IndexMap<String, Run>,
    pub preview: Option<String>,
    pub check: Option<String>,
    #[serde(deserialize_with = "shorthand::commands")]
    pub after_land: Vec<String>,
    #[serde(deserialize_with = "shorthand::cache")]
    pub cache: Cache,
    pub image: Option<String>,
    pub land: Land,
    pub timeouts: Timeouts,
    pub profiles: IndexMap<String, Profile>,
    pub default_profile: Option<String>,
    /// Keys that Toyon does not act on. They are pointed out, not refused.
    #[serde(flatten)]
    unknown: IndexMap<String, IgnoredAny>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Run {
    pub cmd: String,
    #[serde(default)]
    pub from: Source,
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    #[serde(alias = "worktree")]
    Copy,
    Trunk,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Cache {
    pub paths: Vec<String>,
    #[serde(deserialize_with = "shorthand::commands")]
    pub key: Vec<String>,
    #[serde(deserialize_with = "shorthand::commands")]
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Land {
    pub route: Option<Route>,
    pub method: Method,
    /// For the `pr` route.
    pub automerge: bool,
    pub hooks: bool,
    /// Whether a checkout's `commit.gpgSign` is obeyed.
    pub sign: bool,
}

impl Default for Land {
    fn default() -> Self {
        Self { route: None, method: Method::default(), automerge: false, hooks: true, sign: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Merge,
    Push,
    Pr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Merge,
    #[default]
    Squash,
    Rebase,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Timeouts {
    #[serde(deserialize_with = "shorthand::duration")]
    pub setup: Duration,
    #[serde(deserialize_with = "shorthand::duration")]
    pub check: Duration,
    #[serde(deserialize_with = "shorthand::duration")]
    pub commit: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        let limit = Duration::from_mins(10);
        Self { setup: limit, check: limit, commit: limit }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// Which `run` commands to start. All of them if absent.
    pub run: Option<Vec<String>>,
    pub env: IndexMap<String, String>,
    pub preview: Option<String>,
}

impl Settings {
    /// The trunk's settings, with the few that a chat may change taken from its own tree.
    pub fn for_chat(&self, own: Settings) -> Settings {
        let mut run = own.run;
        run.retain(|_, command| command.from == Source::Copy);
        let from_trunk = self.run.iter().filter(|(_, command)| command.from == Source::Trunk);
        run.extend(from_trunk.map(|(name, command)| (name.clone(), command.clone())));
        Settings {
            setup: own.setup,
            teardown: own.teardown,
            run,
            preview: own.preview,
            profiles: own.profiles,
            ..self.clone()
        }
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.profiles.get(self.default_profile.as_ref()?)
    }

    /// The `run` commands that the profile starts, each with its port.
    pub fn servers(&self) -> impl Iterator<Item = (u16, &String, &Run)> {
        let chosen = self.profile().and_then(|profile| profile.run.as_ref());
        self.all_servers().filter(move |(_, name, _)| chosen.is_none_or(|chosen| chosen.contains(name)))
    }

    /// The trunk's commands are numbered apart, so that each has one port in every copy and in the shared tier.
    pub fn all_servers(&self) -> impl Iterator<Item = (u16, &String, &Run)> {
        let (mut own, mut shared) = (FIRST_SERVER_PORT.., FIRST_SERVER_PORT + 100..);
        self.run.iter().map(move |(name, run)| {
            let ports = if run.from == Source::Trunk { &mut shared } else { &mut own };
            (ports.next().expect("endless"), name, run)
        })
    }

    /// The server that the preview shows: the named one, else `web`, else the first.
    pub fn preview_server(&self) -> Option<&str> {
        let named = self.profile().and_then(|profile| profile.preview.as_deref()).or(self.preview.as_deref());
        let names = || self.servers().map(|(_, name, _)| name.as_str());
        names().find(|name| *name == named.unwrap_or("web")).or_else(|| names().next())
    }

    pub fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.unknown.keys().map(String::as_str).filter(|key| *key != "$schema")
    }

    /// What the types cannot check: the key at fault, and the problem.
    fn mistake(&self) -> Option<(Vec<&str>, String)> {
        if self.run.len() > MAX_SERVERS {
            return Some((vec!["run"], format!("more than {MAX_SERVERS} commands")));
        }
        let mut references: Vec<_> = self.preview.iter().map(|name| (vec!["preview"], name)).collect();
        for (profile_name, profile) in &self.profiles {
            let names = profile.run.iter().flatten().chain(&profile.preview);
            references.extend(names.map(|name| (vec!["profiles", profile_name], name)));
        }
        if let Some((key, name)) = references.into_iter().find(|(_, name)| !self.run.contains_key(*name)) {
            return Some((key, format!("\"{name}\" is not one of the commands under run")));
        }
        let leaves_tree = |path: &&String| {
            path.is_empty() || path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..")
        };
        let run_paths = self.run.iter().map(|(name, run)| (vec!["run", name], &run.paths));
        for (key, paths) in run_paths.chain([(vec!["cache"], &self.cache.paths), (vec!["cache"], &self.cache.key)]) {
            if let Some(path) = paths.iter().find(leaves_tree) {
                return Some((key, format!("\"{path}\" is not a path inside the project")));
            }
        }
        let missing = self.default_profile.as_ref().filter(|_| self.profile().is_none());
        missing.map(|name| (vec!["defaultProfile"], format!("no profile is named \"{name}\"")))
    }
}

#[cfg(test)]
mod tests;
