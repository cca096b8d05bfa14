//! What an admin oversees. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::event::Person;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Load {
    pub cores: u32,
    /// How many cores' worth the whole machine is using.
    pub cpu: f64,
    pub memory: Fill,
    /// Of the disk that holds the server's state.
    pub disk: Fill,
    /// Each chat that is not archived and each other container, the most memory first.
    pub shares: Vec<Share>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Fill {
    pub used_mb: u64,
    pub total_mb: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Share {
    /// Null for Toyon's own work, such as a spare or a check.
    pub chat: Option<String>,
    pub title: String,
    pub owner: Option<Person>,
    pub project: Option<String>,
    pub running: bool,
    /// In cores.
    pub cpu: f64,
    pub memory_mb: u64,
    /// Up to a minute old.
    pub disk_mb: u64,
}

/// One person's use of one model in one project, on one day.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Spend {
    /// Such as 2027-01-31, in UTC.
    pub day: String,
    pub user: String,
    pub project: String,
    pub model: String,
    pub requests: u64,
    pub tokens: u64,
    /// Without requests on a plan, or at a price that is not known.
    pub usd: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditKind {
    /// Also signing out, and tokens, passkeys and invitations.
    SignIn,
    SignInFailed,
    /// Roles, limits, projects' people and who shares a chat.
    Access,
    /// Keys, logins and credentials. Never their values.
    Secret,
    /// Cards, plans and landings that somebody approved.
    Approval,
    /// Also commands.
    Terminal,
    Landing,
    /// Projects, network rules and triggers.
    Setting,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    /// Rises with time.
    pub id: u64,
    pub at: i64,
    pub kind: AuditKind,
    /// Null if nobody was signed in, or Toyon or a forge did it.
    pub by: Option<Person>,
    /// Where the request came from. Null for what is in a chat's log.
    pub address: Option<String>,
    pub chat: Option<String>,
    pub text: String,
}

/// `/etc/toyon/policy.json`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Policy {
    pub updates: bool,
    pub deploy: bool,
    pub remote: RemoteAccess,
    /// The only agents on offer. Null for all.
    pub agents: Option<Vec<String>>,
    pub custom_agents: bool,
    pub plan_sign_in: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            updates: true,
            deploy: true,
            remote: RemoteAccess::Any,
            agents: None,
            custom_agents: true,
            plan_sign_in: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RemoteAccess {
    Any,
    Tailscale,
    Off,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ManagedPolicy {
    /// Whether the machine has the file.
    pub managed: bool,
    /// What is in force.
    pub policy: Policy,
    /// Why the file is not believed, and so all that it governs is off.
    pub problem: Option<String>,
}
