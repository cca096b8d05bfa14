//! A chat is its event log.

mod follow;
mod log;
pub mod page;
mod status;
mod writer;

pub use follow::follow;
pub use log::Log;
pub use status::{Archive, CARD_CLOSED, Landing, Status};

/// Events with a key can be looked up, and are stored at most once.
pub mod key {
    use toyon_proto::event::Event;

    pub fn message(id: &str) -> String {
        format!("message {id}")
    }

    pub fn checkpoint(turn: u32) -> String {
        format!("checkpoint {turn}")
    }

    pub fn turn_start(turn: u32) -> String {
        format!("start {turn}")
    }

    pub fn proposal(seq: u64) -> String {
        format!("proposal {seq}")
    }

    pub fn turn_end(turn: u32) -> String {
        format!("end {turn}")
    }

    pub(super) fn of(event: &Event) -> Option<String> {
        match event {
            Event::UserMessage(sent) => Some(message(&sent.id)),
            Event::ShellRequested { id, .. } => Some(format!("shell {id}")),
            Event::TurnStarted { turn, .. } => Some(turn_start(*turn)),
            Event::Checkpoint { turn: Some(turn), .. } => Some(checkpoint(*turn)),
            Event::TurnEnded { turn, .. } => Some(turn_end(*turn)),
            Event::ProposalAnswered { proposal: seq, .. } => Some(proposal(*seq)),
            _ => None,
        }
    }
}

/// An event on a subject outdates the earlier ones on it.
pub mod subject {
    use toyon_proto::event::{Event, WorkerState};

    pub const OFFERS: &str = "offers";

    pub fn server(name: &str) -> String {
        format!("server {}", toyon_proto::text::one_line(name, 100))
    }

    pub(super) fn of(event: &Event) -> Option<String> {
        let subject = match event {
            Event::TurnStarted { .. } | Event::TurnEnded { .. } => "turn",
            Event::StopRequested { .. } => "stop",
            Event::ModeChanged { .. } => "mode",
            Event::Plan { .. } => "plan",
            Event::ContextUsed { .. } => "context",
            Event::Paused(_) | Event::Resumed { .. } => "pause",
            Event::ChatsProposed { .. } | Event::ProposalAnswered { .. } => "proposal",
            Event::AgentOffers(_) => OFFERS,
            Event::ShellRequested { .. } | Event::ShellEnded { .. } => "shell",
            Event::Checkpoint { .. } => "checkpoint",
            // It also ends a person's command, which a later worker does not undo.
            Event::Worker { state: WorkerState::Lost | WorkerState::Failed, .. } => "worker gone",
            Event::Worker { .. } => "worker",
            Event::Command { .. } => "command",
            Event::Server { name, .. } => return Some(server(name)),
            Event::Check { .. } => "check",
            Event::LandingStarted { .. }
            | Event::Landed { .. }
            | Event::LandingFailed { .. }
            | Event::PullUpdated { .. } => "landing",
            Event::LandingProgress { .. } | Event::WithdrawalRequested { .. } => "landing step",
            Event::SyncRequested { .. } | Event::Synced { .. } => "sync",
            Event::ArchiveRequested { .. } | Event::Archived | Event::ArchiveFailed { .. } | Event::Restored { .. } => {
                "archive"
            }
            Event::Forked { .. } => "fork",
            _ => return None,
        };
        Some(subject.into())
    }
}
