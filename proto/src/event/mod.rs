//! The vocabulary of a chat's log. Stored events are never rewritten: add variants and optional fields only.

mod agent;
mod landing;
mod message;
mod pause;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use agent::*;
pub use landing::*;
pub use message::*;
pub use pause::*;

/// The most JSON that one event from a worker may take.
pub const MAX_EVENT_BYTES: usize = 1 << 20;

/// An event with its place in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Numbered {
    /// Counts from 1, without gaps.
    pub seq: u64,
    /// Milliseconds since 1970.
    pub at: i64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Queued until a `turn_started` names it. A `stop_requested`, `archive_requested`, `forked` or failed `worker`
    /// before that leaves it unsent.
    UserMessage(Message),
    /// A queued message goes in front of `before`, or else last.
    MessageMoved {
        id: String,
        before: Option<String>,
    },
    /// A queued message will not be sent.
    MessageWithdrawn {
        id: String,
    },
    /// A queued message went to the agent in the middle of its turn.
    Steered {
        message: String,
    },
    /// For the running turn, waiting messages and later ones.
    ModeChanged {
        mode: Mode,
        by: Person,
    },
    TurnStarted {
        turn: u32,
        message: String,
        /// The commit of the checkpoint that the turn starts from.
        from: String,
    },
    /// A piece of the reply. Pieces with the same `message` join up.
    AgentText(Words),
    AgentThought(Words),
    /// A model reply was cut and has begun again: hide the text and thoughts of this message.
    Superseded {
        message: String,
    },
    /// The first one with an `id` opens the call. Later ones replace the fields they have.
    ToolCall(ToolCall),
    /// Replaces the previous plan.
    Plan {
        entries: Vec<PlanEntry>,
    },
    /// A card, open until it is answered or the turn ends.
    PermissionRequested {
        id: String,
        title: String,
        tool_call: String,
        options: Vec<PermissionOption>,
    },
    PermissionAnswered {
        id: String,
        option: String,
        by: Person,
    },
    /// A card with a form, open until it is answered or the turn ends.
    QuestionAsked {
        id: String,
        text: String,
        tool_call: Option<String>,
        fields: Vec<Field>,
    },
    QuestionAnswered {
        id: String,
        /// By field. Null if the question was skipped.
        values: Option<BTreeMap<String, FieldValue>>,
        by: Person,
    },
    /// Its turn then ends. It waits for approval until the next message.
    PlanProposed {
        /// Markdown.
        text: String,
        /// It is the reply that came just before.
        is_reply: bool,
    },
    /// The agent would like these chats started. It stays open until it is answered.
    ChatsProposed {
        chats: Vec<ProposedChat>,
    },
    ProposalAnswered {
        /// The `chats_proposed` event.
        proposal: u64,
        /// For each of its chats, the id, or null if it was turned down.
        started: Vec<Option<String>>,
        by: Person,
    },
    /// How full the model's context is, in tokens.
    ContextUsed {
        used: u64,
        size: u64,
    },
    /// Replaces the previous one.
    AgentOffers(Offers),
    /// Stops the turn and any `shell_requested`.
    StopRequested {
        by: Person,
    },
    /// Comes after the turn's checkpoint, and ends any tool call still open.
    TurnEnded {
        turn: u32,
        outcome: TurnOutcome,
        error: Option<String>,
    },
    Checkpoint {
        turn: Option<u32>,
        checkpoint: Checkpoint,
    },

    /// Stops the turn, and holds waiting messages until `resumed`, a Stop or, unless it has `after`, a new message.
    Paused(Pause),
    Resumed {
        /// Null if the reason for the pause passed.
        by: Option<Person>,
        /// A trunk commit to sync with first, as in `sync_requested`.
        onto: Option<String>,
    },
    BudgetSet {
        budget: Budget,
        by: Person,
    },
    /// Something in the container tried to reach a place that the rules close.
    OutboundRefused {
        host: String,
        port: u16,
        /// The entries that would open it.
        allow: Vec<String>,
    },
    OutboundAllowed {
        allow: Vec<String>,
        by: Person,
    },

    /// A person's own command. It runs until `shell_ended`, or a `worker` that is `lost` or `failed`.
    ShellRequested {
        id: String,
        command: String,
        by: Person,
    },
    /// The agent gets this with the next message.
    ShellEnded {
        command: String,
        /// Null if it was stopped.
        exit: Option<i32>,
        /// The end of it.
        output: String,
    },
    /// A person changed files from the app. The agent is told with the next message.
    FilesEdited {
        /// The first hundred.
        paths: Vec<String>,
        reverted: bool,
        by: Person,
    },

    Worker {
        state: WorkerState,
        reason: Option<String>,
    },
    /// What a slow first step is doing. It replaces the previous one, and any other event ends it.
    Progress {
        text: String,
    },
    /// A command of setup or of a landing: once as it starts, and once with the end of its output.
    Command {
        command: String,
        state: CommandState,
        log: Option<String>,
    },
    /// A dev server.
    Server {
        name: String,
        state: ServerState,
        reason: Option<String>,
        log: Option<String>,
    },
    Notice {
        text: String,
    },

    CheckRequested {
        by: Person,
    },
    /// The project's `check` in the chat's own container, which is only advice: once as it starts, and once as it ends.
    Check {
        command: String,
        tree: String,
        state: CommandState,
        log: Option<String>,
    },
    /// Replaces the previous one. What is null is drafted from the agent's replies again.
    LandingDrafted {
        message: Option<String>,
        recap: Option<String>,
        by: Person,
    },
    /// It counts for as long as the files stay as they are.
    Approved {
        checkpoint: String,
        by: Person,
    },
    /// It joins the project's queue, and ends in `landed`, `pull_updated` or `landing_failed`.
    LandingStarted {
        by: Person,
        message: String,
        /// For a pull request.
        recap: String,
        checkpoint: Checkpoint,
        /// The pull request that it merges, whose head `checkpoint` then is.
        pull: Option<u64>,
        /// If the forge would not merge that now, it is to once it can.
        when_ready: bool,
        warnings: Vec<Warning>,
    },
    LandingProgress {
        step: LandingStep,
        /// How many other chats' changes it is combined with, beyond the trunk's.
        ahead: u32,
    },
    /// The landing then fails, unless it is too late.
    WithdrawalRequested {
        by: Person,
    },
    /// A sync follows, as soon as the chat is idle.
    Landed {
        commit: String,
        trunk: String,
        pushed: bool,
        /// The pull request that was merged, here or elsewhere.
        pull: Option<u64>,
        /// It was merged without the chat's latest push.
        partly: bool,
    },
    LandingFailed {
        reason: String,
        obstacle: Obstacle,
        conflicts: Vec<String>,
        /// The end of the check's or the hook's output.
        log: Option<String>,
        /// A trunk commit to sync with, so that the agent sees what the landing saw.
        onto: Option<String>,
    },
    BranchPushed {
        branch: Branch,
        pull: PullRequest,
        /// A digest of the description that Toyon last wrote. Any other is somebody's edit, and stays.
        description: String,
    },
    /// Ends a landing whose pull request is open and up to date.
    PullUpdated {
        pull: PullRequest,
    },
    /// News from the forge.
    PullChanged {
        pull: PullRequest,
    },
    /// The branch's commits are in the tree. `conflicts` are as in `synced`.
    BranchTakenIn {
        branch: Branch,
        /// Its pull request, if the chat starts from one.
        pull: Option<PullRequest>,
        conflicts: Vec<String>,
        /// A trunk commit to sync with next.
        onto: Option<String>,
    },
    SyncRequested {
        onto: String,
    },
    /// The trunk's changes are in the tree, unless there is an `error`. `conflicts` hold conflict markers, or the chat's side where they cannot.
    Synced {
        conflicts: Vec<String>,
        error: Option<String>,
    },

    /// Files and conversation are back at the end of `turn`.
    Rewound {
        turn: u32,
        by: Person,
        checkpoint: Checkpoint,
        /// As they were just before.
        previous: Checkpoint,
    },
    /// Files and conversation are as they were before the `rewound` event `rewind`.
    RewindUndone {
        rewind: u64,
        by: Person,
        checkpoint: Checkpoint,
    },
    /// The changes of the chat `from` are in the tree too. `conflicts` are as in `synced`.
    Combined {
        from: String,
        title: String,
        conflicts: Vec<String>,
        by: Person,
    },
    /// The events before this one are copies from the chat `from`.
    Forked {
        from: String,
        turn: u32,
        mode: Mode,
        checkpoint: Checkpoint,
    },
    /// Who can read and drive it from now on.
    Shared {
        private: bool,
        invited: Vec<Person>,
        by: Person,
    },
    /// It is `by`'s from now on, and their key pays. Nobody else is invited any longer.
    TakenOver {
        from: Person,
        by: Person,
    },
    ArchiveRequested {
        by: Person,
    },
    Archived,
    ArchiveFailed {
        reason: String,
    },
    Restored {
        by: Person,
    },
}

