//! Chats that are nobody's: spares that wait to be claimed, and the one that runs a project's shared tier. They
//! start, sync, sleep and are archived as any chat is. This decides which should exist.

use std::collections::HashMap;

use anyhow::anyhow;
use std::time::{Duration, Instant};
use toyon_proto::event::{Event, Person, WorkerState};
use toyon_proto::settings::Source;

use crate::app::App;
use crate::budget::Claimant;
use crate::chats::{latest_checkpoint, repo};
use crate::error::{Error, Result};
use crate::events::Archive;
use crate::ids::{digest, new_id};
use crate::projects::trunk::{self, Trunk};
use crate::projects::{self, inputs};
use crate::store::{Chat, NewChat, Project, Role};
use crate::workers::Socket;
use crate::{agents, copies, reconciler};

/// A spare that failed, or had to make room, is not tried again sooner than this after its last start.
const BACK_OFF: Duration = Duration::from_mins(5);

/// What the passes over one project have done, by chat.
#[derive(Default)]
pub struct Notes {
    /// The commit that each was last asked to sync with.
    synced: HashMap<String, String>,
    started: HashMap<String, Instant>,
}

/// What cannot be changed in a copy that is already running.
async fn recipe(app: &App, project: &Project, trunk: &Trunk, role: Role) -> Result<String> {
    let prepare = inputs::prepare_key(app, &projects::mirror(app, project), &trunk.commit, &trunk.settings).await?;
    let cache = copies::cache::latest(app, &project.id).filter(|_| role == Role::Spare);
    let plugins: Vec<_> = agents::plugin_mounts(app).into_iter().map(|mount| mount.source).collect();
    let settings = &trunk.settings;
    // `setup` may have read anything, such as migrations, and runs only once in a copy.
    let set_up_from = (!settings.stages().1.is_empty()).then_some(&trunk.commit);
    Ok(digest(format!(
        "{:?} {prepare} {:?} {set_up_from:?} {:?} {cache:?} {plugins:?}",
        settings.image,
        settings.setup,
        settings.profile()
    )))
}

fn is_usable(chat: &Chat, recipe: &str) -> bool {
    chat.status.archive == Archive::No && chat.status.conflicts.is_empty() && chat.recipe.as_deref() == Some(recipe)
}

/// Makes `new` out of a spare. Returns its id, and the event that brings it up to the trunk if it is behind.
pub async fn claim(
    app: &App,
    project: &Project,
    trunk: &Trunk,
    new: &NewChat<'_>,
) -> Result<Option<(String, Option<Event>)>> {
    let recipe = recipe(app, project, trunk, Role::Spare).await?;
    let _only_one = app.locks.lock("standby", &project.id).await;
    let fits = |spare: &Chat| {
        let is_on_course = spare.status.sync.as_ref().is_none_or(|sync| sync.onto == trunk.commit);
        is_usable(spare, &recipe) && is_on_course && spare.status.worker != WorkerState::Failed
    };
    let claimant = Claimant::Person(new.owner_id.into());
    let spare = app.store.chats_in_role(&project.id, Role::Spare).await?.into_iter().find(fits);
    let Some(spare) = spare.filter(|_| !app.budget.is_at_limit(&claimant)) else {
        return Ok(None);
    };
    app.store.claim_spare(&NewChat { id: &spare.id, ..*new }).await?;
    app.workers.of_chat(&spare.id).inspect(|worker| worker.charge_to(claimant));
    let is_behind = spare.status.sync.is_none() && latest_checkpoint(&spare).base != trunk.commit;
    Ok(Some((spare.id, is_behind.then(|| Event::SyncRequested { onto: trunk.commit.clone() }))))
}

