//! A project's settings.

mod files;
mod shorthand;

use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use files::{FILES, File, local_name};

use crate::jsonc::Invalid;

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
pub struct Land {
    pub route: Option<Route>,
    pub method: Method,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Merge,
    Push,
    Pr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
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

    /// The `run` commands that the profile starts.
    pub fn servers(&self) -> impl Iterator<Item = (&String, &Run)> {
        let chosen = self.profile().and_then(|profile| profile.run.as_ref());
        self.run.iter().filter(move |(name, _)| chosen.is_none_or(|chosen| chosen.contains(name)))
    }

    /// The server that the preview shows: the named one, else `web`, else the first.
    pub fn preview_server(&self) -> Option<&str> {
        let named = self.profile().and_then(|profile| profile.preview.as_deref()).or(self.preview.as_deref());
        let names = || self.servers().map(|(name, _)| name.as_str());
        names().find(|name| *name == named.unwrap_or("web")).or_else(|| names().next())
    }

    pub fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.unknown.keys().map(String::as_str).filter(|key| *key != "$schema")
    }

    fn check_references(&self, file: &str) -> Result<(), Invalid> {
        let invalid = |key: &str, problem: String| Err(Invalid(format!("{file}, key {key}: {problem}")));
        if self.run.len() > MAX_SERVERS {
            return invalid("run", format!("more than {MAX_SERVERS} commands"));
        }
        let mut references: Vec<_> = self.preview.iter().map(|name| ("preview".to_owned(), name)).collect();
        for (profile_name, profile) in &self.profiles {
            let names = profile.run.iter().flatten().chain(&profile.preview);
            references.extend(names.map(|name| (format!("profiles.{profile_name}"), name)));
        }
        if let Some((key, name)) = references.into_iter().find(|(_, name)| !self.run.contains_key(*name)) {
            return invalid(&key, format!("\"{name}\" is not one of the commands under run"));
        }
        match &self.default_profile {
            Some(name) if self.profile().is_none() => {
                invalid("defaultProfile", format!("no profile is named \"{name}\""))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests;
