//! Where a chat stands: a pure fold over its events, which also decides what may come next.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use toyon_proto::api::ChatState;
use toyon_proto::event::{Checkpoint, Event, Mode, Person, TurnOutcome, WorkerState};

const MAX_QUEUED: usize = 50;
const MAX_OPEN_CARDS: usize = 16;
const MAX_CARD_BYTES: usize = 2 << 10;
const MAX_CONFLICTS: usize = 200;

/// Stored as JSON, so new fields need defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub turns: u32,
    pub mode: Mode,
    /// The ids of messages that wait for their turn.
    pub queue: VecDeque<String>,
    pub turn: Option<Turn>,
    pub last_turn_failed: bool,
    /// The first message since the last landing.
    pub topic: Option<String>,
    pub worker: WorkerState,
    /// Whether the copy may hold changes that no checkpoint has.
    pub unsaved: bool,
    pub checkpoint: Option<Checkpoint>,
    /// Rises with each rewind. Workers and copies of an earlier one are out of date.
    pub generation: u64,
    pub landing: Option<Landing>,
    pub sync: Option<Sync>,
    /// The files that a sync left in conflict, until a turn or an edit has had the chance to resolve them.
    pub conflicts: Vec<String>,
    pub archive: Archive,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub message: String,
    pub stopping: bool,
    /// The open ones, and the latest answers, which the worker may not have had yet.
    pub cards: Vec<Card>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    pub options: Vec<String>,
    pub answer: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    pub seq: u64,
    pub by: Person,
    pub message: String,
    pub checkpoint: Checkpoint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sync {
    pub seq: u64,
    pub onto: String,
    /// The checkpoint that `onto` landed.
    pub landed: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Archive {
    #[default]
    No,
    Requested,
    Done,
}

/// Why an event cannot happen now.
pub type Refusal = &'static str;

const OUT_OF_ORDER: Refusal = "The chat has moved on. Reload it and try again.";

fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

impl Status {
    /// Changes nothing if it refuses.
    pub fn apply(&mut self, seq: u64, event: &Event) -> Result<(), Refusal> {
        match event {
            Event::UserMessage { id, mode, .. } => {
                self.require_open()?;
                require(self.queue.len() < MAX_QUEUED, "50 messages are already waiting. Wait, or stop the chat.")?;
                self.queue.push_back(id.clone());
                self.mode = *mode;
                self.try_worker_again();
            }
            Event::TurnStarted { turn, message } => {
                require(self.next_message() == Some(message) && *turn == self.turns + 1, OUT_OF_ORDER)?;
                self.queue.pop_front();
                self.turns = *turn;
                self.topic.get_or_insert_with(|| message.clone());
                self.turn = Some(Turn { message: message.clone(), stopping: false, cards: Vec::new() });
            }
            Event::PermissionRequested { id, options, .. } => {
                let cards = &mut self.turn.as_mut().ok_or(OUT_OF_ORDER)?.cards;
                let options: Vec<_> = options.iter().map(|option| option.id.clone()).collect();
                let bytes = id.len() + options.iter().map(|option| option.len() + 1).sum::<usize>();
                let open = cards.iter().filter(|card| card.answer.is_none()).count();
                require(open < MAX_OPEN_CARDS && bytes <= MAX_CARD_BYTES, OUT_OF_ORDER)?;
                require(cards.iter().all(|card| card.id != *id), OUT_OF_ORDER)?;
                // A worker asks one thing at a time, so it has had the earlier answers.
                cards.retain(|card| card.answer.is_none());
                cards.push(Card { id: id.clone(), options, answer: None });
            }
            Event::PermissionAnswered { id, option, .. } => {
                let mut cards = self.turn.iter_mut().flat_map(|turn| &mut turn.cards);
                let card = cards.find(|card| card.id == *id && card.answer.is_none());
                let card = card.ok_or("That card is closed: it was answered, or its turn ended.")?;
                require(card.options.contains(option), "That card has no such option.")?;
                card.answer = Some(option.clone());
            }
            Event::StopRequested { .. } => {
                require(self.turn.is_some() || !self.queue.is_empty(), "The agent is not working.")?;
                self.stop();
            }
            Event::TurnEnded { turn, outcome, .. } => {
                require(self.turn.is_some() && *turn == self.turns, OUT_OF_ORDER)?;
                self.turn = None;
                self.last_turn_failed = *outcome == TurnOutcome::Failed;
                if *outcome == TurnOutcome::Done {
                    self.conflicts.clear();
                }
            }
            Event::Checkpoint { turn, checkpoint } => {
                require(turn.is_none_or(|turn| self.turn.is_some() && turn == self.turns), OUT_OF_ORDER)?;
                if self.checkpoint.replace(checkpoint.clone()).is_some_and(|before| before.commit != checkpoint.commit)
                    && self.sync.is_none()
                {
                    self.conflicts.clear();
                }
            }
            Event::Worker { state, .. } => self.move_worker(*state)?,
            Event::LandingStarted { by, message, checkpoint } => {
                self.require_idle()?;
                self.landing =
                    Some(Landing { seq, by: by.clone(), message: message.clone(), checkpoint: checkpoint.clone() });
            }
            Event::Landed { commit, .. } => {
                let landing = self.landing.take().ok_or(OUT_OF_ORDER)?;
                self.sync = Some(Sync { seq, onto: commit.clone(), landed: Some(landing.checkpoint.commit) });
                self.topic = None;
            }
            Event::LandingFailed { .. } => drop(self.landing.take().ok_or(OUT_OF_ORDER)?),
            Event::SyncRequested { onto } => {
                self.require_idle()?;
                self.sync = Some(Sync { seq, onto: onto.clone(), landed: None });
                self.try_worker_again();
            }
            Event::Synced { conflicts, .. } => {
                self.sync.take().ok_or(OUT_OF_ORDER)?;
                self.conflicts.splice(..0, conflicts.iter().filter(|path| path.len() <= 1024).cloned());
                self.conflicts.truncate(MAX_CONFLICTS);
            }
            Event::Rewound { checkpoint, .. } => {
                self.require_idle()?;
                self.checkpoint = Some(checkpoint.clone());
                self.conflicts.clear();
                (self.generation, self.unsaved, self.last_turn_failed) = (seq, false, false);
            }
            Event::Forked { turn, mode, checkpoint, .. } => {
                *self = Self { turns: *turn, mode: *mode, checkpoint: Some(checkpoint.clone()), ..Self::default() };
            }
            Event::ArchiveRequested { .. } => {
                self.require_open()?;
                self.stop();
                self.archive = Archive::Requested;
                self.try_worker_again();
            }
            Event::Archived => {
                require(self.archive == Archive::Requested && !self.unsaved && !self.has_worker(), OUT_OF_ORDER)?;
                require(self.landing.is_none(), OUT_OF_ORDER)?;
                self.archive = Archive::Done;
            }
            Event::ArchiveFailed { .. } => {
                require(self.archive == Archive::Requested, OUT_OF_ORDER)?;
                self.archive = Archive::No;
            }
            Event::Restored { .. } => {
                require(self.archive == Archive::Done, "This chat is not archived.")?;
                self.archive = Archive::No;
            }
            Event::AgentText { .. }
            | Event::AgentThought { .. }
            | Event::Superseded { .. }
            | Event::ToolCall(_)
            | Event::Plan { .. }
            | Event::Progress { .. }
            | Event::Command { .. }
            | Event::Server { .. }
            | Event::Notice { .. } => {}
        }
        Ok(())
    }

    fn move_worker(&mut self, state: WorkerState) -> Result<(), Refusal> {
        require(self.turn.is_none() && self.archive != Archive::Done, OUT_OF_ORDER)?;
        match state {
            WorkerState::Ready => {
                require(self.worker == WorkerState::Starting, OUT_OF_ORDER)?;
                self.unsaved = true;
            }
            WorkerState::Asleep => self.unsaved = false,
            WorkerState::Failed => self.queue.clear(),
            WorkerState::Starting | WorkerState::Lost => {}
        }
        self.worker = state;
        Ok(())
    }

    fn stop(&mut self) {
        self.queue.clear();
        if let Some(turn) = &mut self.turn {
            turn.stopping = true;
            turn.cards.clear();
        }
    }

    /// A worker that could not start is tried again only when a person asks for something.
    fn try_worker_again(&mut self) {
        if self.worker == WorkerState::Failed {
            self.worker = WorkerState::Lost;
        }
    }

    pub fn require_open(&self) -> Result<(), Refusal> {
        require(self.archive == Archive::No, "This chat is archived. Restore it first.")
    }

    pub fn require_idle(&self) -> Result<(), Refusal> {
        self.require_open()?;
        require(self.turn.is_none() && self.queue.is_empty(), "The agent is working. Wait for it, or stop it.")?;
        require(self.landing.is_none(), "This chat is landing. Wait for that to finish.")?;
        require(self.sync.is_none(), "This chat is taking in the trunk's changes. Try again in a moment.")
    }

    /// The message whose turn can start now.
    pub fn next_message(&self) -> Option<&String> {
        let free = self.worker == WorkerState::Ready && self.turn.is_none() && self.landing.is_none();
        self.queue.front().filter(|_| free && self.sync.is_none())
    }

    pub fn has_worker(&self) -> bool {
        matches!(self.worker, WorkerState::Starting | WorkerState::Ready)
    }

    /// Whether something is waiting that only a worker can do.
    pub fn needs_worker(&self) -> bool {
        let work = match self.archive {
            Archive::No => self.turn.is_some() || !self.queue.is_empty() || self.sync.is_some(),
            Archive::Requested => self.unsaved,
            Archive::Done => false,
        };
        work && self.worker != WorkerState::Failed
    }

    pub fn state(&self) -> ChatState {
        match &self.turn {
            _ if self.archive == Archive::Done => ChatState::Archived,
            Some(turn) if turn.cards.iter().any(|card| card.answer.is_none()) => ChatState::Waiting,
            Some(_) => ChatState::Working,
            None if self.worker == WorkerState::Failed => ChatState::Failed,
            None if self.landing.is_some() => ChatState::Landing,
            None if self.queue.is_empty() && self.last_turn_failed => ChatState::Failed,
            None if self.queue.is_empty() => ChatState::Idle,
            None if self.worker == WorkerState::Ready && self.turns > 0 => ChatState::Working,
            None => ChatState::Starting,
        }
    }
}

#[cfg(test)]
mod tests;
