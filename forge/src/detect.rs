//! Which forge a remote is on.

use reqwest::StatusCode;
use serde_json::Value;
use toyon_proto::api::{ForgeKind, Site};
use url::Url;

use crate::http::{Reply, Shared};
use crate::remote::{self, Remote, is_http};
use crate::{Error, Result};

pub async fn unaided(shared: &Shared, remote: &str) -> Result<Option<Site>> {
    let Some(remote) = Remote::parse(remote) else { return Ok(None) };
    if let Some(site) = remote.well_known() {
        return Ok(Some(site));
    }
    let mut trouble = None;
    for site in [ForgeKind::Gitea, ForgeKind::Gitlab, ForgeKind::Github].into_iter().flat_map(|kind| remote.sites(kind))
    {
        let reply = shared.probe(&format!("{}/{}", site.url, probe_path(site.kind))).await?;
        if is_from(site.kind, &reply) {
            return Ok(Some(site));
        }
        if reply.status.is_server_error() || reply.status == StatusCode::TOO_MANY_REQUESTS {
            trouble = Some(reply.status);
        }
    }
    // A forge that is down must not be remembered as a plain git host.
    trouble.map_or(Ok(None), |status| {
        Err(Error::Unreachable(format!("{} answered {status}. Try again later.", remote.origin)))
    })
}

fn probe_path(kind: ForgeKind) -> &'static str {
    match kind {
        ForgeKind::Github => "api/v3/meta",
        ForgeKind::Gitea => "api/v1/version",
        ForgeKind::Gitlab => "api/v4/version",
    }
}

/// A forge that shows nothing without sign-in is known by how it refuses.
fn is_from(kind: ForgeKind, reply: &Reply) -> bool {
    let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let message = body["message"].as_str().unwrap_or_default();
    let has = |header| reply.headers.contains_key(header);
    match kind {
        ForgeKind::Github => has("x-github-enterprise-version") || has("x-github-request-id"),
        ForgeKind::Gitea => body["version"].is_string() || message.starts_with("Only signed in user"),
        ForgeKind::Gitlab => message == "401 Unauthorized",
    }
}

pub fn from_hint(remote: &str, kind: ForgeKind, page: Option<&str>) -> Result<Site> {
    let misfit = || Error::Refused("The remote names no repository on such a forge. Check both addresses.".into());
    let remote = Remote::parse(remote).ok_or_else(misfit)?;
    let Some(page) = page else {
        let known = remote.well_known().filter(|site| site.kind == kind);
        return known.or_else(|| remote.sites(kind).next()).ok_or_else(misfit);
    };
    let page = Url::parse(page).ok().filter(is_http).ok_or_else(|| {
        Error::Refused("The forge's address is not a web page's. Give one that starts with https:// or http://.".into())
    })?;
    let folder = page.path().trim_end_matches('/');
    let parts: Vec<_> = folder.split('/').skip(1).map(String::from).collect();
    let within = remote.path.strip_prefix(parts.as_slice()).filter(|rest| remote.is_http && rest.len() >= 2);
    let url = format!("{}{folder}", page.origin().ascii_serialization());
    remote::site(kind, url, within.unwrap_or(&remote.path)).ok_or_else(misfit)
}

#[cfg(test)]
mod tests {
    use toyon_proto::api::ForgeKind::{Gitea, Github, Gitlab};

    use super::*;

    fn site(kind: ForgeKind, url: &str, repository: &str) -> Site {
        Site { kind, url: url.into(), repository: repository.into() }
    }

    #[test]
    fn public_services_are_known_by_name() {
        for (remote, expected) in [
            ("git@GitHub.com:team/app.git", site(Github, "https://github.com", "team/app")),
            ("ssh://git@ssh.github.com:443/team/app", site(Github, "https://github.com", "team/app")),
            ("https://shop.ghe.com/team/app", site(Github, "https://shop.ghe.com", "team/app")),
            ("http://gitlab.com/team/web/app.git", site(Gitlab, "https://gitlab.com", "team/web/app")),
            ("https://codeberg.org/team/app", site(Gitea, "https://codeberg.org", "team/app")),
        ] {
            assert_eq!(Remote::parse(remote).unwrap().well_known(), Some(expected));
        }
        assert_eq!(Remote::parse("https://github.com.test/team/app").unwrap().well_known(), None);
    }

    #[test]
    fn a_hint_fills_in_what_the_remote_hides() {
        let page = Some("http://me:secret@git.test:3000/code/");
        for (remote, page, expected) in [
            ("work:team/app", page, site(Gitea, "http://git.test:3000/code", "team/app")),
            ("work:code/team/app", page, site(Gitlab, "http://git.test:3000/code", "code/team/app")),
            ("http://git.test/code/team/app", page, site(Gitlab, "http://git.test:3000/code", "team/app")),
            ("https://git.test/code/team/app", None, site(Gitea, "https://git.test/code", "team/app")),
            ("git@git.test:team/app", None, site(Github, "https://git.test", "team/app")),
        ] {
            assert_eq!(from_hint(remote, expected.kind, page).unwrap(), expected);
        }
        for (remote, page) in [("/srv/team/app", None), ("work:a/b/c", None), ("work:team/app", Some("file:///"))] {
            assert!(matches!(from_hint(remote, Github, page), Err(Error::Refused(_))), "{remote}");
        }
    }
}
