//! Where a request really came from.

use std::net::IpAddr;

use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};

use crate::config::Front;

pub const FORWARDED_PROTO: &str = "x-forwarded-proto";
const FORWARDED_FOR: &str = "x-forwarded-for";

/// The client's address, among a request's extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

impl Front {
    pub fn has(&self, address: IpAddr) -> bool {
        self.from.iter().any(|network| network.0.contains(&address))
    }
}

/// Removes the forwarded headers, unless `sender` is the front. Those that are left can be believed.
pub fn peer(front: &Front, sender: IpAddr, headers: &mut HeaderMap) -> Peer {
    let mut client = sender.to_canonical();
    if !front.has(client) {
        headers.remove(FORWARDED_PROTO);
        headers.remove(FORWARDED_FOR);
        return Peer(client);
    }
    if let Some(host) = dialled(front, headers) {
        headers.insert(HOST, host);
    }
    // Each proxy adds at the end, so all before the first stranger from there is the client's own claim.
    let lines = headers.get_all(front.client_header.as_deref().unwrap_or(FORWARDED_FOR)).into_iter().rev();
    let hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    for hop in hops.map_while(|hop| str::from_utf8(hop).ok()?.trim().parse::<IpAddr>().ok()) {
        client = hop.to_canonical();
        if !front.has(client) {
            break;
        }
    }
    Peer(client)
}

fn dialled(front: &Front, headers: &HeaderMap) -> Option<HeaderValue> {
    let port: u16 = headers.get(front.port_header.as_ref()?)?.to_str().ok()?.parse().ok()?;
    let host = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    format!("{}:{port}", host.host()).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(sender: &str, forwarded: &str) -> String {
        let front = Front { from: vec!["10.0.0.0/24".to_owned().try_into().unwrap()], ..Front::default() };
        let mut headers = HeaderMap::new();
        headers.insert(FORWARDED_FOR, forwarded.parse().unwrap());
        peer(&front, sender.parse().unwrap(), &mut headers).0.to_string()
    }

    #[test]
    fn only_the_front_says_who_the_client_is() {
        assert_eq!(client("192.0.2.1", "192.0.2.9"), "192.0.2.1");
        assert_eq!(client("10.0.0.1", "192.0.2.8, 192.0.2.9, 10.0.0.2"), "192.0.2.9");
        assert_eq!(client("::ffff:10.0.0.1", "nonsense, 2001:db8::1"), "2001:db8::1");
        assert_eq!(client("10.0.0.1", "192.0.2.8, nonsense"), "10.0.0.1");
    }
}
