//! Whether a browser elsewhere gets through, tried from the server's own machine.

use std::net::Ipv4Addr;
use std::time::Duration;

use toyon_proto::api::Finding;

use super::{failure, ok, warning};
use crate::config::{Config, PreviewsBy};
use crate::http::{Certificate, Host, origin};
use crate::preview;

/// A first certificate takes some seconds.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn certificate(config: &Config) -> Option<Finding> {
    let error = Certificate::open(config.tls.as_ref()?).err()?;
    Some(failure("front", format!("{error:#}."), "Fix [tls] in config.toml, or run `toyon remote` again."))
}

pub async fn examine(config: &Config) -> Vec<Finding> {
    let Some(public) = Host::public(config) else {
        let is_closed = config.listen.is_loopback() || !config.front.from.is_empty();
        let refuses = "It listens beyond this machine with no certificate or front, so it refuses all who come.";
        return vec![match is_closed {
            true => ok("front", "There is none, so only this machine reaches it. `toyon remote` sets one up."),
            false => warning("front", refuses, "Run `toyon remote`."),
        }];
    };
    let Host { scheme, name, port, .. } = &public;
    let (app, first_port) = (public.origin(), config.preview_ports().start);
    let (sample, fix) = match config.previews.by {
        PreviewsBy::Port => (
            origin(scheme, name, first_port),
            format!("Open ports {first_port} to {} in the firewall and the front.", config.preview_ports().end - 1),
        ),
        by => (
            origin(scheme, &format!("p1.{name}"), *port),
            format!(
                "Point *.{name} at this machine in DNS{}, or run `toyon remote {name} --ports`.",
                if by == PreviewsBy::Name { " and have the certificate cover it" } else { "" }
            ),
        ),
    };
    let (own, previews) = tokio::join!(get(&app, "/healthz"), get(&sample, preview::SCRIPT_PATH));
    let mut findings = Vec::from_iter(certificate(config));
    findings.push(match own {
        Ok(200) => ok("front", format!("{app} answers.")),
        Ok(403) => failure("front", format!("{app} is refused."), "Have the front pass on Host unchanged, and list its address in front.from."),
        Ok(status) => failure("front", format!("{app} answers {status}."), format!("Have the front lead to port {}.", config.port)),
        Err(cause) => failure(
            "front",
            format!("{app} does not answer: {cause}."),
            format!("Check that {name} points at this machine, port {port} is open, and the front is running. Its log says why it has no certificate."),
        ),
    });
    // A port of the server's own opens only when a preview is lent it.
    if config.front.url.is_some() || config.previews.by != PreviewsBy::Port {
        findings.push(match previews {
            // The second says that nothing has been lent that address.
            Ok(200 | 404) => ok("previews", format!("{sample} answers.")),
            Ok(status) => failure("previews", format!("{sample} answers {status}."), fix),
            Err(cause) => failure("previews", format!("{sample} does not answer: {cause}."), fix),
        });
    }
    findings
}

async fn get(origin: &str, path: &str) -> Result<u16, String> {
    let answer = async {
        let url: url::Url = format!("{origin}{path}").parse()?;
        let mut client = reqwest::Client::builder().timeout(PATIENCE).redirect(reqwest::redirect::Policy::none());
        // As in browsers.
        if let Some(name) = url.domain().filter(|name| name.ends_with(".localhost")) {
            client = client.no_proxy().resolve(name, (Ipv4Addr::LOCALHOST, 0).into());
        }
        anyhow::Ok(client.build()?.get(url).send().await?.status().as_u16())
    };
    answer.await.map_err(|error| error.root_cause().to_string())
}
