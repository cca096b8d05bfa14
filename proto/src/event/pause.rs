use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Pause {
    pub reason: PauseReason,
    /// What happened, and what to do.
    pub text: String,
    /// When it resumes by itself, in milliseconds since 1970.
    pub until: Option<i64>,
    pub after: Option<After>,
}

/// It resumes when `chat` has landed more than `landings` times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct After {
    pub chat: String,
    pub landings: u32,
}

impl Pause {
    pub fn new(reason: PauseReason, text: impl Into<String>) -> Self {
        Self { reason, text: text.into(), until: None, after: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PauseReason {
    ChatBudget,
    /// Its owner's, for the month.
    UserBudget,
    /// The usage limit of a Claude or ChatGPT plan.
    PlanLimit,
    /// The provider refused the key or login, or there is none.
    SignIn,
    Disk,
    Memory,
    /// All of its owner's chats together take more memory than they may.
    UserMemory,
    /// It waits for another chat to land.
    Waiting,
}

/// Null is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
}
