//! A fresh worker for one piece of work, such as a check or an install.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::link::{self, Desired};
use toyon_proto::text::Tail;

use super::{Duty, Launch, Running, Worker, launch};
use crate::app::App;
use crate::ids::new_id;
use crate::runtime::Progress;

/// The status that `timeout(1)` would give.
const TIMED_OUT: i32 = 124;

/// The code that a job works on.
pub struct Subject<'a> {
    pub project: &'a str,
    /// Whose repository has the commit.
    pub chat: &'a str,
    pub image: Option<String>,
    pub tree: link::Tree,
    pub env: std::collections::BTreeMap<String, String>,
}

/// Dropping it has the reconciler remove the container and its files.
pub struct Job {
    app: App,
    worker: Arc<Worker>,
}

impl Job {
    pub async fn start(app: &App, subject: Option<Subject<'_>>, progress: &Progress) -> Result<Self> {
        let id = new_id();
        let spec = Launch {
            copy: &app.home.jobs().join(&id),
            duty: Duty::Job { reads: subject.as_ref().map(|subject| subject.chat.into()) },
            project: subject.as_ref().map(|subject| subject.project),
            image: subject.as_ref().and_then(|subject| subject.image.clone()),
            id,
        };
        let worker = launch(app, spec, progress).await?;
        worker.order(subject.map_or_else(Desired::default, |subject| Desired {
            tree: Some(subject.tree),
            services: Some(link::Services { env: subject.env, ..Default::default() }),
            ..Default::default()
        }));
        Ok(Self { app: app.clone(), worker })
    }

    /// Returns the exit status and the end of the output.
    pub async fn run(&self, command: &[&str], limit: Duration, mut watch: impl FnMut(&[u8])) -> Result<(i32, String)> {
        let mut tail = Tail::default();
        let finish = async {
            let mut running =
                Running::start(self.worker.clone(), command.iter().map(|&part| part.into()).collect()).await?;
            loop {
                match running.next().await? {
                    Output::Exit(code) => return anyhow::Ok(code),
                    Output::Stdout(bytes) | Output::Stderr(bytes) => {
                        watch(&bytes);
                        tail.push(&bytes);
                    }
                }
            }
        };
        let code = tokio::time::timeout(limit, finish).await.unwrap_or_else(|_| {
            tail.push(format!("\nIt was stopped after {limit:?}.").as_bytes());
            Ok(TIMED_OUT)
        });
        Ok((code?, tail.text()))
    }

    /// Ends the job, and moves its working tree to `destination`.
    pub async fn keep_tree(self, destination: &Path) -> Result<()> {
        self.app.runtime.remove(&self.worker.id).await?;
        Ok(std::fs::rename(self.app.home.jobs().join(&self.worker.id).join("tree"), destination)?)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.app.workers.remove(&self.worker);
        self.app.reconciler.sweep_soon();
    }
}