/// One pass over a project's standbys.
pub async fn tend(app: &App, project: &Project, trunk: &Trunk, Notes { synced, started }: &mut Notes) -> Result<()> {
    started.retain(|_, at| at.elapsed() < BACK_OFF);
    let has_shared_tier = trunk.settings.run.values().any(|run| run.from == Source::Trunk);
    let mut seen = Vec::new();
    for (role, wanted) in [(Role::Spare, usize::from(app.config.spares)), (Role::Shared, usize::from(has_shared_tier))]
    {
        let recipe = recipe(app, project, trunk, role).await?;
        let _only_one = app.locks.lock("standby", &project.id).await;
        let mut kept = 0;
        for chat in app.store.chats_in_role(&project.id, role).await? {
            let is_behind = latest_checkpoint(&chat).base != trunk.commit && chat.status.sync.is_none();
            let (has_failed, is_resting) = (chat.status.worker == WorkerState::Failed, started.contains_key(&chat.id));
            let is_stuck = (has_failed && (is_behind || !is_resting))
                || (is_behind && synced.get(&chat.id) == Some(&trunk.commit));
            if kept == wanted || is_stuck || !is_usable(&chat, &recipe) {
                retire(app, &chat).await?;
                continue;
            }
            kept += 1;
            if is_behind && chat.status.worker == WorkerState::Ready {
                app.log.append(&chat.id, Event::SyncRequested { onto: trunk.commit.clone() }).await?;
                synced.insert(chat.id.clone(), trunk.commit.clone());
            } else if role == Role::Spare && !chat.status.has_worker() && !is_resting && app.budget.has_room_to_spare()
            {
                started.insert(chat.id.clone(), Instant::now());
                app.reconciler.wake_soon(&chat.id);
            }
            seen.push(chat.id);
        }
        if kept < wanted && app.budget.has_room_to_spare() {
            let id = create(app, project, trunk, role, &recipe).await?;
            app.reconciler.wake_soon(&id);
            started.insert(id, Instant::now());
        }
    }
    synced.retain(|chat, _| seen.contains(chat));
    Ok(())
}

async fn create(app: &App, project: &Project, trunk: &Trunk, role: Role, recipe: &str) -> Result<String> {
    let (id, agent) = (new_id(), app.store.latest_agent(&project.id).await?);
    repo::create(app, &id, &project.id)?;
    let chat = NewChat {
        id: &id,
        role,
        recipe: Some(recipe),
        profile: None,
        project_id: &project.id,
        owner_id: &app.owner_id,
        private: false,
        request: None,
        title: "",
        agent: &agent.map_or_else(|| agents::default_for(app, &app.owner_id), Ok).unwrap_or_default(),
        base: &trunk.commit,
        branch: None,
    };
    app.store.add_chat(&chat).await?;
    Ok(id)
}

/// Through archiving, so that its `teardown` runs.
async fn retire(app: &App, chat: &Chat) -> Result<()> {
    match chat.status.archive {
        Archive::No => {
            app.log.append(&chat.id, Event::ArchiveRequested { by: Person::toyon() }).await?;
        }
        Archive::Requested => {}
        Archive::Done => {
            copies::discard(app, &app.home.chat_repo(&chat.id))?;
            app.store.remove_standby(&chat.id).await?;
        }
    }
    Ok(())
}

/// A connection from `chat` to a server of its project's shared tier, which is started and synced if need be.
pub async fn connect_shared(app: &App, chat: &str, port: u32) -> Result<Socket> {
    let project = app.store.project_of(&app.store.known_chat(chat).await?).await?;
    let trunk = trunk::known(app, &project).await?;
    if !trunk.settings.all_servers().any(|(own, _, run)| u32::from(own) == port && run.from == Source::Trunk) {
        return Err(anyhow!("The trunk no longer has it.").into());
    }
    let recipe = recipe(app, &project, &trunk, Role::Shared).await?;
    let id = {
        let _only_one = app.locks.lock("standby", &project.id).await;
        match app
            .store
            .chats_in_role(&project.id, Role::Shared)
            .await?
            .into_iter()
            .find(|chat| is_usable(chat, &recipe))
        {
            Some(shared) => shared.id,
            None => create(app, &project, &trunk, Role::Shared, &recipe).await?,
        }
    };
    let worker = reconciler::wake(app, &id).await?;
    if latest_checkpoint(&reconciler::catch_up(app, &id).await?).base != trunk.commit {
        // A refusal means that somebody else has just asked.
        if let Err(error @ Error::Internal(_)) = app.log.append(&id, Event::SyncRequested { onto: trunk.commit }).await
        {
            return Err(error);
        }
        reconciler::catch_up(app, &id).await?;
    }
    reconciler::use_servers(app, &worker).await;
    Ok(worker.connect(port).await?)
}
