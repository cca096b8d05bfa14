//! Where a chat stands: a pure fold over its events, which also decides what may come next.

mod check;
mod landing;
mod queue;
mod turn;

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use toyon_proto::api::ChatState;
use toyon_proto::event::{
    Branch, Budget, Checkpoint, Event, Message, Mode, Pause, PauseReason, PullRequest, TurnOutcome, WorkerState,
};

use self::check::Check;
pub use self::landing::Landing;
use self::landing::{Approval, Sync};
use self::queue::Queued;
use self::turn::Card;
pub use self::turn::Turn;

const MAX_UNHEARD: usize = 10;
const MAX_PAUSE_BYTES: usize = 1 << 10;
const MAX_CONFLICTS: usize = 200;

/// Stored as JSON, so new fields need defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub turns: u32,
    pub mode: Mode,
    pub options: BTreeMap<String, String>,
    pub queue: VecDeque<Queued>,
    pub turn: Option<Turn>,
    pub last_turn_failed: bool,
    pub paused: Option<Paused>,
    /// The plan that waits for approval.
    pub plan: Option<u64>,
    /// If not the server's usual one.
    pub budget: Option<Budget>,
    pub shell: Option<Shell>,
    /// The latest events that the agent is to be told of with the next message.
    pub unheard: Vec<u64>,
    /// The latest event that asked for a person, or told of a result.
    pub attention: u64,
    /// The first message since the last landing.
    pub topic: Option<String>,
    pub worker: WorkerState,
    /// Whether the copy may hold changes that no checkpoint has.
    pub unsaved: bool,
    pub checkpoint: Option<Checkpoint>,
    /// Rises with each rewind. Workers and copies of an earlier one are out of date.
    pub generation: u64,
    pub check: Check,
    /// The failure that Toyon is about to send the agent.
    pub handover: Option<u64>,
    /// The ends of the latest turns that changed files, since the last landing.
    pub worked: Vec<u64>,
    /// The end of the latest turn, which may have only named a better commit message.
    pub last_reply: Option<u64>,
    /// A person's own commit message and recap.
    pub draft: Option<u64>,
    /// Each person's latest.
    pub approvals: Vec<Approval>,
    pub landing: Option<Landing>,
    pub held: bool,
    pub branch: Option<Branch>,
    /// The last turn whose files lack commits that others pushed, and the branch as it was before any of those.
    pub before_others: Option<(u32, Option<Branch>)>,
    pub pull: Option<PullRequest>,
    /// As in `branch_pushed`.
    pub description: String,
    /// How many times it has landed.
    pub landings: u32,
    pub sync: Option<Sync>,
    /// It waits for the turn or the command to end.
    pub next_sync: Option<Sync>,
    /// The files that a sync left in conflict, until a turn or an edit has had the chance to resolve them.
    pub conflicts: Vec<String>,
    pub archive: Archive,
    /// Its conversation may then hold what was an earlier owner's alone.
    pub has_changed_hands: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paused {
    pub seq: u64,
    pub pause: Pause,
    /// The message whose turn it stopped, then those that steered that turn.
    pub interrupted: Vec<String>,
    /// That turn's.
    pub mode: Mode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    pub seq: u64,
    pub command: String,
    pub stopping: bool,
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
const LANDING: Refusal = "This chat is landing. Wait for that to finish.";
pub const CARD_CLOSED: Refusal = "That card is closed: it was answered, or its turn ended.";

fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

impl Status {
    /// Changes nothing if it refuses.
    pub fn apply(&mut self, seq: u64, event: &Event) -> Result<(), Refusal> {
        match event {
            Event::UserMessage(message) => self.enqueue(message)?,
            Event::MessageMoved { id, before } => self.move_message(id, before.as_deref())?,
            Event::MessageWithdrawn { id } => drop(self.queue.remove(self.place_to_change(id)?)),
            Event::Steered { message } => self.take_steer(message)?,
            Event::ModeChanged { mode, .. } => {
                self.require_open()?;
                let running = self
                    .turn
                    .iter_mut()
                    .map(|turn| &mut turn.mode)
                    .chain(self.paused.iter_mut().map(|paused| &mut paused.mode));
                running.chain(self.queue.iter_mut().map(|queued| &mut queued.mode)).for_each(|own| *own = *mode);
                self.mode = *mode;
                // Except from `ask` to `auto`, the agent is started again, and does not wait for its answer.
                if let Some(turn) = self
                    .turn
                    .as_mut()
                    .filter(|turn| turn.started_in != *mode && (turn.started_in, *mode) != (Mode::Ask, Mode::Auto))
                {
                    turn.started_in = *mode;
                    turn.cards.clear();
                }
            }
            Event::PlanProposed { .. } => {
                require(self.turn.is_some(), OUT_OF_ORDER)?;
                self.plan = Some(seq).filter(|_| self.queue.is_empty());
            }
            Event::ChatsProposed { .. } => self.attention = seq,
            Event::Paused(pause) => self.pause(seq, pause)?,
            Event::Resumed { onto, .. } => {
                self.paused.take().ok_or("This chat is not paused.")?;
                if let Some(onto) =
                    onto.clone().filter(|_| self.turn.is_none() && self.landing.is_none() && self.sync.is_none())
                {
                    self.sync = Some(Sync { seq, onto, landed: None });
                }
                self.try_worker_again();
            }
            Event::BudgetSet { budget, .. } => self.budget = Some(*budget),
            Event::TurnStarted { turn, message, .. } => {
                require(self.next_message() == Some(message) && *turn == self.turns + 1, OUT_OF_ORDER)?;
                let Queued { mode, is_command, .. } = self.queue.pop_front().expect("just required");
                self.turns = *turn;
                if !message.starts_with(Message::HANDOVER) {
                    self.topic.get_or_insert_with(|| message.clone());
                }
                self.turn = Some(Turn {
                    message: message.clone(),
                    mode,
                    started_in: mode,
                    stopping: false,
                    cards: Vec::new(),
                    steered: Vec::new(),
                    news: if is_command { Vec::new() } else { std::mem::take(&mut self.unheard) },
                    settled: self.checkpoint.clone(),
                    tree_before: self.checkpoint.as_ref().map(|checkpoint| checkpoint.tree.clone()),
                    parked_at: None,
                });
            }
            Event::PermissionRequested { id, title, options, .. } => {
                let options = options.iter().map(|option| option.id.clone()).collect();
                self.turn.as_mut().ok_or(OUT_OF_ORDER)?.open(Card::new(seq, id, title, Some(options)))?;
                self.attention = seq;
            }
            Event::QuestionAsked { id, text, .. } => {
                self.turn.as_mut().ok_or(OUT_OF_ORDER)?.open(Card::new(seq, id, text, None))?;
                self.attention = seq;
            }
            Event::PermissionAnswered { id, option, .. } => {
                let card = self.open_card(id)?;
                require(card.options.iter().flatten().any(|known| known == option), "That card has no such option.")?;
                card.answer = Some(option.clone());
            }
            Event::QuestionAnswered { id, values, .. } => {
                let card = self.open_card(id)?;
                require(card.options.is_none(), "That card takes one of its options.")?;
                card.answer = Some(serde_json::json!(values).to_string());
            }
            Event::StopRequested { .. } => {
                require(
                    self.is_working() || self.paused.is_some() || self.plan.is_some() || self.check.running.is_some(),
                    "The agent is not working.",
                )?;
                self.stop();
            }
            Event::ShellRequested { command, .. } => {
                self.require_open()?;
                require(self.shell.is_none(), "A command is still running. Wait for it, or stop it.")?;
                require(self.landing.is_none(), LANDING)?;
                self.shell = Some(Shell { seq, command: command.clone(), stopping: false });
                self.try_worker_again();
            }
            Event::ShellEnded { .. } => {
                self.shell.take().ok_or(OUT_OF_ORDER)?;
                self.tell_agent(seq);
            }
            Event::FilesEdited { .. } | Event::OutboundAllowed { .. } | Event::ProposalAnswered { .. } => {
                self.tell_agent(seq)
            }
            Event::Combined { conflicts, .. } => {
                self.add_conflicts(conflicts);
                self.tell_agent(seq);
            }
            Event::TurnEnded { turn, outcome, .. } => {
                require(self.turn.is_some() && *turn == self.turns, OUT_OF_ORDER)?;
                let ended = self.turn.take().expect("just required");
                self.last_turn_failed = *outcome == TurnOutcome::Failed && self.paused.is_none();
                if *outcome == TurnOutcome::Done {
                    self.conflicts.clear();
                    self.note_work(seq, ended.tree_before.as_deref());
                } else {
                    // It may never have read its message.
                    ended.news.into_iter().for_each(|news| self.tell_agent(news));
                }
                if self.last_turn_failed || (*outcome == TurnOutcome::Done && self.queue.is_empty()) {
                    self.attention = seq;
                }
            }
            Event::Checkpoint { turn, checkpoint } => {
                require(turn.is_none_or(|turn| self.turn.is_some() && turn == self.turns), OUT_OF_ORDER)?;
                if let Some(ending) = self.turn.as_mut().filter(|_| turn.is_some()) {
                    ending.settled = Some(checkpoint.clone());
                }
                if self.checkpoint.replace(checkpoint.clone()).is_some_and(|before| before.commit != checkpoint.commit)
                    && self.sync.is_none()
                {
                    self.conflicts.clear();
                }
            }
            Event::Worker { state, .. } => self.move_worker(seq, *state)?,
            Event::CheckRequested { .. } => self.ask_for_check(seq)?,
            Event::Check { command, tree, state, .. } => self.note_check(seq, command, tree, *state)?,
            Event::LandingDrafted { .. }
            | Event::Approved { .. }
            | Event::LandingStarted { .. }
            | Event::LandingProgress { .. }
            | Event::WithdrawalRequested { .. }
            | Event::Landed { .. }
            | Event::LandingFailed { .. }
            | Event::BranchPushed { .. }
            | Event::PullUpdated { .. }
            | Event::PullChanged { .. }
            | Event::BranchTakenIn { .. }
            | Event::SyncRequested { .. }
            | Event::Synced { .. } => self.apply_to_landing(seq, event)?,
            Event::Rewound { checkpoint, .. } | Event::RewindUndone { checkpoint, .. } => {
                self.require_idle()?;
                if let Event::Rewound { turn, .. } = event {
                    self.forget_others_since(*turn);
                }
                self.checkpoint = Some(checkpoint.clone());
                self.move_on();
                self.conflicts.clear();
                self.unheard.clear();
                (self.worked, self.last_reply) = Default::default();
                (self.plan, self.paused, self.held) = (None, None, false);
                (self.generation, self.unsaved, self.last_turn_failed) = (seq, false, false);
            }
            Event::Forked { turn, mode, checkpoint, .. } => {
                *self = Self { turns: *turn, mode: *mode, checkpoint: Some(checkpoint.clone()), ..Self::default() };
            }
            Event::TakenOver { .. } => {
                self.require_idle()?;
                // Nothing that its last owner asked for may go on with the new one's key.
                self.stop();
                self.has_changed_hands = true;
            }
            Event::ArchiveRequested { .. } => {
                self.require_open()?;
                self.stop();
                self.archive = Archive::Requested;
                self.try_worker_again();
            }
            Event::Archived => {
                require(self.archive == Archive::Requested && !self.unsaved && !self.has_worker(), OUT_OF_ORDER)?;
                require(self.landing.is_none() && self.turn.is_none(), OUT_OF_ORDER)?;
                (self.archive, self.shell) = (Archive::Done, None);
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
            | Event::AgentOffers(_)
            | Event::ContextUsed { .. }
            | Event::OutboundRefused { .. }
            | Event::Progress { .. }
            | Event::Command { .. }
            | Event::Server { .. }
            | Event::Shared { .. }
            | Event::Notice { .. } => {}
        }
        self.start_due_sync(seq);
        Ok(())
    }

    fn pause(&mut self, seq: u64, pause: &Pause) -> Result<(), Refusal> {
        self.require_open()?;
        let is_news = |earlier: &Paused| ![pause.reason, PauseReason::Waiting].contains(&earlier.pause.reason);
        require(self.paused.as_ref().is_none_or(is_news) && pause.text.len() <= MAX_PAUSE_BYTES, OUT_OF_ORDER)?;
        // A turn that a person has stopped stays stopped.
        let running = self
            .turn
            .iter()
            .filter(|turn| !turn.stopping)
            .flat_map(|turn| [&turn.message].into_iter().chain(&turn.steered));
        let running = running.cloned().collect();
        let mode = self.turn.as_ref().map_or(self.mode, |turn| turn.mode);
        let (interrupted, mode) =
            self.paused.take().map_or((running, mode), |earlier| (earlier.interrupted, earlier.mode));
        self.paused = Some(Paused { seq, pause: pause.clone(), interrupted, mode });
        self.stop_turn();
        if pause.reason != PauseReason::Waiting {
            self.attention = seq;
        }
        Ok(())
    }

    fn add_conflicts(&mut self, paths: &[String]) {
        self.conflicts.splice(..0, paths.iter().filter(|path| path.len() <= 1024).cloned());
        self.conflicts.truncate(MAX_CONFLICTS);
    }

    fn open_card(&mut self, id: &str) -> Result<&mut Card, Refusal> {
        let mut cards = self.turn.iter_mut().flat_map(|turn| &mut turn.cards);
        cards.find(|card| card.id == id && card.answer.is_none()).ok_or(CARD_CLOSED)
    }

    fn tell_agent(&mut self, seq: u64) {
        self.unheard.push(seq);
        self.unheard.sort();
        self.unheard.drain(..self.unheard.len().saturating_sub(MAX_UNHEARD));
    }

    fn move_worker(&mut self, seq: u64, state: WorkerState) -> Result<(), Refusal> {
        let is_asking = self.open_cards().next().is_some();
        let can_move = |turn: &Turn| match state {
            // Its card may have been answered while its worker was being put to sleep.
            WorkerState::Asleep => true,
            WorkerState::Lost if is_asking => true,
            _ => turn.parked_at.is_some() && self.worker != WorkerState::Ready,
        };
        require(self.turn.as_ref().is_none_or(can_move) && self.archive != Archive::Done, OUT_OF_ORDER)?;
        match state {
            WorkerState::Ready => {
                require(self.worker == WorkerState::Starting, OUT_OF_ORDER)?;
                self.unsaved = true;
            }
            WorkerState::Asleep => self.unsaved = false,
            WorkerState::Failed => {
                self.queue.clear();
                (self.shell, self.attention) = (None, seq);
            }
            WorkerState::Lost => self.shell = None,
            WorkerState::Starting => {}
        }
        self.worker = state;
        if let Some(turn) = self.turn.as_mut().filter(|_| matches!(state, WorkerState::Asleep | WorkerState::Lost)) {
            turn.parked_at = Some(turn.cards.last().map_or(seq, |card| card.seq));
        }
        if !self.has_worker() && self.sync.is_none() {
            // Merely waking a chat must start neither a check nor a turn.
            self.move_on();
        }
        Ok(())
    }

    fn stop(&mut self) {
        self.move_on();
        self.queue.clear();
        (self.paused, self.plan) = (None, None);
        self.stop_turn();
        if let Some(shell) = &mut self.shell {
            shell.stopping = true;
        }
    }

    fn stop_turn(&mut self) {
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
        require(self.shell.is_none(), "A command is running. Wait for it, or stop it.")?;
        require(self.landing.is_none(), LANDING)?;
        require(self.sync.is_none(), "This chat is taking in the trunk's changes. Try again in a moment.")
    }

    /// A landing has no use for the chat's own worker.
    pub fn can_sleep(&self) -> bool {
        let is_busy = (self.is_working() && !(self.is_parked() && self.only_asks())) || self.sync.is_some();
        self.archive == Archive::No && !is_busy && self.check.running.is_none()
    }

    /// The message whose turn can start now.
    pub fn next_message(&self) -> Option<&String> {
        let free = self.worker == WorkerState::Ready && self.turn.is_none() && self.landing.is_none();
        self.queue
            .front()
            .filter(|_| free && self.sync.is_none() && self.shell.is_none() && self.paused.is_none())
            .map(|queued| &queued.id)
    }

    pub fn open_cards(&self) -> impl Iterator<Item = &Card> {
        self.turn.iter().flat_map(|turn| &turn.cards).filter(|card| card.answer.is_none())
    }

    /// Whether its turn waits for the answer to a card that an earlier worker put.
    pub fn is_parked(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| self.open_cards().any(|card| Some(card.seq) == turn.parked_at))
    }

    /// Whether all that it does is wait for the answer to a card, which needs no worker.
    pub fn only_asks(&self) -> bool {
        self.open_cards().next().is_some() && self.shell.is_none()
    }

    /// Whether something runs, or is about to.
    pub fn is_working(&self) -> bool {
        self.turn.is_some() || (!self.queue.is_empty() && self.paused.is_none()) || self.shell.is_some()
    }

    /// Whether anything goes on that needs no person.
    pub fn is_under_way(&self) -> bool {
        self.needs_worker() || self.landing.is_some() || self.check.running.is_some() || self.handover.is_some()
    }

    pub fn is_stopping(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.stopping) || self.shell.as_ref().is_some_and(|shell| shell.stopping)
    }

    pub fn has_worker(&self) -> bool {
        matches!(self.worker, WorkerState::Starting | WorkerState::Ready)
    }

    /// Whether something is waiting that only a worker can do.
    pub fn needs_worker(&self) -> bool {
        let work = match self.archive {
            Archive::No => {
                (self.is_working() && !self.only_asks())
                    || self.sync.is_some()
                    || (self.check.due.is_some() && self.check.is_asked)
            }
            Archive::Requested => self.unsaved,
            Archive::Done => false,
        };
        work && self.worker != WorkerState::Failed
    }

    pub fn state(&self) -> ChatState {
        match &self.turn {
            _ if self.archive == Archive::Done => ChatState::Archived,
            Some(_) if self.open_cards().next().is_some() => ChatState::Waiting,
            Some(_) => ChatState::Working,
            None if self.shell.is_some() => ChatState::Working,
            None if self.worker == WorkerState::Failed => ChatState::Failed,
            None if self.landing.is_some() => ChatState::Landing,
            None if self.paused.is_some() => ChatState::Paused,
            None if self.plan.is_some() => ChatState::Waiting,
            None if self.handover.is_some() => ChatState::Working,
            None if self.queue.is_empty() && self.last_turn_failed => ChatState::Failed,
            None if self.queue.is_empty() => ChatState::Idle,
            None if self.worker == WorkerState::Ready && self.turns > 0 => ChatState::Working,
            None => ChatState::Starting,
        }
    }
}

#[cfg(test)]
mod tests;
