//! The server itself: finding it, its settings, its health and its life.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const USUAL_PORT: u16 = 4141;
pub const USUAL_PREVIEW_COUNT: u16 = 20;
/// With a backup: the chats whose latest files are not in it.
pub const UNSAVED_HEADER: &str = "toyon-unsaved";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub version: String,
    pub runtime: String,
}

/// `server.json` in `TOYON_HOME`: how commands on the server's own machine find it.
#[derive(Debug, Serialize, Deserialize)]
pub struct LocalServer {
    pub url: String,
    pub pid: u32,
    /// The owner's.
    pub token: String,
    /// What it was started with, which a restart keeps.
    pub overrides: Overrides,
}

impl LocalServer {
    pub const FILE: &str = "server.json";
    /// Locked for as long as a server runs.
    pub const LOCK: &str = "server.lock";
}

/// Server settings from flags.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overrides {
    pub port: Option<u16>,
    pub runtime: Option<String>,
    /// Nobody asked for it to keep running.
    #[serde(default)]
    pub on_demand: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StopServer {
    /// Leave workers running, for a restart.
    pub keep_workers: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RestartServer {
    /// First wait until no turn, check or landing is running.
    pub when_quiet: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    /// How long it goes on with nothing to do and no visit. Null if it never stops itself.
    pub stop_after_seconds: Option<u64>,
    /// How many turns, checks, landings, commands and installs are running.
    pub working: u32,
    /// What else keeps it from stopping itself.
    pub kept_on_by: Vec<KeptOnBy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeptOnBy {
    /// For as long as one is not paused.
    Schedule,
    /// For up to an hour.
    PullRequestChecks,
    /// A chat that will go on by itself within six hours, when a provider's limit ends.
    PausedChat,
}

impl KeptOnBy {
    pub fn words(self) -> &'static str {
        match self {
            Self::Schedule => "a schedule",
            Self::PullRequestChecks => "a pull request's checks, for up to an hour",
            Self::PausedChat => "a chat that waits for a provider's limit to end",
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Setting {
    /// As in `config.toml`, with dots.
    pub key: String,
    /// Null if it is not set.
    pub value: serde_json::Value,
    /// `default`, `config.toml`, a variable's name, a flag or the policy's file.
    pub source: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    /// What was looked at, such as `engine` or `disk`.
    pub subject: String,
    pub verdict: Verdict,
    pub text: String,
    /// Null if there is nothing to do.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    /// Toyon works, but less well.
    Warning,
    Failure,
}

/// What a restore found.
#[derive(Debug, Serialize, Deserialize)]
pub struct Restored {
    pub projects: usize,
    pub chats: usize,
    /// People's own, which its projects land in.
    pub checkouts: Vec<std::path::PathBuf>,
    pub notes: Vec<String>,
}
