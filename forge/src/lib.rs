//! GitHub, Gitea and GitLab behind one trait. It knows nothing of chats, and runs no git.

mod detect;
mod gitea;
mod github;
mod github_style;
mod gitlab;
mod http;
mod link;
mod merging;
mod remote;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use toyon_proto::api::{ForgeCheck, ForgeKind, PullState, Remark, Site, Thread, Topic};
use toyon_proto::settings::Method;

use self::http::{Api, Shared};
pub use self::link::{Item, parse_link};

/// The length of a list of open issues or pull requests.
const MOST_TOPICS: usize = 50;
/// What each forge calls an author whose account is gone.
const DELETED_USER: &str = "ghost";

pub type Result<T> = std::result::Result<T, Error>;

/// Each message gives the cause and the next step, and never holds a token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no token, or it does not allow this.
    #[error("{0}")]
    Access(String),
    /// Nothing is sent with this token until the time has passed.
    #[error("The forge's rate limit is reached. Try again in {} seconds.", .0.as_secs().max(1))]
    RateLimited(Duration),
    /// The forge understood, and said no.
    #[error("{0}")]
    Refused(String),
    /// There was no usable answer, so a write may or may not have happened.
    #[error("{0}")]
    Unreachable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pull {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub state: PullState,
    pub branch: String,
    /// The branch that it merges into.
    pub base: String,
    pub head: String,
    /// Its branch is in another repository.
    pub from_fork: bool,
    /// The forge will merge it by itself. Nothing if it does not say.
    pub auto_merge: Option<bool>,
    /// Why it cannot be merged now, if the forge says.
    pub blocked: Option<String>,
}

pub struct NewPull<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Merge {
    Done,
    /// By auto-merge, or in the forge's own queue.
    Scheduled,
}

#[derive(Debug)]
pub struct Issue {
    pub title: String,
    pub url: String,
    /// Its own text, then its comments.
    pub remarks: Vec<Remark>,
}

#[async_trait]
pub trait Forge: Send + Sync {
    /// Returns the open one for that branch and base if there is one, as it is.
    async fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull>;
    async fn pull(&self, number: u64) -> Result<Pull>;
    async fn set_body(&self, number: u64, body: &str) -> Result<()>;
    /// Those of `pull.head`.
    async fn checks(&self, pull: &Pull) -> Result<Vec<ForgeCheck>>;
    /// The end of its output, or what else the forge has on why it failed. May be empty.
    async fn check_log(&self, check: &ForgeCheck) -> Result<String>;
    async fn threads(&self, number: u64) -> Result<Vec<Thread>>;
    /// Only while its branch is at `head`. With `when_ready`, one that must wait is scheduled and not refused.
    async fn merge(&self, number: u64, head: &str, method: Method, when_ready: bool) -> Result<Merge>;
    async fn cancel_auto_merge(&self, number: u64) -> Result<()>;
    async fn issue(&self, number: u64) -> Result<Issue>;
    /// The 50 or so open ones that changed last.
    async fn open_pulls(&self) -> Result<Vec<Topic>>;
    async fn open_issues(&self) -> Result<Vec<Topic>>;
    /// Where git finds a pull request's head, a fork's too.
    fn pull_ref(&self, number: u64) -> String;
}

/// The connections, ETags and rate limits that all requests share.
#[derive(Default)]
pub struct Forges {
    shared: Arc<Shared>,
}

impl Forges {
    /// With every request sent through `proxy`.
    pub fn through(proxy: reqwest::Proxy) -> Self {
        Self { shared: Arc::new(Shared::through(proxy)) }
    }

    /// Which forge a git remote is on, by its name or by asking it, with no token. `hint` says what a person knows:
    /// the kind, and the forge's page if the remote does not show it. Nothing if the host answers and is no forge.
    pub async fn detect(&self, remote: &str, hint: Option<(ForgeKind, Option<&str>)>) -> Result<Option<Site>> {
        match hint {
            Some((kind, page)) => detect::from_hint(remote, kind, page).map(Some),
            None => detect::unaided(&self.shared, remote).await,
        }
    }

    pub fn connect(&self, site: &Site, token: Option<&str>) -> Box<dyn Forge> {
        let api = Api::new(self.shared.clone(), site, token);
        match site.kind {
            ForgeKind::Github => Box::new(github::Github(api)),
            ForgeKind::Gitea => Box::new(gitea::Gitea(api)),
            ForgeKind::Gitlab => Box::new(gitlab::Gitlab(api)),
        }
    }
}
