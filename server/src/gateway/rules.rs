//! Which addresses a worker may reach.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use toyon_proto::api::{Access, Outbound};

/// From IANA's registries of special-purpose addresses, and multicast.
const NOT_GLOBAL: [&str; 18] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

/// A destination that is open whatever its address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Allowed {
    Host { name: String, port: Option<u16> },
    Network(IpNet),
}

/// An address is a network of one.
pub fn parse_network(text: &str) -> Option<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()
}

impl From<Allowed> for String {
    fn from(allowed: Allowed) -> Self {
        match allowed {
            Allowed::Host { name, port: None } => name,
            Allowed::Host { name, port: Some(port) } => format!("{name}:{port}"),
            Allowed::Network(network) => network.to_string(),
        }
    }
}

impl TryFrom<String> for Allowed {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if let Some(network) = parse_network(&text) {
            return Ok(Self::Network(network));
        }
        let authority = text.parse::<axum::http::uri::Authority>().ok();
        let host = |authority: axum::http::uri::Authority| Self::Host {
            name: authority.host().into(),
            port: authority.port_u16(),
        };
        let is_whole =
            |authority: &axum::http::uri::Authority| authority.port_u16().is_some() || authority.host() == text;
        authority.filter(is_whole).map(host).ok_or_else(|| format!("\"{text}\" is not a host, host:port or network"))
    }
}

#[derive(Clone)]
pub struct Rules {
    /// Whether the public internet is open.
    pub public: bool,
    /// The server's, whose names are open at any address.
    pub allowed: Vec<Allowed>,
    /// A project's, whose names are open only at public addresses.
    pub listed: Vec<Allowed>,
}

impl Allowed {
    fn names(&self, host: &str, wanted: u16) -> bool {
        let Self::Host { name, port } = self else { return false };
        let (name, host) = (name.to_ascii_lowercase(), host.trim_end_matches('.').to_ascii_lowercase());
        let is_under = name.strip_prefix('*').is_some_and(|suffix| suffix.starts_with('.') && host.ends_with(suffix));
        (name == host || is_under) && port.is_none_or(|port| port == wanted)
    }

    fn network(&self) -> Option<(IpNet, Option<u16>)> {
        match self {
            Self::Network(network) => Some((*network, None)),
            Self::Host { name, port } => Some((literal(name)?.into(), *port)),
        }
    }
}

