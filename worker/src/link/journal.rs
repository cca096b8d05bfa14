//! Events wait here until the control plane has stored them.

use std::collections::VecDeque;
use std::time::Duration;

use futures::Stream;
use tokio::sync::watch;
use toyon_proto::event::{Event, MAX_EVENT_BYTES};
use toyon_proto::link::Entries;

/// Past this, the agent's output is left unread until there is room.
const MAX_HELD_BYTES: usize = 8 << 20;
const MAX_BATCH_BYTES: usize = 1 << 20;
const MAX_MERGED_TEXT_BYTES: usize = 32 << 10;
/// How keys and tokens start. The control plane can mask one only if it arrives in one event.
const KEY_PREFIXES: [&str; 9] = ["sk-", "ghp_", "gho_", "github_pat_", "glpat-", "eyJ", "AIza", "key_", "rt_"];
const KEY_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Journal(watch::Sender<Pending>);

impl Journal {
    pub fn record(&self, event: Event) {
        self.0.send_modify(|pending| pending.push(event));
    }

    /// No more text is coming, so none need wait for it.
    pub fn flush(&self) {
        self.0.send_modify(Pending::seal);
    }

    pub fn acknowledge(&self, index: u64) {
        self.0.send_modify(|pending| pending.acknowledge(index));
    }

    pub async fn room(&self) {
        if self.0.borrow().bytes >= MAX_HELD_BYTES {
            self.until(|pending| pending.bytes < MAX_HELD_BYTES).await;
        }
    }

    /// Waits until all that has been recorded so far is stored.
    pub async fn stored(&self) {
        let last = self.0.borrow().last();
        self.until(|pending| pending.acknowledged >= last).await;
    }

    /// For one connection: all that is unacknowledged, then what follows. One batch is in flight at a time, so
    /// batches grow and text merges exactly as much as the control plane lags.
    pub fn batches(&self) -> impl Stream<Item = Entries> + use<> {
        futures::stream::unfold((self.clone(), 0), |(journal, sent)| async move {
            journal.until(|pending| pending.acknowledged >= sent && pending.last() > pending.acknowledged).await;
            if journal.0.borrow().ends_in_key() {
                let _ = tokio::time::timeout(KEY_PATIENCE, journal.until(|pending| !pending.ends_in_key())).await;
            }
            let mut batch = Entries::default();
            journal.0.send_modify(|pending| batch = pending.batch());
            let sent = batch.first + batch.events.len() as u64 - 1;
            Some((batch, (journal, sent)))
        })
    }

    async fn until(&self, condition: impl FnMut(&Pending) -> bool) {
        let _ = self.0.subscribe().wait_for(condition).await;
    }
}

#[derive(Default)]
struct Pending {
    acknowledged: u64,
    /// JSON that may have been sent, and so never changes.
    sealed: VecDeque<String>,
    bytes: usize,
    /// The latest event, while more text can still join it.
    open: Option<Event>,
}

impl Pending {
    fn last(&self) -> u64 {
        self.acknowledged + self.sealed.len() as u64 + u64::from(self.open.is_some())
    }

    /// Whether the latest text stops in what may be the middle of a key.
    fn ends_in_key(&self) -> bool {
        let Some(Event::AgentText(words) | Event::AgentThought(words)) = &self.open else { return false };
        let word =
            words.text.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default();
        !word.is_empty() && KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix) || prefix.starts_with(word))
    }

    fn push(&mut self, event: Event) {
        match (&mut self.open, &event) {
            (Some(Event::AgentText(open)), Event::AgentText(more))
            | (Some(Event::AgentThought(open)), Event::AgentThought(more))
                if (&open.message, &open.parent) == (&more.message, &more.parent)
                    && open.text.len() + more.text.len() <= MAX_MERGED_TEXT_BYTES =>
            {
                open.text.push_str(&more.text);
            }
            _ => {
                self.seal();
                self.open = Some(event);
            }
        }
    }

    fn seal(&mut self) {
        let Some(event) = self.open.take() else { return };
        let to_json = |event: &Event| serde_json::to_string(event).expect("events are plain data");
        let mut json = to_json(&event);
        if json.len() > MAX_EVENT_BYTES {
            json = to_json(&Event::notice("The agent sent an update that was too large to keep."));
        }
        self.bytes += json.len();
        self.sealed.push_back(json);
    }

    fn batch(&mut self) -> Entries {
        self.seal();
        let mut bytes = 0;
        let fitting = self.sealed.iter().take_while(|json| {
            let fits = bytes < MAX_BATCH_BYTES;
            bytes += json.len();
            fits
        });
        Entries { first: self.acknowledged + 1, events: fitting.cloned().collect() }
    }

    fn acknowledge(&mut self, index: u64) {
        while self.acknowledged < index
            && let Some(json) = self.sealed.pop_front()
        {
            self.bytes -= json.len();
            self.acknowledged += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use toyon_proto::event::Words;

    use super::*;

    #[derive(Clone, Debug)]
    enum Step {
        Say(String, bool),
        Send { arrives: bool, ack_arrives: bool },
    }

    fn step() -> impl Strategy<Value = Step> {
        prop_oneof![
            ("[a-zé]{1,4}", any::<bool>()).prop_map(|(text, other_message)| Step::Say(text, other_message)),
            any::<(bool, bool)>().prop_map(|(arrives, ack_arrives)| Step::Send { arrives, ack_arrives }),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn text_is_stored_once_and_in_order_whatever_is_lost(steps in prop::collection::vec(step(), 0..60)) {
            let mut pending = Pending::default();
            let (mut said, mut stored) = (String::new(), Vec::new());
            for step in steps.into_iter().chain([Step::Send { arrives: true, ack_arrives: true }]) {
                match step {
                    Step::Say(text, other_message) => {
                        said.push_str(&text);
                        pending.push(Event::AgentText(Words { text, message: other_message.then(|| "b".into()), parent: None }));
                    }
                    Step::Send { arrives, ack_arrives } => {
                        let batch = pending.batch();
                        if arrives {
                            let known = stored.len() + 1 - batch.first as usize;
                            stored.extend(batch.events.into_iter().skip(known));
                        }
                        if ack_arrives {
                            pending.acknowledge(stored.len() as u64);
                        }
                    }
                }
            }
            let text = |json: &String| serde_json::from_str::<serde_json::Value>(json).unwrap()["text"].as_str().unwrap().to_owned();
            prop_assert_eq!(stored.iter().map(text).collect::<String>(), said);
            prop_assert_eq!((pending.bytes, pending.last()), (0, pending.acknowledged));
        }
    }
}
