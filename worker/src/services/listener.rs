//! Reaches a dev server wherever it chose to listen.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use procfs::net::TcpState;
use procfs::process::FDTarget;
use tokio::net::TcpStream;

use crate::process::Family;

/// Where ports that the kernel picked begin. These are a tool's inner channels, not its page.
const FIRST_EPHEMERAL_PORT: u16 = 32768;
const NODE_DEBUGGER_PORT: u16 = 9229;

#[derive(Clone)]
pub struct Listener {
    port: u16,
    family: Family,
}

impl Listener {
    pub fn new(port: u16, family: Family) -> Self {
        Self { port, family }
    }

    pub async fn connect(&self, look_elsewhere: bool) -> Option<TcpStream> {
        let assigned = [(Ipv4Addr::LOCALHOST, self.port).into(), (Ipv6Addr::LOCALHOST, self.port).into()];
        let stream = match TcpStream::connect(assigned.as_slice()).await {
            Ok(stream) => stream,
            Err(_) if look_elsewhere => TcpStream::connect(self.actual_address()?).await.ok()?,
            Err(_) => return None,
        };
        stream.set_nodelay(true).ok()?;
        Some(stream)
    }

    fn actual_address(&self) -> Option<SocketAddr> {
        let members = self.family.members();
        let descriptors = members.iter().filter_map(|member| member.fd().ok()).flatten().flatten();
        let sockets: HashSet<_> = descriptors
            .filter_map(|fd| if let FDTarget::Socket(inode) = fd.target { Some(inode) } else { None })
            .collect();
        let mut address = [procfs::net::tcp(), procfs::net::tcp6()]
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.state == TcpState::Listen && sockets.contains(&entry.inode))
            .map(|entry| entry.local_address)
            .filter(|address| address.port() != NODE_DEBUGGER_PORT)
            .min_by_key(|address| {
                (address.port() != self.port, address.port() >= FIRST_EPHEMERAL_PORT, address.port())
            })?;
        match address.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        Some(address)
    }
}
