//! Passes an agent's updates to the journal, marking replies that were cut and begun again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use toyon_proto::event::{Event, Offers, StepStatus, ToolCall, Words};
use toyon_proto::text::Tail;

use crate::link::Journal;

/// Even with every byte escaped, this much text fits in an event.
const MAX_TEXT_BYTES: usize = 128 << 10;
const MAX_OPEN_COMMANDS: usize = 64;

pub struct Transcript {
    journal: Journal,
    reply: Mutex<Reply>,
    offers: Mutex<Offers>,
}

/// The model reply in progress.
#[derive(Default)]
struct Reply {
    muted: bool,
    is_ending: bool,
    message: Option<String>,
    /// The cut is seen on another socket than the agent's updates, so it may be known before the last of them.
    cut: bool,
    /// What it has said since its last tool call.
    words: String,
    /// The latest tool call that would switch its mode, whose output is its plan.
    switch: Option<String>,
    /// Of commands that are running.
    outputs: HashMap<String, Tail>,
    context: (u64, u64),
}

impl Transcript {
    pub fn new(journal: Journal) -> Self {
        Self { journal, reply: Mutex::default(), offers: Mutex::default() }
    }

    /// While a session opens, updates are replayed history.
    pub fn mute(&self, muted: bool) {
        *self.reply() = Reply { muted, ..Reply::default() };
    }

    /// The agent has been told to stop, and is about to be ended.
    pub fn expect_end(&self) {
        self.reply().is_ending = true;
    }

    pub fn is_ending(&self) -> bool {
        self.reply().is_ending
    }

    pub fn reply_was_cut(&self) {
        self.reply().cut = true;
    }

    pub fn close_reply(&self) {
        self.reply().close();
        self.journal.flush();
    }

    pub fn last_words(&self) -> String {
        self.reply().words.clone()
    }

    pub fn add_output(&self, call: &str, piece: &str) {
        let outputs = &mut self.reply().outputs;
        if outputs.len() < MAX_OPEN_COMMANDS || outputs.contains_key(call) {
            outputs.entry(call.into()).or_default().push(piece.as_bytes());
        }
    }

    pub fn take_output(&self, call: &str) -> Option<String> {
        self.reply().outputs.remove(call).map(|output| output.text())
    }

    pub fn note_context(&self, used: u64, size: u64) {
        if std::mem::replace(&mut self.reply().context, (used, size)) != (used, size) {
            self.journal.record(Event::ContextUsed { used, size });
        }
    }

    pub fn offers(&self) -> Offers {
        self.offers.lock().expect("never poisoned").clone()
    }

    /// These are never history, so they pass even while it is muted.
    pub fn change_offers(&self, change: impl FnOnce(&mut Offers)) {
        let mut offers = self.offers.lock().expect("never poisoned");
        let before = offers.clone();
        change(&mut offers);
        if *offers != before {
            self.journal.record(Event::AgentOffers(offers.clone()));
        }
    }

    pub fn add(&self, mut event: Event) {
        let mut reply = self.reply();
        if reply.muted {
            return;
        }
        if let Some(message) = reply.superseded_by(&event) {
            self.journal.record(Event::Superseded { message });
            reply.words.clear();
        }
        match &event {
            Event::AgentText(Words { text, parent: None, .. }) if reply.words.len() < MAX_TEXT_BYTES => {
                reply.words.push_str(text)
            }
            Event::ToolCall(ToolCall { id, kind, title, output, .. }) => {
                if kind.as_deref() == Some("switch_mode") {
                    reply.switch = Some(id.clone());
                }
                match (reply.switch.as_ref() == Some(id), output) {
                    (true, Some(plan)) => reply.words.clone_from(plan),
                    (false, _) if title.is_some() => reply.words.clear(),
                    _ => {}
                }
            }
            _ => {}
        }
        if let Event::AgentText(Words { text, .. }) | Event::AgentThought(Words { text, .. }) = &mut event
            && text.len() > MAX_TEXT_BYTES
        {
            let whole = std::mem::take(text);
            let mut rest = whole.as_str();
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
                let mut part = event.clone();
                if let Event::AgentText(Words { text, .. }) | Event::AgentThought(Words { text, .. }) = &mut part {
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
            Event::AgentText(Words { message, parent: None, .. })
            | Event::AgentThought(Words { message, parent: None, .. })
                if *message != self.message =>
            {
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
            id => reply.superseded_by(&Event::AgentText(Words {
                text: "words".into(),
                message: Some(id.into()),
                parent: None,
            })),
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
