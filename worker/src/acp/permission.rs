//! Answers an agent's permission requests, by itself or through a card.

use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolKind,
};
use tokio::sync::SetOnce;
use toyon_proto::event::{Event, PermissionOption};
use toyon_proto::link::Mode;
use toyon_proto::text::clip;

use super::{card, update};
use crate::Worker;

const MAX_TITLE_BYTES: usize = 64 << 10;

pub async fn decide(
    worker: &Worker,
    plan: &SetOnce<String>,
    request: RequestPermissionRequest,
) -> RequestPermissionResponse {
    // An agent's own ways to approve a plan would also pick its mode, so the turn ends and Toyon asks.
    let fields = &request.tool_call.fields;
    let is_planning = worker.desired.borrow().agent.as_ref().is_some_and(|agent| agent.mode() == Mode::Plan);
    let proposed = fields.raw_input.as_ref().and_then(|input| input["plan"].as_str()).map(String::from);
    let proposed = proposed.or_else(|| is_planning.then(|| worker.transcript.last_words()));
    let chosen = match proposed.filter(|_| fields.kind == Some(ToolKind::SwitchMode)) {
        Some(text) => plan.set(text).ok().and(None),
        None => choose(worker, request).await,
    };
    RequestPermissionResponse::new(match chosen {
        Some(option) => RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option)),
        None => RequestPermissionOutcome::Cancelled,
    })
}

async fn choose(worker: &Worker, request: RequestPermissionRequest) -> Option<String> {
    let of_kind = |kind| request.options.iter().find(|option| option.kind == kind);
    let allow = of_kind(PermissionOptionKind::AllowOnce);
    let in_auto = allow.or(of_kind(PermissionOptionKind::AllowAlways)).map(|allow| allow.option_id.to_string());

    // "Always" would let later actions through with no card. Mode auto is the way to stop being asked.
    let offered =
        request.options.iter().filter(|option| option.kind != PermissionOptionKind::AllowAlways || allow.is_none());
    let options = offered.map(|option| PermissionOption {
        id: option.option_id.to_string(),
        name: option.name.clone(),
        allows: matches!(option.kind, PermissionOptionKind::AllowOnce | PermissionOptionKind::AllowAlways),
    });
    // A title may only describe a command, and it is the command that the person approves.
    let fields = &request.tool_call.fields;
    let command = fields.raw_input.as_ref().and_then(|input| input["command"].as_str());
    if let Some(option) = command.and_then(|command| granted_earlier(worker, command, &request)) {
        return Some(option);
    }
    let title = command.or(fields.title.as_deref());
    card::ask(worker, in_auto, |id| {
        if let Some(call) = serde_json::to_value(&request.tool_call).ok().and_then(update::translate_call) {
            worker.transcript.add(call);
        }
        Event::PermissionRequested {
            id,
            title: clip(title.unwrap_or("The agent asks for permission"), MAX_TITLE_BYTES),
            tool_call: request.tool_call.tool_call_id.to_string(),
            options: options.collect(),
        }
    })
    .await
}

/// So that nobody has to answer twice because the server stopped meanwhile.
fn granted_earlier(worker: &Worker, command: &str, request: &RequestPermissionRequest) -> Option<String> {
    static USED: AtomicBool = AtomicBool::new(false);
    let granted = worker.desired.borrow().turn.as_ref()?.granted.clone()?;
    let is_on_offer = request.options.iter().any(|option| option.option_id.to_string() == granted.option);
    (granted.command == command && is_on_offer && !USED.swap(true, Ordering::Relaxed)).then_some(granted.option)
}
