//! Opens the server on this machine to others, and closes it again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toyon_deploy::settings::{Settings, write_privately};
use toyon_deploy::{caddy, tailscale};
use toyon_install::policy;
use toyon_proto::api::{Link, Overrides, RemoteAccess};

use crate::arguments::Remote;
use crate::client::{Client, local};
use crate::output::{Output, remark};

/// What was set up, so that only that is taken down.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Front {
    Caddy {
        file: PathBuf,
    },
    Tailscale {
        ports: Vec<u16>,
        target: String,
    },
    /// With whether the server's own port was changed for it.
    Certificate {
        port: bool,
    },
}

impl Front {
    pub const FILE: &str = "remote.json";

    pub fn load() -> Result<Option<Self>> {
        let Ok(json) = std::fs::read(local::home()?.join(Self::FILE)) else { return Ok(None) };
        serde_json::from_slice(&json).context("remote.json is damaged. Delete it, and run `toyon remote` again")
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Caddy { file } => format!("Its sites in {}", file.display()),
            Self::Tailscale { ports, .. } => format!("Its {} entries in `tailscale serve`", ports.len()),
            Self::Certificate { .. } => "Its use of your certificate".into(),
        }
    }

    /// Returns whether there was one.
    pub fn withdraw() -> Result<bool> {
        let Some(front) = Self::load()? else { return Ok(false) };
        let mut settings = Settings::open(&local::home()?)?;
        let keys: &[&str] = match &front {
            Self::Certificate { port: true } => &["tls", "listen", "host", "previews.by", "port"],
            Self::Certificate { port: false } => &["tls", "listen", "host", "previews.by"],
            _ => &["front.url", "front.from", "previews.by"],
        };
        match &front {
            Self::Caddy { file } if caddy::is_own(file) => caddy::install(file, "")?,
            Self::Tailscale { ports, target } => tailscale::withdraw(ports, target)?,
            _ => {}
        }
        keys.iter().for_each(|key| settings.remove(key));
        settings.save()?;
        Ok(std::fs::remove_file(local::home()?.join(Self::FILE)).map(|()| true)?)
    }

    /// Before anything is done, so that a run that fails halfway can be taken down too.
    fn begin(&self) -> Result<Settings> {
        if Self::load()?.is_some_and(|earlier| earlier != *self) {
            Self::withdraw()?;
        }
        write_privately(&local::home()?.join(Self::FILE), &serde_json::to_string(self)?)?;
        Settings::open(&local::home()?)
    }
}

