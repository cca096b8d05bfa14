//! Server settings: defaults, then `config.toml`, then the environment, then flags.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toyon_proto::api::Overrides;
use toyon_proto::event::Budget;

pub use crate::gateway::Allowed;
pub use crate::spend::Price;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub port: u16,
    pub listen: IpAddr,
    /// The app's name. Previews are its subdomains.
    pub host: String,
    /// The first that works, if absent.
    pub runtime: Option<String>,
    /// Dev servers stop when they have been unused for this long, and their worker after twice that.
    #[serde(with = "humantime_serde")]
    pub sleep_after: Duration,
    /// For each project.
    pub spares: u8,
    /// Off, copies are made of reflinks or plain files.
    pub overlays: bool,
    pub memory: Memory,
    pub previews: Previews,
    pub worker: Worker,
    pub outbound: Outbound,
    /// One that its owner is signed in to, if absent.
    pub default_agent: Option<String>,
    pub budgets: Budgets,
    /// By model, in place of the built-in ones.
    pub prices: HashMap<String, Price>,
    /// By provider, for everyone's accounts.
    pub base_urls: HashMap<String, String>,
    /// By provider.
    pub plans: HashMap<String, Plan>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    pub chat: Budget,
    /// For each calendar month.
    pub user: Budget,
}

/// Other addresses than the provider's own, such as a company's proxy.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// For signing in.
    pub issuer: Option<String>,
    /// For ChatGPT's model requests.
    pub url: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Four fifths of the machine's, if absent.
    pub budget_mb: Option<u64>,
    /// What each running worker counts as.
    pub per_worker_mb: std::num::NonZeroU64,
}

impl Default for Memory {
    fn default() -> Self {
        Self { budget_mb: None, per_worker_mb: 512.try_into().expect("not zero") }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Previews {
    /// Whether `*.<host>` reaches this server. If not, previews are addressed by port.
    pub wildcard: bool,
    /// The one after the server's own, if absent.
    pub first_port: Option<u16>,
    pub ports: u16,
}

impl Default for Previews {
    fn default() -> Self {
        Self { wildcard: true, first_port: None, ports: 20 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worker {
    /// The user and group id of a root server's workers. Other servers' workers have the server's own.
    pub uid: std::num::NonZeroU32,
    pub memory_mb: u32,
    /// What a chat's copy, checkpoints and log may take.
    pub disk_mb: u64,
    pub cpus: f64,
    pub processes: u32,
    /// What the default image is built on.
    pub base_image: Option<String>,
    /// Folders of the host that bubblewrap shows read-only, each with its `bin` on `PATH`.
    pub toolchains: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outbound {
    pub public: bool,
    pub allow: Vec<Allowed>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            port: 4141,
            listen: Ipv4Addr::LOCALHOST.into(),
            host: "toyon.localhost".into(),
            runtime: None,
            // A Fly machine is paid for by the minute.
            sleep_after: Duration::from_mins(if std::env::var_os("FLY_MACHINE_ID").is_some() { 5 } else { 120 }),
            spares: 1,
            overlays: true,
            memory: Memory::default(),
            previews: Previews::default(),
            worker: Worker::default(),
            outbound: Outbound::default(),
            default_agent: None,
            budgets: Budgets::default(),
            prices: HashMap::new(),
            base_urls: HashMap::new(),
            plans: HashMap::new(),
        }
    }
}

impl Default for Worker {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            // In a range that neither useradd nor systemd hands out, so no other process is likely to share it.
            uid: 60999.try_into().expect("not zero"),
            memory_mb: 4096,
            disk_mb: 20 << 10,
            cpus: cores.min(4) as f64,
            processes: 2048,
            base_image: None,
            toolchains: Vec::new(),
        }
    }
}

impl Default for Outbound {
    fn default() -> Self {
        Self { public: true, allow: Vec::new() }
    }
}

impl Config {
    pub fn load(file: &Path, overrides: Overrides) -> Result<Self> {
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("Cannot read {}", file.display()))?,
        };
        let mut config: Self = toml::from_str(&text)
            .map_err(|error| anyhow!("Fix {}, then start again. {}", file.display(), error.to_string().trim()))?;
        config.host.make_ascii_lowercase();
        config.port = overrides.port.unwrap_or(config.port);
        config.runtime = overrides.runtime.or(config.runtime);
        Ok(config)
    }

    /// Where the server is reached from its own machine.
    pub fn local_address(&self) -> IpAddr {
        if self.listen.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { self.listen }
    }

    /// `port` is the one the browser uses, which a tunnel can make differ from the server's.
    pub fn app_url(&self, port: u16) -> String {
        format!("http://{}:{port}", self.host)
    }

    pub fn preview_ports(&self) -> std::ops::Range<u16> {
        let first = self.previews.first_port.unwrap_or(self.port.saturating_add(1));
        first..first.saturating_add(self.previews.ports)
    }
}
