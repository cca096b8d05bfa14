//! Landings, pull requests, and the syncs that follow them.

use serde::{Deserialize, Serialize};
use toyon_proto::api::{CheckState, PullState};
use toyon_proto::event::{Checkpoint, Event, LandingStep, Obstacle, Person, PullRequest};

use super::{OUT_OF_ORDER, Refusal, Status, require};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    /// Its `landing_started`, which has the message.
    pub seq: u64,
    pub by: Person,
    pub checkpoint: Checkpoint,
    /// The pull request that it merges.
    pub pull: Option<u64>,
    pub step: LandingStep,
    pub withdrawn_by: Option<Person>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sync {
    pub seq: u64,
    pub onto: String,
    /// The checkpoint that `onto` landed.
    pub landed: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub by: Person,
    pub checkpoint: String,
}

impl Status {
    pub(super) fn apply_to_landing(&mut self, seq: u64, event: &Event) -> Result<(), Refusal> {
        match event {
            Event::LandingDrafted { message, recap, .. } => {
                self.require_open()?;
                self.draft = Some(seq).filter(|_| message.is_some() || recap.is_some());
            }
            Event::Approved { checkpoint, by } => {
                self.require_open()?;
                self.approvals.retain(|earlier| earlier.by.id != by.id);
                self.approvals.push(Approval { by: by.clone(), checkpoint: checkpoint.clone() });
            }
            Event::LandingStarted { by, checkpoint, pull, .. } => {
                self.require_idle()?;
                let (by, checkpoint, step) = (by.clone(), checkpoint.clone(), LandingStep::Waiting);
                self.landing = Some(Landing { seq, by, checkpoint, pull: *pull, step, withdrawn_by: None });
                self.held = false;
                self.move_on();
            }
            Event::LandingProgress { step, .. } => self.landing.as_mut().ok_or(OUT_OF_ORDER)?.step = *step,
            Event::WithdrawalRequested { by } => {
                self.landing.as_mut().ok_or("This chat is not in the landing queue.")?.withdrawn_by = Some(by.clone());
            }
            Event::Landed { commit, pull, partly, .. } => {
                let landed = match pull {
                    Some(number) => self.take_merged(seq, *number)?,
                    None => self.landing.take().ok_or(OUT_OF_ORDER)?.checkpoint.commit,
                };
                self.sync_when_idle(seq, Some(commit), Some(landed).filter(|_| !partly));
                (self.topic, self.draft, self.branch, self.held) = (None, None, None, false);
                (self.worked, self.last_reply, self.before_others, self.approvals) = Default::default();
                self.landings += 1;
            }
            Event::LandingFailed { obstacle, onto, .. } => {
                self.landing.take().ok_or(OUT_OF_ORDER)?;
                self.sync_when_idle(seq, onto.as_ref(), None);
                if matches!(obstacle, Obstacle::Check | Obstacle::Hook) {
                    self.hand_over(seq);
                }
                if *obstacle != Obstacle::Withdrawn {
                    (self.held, self.attention) = (true, seq);
                }
            }
            Event::BranchPushed { branch, pull, description } => {
                require(self.landing.is_some(), OUT_OF_ORDER)?;
                (self.branch, self.pull) = (Some(branch.clone()), Some(pull.clone()));
                self.description.clone_from(description);
            }
            Event::PullUpdated { pull } => {
                self.landing.take().ok_or(OUT_OF_ORDER)?;
                (self.pull, self.topic) = (Some(pull.clone()), None);
            }
            Event::PullChanged { pull } => {
                let before = self.unmerged_pull().filter(|before| before.number == pull.number).ok_or(OUT_OF_ORDER)?;
                let has_failed = |pull: &PullRequest| pull.checks == Some(CheckState::Failed);
                if pull.threads > before.threads || (has_failed(pull) && !has_failed(before)) {
                    self.attention = seq;
                }
                self.pull = Some(pull.clone());
            }
            Event::BranchTakenIn { branch, pull, conflicts, onto } => {
                let before = self.branch.replace(branch.clone());
                if self.turns > 0 {
                    let earliest = self.before_others.take().map_or(before, |(_, earliest)| earliest);
                    self.before_others = Some((self.turns, earliest));
                }
                self.pull = pull.clone().or(self.pull.take());
                self.add_conflicts(conflicts);
                if conflicts.is_empty() {
                    self.tell_agent(seq)
                } else {
                    self.hand_over(seq)
                }
                // The files already have that trunk's changes.
                self.sync_when_idle(seq, onto.as_ref(), onto.clone());
            }
            Event::SyncRequested { onto } => {
                self.require_idle()?;
                self.sync_when_idle(seq, Some(onto), None);
                self.check.due = None;
            }
            Event::Synced { conflicts, .. } => {
                self.sync.take().ok_or(OUT_OF_ORDER)?;
                self.add_conflicts(conflicts);
                if !conflicts.is_empty() {
                    self.hand_over(seq);
                }
            }
            _ => unreachable!("only these are passed on"),
        }
        Ok(())
    }

    /// Their commits then count as new again, so the next push takes them in and does not undo them.
    pub(super) fn forget_others_since(&mut self, turn: u32) {
        if let Some((_, before)) = self.before_others.as_ref().filter(|(last, _)| turn <= *last) {
            self.branch.clone_from(before);
        }
    }

    /// Returns the commit with the files that the pull request had.
    fn take_merged(&mut self, seq: u64, number: u64) -> Result<String, Refusal> {
        require(self.unmerged_pull().is_some_and(|pull| pull.number == number), OUT_OF_ORDER)?;
        let work = self.branch.as_ref().ok_or(OUT_OF_ORDER)?.work.clone();
        // A landing of newer work has to end by itself first.
        let is_ended_by_it = |landing: &Landing| landing.pull.is_some() || landing.checkpoint.commit == work;
        require(self.landing.as_ref().is_none_or(is_ended_by_it), OUT_OF_ORDER)?;
        if self.landing.take().is_none() {
            self.attention = seq;
        }
        self.pull.iter_mut().for_each(|pull| (pull.state, pull.blocked) = (PullState::Merged, None));
        Ok(work)
    }

    fn sync_when_idle(&mut self, seq: u64, onto: Option<&String>, landed: Option<String>) {
        if let Some(onto) = onto.cloned() {
            let landed = landed.or_else(|| self.next_sync.take()?.landed);
            self.next_sync = Some(Sync { seq, onto, landed });
            self.try_worker_again();
        }
    }

    pub(super) fn start_due_sync(&mut self, seq: u64) {
        if self.turn.is_none() && self.landing.is_none() && self.sync.is_none() && self.shell.is_none() {
            self.sync = self.next_sync.take().map(|next| Sync { seq, ..next });
        }
    }

    pub fn approvers<'a>(&'a self, checkpoint: &'a str) -> impl Iterator<Item = &'a Person> {
        self.approvals.iter().filter(move |approval| approval.checkpoint == checkpoint).map(|approval| &approval.by)
    }

    /// Open or closed.
    pub fn unmerged_pull(&self) -> Option<&PullRequest> {
        self.pull.as_ref().filter(|pull| pull.state != PullState::Merged)
    }

    pub fn open_pull(&self) -> Option<&PullRequest> {
        self.pull.as_ref().filter(|pull| pull.state == PullState::Open)
    }
}
