//! How a chat's files came to be: its turns, and the commits under them.

use std::collections::HashMap;

use toyon_git::{EMPTY_TREE, records};
use toyon_proto::api::{Commit, TurnSummary};
use toyon_proto::event::{Event, Numbered};
use toyon_proto::text::one_line;

use super::Files;
use crate::app::App;
use crate::chats::{latest_checkpoint, title_of};
use crate::error::{Error, Result};
use crate::events::key;
use crate::store::Chat;

const PAGE: usize = 100;

/// The latest first.
pub async fn turns(app: &App, chat: &Chat, skip: u32) -> Result<Vec<TurnSummary>> {
    let starts: Vec<_> = (1..=chat.status.turns.saturating_sub(skip)).rev().take(PAGE).map(key::turn_start).collect();
    let (mut turns, mut messages, mut titles) = (Vec::new(), Vec::new(), HashMap::new());
    for stored in app.store.events_by_keys(&chat.id, &starts).await? {
        if let Numbered { seq, at, event: Event::TurnStarted { turn, message, .. } } = stored.read()? {
            messages.push(key::message(&message));
            turns.push((message, TurnSummary { turn, title: String::new(), at, seq }));
        }
    }
    for stored in app.store.events_by_keys(&chat.id, &messages).await? {
        if let Event::UserMessage(message) = stored.read()?.event {
            titles.insert(message.id.clone(), title_of(&message));
        }
    }
    Ok(turns
        .into_iter()
        .map(|(message, turn)| TurnSummary { title: titles.remove(&message).unwrap_or_default(), ..turn })
        .collect())
}

/// The commits before and after a turn.
pub async fn ends_of_turn(app: &App, chat: &Chat, turn: u32) -> Result<(String, String)> {
    let commit = async |key: String| {
        Ok::<_, Error>(match app.store.event_by_key(&chat.id, &key).await?.map(|numbered| numbered.event) {
            Some(Event::TurnStarted { from, .. }) => Some(from),
            Some(Event::Checkpoint { checkpoint, .. }) => Some(checkpoint.commit),
            _ => None,
        })
    };
    let missing = || Error::NotFound(format!("There is no turn {turn}. This chat has {}.", chat.status.turns));
    let from = commit(key::turn_start(turn)).await?.ok_or_else(missing)?;
    // One that is running, or was cut short, has no checkpoint of its own.
    let to = commit(key::checkpoint(turn)).await?.or(commit(key::turn_start(turn + 1)).await?);
    Ok((from, to.unwrap_or(latest_checkpoint(chat).commit)))
}

pub async fn parent(files: &Files) -> Result<String> {
    Ok(files.repo.resolve(&format!("{}^1", files.commit)).await?.unwrap_or(EMPTY_TREE.into()))
}

/// The agent's own commits, then the trunk's.
pub async fn commits(app: &App, chat: &Chat, path: Option<&str>, skip: u32) -> Result<Vec<Commit>> {
    let (files, base) = (Files::of(app, chat, None).await?, latest_checkpoint(chat).base);
    let agents = if files.commit == base { None } else { files.repo.resolve(&format!("{}^2", files.commit)).await? };
    let log = async |revisions: &str, skip: usize, count: usize| {
        let options =
            ["-z", "--first-parent", "--format=%H%n%at%n%an%n%s", &format!("--skip={skip}"), &format!("-{count}")];
        let output = files.repo.git(["log"]).args(options).args([revisions, "--"]).args(path).bytes().await?;
        let commit = |record| {
            let record = String::from_utf8_lossy(record);
            let [id, seconds, author, subject] = record.splitn(4, '\n').collect::<Vec<_>>()[..] else { return None };
            let (at, on_trunk) = (seconds.parse::<i64>().unwrap_or(0).saturating_mul(1000), revisions == base);
            Some(Commit { id: id.into(), at, author: one_line(author, 100), subject: one_line(subject, 200), on_trunk })
        };
        anyhow::Ok(records(&output).filter_map(commit).collect::<Vec<_>>())
    };
    let skip = skip.min(1 << 24) as usize;
    let own = match agents {
        Some(head) => log(&format!("{base}..{head}"), 0, skip + PAGE).await?,
        None => Vec::new(),
    };
    let on_trunk = log(&base, skip.saturating_sub(own.len()), PAGE).await?;
    Ok(own.into_iter().skip(skip).chain(on_trunk).take(PAGE).collect())
}
