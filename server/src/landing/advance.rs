//! The one step that changes the trunk.

use toyon_proto::event::Event;
use toyon_proto::settings::Route;

use super::attempt::Passed;
use super::{Entry, Failure, after_landing, intent, permission};
use crate::app::App;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::projects::checkout::Checkout;
use crate::projects::parts::lfs;
use crate::projects::remote::Remote;
use crate::projects::trunk::{self, Trunk};
use crate::pulls;
use crate::store::Project;
use crate::workers::Job;

/// Ends the landing in the log, unless it fails. It does if the trunk is no longer at `trunk.commit`.
pub(super) async fn publish(entry: &Entry, trunk: &Trunk, passed: Passed) -> Result<(), Failure> {
    let (Entry { app, project, landing, .. }, Passed { commit, remote_tip, files, job }) = (entry, passed);
    permission::require_still(entry, trunk).await?;
    if let Some(number) = landing.pull {
        return pulls::publish::merge(entry, trunk, number).await;
    }
    if project.local {
        lfs::copy_into(app, project, &project.location, &files).await?;
    }
    if trunk.route != Route::Merge {
        lfs::upload(app, project, &landing.by.id, &files).await?;
    }
    let repo = entry.repo();
    match trunk.route {
        Route::Pr => {
            intent::note(entry, &commit).await?;
            return pulls::publish::propose(entry, trunk, commit, remote_tip).await;
        }
        Route::Merge => {
            let checkout = Checkout::of(project);
            let (.., tip) =
                tokio::try_join!(intent::note(entry, &commit), checkout.receive(&repo, &commit), checkout.tip())?;
            if tip != trunk.commit {
                return Err(
                    Error::Conflict(format!("{} moved while this was checked. Land again.", project.trunk)).into()
                );
            }
            checkout.fast_forward(&commit).await?;
        }
        Route::Push => {
            intent::note(entry, &commit).await?;
            if project.local {
                let checkout = Checkout::of(project);
                checkout.receive(&repo, &commit).await?;
                if checkout.repo.is_ancestor(&checkout.tip().await?, &commit).await? {
                    checkout.rehearse(&commit).await?;
                }
            }
            let remote = Remote::of(app, project, Acting::As(&landing.by.id)).await?;
            remote.push(&repo, &commit, &project.trunk, Some(&trunk.commit)).await?;
        }
    }
    // The sync that follows reads the commit from the mirror.
    trunk::note_landing(app, project, &repo, trunk, &commit).await?;
    Ok(record(entry, trunk, commit, job).await?)
}

/// `commit` is on the trunk.
pub(super) async fn record(entry: &Entry, trunk: &Trunk, commit: String, checked_in: Option<Job>) -> Result<()> {
    let Entry { app, project, chat, .. } = entry;
    let pushed = trunk.route != Route::Merge;
    if pushed {
        bring_checkout_along(app, project, &chat.id, &commit).await?;
    }
    entry
        .log(Event::Landed { commit: commit.clone(), trunk: project.trunk.clone(), pushed, pull: None, partly: false })
        .await?;
    intent::forget(entry);
    tokio::spawn(after_landing(app.clone(), chat.clone(), commit, checked_in));
    Ok(())
}

/// After the remote's trunk has moved to `commit`. The landing has happened, whether or not the checkout can follow.
pub async fn bring_checkout_along(app: &App, project: &Project, chat: &str, commit: &str) -> Result<()> {
    let follow = async {
        let checkout = Checkout::of(project);
        let tip = checkout.tip().await?;
        if checkout.repo.is_ancestor(commit, &tip).await? {
            return Ok(());
        }
        if !checkout.repo.is_ancestor(&tip, commit).await? {
            let Project { location, trunk, .. } = project;
            return Err(Error::Conflict(format!(
                "{location} has commits of its own on {trunk}, so it was left as it is. Pull there."
            )));
        }
        checkout.fast_forward(commit).await
    };
    if project.local
        && let Err(error) = follow.await
    {
        app.log.append(chat, Event::notice(error.to_string())).await?;
    }
    Ok(())
}
