//! The client side of the Agent Client Protocol.

mod launch;
mod output;
mod permission;
mod transcript;
mod update;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, InitializeRequest, LoadSessionRequest, Meta, NewSessionRequest,
    PromptRequest, ResumeSessionRequest, SessionId, SetSessionModeRequest, StopReason,
};
use agent_client_protocol::{Agent, ErrorCode, is_incoming_transport_closed};
use anyhow::{Context, Result, anyhow, bail};
use toyon_proto::event::{Event, TurnOutcome};
use toyon_proto::layout;
use toyon_proto::link::{self, Turn};

use self::launch::Running;
pub use self::transcript::Transcript;
use crate::Worker;

const START_DEADLINE: Duration = Duration::from_secs(90);

/// An agent with its conversation open. Dropping it kills the agent and all that it started.
pub struct Session {
    worker: Arc<Worker>,
    wanted: link::Agent,
    agent: Running,
    id: SessionId,
}

fn session_file() -> PathBuf {
    Path::new(layout::HOME).join(layout::SESSION_FILE)
}

impl Session {
    /// Carries on with the chat's conversation if there is one.
    pub async fn start(worker: &Arc<Worker>) -> Result<Self> {
        let wanted = worker.desired.subscribe().wait_for(|desired| desired.agent.is_some()).await?.agent.clone();
        let wanted = wanted.expect("just awaited");
        worker.transcript.mute(true);
        let agent = Running::launch(worker, &wanted).await?;
        let open = open(worker, &agent.connection, serde_json::from_str(&wanted.meta).ok());
        let opened = tokio::time::timeout(START_DEADLINE, open).await;
        match opened.with_context(|| format!("The agent did not answer in {START_DEADLINE:?}. Does it speak ACP?"))? {
            Ok(id) => Ok(Self { worker: worker.clone(), wanted, agent, id }),
            Err(error) => Err(explain(&agent, error).await),
        }
    }

    /// Whether it still runs, and is still the agent that is wanted.
    pub fn is_usable(&self) -> bool {
        !self.agent.connection.is_incoming_closed() && self.worker.desired.borrow().agent.as_ref() == Some(&self.wanted)
    }

    pub async fn prompt(&self, turn: &Turn) -> Result<TurnOutcome> {
        let connection = &self.agent.connection;
        // Agents forget unprompted sessions, so only a prompted one is worth remembering.
        std::fs::write(session_file(), self.id.0.as_bytes())?;
        let exchange = async {
            if !turn.agent_mode.is_empty() {
                let set_mode = SetSessionModeRequest::new(self.id.clone(), turn.agent_mode.clone());
                connection.send_request(set_mode).block_task().await?;
            }
            self.worker.transcript.mute(false);
            if self.worker.desired.borrow().turn.as_ref().is_none_or(|turn| turn.stopping) {
                return Ok(StopReason::Cancelled);
            }
            let prompt = PromptRequest::new(self.id.clone(), vec![turn.text.clone().into()]);
            connection.send_request(prompt).block_task().await.map(|response| response.stop_reason)
        };
        match exchange.await {
            Ok(StopReason::Cancelled) => Ok(TurnOutcome::Stopped),
            Ok(StopReason::Refusal) => bail!("The model refused to go on. Reword the request."),
            Ok(StopReason::MaxTokens | StopReason::MaxTurnRequests) => {
                bail!("The agent reached its limit for one turn. Ask it to continue.")
            }
            Ok(_) => Ok(TurnOutcome::Done),
            Err(error) => Err(explain(&self.agent, error).await),
        }
    }

    pub fn cancel(&self) {
        let _ = self.agent.connection.send_notification(CancelNotification::new(self.id.clone()));
    }
}

async fn open(
    worker: &Worker,
    connection: &ConnectionTo<Agent>,
    meta: Option<Meta>,
) -> agent_client_protocol::Result<SessionId> {
    let initialized = connection.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
    if let Ok(id) = std::fs::read_to_string(session_file()) {
        let id = SessionId::new(id);
        if resume(connection, &initialized.agent_capabilities, &id, meta.clone()).await {
            return Ok(id);
        }
        worker.journal.record(Event::notice(
            "The agent could not resume its conversation, so it starts a new one. The files are as they were.",
        ));
    }
    let opened = connection.send_request(NewSessionRequest::new(layout::TREE).meta(meta)).block_task().await?;
    Ok(opened.session_id)
}

async fn resume(connection: &ConnectionTo<Agent>, can: &AgentCapabilities, id: &SessionId, meta: Option<Meta>) -> bool {
    if can.session_capabilities.resume.is_some() {
        let request = ResumeSessionRequest::new(id.clone(), layout::TREE).meta(meta);
        return connection.send_request(request).block_task().await.is_ok();
    }
    // Loading replays the history, which the muted transcript drops.
    let request = LoadSessionRequest::new(id.clone(), layout::TREE).meta(meta);
    can.load_session && connection.send_request(request).block_task().await.is_ok()
}

async fn explain(agent: &Running, error: agent_client_protocol::Error) -> anyhow::Error {
    if is_incoming_transport_closed(&error) || agent.connection.is_incoming_closed() {
        return anyhow!(agent.last_words().await);
    }
    if error.code == ErrorCode::AUTH_REQUIRED {
        return anyhow!("The model provider refused the key. Start the server with a working one, then send again.");
    }
    let details = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
    anyhow!("The agent reported an error: {}{details}", error.message)
}
