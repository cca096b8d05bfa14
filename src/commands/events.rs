//! A chat's log, for people and for scripts.

use anyhow::Result;
use toyon_proto::event::{CommandState, Event, LandingStep, ServerState, ToolCall, WorkerState};

use crate::client::{Client, Follower};
use crate::output::{self, Output};

pub async fn print(client: &Client, output: Output, chat: &str, after: u64, follow: bool) -> Result<()> {
    let mut events = Follower::new(client, chat, after, follow);
    while let Some(event) = events.next_json().await? {
        output.report(&event, |event| {
            let mut details = event.as_object().cloned().unwrap_or_default();
            details.retain(|name, value| !["seq", "at", "type"].contains(&name.as_str()) && !value.is_null());
            let details: Vec<_> =
                details.iter().map(|(name, value)| format!("{name}={}", output::json(value))).collect();
            format!(
                "{:>5} {} {}",
                event["seq"].to_string(),
                event["type"].as_str().unwrap_or_default(),
                details.join(" ")
            )
        })?;
    }
    Ok(())
}

/// Tells somebody who is waiting what is going on.
pub fn narrate(event: &Event) {
    let with_log = |text: String, log: &Option<String>| format!("{text}\n{}", log.as_deref().unwrap_or_default());
    let text = match event {
        Event::Progress { text } | Event::Notice { text } => text.clone(),
        Event::ToolCall(ToolCall { title: Some(title), .. }) => format!("· {title}"),
        Event::PermissionRequested { title, .. } | Event::QuestionAsked { text: title, .. } => {
            format!("The agent asks, and waits for an answer in the app: {title}")
        }
        Event::OutboundRefused { host, port, .. } => {
            format!("A connection to {host}:{port} was refused. An admin can allow it in the app.")
        }
        Event::Command { command, state: CommandState::Running, .. } => format!("$ {command}"),
        Event::Command { command, state: CommandState::Failed, log } => with_log(format!("`{command}` failed:"), log),
        Event::LandingStarted { warnings, .. } if !warnings.is_empty() => {
            warnings.iter().map(super::land::describe).collect::<Vec<_>>().join("\n")
        }
        Event::LandingProgress { step: LandingStep::Checked, .. } => {
            "It has passed, and waits for those ahead of it.".into()
        }
        Event::Server { name, state: ServerState::Failed, reason: Some(reason), log } => {
            with_log(format!("{name}: {reason}"), log)
        }
        Event::Worker { state: WorkerState::Lost, reason: Some(reason) } => reason.clone(),
        _ => return,
    };
    output::remark(text.trim_end());
}
