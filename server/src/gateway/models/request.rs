//! Looks a model request over, and changes it only where it must.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toyon_proto::text::one_line;

use crate::spend::{BYTES_PER_TOKEN, Reading};
use crate::store::Tokens;

/// An image is far fewer tokens than its bytes suggest.
const MAX_ESTIMATE: u64 = 250_000;
const MAX_SEPARATORS: usize = 1_000_000;
/// For a request that sets no limit.
const LONGEST_OUTPUT: u64 = 32_000;
/// What the model did earlier, which is sent again as it was.
const HISTORY: [&str; 6] =
    ["tool_use", "server_tool_use", "web_search_tool_result", "web_fetch_tool_result", "web_search_call", "text"];
/// How the types start of tools that run in the container. Any other runs at the provider.
const CLIENT_TOOLS: [&str; 10] = [
    "custom",
    "function",
    "namespace",
    "local_shell",
    "apply_patch",
    "tool_search",
    "bash_",
    "text_editor_",
    "computer",
    "memory_",
];
const WEB_FIELDS: [&str; 5] = ["mcp_servers", "web_search_options", "plugins", "container", "prompt"];

/// Returns the body to send, and a guess at its input. The error says what is wrong with it.
pub fn prepare(body: Bytes, path: &str, is_restricted: bool) -> Result<(Bytes, Reading), String> {
    // Each value that is parsed takes far more room than its text.
    if body.iter().filter(|byte| b",[{".contains(byte)).count() > MAX_SEPARATORS {
        return Err("A model request can hold a million commas and brackets.".into());
    }
    let not_json = |error| format!("A model request is a JSON object: {error}");
    let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(&body).map_err(not_json)?;
    let field = |name: &str| fields.get(name).map_or("", |value| value.get());
    let model = one_line(&serde_json::from_str::<String>(field("model")).unwrap_or_default(), 100);
    if field("background") == "true" {
        return Err("Toyon's gateway cannot count the cost of a background request.".into());
    }
    let input = (body.len() as u64 / BYTES_PER_TOKEN).min(MAX_ESTIMATE);
    // A reply that is no stream cannot be watched or cut, so it counts as the longest that it may be until it comes.
    let limit = ["max_tokens", "max_output_tokens", "max_completion_tokens"]
        .into_iter()
        .find_map(|name| field(name).parse::<u32>().ok());
    let output = if field("stream") == "true" { 0 } else { limit.map_or(LONGEST_OUTPUT, u64::from) };
    let estimate = Reading { model, tokens: Tokens { input, output, ..Default::default() }, ..Default::default() };
    // Such a stream has no counts unless they are asked for.
    let lacks_counts = path == "/chat/completions"
        && field("stream") == "true"
        && field("stream_options") != r#"{"include_usage":true}"#;
    if !lacks_counts && !is_restricted {
        return Ok((body.clone(), estimate));
    }
    let mut request: Value = serde_json::from_slice(&body).map_err(not_json)?;
    if lacks_counts {
        request["stream_options"] = json!({ "include_usage": true });
    }
    if is_restricted {
        request
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|name, _| !WEB_FIELDS.contains(&name.as_str()) && name != "type"));
        let searches_by_itself =
            [":online", "search", "sonar", "@preset"].iter().any(|mark| estimate.model.contains(mark));
        if searches_by_itself || request.get("models").is_some() || !keep_off_the_web(&mut request) {
            return Err("This project's outbound rules do not let the provider fetch or search the web.".into());
        }
    }
    Ok((request.to_string().into(), estimate))
}

/// Takes out tools that run at the provider. Returns false if it would still fetch something.
fn keep_off_the_web(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => items.iter_mut().all(keep_off_the_web),
        Value::Object(fields) if fields.get("type").is_some_and(|kind| HISTORY.iter().any(|known| kind == known)) => {
            true
        }
        Value::Object(fields) => fields.iter_mut().all(|(name, value)| match (name.as_str(), value) {
            ("input_schema" | "parameters", _) => true,
            ("url" | "image_url" | "file_url" | "file_data", Value::String(address)) => {
                address.starts_with("data:") || !address.contains(':')
            }
            ("tools", Value::Array(tools)) => {
                tools.retain(|tool| {
                    tool["type"].as_str().is_none_or(|kind| CLIENT_TOOLS.iter().any(|start| kind.starts_with(start)))
                });
                tools.iter_mut().all(keep_off_the_web)
            }
            (_, value) => keep_off_the_web(value),
        }),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restricted(request: Value) -> Option<Value> {
        prepare(request.to_string().into(), "/v1/messages", true)
            .ok()
            .map(|(body, _)| serde_json::from_slice(&body).unwrap())
    }

    #[test]
    fn a_restricted_request_keeps_only_what_runs_in_the_container() {
        let own = json!({ "name": "Fetch", "input_schema": { "url": "https://a.example" } });
        let hosted = ["web_search_20250305", "web_fetch_20250910", "code_execution_20250825", "web_search", "mcp"]
            .map(|kind| json!({ "type": kind }));
        let tools = json!([&hosted[..], std::slice::from_ref(&own)].concat());
        let call = json!({ "type": "tool_use", "input": { "url": "https://a.example" } });
        assert_eq!(
            restricted(json!({ "tools": tools, "input": [{ "tools": tools }, call], "mcp_servers": [] })),
            Some(json!({ "tools": [own], "input": [{ "tools": [own] }, call] }))
        );
        assert_eq!(
            restricted(json!({ "messages": [{ "source": { "type": "url", "url": "https://a.example/secret" } }] })),
            None
        );
        assert_eq!(restricted(json!({ "model": "some/model:online" })), None);
        assert!(restricted(json!({ "input": [{ "image_url": "data:image/png;base64,AA" }] })).is_some());
    }
}
