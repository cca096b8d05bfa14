//! The machine's policy, as the server obeys it. Only `remote` needs a restart.

use std::net::{IpAddr, Ipv4Addr};

use axum::Json;
use ipnet::IpNet;
pub use toyon_install::policy::{read, refusal};
use toyon_proto::api::{ManagedPolicy, RemoteAccess};

use crate::auth::Actor;
use crate::config::{Config, LOCAL_HOST};

const TAILNETS: [&str; 2] = ["100.64.0.0/10", "fd7a:115c:a1e0::/48"];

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
        (config.listen, config.host) = (Ipv4Addr::LOCALHOST.into(), LOCAL_HOST.into());
        (config.front, config.tls) = Default::default();
        let overruled = ["listen", "host", "front", "tls"];
        config.sources.retain(|key, _| overruled.iter().all(|name| key.split('.').next() != Some(name)));
        config.sources.extend(overruled.map(|key| (key.into(), toyon_install::policy::FILE.into())));
    }
}

/// Show the machine's policy
#[utoipa::path(get, path = "/policy", responses((status = OK, body = ManagedPolicy)))]
pub async fn show_policy(_: Actor) -> Json<ManagedPolicy> {
    Json(read())
}
