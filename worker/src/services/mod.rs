//! The project's own commands: `setup` once, then the dev servers.

mod listener;
mod server;
mod setup;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::net::TcpStream;
use tokio::sync::{Notify, watch};
use toyon_proto::event::{Event, ServerState};
use toyon_proto::layout::FIRST_SERVER_PORT;
use toyon_proto::link::{self, Desired};

use self::listener::Listener;
use self::server::{Plan, Server};
use crate::Worker;

#[derive(Default)]
pub struct Services {
    /// The orders that setup last finished for, well or badly.
    settled: watch::Sender<Option<link::Services>>,
    /// Where each server is, or why it is not there. One that is starting has no entry.
    servers: watch::Sender<HashMap<String, Result<Listener, String>>>,
    retry: Notify,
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

    pub async fn connect(&self, name: &str) -> Result<TcpStream> {
        let mut servers = self.servers.subscribe();
        let connect = async {
            loop {
                let found = servers.wait_for(|servers| servers.contains_key(name)).await?[name].clone();
                match found {
                    Err(reason) => bail!(reason),
                    Ok(listener) => match listener.connect(true).await {
                        Some(stream) => return Ok(stream),
                        // It may be restarting itself.
                        None => tokio::time::sleep(Duration::from_millis(100)).await,
                    },
                }
            }
        };
        tokio::time::timeout(Duration::from_secs(60), connect)
            .await
            .unwrap_or_else(|_| bail!("{name} is not listening"))
    }
}

pub async fn supervise(worker: &Arc<Worker>) -> Result<()> {
    let mut desired = worker.desired.subscribe();
    let mut running: HashMap<String, Server> = HashMap::new();
    let mut ports = Vec::new();
    loop {
        let orders = desired.borrow_and_update().services.clone();
        let wanted = orders.clone().unwrap_or_default();
        let mut changed = std::pin::pin!(async {
            let _ = desired.wait_for(|desired| desired.services != orders).await;
        });

        let mut set_up = true;
        if setup::is_needed(&wanted) {
            stop_unless(worker, &mut running, |_| false).await;
            worker.services.servers.send_modify(HashMap::clear);
            set_up = setup::run(worker, &wanted).await;
        }
        worker.services.settled.send_replace(orders.clone());

        let plans = plan(&wanted, &mut ports);
        stop_unless(worker, &mut running, |server| server.is_alive() && plans.contains(&server.plan)).await;
        for plan in plans {
            if set_up {
                running.entry(plan.server.name.clone()).or_insert_with(|| Server::start(worker.clone(), plan));
            } else {
                report(worker, &plan.server.name, Status::Failed("Setup failed, so it was not started.".into(), None));
            }
        }

        tokio::select! {
            () = &mut changed => {}
            () = worker.services.retry.notified() => {}
        }
    }
}

/// `ports` remembers names, so that a server keeps its port when others come and go.
fn plan(wanted: &link::Services, ports: &mut Vec<String>) -> Vec<Plan> {
    let mut port_of = |name: &String| {
        let index = ports.iter().position(|known| known == name).unwrap_or_else(|| {
            ports.push(name.clone());
            ports.len() - 1
        });
        FIRST_SERVER_PORT + index as u16
    };
    let mut env = BTreeMap::new();
    for server in &wanted.servers {
        let variable = server.name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        env.insert(format!("{variable}_URL"), format!("http://localhost:{}", port_of(&server.name)));
    }
    env.extend(wanted.env.clone());
    let plan = |server: &link::Server| Plan { port: port_of(&server.name), server: server.clone(), env: env.clone() };
    wanted.servers.iter().map(plan).collect()
}

async fn stop_unless(worker: &Worker, running: &mut HashMap<String, Server>, keep: impl Fn(&Server) -> bool) {
    let unwanted: Vec<_> = running.extract_if(|_, server| !keep(server)).collect();
    for (name, server) in unwanted {
        server.stop().await;
        report(worker, &name, Status::Stopped);
    }
}

enum Status {
    Starting,
    Ready(Listener),
    /// The reason, and the end of the log.
    Failed(String, Option<String>),
    Stopped,
}

fn report(worker: &Worker, name: &str, status: Status) {
    let (state, found, log) = match status {
        Status::Starting => (ServerState::Starting, None, None),
        Status::Ready(listener) => (ServerState::Ready, Some(Ok(listener)), None),
        Status::Failed(reason, log) => (ServerState::Failed, Some(Err(reason)), log),
        Status::Stopped => (ServerState::Stopped, None, None),
    };
    let reason = found.clone().and_then(Result::err);
    worker.journal.record(Event::Server { name: name.into(), state, reason, log });
    worker.services.servers.send_modify(|servers| {
        servers.remove(name);
        servers.extend(found.map(|found| (name.to_owned(), found)));
    });
}
