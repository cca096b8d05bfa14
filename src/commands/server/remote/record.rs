//! What `toyon remote` has set up, so that just that can be taken down.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toml_edit::Value;
use toyon_deploy::settings::{Settings, write_privately};
use toyon_deploy::{caddy, tailscale};

use crate::client::local;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Front {
    Caddy { file: PathBuf },
    Tailscale { ports: Vec<u16>, target: String },
    Certificate,
}

impl Front {
    pub fn describe(&self) -> String {
        match self {
            Self::Caddy { file } => format!("Its sites in {}", file.display()),
            Self::Tailscale { ports, .. } => format!("Its {} entries in `tailscale serve`", ports.len()),
            Self::Certificate => "Its use of your certificate".into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub front: Front,
    /// The settings that it changed, as they were written before.
    pub earlier: BTreeMap<String, Option<String>>,
}

impl Record {
    pub const FILE: &str = "remote.json";

    pub fn load() -> Result<Option<Self>> {
        let Ok(json) = std::fs::read(local::home()?.join(Self::FILE)) else { return Ok(None) };
        serde_json::from_slice(&json).context("remote.json is damaged. Delete it, and run `toyon remote` again")
    }

    /// In place of any other. It is written down first, so that a run that fails halfway can be taken down too.
    pub fn set_up(front: Front, changes: Vec<(&str, Value)>, act: impl FnOnce() -> Result<()>) -> Result<()> {
        if Self::load()?.is_some_and(|earlier| earlier.front != front) {
            Self::withdraw()?;
        }
        let mut settings = Settings::open(&local::home()?)?;
        let mut earlier = Self::load()?.map(|record| record.earlier).unwrap_or_default();
        for (key, value) in changes {
            earlier.entry(key.into()).or_insert_with(|| settings.written(key));
            settings.set(key, value);
        }
        write_privately(&local::home()?.join(Self::FILE), &serde_json::to_string(&Self { front, earlier })?)?;
        act()?;
        settings.save()
    }

    /// The settings go first, since they are what opens the server.
    pub fn withdraw() -> Result<()> {
        let Some(Self { front, earlier }) = Self::load()? else { return Ok(()) };
        let (mut settings, file) = (Settings::open(&local::home()?)?, local::home()?.join(Self::FILE));
        earlier.iter().try_for_each(|(key, written)| settings.put_back(key, written.as_deref()))?;
        settings.save()?;
        let taken_down = match &front {
            Front::Caddy { file } if caddy::is_own(file) => caddy::install(file, caddy::EMPTY),
            Front::Tailscale { ports, target } => tailscale::withdraw(ports, target),
            _ => Ok(()),
        };
        let advice =
            || format!("{} remain. Run this again, or delete {} to leave them", front.describe(), file.display());
        taken_down.with_context(advice)?;
        Ok(std::fs::remove_file(file)?)
    }
}
