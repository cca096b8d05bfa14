use std::io::{IsTerminal, Write, stdout};

use anyhow::{Result, bail};
use toyon_proto::api::{Agent, NewChat, NewMessage, Sent};
use toyon_proto::event::{Event, TurnOutcome, Words, WorkerState};

use super::{events, project};
use crate::arguments::Send;
use crate::client::{Client, Follower};
use crate::output::{self, Output, table};

pub async fn run(client: &Client, output: Output, arguments: Send) -> Result<()> {
    let Send { project, chat, agent, profile, carry, mode, wait, text } = arguments;
    let message = NewMessage { text, mode, ..NewMessage::default() };
    let sent: Sent = match chat {
        Some(chat) => client.post(&["chats", &chat, "messages"], &message).await?,
        None => {
            let project = project::choose(client, project).await?;
            client.post(&["chats"], &NewChat { project, agent, profile, carry: Some(carry), message }).await?
        }
    };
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

async fn wait_for_turn(client: &Client, sent: &Sent, reply: &mut Reply) -> Result<()> {
    let mut log = Follower::new(client, &sent.chat, sent.seq, true);
    let mut awaited = sent.message.clone();
    loop {
        match log.next().await? {
            Event::TurnStarted { message, .. } if message == awaited => break,
            Event::UserMessage(edit) if edit.replaces.as_ref() == Some(&awaited) => awaited = edit.id,
            Event::MessageWithdrawn { id } if id == awaited => bail!("The message was withdrawn before its turn."),
            Event::Worker { state: WorkerState::Failed, reason } => bail!(reason.unwrap_or_default()),
            Event::StopRequested { by } | Event::ArchiveRequested { by } => {
                bail!("{} stopped the chat before this message's turn.", by.name)
            }
            other => events::narrate(&other),
        }
    }
    loop {
        match log.next().await? {
            Event::TurnEnded { outcome: TurnOutcome::Done, .. } => return Ok(()),
            Event::TurnEnded { error, .. } => bail!(error.unwrap_or_else(|| "The turn was stopped.".into())),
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

pub async fn list_agents(client: &Client, output: Output) -> Result<()> {
    output.report(&client.get(&["agents"]).await?, |agents: &Vec<Agent>| {
        let note = |agent: &Agent| match &agent.unavailable {
            Some(reason) => reason.clone(),
            None if agent.scripted => "Scripted: it uses no model.".into(),
            None => String::new(),
        };
        table(["ID", "NAME", "NOTE"], agents.iter().map(|agent| [agent.id.clone(), agent.name.clone(), note(agent)]))
    })
}
