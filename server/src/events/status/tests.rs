use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use toyon_proto::event::PermissionOption;

use super::*;

/// The `choice`th kind of event, aimed at `status` so that it often applies.
fn event(choice: u8, seq: u64, status: &Status) -> Event {
    let by = Person { id: "u".into(), name: "user".into() };
    let checkpoint =
        Checkpoint { commit: format!("c{seq}"), base: "b".into(), extras: None, changes: Default::default() };
    let worker = |state| Event::Worker { state, reason: None };
    let option = PermissionOption { id: "yes".into(), name: "Yes".into(), allows: true };
    match choice {
        0..=2 => Event::UserMessage { id: format!("m{seq}"), by, text: "go".into(), mode: Mode::Auto },
        3..=6 => {
            Event::TurnStarted { turn: status.turns + 1, message: status.queue.front().cloned().unwrap_or_default() }
        }
        7..=9 => Event::TurnEnded { turn: status.turns, outcome: TurnOutcome::Done, error: None },
        10 => Event::PermissionRequested {
            id: "card".into(),
            title: "?".into(),
            tool_call: "t".into(),
            options: vec![option],
        },
        11 => Event::PermissionAnswered { id: "card".into(), option: "yes".into(), by },
        12 => Event::StopRequested { by },
        13 => Event::Checkpoint { turn: Some(status.turns), checkpoint },
        14..=15 => worker(WorkerState::Starting),
        16..=19 => worker(WorkerState::Ready),
        20 => worker(WorkerState::Asleep),
        21 => worker(WorkerState::Lost),
        22 => worker(WorkerState::Failed),
        23 => Event::LandingStarted { by, message: "land".into(), checkpoint },
        24 => Event::Landed { commit: "t".into(), trunk: "main".into(), pushed: false },
        25 => Event::LandingFailed { reason: "no".into(), conflicts: vec![] },
        26 => Event::SyncRequested { onto: "t".into() },
        27..=28 => Event::Synced { conflicts: vec![], error: None },
        29 => Event::Rewound { turn: 1, by, checkpoint },
        30 => Event::ArchiveRequested { by },
        31 => Event::Archived,
        32 => Event::ArchiveFailed { reason: "no".into() },
        _ => Event::Restored { by },
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_order_of_events_keeps_the_rules(choices in prop::collection::vec(0..34u8, 0..300)) {
        let mut status = Status::default();
        let mut started = Vec::new();
        for (seq, choice) in (1..).zip(choices) {
            let (before, event) = (status.clone(), event(choice, seq, &status));
            if status.apply(seq, &event).is_err() {
                prop_assert_eq!(&status, &before, "a refusal changes nothing");
                continue;
            }
            if let Event::TurnStarted { message, .. } = &event {
                started.push(message[1..].parse::<u64>().unwrap());
            }
            let busy = [status.turn.is_some(), status.landing.is_some(), status.sync.is_some()];
            prop_assert!(busy.iter().filter(|busy| **busy).count() <= 1, "one thing at a time: {:?}", status);
            prop_assert!(status.turn.is_none() || status.worker == WorkerState::Ready);
            if status.archive == Archive::Done {
                prop_assert!(!status.unsaved && !status.has_worker() && status.queue.is_empty() && !status.needs_worker());
            }
        }
        prop_assert!(started.is_sorted_by(|a, b| a < b), "messages run once each, in order");
        prop_assert_eq!(started.len(), status.turns as usize);
        prop_assert_eq!(&serde_json::from_str::<Status>(&serde_json::to_string(&status).unwrap()).unwrap(), &status);
    }
}

#[test]
fn a_card_takes_one_answer() {
    let mut status = Status::default();
    for (seq, choice) in (1..).zip([0, 14, 16, 3, 10]) {
        status.apply(seq, &event(choice, seq, &status)).unwrap();
    }
    assert_eq!(status.state(), ChatState::Waiting);
    let answer = event(11, 6, &status);
    assert!(status.apply(6, &answer).is_ok());
    assert!(status.apply(7, &answer).is_err());
    assert_eq!(status.state(), ChatState::Working);
}
