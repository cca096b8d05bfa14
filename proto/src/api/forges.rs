//! What a forge says of a repository. All of its text is somebody else's, and untrusted.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// GitHub's apps need this name, and the three forges take any with a personal token.
pub const USUAL_GIT_USERNAME: &str = "x-access-token";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ForgeKind {
    /// Enterprise too.
    Github,
    /// Forgejo too.
    Gitea,
    Gitlab,
}

/// A repository on a forge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Site {
    pub kind: ForgeKind,
    /// The forge's own page, with no slash at the end.
    pub url: String,
    /// Such as `owner/name`.
    pub repository: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullState {
    Open,
    Merged,
    Closed,
}

/// In the order in which one outweighs another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckState {
    Passed,
    Running,
    Failed,
}

/// A check run, a commit status or a pipeline's job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ForgeCheck {
    pub id: String,
    pub name: String,
    pub state: CheckState,
    pub summary: Option<String>,
    /// Only ever HTTP or HTTPS.
    pub url: Option<String>,
}

/// A review's comments on one place, or a remark on the whole pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Thread {
    pub id: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    /// Null if it is not of a kind that gets resolved.
    pub resolved: Option<bool>,
    /// The oldest first.
    pub comments: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Remark {
    pub author: String,
    /// Markdown.
    pub text: String,
}

/// An open issue or pull request, in a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Topic {
    pub number: u64,
    pub title: String,
    pub url: String,
}
