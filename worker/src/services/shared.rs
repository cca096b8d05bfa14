//! Stands in for a server of the shared tier, on the port that the copy's own would have.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Result;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use toyon_proto::event::Event;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::{self, Outcome, read_frame};

use super::listener::Listener;
use super::{Status, report};
use crate::Worker;

pub async fn forward(worker: Arc<Worker>, server: link::Server, mut stopped: oneshot::Receiver<()>) {
    let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, server.port as u16)).await {
        Ok(listener) => listener,
        Err(error) => return report(&worker, &server, Status::Failed(format!("Its port is taken: {error}."), None)),
    };
    report(&worker, &server, Status::Ready(Listener::new(server.port, None)));
    // Dropped at the end, so that no kept-alive connection goes on reaching the trunk's code.
    let mut connections = JoinSet::new();
    let mut last_failure = String::new();
    loop {
        tokio::select! {
            _ = &mut stopped => return,
            client = crate::link::accept(&listener) => drop(connections.spawn(relay(worker.clone(), server.port, client))),
            Some(ended) = connections.join_next() => {
                if let Ok(Ok(Some(failure))) = ended && failure != last_failure {
                    worker.journal.record(Event::notice(format!("The shared server \"{}\" is not answering. {failure}", server.name)));
                    last_failure = failure;
                }
            }
        }
    }
}

/// Returns the reason if the shared server is not there.
async fn relay(worker: Arc<Worker>, port: u32, mut client: TcpStream) -> Result<Option<String>> {
    let mut server = worker.link.dial(Purpose::Shared(port)).await;
    let Outcome { error } = read_frame(&mut server).await?;
    if error.is_empty() {
        tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    }
    Ok(Some(error).filter(|error| !error.is_empty()))
}
