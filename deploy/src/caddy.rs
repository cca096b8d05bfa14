//! Caddy as the front. It needs no plugin.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::program::Program;

/// The one that Caddy's packages run.
pub const SYSTEM_FILE: &str = "/etc/caddy/Caddyfile";
/// Caddy refuses a file with nothing in it.
pub const EMPTY: &str = "# No sites.\n";
/// What those packages ship, without comments and spaces.
const STOCK: &str = ":80{root*/usr/share/caddyfile_server}";

pub enum Previews {
    /// A few names that are used again and again, each with a certificate that is got when it is first asked for.
    Pool,
    /// A certificate for the name and for all under it, and its key.
    Wildcard([PathBuf; 2]),
    Ports(Range<u16>),
}

/// `site` is a name, perhaps with a port.
pub fn caddyfile(site: &str, upstream: &str, previews: &Previews) -> String {
    let quoted = |file: &PathBuf| format!("\"{}\"", file.display().to_string().replace('"', "\\\""));
    let block = |names: &str, tls: &str| format!("\n{names} {{\n{tls}\treverse_proxy {upstream}\n}}\n");
    let name = site.split(':').next().unwrap_or_default();
    let body = match previews {
        Previews::Pool => {
            let ask = format!("{{\n\ton_demand_tls {{\n\t\task http://{upstream}/tls/ask\n\t}}\n}}\n");
            // Older releases would ask a public authority for these, as they would for no other such name.
            let issuer = if name.ends_with(".localhost") { "internal " } else { "" };
            ask + &block(site, "") + &block(&format!("*.{site}"), &format!("\ttls {issuer}{{\n\t\ton_demand\n\t}}\n"))
        }
        Previews::Wildcard([certificate, key]) => {
            block(&format!("{site}, *.{site}"), &format!("\ttls {} {}\n", quoted(certificate), quoted(key)))
        }
        Previews::Ports(ports) => {
            block(&ports.clone().fold(site.to_owned(), |names, port| format!("{names},\n{name}:{port}")), "")
        }
    };
    marked(&body)
}

/// With a digest, so that a file that somebody has added to is no longer taken for Toyon's.
fn marked(body: &str) -> String {
    format!(
        "# `toyon remote` replaces this file, unless it has been edited. {}\n{body}",
        hex::encode(&Sha256::digest(body)[..4])
    )
}

/// Whether nothing of anybody else's would be lost by writing there.
pub fn is_free(file: &Path) -> bool {
    let Ok(text) = std::fs::read_to_string(file) else { return !file.exists() };
    let rules: String =
        text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split_whitespace()).collect();
    is_own(file) || rules.is_empty() || rules == STOCK
}

pub fn is_own(file: &Path) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| text.split_once('\n').is_some_and(|(_, body)| marked(body) == text))
}

/// In place, so that the file keeps its owner and mode. If the system's Caddy refuses it, the earlier one is put back.
pub fn install(file: &Path, text: &str) -> Result<()> {
    let before = std::fs::read(file).unwrap_or_default();
    std::fs::write(file, text).with_context(|| format!("Cannot write {}", file.display()))?;
    if file != Path::new(SYSTEM_FILE) {
        return Ok(());
    }
    let reload =
        Program::new("systemctl reload-or-restart caddy", "Start Caddy yourself, and name its file with --caddyfile.");
    reload.run().inspect_err(|_| _ = std::fs::write(file, before))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compose_stack_has_the_same_caddyfile() {
        let own = caddyfile("{$TOYON_DOMAIN}", "toyon:4141", &Previews::Pool);
        assert_eq!(own.split_once('\n').unwrap().1, include_str!("../Caddyfile"));
    }
}
