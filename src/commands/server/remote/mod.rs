//! Opens the server on this machine to others, and closes it again.

mod record;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use reqwest::Url;
use serde_json::json;
use toml_edit::Value;
use toyon_deploy::settings::Settings;
use toyon_deploy::{caddy, tailscale};
use toyon_install::policy;
use toyon_proto::api::{Link, Overrides, RemoteAccess};

use self::record::Front;
pub use self::record::Record;
use super::keeper::Keeper;
use crate::arguments::Remote;
use crate::client::{Client, local};
use crate::output::{Output, remark};

pub async fn run(output: Output, remote: Remote) -> Result<()> {
    super::require_local()?;
    let settings = Settings::open(&local::home()?)?;
    if remote.domain.as_deref() == Some("off") {
        let was_on = Record::load()?.is_some();
        if was_on {
            close().await?;
        }
        let said = if was_on { "Only this machine reaches Toyon now." } else { "`toyon remote` has set nothing up." };
        return output.report(&json!({ "withdrawn": was_on }), |_| said.into());
    }
    if remote.domain.is_none() && !remote.tailscale {
        let (front, url) = (
            Record::load()?.map(|record| record.front),
            settings.get::<String>("front.url")?.or(settings.get("host")?),
        );
        return output.report(&json!({ "url": url, "front": front }), |_| match &url {
            Some(url) => format!("Toyon goes by {url}. `toyon doctor` tries that."),
            None => "Only this machine reaches Toyon. See `toyon remote --help`.".into(),
        });
    }
    let is_allowed = |access| access == RemoteAccess::Any || (access == RemoteAccess::Tailscale && remote.tailscale);
    policy::require(|policy| is_allowed(policy.remote), "That remote access")?;
    if Record::load()?.is_some_and(|record| record.earlier.contains_key("port")) {
        // So that the server is back on the port that the next front will lead to.
        close().await?;
    }
    let server = super::ensure_running(Overrides::default()).await?;
    let port = server.url.parse::<Url>()?.port_or_known_default().context("server.json is damaged")?;
    let mut next = match (&remote.domain, &remote.tls) {
        (None, _) => use_tailscale(&settings, port, remote.https_port)?,
        (Some(domain), Some(files)) => use_certificate(&site(domain)?, port, pair(files)?, remote.ports)?,
        (Some(domain), None) => use_caddy(&settings, &site(domain)?, port, &remote)?,
    };
    if matches!(Keeper::find()?, Keeper::Nobody) {
        next.push("Run `toyon service install`, so that the server starts whenever this machine does.".into());
    }
    super::reload(false).await?;
    let Link { url } =
        Client::of(&super::ensure_running(Overrides::default()).await?)?.post(&["sign-in-links"], &()).await?;
    output.report(&json!({ "url": url, "next": next }), |_| {
        let steps: String = next.iter().map(|step| format!("- {step}\n")).collect();
        let steps = if steps.is_empty() {
            steps
        } else {
            format!("What is left, before you try it with `toyon doctor`:\n{steps}\n")
        };
        format!("{steps}Sign in with this link, which works once, or run `toyon pair` for a phone:\n\n  {url}\n")
    })
}

fn site(text: &str) -> Result<Url> {
    let url = Url::parse(&format!("https://{}", text.trim().trim_start_matches("https://"))).ok();
    let is_name = |name: &str| {
        name.contains('.')
            && name
                .split('.')
                .all(|label| !label.is_empty() && label.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-'))
    };
    let is_bare = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    url.filter(|url| url.domain().is_some_and(is_name) && is_bare(url))
        .context("Give a name such as toyon.example.com.")
}

fn pair(files: &[PathBuf]) -> Result<[PathBuf; 2]> {
    // Links are kept, since a renewal points them elsewhere.
    let [certificate, key] = [&files[0], &files[1]].map(std::path::absolute);
    let files = [certificate?, key?];
    files
        .iter()
        .try_for_each(|file| file.metadata().map(drop).with_context(|| format!("Cannot find {}", file.display())))?;
    Ok(files)
}

async fn close() -> Result<()> {
    let withdrawn = Record::withdraw();
    super::reload(false).await.and(withdrawn)
}

fn behind(origin: &str, previews_by: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("front.url", origin.into()),
        ("front.from", Value::from_iter(["127.0.0.1"])),
        ("previews.by", previews_by.into()),
    ]
}

// Each of these returns what is left for a person to do.

