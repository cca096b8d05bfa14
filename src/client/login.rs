//! The other server that `toyon login` signed this terminal in to.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub url: String,
    pub token: String,
}

fn file() -> Result<PathBuf> {
    Ok(super::local::home()?.join(Login::FILE))
}

impl Login {
    pub const FILE: &str = "login.json";

    pub fn load() -> Result<Option<Self>> {
        let file = file()?;
        let damaged = || format!("Cannot read {}. Delete it, and run `toyon login` again", file.display());
        match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => Ok(Some(serde_json::from_slice(&read.with_context(damaged)?).with_context(damaged)?)),
        }
    }

    /// Only its owner can read it.
    pub fn save(&self) -> Result<()> {
        super::local::create_home()?;
        toyon_deploy::settings::write_privately(&file()?, &serde_json::to_string(self)?)
    }

    pub fn forget() -> Result<()> {
        Ok(fs::remove_file(file()?)?)
    }
}
