//! Finds the server on this machine.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use toyon_proto::api::LocalServer;

pub fn home() -> Result<PathBuf> {
    let usual = || std::env::home_dir().map(|home| home.join(".toyon"));
    let home = super::variable("TOYON_HOME").map(PathBuf::from).or_else(usual);
    Ok(std::path::absolute(home.context("There is no home folder. Set TOYON_HOME.")?)?)
}

/// Whether a server holds the home, even one that is still starting or already stopping.
pub fn is_claimed() -> Result<bool> {
    Ok(File::open(home()?.join(LocalServer::LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err()))
}

/// A file left by a dead server is ignored: its port may be somebody else's by now, and must not get the token.
pub fn running() -> Result<Option<LocalServer>> {
    match std::fs::read(home()?.join(LocalServer::FILE)) {
        Ok(json) if is_claimed()? => Ok(Some(serde_json::from_slice(&json).context("server.json is damaged")?)),
        _ => Ok(None),
    }
}
