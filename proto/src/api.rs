//! The bodies of the HTTP API.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{Changes, Mode};

/// Every failure's body.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// The cause and the next step, for a person to read.
    pub error: String,
}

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

/// Server settings from the environment and flags.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Overrides {
    pub port: Option<u16>,
    pub runtime: Option<String>,
}

impl LocalServer {
    pub const FILE: &str = "server.json";
    /// Locked for as long as a server runs.
    pub const LOCK: &str = "server.lock";
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StopServer {
    /// Leave workers running, for a restart.
    pub keep_workers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Admin,
    Member,
    Viewer,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: String,
    pub name: String,
    pub email: Option<String>,
    pub role: Role,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewUser {
    pub name: String,
    /// For the commits they land.
    pub email: Option<String>,
    pub role: Role,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SignedIn {
    #[serde(flatten)]
    pub user: User,
    pub token: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SignIn {
    /// What follows `#code=` in a sign-in link.
    pub code: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Link {
    pub url: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: String,
    pub name: String,
    /// Follows a script instead of a model. Always say so beside its name.
    pub scripted: bool,
    /// The one that a new chat gets unless it names another.
    pub default: bool,
    pub modes: Vec<Mode>,
    /// Why it cannot be used now.
    pub unavailable: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: String,
    pub name: String,
    /// A path on the server, or a URL without credentials.
    pub location: String,
    pub local: bool,
    /// The name of the trunk branch.
    pub trunk: String,
    /// The sample app that the `demo` agent knows.
    pub sample: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProjectSettings {
    pub source: SettingsSource,
    /// The settings as a file would hold them. Null if `source` is `none`, or is `guessed` and the caller no admin.
    pub text: Option<String>,
    /// For `guessed`: what the guess is based on.
    pub reason: Option<String>,
    /// A first message that has an agent work the settings out.
    pub agent_prompt: String,
    /// The names of the profiles in force.
    pub profiles: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SettingsSource {
    /// In the repository, and in force.
    Committed,
    /// Kept by the server, and in force until the repository has its own.
    Confirmed,
    /// Not in force until an admin confirms them.
    Guessed,
    /// There is nothing to go by: its chats have no page.
    None,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ConfirmSettings {
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewProject {
    /// An absolute path on the server, or a git URL.
    pub location: String,
    /// The trunk, if not the repository's default branch.
    pub trunk: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChatState {
    Starting,
    Working,
    /// A card is open.
    Waiting,
    Landing,
    Idle,
    Failed,
    Archived,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Chat {
    pub id: String,
    pub title: String,
    pub state: ChatState,
    /// The owner's name.
    pub owner: String,
    pub owner_id: String,
    pub project: String,
    pub agent: String,
    pub mode: Mode,
    pub branch: String,
    pub turns: u32,
    /// As of the latest checkpoint.
    pub changes: Changes,
    pub last_seq: u64,
    /// Milliseconds since 1970.
    pub updated_at: i64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ChatDetail {
    #[serde(flatten)]
    pub chat: Chat,
    /// For a few minutes, signs its holder in to this preview alone. Null if the chat has no page.
    pub preview_url: Option<String>,
    /// The dev server behind the preview, as `server` events name it.
    pub preview_server: Option<String>,
    /// Whether the caller may steer, run commands and land.
    pub can_drive: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewMessage {
    pub text: String,
    /// Stays as it was if absent.
    pub mode: Option<Mode>,
    /// Any unique text. Sending the same id again does nothing, so a retry is safe.
    pub id: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewChat {
    /// An id or a name.
    pub project: String,
    pub agent: Option<String>,
    /// One of the project's `profiles`, if not its default.
    pub profile: Option<String>,
    /// Start with a copy of the uncommitted changes in the project's checkout. For admins.
    pub carry: Option<bool>,
    pub message: NewMessage,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Sent {
    pub chat: String,
    /// The message's id.
    pub message: String,
    pub seq: u64,
}

/// The event that records a request. Its outcome follows in the log.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    pub seq: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct CardAnswer {
    pub card: String,
    pub option: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AtTurn {
    pub turn: u32,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Started {
    pub chat: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Land {
    /// The commit message. Defaults to the diff's `suggested_message`.
    pub message: Option<String>,
    /// The `checkpoint` of the diff that the person saw. Landing is refused if the files have changed since.
    pub checkpoint: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    pub checkpoint: String,
    pub suggested_message: String,
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub change: FileChange,
    pub binary: bool,
    pub added: u64,
    pub removed: u64,
    /// Unified hunks, from the first `@@` on. Null if the file or the whole diff is too large to show.
    pub patch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Exec {
    /// A program and its arguments. No shell is involved.
    pub command: Vec<String>,
}

/// One line of an `exec` response. Output is base64.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExecOutput {
    Stdout(String),
    Stderr(String),
    Exit(i32),
}