pub async fn run(output: Output, remote: Remote) -> Result<()> {
    super::require_local()?;
    let settings = Settings::open(&local::home()?)?;
    if remote.domain.as_deref() == Some("off") {
        let was_on = Front::withdraw()?;
        if was_on {
            super::reload(false).await?;
        }
        let said = if was_on { "Only this machine reaches Toyon now." } else { "`toyon remote` has set nothing up." };
        return output.report(&json!({ "withdrawn": was_on }), |_| said.into());
    }
    if remote.domain.is_none() && !remote.tailscale {
        let (front, url) = (Front::load()?, settings.get::<String>("front.url")?.or(settings.get("host")?));
        return output.report(&json!({ "url": url, "front": front }), |_| match &url {
            Some(url) => format!("Toyon goes by {url}. `toyon doctor` tries that."),
            None => "Only this machine reaches Toyon. See `toyon remote --help`.".into(),
        });
    }
    let is_allowed = |access| access == RemoteAccess::Any || (access == RemoteAccess::Tailscale && remote.tailscale);
    policy::require(|policy| is_allowed(policy.remote), "That remote access")?;
    let port = super::ensure_running(Overrides::default()).await?.url.parse::<Url>()?.port_or_known_default();
    let port = port.context("server.json is damaged")?;
    let next = match (&remote.domain, &remote.tls) {
        (None, _) => use_tailscale(&settings, port, remote.https_port)?,
        (Some(domain), Some(files)) => use_certificate(&site(domain)?, port, pair(files)?, remote.ports)?,
        (Some(domain), None) => use_caddy(&settings, &site(domain)?, port, &remote)?,
    };
    super::reload(false).await?;
    let Link { url } =
        Client::of(&super::ensure_running(Overrides::default()).await?)?.post(&["sign-in-links"], &()).await?;
    output.report(&json!({ "url": url, "next": next }), |_| {
        let steps: String = next.iter().map(|step| format!("- {step}\n")).collect();
        let steps =
            if steps.is_empty() { steps } else { format!("What is left, which `toyon doctor` checks:\n{steps}\n") };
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

fn set_front(mut settings: Settings, origin: &str, previews_by: &str) -> Result<()> {
    settings.set("front.url", origin);
    settings.set("front.from", toml_edit::Array::from_iter(["127.0.0.1"]));
    settings.set("previews.by", previews_by);
    settings.save()
}

// Each of these returns what is left for a person to do.

fn use_tailscale(settings: &Settings, port: u16, https_port: Option<u16>) -> Result<Vec<String>> {
    let (name, target) = (tailscale::name()?, format!("http://127.0.0.1:{port}"));
    let ports: Vec<_> = [https_port.unwrap_or(443)].into_iter().chain(settings.preview_ports(port)?).collect();
    let earlier = if let Some(Front::Tailscale { target, .. }) = Front::load()? { target } else { target.clone() };
    tailscale::Served::read()?.require_free(&ports, &[&target, &earlier])?;
    let settings = Front::Tailscale { ports: ports.clone(), target: target.clone() }.begin()?;
    remark(&format!("Having Tailscale serve {name}, on {} ports.", ports.len()));
    tailscale::serve(&ports, &target)?;
    set_front(settings, &format!("https://{name}:{}", ports[0]), "port").map(|()| Vec::new())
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
    set_front(Front::Caddy { file: file.clone() }.begin()?, site.origin().ascii_serialization().as_str(), by)?;
    let mut next = network_steps(site, format!("80 and {}", site.port().unwrap_or(443)), settings, port, remote.ports)?;
    if file != system {
        let (file, system) = (file.display(), system.display());
        next.push(format!("Install Caddy, put {file} at the top of {system}, and run `sudo systemctl reload caddy`."));
    }
    caddy::install(&file, &text).map(|()| next)
}

fn use_certificate(site: &Url, own_port: u16, files: [PathBuf; 2], by_port: bool) -> Result<Vec<String>> {
    ensure!(local::container()?.is_none(), "The server's container cannot read those files. Use Caddy or Tailscale.");
    let [certificate, key] = files;
    #[cfg(target_os = "linux")]
    toyon_server::Certificate::open(&toyon_server::config::Tls { certificate: certificate.clone(), key: key.clone() })?;
    let port = site.port().unwrap_or(own_port);
    if port != own_port {
        let free = std::net::TcpListener::bind(("0.0.0.0", port));
        free.with_context(|| format!("The server could not listen on port {port}, so nothing was changed"))?;
    }
    let mut settings = Front::Certificate { port: site.port().is_some() }.begin()?;
    site.port().inspect(|port| settings.set("port", i64::from(*port)));
    settings.set("listen", "0.0.0.0");
    settings.set("host", site.host_str().unwrap_or_default());
    settings.set("tls.certificate", certificate.to_string_lossy().as_ref());
    settings.set("tls.key", key.to_string_lossy().as_ref());
    settings.set("previews.by", if by_port { "port" } else { "name" });
    settings.save()?;
    network_steps(site, port.to_string(), &settings, port, by_port)
}

fn network_steps(site: &Url, ports: String, settings: &Settings, own_port: u16, by_port: bool) -> Result<Vec<String>> {
    let (name, previews) = (site.host_str().unwrap_or_default(), settings.preview_ports(own_port)?);
    let (names, more) = match by_port {
        true => (name.into(), format!(", and {} to {}", previews.start, previews.end - 1)),
        false => (format!("{name} and *.{name}"), String::new()),
    };
    Ok(vec![format!("Point {names} at this machine in DNS."), format!("Open the firewall to TCP {ports}{more}.")])
}
