//! The bodies of the HTTP API.

mod admin;
mod agents;
mod chats;
mod code;
mod forges;
mod landing;
mod notifications;
mod people;
mod projects;
mod sign_in;
mod triggers;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::admin::*;
pub use self::agents::*;
pub use self::chats::*;
pub use self::code::*;
pub use self::forges::*;
pub use self::landing::*;
pub use self::notifications::*;
pub use self::people::*;
pub use self::projects::*;
pub use self::sign_in::*;
pub use self::triggers::*;

/// An enum's name in the API.
pub fn word(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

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