fn literal(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

impl Rules {
    /// The server's rules, as they apply in a project.
    pub fn within(&self, outbound: &Outbound) -> Self {
        let listed = outbound.allow.iter().filter_map(|entry| entry.clone().try_into().ok()).collect();
        match outbound.access {
            Access::Public => Self { listed, ..self.clone() },
            Access::Allowlist => Self { listed, public: false, ..self.clone() },
            Access::None => Self { public: false, allowed: Vec::new(), listed: Vec::new() },
        }
    }

    /// `address` is what `host` resolved to, and `own` are this machine's addresses.
    pub fn permit(&self, host: &str, port: u16, address: IpAddr, own: &[IpAddr]) -> bool {
        let holds =
            |(network, only): (IpNet, Option<u16>)| network.contains(&address) && only.is_none_or(|only| only == port);
        self.names(host, port)
            || self.networks().any(holds)
            || (self.opens_if_public(host, port) && is_public(address, own))
    }

    pub fn names(&self, host: &str, port: u16) -> bool {
        self.allowed.iter().any(|allowed| allowed.names(host, port))
    }

    pub fn opens_if_public(&self, host: &str, port: u16) -> bool {
        self.public || self.listed.iter().any(|listed| listed.names(host, port))
    }

    /// A lookup carries the name out, so one that cannot lead anywhere is not made.
    pub fn may_look_up(&self, host: &str, port: u16) -> bool {
        let by_address = self.networks().any(|(_, only)| only.is_none_or(|only| only == port));
        self.names(host, port) || self.opens_if_public(host, port) || by_address || literal(host).is_some()
    }

    fn networks(&self) -> impl Iterator<Item = (IpNet, Option<u16>)> {
        self.allowed.iter().chain(&self.listed).filter_map(Allowed::network)
    }
}

pub fn is_public(address: IpAddr, own: &[IpAddr]) -> bool {
    is_global(address) && !own.contains(&address)
}

fn is_global(address: IpAddr) -> bool {
    static SPECIAL: LazyLock<[IpNet; 18]> = LazyLock::new(|| NOT_GLOBAL.map(|network| network.parse().expect("valid")));
    match address {
        // NAT64: how a machine with only IPv6 reaches the IPv4 address in the last four bytes.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            is_global(Ipv4Addr::from_bits(v6.to_bits() as u32).into())
        }
        // All global unicast is in 2000::/3, which leaves out mapped IPv4 too.
        IpAddr::V6(v6) if v6.segments()[0] >> 13 != 1 => false,
        _ => !SPECIAL.iter().any(|network| network.contains(&address)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn permits(public: bool, allowed: &[&str], host: &str, port: u16, address: &str) -> bool {
        let allowed = allowed.iter().map(|text| text.to_string().try_into().unwrap()).collect();
        Rules { public, allowed, listed: Vec::new() }.permit(
            host,
            port,
            address.parse().unwrap(),
            &["93.184.216.1".parse().unwrap()],
        )
    }

    #[test]
    fn only_global_addresses_are_open_by_default() {
        for address in ["93.184.216.34", "100.128.0.1", "2606:4700::1", "64:ff9b::5db8:d822"] {
            assert!(permits(true, &[], "a.example", 443, address), "{address}");
            assert!(!permits(false, &[], "a.example", 443, address), "{address}");
        }
        let closed = "0.0.0.0 127.0.0.2 10.1.2.3 100.64.0.1 169.254.1.1 172.31.0.1 192.168.0.1 224.0.0.1 255.255.255.255 \
            :: ::1 fc00::1 fdaa::3 fe80::1 ff02::1 ::ffff:10.0.0.1 ::ffff:93.184.216.34 64:ff9b::a00:1 2002:a00:1::1 93.184.216.1";
        for address in closed.split_whitespace() {
            assert!(!permits(true, &[], "a.example", 443, address), "{address}");
        }
    }

    #[test]
    fn a_projects_names_open_only_their_public_addresses() {
        let server = Rules {
            public: true,
            allowed: vec!["registry.internal".to_owned().try_into().unwrap()],
            listed: Vec::new(),
        };
        let allow = ["*.cdn.example", "api.example:443", "10.0.0.5:5432"].map(String::from).into();
        let rules = server.within(&Outbound { access: Access::Allowlist, allow });
        let permits =
            |rules: &Rules, host, port, address: &str| rules.permit(host, port, address.parse().unwrap(), &[]);
        assert!(
            permits(&rules, "a.b.CDN.example", 80, "93.184.216.34")
                && permits(&rules, "api.example.", 443, "93.184.216.34")
        );
        assert!(
            permits(&rules, "db.example", 5432, "10.0.0.5") && permits(&rules, "registry.internal", 443, "10.0.0.9")
        );
        for (host, port, address) in [
            ("api.example", 443, "10.0.0.5"),
            ("api.example", 80, "93.184.216.34"),
            ("notcdn.example", 443, "93.184.216.34"),
            ("other.example", 443, "93.184.216.34"),
        ] {
            assert!(!permits(&rules, host, port, address), "{host}:{port} at {address}");
        }
        assert!(!rules.may_look_up("stolen.other.example", 443));
        let closed = server.within(&Outbound { access: Access::None, allow: vec!["api.example".into()] });
        assert!(
            !permits(&closed, "api.example", 443, "93.184.216.34")
                && !permits(&closed, "registry.internal", 443, "10.0.0.9")
        );
    }

    #[test]
    fn an_admin_can_open_a_host_a_port_or_a_network() {
        let allowed = ["db.internal:5432", "cache.internal", "10.1.0.0/16"];
        assert!(permits(false, &allowed, "DB.internal", 5432, "10.9.0.1"));
        assert!(!permits(true, &allowed, "db.internal", 22, "10.9.0.1"));
        assert!(permits(false, &allowed, "cache.internal", 1, "10.9.0.1"));
        assert!(permits(false, &allowed, "any", 1, "10.1.2.3"));
        assert!(Allowed::try_from("db.internal:port".to_owned()).is_err());
    }
}
