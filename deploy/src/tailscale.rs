//! `tailscale serve` as the front. It would replace an entry without a word, so each port is looked at first.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::program::Program;

fn tailscale(words: &str) -> Program {
    Program::new(&format!("tailscale {words}"), "Get it from https://tailscale.com/download.")
}

/// This machine's, once it can have a certificate for it.
pub fn name() -> Result<String> {
    let status: Value = tailscale("status --json").json()?;
    let state = status["BackendState"].as_str().unwrap_or_default();
    ensure!(state == "Running", "Tailscale is not connected: its state is {state}. Run `tailscale up`.");
    let name = status["Self"]["DNSName"].as_str().unwrap_or_default().trim_end_matches('.');
    // Without this, `serve` prints a link and then waits, or does nothing.
    ensure!(
        status["CertDomains"].as_array().is_some_and(|names| names.iter().any(|own| own == name)),
        "This tailnet gives no certificates. Turn on MagicDNS and HTTPS at https://login.tailscale.com/admin/dns."
    );
    Ok(name.into())
}

/// What it serves now.
pub struct Served(Value);

impl Served {
    pub fn read() -> Result<Self> {
        tailscale("serve status --json").json().map(Self)
    }

    /// By path.
    fn handlers(&self, port: u16) -> impl Iterator<Item = (&String, &Value)> {
        let sites = fields(&self.0["Web"]).filter(move |(site, _)| site.ends_with(&format!(":{port}")));
        sites.flat_map(|(_, site)| fields(&site["Handlers"]))
    }

    fn leads_to(&self, port: u16, target: &str) -> bool {
        self.handlers(port).any(|(path, handler)| path == "/" && handler["Proxy"] == target)
    }

    /// Fails if any of `ports` has an entry that leads to none of `targets`.
    pub fn require_free(&self, ports: &[u16], targets: &[&str]) -> Result<()> {
        for &port in ports {
            let key = port.to_string();
            let is_own =
                |(path, handler): (&String, &Value)| path == "/" && targets.iter().any(|own| handler["Proxy"] == *own);
            let is_other_kind = !self.0["TCP"][&key].is_null() && self.0["TCP"][&key]["HTTPS"] != true;
            let is_in_foreground = fields(&self.0["Foreground"]).any(|(_, config)| !config["TCP"][&key].is_null());
            let is_public =
                fields(&self.0["AllowFunnel"]).any(|(site, on)| site.ends_with(&format!(":{port}")) && on == true);
            if is_other_kind || is_in_foreground || is_public || !self.handlers(port).all(is_own) {
                bail!(
                    "Tailscale already serves something else on port {port}, so nothing was changed. See `tailscale serve \
                     status`. For other ports, use --https-port, or set previews.first_port in config.toml."
                );
            }
        }
        Ok(())
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// One after another, since edits at the same time conflict.
pub fn serve(ports: &[u16], target: &str) -> Result<()> {
    let before = Served::read()?;
    for port in ports.iter().filter(|port| !before.leads_to(**port, target)) {
        let added = tailscale(&format!("serve --bg --yes --https={port} {target}")).run();
        added.context("Run this again. If access was denied, first run `sudo tailscale set --operator=$USER`")?;
    }
    Ok(())
}

/// Only the entries that still lead to `target`.
pub fn withdraw(ports: &[u16], target: &str) -> Result<()> {
    let before = Served::read()?;
    let mut own = ports.iter().filter(|port| before.leads_to(**port, target));
    own.try_for_each(|port| tailscale(&format!("serve --yes --https={port} --set-path=/ off")).run())
}
