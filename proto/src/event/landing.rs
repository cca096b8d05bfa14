use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::api::{CheckState, PullState};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LandingStep {
    #[default]
    Waiting,
    Hooks,
    Checking,
    /// It has passed, and waits for those ahead of it.
    Checked,
}

/// Why a landing ended without one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Conflict,
    Check,
    Hook,
    /// Somebody else has pushed to the chat's branch.
    BranchMoved,
    Withdrawn,
    #[default]
    Other,
}

/// Something to look at before landing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    pub kind: WarningKind,
    pub path: String,
    pub line: Option<u32>,
    /// It never quotes a secret.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    Secret,
    /// It changes the rules for every chat.
    Settings,
    /// It will not land.
    LeftOut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub state: PullState,
    /// The worst of the forge's checks. Null if it has none.
    pub checks: Option<CheckState>,
    /// Those that are not resolved.
    pub threads: u32,
    pub auto_merge: bool,
    /// Why the forge would not merge it now.
    pub blocked: Option<String>,
}

/// A branch outside Toyon that a chat goes on from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Branch {
    pub name: String,
    pub head: String,
    /// The commit with the chat's files as they were when they last agreed with `head`. Its first parent is their trunk.
    pub work: String,
}
