//! SSH keys, which are on no disk unencrypted once they are stored.

use std::fs::{File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use anyhow::Context;
use rustix::fs::{MemfdFlags, memfd_create};
use tokio::process::Command;

use crate::app::App;
use crate::error::{Error, Result};

/// A key in memory, which ssh can read for as long as this lives.
pub struct KeyFile(File);

impl KeyFile {
    pub fn new(key: &str) -> std::io::Result<Self> {
        let mut file = File::from(memfd_create("key", MemfdFlags::CLOEXEC)?);
        file.set_permissions(Permissions::from_mode(0o600))?;
        file.write_all(key.as_bytes())?;
        Ok(Self(file))
    }

    /// Not a descriptor of its own, since ssh closes all that it inherits.
    fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }

    /// For a shell. A host's key is trusted when it is first seen, and must then stay the same.
    pub fn command(&self, known_hosts: &Path) -> String {
        let known_hosts = known_hosts.to_string_lossy().replace('%', "%%").replace('\'', r"'\''");
        format!(
            "ssh -i {} -o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes -o ControlPath=none -o LogLevel=ERROR \
             -o StrictHostKeyChecking=accept-new -o 'UserKnownHostsFile=\"{known_hosts}\"'",
            self.path()
        )
    }
}

async fn keygen(args: &[&str]) -> Result<Option<String>> {
    let output = Command::new("ssh-keygen").args(args).stdin(Stdio::null()).output().await;
    let output = output.context("SSH keys need OpenSSH's client on the server. Install it, or use a token")?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into()))
}

/// Returns the private key, as ssh reads it, and the public one. A new pair is made if there is no `text`.
pub async fn pair(app: &App, text: Option<String>) -> Result<(String, String)> {
    let text = match text {
        Some(text) => text,
        None => {
            let folder = tempfile::tempdir_in(app.home.root())?;
            let file = folder.path().join("key");
            keygen(&["-q", "-t", "ed25519", "-N", "", "-C", "toyon", "-f", &file.to_string_lossy()]).await?;
            std::fs::read_to_string(file)?
        }
    };
    let private = text.trim_start_matches('\u{feff}').trim().replace('\r', "") + "\n";
    let file = KeyFile::new(&private)?;
    let invalid = || Error::Invalid("That is not a private SSH key, or it has a passphrase. Give one without.".into());
    Ok((private, keygen(&["-y", "-P", "", "-f", &file.path()]).await?.ok_or_else(invalid)?))
}
