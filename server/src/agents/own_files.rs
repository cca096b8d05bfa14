//! Each person's own instructions, commands, hooks, plugins and MCP servers. These may hold secrets, so they are
//! stored encrypted, and go only to that person's chats.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use toyon_proto::api::OwnFiles;

use crate::app::App;
use crate::error::{Error, Result};
use crate::store::Role;

/// Nothing if they have none.
pub fn version(app: &App, user: &str) -> Option<String> {
    let file = app.home.own_files().join(user).metadata().ok()?;
    Some(format!("{}.{}", file.mtime(), file.mtime_nsec()))
}

/// Replaces all that `user` had.
pub fn store(app: &App, user: &str, own: &OwnFiles) -> Result<()> {
    for file in &own.files {
        let is_plain = !file.path.contains('\0') && file.path.split('/').all(|part| !["", ".", ".."].contains(&part));
        let mut known = super::BUILT_IN.iter().flat_map(|agent| &agent.about.own);
        if !is_plain
            || !known.any(|known| Path::new(&file.path).starts_with(&known.path))
            || BASE64_STANDARD.decode(&file.base64).is_err()
        {
            return Err(Error::Invalid(format!("{} is not a file of an agent's configuration, in base64.", file.path)));
        }
    }
    let path = app.home.own_files().join(user);
    if own.files.is_empty() {
        return Ok(std::fs::remove_file(path)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?);
    }
    let mut draft = tempfile::NamedTempFile::new_in(app.home.root())?;
    draft.write_all(&app.vault.seal(user, serde_json::to_vec(own).expect("plain data")))?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop).map_err(|error| error.error)?)
}

/// As JSON.
pub async fn read(app: &App, user: &str) -> anyhow::Result<Vec<u8>> {
    match tokio::fs::read(app.home.own_files().join(user)).await {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(serde_json::to_vec(&OwnFiles::default())?),
        sealed => {
            app.vault.unseal(user, sealed?).context("They were stored under another secret.key. Import them again")
        }
    }
}

pub async fn send(app: &App, chat: &str, mut stream: UnixStream) -> anyhow::Result<()> {
    let chat = app.store.known_chat(chat).await?;
    // A spare is not its owner's for long.
    anyhow::ensure!(chat.role == Role::Chat, "not for a standby");
    Ok(stream.write_all(&read(app, &chat.owner_id).await?).await?)
}
