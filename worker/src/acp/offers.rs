//! The slash commands, models and efforts that an agent offers.

use agent_client_protocol::Agent;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{SessionId, SetSessionConfigOptionRequest};
use anyhow::{Result, anyhow};
use serde::Serialize;
use serde_json::Value;
use toyon_proto::event::{AgentOption, Choice, OptionKind, SlashCommand};
use toyon_proto::link::Turn;
use toyon_proto::text::one_line;

use super::Transcript;

const MAX_ENTRIES: usize = 500;
const MAX_DESCRIPTION_CHARS: usize = 160;

pub fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten().take(MAX_ENTRIES)
}

fn short(text: &Value) -> Option<String> {
    text.as_str().map(|text| one_line(text, MAX_DESCRIPTION_CHARS))
}

pub fn note_commands(transcript: &Transcript, commands: &Value) {
    let command = |command: &Value| {
        Some(SlashCommand {
            name: short(&command["name"])?,
            description: short(&command["description"]).unwrap_or_default(),
            hint: short(&command["input"]["hint"]),
        })
    };
    transcript.change_offers(|offers| offers.commands = entries(commands).filter_map(command).collect());
}

pub fn note_options(transcript: &Transcript, options: &impl Serialize) {
    let options = serde_json::to_value(options).unwrap_or_default();
    transcript.change_offers(|offers| offers.options = entries(&options).filter_map(option).collect());
}

/// Any other option could change what the agent may do without asking, which is the mode's business.
fn option(option: &Value) -> Option<AgentOption> {
    let kind = match option["category"].as_str()? {
        "model" => OptionKind::Model,
        "thought_level" => OptionKind::Effort,
        _ => return None,
    };
    // A list holds either choices or groups of them.
    let choices = entries(&option["options"]).flat_map(|entry| [entry].into_iter().chain(entries(&entry["options"])));
    let choice = |choice: &Value| {
        let value = choice["value"].as_str()?.into();
        Some(Choice { value, name: short(&choice["name"])?, description: short(&choice["description"]) })
    };
    Some(AgentOption {
        id: option["id"].as_str()?.into(),
        name: short(&option["name"])?,
        kind,
        current: option["currentValue"].as_str()?.into(),
        choices: choices.filter_map(choice).take(MAX_ENTRIES).collect(),
    })
}

/// Sets the model first, since it decides which efforts there are. An effort that it lacks is left as it is.
pub async fn choose(
    transcript: &Transcript,
    agent: &ConnectionTo<Agent>,
    session: &SessionId,
    turn: &Turn,
) -> Result<()> {
    for kind in [OptionKind::Model, OptionKind::Effort] {
        for option in transcript.offers().options.into_iter().filter(|option| option.kind == kind) {
            let is_on_offer = |value: &String| option.choices.iter().any(|choice| choice.value == *value);
            let wanted = turn.options.get(&option.id).filter(|value| **value != option.current);
            let Some(value) = wanted.filter(|value| kind == OptionKind::Model || is_on_offer(value)) else { continue };
            let request = SetSessionConfigOptionRequest::new(session.clone(), option.id.clone(), value.as_str());
            let set = agent.send_request(request).block_task().await.map_err(|error| {
                anyhow!("The agent would not set {} to {value}: {}. Choose another.", option.name, error.message)
            })?;
            note_options(transcript, &set.config_options);
        }
    }
    Ok(())
}
