use std::path::PathBuf;

use clap::{Args, Subcommand};
use toyon_proto::api::Overrides;

#[derive(Args)]
pub struct ServerFlags {
    /// [default: 4141]
    #[arg(long, env = "TOYON_PORT", value_name = "N")]
    port: Option<u16>,
    /// docker or bubblewrap [default: the first that works]
    #[arg(long, env = "TOYON_RUNTIME", value_name = "NAME")]
    runtime: Option<String>,
    /// Stop after half an hour with nothing to do, unless other machines can reach it
    #[arg(long)]
    on_demand: bool,
}

impl From<ServerFlags> for Overrides {
    fn from(ServerFlags { port, runtime, on_demand }: ServerFlags) -> Self {
        Self { port, runtime, on_demand }
    }
}

#[derive(Subcommand)]
pub enum ServiceCommand {
    /// Have systemd run the server from now on, with this shell's keys and settings
    Install,
    /// Stop it, and remove its unit
    Remove,
}

#[derive(Args)]
pub struct Remote {
    /// A name that points at this machine, perhaps with a port; or `off` [default: show how it is reached]
    #[arg(value_name = "DOMAIN|off", conflicts_with = "tailscale")]
    pub domain: Option<String>,
    /// Use `tailscale serve` in place of Caddy
    #[arg(long)]
    pub tailscale: bool,
    /// The app's port on the tailnet [default: 443]
    #[arg(long, value_name = "N", requires = "tailscale")]
    pub https_port: Option<u16>,
    /// Show previews on ports, for a domain with no wildcard in DNS
    #[arg(long, requires = "domain")]
    pub ports: bool,
    /// Give Caddy a certificate for DOMAIN and *.DOMAIN
    #[arg(long, num_args = 2, value_names = ["CERTIFICATE", "KEY"], requires = "domain", conflicts_with = "ports")]
    pub wildcard: Option<Vec<PathBuf>>,
    /// Serve this certificate with no front. Without --ports, it must also cover *.DOMAIN
    #[arg(long, num_args = 2, value_names = ["CERTIFICATE", "KEY"], requires = "domain", conflicts_with_all = ["wildcard", "caddyfile"])]
    pub tls: Option<Vec<PathBuf>>,
    /// [default: /etc/caddy/Caddyfile if it is unused and you can write it, or else one in TOYON_HOME]
    #[arg(long, value_name = "FILE", requires = "domain")]
    pub caddyfile: Option<PathBuf>,
}

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Backup {
    /// Where to write it, or - for standard output [default: toyon-backup-TIME.tar.gz]
    pub file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<BackupCommand>,
}

#[derive(Subcommand)]
pub enum BackupCommand {
    /// Unpack a backup into a TOYON_HOME that has no server's data
    Restore {
        /// Or - for standard input
        file: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum DeployCommand {
    /// On a Fly machine, which stops when it is idle
    #[command(subcommand)]
    Fly(FlyCommand),
}

#[derive(Subcommand)]
pub enum FlyCommand {
    /// Make it, finish making it, or upgrade it
    Up(FlyUp),
    /// Print a sign-in link
    Url { name: String },
    /// Show its machine and its cost, without waking it
    Status { name: String },
    /// Print its log
    Logs {
        name: String,
        /// Keep printing as it grows
        #[arg(long, short)]
        follow: bool,
    },
    /// Delete the app and its volume
    Destroy {
        name: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct FlyUp {
    /// It will be at NAME.fly.dev
    pub name: String,
    /// See `fly platform regions` [default: iad]
    #[arg(long, value_name = "CODE")]
    pub region: Option<String>,
    /// A project to add. Its token is TOYON_GIT_TOKEN, or else read from standard input
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    #[arg(long, value_name = "SLUG", default_value = "personal")]
    pub org: String,
    /// Such as 8gb, or a number of MB [default: 4gb]
    #[arg(long, value_name = "SIZE", value_parser = megabytes)]
    pub memory: Option<u32>,
    /// Such as 40gb [default: 20gb]
    #[arg(long, value_name = "SIZE", value_parser = gigabytes)]
    pub disk: Option<u32>,
    /// Do not ask about the cost
    #[arg(long, short)]
    pub yes: bool,
    /// Do not wait for turns to end
    #[arg(long)]
    pub now: bool,
}

fn megabytes(text: &str) -> Result<u32, &'static str> {
    match text.to_lowercase().ends_with(['g']) || text.to_lowercase().ends_with("gb") {
        true => gigabytes(text).map(|size| size.saturating_mul(1024)),
        false => text.trim_end_matches(['m', 'M', 'b', 'B']).parse().map_err(|_| "write it like 4gb or 4096mb"),
    }
}

fn gigabytes(text: &str) -> Result<u32, &'static str> {
    text.trim_end_matches(['g', 'G', 'b', 'B']).parse().map_err(|_| "write it like 20gb")
}
