//! The other server that `toyon login` signed this terminal in to.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub url: String,
    pub token: String,
}

fn file() -> Result<PathBuf> {
    Ok(super::local::home()?.join("login.json"))
}

impl Login {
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
        let home = super::local::home()?;
        DirBuilder::new().recursive(true).mode(0o700).create(&home)?;
        let draft = tempfile::NamedTempFile::new_in(home)?;
        serde_json::to_writer(&draft, self)?;
        Ok(draft.persist(file()?).map(drop)?)
    }

    pub fn forget() -> Result<()> {
        Ok(fs::remove_file(file()?)?)
    }
}
