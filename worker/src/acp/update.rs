//! ACP's `session/update`, in the log's vocabulary. Kinds and fields that are not known here are skipped.

use serde::Deserialize;
use serde_json::Value;
use toyon_proto::event::{Edit, Event, PlanEntry, StepStatus, ToolCall};
use toyon_proto::layout;
use toyon_proto::text::clip;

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
    AgentMessageChunk {
        content: Text,
        message_id: Option<String>,
    },
    AgentThoughtChunk {
        content: Text,
        message_id: Option<String>,
    },
    #[serde(alias = "tool_call_update")]
    ToolCall(Call),
    Plan {
        entries: Vec<PlanEntry>,
    },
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
}

pub fn translate(params: &str) -> Option<Event> {
    match serde_json::from_str::<Params>(params).ok()?.update {
        Update::AgentMessageChunk { content, message_id } => {
            Some(Event::AgentText { text: content.text, message: message_id })
        }
        Update::AgentThoughtChunk { content, message_id } => {
            Some(Event::AgentThought { text: content.text, message: message_id })
        }
        Update::ToolCall(call) => tool_call(call),
        Update::Plan { entries } => Some(Event::Plan { entries }),
    }
}

/// The same fields, as a permission request carries them.
pub fn translate_call(call: Value) -> Option<Event> {
    tool_call(serde_json::from_value(call).ok()?)
}

fn tool_call(call: Call) -> Option<Event> {
    let content = call.content.unwrap_or_default();
    let output: Vec<_> = content.iter().filter_map(|item| item["content"]["text"].as_str()).collect();
    let edits: Vec<_> = content.iter().filter_map(edit).take(MAX_EDITS).collect();
    let call = ToolCall {
        id: call.tool_call_id,
        title: call.title.map(|title| clip(&title, MAX_TITLE_BYTES)),
        kind: call.kind,
        status: call.status,
        output: (!output.is_empty()).then(|| clip(&output.join("\n"), MAX_OUTPUT_BYTES)),
        edits: (!edits.is_empty()).then_some(edits),
    };
    let says_nothing = call == ToolCall { id: call.id.clone(), ..ToolCall::default() };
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
