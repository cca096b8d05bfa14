//! Puts one card at a time to the chat's people.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Mutex;
use toyon_proto::event::Event;
use toyon_proto::link::Mode;

use crate::Worker;

/// Records the card that `make` returns for an id. Returns its answer, or nothing if the turn ends first. If there is
/// an answer `in_auto`, that mode needs no card.
pub async fn ask(worker: &Worker, in_auto: Option<String>, make: impl FnOnce(String) -> Event) -> Option<String> {
    static CARDS: AtomicU64 = AtomicU64::new(1);
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

    let (turn, earlier) = worker
        .desired
        .borrow()
        .turn
        .as_ref()
        .filter(|turn| !turn.stopping)
        .map(|turn| (turn.number, turn.cards_after))?;
    let unasked = || {
        in_auto
            .clone()
            .filter(|_| worker.desired.borrow().agent.as_ref().is_some_and(|agent| agent.mode() == Mode::Auto))
    };
    if let Some(answer) = unasked() {
        return Some(answer);
    }
    let _turn_to_ask = ONE_AT_A_TIME.lock().await;
    // The mode may have changed meanwhile.
    if let Some(answer) = unasked() {
        return Some(answer);
    }
    let id = format!("{turn}.{}", earlier + CARDS.fetch_add(1, Ordering::Relaxed));
    let (mut desired, mut make) = (worker.desired.subscribe(), Some(make));
    loop {
        let answer = {
            let desired = desired.borrow_and_update();
            desired.turn.as_ref().filter(|now| now.number == turn && !now.stopping)?.answers.get(&id).cloned()
        };
        if answer.is_some() {
            return answer;
        }
        if let Some(make) = make.take() {
            worker.journal.record(make(id.clone()));
        }
        desired.changed().await.ok()?;
    }
}
