//! The searchable text of a run of events.

use toyon_proto::api::HitKind;
use toyon_proto::event::{Attachment, Event, Numbered, ToolCall, Words};

use crate::store::Passage;

/// A longer reply becomes several passages, so that indexing it as it grows stays cheap.
const MAX_REPLY_BYTES: usize = 32 << 10;

pub struct Passages {
    chat: String,
    pub found: Vec<Passage>,
    /// Whose words the last passage holds, while more of them may follow.
    open: Option<(Option<String>, Option<String>)>,
}

impl Passages {
    pub fn new(chat: &str) -> Self {
        Self { chat: chat.into(), found: Vec::new(), open: None }
    }

    /// The first event of a reply that has not ended.
    pub fn open_since(&self) -> Option<u64> {
        self.open.as_ref().and(self.found.last()).map(|passage| passage.seq)
    }

    pub fn add(&mut self, Numbered { seq, event, .. }: Numbered) {
        let (kind, text) = match event {
            Event::AgentText(Words { text, message, parent }) => {
                let speaker = (message, parent);
                let goes_on = self.open.replace(speaker.clone()) == Some(speaker);
                // Past the limit it still waits for a space, so as not to split a word.
                let has_room = |last: &&mut Passage| {
                    let is_mid_word =
                        !last.text.ends_with(char::is_whitespace) && !text.starts_with(char::is_whitespace);
                    last.text.len() < MAX_REPLY_BYTES << usize::from(is_mid_word)
                };
                match self.found.last_mut().filter(|_| goes_on).filter(has_room) {
                    Some(last) => return last.text.push_str(&text),
                    None => (HitKind::Reply, text),
                }
            }
            Event::UserMessage(message) => {
                let attached = message.attachments.into_iter().filter_map(|attachment| match attachment {
                    Attachment::Comment { text, .. } => Some(text),
                    Attachment::Upload(upload) => Some(upload.name),
                    _ => None,
                });
                (HitKind::Message, [message.text].into_iter().chain(attached).collect::<Vec<_>>().join("\n"))
            }
            Event::ToolCall(ToolCall { title: Some(text), .. }) | Event::ShellRequested { command: text, .. } => {
                (HitKind::Tool, text)
            }
            Event::QuestionAsked { text, .. } => (HitKind::Tool, text),
            // These can fall in the middle of a word.
            Event::Checkpoint { turn: None, .. } | Event::Server { .. } | Event::AgentOffers(_) => return,
            _ => return self.open = None,
        };
        self.open.take_if(|_| kind != HitKind::Reply);
        // A tool call's updates repeat its title.
        if kind != HitKind::Tool || self.found.last().is_none_or(|last| last.text != text) {
            self.found.push(Passage { chat_id: self.chat.clone(), seq, kind, text });
        }
    }
}