fn use_tailscale(settings: &Settings, port: u16, https_port: Option<u16>) -> Result<Vec<String>> {
    let (name, target) = (tailscale::name()?, format!("http://127.0.0.1:{port}"));
    let ports: Vec<_> = [https_port.unwrap_or(443)].into_iter().chain(settings.preview_ports(port)?).collect();
    let earlier = Record::load()?.map(|record| record.front);
    let earlier = if let Some(Front::Tailscale { target, .. }) = earlier { target } else { target.clone() };
    tailscale::Served::read()?.require_free(&ports, &[&target, &earlier])?;
    remark(&format!("Having Tailscale serve {name}, on {} ports.", ports.len()));
    let front = Front::Tailscale { ports: ports.clone(), target: target.clone() };
    let changes = behind(&format!("https://{name}:{}", ports[0]), "port");
    Record::set_up(front, changes, || tailscale::serve(&ports, &target)).map(|()| Vec::new())
}

fn use_caddy(settings: &Settings, site: &Url, port: u16, remote: &Remote) -> Result<Vec<String>> {
    let (previews, by) = match &remote.wildcard {
        Some(files) => (caddy::Previews::Wildcard(pair(files)?), "name"),
        None if remote.ports => (caddy::Previews::Ports(settings.preview_ports(port)?), "port"),
        None => (caddy::Previews::Pool, "pool"),
    };
    let system = Path::new(caddy::SYSTEM_FILE);
    let file = match &remote.caddyfile {
        Some(file) => std::path::absolute(file)?,
        None if caddy::is_free(system) && std::fs::File::options().append(true).open(system).is_ok() => system.into(),
        None => local::home()?.join("Caddyfile"),
    };
    ensure!(caddy::is_free(&file), "{} has other sites, and was left as it is. Name a new file.", file.display());
    let text = caddy::caddyfile(site.authority(), &format!("127.0.0.1:{port}"), &previews);
    let changes = behind(&site.origin().ascii_serialization(), by);
    Record::set_up(Front::Caddy { file: file.clone() }, changes, || caddy::install(&file, &text))?;
    let mut next = network_steps(site, format!("80 and {}", site.port().unwrap_or(443)), settings, port, remote.ports)?;
    if file != system {
        let (file, system) = (file.display(), system.display());
        next.push(format!("Install Caddy, put {file} at the top of {system}, and run `sudo systemctl reload caddy`."));
    }
    Ok(next)
}

fn use_certificate(site: &Url, own_port: u16, files: [PathBuf; 2], by_port: bool) -> Result<Vec<String>> {
    ensure!(local::container()?.is_none(), "The server's container cannot read those files. Use Caddy or Tailscale.");
    let [certificate, key] = files;
    #[cfg(target_os = "linux")]
    toyon_server::Certificate::open(&toyon_server::config::Tls { certificate: certificate.clone(), key: key.clone() })?;
    let port = site.port().unwrap_or(own_port);
    let mut changes = vec![
        ("listen", "0.0.0.0".into()),
        ("host", site.host_str().unwrap_or_default().into()),
        ("tls.certificate", certificate.to_string_lossy().as_ref().into()),
        ("tls.key", key.to_string_lossy().as_ref().into()),
        ("previews.by", if by_port { "port" } else { "name" }.into()),
    ];
    if port != own_port {
        let is_fixed = local::running()?.is_some_and(|server| server.overrides.port.is_some());
        ensure!(!is_fixed, "--port or TOYON_PORT holds the server to port {own_port}. Leave the port out of the name.");
        let free = std::net::TcpListener::bind(("0.0.0.0", port));
        free.with_context(|| format!("The server could not listen on port {port}, so nothing was changed"))?;
        changes.push(("port", i64::from(port).into()));
    }
    Record::set_up(Front::Certificate, changes, || Ok(()))?;
    network_steps(site, port.to_string(), &Settings::open(&local::home()?)?, port, by_port)
}

fn network_steps(site: &Url, ports: String, settings: &Settings, own_port: u16, by_port: bool) -> Result<Vec<String>> {
    let (name, previews) = (site.host_str().unwrap_or_default(), settings.preview_ports(own_port)?);
    let (names, more) = match by_port {
        true => (name.into(), format!(", and {} to {}", previews.start, previews.end - 1)),
        false => (format!("{name} and *.{name}"), String::new()),
    };
    Ok(vec![format!("Point {names} at this machine in DNS."), format!("Open the firewall to TCP {ports}{more}.")])
}
