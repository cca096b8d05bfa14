//! A part of a log that makes sense by itself, at a cost that does not depend on the log's length.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::key;
use crate::store::{Chat, Store, Stored};

const USUAL_EVENTS: usize = 200;

pub enum Place {
    Latest,
    Before(u64),
    After(u64),
}

#[derive(Deserialize, Default)]
struct Outline<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    message: Option<String>,
}

fn outline(event: &Stored) -> Outline<'_> {
    serde_json::from_str(&event.json).unwrap_or_default()
}

/// The JSON of an `api::Page`.
pub async fn read(store: &Store, chat: &Chat, place: Place) -> sqlx::Result<String> {
    // A reply is taken from its start if possible, since Markdown cannot be read from the middle.
    let is_enough = |count, earliest: &Stored| {
        count >= USUAL_EVENTS && !["agent_text", "agent_thought"].contains(&outline(earliest).kind)
    };
    let mut events = match place {
        Place::Latest => store.events_before(&chat.id, chat.last_seq + 1, is_enough).await?,
        Place::Before(seq) => store.events_before(&chat.id, seq.min(chat.last_seq + 1), is_enough).await?,
        Place::After(seq) => store.events_after(&chat.id, seq).await?,
    };
    events.retain(|event| event.seq <= chat.last_seq);

    let queue: Vec<_> = chat.status.queue.iter().map(|queued| queued.id.clone()).collect();
    let (mut context, mut messages) = (Vec::new(), BTreeSet::new());
    if let Place::Latest = place {
        let cards = chat.status.open_cards().map(|card| card.seq).chain(chat.status.plan);
        let in_force: Vec<_> = store.latest_seqs(&chat.id).await?.into_iter().chain(cards).collect();
        context = store.events_at(&chat.id, &in_force).await?;
        messages.extend(queue.clone());
    }
    let turns =
        context.iter().chain(&events).map(outline).filter(|event| ["turn_started", "steered"].contains(&event.kind));
    messages.extend(turns.filter_map(|turn| turn.message));
    let keys: Vec<_> = messages.iter().map(|id| key::message(id)).collect();
    context.extend(store.events_by_keys(&chat.id, &keys).await?);
    let first = events.first().map_or(0, |event| event.seq);
    let context: BTreeMap<_, _> =
        context.iter().filter(|event| event.seq < first).map(|event| (event.seq, event)).collect();

    let list = |events: Vec<&Stored>| events.iter().map(|event| event.json.as_str()).collect::<Vec<_>>().join(",");
    Ok(format!(
        r#"{{"events":[{}],"context":[{}],"queue":{},"last_seq":{}}}"#,
        list(events.iter().collect()),
        list(context.into_values().collect()),
        serde_json::json!(queue),
        chat.last_seq
    ))
}
