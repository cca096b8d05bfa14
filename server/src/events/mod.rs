//! A chat is its event log.

mod follow;
mod log;
mod status;
mod writer;

pub use follow::follow;
pub use log::Log;
pub use status::{Archive, Landing, Status};

/// Events with a key can be looked up, and are stored at most once.
pub mod key {
    use toyon_proto::event::Event;

    pub fn message(id: &str) -> String {
        format!("message {id}")
    }

    pub fn checkpoint(turn: u32) -> String {
        format!("checkpoint {turn}")
    }

    pub fn turn_end(turn: u32) -> String {
        format!("end {turn}")
    }

    pub(super) fn of(event: &Event) -> Option<String> {
        match event {
            Event::UserMessage { id, .. } => Some(message(id)),
            Event::Checkpoint { turn: Some(turn), .. } => Some(checkpoint(*turn)),
            Event::TurnEnded { turn, .. } => Some(turn_end(*turn)),
            _ => None,
        }
    }
}
