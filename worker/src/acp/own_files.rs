//! Keeps the owner's own configuration for agents in HOME.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::io::AsyncReadExt;
use toyon_proto::api::OwnFiles;
use toyon_proto::layout;
use toyon_proto::link::Empty;
use toyon_proto::link::open::Purpose;

use crate::link::Link;

pub async fn update(link: &Link, version: &str) -> Result<()> {
    let (home, receipt) = (Path::new(layout::HOME), Path::new(layout::STATE).join("own-files"));
    let (had, old_paths): (String, Vec<String>) =
        serde_json::from_slice(&fs::read(&receipt).unwrap_or_default()).unwrap_or_default();
    if had == version {
        return Ok(());
    }
    let mut json = Vec::new();
    link.dial(Purpose::OwnFiles(Empty {})).await.read_to_end(&mut json).await?;
    let OwnFiles { files } = serde_json::from_slice(&json)?;
    for path in old_paths {
        let _ = fs::remove_file(home.join(path));
    }
    for file in &files {
        let path = home.join(&file.path);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(&path, BASE64_STANDARD.decode(&file.base64)?)?;
        fs::set_permissions(path, Permissions::from_mode(if file.executable { 0o755 } else { 0o644 }))?;
    }
    let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
    Ok(fs::write(receipt, serde_json::to_vec(&(version, paths))?)?)
}
