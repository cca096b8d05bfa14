//! Agents, the accounts that pay for their models, and what they spend.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::{Budget, Mode};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub id: String,
    pub name: String,
    /// Follows a script instead of a model. Always say so beside its name.
    pub scripted: bool,
    /// The one that the caller's new chat gets unless it names another.
    pub default: bool,
    pub modes: Vec<Mode>,
    /// Whether it takes a message in the middle of a turn.
    pub steers: bool,
    /// Otherwise its first turn installs it.
    pub installed: bool,
    /// The providers that it can use with a key. It needs an account with one, unless this is empty.
    pub providers: Vec<String>,
    /// Those of them whose plan it can use.
    pub plans: Vec<String>,
    /// Why the caller cannot use it now.
    pub unavailable: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Provider {
    pub id: String,
    pub name: String,
    /// How one signs in with a plan, if it has them.
    pub plan: Option<PlanSignIn>,
    /// Its key cannot be kept out of the container, so it cannot be shared.
    pub key_in_container: bool,
    /// Those that the caller can use, in the order that they are tried.
    pub accounts: Vec<Account>,
    /// The caller's sign-in that is under way, or has just failed.
    pub device_code: Option<DeviceCode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanSignIn {
    /// Paste what `claude setup-token` prints, as a key.
    Token,
    DeviceCode,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub slot: Slot,
    /// The last characters of a key. Null for a plan, and for a shared key unless the caller is an admin.
    pub ending: Option<String>,
    /// For admins, if it is not the provider's usual one.
    pub base_url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Plan,
    Key,
    /// The owner's, from the server's environment.
    Environment,
    /// An admin's, for everyone.
    Shared,
}

/// Give `key` or `login`. With `shared` and neither, the caller's own key is shared.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewAccount {
    /// An API key, or a Claude plan's token.
    pub key: Option<String>,
    pub login: Option<Login>,
    /// For admins.
    pub shared: Option<bool>,
    /// For admins.
    pub base_url: Option<String>,
}

/// A plan's OAuth tokens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Login {
    pub access: String,
    pub refresh: Option<String>,
    /// Milliseconds since 1970.
    pub expires_at: Option<i64>,
    pub account_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeviceCode {
    /// Where to enter the code.
    pub url: String,
    pub code: String,
    pub error: Option<String>,
}

/// A person's own configuration for agents, which goes into HOME in their chats.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct OwnFiles {
    pub files: Vec<OwnFile>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct OwnFile {
    /// From HOME.
    pub path: String,
    pub base64: String,
    pub executable: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    pub requests: u64,
    /// Not counting the two kinds of cached input.
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    /// Null if no request had a price: they were on a plan, or their models' prices are not known.
    pub usd: Option<f64>,
    /// How many of the tokens were on a plan.
    pub plan_tokens: u64,
    /// How many were of models whose price is not known.
    pub unpriced_tokens: u64,
    /// Some reply was cut, or gave no counts.
    pub estimated: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ChatUsage {
    pub total: Usage,
    pub turns: Vec<TurnUsage>,
    pub budget: Budget,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TurnUsage {
    pub turn: u32,
    #[serde(flatten)]
    pub usage: Usage,
}

/// For the calendar month, in UTC.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct UserUsage {
    pub user: String,
    pub name: String,
    pub total: Usage,
    pub budget: Budget,
}
