//! Reaches a dev server wherever it chose to listen.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use procfs::net::TcpState;
use procfs::process::FDTarget;
use tokio::net::TcpStream;

use crate::process::Family;

/// Where ports that the kernel picked begin. These are a tool's inner channels, not its page.
const FIRST_EPHEMERAL_PORT: u16 = 32768;
const NODE_DEBUGGER_PORTS: std::ops::Range<u16> = 9229..9240;

#[derive(Clone)]
pub struct Listener {
    assigned: u16,
    /// Absent for a port that leads to the shared tier.
    family: Option<Family>,
}

pub async fn connect(addresses: &[SocketAddr]) -> std::io::Result<TcpStream> {
    let stream = TcpStream::connect(addresses).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

impl Listener {
    pub fn new(assigned: u32, family: Option<Family>) -> Self {
        Self { assigned: assigned as u16, family }
    }

    pub async fn connect(&self, look_elsewhere: bool) -> Option<TcpStream> {
        match connect(&[(Ipv4Addr::LOCALHOST, self.assigned).into(), (Ipv6Addr::LOCALHOST, self.assigned).into()]).await
        {
            Err(_) if look_elsewhere => {
                let rank = |address: &SocketAddr| {
                    (address.port() != self.assigned, address.port() >= FIRST_EPHEMERAL_PORT, address.port())
                };
                connect(&[self.addresses().into_iter().min_by_key(rank)?]).await.ok()
            }
            connected => connected.ok(),
        }
    }

    /// All that the server's processes listen on, but a debugger, which runs whatever it is sent.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let members = self.family.iter().flat_map(Family::members);
        let descriptors = members.filter_map(|member| member.fd().ok()).flatten().flatten();
        let sockets: HashSet<_> = descriptors
            .filter_map(|fd| if let FDTarget::Socket(inode) = fd.target { Some(inode) } else { None })
            .collect();
        let reachable = |address: SocketAddr| match address.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
            IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
            _ => address,
        };
        [procfs::net::tcp(), procfs::net::tcp6()]
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.state == TcpState::Listen && sockets.contains(&entry.inode))
            .map(|entry| reachable(entry.local_address))
            .filter(|address| !NODE_DEBUGGER_PORTS.contains(&address.port()))
            .collect()
    }
}
