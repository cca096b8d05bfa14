//! Carries the host's proxy, registries and certificate authorities over to workers.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::client::proxy::matcher::Matcher;
use toyon_proto::layout::{FORWARDS_VARIABLE, NETWORK, OUTBOUND_PORT};
use url::Url;

use super::rules::{Allowed, Rules};
use crate::config;

const CA_VARIABLES: [&str; 7] = [
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
];
const INDEX_VARIABLES: [&str; 2] = ["PIP_INDEX_URL", "UV_DEFAULT_INDEX"];

pub struct HostNetwork {
    pub(super) rules: Rules,
    pub(super) proxy: Matcher,
    indexes: BTreeMap<String, String>,
    /// Registries on the host's loopback, as `host:port`.
    forwards: Vec<String>,
}

impl HostNetwork {
    /// Also writes the files that workers read into `folder`.
    pub async fn survey(settings: &config::Outbound, folder: &Path) -> Result<Self> {
        let npm = npm_settings().await;
        let npm_text = |key: &str| npm.get(key).cloned();
        let (mut allowed, mut forwards) = (settings.allow.clone(), Vec::new());
        // A registry is open even on a private address. Its credentials stay here.
        let mut open = |url: &str| {
            let mut url = Url::parse(url).ok()?;
            let _ = (url.set_username(""), url.set_password(None));
            allowed.push(Allowed::Host { name: url.host_str()?.into(), port: url.port_or_known_default() });
            if let Some(host @ ("localhost" | "127.0.0.1")) = url.host_str() {
                forwards.push(format!("{host}:{}", url.port_or_known_default()?));
            }
            Some(url)
        };

        let registries =
            npm.keys().filter(|key| *key == "registry" || (key.starts_with('@') && key.ends_with(":registry")));
        let mut npmrc: String =
            registries.filter_map(|key| Some(format!("{key}={}\n", open(&npm_text(key)?)?))).collect();
        npmrc += "update-notifier=false\n";
        let index = |name: &str| Some((name.to_owned(), open(&std::env::var(name).ok()?)?.to_string()));
        let indexes = INDEX_VARIABLES.into_iter().filter_map(index).collect();

        let ca_files = CA_VARIABLES.iter().filter_map(|name| std::env::var(name).ok()).chain(npm_text("cafile"));
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("ca.pem"), authorities(ca_files))?;
        std::fs::write(folder.join("npmrc"), npmrc)?;

        let variable = |name: &str| std::env::var(name).or_else(|_| std::env::var(name.to_lowercase())).ok();
        let proxy = Matcher::builder()
            .all(variable("ALL_PROXY").unwrap_or_default())
            .http(variable("HTTP_PROXY").or(npm_text("proxy")).unwrap_or_default())
            .https(variable("HTTPS_PROXY").or(npm_text("https-proxy")).or(npm_text("proxy")).unwrap_or_default())
            .no(variable("NO_PROXY").unwrap_or_default())
            .build_strict()
            .context("The server's proxy settings are not valid. Fix HTTPS_PROXY, HTTP_PROXY and ALL_PROXY")?;
        Ok(Self { rules: Rules { public: settings.public, allowed, listed: Vec::new() }, proxy, indexes, forwards })
    }

    pub fn worker_env(&self) -> BTreeMap<String, String> {
        let proxy = format!("http://127.0.0.1:{OUTBOUND_PORT}");
        let mut env = self.indexes.clone();
        for (name, value) in
            [("HTTP_PROXY", proxy.as_str()), ("HTTPS_PROXY", &proxy), ("NO_PROXY", "localhost,127.0.0.1,::1")]
        {
            env.extend([(name.into(), value.into()), (name.to_lowercase(), value.into())]);
        }
        env.extend(CA_VARIABLES.map(|name| (name.into(), format!("{NETWORK}/ca.pem"))));
        env.insert(FORWARDS_VARIABLE.into(), self.forwards.join(" "));
        // The lowest layer of npm's settings, so that a project's own .npmrc still wins.
        env.insert("NPM_CONFIG_GLOBALCONFIG".into(), format!("{NETWORK}/npmrc"));
        env
    }
}

/// Asked of npm, which knows all the places that they come from. Empty without npm.
async fn npm_settings() -> BTreeMap<String, String> {
    // Not `--json`, which leaves out a URL with a password. This masks the password.
    let mut npm = tokio::process::Command::new("npm");
    let output =
        npm.args(["config", "list", "--no-update-notifier", "--long", "--logs-max=0"]).current_dir("/").output().await;
    let listing = String::from_utf8(output.map(|output| output.stdout).unwrap_or_default()).unwrap_or_default();
    let setting = |line: &str| {
        let (key, value) = line.split_once(" = ").filter(|_| !line.starts_with(';'))?;
        Some((key.to_owned(), serde_json::from_str(value).ok()?))
    };
    listing.lines().filter_map(setting).collect()
}

/// The system's and those in `files`. Parsed and written anew, so that a key in the same file is left behind.
fn authorities(files: impl Iterator<Item = String>) -> String {
    let mut certificates = rustls_native_certs::load_native_certs().certs;
    for file in files.collect::<std::collections::BTreeSet<_>>() {
        certificates.extend(rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None).certs);
    }
    certificates.sort_by(|a, b| a.as_ref().cmp(b.as_ref()));
    certificates.dedup();
    let pem = |der: &[u8]| {
        let lines: Vec<_> = der.chunks(48).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    };
    certificates.iter().map(|certificate| pem(certificate)).collect()
}
