//! Combines one entry with what is before it, and puts that through hooks and the check. It changes no trunk, so it
//! can be dropped at any point.

use std::sync::{Arc, Mutex};

use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;
use toyon_git::Pointer;
use toyon_proto::event::{Event, LandingStep};
use toyon_proto::settings::Route;

use super::{Entry, Failure, candidate, findings, fresh};
use crate::chats::repo;
use crate::projects::trunk::Trunk;
use crate::pulls;
use crate::workers::Job;

/// What the trunk would be by an entry's turn.
#[derive(Clone)]
pub struct Onto {
    pub commit: String,
    /// Whose repository has it, if the mirror does not.
    pub chat: Option<String>,
    /// How many landings it is beyond the trunk.
    pub ahead: u32,
}

pub struct Passed {
    /// For the trunk, or for a pull request's branch.
    pub commit: String,
    /// Where that branch was.
    pub remote_tip: Option<String>,
    /// The LFS files that go with it.
    pub files: Vec<Pointer>,
    /// The check's worker, if it has a cache to hand on.
    pub job: Option<Job>,
}

pub type Outcome = Result<Passed, Failure>;

#[derive(Default)]
struct Progress {
    candidate: Option<String>,
    outcome: Option<Outcome>,
}

pub struct Attempt {
    pub key: (String, u64),
    onto: Onto,
    trunk: Trunk,
    /// It only updates a pull request, which is as good on a later trunk.
    is_proposal: bool,
    /// Its files must not reach another chat's repository unless they land.
    is_private: bool,
    progress: Arc<Mutex<Progress>>,
    task: AbortOnDropHandle<()>,
}

impl Attempt {
    pub fn start(entry: &Entry, trunk: &Trunk, onto: &Onto, is_first: bool, changed: &Arc<Notify>) -> Self {
        let progress = Arc::<Mutex<Progress>>::default();
        let run = {
            let (entry, trunk, onto) = (entry.clone(), trunk.clone(), onto.clone());
            let (progress, changed) = (progress.clone(), changed.clone());
            async move {
                let announce = |commit: &str| {
                    progress.lock().expect("never poisoned").candidate = Some(commit.into());
                    changed.notify_one();
                };
                let outcome = run(&entry, &trunk, &onto, is_first, announce).await;
                progress.lock().expect("never poisoned").outcome = Some(outcome);
                changed.notify_one();
            }
        };
        Self {
            key: entry.key(),
            onto: onto.clone(),
            trunk: trunk.clone(),
            is_proposal: trunk.route == Route::Pr && entry.landing.pull.is_none() && !trunk.settings.land.automerge,
            is_private: entry.chat.private,
            progress,
            task: AbortOnDropHandle::new(tokio::spawn(run)),
        }
    }

    pub fn stands_on(&self, onto: &Onto, trunk: &Trunk) -> bool {
        let has_same_rules = self.trunk.settings == trunk.settings && self.trunk.route == trunk.route;
        has_same_rules && (self.is_proposal || self.onto.commit == onto.commit)
    }

    pub fn is_running(&self) -> bool {
        self.progress.lock().expect("never poisoned").outcome.is_none()
    }

    /// What the next entry goes on top of, once that is known.
    pub fn leaves(&self) -> Option<Onto> {
        match &*self.progress.lock().expect("never poisoned") {
            Progress { outcome: Some(Err(_)), .. } => Some(self.onto.clone()),
            _ if self.is_private => None,
            Progress { candidate, .. } => {
                Some(Onto { commit: candidate.clone()?, chat: Some(self.key.0.clone()), ahead: self.onto.ahead + 1 })
            }
        }
    }

    pub fn take_outcome(&self) -> Option<Outcome> {
        let has_ended = self.task.is_finished();
        let outcome = self.progress.lock().expect("never poisoned").outcome.take();
        outcome.or_else(|| has_ended.then(|| Err(anyhow::anyhow!("Toyon failed. Its log says why.").into())))
    }
}

async fn run(entry: &Entry, trunk: &Trunk, onto: &Onto, is_first: bool, announce: impl Fn(&str)) -> Outcome {
    let (repo, work) = (entry.repo(), &entry.landing.checkpoint);
    if let Some(chat) = &onto.chat {
        repo::open(&entry.app, chat).copy_to(&repo, &onto.commit, &trunk.commit).await?;
    }

    let (files, tree) = tokio::try_join!(
        findings::require_whole(entry, trunk),
        candidate::combine(entry, &work.base, &onto.commit, &work.commit)
    )?;
    let (commit, remote_tip, to_check) = match (trunk.route, entry.landing.pull) {
        (_, Some(_)) => (work.commit.clone(), None, repo.timeless_commit(&tree, &[&onto.commit]).await?),
        (Route::Pr, None) => {
            let (head, remote_tip) = pulls::branch::head_to_build_on(entry, trunk).await?;
            let (commit, base) = candidate::for_branch(entry, trunk, head.as_deref()).await?;
            let tree = candidate::combine(entry, &base, &onto.commit, &commit).await?;
            (commit, remote_tip, repo.timeless_commit(&tree, &[&onto.commit]).await?)
        }
        (Route::Merge | Route::Push, None) => {
            let commit = candidate::for_trunk(entry, trunk, onto, tree).await?;
            (commit.clone(), None, commit)
        }
    };
    announce(&commit);
    // One that waits must not hold the memory that those before it need.
    let job = fresh::check(entry, trunk, &to_check, onto.ahead).await?.filter(|_| is_first && trunk.route != Route::Pr);
    if !is_first {
        entry.log(Event::LandingProgress { step: LandingStep::Checked, ahead: onto.ahead }).await?;
    }
    Ok(Passed { commit, remote_tip, files, job })
}
