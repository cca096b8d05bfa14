//! Server settings: defaults, then `config.toml`, then the environment, then flags.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ipnet::IpNet;
use serde::Deserialize;
use toyon_proto::api::{Limits, Overrides, Role};
use toyon_proto::event::Budget;
use url::Url;

use crate::gateway::Allowed;
pub use crate::gateway::parse_network;
pub use crate::spend::Price;

pub const LOCAL_HOST: &str = "toyon.localhost";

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
    /// For each person, unless an admin has given them their own.
    pub limits: Limits,
    pub front: Front,
    pub sign_in: SignIn,
    pub oidc: Option<Oidc>,
}

/// A proxy that people reach the server through.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Front {
    /// What goes in links.
    pub url: Option<Url>,
    /// Its addresses. Forwarded headers from any other are ignored.
    pub from: Vec<Network>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(pub IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_network(&text).map(Self).ok_or_else(|| format!("\"{text}\" is not an address or a network"))
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignIn {
    /// How long a device stays signed in after its last use.
    #[serde(with = "humantime_serde")]
    pub lifetime: Duration,
    /// Steps of signing in or pairing, from each address.
    pub per_minute: NonZeroU32,
}

impl Default for SignIn {
    fn default() -> Self {
        Self { lifetime: Duration::from_hours(90 * 24), per_minute: 30.try_into().expect("not zero") }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oidc {
    /// For its button.
    pub name: Option<String>,
    pub issuer: openidconnect::IssuerUrl,
    pub client_id: openidconnect::ClientId,
    pub client_secret: Option<openidconnect::ClientSecret>,
    /// `name@domain`, `@domain` or `sub:ID`.
    pub allow: Vec<String>,
    /// For somebody who is new. A viewer, if absent.
    pub role: Option<Role>,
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
    pub uid: NonZeroU32,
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
            host: LOCAL_HOST.into(),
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
            limits: Limits::default(),
            front: Front::default(),
            sign_in: SignIn::default(),
            oidc: None,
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
        if let Some(url) = &config.front.url {
            let is_origin = ["http", "https"].contains(&url.scheme()) && url.path() == "/";
            ensure!(is_origin, "front.url in {} must be like https://toyon.example.com, with no path.", file.display());
            ensure!(!config.front.from.is_empty(), "Add front.from to {}: the front's addresses.", file.display());
            config.host = url.host_str().unwrap_or_default().into();
        }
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
        let front = self.front.url.as_ref().map(|url| url.origin().ascii_serialization());
        front.unwrap_or_else(|| format!("http://{}:{port}", self.host))
    }

    pub fn preview_ports(&self) -> std::ops::Range<u16> {
        let first = self.previews.first_port.unwrap_or(self.port.saturating_add(1));
        first..first.saturating_add(self.previews.ports)
    }
}
