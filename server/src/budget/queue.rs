//! Who gets the next place. Pure, so that fairness can be tested.

use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claimant {
    /// Checks, installs and shared servers. Chats wait for these, so one place is kept for them.
    Urgent,
    /// By user id.
    Person(String),
    /// Spares, and snapshots that nobody is waiting for.
    Nobody,
}

pub struct Queue {
    places: usize,
    held: HashMap<u64, Claimant>,
    /// In order of arrival.
    waiting: Vec<(u64, Claimant)>,
    next_ticket: u64,
}

impl Queue {
    pub fn new(places: usize) -> Self {
        Self { places: places.max(2), held: HashMap::new(), waiting: Vec::new(), next_ticket: 0 }
    }

    pub fn join(&mut self, claimant: Claimant) -> u64 {
        self.next_ticket += 1;
        self.waiting.push((self.next_ticket, claimant));
        self.next_ticket
    }

    /// Gives `ticket` a place if it is its turn, or else says how many are ahead of it.
    pub fn try_admit(&mut self, ticket: u64) -> Result<(), usize> {
        let rank = |(ticket, claimant): &(u64, Claimant)| {
            let has = self.held.values().filter(|holder| *holder == claimant).count();
            (*claimant != Claimant::Urgent, *claimant == Claimant::Nobody, has, *ticket)
        };
        let own = self.waiting.iter().find(|(waiting, _)| *waiting == ticket).expect("it has joined");
        let own_rank = rank(own);
        let ahead = self.waiting.iter().filter(|other| rank(other) < own_rank).count();
        if ahead > 0 || !self.fits(&own.1) {
            return Err(ahead);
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
        self.waiting.is_empty() && self.fits(&Claimant::Nobody)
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
        let mut queue = Queue::new(3);
        let [first, second, third, other, check] =
            [person("a"), person("a"), person("a"), person("b"), Claimant::Urgent].map(|claimant| {
                let ticket = queue.join(claimant);
                (ticket, queue.try_admit(ticket))
            });
        assert_eq!([first.1, second.1, third.1, other.1, check.1], [Ok(()), Ok(()), Err(0), Err(0), Ok(())]);
        queue.leave(first.0);
        assert_eq!([queue.try_admit(third.0), queue.try_admit(other.0)], [Err(1), Ok(())]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_never_overfills_and_everybody_gets_in(places in 2..6usize, arrivals in prop::collection::vec(0..4usize, 0..40)) {
            let mut queue = Queue::new(places);
            let claimants = [Claimant::Urgent, person("a"), person("b"), Claimant::Nobody];
            let mut waiting: Vec<_> = arrivals.iter().map(|kind| queue.join(claimants[*kind].clone())).collect();
            while !waiting.is_empty() {
                while let Some(index) = waiting.iter().position(|ticket| queue.try_admit(*ticket).is_ok()) {
                    waiting.remove(index);
                }
                prop_assert!(queue.held.len() <= places);
                prop_assert!(queue.held.values().filter(|holder| **holder != Claimant::Urgent).count() < places);
                let oldest = queue.held.keys().min().copied();
                prop_assert!(oldest.is_some(), "somebody waits while every place is free");
                queue.leave(oldest.unwrap());
            }
        }
    }
}
