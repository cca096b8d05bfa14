//! The end of a landing on the `pr` route. Each step can be repeated after a crash.

use toyon_forge::{Forge, Merge, NewPull};
use toyon_proto::api::PullState;
use toyon_proto::event::{Branch, Event, PullRequest};

use super::{branch, summary};
use crate::chats::headline;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::ids::digest;
use crate::landing::{Entry, Failure};
use crate::projects::forge;
use crate::projects::remote::{self, Remote};
use crate::projects::trunk::{self, Trunk};

/// Forges trim a description, and their editors change its line ends.
fn fingerprint(description: &str) -> String {
    digest(description.trim().replace("\r\n", "\n"))
}

/// Pushes `commit` over `remote_tip`, and opens or updates the pull request.
pub async fn propose(entry: &Entry, trunk: &Trunk, commit: String, remote_tip: Option<String>) -> Result<(), Failure> {
    let (Entry { app, project, chat, landing }, request) = (entry, entry.request().await?);
    let (acting, name) = (Acting::As(&landing.by.id), branch::name(chat));
    let (forge, remote) = (forge::connect(app, project, acting).await?, Remote::of(app, project, acting).await?);
    let looking = app.locks.lock("pull", &chat.id).await;
    let earlier = match chat.status.unmerged_pull() {
        Some(known) => Some(forge.pull(known.number).await?),
        None => None,
    };
    if earlier.as_ref().is_some_and(|pull| pull.state == PullState::Merged) {
        return Err(
            Error::Conflict("Its pull request was merged meanwhile. Land again for what is left.".into()).into()
        );
    }
    if remote_tip.as_ref() != Some(&commit)
        && let Err(refusal) = remote.push(&entry.repo(), &commit, &name, remote_tip.as_deref()).await
    {
        match remote.tip(&format!("refs/heads/{name}")).await? {
            tip if tip == remote_tip => return Err(refusal.into()),
            tip if tip.as_ref() != Some(&commit) => return Err(branch::moved(chat)),
            _ => {}
        }
    }

    let title = headline(&request.message);
    let mut pull = match earlier.filter(|pull| pull.state == PullState::Open) {
        Some(open) => open,
        None => {
            forge
                .open_pull(&NewPull { branch: &name, base: &project.trunk, title: &title, body: &request.recap })
                .await?
        }
    };
    let is_known = chat.status.pull.as_ref().is_some_and(|known| known.number == pull.number);
    let mut description = if is_known { chat.status.description.clone() } else { fingerprint(&pull.body) };
    if is_known && description == fingerprint(&pull.body) && description != fingerprint(&request.recap) {
        forge.set_body(pull.number, &request.recap).await?;
        pull = forge.pull(pull.number).await?;
        description = fingerprint(&pull.body);
    }
    let mut shown = summary(&pull, chat.status.pull.as_ref());
    // Those were of the earlier commit.
    shown.checks.take_if(|_| remote_tip.as_ref() != Some(&commit));
    let branch = Branch { name, head: commit.clone(), work: landing.checkpoint.commit.clone() };
    entry.log(Event::BranchPushed { branch, pull: shown.clone(), description }).await?;
    drop(looking);

    if trunk.settings.land.automerge && pull.base == project.trunk {
        match ask_to_merge(entry, trunk, &*forge, &shown, &commit, true).await {
            Err(Error::Conflict(refusal)) => {
                entry.log(Event::notice(format!("Auto-merge was not set. {refusal}"))).await?
            }
            done => return Ok(done?),
        }
    }
    Ok(entry.log(Event::PullUpdated { pull: shown }).await?)
}

/// The pull request's head has passed the check, combined with `trunk`.
pub async fn merge(entry: &Entry, trunk: &Trunk, number: u64) -> Result<(), Failure> {
    let Entry { app, project, chat, landing } = entry;
    let forge = forge::connect(app, project, Acting::As(&landing.by.id)).await?;
    let gone = || Error::Conflict("Its pull request is no longer open.".into());
    let pull = chat.status.open_pull().filter(|pull| pull.number == number).ok_or_else(gone)?;
    let when_ready = entry.request().await?.when_ready;
    Ok(ask_to_merge(entry, trunk, &*forge, pull, &landing.checkpoint.commit, when_ready).await?)
}

/// Ends the landing, unless it fails.
async fn ask_to_merge(
    entry: &Entry,
    trunk: &Trunk,
    forge: &dyn Forge,
    pull: &PullRequest,
    head: &str,
    when_ready: bool,
) -> Result<()> {
    let Entry { app, project, chat, landing } = entry;
    // No forge merges only onto a given commit, so this is as near to compare-and-swap as it gets.
    if trunk::refresh(app, project, remote::LIMIT).await?.commit != trunk.commit {
        return Err(anyhow::anyhow!("{} moved while this was checked. Land again.", project.trunk).into());
    }
    let auto_merge = forge.merge(pull.number, head, trunk.settings.land.method, when_ready).await? == Merge::Scheduled;
    if !auto_merge {
        // A look that fails leaves it to the next.
        let _ = super::look(app, chat, &landing.by.id).await;
    }
    let is_over = app.store.known_chat(&chat.id).await?.status.landing.is_none_or(|now| now.seq != landing.seq);
    if is_over {
        Ok(())
    } else {
        entry.log(Event::PullUpdated { pull: PullRequest { auto_merge, ..pull.clone() } }).await
    }
}
