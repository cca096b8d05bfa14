//! The project's own commands: `setup` once, then the dev servers.

mod cache;
mod listener;
mod server;
mod setup;
mod shared;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::FutureExt;
use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use toyon_proto::event::{Event, ServerState};
use toyon_proto::link::{self, Desired};

pub use self::cache::keep as keep_cache;
use self::listener::Listener;
use self::server::{Plan, Server};
use crate::Worker;

/// How long a connection waits for a server that is starting.
const PATIENCE: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Services {
    /// The orders that setup last finished for, well or badly.
    settled: watch::Sender<Option<link::Services>>,
    /// By assigned port: where each server is, or why it is not there. One that is starting has no entry.
    servers: watch::Sender<HashMap<u32, Result<Listener, String>>>,
    retry: Notify,
    restart: Notify,
}

impl Services {
    /// Waits until setup has had its turn.
    pub async fn set_up(&self, desired: &watch::Sender<Desired>) {
        let _ = self.settled.subscribe().wait_for(|settled| *settled == desired.borrow().services).await;
    }

    /// Gives whatever failed another go, because the files changed.
    pub fn retry(&self) {
        self.retry.notify_one();
    }

    /// Stops and starts the servers that are running, too.
    pub fn restart(&self) {
        self.restart.notify_one();
    }

    /// `port` is one that a server was assigned, or any other that one listens on.
    pub async fn connect(&self, desired: &watch::Sender<Desired>, port: u32) -> Result<TcpStream> {
        let is_assigned =
            desired.borrow().services.iter().flat_map(|wanted| &wanted.servers).any(|server| server.port == port);
        if !is_assigned {
            let listeners: Vec<_> = self.servers.borrow().values().flatten().cloned().collect();
            let Some(address) =
                listeners.iter().flat_map(Listener::addresses).find(|address| u32::from(address.port()) == port)
            else {
                bail!("No `run` command listens on port {port}.");
            };
            return Ok(listener::connect(&[address]).await?);
        }
        self.set_up(desired).await;
        let mut servers = self.servers.subscribe();
        // It may be restarting itself.
        for _ in 0..100 {
            let found = tokio::time::timeout(PATIENCE, servers.wait_for(|servers| servers.contains_key(&port)))
                .await??[&port]
                .clone();
            match found.map_err(anyhow::Error::msg)?.connect(true).await {
                Some(stream) => return Ok(stream),
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
        bail!("It has stopped listening.")
    }
}

pub async fn supervise(worker: &Arc<Worker>) -> Result<()> {
    let mut desired = worker.desired.subscribe();
    let mut running: HashMap<String, Server> = HashMap::new();
    loop {
        let orders = desired.borrow_and_update().services.clone();
        let wanted = orders.clone().unwrap_or_default();
        let mut set_up = true;
        if setup::is_needed(&wanted) {
            stop_unless(worker, &mut running, |_| false).await;
            worker.services.servers.send_modify(HashMap::clear);
            set_up = setup::run(worker, &wanted).await;
        }

        let plans = plan(&wanted);
        stop_unless(worker, &mut running, |server| server.is_alive() && plans.contains(&server.plan)).await;
        for plan in plans {
            if set_up {
                running.entry(plan.server.name.clone()).or_insert_with(|| Server::start(worker.clone(), plan));
            } else {
                report(worker, &plan.server, Status::Failed("Setup failed, so it was not started.".into(), None));
            }
        }
        worker.services.settled.send_replace(orders.clone());

        tokio::select! {
            _ = desired.wait_for(|desired| desired.services != orders).map(drop) => {}
            () = worker.services.retry.notified() => {}
            () = worker.services.restart.notified() => stop_unless(worker, &mut running, |_| false).await,
        }
    }
}

fn plan(wanted: &link::Services) -> Vec<Plan> {
    let plan = |server: &link::Server| {
        let mut env = BTreeMap::new();
        for other in wanted.servers.iter().filter(|other| other.name != server.name) {
            let variable = other.name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_") + "_URL";
            let url = format!("http://localhost:{}", other.port);
            env.extend([(format!("VITE_{variable}"), url.clone()), (variable, url)]);
        }
        env.extend(wanted.env.clone());
        Plan { server: server.clone(), env }
    };
    wanted.servers.iter().filter(|_| !wanted.dozing).map(plan).collect()
}

async fn stop_unless(worker: &Worker, running: &mut HashMap<String, Server>, keep: impl Fn(&Server) -> bool) {
    let stop = async |(_, server): (String, Server)| {
        let stopped = server.plan.server.clone();
        // From now on, connections wait for its successor.
        worker.services.servers.send_modify(|servers| drop(servers.remove(&stopped.port)));
        server.stop().await;
        report(worker, &stopped, Status::Stopped);
    };
    let unwanted: Vec<_> = running.extract_if(|_, server| !keep(server)).collect();
    futures::future::join_all(unwanted.into_iter().map(stop)).await;
}

enum Status {
    Starting,
    Ready(Listener),
    /// The reason, and the end of the log.
    Failed(String, Option<String>),
    Stopped,
}

fn report(worker: &Worker, server: &link::Server, status: Status) {
    let (state, found, reason, log) = match status {
        Status::Starting => (ServerState::Starting, None, None, None),
        Status::Ready(listener) => (ServerState::Ready, Some(Ok(listener)), None, None),
        Status::Failed(reason, log) => {
            let whole = format!("{reason}\n{}", log.as_deref().unwrap_or_default());
            (ServerState::Failed, Some(Err(whole)), Some(reason), log)
        }
        Status::Stopped => (ServerState::Stopped, None, None, None),
    };
    worker.journal.record(Event::Server { name: server.name.clone(), state, reason, log });
    worker.services.servers.send_modify(|servers| {
        servers.remove(&server.port);
        servers.extend(found.map(|found| (server.port, found)));
    });
}
