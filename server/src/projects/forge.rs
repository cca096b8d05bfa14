//! The forge that a project is on.

use toyon_forge::{Forge, Forges};
use toyon_git::Repo;
use toyon_proto::api::{ForgeKind, Site};

use super::remote::Remote;
use crate::app::App;
use crate::credentials::{self, Acting, Secret};
use crate::error::{Error, Result};
use crate::gateway::Fence;
use crate::store::Project;

async fn forges<'a>(app: &'a App, project: &Project) -> Result<&'a Forges> {
    Ok(if project.fenced { &Fence::of(app).await?.forges } else { &app.forges })
}

/// If an HTTP remote does not answer, that is no proof that its trunk may be pushed to without a pull request.
pub async fn recognise(app: &App, project: &Project, url: &str) -> Result<Option<Site>> {
    match forges(app, project).await?.detect(url, None).await {
        Err(_) if !url.starts_with("http") => Ok(None),
        detected => Ok(detected?),
    }
}

/// The project's site, on a forge that a person has named.
pub async fn named(app: &App, project: &Project, kind: ForgeKind, page: Option<&str>) -> Result<Site> {
    let url = Remote::of(app, project, Acting::Reader(None)).await?.url;
    let site = forges(app, project).await?.detect(&url, Some((kind, page))).await?;
    site.ok_or_else(|| Error::Invalid(format!("{url} is not the address of a repository on a forge.")))
}

pub async fn site(app: &App, project: &Project) -> Result<Option<Site>> {
    if project.forge.is_some() || !project.local {
        return Ok(project.forge.clone());
    }
    let Ok(Remote { url, .. }) = Remote::of(app, project, Acting::Reader(None)).await else { return Ok(None) };
    app.known.sites.or(&url, recognise(app, project, &url)).await
}

pub fn address(site: &Site) -> String {
    format!("{}/{}", site.url, site.repository)
}

/// A stored one, else the one in a checkout's remote, else what git's helpers have. Those two are the server's owner's,
/// so nobody else writes on a forge with them.
pub async fn token(app: &App, project: &Project, acting: Acting<'_>, site: &Site) -> Result<Option<String>> {
    let mut secret = credentials::find(app, project, acting, &address(site)).await?;
    if secret.is_none() && !project.fenced && !matches!(acting, Acting::As(user) if user != app.owner_id) {
        let remote = Remote::of(app, project, acting).await?;
        secret = match remote.secret {
            Some(token @ Secret::Token { .. }) => Some(token),
            _ => credentials::from_helpers(&remote.way(&Repo::at("/")).0, &address(site)).await,
        };
    }
    Ok(if let Some(Secret::Token { token, .. }) = secret { Some(token) } else { None })
}

/// Only to read does it do without a token.
pub async fn connect(app: &App, project: &Project, acting: Acting<'_>) -> Result<Box<dyn Forge>> {
    let site = site(app, project).await?.ok_or_else(|| {
        Error::Invalid(format!(
            "Toyon knows of no forge for {}. Add it again with --forge, or set land.route to push.",
            project.name
        ))
    })?;
    match (token(app, project, acting, &site).await?, acting) {
        (None, Acting::As(_)) => Err(Error::Conflict(format!(
            "That needs a token for {0}. Add one in the app's settings, or with `toyon credentials add {0}`.",
            address(&site)
        ))),
        (token, _) => Ok(forges(app, project).await?.connect(&site, token.as_deref())),
    }
}
