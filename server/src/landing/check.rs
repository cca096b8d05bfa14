//! Runs the trunk's `check` on a candidate, in a worker that the chat has never touched.

use anyhow::Context;
use toyon_proto::event::{CommandState, Event};
use toyon_proto::link::Checkpoint;

use crate::app::App;
use crate::chats::{repo, with_progress};
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::projects::settings;
use crate::projects::trunk::Trunk;
use crate::reconciler::tree_orders;
use crate::store::{Chat, Project};
use crate::workers::{Job, Subject};

pub async fn run(app: &App, chat: &Chat, project: &Project, trunk: &Trunk, candidate: &str) -> Result<()> {
    let repo = repo::open(app, &chat.id);
    // Read even with no check: settings that do not parse must not reach the trunk, where they stop every chat.
    let settings = trunk.settings.for_chat(settings::at(&repo, project, candidate).await?);
    let Some(check) = &settings.check else { return Ok(()) };

    let owner = app.store.user(&chat.owner_id).await?.context("an unknown user")?;
    let commit = repo.timeless_commit(&repo.tree_of(candidate).await?, &[&trunk.commit, candidate]).await?;
    let subject = Subject {
        project: &project.id,
        chat: &chat.id,
        image: settings.image.clone(),
        tree: tree_orders(
            chat,
            project,
            &owner,
            Checkpoint { commit, base: trunk.commit.clone(), extras: String::new() },
        ),
        env: settings::environment(&settings, &new_id()),
    };
    let job = with_progress(app, &chat.id, async |progress| Job::start(app, Some(subject), progress).await).await?;

    let setup = settings.prepare.iter().chain(&settings.setup).map(|command| (command, settings.timeouts.setup));
    for (command, limit) in setup.chain([(check, settings.timeouts.check)]) {
        let record = |state, log| app.log.append(&chat.id, Event::Command { command: command.clone(), state, log });
        record(CommandState::Running, None).await?;
        let finished = job.run(&["/bin/sh", "-c", command], limit, |_| ()).await;
        let (code, log) = finished.unwrap_or_else(|error| (1, format!("{error:#}")));
        record(if code == 0 { CommandState::Passed } else { CommandState::Failed }, Some(log)).await?;
        if code != 0 {
            let trunk = &project.trunk;
            return Err(Error::Conflict(format!(
                "`{command}` failed on these changes combined with {trunk}. Have the agent fix that, then land again."
            )));
        }
    }
    Ok(())
}
