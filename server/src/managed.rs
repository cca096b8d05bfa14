//! The machine's policy, which only root can change. It is read each time, so an edit needs no restart, but for `remote`.

use std::fs::{File, Metadata};
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use axum::Json;
use ipnet::IpNet;
use toyon_proto::api::{ManagedPolicy, Policy, RemoteAccess};
use toyon_proto::jsonc;

use crate::auth::Actor;
use crate::config::{Config, LOCAL_HOST};

pub const FILE: &str = "/etc/toyon/policy.json";
const TAILNETS: [&str; 2] = ["100.64.0.0/10", "fd7a:115c:a1e0::/48"];

pub fn read() -> ManagedPolicy {
    if Path::new(FILE).symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return ManagedPolicy { managed: false, policy: Policy::default(), problem: None };
    }
    let all_off = Policy {
        updates: false,
        deploy: false,
        remote: RemoteAccess::Off,
        agents: Some(Vec::new()),
        custom_agents: false,
        plan_sign_in: false,
    };
    match load() {
        Ok(policy) => ManagedPolicy { managed: true, policy, problem: None },
        Err(error) => ManagedPolicy { managed: true, policy: all_off, problem: Some(format!("{error:#}")) },
    }
}

fn load() -> Result<Policy> {
    let file = File::open(FILE).with_context(|| format!("{FILE} cannot be read"))?;
    let is_roots = |about: Metadata| about.uid() == 0 && about.mode() & 0o022 == 0;
    ensure!(
        is_roots(file.metadata()?) && is_roots(Path::new(FILE).with_file_name("").metadata()?),
        "{FILE} and its folder must belong to root, and be writable by nobody else"
    );
    let bytes = jsonc::read(file).with_context(|| format!("{FILE} cannot be read"))?;
    Ok(jsonc::parse(FILE, &bytes)?.0)
}

/// `what` begins the sentence.
pub fn refusal(what: &str) -> String {
    match read().problem {
        Some(problem) => format!("{what} is off, because this machine's policy is not valid: {problem}."),
        None => format!("{what} is not allowed by this machine's policy, {FILE}. Ask whoever manages it."),
    }
}

/// Keeps the server to its own machine, if its settings open it further than `remote` allows.
pub fn confine(config: &mut Config) {
    let in_tailnet =
        |address: IpAddr| TAILNETS.iter().any(|net| net.parse::<IpNet>().expect("valid").contains(&address));
    let has_local_name = config.host.ends_with(".localhost") || config.host == "localhost";
    let is_allowed = match read().policy.remote {
        RemoteAccess::Any => true,
        RemoteAccess::Tailscale => {
            (config.listen.is_loopback() || in_tailnet(config.listen))
                && (has_local_name || config.host.ends_with(".ts.net"))
        }
        RemoteAccess::Off => config.listen.is_loopback() && has_local_name,
    };
    if !is_allowed {
        tracing::error!("{} The server answers only on this machine.", refusal("The remote access in config.toml"));
        (config.listen, config.host, config.front) =
            (Ipv4Addr::LOCALHOST.into(), LOCAL_HOST.into(), Default::default());
    }
}

/// Show the machine's policy
#[utoipa::path(get, path = "/policy", responses((status = OK, body = ManagedPolicy)))]
pub async fn show_policy(_: Actor) -> Json<ManagedPolicy> {
    Json(read())
}
