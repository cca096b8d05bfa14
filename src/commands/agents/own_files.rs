//! Reads agents' configuration from a HOME, without what would send a key along or lead past the gateway.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use toyon_proto::agents::OwnPath;
use toyon_proto::api::OwnFile;
use toyon_proto::layout;

/// What fits in one request, as base64.
const MAX_BYTES: u64 = 35 << 20;
const SKIPPED: [&str; 4] = [".git", "node_modules", ".DS_Store", ".system"];

pub fn gather<'a>(home: &Path, paths: impl Iterator<Item = &'a OwnPath>) -> Result<Vec<OwnFile>> {
    let (mut files, mut total) = (BTreeMap::new(), 0);
    for own in paths {
        // Links are followed, since many people keep these in a repository of dotfiles.
        let walk = walkdir::WalkDir::new(home.join(&own.path)).follow_links(true).into_iter();
        let wanted = walk.filter_entry(|entry| !SKIPPED.iter().any(|name| entry.file_name() == *name));
        for entry in wanted.flatten().filter(|entry| entry.file_type().is_file()) {
            let path = entry.path().strip_prefix(home)?.to_string_lossy().into_owned();
            if files.contains_key(&path) {
                continue;
            }
            let about = entry.path().metadata()?;
            total += if own.keep.is_empty() { about.len() } else { 0 };
            ensure!(
                total <= MAX_BYTES,
                "Your configuration is over 35 MB, as of ~/{path}. Remove plugins that you do not use."
            );
            let bytes = std::fs::read(entry.path()).with_context(|| format!("Cannot read ~/{path}"))?;
            let bytes = match String::from_utf8(bytes) {
                Ok(text) => {
                    rehome(&clean(&path, text, own).with_context(|| format!("Fix ~/{path}, then import again"))?, home)
                        .into()
                }
                Err(_) if !own.keep.is_empty() || !own.drop.is_empty() => {
                    anyhow::bail!("~/{path} is not UTF-8. Save it as that, then import again.")
                }
                Err(binary) => binary.into_bytes(),
            };
            let file = OwnFile {
                path: path.clone(),
                base64: BASE64_STANDARD.encode::<Vec<u8>>(bytes),
                executable: about.permissions().mode() & 0o100 != 0,
            };
            files.insert(path, file);
        }
    }
    Ok(files.into_values().collect())
}

fn rehome(text: &str, home: &Path) -> String {
    let home = home.to_string_lossy();
    let home = home.trim_end_matches('/');
    if home.is_empty() { text.into() } else { text.replace(&format!("{home}/"), &format!("{}/", layout::HOME)) }
}

fn clean(path: &str, text: String, own: &OwnPath) -> Result<String> {
    if own.keep.is_empty() && own.drop.is_empty() {
        return Ok(text);
    }
    let is_toml = path.ends_with(".toml");
    let mut settings: Value = match is_toml {
        true => toml::from_str(&text)?,
        // Plain JSON may be larger than a settings file may.
        false => serde_json::from_str(&text)
            .or_else(|_| toyon_proto::jsonc::parse(path, text.as_bytes()).map(|(value, _)| value))?,
    };
    settings
        .as_object_mut()
        .context("it is not an object")?
        .retain(|name, _| own.keep.is_empty() || own.keep.contains(name));
    own.drop.iter().for_each(|pattern| remove(&mut settings, pattern));
    Ok(if is_toml { toml::to_string(&settings)? } else { serde_json::to_string_pretty(&settings)? })
}

fn remove(settings: &mut Value, pattern: &str) {
    let (first, rest) = pattern.split_once('/').map_or((pattern, None), |(first, rest)| (first, Some(rest)));
    let fits = |name: &str| first.strip_suffix('*').map_or(name == first, |start| name.starts_with(start));
    match (settings.as_object_mut(), rest) {
        (Some(fields), None) => fields.retain(|name, _| !fits(name)),
        (Some(fields), Some(rest)) => {
            fields.iter_mut().filter(|(name, _)| fits(name)).for_each(|(_, value)| remove(value, rest))
        }
        (None, _) => {}
    }
}
