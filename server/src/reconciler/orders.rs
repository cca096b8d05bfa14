//! Turns a chat's status into what its worker should be doing.

use toyon_proto::api::User;
use toyon_proto::event::Event;
use toyon_proto::link::{self, Desired};
use toyon_proto::settings::{Cache, Settings, Source};

use crate::agents::{self, Agent};
use crate::app::App;
use crate::budget::Claimant;
use crate::error::{Error, Result};
use crate::events::Archive;
use crate::projects::inputs;
use crate::store::{Chat, Project, Role};
use crate::workers::Worker;
use crate::{auth, chats, copies, projects};

pub fn tree_orders(chat: &Chat, project: &Project, author: &User, start: link::Checkpoint) -> link::Tree {
    let author = auth::git_identity(author);
    link::Tree {
        start: Some(start),
        generation: chat.status.generation,
        branch: chat.branch.clone(),
        trunk: project.trunk.clone(),
        author_name: author.name,
        author_email: author.email,
        conversation: Vec::new(),
    }
}

/// A settings file that has become unreadable leaves the previous orders in force.
pub async fn send(app: &App, chat: &Chat, worker: &Worker, stop_turn: bool) -> Result<()> {
    let previous = worker.read_orders(Desired::clone).unwrap_or_default();
    let project = app.store.project_of(chat).await?;
    // A sync needs the new trunk's submodules and LFS files. Otherwise a slow fetch must not hold up the orders.
    let mut notices = match chat.status.sync.is_some() || previous.tree.is_none() {
        true => projects::trunk::share(app, &project).await,
        false => Vec::new(),
    };
    let settings = match projects::settings::of_chat(app, &project, chat, &mut notices).await {
        Ok(settings) => Some(settings),
        Err(Error::Invalid(problem)) => {
            notices.push(problem);
            projects::trunk::known(app, &project)
                .await
                .ok()
                .filter(|_| previous.services.is_none())
                .map(|trunk| trunk.settings)
        }
        Err(other) => return Err(other),
    };
    let mut services = match settings {
        Some(settings) => services(app, chat, &settings).await?,
        None => previous.services.unwrap_or_default(),
    };
    services.dozing = worker.unused_for() >= app.config.sleep_after || chat.status.archive != Archive::No;
    let agent = agents::find(app, &chat.agent)
        .inspect_err(|error| notices.extend((chat.role == Role::Chat).then(|| error.to_string())))
        .ok();
    for notice in notices.into_iter().filter(|notice| worker.is_news(notice)) {
        app.log.append(&chat.id, Event::notice(notice)).await?;
    }

    let owner = app.store.user(&chat.owner_id).await?;
    let latest = chats::latest_checkpoint(chat);
    let start =
        link::Checkpoint { commit: latest.commit, base: latest.base, extras: latest.extras.unwrap_or_default() };
    let conversation = agent.as_ref().map(Agent::conversation).unwrap_or_default();
    let (sync, mode) = (chat.status.sync.clone(), chat.status.turn.as_ref().map_or(chat.status.mode, |turn| turn.mode));
    worker.order(Desired {
        tree: Some(link::Tree { conversation, ..tree_orders(chat, &project, &owner, start) }),
        turn: super::turn::orders(app, chat, &project, agent.as_ref(), &services, stop_turn).await?,
        agent: agent
            .filter(|agent| agent.is_installed(app))
            .map(|agent| agent.orders(app, chat, mode))
            .or(previous.agent),
        sync: sync.map(|sync| link::Sync { id: sync.seq, onto: sync.onto, landed: sync.landed.unwrap_or_default() }),
        shell: chat.status.shell.clone().map(|shell| link::Shell {
            id: shell.seq,
            command: shell.command,
            stopping: shell.stopping || stop_turn,
        }),
        services: Some(services),
        warm_agent: chat.role == Role::Spare,
    });
    worker.charge_to(claimant(chat));
    Ok(())
}

pub fn claimant(chat: &Chat) -> Claimant {
    match chat.role {
        Role::Chat => Claimant::Person(chat.owner_id.clone()),
        Role::Spare => Claimant::Nobody,
        Role::Shared => Claimant::Urgent,
    }
}

pub fn cache_orders(settings: &Settings) -> Option<link::Cache> {
    let Cache { paths, key, tools } = settings.cache.clone();
    (!paths.is_empty()).then_some(link::Cache { paths, key, tools })
}

async fn services(app: &App, chat: &Chat, settings: &Settings) -> Result<link::Services> {
    let (repo, checkpoint) = (chats::repo::open(app, &chat.id), chats::settled_checkpoint(chat));
    let is_catching_up = chat.status.turns == 0 && chat.status.sync.is_some();
    let is_shared_tier = chat.role == Role::Shared;
    let wanted: Vec<_> = match is_shared_tier {
        true => settings.all_servers().filter(|(.., run)| run.from == Source::Trunk).collect(),
        false => settings.servers().collect(),
    };
    let mut servers = Vec::new();
    for (port, name, run) in wanted {
        let shown = !is_shared_tier && settings.preview_server() == Some(name);
        let mut server = link::Server {
            name: name.clone(),
            command: run.cmd.clone(),
            port: port.into(),
            shown,
            ..Default::default()
        };
        // A server need not watch its files, so a spare's restart with the trunk, up to the commit it is claimed at.
        server.revision.clone_from(if chat.role == Role::Spare || is_catching_up {
            &checkpoint.base
        } else {
            &chat.base
        });
        if run.from == Source::Trunk {
            // Such a command is not expected to watch its files, so it restarts when they change.
            let revision = |commit| inputs::revision(app, &repo, commit, &run.paths);
            let (now, on_trunk) = (revision(&checkpoint.commit).await?, revision(&checkpoint.base).await?);
            server.shared = !is_shared_tier && (run.paths.is_empty() || now == on_trunk);
            server.revision = if server.shared { String::new() } else { now };
        }
        servers.push(server);
    }
    let (prepare, setup) = settings.stages();
    Ok(link::Services {
        prepare,
        prepare_key: inputs::prepare_key(app, &repo, &checkpoint.commit, settings).await?,
        snapshot_key: copies::layers(&app.home.copy(&chat.id)).unwrap_or_default().prepared,
        setup: setup.into(),
        setup_timeout_ms: settings.timeouts.setup.as_millis() as u64,
        servers,
        dozing: false,
        env: projects::settings::environment(settings, if is_shared_tier { "" } else { &chat.id }),
        cache: cache_orders(settings),
    })
}
