//! ACP's `session/update`, in the log's vocabulary. Kinds and fields that are not known here are skipped.

use serde::Deserialize;
use serde_json::Value;
use toyon_proto::event::{Edit, Event, PlanEntry, StepStatus, ToolCall, Words};
use toyon_proto::layout;
use toyon_proto::text::{clip, fenced};

use super::offers;
use crate::Worker;

const MAX_TITLE_BYTES: usize = 4 << 10;
const MAX_OUTPUT_BYTES: usize = 32 << 10;
const MAX_EDITS: usize = 8;

#[derive(Deserialize)]
struct Params {
    update: Update,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Update {
    AgentMessageChunk(Chunk),
    AgentThoughtChunk(Chunk),
    #[serde(alias = "tool_call_update")]
    ToolCall(Call),
    Plan {
        entries: Vec<PlanEntry>,
    },
    #[serde(rename = "available_commands_update")]
    Commands {
        available_commands: Value,
    },
    #[serde(rename = "usage_update")]
    Usage {
        used: u64,
        size: u64,
    },
    #[serde(rename = "config_option_update")]
    Options {
        config_options: Value,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk {
    content: Text,
    message_id: Option<String>,
    #[serde(default, rename = "_meta")]
    meta: Value,
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    tool_call_id: String,
    title: Option<String>,
    kind: Option<String>,
    status: Option<StepStatus>,
    content: Option<Vec<Value>>,
    #[serde(default)]
    raw_output: Value,
    #[serde(default, rename = "_meta")]
    meta: Value,
}

pub fn take(worker: &Worker, params: &str) {
    let Ok(Params { update }) = serde_json::from_str(params) else { return };
    let transcript = &worker.transcript;
    match update {
        Update::AgentMessageChunk(chunk) => transcript.add(Event::AgentText(words(chunk))),
        Update::AgentThoughtChunk(chunk) => transcript.add(Event::AgentThought(words(chunk))),
        Update::ToolCall(mut call) => {
            // Zed's way to stream a command's output, which Codex uses in place of `content`.
            let piece =
                ["terminal_output", "terminal_output_delta"].iter().find_map(|key| call.meta[key]["data"].as_str());
            piece.inspect(|piece| transcript.add_output(&call.tool_call_id, piece));
            if matches!(call.status, Some(StepStatus::Completed | StepStatus::Failed)) {
                worker.edits.suspect();
                call.raw_output = transcript.take_output(&call.tool_call_id).map_or(call.raw_output, Value::from);
            }
            tool_call(call).into_iter().for_each(|event| transcript.add(event));
        }
        Update::Plan { entries } => transcript.add(Event::Plan { entries }),
        Update::Usage { used, size } => transcript.note_context(used, size),
        Update::Commands { available_commands } => offers::note_commands(transcript, &available_commands),
        Update::Options { config_options } => offers::note_options(transcript, &config_options),
    }
}

fn words(Chunk { content, message_id, meta }: Chunk) -> Words {
    Words { text: content.text, message: message_id, parent: parent(&meta) }
}

/// ACP has no field for it, so an agent with subagents says it under a name of its own in `_meta`.
fn parent(meta: &Value) -> Option<String> {
    meta.as_object()?.values().find_map(|own| own["parentToolUseId"].as_str()).map(String::from)
}

/// The same fields, as a permission request carries them.
pub fn translate_call(call: Value) -> Option<Event> {
    tool_call(serde_json::from_value(call).ok()?)
}

fn tool_call(call: Call) -> Option<Event> {
    let content = call.content.unwrap_or_default();
    let mut output: Vec<_> =
        content.iter().filter_map(|item| item["content"]["text"].as_str().map(String::from)).collect();
    output.extend(call.raw_output.as_str().filter(|raw| content.is_empty() && !raw.is_empty()).map(fenced));
    let edits: Vec<_> = content.iter().filter_map(edit).take(MAX_EDITS).collect();
    let call = ToolCall {
        id: call.tool_call_id,
        title: call.title.map(|title| clip(&title, MAX_TITLE_BYTES)),
        kind: call.kind,
        status: call.status,
        output: (!output.is_empty()).then(|| clip(&output.join("\n"), MAX_OUTPUT_BYTES)),
        edits: (!edits.is_empty()).then_some(edits),
        parent: parent(&call.meta),
    };
    let says_nothing = call == ToolCall { id: call.id.clone(), parent: call.parent.clone(), ..ToolCall::default() };
    (!says_nothing).then_some(Event::ToolCall(call))
}

fn edit(item: &Value) -> Option<Edit> {
    let path = item["path"].as_str()?;
    Some(Edit {
        path: path.strip_prefix(layout::TREE).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path).into(),
        old_text: item["oldText"].as_str().map(|text| clip(text, MAX_OUTPUT_BYTES)),
        new_text: clip(item["newText"].as_str()?, MAX_OUTPUT_BYTES),
    })
}
