//! Spans made from a chat's log, which join a message's request to its turn in the worker. A worker is untrusted and
//! has no way out, so it exports none itself.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Instant;

use opentelemetry::trace::{SpanBuilder, Status, TraceContextExt};
use opentelemetry::{Context, KeyValue};
use toyon_proto::api::word;
use toyon_proto::event::{Event, StepStatus, ToolCall, TurnOutcome, WorkerState};

use super::Telemetry;
use crate::memo::Memo;

const MAX_OPEN_TOOLS: usize = 64;
/// ACP's. Any other is the agent's own text.
const TOOL_KINDS: [&str; 8] = ["read", "edit", "delete", "move", "search", "execute", "think", "fetch"];

/// What telemetry may know of an event.
pub enum Happening {
    Message(String),
    WorkerStarting,
    WorkerSettled(WorkerState),
    TurnStarted { turn: u32, message: String },
    Tool { id: String, kind: &'static str, status: Option<StepStatus> },
    TurnEnded(TurnOutcome),
    Landing(&'static str),
}

impl Happening {
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::UserMessage(message) => Self::Message(message.id.clone()),
            Event::Worker { state: WorkerState::Starting, .. } => Self::WorkerStarting,
            Event::Worker { state, .. } => Self::WorkerSettled(*state),
            Event::TurnStarted { turn, message, .. } => Self::TurnStarted { turn: *turn, message: message.clone() },
            Event::ToolCall(ToolCall { id, kind, status, .. }) => {
                let kind = TOOL_KINDS.into_iter().find(|known| kind.as_deref() == Some(known)).unwrap_or("other");
                Self::Tool { id: toyon_proto::text::clip(id, 200), kind, status: *status }
            }
            Event::TurnEnded { outcome, .. } => Self::TurnEnded(*outcome),
            Event::Landed { .. } => Self::Landing("landed"),
            Event::LandingFailed { .. } => Self::Landing("failed"),
            _ => return None,
        })
    }
}

#[derive(Default)]
pub struct Chats {
    /// The requests that sent messages, by chat and message, and by chat alone for its latest.
    causes: Memo<Context>,
    starting: Mutex<HashMap<String, Context>>,
    turns: Mutex<HashMap<String, Turn>>,
}

struct Turn {
    started: Instant,
    span: Context,
    tools: HashMap<String, Context>,
}

impl Telemetry {
    /// `cause` is the span in which it was logged.
    pub fn observe(&self, chat: &str, cause: &Context, happening: Happening) {
        let Chats { causes, starting, turns } = &self.chats;
        let (mut starting, mut turns) =
            (starting.lock().expect("never poisoned"), turns.lock().expect("never poisoned"));
        let named =
            |name: String| SpanBuilder::from_name(name).with_attributes([KeyValue::new("toyon.chat", chat.to_owned())]);
        match happening {
            Happening::Message(id) if cause.has_active_span() => {
                causes.set(&format!("{chat} {id}"), cause.clone());
                causes.set(chat, cause.clone());
            }
            Happening::Message(_) => {}
            Happening::WorkerStarting => {
                let span = self.span(&causes.take(chat).unwrap_or_default(), || named("worker start".into()));
                starting.insert(chat.into(), span);
            }
            Happening::WorkerSettled(state) => {
                starting.remove(chat).inspect(|span| end(span, word(&state), state == WorkerState::Failed));
            }
            Happening::TurnStarted { turn, message } => {
                causes.take(chat);
                let cause = causes.take(&format!("{chat} {message}")).unwrap_or_default();
                let span = self.span(&cause, || named("worker turn".into()));
                span.span().set_attribute(KeyValue::new("toyon.turn", i64::from(turn)));
                turns.insert(chat.into(), Turn { started: Instant::now(), span, tools: HashMap::new() });
            }
            Happening::Tool { id, kind, status } => {
                let Some(Turn { span, tools, .. }) = turns.get_mut(chat) else { return };
                if let Some(status @ (StepStatus::Completed | StepStatus::Failed)) = status {
                    tools.remove(&id).inspect(|span| end(span, word(&status), status == StepStatus::Failed));
                } else if tools.len() < MAX_OPEN_TOOLS {
                    tools.entry(id).or_insert_with(|| self.span(span, || named(format!("tool {kind}"))));
                }
            }
            Happening::TurnEnded(outcome) => {
                let Some(Turn { started, span, .. }) = turns.remove(chat) else { return };
                self.turns.record(started.elapsed().as_secs_f64(), &[KeyValue::new("outcome", word(&outcome))]);
                end(&span, word(&outcome), outcome == TurnOutcome::Failed);
            }
            Happening::Landing(outcome) => self.landings.add(1, &[KeyValue::new("outcome", outcome)]),
        }
    }

    pub(super) fn turn_of(&self, chat: &str) -> Context {
        self.chats.turns.lock().expect("never poisoned").get(chat).map(|turn| turn.span.clone()).unwrap_or_default()
    }
}

pub(super) fn end(context: &Context, outcome: String, has_failed: bool) {
    let span = context.span();
    span.set_attribute(KeyValue::new("toyon.outcome", outcome));
    if has_failed {
        span.set_status(Status::error(""));
    }
    span.end();
}
