//! A fresh worker for one piece of work, such as a check or an install.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use toyon_proto::link::{self, Desired};

use super::{Duty, Launch, Worker, launch};
use crate::app::App;
use crate::budget::Place;
use crate::copies::Snapshot;
use crate::ids::new_id;
use crate::runtime::Progress;
use crate::store::Project;

/// The code that a job works on.
pub struct Subject<'a> {
    pub project: &'a Project,
    /// Whose repository has the commit, if the mirror does not.
    pub chat: Option<&'a str>,
    pub image: Option<String>,
    pub snapshot: Option<Snapshot>,
    pub tree: link::Tree,
    pub services: link::Services,
}

/// Dropping it has the reconciler remove the container and its files.
pub struct Job {
    claim: Claim,
    worker: Arc<Worker>,
}

/// Made before the worker is, since a job can be given up while it is still starting.
struct Claim {
    app: App,
    id: String,
}

impl Job {
    pub async fn start(app: &App, subject: Option<Subject<'_>>, place: Place, progress: &Progress) -> Result<Self> {
        let (id, about) = (new_id(), subject.as_ref());
        let claim = Claim { app: app.clone(), id: id.clone() };
        let spec = Launch {
            place,
            copy: &app.home.jobs().join(&id),
            duty: Duty::Job { reads: about.and_then(|subject| subject.chat).map(String::from) },
            project: about.map(|subject| subject.project.id.as_str()),
            image: about.and_then(|subject| subject.image.clone()),
            snapshot: about.and_then(|subject| subject.snapshot.as_ref()),
            id,
        };
        let worker = launch(app, spec, progress).await?;
        let (tree, services) = subject.map(|subject| (subject.tree, subject.services)).unzip();
        worker.order(Desired { tree, services, ..Default::default() });
        Ok(Self { claim, worker })
    }

    pub fn worker(&self) -> &Arc<Worker> {
        &self.worker
    }

    pub fn folder(&self) -> PathBuf {
        self.claim.app.home.jobs().join(&self.worker.id)
    }

    pub async fn run(&self, command: &[&str], limit: Duration, watch: impl FnMut(&[u8])) -> Result<(i32, String)> {
        super::run(&self.worker, command, limit, watch).await
    }

    /// Ends the container, and returns its folder, for the caller to move what it wants to keep.
    pub async fn stop(&self) -> Result<PathBuf> {
        self.claim.app.runtime.remove(&self.worker.id).await?;
        Ok(self.folder())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(worker) = self.app.workers.all().iter().find(|worker| worker.id == self.id) {
            self.app.workers.remove(worker);
        }
        self.app.reconciler.sweep_soon();
    }
}
