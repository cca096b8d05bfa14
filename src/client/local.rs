//! Finds the server on this machine.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use toyon_deploy::container::Container;
use toyon_proto::api::LocalServer;

pub fn home() -> Result<PathBuf> {
    let usual = || std::env::home_dir().map(|home| home.join(".toyon"));
    let home = super::variable("TOYON_HOME").map(PathBuf::from).or_else(usual);
    Ok(std::path::absolute(home.context("There is no home folder. Set TOYON_HOME.")?)?)
}

pub fn create_home() -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(home()?).with_context(home_advice)
}

pub fn home_advice() -> String {
    format!("Cannot use {}. Set TOYON_HOME to a folder of your own", home().unwrap_or_default().display())
}

/// This program's file. It is looked up once, since an update leaves the process with a deleted one.
pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::current_exe().and_then(|path| path.canonicalize()).unwrap_or_else(|_| "toyon".into())
    });
    &PROGRAM
}

/// Where the server runs in one.
pub fn container() -> Result<Option<Container>> {
    Ok(Container::for_home(&home()?))
}

/// Whether a server holds the home, even one that is still starting or already stopping.
pub fn is_claimed() -> Result<bool> {
    if let Some(container) = container()? {
        return Ok(container.is_running());
    }
    Ok(File::open(home()?.join(LocalServer::LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err()))
}

/// A file left by a dead server is ignored: its port may be somebody else's by now, and must not get the token.
pub fn running() -> Result<Option<LocalServer>> {
    if let Some(container) = container()? {
        return Ok(container.server());
    }
    match std::fs::read(home()?.join(LocalServer::FILE)) {
        Ok(json) if is_claimed()? => Ok(Some(serde_json::from_slice(&json).context("server.json is damaged")?)),
        _ => Ok(None),
    }
}
