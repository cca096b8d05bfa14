//! A trunk names things that the server fetches with its own access: an image, submodules and an LFS server. Members
//! can change a trunk, so once there are any, those count only as they were when somebody vouched for them.

use toyon_proto::api::{AuditKind, Unvouched};

use super::parts::lfs_server;
use super::parts::submodules::{self, Pinned};
use super::trunk::{self, Trunk};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::Project;

pub enum Trust {
    Everything,
    Only { submodules: Vec<Pinned>, lfs: Option<String> },
}

impl Trust {
    pub fn has_submodule(&self, wanted: &Pinned) -> bool {
        let Self::Only { submodules, .. } = self else { return true };
        submodules.iter().any(|known| known.path == wanted.path && known.url == wanted.url)
    }

    pub fn has_lfs(&self, wanted: &str) -> bool {
        let Self::Only { lfs, .. } = self else { return true };
        lfs.as_deref() == Some(wanted)
    }
}

pub async fn of(app: &App, project: &Project) -> Result<Trust> {
    match &project.vouched {
        _ if !app.store.has_had_members().await? => Ok(Trust::Everything),
        None => Ok(Trust::Only { submodules: Vec::new(), lfs: None }),
        Some(commit) => Ok(Trust::Only {
            submodules: submodules::known(app, project, commit).await?,
            lfs: lfs_server::named(app, project, commit).await,
        }),
    }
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
            app.store.vouch(&project.id, Some(&trunk.commit), trunk.named_image()).await?;
        }
    }
    Ok(app.store.note_members().await?)
}

pub async fn unvouched(app: &App, project: &Project, trunk: &Trunk) -> Result<Unvouched> {
    let mut addresses = Vec::new();
    if project.vouched.as_ref() != Some(&trunk.commit)
        && let trust @ Trust::Only { .. } = of(app, project).await?
    {
        let pinned = submodules::known(app, project, &trunk.commit).await?.into_iter();
        addresses.extend(
            pinned.filter(|pinned| !trust.has_submodule(pinned)).map(|pinned| pinned.url.unwrap_or(pinned.path)),
        );
        addresses.extend(lfs_server::named(app, project, &trunk.commit).await.filter(|url| !trust.has_lfs(url)));
    }
    Ok(Unvouched { image: trunk.withheld_image.clone(), addresses })
}

/// `seen` is what the person was shown.
pub async fn vouch(app: &App, actor: &Actor, project: &Project, seen: Unvouched) -> Result<()> {
    actor.may(if seen.image.is_some() { Action::Administer } else { Action::ManageProject(project) })?;
    let trunk = trunk::known(app, project).await?;
    let waiting = unvouched(app, project, &trunk).await?;
    if seen.addresses != waiting.addresses || (seen.image.is_some() && seen.image != waiting.image) {
        return Err(Error::Conflict("The trunk has changed since you looked. Look again.".into()));
    }
    app.store.vouch(&project.id, Some(&trunk.commit), seen.image.as_deref()).await?;
    app.known.forget_failures();
    app.reconciler.nudge_projects();
    let named: Vec<_> = seen.image.into_iter().chain(seen.addresses).collect();
    audit::record(app, actor, AuditKind::Setting, format!("Vouched in {} for: {}", project.name, named.join(", ")))
        .await
}
