//! Workers that the chat has never touched, for a landing's hooks, its check, and what follows it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use toyon_proto::event::{Event, LandingStep, Obstacle};
use toyon_proto::link::{self, Checkpoint};
use toyon_proto::settings::Settings;

use super::{Entry, Failure};
use crate::app::App;
use crate::budget::{self, Claimant};
use crate::chats::shown::{self, Failed};
use crate::chats::{repo, with_progress};
use crate::copies;
use crate::error::Result;
use crate::ids::{digest, new_id};
use crate::projects::trunk::{self, Trunk};
use crate::projects::{inputs, settings};
use crate::reconciler::{cache_orders, tree_orders};
use crate::runtime::Progress;
use crate::store::{Chat, Project};
use crate::workers::{Job, Subject, Worker};

pub struct Fresh {
    app: App,
    chat: String,
    settings: Settings,
    job: Option<Job>,
    /// The `prepare` commands that the snapshot does not spare it.
    prepare: Vec<String>,
    owes_teardown: bool,
}

struct Place<'a> {
    app: &'a App,
    project: &'a Project,
    chat: &'a Chat,
    trunk: &'a Trunk,
    /// Empty on the trunk.
    copy_id: String,
}

impl Fresh {
    /// It has the files of `tree`, with its branch at `head`.
    pub async fn start(entry: &Entry, trunk: &Trunk, tree: &str, head: &str) -> Result<Self> {
        let Entry { app, project, chat, .. } = entry;
        Self::start_in(Place { app, project, chat, trunk, copy_id: new_id() }, tree, head).await
    }

    async fn start_in(Place { app, project, chat, trunk, copy_id }: Place<'_>, tree: &str, head: &str) -> Result<Self> {
        let repo = repo::open(app, &chat.id);
        let owner = app.store.user(&chat.owner_id).await?;
        let commit = repo.timeless_commit(tree, &[&trunk.commit, head]).await?;
        let settings = trunk.settings.for_chat(settings::at(app, &repo, project, &commit).await?);
        let needed = inputs::prepare_key(app, &repo, &commit, &settings).await?;
        let start = Checkpoint { commit, base: trunk.commit.clone(), extras: String::new() };
        trunk::share(app, project).await;
        let job = with_progress(app, &chat.id, async |progress| {
            let subject = Subject {
                project,
                chat: Some(&chat.id),
                image: settings.image.clone(),
                snapshot: copies::existing(app, project, trunk, progress).await?,
                tree: tree_orders(chat, project, &owner, start),
                services: link::Services {
                    env: settings::environment(&settings, &copy_id),
                    cache: cache_orders(&settings),
                    ..Default::default()
                },
            };
            Job::start(app, Some(subject), budget::admit(app, Claimant::Urgent, progress).await, progress).await
        });
        let job = job.await?;
        let is_prepared = copies::layers(&job.folder()).is_some_and(|layers| layers.prepared == needed);
        let prepare = if is_prepared { Vec::new() } else { settings.stages().0 };
        Ok(Self { app: app.clone(), chat: chat.id.clone(), settings, job: Some(job), prepare, owes_teardown: false })
    }

    pub fn worker(&self) -> &Arc<Worker> {
        self.job.as_ref().expect("taken only at its end").worker()
    }

    pub async fn prepare(&self) -> Result<Option<Failed>> {
        self.run(&self.prepare, self.settings.timeouts.setup).await
    }

    async fn run(&self, commands: &[String], limit: Duration) -> Result<Option<Failed>> {
        shown::run_each(&self.app, &self.chat, self.worker(), commands, limit).await
    }
}

/// A check that is dropped halfway may have made a database outside its container.
impl Drop for Fresh {
    fn drop(&mut self) {
        let Some(job) = self.job.take().filter(|_| self.owes_teardown) else { return };
        let (commands, limit) = (self.settings.teardown.clone(), self.settings.timeouts.setup);
        tokio::spawn(async move {
            for command in commands {
                let _ = job.run(&["/bin/sh", "-c", &command], limit, |_| ()).await;
            }
        });
    }
}

/// Runs the trunk's `check` on `candidate`. Returns its worker, if that has a cache to hand on.
pub async fn check(entry: &Entry, trunk: &Trunk, candidate: &str, ahead: u32) -> Result<Option<Job>, Failure> {
    let (Entry { app, project, .. }, repo) = (entry, entry.repo());
    // Read even with no check: settings that do not parse must not reach the trunk, where they stop every chat.
    let settings = trunk.settings.for_chat(settings::at(app, &repo, project, candidate).await?);
    let Some(check) = settings.check.clone() else { return Ok(None) };

    let tree = repo.tree_of(candidate).await?;
    let image = app.runtime.image_id(settings.image.as_deref(), &Progress::default()).await?;
    let (node, variables) = (&app.toolbox().await?.node_version, settings::environment(&settings, ""));
    let pass = digest(format!("{tree} {check:?} {:?} {image} {node} {variables:?}", settings.stages()));
    if app.store.has_passed(&project.id, &pass).await? {
        entry
            .log(Event::notice(format!("`{check}` has already passed on these very files in a fresh worker.")))
            .await?;
        return Ok(None);
    }

    entry.log(Event::LandingProgress { step: LandingStep::Checking, ahead }).await?;
    let mut fresh = Fresh::start(entry, trunk, &tree, candidate).await?;
    fresh.owes_teardown = true;
    let failed = match fresh.run(&[&fresh.prepare, settings.stages().1].concat(), settings.timeouts.setup).await? {
        None => fresh.run(&[check], settings.timeouts.check).await?,
        failed => failed,
    };
    fresh.run(&settings.teardown, settings.timeouts.setup).await?;
    fresh.owes_teardown = false;
    if let Some(Failed { command, log }) = failed {
        let reason = format!(
            "`{command}` failed on these changes combined with {}. Land again when that is fixed.",
            project.trunk
        );
        return Err(Failure { log: Some(log), ..Failure::new(Obstacle::Check, reason) });
    }
    app.store.add_pass(&project.id, &pass).await?;
    Ok(fresh.job.take().filter(|_| !settings.cache.paths.is_empty()))
}

/// What follows a landing, now that `commit` is the trunk's code. None of it can undo the landing.
pub async fn after_landing(app: App, chat: Chat, commit: String, checked_in: Option<Job>) {
    let follow_up = async {
        let project = app.store.project_of(&chat).await?;
        if let Some(job) = checked_in {
            copies::cache::keep(&app, &project.id, &job).await.context("The cache was not kept")?;
        }
        let _in_order = app.locks.lock("after landing", &project.id).await;
        let trunk = trunk::known(&app, &project).await?;
        if !trunk.settings.after_land.is_empty() {
            let place = Place { app: &app, project: &project, chat: &chat, trunk: &trunk, copy_id: String::new() };
            let fresh = Fresh::start_in(place, &repo::open(&app, &chat.id).tree_of(&commit).await?, &commit).await?;
            fresh
                .run(&[&fresh.prepare[..], &trunk.settings.after_land].concat(), trunk.settings.timeouts.setup)
                .await?;
        }
        Result::<_>::Ok(())
    };
    if let Err(error) = follow_up.await {
        let _ = app.log.append(&chat.id, Event::notice(error.to_string())).await;
    }
}
