//! ACP's form elicitations, as question cards.

use agent_client_protocol::v1::schema::{CreateElicitationRequest, CreateElicitationResponse};
use serde_json::{Map, Value, json};
use toyon_proto::event::{Choice, Event, Field, FieldKind};
use toyon_proto::text::clip;

use super::card;
use super::offers::entries;
use crate::Worker;

const MAX_FIELDS: usize = 24;

pub async fn ask(
    worker: &Worker,
    request: CreateElicitationRequest,
) -> agent_client_protocol::Result<CreateElicitationResponse> {
    let request = serde_json::to_value(request)?;
    let response = match fields(&request["requestedSchema"]) {
        None => json!({ "action": "decline" }),
        Some(fields) => {
            let tool_call = request["toolCallId"].as_str().map(String::from);
            let text = words(&request["message"]).unwrap_or_default();
            match card::ask(worker, None, |id| Event::QuestionAsked { id, text, tool_call, fields }).await {
                None => json!({ "action": "cancel" }),
                Some(answer) => match serde_json::from_str::<Option<Map<String, Value>>>(&answer)? {
                    None => json!({ "action": "decline" }),
                    Some(values) => json!({ "action": "accept", "content": with_whole_numbers(values) }),
                },
            }
        }
    };
    Ok(serde_json::from_value(response)?)
}

/// A field of type `integer` does not take `3.0`.
fn with_whole_numbers(mut values: Map<String, Value>) -> Map<String, Value> {
    for value in values.values_mut() {
        if let Some(number) = value.as_f64().filter(|number| *number == (*number as i64) as f64) {
            *value = (number as i64).into();
        }
    }
    values
}

fn words(text: &Value) -> Option<String> {
    text.as_str().map(|text| clip(text, 4 << 10))
}

/// Nothing if it is not a form that a card can show.
fn fields(schema: &Value) -> Option<Vec<Field>> {
    let field = |(name, property): (&String, &Value)| {
        let source = property.get("items").unwrap_or(property);
        let listed = ["oneOf", "anyOf", "enum"].into_iter().flat_map(|key| entries(&source[key]));
        let choices: Vec<_> = listed.filter_map(choice).collect();
        let kind = match property["type"].as_str()? {
            "string" if choices.is_empty() => FieldKind::Text,
            "string" => FieldKind::Choice,
            "array" => FieldKind::Choices,
            "number" | "integer" => FieldKind::Number,
            "boolean" => FieldKind::Boolean,
            _ => return None,
        };
        Some(Field {
            name: name.clone(),
            title: words(&property["title"]),
            description: words(&property["description"]),
            required: entries(&schema["required"]).any(|required| required == name),
            kind,
            choices,
        })
    };
    schema["properties"].as_object().filter(|fields| fields.len() <= MAX_FIELDS)?.iter().map(field).collect()
}

fn choice(choice: &Value) -> Option<Choice> {
    let value = choice.as_str().or(choice["const"].as_str())?.to_owned();
    Some(Choice {
        name: words(&choice["title"]).unwrap_or(value.clone()),
        description: words(&choice["description"]),
        value,
    })
}
