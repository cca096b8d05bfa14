//! Messages that wait for their turn.

use serde::{Deserialize, Serialize};
use toyon_proto::event::{Message, Mode, PauseReason};

use super::{OUT_OF_ORDER, Refusal, Status, require};

const MAX_QUEUED: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    pub id: String,
    pub mode: Mode,
    pub(super) is_command: bool,
    /// The turn that it may be given to, in the middle.
    steers: Option<u32>,
}

impl Status {
    pub(super) fn enqueue(&mut self, message: &Message) -> Result<(), Refusal> {
        self.require_open()?;
        // What is meant for a narrower mode must not reach a turn in a wider one.
        let turn = self.turn.as_ref().filter(|turn| message.steer && turn.mode == message.mode && !turn.stopping);
        let steers = turn.map(|_| self.turns);
        let queued = Queued { id: message.id.clone(), mode: message.mode, is_command: message.is_command(), steers };
        match &message.replaces {
            Some(old) => {
                let place = self.place_to_change(old)?;
                self.queue[place] = Queued { mode: self.queue[place].mode, ..queued };
            }
            None if message.id.starts_with(Message::RESUMPTION) => self.queue.push_back(queued),
            None if message.id.starts_with(Message::HANDOVER) => {
                require(self.handover_id().as_ref() == Some(&message.id), OUT_OF_ORDER)?;
                self.handover = None;
                self.queue.push_back(queued);
            }
            None => {
                require(self.queue.len() < MAX_QUEUED, "50 messages are already waiting. Wait, or stop the chat.")?;
                self.queue.push_back(queued);
                self.paused.take_if(|paused| paused.pause.reason != PauseReason::Waiting);
                (self.mode, self.options) = (message.mode, message.options.clone());
                (self.held, self.check.was_handed_over) = (false, false);
            }
        }
        self.move_on();
        self.plan = None;
        self.try_worker_again();
        Ok(())
    }

    pub(super) fn move_message(&mut self, id: &str, before: Option<&str>) -> Result<(), Refusal> {
        let (from, to) = (self.place_of(id)?, before.map_or(Ok(self.queue.len()), |before| self.place_of(before))?);
        let moved = self.queue.remove(from).expect("just found");
        self.queue.insert(to - usize::from(to > from), moved);
        Ok(())
    }

    pub(super) fn take_steer(&mut self, message: &str) -> Result<(), Refusal> {
        require(self.steers().any(|queued| queued.id == message), OUT_OF_ORDER)?;
        self.queue.retain(|queued| queued.id != message);
        // One that an agent has taken but not yet read is lost if it is ended, so a pause needs to know of them.
        self.turn.iter_mut().for_each(|turn| turn.steered.push(message.into()));
        Ok(())
    }

    /// Those that the running turn may be given.
    pub fn steers(&self) -> impl Iterator<Item = &Queued> {
        self.queue.iter().filter(|queued| self.turn.is_some() && queued.steers == Some(self.turns))
    }

    pub(super) fn place_of(&self, message: &str) -> Result<usize, Refusal> {
        let gone = "That message is no longer waiting: its turn has started, or it was edited or withdrawn.";
        self.queue.iter().position(|queued| queued.id == message).ok_or(gone)
    }

    pub(super) fn place_to_change(&self, message: &str) -> Result<usize, Refusal> {
        require(self.steers().all(|queued| queued.id != message), "That message is already on its way to the agent.")?;
        self.place_of(message)
    }
}
