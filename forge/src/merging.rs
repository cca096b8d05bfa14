//! What comes before a merge on every forge.

use std::time::Duration;

use toyon_proto::api::PullState;
use toyon_proto::settings::Method;

use crate::{Error, Pull, Result};

pub const DRAFT: &str = "It is a draft. Mark it as ready.";
pub const CONFLICTS: &str = "It conflicts with its base branch. Update its branch.";
pub const BEHIND: &str = "It is behind its base branch. Update its branch.";
pub const UNDECIDED: &str = "The forge is still testing the merge. Try again in a moment.";

const PAUSES_MS: [u64; 5] = [250, 500, 1000, 2000, 2000];

/// A forge tests a merge in the background after each push. This reads again, for a while, until it has.
pub async fn once_tested<T, F>(read: impl Fn() -> F, is_testing: impl Fn(&T) -> bool) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    for pause in PAUSES_MS {
        let found = read().await?;
        if !is_testing(&found) {
            return Ok(found);
        }
        tokio::time::sleep(Duration::from_millis(pause)).await;
    }
    read().await
}

/// True if an earlier try worked. Refuses one that is closed, or not at `head`.
pub fn is_done(pull: &Pull, head: &str) -> Result<bool> {
    match pull.state {
        PullState::Closed => Err(refuse("It is closed. Reopen it, or open another.")),
        _ if pull.head != head => Err(refuse("Its branch has moved. Look at what it holds now, then try again.")),
        state => Ok(state == PullState::Merged),
    }
}

pub fn refuse(reason: &str) -> Error {
    Error::Refused(format!("The pull request was not merged. {reason}"))
}

/// As GitHub and Gitea spell it.
pub fn name(method: Method) -> &'static str {
    match method {
        Method::Merge => "merge",
        Method::Squash => "squash",
        Method::Rebase => "rebase",
    }
}
