//! Numbers and stores one append, inside a transaction.

use std::collections::HashMap;

use opentelemetry::Context;
use toyon_proto::event::{Event, Numbered};

use super::{key, subject};
use crate::audit;
use crate::error::{Error, Result};
use crate::store::{Stored, Writing, now};
use crate::telemetry::Happening;

pub struct Append {
    pub chat: String,
    pub origin: Origin,
    pub events: Vec<Event>,
    /// The span in which it was asked for.
    cause: Context,
}

impl Append {
    pub fn new(chat: &str, origin: Origin, events: Vec<Event>) -> Self {
        Self { chat: chat.into(), origin, events, cause: Context::current() }
    }
}

pub enum Origin {
    Server,
    For(String),
    Journal { worker: String, first: u64 },
}

pub struct Written {
    pub chat: String,
    pub events: Vec<Stored>,
    pub status_changed: bool,
    pub happenings: (Context, Vec<Happening>),
    pub result: Result<u64>,
}

pub async fn write(writing: &mut Writing, append: Append) -> sqlx::Result<Written> {
    let Append { chat, origin, mut events, cause } = append;
    let nothing = |result| {
        Ok(Written {
            chat: chat.clone(),
            events: Vec::new(),
            status_changed: false,
            happenings: Default::default(),
            result,
        })
    };
    let refuse = |refusal: &str| nothing(Err(Error::Conflict(refusal.into())));
    let (mut last_seq, before) = writing.head(&chat).await?;

    let mut acknowledge = None;
    if let Origin::For(worker) | Origin::Journal { worker, .. } = &origin {
        let position = writing.journal_position(worker).await?;
        let Some((stored, _)) = position.filter(|(_, generation)| *generation == before.generation) else {
            return refuse("This worker has been replaced.");
        };
        if let Origin::Journal { first, .. } = origin {
            let Some(repeated) = (stored + 1).checked_sub(first) else {
                return refuse("The journal skips entries.");
            };
            events.drain(..events.len().min(repeated as usize));
            acknowledge = Some(stored + events.len() as u64);
            writing.acknowledge(worker, stored + events.len() as u64).await?;
        }
    }

    let (mut status, at) = (before.clone(), now());
    let (mut rows, mut subjects, mut is_activity) = (Vec::new(), HashMap::new(), false);
    let (mut entries, mut sharing, mut happenings) = (Vec::new(), Vec::new(), Vec::new());
    for event in events {
        let key = key::of(&event);
        if let (Some(key), None) = (&key, acknowledge)
            && let Some(seq) = writing.seq_of(&chat, key).await?
        {
            return nothing(Ok(seq));
        }
        let entry = audit::of_event(&chat, &status, &event);
        match status.apply(last_seq + 1, &event) {
            Ok(()) => last_seq += 1,
            Err(_) if acknowledge.is_some() => continue,
            Err(refusal) => return refuse(refusal),
        }
        entries.extend(entry);
        happenings.extend(Happening::of(&event));
        if matches!(event, Event::Shared { .. } | Event::TakenOver { .. }) {
            sharing.push(event.clone());
        }
        // Looking at a chat wakes it, which must not move it up the list.
        is_activity |= !matches!(
            event,
            Event::Worker { .. }
                | Event::Server { .. }
                | Event::Checkpoint { .. }
                | Event::AgentOffers(_)
                | Event::ContextUsed { .. }
                | Event::LandingDrafted { .. }
                | Event::OutboundRefused { .. }
        );
        subjects.extend(subject::of(&event).map(|subject| (subject, last_seq)));
        let json = serde_json::to_string(&Numbered { seq: last_seq, at, event }).expect("events are plain data");
        rows.push((key, Stored { seq: last_seq, json }));
    }
    for (key, row) in &rows {
        writing.insert(&chat, key.as_deref(), row).await?;
    }
    for entry in entries {
        writing.add_to_audit(entry).await?;
    }
    for event in &sharing {
        writing.follow_sharing(&chat, event).await?;
    }
    for (subject, seq) in subjects {
        writing.set_latest(&chat, &subject, seq).await?;
    }
    writing
        .set_head(&chat, last_seq, &status, rows.iter().map(|(_, row)| row.json.len()).sum(), is_activity.then_some(at))
        .await?;
    let events = rows.into_iter().map(|(_, row)| row).collect();
    Ok(Written {
        chat,
        events,
        status_changed: status != before || !sharing.is_empty(),
        happenings: (cause, happenings),
        result: Ok(acknowledge.unwrap_or(last_seq)),
    })
}
