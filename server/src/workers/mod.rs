//! The control plane's side of its workers.

mod control;
mod exec;
mod handle;
mod job;
mod launch;
mod link;
mod socket;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

pub use exec::{Running, run};
pub use handle::{Duty, Worker};
pub use job::{Job, Subject};
pub use launch::{Launch, dismiss, launch};
pub use link::{listen, serve};
pub use socket::Socket;

use crate::app::App;

/// Those that may connect. The reconciler removes any other.
#[derive(Clone, Default)]
pub struct Workers(Arc<Mutex<Index>>);

#[derive(Default)]
struct Index {
    by_token_hash: HashMap<String, Arc<Worker>>,
    by_chat: HashMap<String, Arc<Worker>>,
}

impl Workers {
    pub fn of_chat(&self, chat: &str) -> Option<Arc<Worker>> {
        self.index().by_chat.get(chat).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Worker>> {
        self.index().by_token_hash.values().cloned().collect()
    }

    fn with_token(&self, token: &str) -> Option<Arc<Worker>> {
        self.index().by_token_hash.get(&crate::ids::digest(token)).cloned()
    }

    fn add(&self, worker: Worker) -> Arc<Worker> {
        let (worker, mut index) = (Arc::new(worker), self.index());
        index.by_token_hash.insert(worker.token_hash.clone(), worker.clone());
        index.by_chat.extend(worker.chat().map(|chat| (chat.to_owned(), worker.clone())));
        worker
    }

    /// Also closes its connections.
    fn remove(&self, worker: &Worker) {
        let mut index = self.index();
        if index.by_token_hash.remove(&worker.token_hash).is_some() {
            worker.chat().map(|chat| index.by_chat.remove(chat));
        }
        worker.dismissed.cancel();
        worker.place.lock().expect("never poisoned").take();
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.0.lock().expect("never poisoned")
    }
}

/// Takes over the workers that an earlier server left running.
pub async fn adopt(app: &App) -> sqlx::Result<()> {
    for row in app.store.workers().await? {
        if row.runtime == app.runtime.name() {
            let project = app.store.known_chat(&row.chat_id).await?.project_id;
            app.workers.add(Worker::new(
                row.id,
                row.token_hash,
                Duty::Chat { id: row.chat_id, generation: row.generation },
                Some(project),
                app.budget.seize(),
            ));
        } else {
            // Out of this runtime's reach. It ends itself when its token is refused.
            app.store.remove_worker(&row.id).await?;
        }
    }
    Ok(())
}
