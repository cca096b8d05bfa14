//! Whoever takes a step of signing in, and how often they may.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;

use axum::extract::FromRequestParts;
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use toyon_proto::text::one_line;

use crate::app::App;
use crate::error::{Error, Result};
use crate::http::Peer;

pub type Limiter = DefaultKeyedRateLimiter<IpAddr>;

pub fn limiter(per_minute: NonZeroU32) -> Limiter {
    Limiter::keyed(Quota::per_minute(per_minute))
}

/// Extracting one counts against its address's limit.
#[derive(Clone)]
pub struct Caller {
    pub address: IpAddr,
    pub device: String,
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let Peer(address) = *parts.extensions.get().expect("every request has one");
        // One subscriber has a whole /64.
        let key =
            if let IpAddr::V6(v6) = address { Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into() } else { address };
        let limiter = &app.sign_ins.limiter;
        if let Err(refusal) = limiter.check_key(&key) {
            let wait = refusal.wait_time_from(limiter.clock().now());
            let text = format!("There have been too many tries from your address. Wait {} s.", wait.as_secs() + 1);
            return Err(Error::TooMany(text, Some(wait)));
        }
        limiter.retain_recent();
        let agent = parts.headers.get(USER_AGENT).and_then(|agent| agent.to_str().ok());
        Ok(Self { address, device: device_name(agent.unwrap_or_default()) })
    }
}

/// Enough to tell one's own devices apart. Each list's order matters, since browsers name their forebears too.
fn device_name(agent: &str) -> String {
    let first =
        |names: &[(&str, &'static str)]| names.iter().find(|(sign, _)| agent.contains(sign)).map(|(_, name)| *name);
    let browser = first(&[
        ("Edg", "Edge"),
        ("Firefox/", "Firefox"),
        ("FxiOS/", "Firefox"),
        ("Chrome/", "Chrome"),
        ("CriOS/", "Chrome"),
        ("AppleWebKit/", "Safari"),
    ]);
    let system = first(&[
        ("iPhone", "iPhone"),
        ("iPad", "iPad"),
        ("Android", "Android"),
        ("Macintosh", "Mac"),
        ("Windows", "Windows"),
        ("CrOS", "ChromeOS"),
        ("Linux", "Linux"),
    ]);
    match browser.zip(system) {
        Some((browser, system)) => format!("{browser} on {system}"),
        None if agent.trim().is_empty() => "an unnamed program".into(),
        None => one_line(agent, 60),
    }
}
