use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::anyhow;
use futures::Stream;
use tokio::sync::{broadcast, mpsc, oneshot};
use toyon_proto::event::Event;

use super::writer::{self, Append, Origin};
use crate::error::Result;
use crate::secrets;
use crate::store::{Chat, NewChat, Role, Store, Stored};
use crate::telemetry::Telemetry;

/// A follower that falls further behind than this many commits reads from the database.
const LIVE_COMMITS: usize = 32;
const MAX_APPENDS_PER_COMMIT: usize = 256;

/// The only way into a chat's log. Nobody hears of an event before it is stored.
#[derive(Clone)]
pub struct Log {
    pub(super) store: Store,
    appends: mpsc::Sender<(Append, oneshot::Sender<Result<u64>>)>,
    listeners: Arc<Listeners>,
}

struct Listeners {
    followers: Mutex<HashMap<String, broadcast::Sender<Arc<[Stored]>>>>,
    changes: broadcast::Sender<String>,
    telemetry: Arc<Telemetry>,
}

impl Log {
    pub fn start(store: Store, telemetry: Arc<Telemetry>) -> Self {
        let (appends, queue) = mpsc::channel(MAX_APPENDS_PER_COMMIT);
        let listeners =
            Arc::new(Listeners { followers: Mutex::default(), changes: broadcast::Sender::new(1024), telemetry });
        tokio::spawn(commit_in_groups(store.clone(), queue, listeners.clone()));
        Self { store, appends, listeners }
    }

    /// Returns the event's number, or a conflict if the chat's status refuses it.
    pub async fn append(&self, chat: &str, event: Event) -> Result<u64> {
        self.append_all(chat, vec![event]).await
    }

    /// All or none. Returns the last one's number.
    pub async fn append_all(&self, chat: &str, events: Vec<Event>) -> Result<u64> {
        self.submit(Append::new(chat, Origin::Server, events)).await
    }

    /// For where nothing can be awaited. It keeps its place among other appends, unless the log is overloaded.
    pub fn append_soon(&self, chat: &str, event: Event) {
        let append = Append::new(chat, Origin::Server, vec![secrets::mask_event(event)]);
        let _ = self.appends.try_send((append, oneshot::channel().0));
    }

    /// For what the control plane has verified on a worker's behalf. Refused if that worker is out of date.
    pub async fn append_for(&self, chat: &str, worker: &str, event: Event) -> Result<u64> {
        self.submit(Append::new(chat, Origin::For(worker.into()), vec![event])).await
    }

    /// Entries from `first` on, less those already stored or out of place. Returns the entry to acknowledge.
    pub async fn append_journal(&self, chat: &str, worker: &str, first: u64, events: Vec<Event>) -> Result<u64> {
        self.submit(Append::new(chat, Origin::Journal { worker: worker.into(), first }, events)).await
    }

    /// Makes a chat from the first `last_seq` events of another, then `forked`.
    pub async fn fork(&self, chat: &NewChat<'_>, from: &str, last_seq: u64, forked: Event) -> Result<()> {
        let mut writing = self.store.write().await?;
        writing.copy_chat(chat, from, last_seq).await?;
        let append = Append::new(chat.id, Origin::Server, vec![forked]);
        let written = writer::write(&mut writing, append).await?;
        writing.commit().await?;
        self.listeners.tell(written).map(drop)
    }

    async fn submit(&self, mut append: Append) -> Result<u64> {
        append.events = append.events.into_iter().map(secrets::mask_event).collect();
        let (reply, result) = oneshot::channel();
        let _ = self.appends.send((append, reply)).await;
        result.await.map_err(|_| anyhow!("the server is stopping"))?
    }

    /// The ids of chats whose status has changed.
    pub fn changes(&self) -> broadcast::Receiver<String> {
        self.listeners.changes.subscribe()
    }

    /// Every person's chat as it is, then each again when its status changes.
    pub fn watch_chats(&self) -> impl Stream<Item = Chat> + use<> {
        let log = self.clone();
        async_stream::stream! {
            loop {
                let mut changes = log.changes();
                for chat in log.store.chats().await.unwrap_or_default() {
                    yield chat;
                }
                // Falling behind starts again from all of them.
                while let Ok(id) = changes.recv().await {
                    if let Ok(Some(chat @ Chat { role: Role::Chat, .. })) = log.store.chat(&id).await {
                        yield chat;
                    }
                }
            }
        }
    }

    /// For a change that is not in the log, such as to the title.
    pub fn announce(&self, chat: &str) {
        let _ = self.listeners.changes.send(chat.into());
    }

    pub async fn wait_until(&self, chat: &str, mut condition: impl FnMut(&Chat) -> bool) -> Result<Chat> {
        let mut changes = self.changes();
        loop {
            let now = self.store.known_chat(chat).await?;
            if condition(&now) {
                return Ok(now);
            }
            while changes.recv().await.is_ok_and(|changed| changed != chat) {}
        }
    }

    pub(super) fn subscribe(&self, chat: &str) -> broadcast::Receiver<Arc<[Stored]>> {
        let mut followers = self.listeners.followers.lock().expect("never poisoned");
        followers.retain(|_, sender| sender.receiver_count() > 0);
        followers.entry(chat.into()).or_insert_with(|| broadcast::Sender::new(LIVE_COMMITS)).subscribe()
    }
}

impl Listeners {
    fn tell(&self, written: writer::Written) -> Result<u64> {
        let (cause, happenings) = written.happenings;
        happenings.into_iter().for_each(|happening| self.telemetry.observe(&written.chat, &cause, happening));
        if !written.events.is_empty()
            && let Some(followers) = self.followers.lock().expect("never poisoned").get(&written.chat)
        {
            let _ = followers.send(written.events.into());
        }
        if written.status_changed {
            let _ = self.changes.send(written.chat);
        }
        written.result
    }
}

/// Whatever arrives during one commit shares the next.
async fn commit_in_groups(
    store: Store,
    mut queue: mpsc::Receiver<(Append, oneshot::Sender<Result<u64>>)>,
    listeners: Arc<Listeners>,
) {
    let mut group = Vec::new();
    while queue.recv_many(&mut group, MAX_APPENDS_PER_COMMIT).await > 0 {
        let (appends, replies): (Vec<_>, Vec<_>) = group.drain(..).unzip();
        let results: Vec<_> = match commit(&store, appends).await {
            Ok(written) => written.into_iter().map(|written| listeners.tell(written)).collect(),
            Err(error) => replies.iter().map(|_| Err(anyhow!("Events could not be stored: {error}").into())).collect(),
        };
        for (reply, result) in replies.into_iter().zip(results) {
            let _ = reply.send(result);
        }
    }
}

async fn commit(store: &Store, appends: Vec<Append>) -> sqlx::Result<Vec<writer::Written>> {
    let mut writing = store.write().await?;
    let mut written = Vec::new();
    for append in appends {
        written.push(writer::write(&mut writing, append).await?);
    }
    writing.commit().await?;
    Ok(written)
}
