//! Server settings: defaults, then `config.toml`, then the environment, then flags.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toyon_proto::api::Overrides;

pub use crate::gateway::Allowed;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub port: u16,
    pub listen: IpAddr,
    /// The app's name. Previews are its subdomains.
    pub host: String,
    /// The first that works, if absent.
    pub runtime: Option<String>,
    #[serde(with = "humantime_serde")]
    pub sleep_after: Duration,
    pub worker: Worker,
    pub outbound: Outbound,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worker {
    /// The user and group id of a root server's workers. Other servers' workers have the server's own.
    pub uid: std::num::NonZeroU32,
    pub memory_mb: u32,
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
            sleep_after: Duration::from_hours(2),
            worker: Worker::default(),
            outbound: Outbound::default(),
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
        let mut config: Self =
            toml::from_str(&text).map_err(|error| anyhow!("{}: {error}Fix it and start again.", file.display()))?;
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

    pub fn preview_origin(&self, chat: &str, port: u16) -> String {
        format!("http://{chat}.{}:{port}", self.host)
    }
}
