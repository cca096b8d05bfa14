use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use toyon_proto::api::PullState;
use toyon_proto::event::{Changes, CommandState, Obstacle, PermissionOption, Person};

use super::*;

fn message(id: String, replaces: Option<String>) -> Message {
    let by = Person { id: "u".into(), name: "user".into() };
    Message {
        id,
        by,
        text: "go".into(),
        mode: Mode::Auto,
        attachments: vec![],
        options: BTreeMap::new(),
        replaces,
        steer: true,
    }
}

fn ids(status: &Status) -> Vec<String> {
    status.queue.iter().map(|queued| queued.id.clone()).collect()
}

/// The `choice`th kind of event, aimed at `status` so that it often applies.
fn event(choice: u8, seq: u64, status: &Status) -> Event {
    let by = Person { id: "u".into(), name: "user".into() };
    let checkpoint = Checkpoint {
        commit: format!("c{seq}"),
        tree: format!("t{}", seq % 3),
        base: "b".into(),
        extras: None,
        changes: Changes { files: 1, added: 1, removed: 0 },
    };
    let pull = PullRequest {
        number: 1,
        url: "u".into(),
        title: "t".into(),
        state: PullState::Open,
        checks: None,
        threads: 0,
        auto_merge: false,
        blocked: None,
    };
    let check = |state| Event::Check { command: "test".into(), tree: checkpoint.tree.clone(), state, log: None };
    let worker = |state| Event::Worker { state, reason: None };
    let option = PermissionOption { id: "yes".into(), name: "Yes".into(), allows: true };
    match choice {
        0..=2 => Event::UserMessage(message(format!("m{seq}"), None)),
        3..=6 => Event::TurnStarted {
            turn: status.turns + 1,
            message: ids(status).into_iter().next().unwrap_or_default(),
            from: "c".into(),
        },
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
        23 => Event::LandingStarted {
            by,
            message: "land".into(),
            recap: String::new(),
            checkpoint,
            pull: None,
            when_ready: false,
            warnings: vec![],
        },
        24 => Event::Landed {
            commit: "t".into(),
            trunk: "main".into(),
            pushed: false,
            pull: status.open_pull().map(|pull| pull.number),
            partly: false,
        },
        25 => Event::LandingFailed {
            reason: "no".into(),
            obstacle: Obstacle::Check,
            conflicts: vec![],
            log: None,
            onto: seq.is_multiple_of(2).then(|| "t".into()),
        },
        26 => Event::SyncRequested { onto: "t".into() },
        27..=28 => Event::Synced { conflicts: vec![], error: None },
        29 => Event::Rewound { turn: 1, by, previous: checkpoint.clone(), checkpoint },
        30 => Event::ArchiveRequested { by },
        31 => Event::Archived,
        32 => Event::ArchiveFailed { reason: "no".into() },
        33 => Event::Restored { by },
        34 => Event::ShellRequested { id: "1".into(), command: "ls".into(), by },
        35 => Event::Paused(Pause::new(PauseReason::ChatBudget, "paused")),
        36 => Event::Resumed { by: None, onto: seq.is_multiple_of(2).then(|| "t".into()) },
        37 => Event::ModeChanged { mode: [Mode::Auto, Mode::Ask, Mode::Plan][seq as usize % 3], by },
        38 => Event::Steered { message: ids(status).pop().unwrap_or_default() },
        39 => Event::PlanProposed { text: "plan".into(), is_reply: false },
        40 => Event::CheckRequested { by },
        41 => check(CommandState::Running),
        42..=43 => check(CommandState::Failed),
        44..=45 => Event::UserMessage(message(status.handover_id().unwrap_or("toyon-0".into()), None)),
        46 => Event::BranchPushed {
            branch: Branch { name: "b".into(), head: "h".into(), work: "w".into() },
            pull,
            description: String::new(),
        },
        47 => Event::PullUpdated { pull },
        48 => Event::TakenOver { from: by.clone(), by },
        49 => Event::Approved { checkpoint: checkpoint.commit, by },
        _ => Event::ShellEnded { command: "ls".into(), exit: Some(0), output: String::new() },
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_order_of_events_keeps_the_rules(choices in prop::collection::vec(0..52u8, 0..300)) {
        let mut status = Status::default();
        let mut started = Vec::new();
        for (seq, choice) in (1..).zip(choices) {
            let (before, event) = (status.clone(), event(choice, seq, &status));
            if status.apply(seq, &event).is_err() {
                prop_assert_eq!(&status, &before, "a refusal changes nothing");
                continue;
            }
            if let Event::TurnStarted { message, .. } = &event {
                started.push(message.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().unwrap());
            }
            if let Event::TakenOver { .. } = &event {
                prop_assert!(!status.is_working() && status.paused.is_none() && status.handover.is_none(), "{:?}", status);
            }
            prop_assert!(status.approvals.len() <= 1, "one for each person");
            let busy = [status.turn.is_some(), status.landing.is_some(), status.sync.is_some()];
            prop_assert!(busy.iter().filter(|busy| **busy).count() <= 1, "one thing at a time: {:?}", status);
            prop_assert!(status.turn.as_ref().is_none_or(|turn| turn.parked_at.is_some() || status.worker == WorkerState::Ready));
            prop_assert!(status.turn.is_none() || status.archive != Archive::Done);
            prop_assert!(status.paused.is_none() || status.turn.as_ref().is_none_or(|turn| turn.stopping));
            prop_assert!(status.plan.is_none() || status.queue.is_empty());
            prop_assert!(status.shell.is_none() || status.landing.is_none());
            let is_taken = status.turn.is_some() || status.landing.is_some() || !status.queue.is_empty();
            prop_assert!(!is_taken || (status.check.due.is_none() && status.handover.is_none()), "{:?}", status);
            prop_assert!(status.next_sync.is_none() || busy.contains(&true) || status.shell.is_some());
            if status.archive == Archive::Done {
                prop_assert!(!status.unsaved && !status.has_worker() && status.queue.is_empty() && !status.needs_worker());
            }
        }
        prop_assert!(started.is_sorted_by(|a, b| a < b), "messages run once each, in order");
        prop_assert_eq!(started.len(), status.turns as usize);
        prop_assert_eq!(&serde_json::from_str::<Status>(&serde_json::to_string(&status).unwrap()).unwrap(), &status);
    }

    #[test]
    fn the_queue_changes_only_as_asked(steps in prop::collection::vec((0..4u8, 0..6usize, 0..6usize), 0..60)) {
        let mut status = Status::default();
        for (seq, (step, first, second)) in (1..).zip(steps) {
            let mut expected = ids(&status);
            let (new, other) = (format!("m{seq}"), expected.get(second).cloned());
            let id = expected.get(first).cloned().unwrap_or_else(|| "gone".into());
            let event = match step {
                0 => Event::UserMessage(message(new.clone(), None)),
                1 => Event::UserMessage(message(new.clone(), Some(id.clone()))),
                2 => Event::MessageWithdrawn { id: id.clone() },
                _ => Event::MessageMoved { id: id.clone(), before: other.clone() },
            };
            prop_assert_eq!(status.apply(seq, &event).is_ok(), step == 0 || id != "gone");
            match step {
                0 => expected.push(new),
                _ if id == "gone" || (step == 3 && first == second) => {}
                1 => expected[first] = new,
                2 => drop(expected.remove(first)),
                _ => {
                    expected.remove(first);
                    expected.insert(expected.iter().position(|id| Some(id) == other.as_ref()).unwrap_or(expected.len()), id);
                }
            }
            prop_assert_eq!(ids(&status), expected);
        }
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

#[test]
fn a_card_that_is_answered_as_its_worker_goes_to_sleep_is_taken_up_by_the_next() {
    let mut status = Status::default();
    for (seq, choice) in (1..).zip([0, 14, 16, 3, 10, 11, 20]) {
        status.apply(seq, &event(choice, seq, &status)).unwrap();
    }
    assert!(status.needs_worker() && !status.is_parked());
    assert_eq!(status.turn.unwrap().parked_at, Some(5));
}
