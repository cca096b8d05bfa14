//! The gRPC stream: journal entries in, orders out.

use std::sync::Arc;

use futures::stream::BoxStream;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::service::TowerToHyperService;
use tokio::net::UnixStream;
use tokio::sync::mpsc;
use tonic::{Request, Response, Status, Streaming};
use toyon_proto::event::{Event, MAX_EVENT_BYTES};
use toyon_proto::link::link_server::{Link, LinkServer};
use toyon_proto::link::order::Kind;
use toyon_proto::link::{self, Entries, Order};

use super::Worker;
use crate::app::App;

/// `worker` is absent for an unknown token, whose holder is told so.
pub async fn serve(app: App, worker: Option<Arc<Worker>>, stream: UnixStream) -> anyhow::Result<()> {
    let service = TowerToHyperService::new(LinkServer::new(Control { app, worker }));
    let mut server = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
    Ok(server.max_concurrent_streams(1).serve_connection(TokioIo::new(stream), service).await?)
}

struct Control {
    app: App,
    worker: Option<Arc<Worker>>,
}

#[tonic::async_trait]
impl Link for Control {
    type AttachStream = BoxStream<'static, Result<Order, Status>>;

    async fn attach(&self, request: Request<Streaming<Entries>>) -> Result<Response<Self::AttachStream>, Status> {
        let worker = self.worker.clone().ok_or_else(|| Status::unauthenticated("this worker is not wanted"))?;
        let (attachment, mut requests) = Attachment::new(self.app.clone(), worker);
        let mut journal = request.into_inner();
        let mut desired = attachment.worker.desired.subscribe();
        desired.mark_changed();
        Ok(Response::new(Box::pin(async_stream::stream! {
            loop {
                let kind = tokio::select! {
                    // A request may depend on the orders before it.
                    biased;
                    _ = desired.changed() => match desired.borrow_and_update().clone() {
                        Some(desired) => Kind::Desired(desired),
                        None => continue,
                    },
                    request = requests.recv() => match request {
                        Some(request) => Kind::Request(request),
                        None => break,
                    },
                    entries = journal.message() => match attachment.store(entries).await {
                        Some(index) => Kind::Ack(index),
                        None => break,
                    },
                };
                yield Ok(Order { kind: Some(kind) });
            }
        })))
    }
}

/// Marks the worker as attached for as long as it lives.
struct Attachment {
    app: App,
    worker: Arc<Worker>,
    requests: mpsc::WeakSender<link::Request>,
}

impl Attachment {
    fn new(app: App, worker: Arc<Worker>) -> (Self, mpsc::Receiver<link::Request>) {
        let (sender, receiver) = mpsc::channel(64);
        let requests = sender.downgrade();
        worker.has_attached.store(true, std::sync::atomic::Ordering::Relaxed);
        worker.requests.send_replace(Some(sender));
        (Self { app, worker, requests }, receiver)
    }

    /// Returns the entry to acknowledge, or nothing to hang up. The worker then dials again and repeats itself.
    async fn store(&self, entries: Result<Option<Entries>, Status>) -> Option<u64> {
        let Entries { first, events } = entries.ok()??;
        let Some(chat) = self.worker.chat() else {
            return first.checked_add(events.len() as u64)?.checked_sub(1);
        };
        let events = events.iter().map(|json| {
            let event = (json.len() <= MAX_EVENT_BYTES).then(|| serde_json::from_str(json).ok()).flatten();
            event
                .filter(Event::may_come_from_worker)
                .unwrap_or_else(|| Event::notice("The worker sent an event that was refused."))
        });
        let stored = self.app.log.append_journal(chat, &self.worker.id, first, events.collect()).await;
        stored.inspect_err(|error| tracing::warn!(chat, "a worker's events were not stored: {error}")).ok()
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        let own = self.requests.upgrade();
        let is_own = |current: &mut mpsc::Sender<_>| own.as_ref().is_some_and(|own| own.same_channel(current));
        self.worker.requests.send_if_modified(|current| current.take_if(is_own).is_some());
        if let Some(chat) = self.worker.chat() {
            self.app.reconciler.nudge(chat);
        }
    }
}
