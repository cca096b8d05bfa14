//! Turns a chat's status into what its worker should be doing.

use toyon_proto::api::User;
use toyon_proto::event::{Event, Mode};
use toyon_proto::link::{self, Desired};
use toyon_proto::settings::Settings;

use crate::agents::{self, Agent};
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::{Chat, Project};
use crate::workers::Worker;
use crate::{auth, chats, projects};

pub fn branch_name(chat: &str) -> String {
    format!("toyon/{chat}")
}

pub fn tree_orders(chat: &Chat, project: &Project, author: &User, start: link::Checkpoint) -> link::Tree {
    let author = auth::git_identity(author);
    link::Tree {
        start: Some(start),
        generation: chat.status.generation,
        branch: branch_name(&chat.id),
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
    let mut notices = Vec::new();
    let services = match projects::settings::of_chat(app, &project, chat, &mut notices).await {
        Ok(settings) => Some(services(chat, &settings)),
        Err(Error::Invalid(problem)) => {
            notices.push(problem);
            match previous.services {
                Some(services) => Some(services),
                None => projects::trunk::known(app, &project).await.ok().map(|trunk| services(chat, &trunk.settings)),
            }
        }
        Err(other) => return Err(other),
    };
    let agent = agents::find(app, &chat.agent).inspect_err(|error| notices.push(error.to_string())).ok();
    for notice in notices.into_iter().filter(|notice| worker.is_news(notice)) {
        app.log.append(&chat.id, Event::notice(notice)).await?;
    }

    let owner = app.store.user(&chat.owner_id).await?.ok_or(sqlx::Error::RowNotFound)?;
    let latest = chats::latest_checkpoint(chat);
    let start =
        link::Checkpoint { commit: latest.commit, base: latest.base, extras: latest.extras.unwrap_or_default() };
    let conversation = agent.as_ref().map(Agent::conversation).unwrap_or_default();
    let sync = chat.status.sync.clone();
    worker.order(Desired {
        tree: Some(link::Tree { conversation, ..tree_orders(chat, &project, &owner, start) }),
        turn: turn(app, chat, agent.as_ref(), stop_turn).await?,
        agent: agent.filter(|agent| agent.is_installed(app)).map(|agent| agent.orders()).or(previous.agent),
        sync: sync.map(|sync| link::Sync { id: sync.seq, onto: sync.onto, landed: sync.landed.unwrap_or_default() }),
        services,
    });
    Ok(())
}

fn services(chat: &Chat, settings: &Settings) -> link::Services {
    let server = |(name, run): (&String, &toyon_proto::settings::Run)| link::Server {
        name: name.clone(),
        command: run.cmd.clone(),
        must_listen: settings.preview_server() == Some(name),
    };
    link::Services {
        setup: settings.prepare.iter().chain(&settings.setup).cloned().collect(),
        setup_timeout_ms: settings.timeouts.setup.as_millis() as u64,
        servers: settings.servers().map(server).collect(),
        env: projects::settings::environment(settings, &chat.id),
    }
}

async fn turn(app: &App, chat: &Chat, agent: Option<&Agent>, stop: bool) -> Result<Option<link::Turn>> {
    let Some(turn) = &chat.status.turn else { return Ok(None) };
    let (text, mode) = chats::message(app, &chat.id, &turn.message).await?;
    let agent_mode = agent.and_then(|agent| agent.mode_name(mode).ok());
    Ok(Some(link::Turn {
        number: chat.status.turns,
        text,
        ask: mode == Mode::Ask,
        // A mode that the agent has lost since the message was sent must not be widened.
        stopping: turn.stopping || stop || (agent_mode.is_none() && mode != Mode::Auto),
        agent_mode: agent_mode.unwrap_or_default().into(),
        answers: turn.cards.iter().filter_map(|card| Some((card.id.clone(), card.answer.clone()?))).collect(),
    }))
}
