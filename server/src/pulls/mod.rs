//! A chat's pull request, from its first push until somebody merges it.

pub mod branch;
mod feedback;
mod poll;
pub mod publish;
pub mod routes;

use toyon_forge::Pull;
use toyon_proto::api::{PullDetail, PullState};
use toyon_proto::event::{Event, PullRequest};
use toyon_proto::settings::Route;
use toyon_proto::text::one_line;

pub use self::feedback::quote;
pub use self::poll::follow;
use crate::app::App;
use crate::chats::repo;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::landing::{advance, after_landing};
use crate::projects::remote::{self, Remote};
use crate::projects::{forge, trunk};
use crate::store::{Chat, Project};

pub struct News {
    pub detail: PullDetail,
    pub pull: Pull,
    /// The `landed` event, if this look found it merged.
    pub landed: Option<u64>,
}

/// `before` gives what the pull request itself does not say.
pub fn summary(pull: &Pull, before: Option<&PullRequest>) -> PullRequest {
    let before = before.filter(|before| before.number == pull.number);
    let is_open = pull.state == PullState::Open;
    PullRequest {
        number: pull.number,
        url: pull.url.clone(),
        title: one_line(&pull.title, 200),
        state: pull.state,
        checks: before.and_then(|before| before.checks),
        threads: before.map_or(0, |before| before.threads),
        auto_merge: is_open && pull.auto_merge.unwrap_or(before.is_some_and(|before| before.auto_merge)),
        blocked: pull.blocked.as_deref().filter(|_| is_open).map(|reason| one_line(reason, 300)),
    }
}

/// Asks the forge about the chat's pull request, and logs what has changed.
pub async fn look(app: &App, chat: &Chat, user: &str) -> Result<News> {
    // An older answer must not be logged over a newer one.
    let _only_one = app.locks.lock("pull", &chat.id).await;
    let (chat, project) = (app.store.known_chat(&chat.id).await?, app.store.project_of(chat).await?);
    let known = chat
        .status
        .pull
        .as_ref()
        .ok_or_else(|| Error::Conflict("This chat has no pull request. Land it to open one.".into()))?;
    let forge = forge::connect(app, &project, Acting::Reader(Some(user))).await?;
    let pull = forge.pull(known.number).await?;
    let (checks, threads) = tokio::join!(forge.checks(&pull), forge.threads(pull.number));
    // A token that may not read these can still see a merge.
    fn unless_closed<T>(list: toyon_forge::Result<Vec<T>>) -> toyon_forge::Result<Vec<T>> {
        if let Err(toyon_forge::Error::Access(_)) = list { Ok(Vec::new()) } else { list }
    }
    let (checks, threads) = (unless_closed(checks)?, unless_closed(threads)?);
    let now = PullRequest {
        checks: checks.iter().map(|check| check.state).max(),
        threads: threads.iter().filter(|thread| thread.resolved != Some(true)).count() as u32,
        ..summary(&pull, Some(known))
    };

    let mut landed = None;
    if known.state != PullState::Merged && now != *known {
        // On the `merge` route the trunk is the checkout's, which a merge on the forge does not move.
        let is_on_trunk = pull.state == PullState::Merged
            && pull.base == project.trunk
            && trunk::known(app, &project).await?.route != Route::Merge;
        if is_on_trunk && chat.status.branch.is_some() {
            landed = Some(record_merge(app, &project, &chat, &pull, &forge.pull_ref(pull.number)).await?);
        } else {
            app.log.append(&chat.id, Event::PullChanged { pull: now.clone() }).await?;
        }
    }
    Ok(News { detail: PullDetail { pull: now, checks, threads }, pull, landed })
}

async fn record_merge(app: &App, project: &Project, chat: &Chat, pull: &Pull, pull_ref: &str) -> Result<u64> {
    let commit = trunk::refresh(app, project, remote::LIMIT).await?.commit;
    let head = chat.status.branch.as_ref().map(|branch| branch.head.as_str()).unwrap_or_default();
    let repo = repo::open(app, &chat.id);
    let went_on_from_ours = async {
        let remote = Remote::of(app, project, Acting::Reader(Some(&chat.owner_id))).await.ok()?;
        let merged = remote.fetch(&repo, pull_ref, &commit).await.ok()??;
        repo.is_ancestor(head, &merged).await.ok()
    };
    let partly = pull.head != head && went_on_from_ours.await != Some(true);
    advance::bring_checkout_along(app, project, &chat.id, &commit).await?;
    let (trunk, pull) = (project.trunk.clone(), Some(pull.number));
    let seq =
        app.log.append(&chat.id, Event::Landed { commit: commit.clone(), trunk, pushed: true, pull, partly }).await?;
    tokio::spawn(after_landing(app.clone(), chat.clone(), commit.clone(), None));
    Ok(seq)
}
