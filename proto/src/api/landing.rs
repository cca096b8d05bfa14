use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ForgeCheck, Thread, Topic};
use crate::event::{LandingStep, Person, PullRequest, Warning};
use crate::settings::{Method, Route};

/// What landing would do now.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LandingPlan {
    pub checkpoint: String,
    pub trunk: String,
    pub route: Route,
    pub method: Method,
    pub automerge: bool,
    /// The project's `check`.
    pub check: Option<String>,
    pub message: String,
    /// Markdown. It becomes a pull request's description.
    pub recap: String,
    /// Whether a person has edited those two.
    pub edited: bool,
    pub warnings: Vec<Warning>,
    /// The trunk has moved since the chat last took it in.
    pub behind: bool,
    /// The chat's open pull request has all of its changes.
    pub pushed: bool,
    /// The address that the caller must first add a token for.
    pub needs_token: Option<String>,
    /// Why the caller cannot land it now: they may not, or it lacks an approval.
    pub refusal: Option<String>,
    /// The same for merging its pull request.
    pub merge_refusal: Option<String>,
    /// The project asks for a second person's approval.
    pub needs_approval: bool,
    pub can_approve: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Approve {
    /// The checkpoint that the person saw.
    pub checkpoint: String,
}

/// What is null is drafted from the agent's replies.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LandingDraft {
    pub message: Option<String>,
    pub recap: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Land {
    /// The commit message. The drafted one, if absent.
    pub message: Option<String>,
    /// The drafted one, if absent.
    pub recap: Option<String>,
    /// The `checkpoint` that the person saw. Landing is refused if the files have changed since.
    pub checkpoint: Option<String>,
    /// Land even what looks like a secret.
    pub allow_secrets: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueEntry {
    pub chat: String,
    pub title: String,
    pub by: Person,
    pub step: LandingStep,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PullDetail {
    pub pull: PullRequest,
    pub checks: Vec<ForgeCheck>,
    pub threads: Vec<Thread>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MergePull {
    /// If the forge would refuse now, have it merge once it can.
    pub when_ready: Option<bool>,
}

/// The ids of what to send to the agent.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Feedback {
    pub checks: Option<Vec<String>>,
    pub threads: Option<Vec<String>>,
    /// As a message's.
    pub id: Option<String>,
}

/// What a chat can start from.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Origins {
    /// The first 500 by name.
    pub branches: Vec<String>,
    pub pulls: Vec<Topic>,
    pub issues: Vec<Topic>,
    /// Why some are missing.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Cloning {
    pub location: String,
    /// Git's latest word on its progress.
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GitCredential {
    pub id: String,
    /// It is used for this address and those below it.
    pub address: String,
    /// Everyone uses it in the projects that admins added, unless they have their own.
    pub shared: bool,
    /// For an SSH key. Null for a token.
    pub public_key: Option<String>,
}

/// With neither `token` nor `private_key`, a new SSH key is made.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewGitCredential {
    /// A host such as `github.com`, or a repository's address.
    pub address: String,
    pub token: Option<String>,
    /// For a host that wants one with its token.
    pub username: Option<String>,
    pub private_key: Option<String>,
    /// For admins.
    pub shared: Option<bool>,
}
