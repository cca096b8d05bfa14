//! The client side of the Agent Client Protocol.

mod card;
mod launch;
mod offers;
mod output;
mod permission;
mod prompt;
mod question;
mod transcript;
mod update;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, ClientCapabilities, ElicitationCapabilities, ElicitationFormCapabilities,
    InitializeRequest, LoadSessionRequest, Meta, NewSessionRequest, PromptRequest, ResumeSessionRequest,
    SessionConfigOption, SessionId, SetSessionModeRequest, StopReason,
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
    can: AgentCapabilities,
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
        let open = open(worker, &agent.connection, &wanted);
        let opened = tokio::time::timeout(START_DEADLINE, open).await;
        match opened.with_context(|| format!("The agent did not answer in {START_DEADLINE:?}. Does it speak ACP?"))? {
            Ok((id, can)) => Ok(Self { worker: worker.clone(), wanted, agent, id, can }),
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
        let content = prompt::content(&self.worker.link, turn, self.can.prompt_capabilities.image).await?;
        offers::choose(&self.worker.transcript, connection, &self.id, turn).await?;
        let exchange = async {
            if !turn.agent_mode.is_empty() {
                let set_mode = SetSessionModeRequest::new(self.id.clone(), turn.agent_mode.clone());
                connection.send_request(set_mode).block_task().await?;
            }
            self.worker.transcript.mute(false);
            if self.worker.desired.borrow().turn.as_ref().is_none_or(|turn| turn.stopping) {
                return Ok(StopReason::Cancelled);
            }
            let prompt = PromptRequest::new(self.id.clone(), content);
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
    wanted: &link::Agent,
) -> agent_client_protocol::Result<(SessionId, AgentCapabilities)> {
    let [meta, client_meta] = [&wanted.meta, &wanted.client_meta].map(|json| serde_json::from_str::<Meta>(json).ok());
    let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
    let client = ClientCapabilities::new().elicitation(forms).meta(client_meta);
    let initialize = InitializeRequest::new(ProtocolVersion::V1).client_capabilities(client);
    let can = connection.send_request(initialize).block_task().await?.agent_capabilities;
    if let Ok(id) = std::fs::read_to_string(session_file()) {
        let id = SessionId::new(id);
        if let Some(options) = resume(connection, &can, &id, meta.clone()).await {
            offers::note_options(&worker.transcript, &options);
            return Ok((id, can));
        }
        worker.journal.record(Event::notice(
            "The agent could not resume its conversation, so it starts a new one. The files are as they were.",
        ));
    }
    let opened = connection.send_request(NewSessionRequest::new(layout::TREE).meta(meta)).block_task().await?;
    offers::note_options(&worker.transcript, &opened.config_options);
    Ok((opened.session_id, can))
}

/// Returns the session's options, or nothing if it cannot be resumed.
async fn resume(
    connection: &ConnectionTo<Agent>,
    can: &AgentCapabilities,
    id: &SessionId,
    meta: Option<Meta>,
) -> Option<Vec<SessionConfigOption>> {
    let options = if can.session_capabilities.resume.is_some() {
        let request = ResumeSessionRequest::new(id.clone(), layout::TREE).meta(meta);
        connection.send_request(request).block_task().await.ok()?.config_options
    } else {
        // Loading replays the history, which the muted transcript drops.
        let request = can.load_session.then(|| LoadSessionRequest::new(id.clone(), layout::TREE).meta(meta))?;
        connection.send_request(request).block_task().await.ok()?.config_options
    };
    Some(options.unwrap_or_default())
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
