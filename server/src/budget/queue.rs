//! Who gets the next place. Pure, so that fairness can be tested.

use std::collections::HashMap;

use toyon_proto::api::Limits;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claimant {
    /// Checks, installs and shared servers. Chats wait for these, so one place is kept for them.
    Urgent,
    /// By user id.
    Person(String),
    /// Spares, and snapshots that nobody is waiting for.
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Behind(usize),
    /// Its person has as many running as they may.
    OwnLimit,
}

pub struct Queue {
    places: usize,
    usual_limits: Limits,
    /// By user.
    pub own_limits: HashMap<String, Limits>,
    held: HashMap<u64, Claimant>,
    /// In order of arrival.
    waiting: Vec<(u64, Claimant)>,
    next_ticket: u64,
}

impl Queue {
    pub fn new(places: usize, usual_limits: Limits) -> Self {
        Self {
            places: places.max(2),
            usual_limits,
            own_limits: HashMap::new(),
            held: HashMap::new(),
            waiting: Vec::new(),
            next_ticket: 0,
        }
    }

    pub fn join(&mut self, claimant: Claimant) -> u64 {
        self.next_ticket += 1;
        self.waiting.push((self.next_ticket, claimant));
        self.next_ticket
    }

    pub fn limits_of(&self, user: &str) -> Limits {
        *self.own_limits.get(user).unwrap_or(&self.usual_limits)
    }

    pub fn all_limits(&self) -> impl Iterator<Item = &Limits> {
        self.own_limits.values().chain([&self.usual_limits])
    }

    fn held_by(&self, claimant: &Claimant) -> usize {
        self.held.values().filter(|holder| *holder == claimant).count()
    }

    pub fn is_at_limit(&self, claimant: &Claimant) -> bool {
        let Claimant::Person(user) = claimant else { return false };
        self.limits_of(user).running_chats.is_some_and(|limit| self.held_by(claimant) >= limit.get() as usize)
    }

    /// Gives `ticket` a place if it is its turn. Those who wait on their own limit hold nobody up.
    pub fn try_admit(&mut self, ticket: u64) -> Result<(), Wait> {
        let rank = |(ticket, claimant): &(u64, Claimant)| {
            (*claimant != Claimant::Urgent, *claimant == Claimant::Nobody, self.held_by(claimant), *ticket)
        };
        let own = self.waiting.iter().find(|(waiting, _)| *waiting == ticket).expect("it has joined");
        if self.is_at_limit(&own.1) {
            return Err(Wait::OwnLimit);
        }
        let own_rank = rank(own);
        let ahead = self.waiting.iter().filter(|other| rank(other) < own_rank && !self.is_at_limit(&other.1)).count();
        if ahead > 0 || !self.fits(&own.1) {
            return Err(Wait::Behind(ahead));
        }
        self.hold(ticket, own.1.clone());
        Ok(())
    }

    /// Whether or not there is room. It also changes whose a place is.
    pub fn hold(&mut self, ticket: u64, claimant: Claimant) {
        self.leave(ticket);
        self.held.insert(ticket, claimant);
    }

    pub fn leave(&mut self, ticket: u64) {
        self.held.remove(&ticket);
        self.waiting.retain(|(waiting, _)| *waiting != ticket);
    }

    pub fn has_room_to_spare(&self) -> bool {
        self.waiting.iter().all(|(_, claimant)| self.is_at_limit(claimant)) && self.fits(&Claimant::Nobody)
    }

    fn fits(&self, claimant: &Claimant) -> bool {
        let ordinary = self.held.values().filter(|holder| **holder != Claimant::Urgent).count();
        self.held.len() < self.places && (*claimant == Claimant::Urgent || ordinary + 1 < self.places)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn person(name: &str) -> Claimant {
        Claimant::Person(name.into())
    }

    #[test]
    fn whoever_has_least_goes_first_and_landing_keeps_a_place() {
        let mut queue = Queue::new(3, Limits::default());
        let [first, second, third, other, check] =
            [person("a"), person("a"), person("a"), person("b"), Claimant::Urgent].map(|claimant| {
                let ticket = queue.join(claimant);
                (ticket, queue.try_admit(ticket))
            });
        assert_eq!(
            [first.1, second.1, third.1, other.1, check.1],
            [Ok(()), Ok(()), Err(Wait::Behind(0)), Err(Wait::Behind(0)), Ok(())]
        );
        queue.leave(first.0);
        assert_eq!([queue.try_admit(third.0), queue.try_admit(other.0)], [Err(Wait::Behind(1)), Ok(())]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_never_overfills_and_everybody_gets_in(places in 2..6usize, arrivals in prop::collection::vec(0..4usize, 0..40)) {
            let mut queue = Queue::new(places, Limits::default());
            queue.own_limits.insert("a".into(), Limits { running_chats: std::num::NonZero::new(1), ..Limits::default() });
            let claimants = [Claimant::Urgent, person("a"), person("b"), Claimant::Nobody];
            let mut waiting: Vec<_> = arrivals.iter().map(|kind| queue.join(claimants[*kind].clone())).collect();
            while !waiting.is_empty() {
                while let Some(index) = waiting.iter().position(|ticket| queue.try_admit(*ticket).is_ok()) {
                    waiting.remove(index);
                }
                prop_assert!(queue.held.len() <= places && queue.held_by(&person("a")) <= 1);
                let is_held_up = |(_, claimant): &(u64, Claimant)| queue.fits(claimant) && !queue.is_at_limit(claimant);
                prop_assert!(!queue.waiting.iter().any(is_held_up));
                prop_assert!(queue.held.values().filter(|holder| **holder != Claimant::Urgent).count() < places);
                let oldest = queue.held.keys().min().copied();
                prop_assert!(oldest.is_some(), "somebody waits while every place is free");
                queue.leave(oldest.unwrap());
            }
        }
    }
}
