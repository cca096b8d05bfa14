//! Runs the trunk's `check` on a candidate, in a worker that the chat has never touched.

use anyhow::Context;
use toyon_proto::event::Event;
use toyon_proto::link::{self, Checkpoint};
use toyon_proto::settings::Settings;

use crate::app::App;
use crate::budget::{self, Claimant};
use crate::chats::{repo, run_shown, with_progress};
use crate::copies;
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::projects::trunk::Trunk;
use crate::projects::{inputs, settings};
use crate::reconciler::{cache_orders, tree_orders};
use crate::store::{Chat, Project};
use crate::workers::{Job, Subject};

/// A candidate that may land.
pub struct Passed {
    settings: Settings,
    /// The check's worker, if it has a cache to hand on.
    job: Option<Job>,
}

pub async fn run(app: &App, chat: &Chat, project: &Project, trunk: &Trunk, candidate: &str) -> Result<Passed> {
    // Read even with no check: settings that do not parse must not reach the trunk, where they stop every chat.
    let settings = trunk.settings.for_chat(settings::at(app, &repo::open(app, &chat.id), project, candidate).await?);
    let Some(check) = settings.check.clone() else { return Ok(Passed { settings, job: None }) };

    let (job, prepare) = start_job(app, chat, project, trunk, candidate, &settings, &new_id()).await?;
    let run = async |commands, limit| {
        Ok::<_, Error>(run_shown(app, &chat.id, job.worker(), commands, limit).await?.map(String::from))
    };
    let (setup, check) = ([&prepare, settings.stages().1].concat(), [check]);
    let failed = match run(&setup, settings.timeouts.setup).await? {
        None => run(&check, settings.timeouts.check).await?,
        failed => failed,
    };
    run(&settings.teardown, settings.timeouts.setup).await?;
    match failed {
        None => Ok(Passed { job: Some(job).filter(|_| !settings.cache.paths.is_empty()), settings }),
        Some(command) => Err(Error::Conflict(format!(
            "`{command}` failed on these changes combined with {}. Have the agent fix that, then land again.",
            project.trunk
        ))),
    }
}

/// What follows a landing, now that `commit` is the trunk's code. None of it can undo the landing.
pub async fn after_landing(app: App, chat: Chat, project: Project, trunk: Trunk, commit: String, passed: Passed) {
    let Passed { settings, job } = passed;
    let follow_up = async {
        if let Some(job) = job {
            copies::cache::keep(&app, &project.id, &job).await.context("The cache was not kept")?;
        }
        if !settings.after_land.is_empty() {
            let (job, prepare) = start_job(&app, &chat, &project, &trunk, &commit, &settings, "").await?;
            run_shown(&app, &chat.id, job.worker(), &[prepare, settings.after_land].concat(), settings.timeouts.setup)
                .await?;
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = follow_up.await {
        let _ = app.log.append(&chat.id, Event::notice(error.to_string())).await;
    }
}

/// Returns a worker at `commit`, and the `prepare` commands that the snapshot does not spare it.
async fn start_job(
    app: &App,
    chat: &Chat,
    project: &Project,
    trunk: &Trunk,
    commit: &str,
    settings: &Settings,
    copy_id: &str,
) -> Result<(Job, Vec<String>)> {
    let repo = repo::open(app, &chat.id);
    let owner = app.store.user(&chat.owner_id).await?.context("an unknown user")?;
    let start = Checkpoint {
        commit: repo.timeless_commit(&repo.tree_of(commit).await?, &[&trunk.commit, commit]).await?,
        base: trunk.commit.clone(),
        extras: String::new(),
    };
    let job = with_progress(app, &chat.id, async |progress| {
        let subject = Subject {
            project,
            chat: Some(&chat.id),
            image: settings.image.clone(),
            snapshot: copies::existing(app, project, trunk, progress).await?,
            tree: tree_orders(chat, project, &owner, start),
            services: link::Services {
                env: settings::environment(settings, copy_id),
                cache: cache_orders(settings),
                ..Default::default()
            },
        };
        Job::start(app, Some(subject), budget::admit(app, Claimant::Urgent, progress).await, progress).await
    });
    let job = job.await?;
    let needed = inputs::prepare_key(app, &repo, commit, settings).await?;
    let is_prepared = copies::layers(&job.folder()).is_some_and(|layers| layers.prepared == needed);
    Ok((job, if is_prepared { Vec::new() } else { settings.stages().0 }))
}
