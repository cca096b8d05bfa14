//! Passes an agent's updates to the journal, marking replies that were cut and begun again.

use std::sync::{Mutex, MutexGuard};

use toyon_proto::event::{Event, StepStatus, ToolCall};

use crate::link::Journal;

/// Even with every byte escaped, this much text fits in an event.
const MAX_TEXT_BYTES: usize = 128 << 10;

pub struct Transcript {
    journal: Journal,
    reply: Mutex<Reply>,
}

/// The model reply in progress.
#[derive(Default)]
struct Reply {
    muted: bool,
    message: Option<String>,
    /// The cut is seen on another socket than the agent's updates, so it may be known before the last of them.
    cut: bool,
}

impl Transcript {
    pub fn new(journal: Journal) -> Self {
        Self { journal, reply: Mutex::default() }
    }

    /// While a session opens, updates are replayed history.
    pub fn mute(&self, muted: bool) {
        *self.reply() = Reply { muted, ..Reply::default() };
    }

    pub fn reply_was_cut(&self) {
        self.reply().cut = true;
    }

    pub fn close_reply(&self) {
        self.reply().close();
    }

    pub fn add(&self, mut event: Event) {
        let mut reply = self.reply();
        if reply.muted {
            return;
        }
        if let Some(message) = reply.superseded_by(&event) {
            self.journal.record(Event::Superseded { message });
        }
        if let Event::AgentText { text, .. } | Event::AgentThought { text, .. } = &mut event
            && text.len() > MAX_TEXT_BYTES
        {
            let whole = std::mem::take(text);
            let mut rest = whole.as_str();
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
                let mut part = event.clone();
                if let Event::AgentText { text, .. } | Event::AgentThought { text, .. } = &mut part {
                    *text = piece.into();
                }
                self.journal.record(part);
            }
            return;
        }
        self.journal.record(event);
    }

    fn reply(&self) -> MutexGuard<'_, Reply> {
        self.reply.lock().expect("never poisoned")
    }
}

impl Reply {
    fn superseded_by(&mut self, event: &Event) -> Option<String> {
        match event {
            Event::AgentText { message, .. } | Event::AgentThought { message, .. } if *message != self.message => {
                let previous = std::mem::replace(&mut self.message, message.clone())?;
                std::mem::take(&mut self.cut).then_some(previous)
            }
            // A tool that ran shows that the agent accepted the reply that called it.
            Event::ToolCall(ToolCall { status: Some(StepStatus::InProgress | StepStatus::Completed), .. }) => {
                self.close();
                None
            }
            // So does one that failed, but a cut reply's unfinished call may be reported as failed too.
            Event::ToolCall(ToolCall { status: Some(StepStatus::Failed), .. }) if !self.cut => {
                self.close();
                None
            }
            _ => None,
        }
    }

    fn close(&mut self) {
        (self.message, self.cut) = (None, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Steps are `cut`, `tool` (one that ran) or the id of a message that says something.
    fn superseded(steps: &str) -> Vec<String> {
        let mut reply = Reply::default();
        let mut step = |step: &str| match step {
            "cut" => {
                reply.cut = true;
                None
            }
            "tool" => reply.superseded_by(&Event::ToolCall(ToolCall {
                status: Some(StepStatus::Completed),
                ..Default::default()
            })),
            id => reply.superseded_by(&Event::AgentText { text: "words".into(), message: Some(id.into()) }),
        };
        steps.split(' ').filter_map(&mut step).collect()
    }

    #[test]
    fn a_cut_reply_is_superseded_by_its_retry() {
        assert_eq!(superseded("a a cut b b"), ["a"]);
        assert_eq!(superseded("cut a a b"), ["a"], "the cut can be known first");
        assert_eq!(superseded("a cut b cut c d"), ["a", "b"]);
    }

    #[test]
    fn whole_replies_are_never_superseded() {
        assert!(superseded("a b").is_empty());
        assert!(superseded("a tool cut b tool c").is_empty());
    }
}
