//! Chats that start by themselves. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{Mode, Person};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TriggerSettings {
    pub name: String,
    /// An id or a name. It is returned as an id.
    pub project: String,
    /// Each chat's first message.
    pub text: String,
    pub agent: Option<String>,
    pub mode: Option<Mode>,
    pub private: Option<bool>,
    /// Five fields of cron. If absent, a signed webhook starts it.
    pub schedule: Option<String>,
    /// For `schedule`, such as Europe/Paris. UTC, if absent.
    pub time_zone: Option<String>,
    pub paused: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct NewTrigger {
    pub settings: TriggerSettings,
    /// Whose chats they are, and so whose key pays. Only an admin can name somebody else.
    pub user: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Trigger {
    pub id: String,
    pub settings: TriggerSettings,
    pub user: Person,
    /// For a webhook.
    pub url: Option<String>,
    /// A webhook's key for `X-Hub-Signature-256`. Given only as it is made.
    pub secret: Option<String>,
    pub next_at: Option<i64>,
    pub last: Option<TriggerRun>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TriggerRun {
    pub at: i64,
    pub chat: Option<String>,
    /// Why there is no chat.
    pub error: Option<String>,
}
