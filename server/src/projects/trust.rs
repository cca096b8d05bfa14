//! A trunk names things that the server fetches with its own access: an image, submodules and an LFS server. Members
//! can change a trunk, so once there are any, a new one counts only when somebody has vouched for it.

use toyon_proto::api::{AuditKind, Unvouched};

use super::parts::lfs_server;
use super::parts::submodules;
use super::trunk::{self, Trunk};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::Project;

pub enum Trust {
    Everything,
    Only(Vec<String>),
}

impl Trust {
    pub fn has(&self, address: &str) -> bool {
        let Self::Only(trusted) = self else { return true };
        trusted.iter().any(|known| known == address)
    }
}

/// Those that one of the trunk's commits names, as far as its submodules have been fetched.
async fn addresses(app: &App, project: &Project, commit: &str) -> Result<Vec<String>> {
    let submodules = submodules::known(app, project, commit).await?;
    Ok(submodules
        .iter()
        .map(|pinned| pinned.address().into())
        .chain(lfs_server::named(app, project, commit).await)
        .collect())
}

pub async fn of(app: &App, project: &Project) -> Result<Trust> {
    if !app.store.has_had_members().await? {
        return Ok(Trust::Everything);
    }
    let mut trusted = project.vouched.clone();
    if let Some(commit) = &project.trusted_commit {
        trusted.extend(addresses(app, project, commit).await?);
    }
    Ok(Trust::Only(trusted))
}

pub async fn allows_image(app: &App, project: &Project, image: &str) -> Result<bool> {
    Ok(project.image.as_deref() == Some(image) || !app.store.has_had_members().await?)
}

/// Comes before there is a member. All that the trunks name until then is an admin's doing.
pub async fn expect_members(app: &App) -> Result<()> {
    let _only_one = app.locks.lock("trust", "").await;
    if app.store.has_had_members().await? {
        return Ok(());
    }
    for project in app.store.projects().await? {
        // One whose settings cannot be read keeps what it had when it was added.
        if let Ok(trunk) = trunk::known(app, &project).await {
            let image = trunk.named_image().map(String::from);
            app.store.set_trust(&Project { image, trusted_commit: Some(trunk.commit), ..project }).await?;
        }
    }
    Ok(app.store.note_members().await?)
}

pub async fn unvouched(app: &App, project: &Project, trunk: &Trunk) -> Result<Unvouched> {
    let mut named = Vec::new();
    if project.trusted_commit.as_ref() != Some(&trunk.commit) {
        let trust = of(app, project).await?;
        named = addresses(app, project, &trunk.commit).await?;
        named.retain(|address| !trust.has(address));
    }
    Ok(Unvouched { image: trunk.withheld_image.clone(), addresses: named })
}

/// `seen` is what the person was shown.
pub async fn vouch(app: &App, actor: &Actor, project: &Project, seen: Unvouched) -> Result<()> {
    actor.may(if seen.image.is_some() { Action::Administer } else { Action::ManageProject(project) })?;
    let trunk = trunk::known(app, project).await?;
    let waiting = unvouched(app, project, &trunk).await?;
    if seen.addresses != waiting.addresses || (seen.image.is_some() && seen.image != waiting.image) {
        return Err(Error::Conflict("The trunk has changed since you looked. Look again.".into()));
    }
    let (vouched, image) =
        ([&project.vouched[..], &seen.addresses].concat(), seen.image.clone().or(project.image.clone()));
    app.store.set_trust(&Project { vouched, image, ..project.clone() }).await?;
    app.known.forget_failures();
    app.reconciler.nudge_projects();
    let named: Vec<_> = seen.image.into_iter().chain(seen.addresses).collect();
    audit::record(app, actor, AuditKind::Setting, format!("Vouched in {} for: {}", project.name, named.join(", ")))
        .await
}
