//! Answers that the forge can confirm with a 304, which costs none of GitHub's quota.

use std::sync::Arc;

use hashlink::LruCache;

use super::{Account, Reply};

const MOST_REPLIES: usize = 256;
const MOST_BYTES: usize = 4 << 20;

/// With the account, so that no token is shown what another read.
type Key = (Account, String);

pub struct Etags(LruCache<Key, Arc<Reply>>);

impl Default for Etags {
    fn default() -> Self {
        Self(LruCache::new(MOST_REPLIES))
    }
}

impl Etags {
    pub fn get(&mut self, key: &Key) -> Option<Arc<Reply>> {
        self.0.get(key).cloned()
    }

    pub fn keep(&mut self, key: Key, reply: &Arc<Reply>) {
        if reply.etag().is_none() || reply.body.len() > MOST_BYTES / 2 {
            self.0.remove(&key);
            return;
        }
        self.0.insert(key, reply.clone());
        while self.0.iter().map(|(_, reply)| reply.body.len()).sum::<usize>() > MOST_BYTES {
            self.0.remove_lru();
        }
    }
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;
    use reqwest::header::{ETAG, HeaderMap, HeaderValue};

    use super::*;

    #[test]
    fn the_least_used_makes_room() {
        let headers = HeaderMap::from_iter([(ETAG, HeaderValue::from_static("\"1\""))]);
        let reply = Arc::new(Reply { status: StatusCode::OK, headers, body: vec![0; MOST_BYTES / 2] });
        let key = |account| (account, String::new());
        let mut etags = Etags::default();
        etags.keep(key(1), &reply);
        etags.keep(key(2), &reply);
        etags.get(&key(1));
        etags.keep(key(3), &reply);
        assert_eq!([1, 2, 3].map(|account| etags.get(&key(account)).is_some()), [true, false, true]);
    }
}