impl Event {
    pub fn notice(text: impl Into<String>) -> Self {
        Self::Notice { text: text.into() }
    }

    /// Workers are untrusted: they may report on themselves, but not speak for people or for the control plane.
    pub fn may_come_from_worker(&self) -> bool {
        matches!(
            self,
            Self::AgentText { .. }
                | Self::AgentThought { .. }
                | Self::Superseded { .. }
                | Self::ToolCall(_)
                | Self::Plan { .. }
                | Self::PermissionRequested { .. }
                | Self::QuestionAsked { .. }
                | Self::AgentOffers(_)
                | Self::Steered { .. }
                | Self::PlanProposed { .. }
                | Self::ContextUsed { .. }
                | Self::Paused(Pause { reason: PauseReason::Memory, until: None, after: None, .. })
                | Self::ShellEnded { .. }
                | Self::TurnEnded { .. }
                | Self::Worker { state: WorkerState::Ready | WorkerState::Failed, .. }
                | Self::Command { .. }
                | Self::Server { .. }
                | Self::Notice { .. }
                | Self::Synced { .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub id: String,
    pub name: String,
}

impl Person {
    /// For what the server does by itself.
    pub fn toyon() -> Self {
        Self { id: String::new(), name: "Toyon".into() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The agent works without asking.
    #[default]
    Auto,
    /// Each edit and command becomes a card.
    Ask,
    /// The agent cannot change the working tree. It ends with a plan to approve.
    Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnOutcome {
    Done,
    Stopped,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Checkpoint {
    pub commit: String,
    pub tree: String,
    /// The trunk commit that `changes` are counted from.
    pub base: String,
    /// The commit that holds the conversation and submodules' files.
    pub extras: Option<String>,
    pub changes: Changes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Changes {
    pub files: u64,
    pub added: u64,
    pub removed: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkerState {
    /// Stopped with everything in a checkpoint.
    #[default]
    Asleep,
    Starting,
    Ready,
    /// Gone without a last checkpoint. Its files are still on disk.
    Lost,
    /// Could not start.
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommandState {
    Running,
    Passed,
    Failed,
    /// Its result was no longer wanted.
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    Starting,
    Ready,
    Failed,
    Stopped,
}
