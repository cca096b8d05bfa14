//! Server settings.

mod layers;

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, Ipv4Addr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use toyon_proto::api::{Limits, Role, USUAL_PORT, USUAL_PREVIEW_COUNT};
use toyon_proto::event::Budget;
use url::Url;

use crate::gateway::Allowed;
pub use crate::gateway::parse_network;
pub use crate::spend::Price;

pub const LOCAL_HOST: &str = "toyon.localhost";
/// Let's Encrypt gives a domain 50 new certificates a week.
const MAX_POOL: u16 = 40;

#[derive(Debug, Serialize, Deserialize)]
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
    /// The server stops when it has had nothing to do and no visit for this long.
    #[serde(with = "humantime_serde")]
    pub stop_after: Option<Duration>,
    pub release_feed: Option<Url>,
    /// Whether it installs the feed's releases by itself.
    pub updates: Updates,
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
    pub tls: Option<Tls>,
    /// By dotted key, for those that are not defaults.
    #[serde(skip)]
    pub sources: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Updates {
    On,
    Off,
}

/// PEM files, for a server with no front.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// A proxy that people reach the server through.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Front {
    /// What goes in links.
    #[serde(default = "fly_url")]
    pub url: Option<Url>,
    /// Its addresses. Forwarded headers from any other are ignored.
    pub from: Vec<Network>,
    /// In place of `X-Forwarded-For`.
    pub client_header: Option<String>,
    /// It holds the port that the client dialled, if `Host` may not.
    pub port_header: Option<String>,
}

fn fly_url() -> Option<Url> {
    format!("https://{}.fly.dev", std::env::var("FLY_APP_NAME").ok()?).parse().ok()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Network(pub IpNet);

impl From<Network> for String {
    fn from(network: Network) -> Self {
        network.0.to_string()
    }
}

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_network(&text).map(Self).ok_or_else(|| format!("\"{text}\" is not an address or a network"))
    }
}

#[derive(Debug, Serialize, Deserialize)]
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

#[derive(Debug, Serialize, Deserialize)]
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

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budgets {
    pub chat: Budget,
    /// For each calendar month.
    pub user: Budget,
}

/// Other addresses than the provider's own, such as a company's proxy.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// For signing in.
    pub issuer: Option<String>,
    /// For ChatGPT's model requests.
    pub url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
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

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Previews {
    pub by: PreviewsBy,
    /// The one after the server's own, if absent.
    pub first_port: Option<u16>,
    /// Of ports, or of names in the pool.
    pub count: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PreviewsBy {
    /// `<chat>.<host>`.
    Name,
    /// `p1.<host>` and up, lent as ports are, for where each name takes a certificate.
    Pool,
    Port,
}

impl Default for Previews {
    fn default() -> Self {
        Self { by: PreviewsBy::Name, first_port: None, count: USUAL_PREVIEW_COUNT }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outbound {
    pub public: bool,
    pub allow: Vec<Allowed>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            port: USUAL_PORT,
            listen: Ipv4Addr::LOCALHOST.into(),
            host: LOCAL_HOST.into(),
            runtime: None,
            // A Fly machine is paid for by the minute.
            sleep_after: Duration::from_mins(if std::env::var_os("FLY_MACHINE_ID").is_some() { 5 } else { 120 }),
            stop_after: None,
            release_feed: None,
            updates: Updates::On,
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
            front: Front { url: fly_url(), ..Front::default() },
            sign_in: SignIn::default(),
            oidc: None,
            tls: None,
            sources: BTreeMap::new(),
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
    /// Checks what no one key can, and fills in what follows from others.
    fn settled(mut self) -> Result<Self> {
        self.host.make_ascii_lowercase();
        if let Some(url) = &self.front.url {
            let is_origin = ["http", "https"].contains(&url.scheme()) && url.path() == "/" && url.username().is_empty();
            ensure!(is_origin, "front.url in config.toml must be like https://toyon.example.com, with no path.");
            ensure!(!self.front.from.is_empty(), "Add front.from to config.toml: the front's addresses.");
            self.host = url.host_str().unwrap_or_default().into();
            self.sources.insert("host".into(), "front.url".into());
        }
        ensure!(
            self.previews.by != PreviewsBy::Pool || self.previews.count <= MAX_POOL,
            "previews.count in config.toml can be up to {MAX_POOL} for a pool, to stay within Let's Encrypt's weekly limit."
        );
        Ok(self)
    }

    /// Where the server is reached from its own machine.
    pub fn local_address(&self) -> IpAddr {
        if self.listen.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { self.listen }
    }

    /// `port` is the one the browser uses, which a tunnel can make differ from the server's.
    pub fn app_url(&self, port: u16) -> String {
        let front = self.front.url.as_ref().map(|url| url.origin().ascii_serialization());
        front.unwrap_or_else(|| crate::http::origin(self.own_scheme(), &self.host, port))
    }

    pub fn own_scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    pub fn preview_ports(&self) -> std::ops::Range<u16> {
        let first = self.previews.first_port.unwrap_or(self.port.saturating_add(1));
        first..first.saturating_add(self.previews.count)
    }
}
