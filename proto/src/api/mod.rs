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
mod server;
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
pub use self::server::*;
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
