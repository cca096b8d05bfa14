//! Answers an agent's permission requests, by itself or through a card.

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolKind,
};
use toyon_proto::event::{Event, PermissionOption};
use toyon_proto::text::clip;

use super::{card, update};
use crate::Worker;

pub async fn decide(worker: &Worker, request: RequestPermissionRequest) -> RequestPermissionResponse {
    RequestPermissionResponse::new(match choose(worker, request).await {
        Some(option) => RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option)),
        None => RequestPermissionOutcome::Cancelled,
    })
}

async fn choose(worker: &Worker, request: RequestPermissionRequest) -> Option<String> {
    let ask = worker.desired.borrow().turn.as_ref()?.ask;
    let is_plan = request.tool_call.fields.kind == Some(ToolKind::SwitchMode);
    let allow = request.options.iter().find(|option| option.kind == PermissionOptionKind::AllowOnce);
    if let Some(allow) = allow.filter(|_| !ask && !is_plan) {
        return Some(allow.option_id.to_string());
    }

    let options = request.options.iter().map(|option| PermissionOption {
        id: option.option_id.to_string(),
        name: option.name.clone(),
        allows: matches!(option.kind, PermissionOptionKind::AllowOnce | PermissionOptionKind::AllowAlways),
    });
    card::ask(worker, |id| {
        if let Some(call) = serde_json::to_value(&request.tool_call).ok().and_then(update::translate_call) {
            worker.transcript.add(call);
        }
        Event::PermissionRequested {
            id,
            title: clip(request.tool_call.fields.title.as_deref().unwrap_or("The agent asks for permission"), 4 << 10),
            tool_call: request.tool_call.tool_call_id.to_string(),
            options: options.collect(),
        }
    })
    .await
}
