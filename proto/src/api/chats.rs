use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Payer;
use crate::event::{
    Attachment, Changes, CommandState, FieldValue, LandingStep, Mode, Numbered, Pause, Person, PullRequest,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChatState {
    Starting,
    Working,
    /// A card is open, or a plan waits for approval.
    Waiting,
    Paused,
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
    /// Only its owner, those invited and admins can read it.
    pub private: bool,
    /// They can drive it, unless they are viewers.
    pub invited: Vec<Person>,
    /// Who has been asked to take it over.
    pub offered_to: Option<Person>,
    /// Who is following its log now.
    pub watchers: Vec<Person>,
    /// Who has approved its files as they are now.
    pub approved_by: Vec<Person>,
    /// Whether the caller may steer it and run commands.
    pub can_drive: bool,
    pub project: String,
    pub agent: String,
    pub mode: Mode,
    pub branch: String,
    pub turns: u32,
    /// As of the latest checkpoint.
    pub changes: Changes,
    pub last_seq: u64,
    /// The agent's options, as the latest message chose them.
    pub options: BTreeMap<String, String>,
    pub pause: Option<Pause>,
    /// The chat's own run of the project's `check`. Null if there is none for these files.
    pub check: Option<CommandState>,
    /// Where it is in the landing queue.
    pub landing: Option<LandingStep>,
    /// Its latest landing failed, and nobody has sent a message since.
    pub held: bool,
    /// Its latest one.
    pub pull: Option<PullRequest>,
    /// Shared by chats that were started to be compared.
    pub group: Option<String>,
    /// What the first open card asks.
    pub asking: Option<String>,
    /// Whether it has asked, finished or failed since the caller last read it. Only in their own chats, those they are invited to and those they have read.
    pub unread: bool,
    /// The `version` of the caller's draft.
    pub draft_version: u64,
    pub has_draft: bool,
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
    /// Whether the caller may share it, offer it to somebody and make links to its preview.
    pub can_share: bool,
    /// One for each provider that its agent has an account with.
    pub payers: Vec<Payer>,
    /// For `git clone` and `git fetch`, with a token as the password.
    pub git_url: String,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewMessage {
    /// May be empty if there are attachments.
    pub text: String,
    pub attachments: Option<Vec<Attachment>>,
    /// Values for the agent's options, by id. They stay as they were if absent.
    pub options: Option<BTreeMap<String, String>>,
    /// A queued message to take the place of. Refused if its turn has started.
    pub replaces: Option<String>,
    /// Give it to the running turn, if the agent can take it there. Otherwise it waits as any other.
    pub steer: Option<bool>,
    /// Stays as it was if absent.
    pub mode: Option<Mode>,
    /// Any unique text. Sending the same id again does nothing, so a retry is safe.
    pub id: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewChat {
    /// An id or a name. With an address in `from`, it can be left out: that repository is then added if need be.
    pub project: Option<String>,
    /// A branch's name, or the address of an issue or a pull request. The message's text may then be empty.
    pub from: Option<String>,
    pub agent: Option<String>,
    /// One of the project's `profiles`, if not its default.
    pub profile: Option<String>,
    /// Start with a copy of the uncommitted changes in the project's checkout. For admins.
    pub carry: Option<bool>,
    /// Any text of up to 100 bytes. Chats that have the same are shown side by side.
    pub group: Option<String>,
    /// Only its owner, those they invite and admins can read it.
    pub private: Option<bool>,
    pub message: NewMessage,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Sent {
    pub chat: String,
    /// The message's id. Empty if a chat was opened with none.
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
    /// For a permission card.
    pub option: Option<String>,
    /// For a question card, by field. With neither, the question is skipped.
    pub values: Option<BTreeMap<String, FieldValue>>,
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
pub struct Rename {
    pub title: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct QueuePlace {
    /// The queued message to go in front of. Last, if absent.
    pub before: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Shell {
    /// Makes a retry safe: a command with a known id is not run again.
    pub id: Option<String>,
    /// For `sh -c`.
    pub command: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ReadUpTo {
    pub seq: u64,
}

/// A run of a chat's log, with what it takes to make sense of it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page {
    /// Without gaps.
    pub events: Vec<Numbered>,
    /// Earlier events, in order: the messages that these name and, for the latest page, all that is still in force.
    pub context: Vec<Numbered>,
    /// The ids of the messages that wait, in order, as of `last_seq`.
    pub queue: Vec<String>,
    /// The latest event of the whole log.
    pub last_seq: u64,
}

/// A message that one person has not sent yet.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct SavedDraft {
    #[serde(flatten)]
    pub draft: Draft,
    /// Rises with each save. 0 if there has been none.
    pub version: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SearchHit {
    pub chat: String,
    /// The event that the text starts at. 0 for a title.
    pub seq: u64,
    pub kind: HitKind,
    /// The text around the first match.
    pub excerpt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HitKind {
    Title,
    Message,
    Reply,
    Tool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SetMode {
    pub mode: Mode,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ApprovePlan {
    /// The `plan_proposed` event.
    pub plan: u64,
    /// `auto` or `ask`.
    pub mode: Mode,
    /// The plan, if the person has edited it.
    pub text: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProposalAnswer {
    /// The `chats_proposed` event.
    pub proposal: u64,
    /// The places of the chats to start, counting from 0.
    pub accept: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct UndoRewind {
    /// The `rewound` event.
    pub rewind: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Combine {
    /// A chat of the same project.
    pub from: String,
}
