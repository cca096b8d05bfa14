use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::net::UnixStream;
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use toyon_proto::link::{Answer, Desired, Empty, Request, request};
use toyon_proto::text::clip;

use crate::budget::{Claimant, Place};
use crate::runtime::Runtime;

const ATTACH_DEADLINE: Duration = Duration::from_mins(1);
const MAX_CONNECTIONS: usize = 512;
const MAX_HEAVY_CONNECTIONS: usize = 24;
const MAX_NOTICES: usize = 100;

/// What a worker's token opens.
pub enum Duty {
    Chat {
        id: String,
        generation: u64,
    },
    /// No log and no models. It may read one chat's commits.
    Job {
        reads: Option<String>,
    },
}

pub struct Worker {
    pub id: String,
    pub duty: Duty,
    pub project: Option<String>,
    outbound: Mutex<CancellationToken>,
    pub(super) token_hash: String,
    /// Nothing is sent until this is set: an empty order would stop what a worker is doing.
    pub(super) desired: watch::Sender<Option<Desired>>,
    /// Present while it is attached.
    pub(super) requests: watch::Sender<Option<mpsc::Sender<Request>>>,
    pub(super) dismissed: CancellationToken,
    awaited: Mutex<HashMap<u64, oneshot::Sender<Result<UnixStream, String>>>>,
    next_request: AtomicU64,
    last_used: Mutex<Instant>,
    pub(super) commands_running: AtomicUsize,
    noticed: Mutex<HashSet<String>>,
    pub(super) place: Mutex<Option<Place>>,
    /// Whether it should sleep to make room for another.
    yielding: AtomicBool,
    /// Whether it has dialled this server, as opposed to an earlier one.
    pub(super) has_attached: AtomicBool,
    pub(super) connections: Semaphore,
    pub(super) heavy_connections: Semaphore,
}

impl Worker {
    pub(super) fn new(id: String, token_hash: String, duty: Duty, project: Option<String>, place: Place) -> Self {
        Self {
            project,
            outbound: Default::default(),
            id,
            duty,
            token_hash,
            desired: Default::default(),
            requests: Default::default(),
            dismissed: Default::default(),
            awaited: Default::default(),
            // Random, so that a late answer to an earlier server's request matches nothing.
            next_request: AtomicU64::new(rand::random::<u64>() >> 1),
            last_used: Mutex::new(Instant::now()),
            commands_running: Default::default(),
            noticed: Default::default(),
            place: Mutex::new(Some(place)),
            yielding: Default::default(),
            has_attached: Default::default(),
            connections: Semaphore::new(MAX_CONNECTIONS),
            heavy_connections: Semaphore::new(MAX_HEAVY_CONNECTIONS),
        }
    }

    pub fn chat(&self) -> Option<&str> {
        match &self.duty {
            Duty::Chat { id, .. } => Some(id),
            Duty::Job { .. } => None,
        }
    }

    pub fn order(&self, desired: Desired) {
        if self.desired.borrow().as_ref() != Some(&desired) {
            self.desired.send_replace(Some(desired));
        }
    }

    /// Nothing until it has been given any.
    pub fn read_orders<T>(&self, read: impl FnOnce(&Desired) -> T) -> Option<T> {
        self.desired.borrow().as_ref().map(read)
    }

    /// Waits until it has orders that meet `condition`, or is dismissed.
    pub async fn ordered(&self, condition: impl Fn(&Desired) -> bool) {
        let mut desired = self.desired.subscribe();
        let met = async { desired.wait_for(|orders| orders.as_ref().is_some_and(&condition)).await.is_ok() };
        self.dismissed.run_until_cancelled(met).await;
    }

    pub fn is_attached(&self) -> bool {
        self.requests.borrow().is_some()
    }

    pub fn has_attached(&self) -> bool {
        self.has_attached.load(Ordering::Relaxed)
    }

    /// Waits for it to dial in. The inner error says how it ended instead; the outer one is the runtime's.
    pub async fn attachment(&self, runtime: &dyn Runtime) -> Result<Result<(), String>> {
        let (mut requests, started) = (self.requests.subscribe(), Instant::now());
        while tokio::time::timeout(Duration::from_millis(250), requests.wait_for(Option::is_some)).await.is_err() {
            if let Some(ending) = runtime.ending(&self.id).await? {
                return Ok(Err(ending));
            }
            if started.elapsed() > ATTACH_DEADLINE {
                return Ok(Err("It runs, but does not answer.".into()));
            }
        }
        Ok(Ok(()))
    }

    /// Returns the connection that the worker opens in answer.
    pub async fn request(&self, kind: request::Kind) -> Result<UnixStream> {
        const GONE: &str = "The chat's container stopped. Try again";
        let id = self.next_request.fetch_add(1, Ordering::Relaxed);
        let (sender, answer) = oneshot::channel();
        {
            let mut awaited = self.awaited.lock().expect("never poisoned");
            awaited.retain(|_, sender| !sender.is_closed());
            awaited.insert(id, sender);
        }
        let exchange = async {
            let requests = self.requests.subscribe().wait_for(Option::is_some).await?.clone().expect("just awaited");
            requests.send(Request { id, kind: Some(kind) }).await.context(GONE)?;
            tokio::select! {
                answer = answer => answer?.map_err(anyhow::Error::msg),
                () = requests.closed() => bail!(GONE),
            }
        };
        self.dismissed.run_until_cancelled(exchange).await.context(GONE)?
    }

    pub(super) fn answered(&self, answer: Answer, stream: UnixStream) {
        if let Some(sender) = self.awaited.lock().expect("never poisoned").remove(&answer.request) {
            let _ = sender.send(if answer.error.is_empty() { Ok(stream) } else { Err(clip(&answer.error, 8 << 10)) });
        }
    }

    /// Returns once the tree as it is now is in the chat's log.
    pub async fn checkpoint(&self) -> Result<()> {
        let stored = tokio::time::timeout(Duration::from_mins(5), self.request(request::Kind::Checkpoint(Empty {})));
        stored.await.context("it took too long").flatten().map(drop).context("No checkpoint could be taken")
    }

    /// Cancelled when the connections that it has open now must close.
    pub fn outbound(&self) -> CancellationToken {
        self.outbound.lock().expect("never poisoned").clone()
    }

    pub fn close_outbound(&self) {
        std::mem::take(&mut *self.outbound.lock().expect("never poisoned")).cancel();
    }

    /// Puts off sleep.
    pub fn touch(&self) {
        *self.last_used.lock().expect("never poisoned") = Instant::now();
    }

    pub fn runs_a_command(&self) -> bool {
        self.commands_running.load(Ordering::Relaxed) > 0
    }

    pub fn unused_for(&self) -> Duration {
        if self.runs_a_command() {
            self.touch();
        }
        self.last_used.lock().expect("never poisoned").elapsed()
    }

    pub fn charge_to(&self, claimant: Claimant) {
        self.place.lock().expect("never poisoned").as_ref().inspect(|place| place.give_to(claimant));
    }

    pub fn is_yielding(&self) -> bool {
        self.yielding.load(Ordering::Relaxed)
    }

    pub fn set_yielding(&self, yielding: bool) {
        self.yielding.store(yielding, Ordering::Relaxed);
    }

    /// True the first time, so that a condition that lasts is reported once.
    pub fn is_news(&self, notice: &str) -> bool {
        let mut noticed = self.noticed.lock().expect("never poisoned");
        noticed.len() < MAX_NOTICES && noticed.insert(notice.into())
    }
}
