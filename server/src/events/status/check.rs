//! The chat's own check, and failures on their way to the agent.

use serde::{Deserialize, Serialize};
use toyon_proto::event::{CommandState, Message};

use super::{OUT_OF_ORDER, Refusal, Status, require};

const MAX_WORKED: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The event that wants one. Whatever takes this away stops it.
    pub due: Option<u64>,
    pub(super) is_asked: bool,
    /// The command, from its start until its end is logged.
    pub running: Option<String>,
    /// The tree of the latest one that finished, and whether it passed.
    last: Option<(String, bool)>,
    /// Since a person last wrote. An agent that cannot fix it must not go on for ever.
    pub(super) was_handed_over: bool,
}

impl Status {
    /// For a turn that has ended well.
    pub(super) fn note_work(&mut self, seq: u64, tree_before: Option<&str>) {
        let Some(now) = self.checkpoint.as_ref().filter(|now| now.changes.files > 0) else { return };
        self.last_reply = Some(seq);
        if tree_before != Some(&now.tree) {
            self.worked.push(seq);
            self.worked.drain(..self.worked.len().saturating_sub(MAX_WORKED));
        }
        if self.queue.is_empty() && self.check.last.as_ref().is_none_or(|(tree, _)| *tree != now.tree) {
            (self.check.due, self.check.is_asked) = (Some(seq), false);
        }
    }

    pub(super) fn ask_for_check(&mut self, seq: u64) -> Result<(), Refusal> {
        self.require_idle()?;
        (self.check.due, self.check.is_asked) = (Some(seq), true);
        self.try_worker_again();
        Ok(())
    }

    pub(super) fn note_check(
        &mut self,
        seq: u64,
        command: &str,
        tree: &str,
        state: CommandState,
    ) -> Result<(), Refusal> {
        require(state == CommandState::Stopped || self.check.due.is_some(), OUT_OF_ORDER)?;
        self.check.running = (state == CommandState::Running).then(|| command.into());
        if matches!(state, CommandState::Running | CommandState::Stopped) {
            return Ok(());
        }
        (self.check.due, self.check.last) = (None, Some((tree.into(), state == CommandState::Passed)));
        if state == CommandState::Failed {
            let is_first = !self.check.is_asked && !std::mem::replace(&mut self.check.was_handed_over, true);
            if is_first { self.hand_over(seq) } else { self.tell_agent(seq) }
        }
        if self.handover.is_none() {
            self.attention = seq;
        }
        Ok(())
    }

    /// For the files as they are now.
    pub fn check_state(&self) -> Option<CommandState> {
        if self.check.running.is_some() && self.check.due.is_some() {
            return Some(CommandState::Running);
        }
        let now = self.checkpoint.as_ref()?;
        let (_, passed) = self.check.last.as_ref().filter(|(tree, _)| *tree == now.tree)?;
        Some(if *passed { CommandState::Passed } else { CommandState::Failed })
    }

    /// Has a turn started on the event `seq`, unless a person has the next word.
    pub(super) fn hand_over(&mut self, seq: u64) {
        let is_free = !self.is_working() && self.paused.is_none() && self.plan.is_none();
        if is_free && self.handover.is_none() && self.require_open().is_ok() {
            self.handover = Some(seq);
        } else {
            self.tell_agent(seq);
        }
    }

    /// The id of the message that is due.
    pub fn handover_id(&self) -> Option<String> {
        self.handover.map(|seq| format!("{}{seq}", Message::HANDOVER))
    }

    /// Something else happens first. What was to be handed over goes with the next message.
    pub(super) fn move_on(&mut self) {
        self.check.due = None;
        self.handover.take().into_iter().for_each(|seq| self.tell_agent(seq));
    }
}
