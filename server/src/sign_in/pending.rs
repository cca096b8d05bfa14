use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::ids::new_secret;
use crate::store::{in_time, now};

const MAX_ENTRIES: usize = 10_000;

/// What is kept between two steps of a sign-in, by a secret.
pub struct Pending<T>(Mutex<HashMap<String, (i64, T)>>);

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pending<T> {
    fn live(&self) -> MutexGuard<'_, HashMap<String, (i64, T)>> {
        let (mut entries, now) = (self.0.lock().expect("never poisoned"), now());
        entries.retain(|_, (expires_at, _)| *expires_at > now);
        entries
    }

    pub fn add(&self, value: T, lifetime: Duration) -> Result<String> {
        let (mut entries, secret) = (self.live(), new_secret());
        if entries.len() >= MAX_ENTRIES {
            return Err(Error::TooMany("Too many sign-ins are under way. Try again in a few minutes.".into(), None));
        }
        entries.insert(secret.clone(), (in_time(lifetime), value));
        Ok(secret)
    }

    pub fn take(&self, secret: &str) -> Option<T> {
        self.live().remove(secret).map(|(_, value)| value)
    }

    pub fn find(&self, is_wanted: impl Fn(&str, &T) -> bool) -> Option<T>
    where
        T: Clone,
    {
        self.live().iter().find(|(secret, (_, value))| is_wanted(secret, value)).map(|(_, (_, value))| value.clone())
    }
}
