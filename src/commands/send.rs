use std::io::{IsTerminal, Write, stdout};

use anyhow::{Context, Result, anyhow, bail};
use toyon_proto::api::{Agent, NewChat, NewMessage, Sent};
use toyon_proto::event::{Event, TurnOutcome, Words, WorkerState};

use super::{events, project};
use crate::arguments::Send;
use crate::client::{Client, Follower};
use crate::output::{self, Output};

pub async fn run(client: &Client, output: Output, arguments: Send) -> Result<()> {
    let Send { project, chat, agent, profile, from, carry, private, mode, steer, options, wait, text } = arguments;
    let options = (!options.is_empty()).then(|| options.into_iter().collect());
    let message =
        NewMessage { text: text.unwrap_or_default(), mode, options, steer: Some(steer), ..NewMessage::default() };
    let sent: Sent = match chat {
        Some(chat) => client.post(&["chats", &chat, "messages"], &message).await?,
        None => {
            let is_address = from.as_ref().is_some_and(|from| from.contains("://"));
            let project = if is_address { project } else { Some(project::choose(client, project).await?) };
            let new = NewChat {
                project,
                from,
                agent,
                profile,
                carry: Some(carry),
                group: None,
                private: Some(private),
                message,
            };
            project::showing_clones(client, client.post(&["chats"], &new)).await?
        }
    };
    let wait = wait && !sent.message.is_empty();
    if output.json || !wait {
        output.report(&sent, |sent| sent.chat.clone())?;
    } else {
        output::remark(&format!("Chat {}", sent.chat));
    }
    if wait {
        let mut reply =
            Reply { shown: !output.json, streams: stdout().is_terminal(), parts: Vec::new(), mid_line: false };
        let outcome = wait_for_turn(client, &sent, &mut reply).await;
        reply.finish()?;
        outcome?;
    }
    Ok(())
}

pub async fn compare(
    client: &Client,
    output: Output,
    project: Option<String>,
    agents: Vec<String>,
    text: String,
) -> Result<()> {
    // Checked first, so that a wrong name starts none of them.
    let known: Vec<Agent> = client.get(&["agents"]).await?;
    for id in &agents {
        let agent = known
            .iter()
            .find(|agent| agent.id == *id)
            .with_context(|| format!("There is no agent \"{id}\". `toyon agents` lists them."))?;
        agent.unavailable.as_ref().map_or(Ok(()), |reason| Err(anyhow!("{reason}")))?;
    }
    let project = project::choose(client, project).await?;
    let (group, mut chats) = (format!("{:x}", std::time::UNIX_EPOCH.elapsed()?.as_nanos()), Vec::new());
    for agent in agents {
        let message = NewMessage { text: text.clone(), ..NewMessage::default() };
        let new = NewChat {
            project: Some(project.clone()),
            agent: Some(agent),
            group: Some(group.clone()),
            message,
            ..NewChat::default()
        };
        chats.push(client.post::<Sent>(&["chats"], &new).await?.chat);
    }
    output.report(&serde_json::json!({ "group": group, "chats": chats }), |_| chats.join("\n"))
}

async fn wait_for_turn(client: &Client, sent: &Sent, reply: &mut Reply) -> Result<()> {
    let mut log = Follower::new(client, &sent.chat, sent.seq, true);
    let mut awaited = sent.message.clone();
    loop {
        match log.next().await? {
            Event::TurnStarted { message, .. } | Event::Steered { message } if message == awaited => break,
            Event::Paused(pause) => bail!(pause.text),
            Event::UserMessage(edit) if edit.replaces.as_ref() == Some(&awaited) => awaited = edit.id,
            Event::MessageWithdrawn { id } if id == awaited => bail!("The message was withdrawn before its turn."),
            Event::Worker { state: WorkerState::Failed, reason } => bail!(reason.unwrap_or_default()),
            Event::StopRequested { by } | Event::ArchiveRequested { by } => {
                bail!("{} stopped the chat before this message's turn.", by.name)
            }
            other => events::narrate(&other),
        }
    }
    let mut pause = None;
    loop {
        match log.next().await? {
            Event::TurnEnded { outcome: TurnOutcome::Done, .. } => return Ok(()),
            Event::TurnEnded { error, .. } => bail!(pause.or(error).unwrap_or_else(|| "The turn was stopped.".into())),
            Event::Paused(paused) => pause = Some(paused.text),
            Event::PlanProposed { text, is_reply: false } => {
                reply.end_line()?;
                reply.add(None, &text)?;
            }
            Event::AgentText(Words { text, message, parent: None }) => reply.add(message, &text)?,
            Event::Superseded { message } => reply.withdraw(message)?,
            Event::AgentThought { .. } | Event::Checkpoint { .. } => {}
            other => {
                if matches!(other, Event::ToolCall(_)) {
                    reply.end_line()?;
                }
                events::narrate(&other);
            }
        }
    }
}

/// A terminal gets the reply as it comes. A pipe gets it at the end, without text that was superseded.
struct Reply {
    shown: bool,
    streams: bool,
    parts: Vec<(Option<String>, String)>,
    mid_line: bool,
}

impl Reply {
    fn add(&mut self, message: Option<String>, text: &str) -> Result<()> {
        self.mid_line = !text.ends_with('\n');
        if self.shown && self.streams {
            write!(stdout(), "{}", output::as_text(text))?;
            stdout().flush()?;
        } else if self.shown {
            self.parts.push((message, output::as_text(text)));
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        if self.mid_line { self.add(self.parts.last().and_then(|part| part.0.clone()), "\n") } else { Ok(()) }
    }

    fn withdraw(&mut self, message: String) -> Result<()> {
        self.end_line()?;
        self.parts.retain(|(id, _)| id.as_ref() != Some(&message));
        output::remark("The model's reply was cut, and starts again.");
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.end_line()?;
        Ok(write!(stdout(), "{}", self.parts.into_iter().map(|(_, text)| text).collect::<String>())?)
    }
}
