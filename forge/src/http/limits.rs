//! When each token may be used again.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use super::{Account, Reply};
use crate::{Error, Result};

/// GitHub asks for both.
const WRITE_GAP: Duration = Duration::from_secs(1);
const DEFAULT_WAIT: Duration = Duration::from_mins(1);
/// No quota takes longer to refill, so more is a wrong clock.
const LONGEST_WAIT: Duration = Duration::from_hours(1);

#[derive(Default)]
pub struct Limits {
    paused_until: HashMap<Account, Instant>,
    next_write: HashMap<Account, Instant>,
}

impl Limits {
    pub fn check(&mut self, account: Account, now: Instant) -> Result<()> {
        self.paused_until.retain(|_, until| *until > now);
        self.paused_until.get(&account).map_or(Ok(()), |until| Err(Error::RateLimited(*until - now)))
    }

    pub fn pause(&mut self, account: Account, now: Instant, wait: Duration) {
        let until = self.paused_until.entry(account).or_insert(now);
        *until = (now + wait).max(*until);
    }

    /// Returns when this write may go.
    pub fn book_write(&mut self, account: Account, now: Instant) -> Instant {
        self.next_write.retain(|_, next| *next > now);
        let next = self.next_write.entry(account).or_insert(now);
        std::mem::replace(next, *next + WRITE_GAP)
    }
}

pub fn after_throttling(reply: &Reply) -> Duration {
    reply.number("retry-after").map(wait_of).or_else(|| until_reset(reply)).unwrap_or(DEFAULT_WAIT)
}

/// Nothing while some of the quota is left.
pub fn until_reset(reply: &Reply) -> Option<Duration> {
    let reset = reply.number("x-ratelimit-reset").filter(|_| reply.is_quota_spent())?;
    Some(wait_of(reset.saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs())))
}

fn wait_of(seconds: u64) -> Duration {
    Duration::from_secs(seconds.max(1)).min(LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_ends_and_is_never_shortened() {
        let (mut limits, now) = (Limits::default(), Instant::now());
        limits.pause(1, now, DEFAULT_WAIT);
        limits.pause(1, now, WRITE_GAP);
        assert!(matches!(limits.check(1, now), Err(Error::RateLimited(DEFAULT_WAIT))));
        assert!(limits.check(2, now).is_ok());
        assert!(limits.check(1, now + DEFAULT_WAIT).is_ok());
    }

    #[test]
    fn writes_of_one_token_queue_up() {
        let (mut limits, now) = (Limits::default(), Instant::now());
        assert_eq!([1, 1, 2, 1].map(|account| (limits.book_write(account, now) - now).as_secs()), [0, 1, 0, 2]);
        assert_eq!(limits.book_write(1, now + DEFAULT_WAIT), now + DEFAULT_WAIT);
    }
}
