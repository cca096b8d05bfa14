use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::OwnedMutexGuard;

/// Fair locks that are made by naming them.
#[derive(Default)]
pub struct Locks(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Locks {
    pub async fn lock(&self, kind: &str, id: &str) -> OwnedMutexGuard<()> {
        self.named(kind, id).lock_owned().await
    }

    pub fn try_lock(&self, kind: &str, id: &str) -> Option<OwnedMutexGuard<()>> {
        self.named(kind, id).try_lock_owned().ok()
    }

    fn named(&self, kind: &str, id: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.0.lock().expect("never poisoned");
        locks.retain(|_, lock| lock.strong_count() > 0);
        let slot = locks.entry(format!("{kind} {id}")).or_default();
        let lock = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&lock);
        lock
    }
}
