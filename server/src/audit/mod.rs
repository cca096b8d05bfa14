//! Who did what, in a log that is only ever added to.

pub mod routes;

use std::net::IpAddr;

use toyon_proto::api::AuditKind;
use toyon_proto::event::{Event, Person};
use toyon_proto::text::one_line;

use crate::app::App;
use crate::auth::Actor;
use crate::error::Result;
use crate::events::Status;
use crate::secrets::mask;
use crate::store::NewEntry;

const MAX_TEXT_CHARS: usize = 20_000;

fn entry(kind: AuditKind, by: Option<Person>, address: Option<IpAddr>, chat: Option<&str>, text: &str) -> NewEntry {
    let (address, chat) = (address.map(|address| address.to_string()), chat.map(String::from));
    NewEntry { kind, by, address, chat, text: one_line(&mask(text), MAX_TEXT_CHARS) }
}

pub async fn record(app: &App, actor: &Actor, kind: AuditKind, text: String) -> Result<()> {
    Ok(app.store.add_to_audit(entry(kind, Some(actor.person()), actor.address, None, &text)).await?)
}

pub async fn record_in(app: &App, actor: &Actor, chat: &str, kind: AuditKind, text: String) -> Result<()> {
    Ok(app.store.add_to_audit(entry(kind, Some(actor.person()), actor.address, Some(chat), &text)).await?)
}

/// For somebody who has no token yet.
pub async fn record_from(app: &App, address: IpAddr, by: Option<Person>, kind: AuditKind, text: String) -> Result<()> {
    Ok(app.store.add_to_audit(entry(kind, by, Some(address), None, &text)).await?)
}

/// What goes in with a chat's event, in the same transaction. `before` is the status that the event meets.
pub fn of_event(chat: &str, before: &Status, event: &Event) -> Option<NewEntry> {
    let lander = before.landing.as_ref().map(|landing| &landing.by);
    let (kind, by, text) = match event {
        Event::PermissionAnswered { id, option, by } => {
            let card = before.open_cards().find(|card| card.id == *id)?;
            (AuditKind::Approval, Some(by), format!("Answered {option} to: {}", card.title))
        }
        Event::Approved { checkpoint, by } => {
            (AuditKind::Approval, Some(by), format!("Approved {checkpoint} for landing"))
        }
        Event::ShellRequested { command, by, .. } => (AuditKind::Terminal, Some(by), format!("Ran: {command}")),
        Event::LandingStarted { by, checkpoint, message, .. } => {
            let subject = message.lines().next().unwrap_or_default();
            (AuditKind::Landing, Some(by), format!("Asked to land {}: {subject}", checkpoint.commit))
        }
        Event::Landed { commit, trunk, pull, .. } => {
            let how = pull.map(|number| format!(", by pull request #{number}")).unwrap_or_default();
            (AuditKind::Landing, lander, format!("Landed {commit} on {trunk}{how}"))
        }
        Event::BranchPushed { branch, pull, .. } => {
            (AuditKind::Landing, lander, format!("Pushed {} to {}", branch.head, pull.url))
        }
        Event::LandingFailed { reason, .. } => (AuditKind::Landing, lander, format!("Did not land: {reason}")),
        Event::Shared { private, invited, by } => {
            let names: Vec<_> = invited.iter().map(|person| person.name.as_str()).collect();
            let names = if names.is_empty() { "nobody".into() } else { names.join(", ") };
            let readers = if *private { "private" } else { "readable by its project" };
            (AuditKind::Access, Some(by), format!("Made the chat {readers}, with {names} invited"))
        }
        Event::TakenOver { from, by } => {
            (AuditKind::Access, Some(by), format!("Took the chat over from {}", from.name))
        }
        Event::OutboundAllowed { allow, by } => {
            (AuditKind::Setting, Some(by), format!("Allowed connections to {}", allow.join(", ")))
        }
        _ => return None,
    };
    Some(entry(kind, by.cloned(), None, Some(chat), &text))
}
