use std::collections::HashMap;
use std::sync::Mutex;

const MAX_ENTRIES: usize = 512;

/// Remembers answers that can be worked out again. When it is full, it starts afresh.
pub struct Memo<V>(Mutex<HashMap<String, V>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone> Memo<V> {
    pub fn get(&self, key: &str) -> Option<V> {
        self.0.lock().expect("never poisoned").get(key).cloned()
    }

    pub fn take(&self, key: &str) -> Option<V> {
        self.0.lock().expect("never poisoned").remove(key)
    }

    pub fn set(&self, key: &str, value: V) {
        let mut entries = self.0.lock().expect("never poisoned");
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(key.into(), value);
    }

    pub fn clear(&self) {
        self.0.lock().expect("never poisoned").clear();
    }

    pub async fn or<E>(&self, key: &str, work_out: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        match self.get(key) {
            Some(known) => Ok(known),
            None => work_out.await.inspect(|value| self.set(key, value.clone())),
        }
    }
}
