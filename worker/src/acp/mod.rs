//! The client side of the Agent Client Protocol.

mod card;
mod confine;
mod launch;
mod offers;
mod open;
mod output;
mod own_files;
mod permission;
mod prompt;
mod question;
mod steer;
mod transcript;
mod update;

use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, ContentBlock, PromptRequest, SessionId, SetSessionConfigOptionRequest,
    SetSessionModeRequest, StopReason,
};
use agent_client_protocol::{ErrorCode, is_incoming_transport_closed};
use anyhow::{Context, Result, anyhow, bail};
use tokio_util::sync::CancellationToken;
use toyon_proto::event::TurnOutcome;
use toyon_proto::link::{self, Desired, Mode, Turn};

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

impl Session {
    /// Carries on with the chat's conversation if there is one.
    pub async fn start(worker: &Arc<Worker>) -> Result<Self> {
        let wanted = worker.desired.subscribe().wait_for(|desired| desired.agent.is_some()).await?.agent.clone();
        let wanted = wanted.expect("just awaited");
        worker.transcript.mute(true);
        own_files::update(&worker.link, &wanted.own_files)
            .await
            .context("Your own configuration could not be copied")?;
        let agent = Running::launch(worker, &wanted).await?;
        let opened = tokio::time::timeout(START_DEADLINE, open::session(worker, &agent.connection, &wanted)).await;
        match opened.with_context(|| format!("The agent did not answer in {START_DEADLINE:?}. Does it speak ACP?"))? {
            Ok((id, can)) => Ok(Self { worker: worker.clone(), wanted, agent, id, can }),
            Err(error) => Err(explain(&agent, error).await),
        }
    }

    /// Whether it still runs, and is still the agent that is wanted.
    pub fn is_usable(&self) -> bool {
        !self.agent.connection.is_incoming_closed() && self.worker.desired.borrow().agent.as_ref() == Some(&self.wanted)
    }

    pub fn is_planning(&self) -> bool {
        self.wanted.mode() == Mode::Plan
    }

    pub fn is_in_wrong_mode(&self) -> bool {
        self.is_in_wrong_mode_for(&self.worker.desired.borrow())
    }

    /// One that asks can finish a turn in `auto`, where the worker answers for the person.
    pub fn is_in_wrong_mode_for(&self, orders: &Desired) -> bool {
        let (own, wanted) = (self.wanted.mode(), orders.agent.as_ref().map_or(Mode::Auto, link::Agent::mode));
        own != wanted && (own, wanted) != (Mode::Ask, Mode::Auto)
    }

    /// Finishes when the agent asks to have a plan approved.
    pub async fn plan(&self) -> String {
        self.agent.plan.wait().await.clone()
    }

    /// `steered` holds the messages that have gone to the agent during this turn.
    pub async fn prompt(&self, turn: &Turn, steered: &mut Vec<link::Prompt>) -> Result<TurnOutcome> {
        let connection = &self.agent.connection;
        if let Some(path) = self.wanted.defeated_by.iter().find(|path| std::path::Path::new(path).exists()) {
            bail!(
                "This agent cannot keep to this mode while {path} is there. Remove it, or use another mode or agent."
            );
        }
        open::remember(&self.id)?;
        let mut content = self.content(turn.prompt.as_ref().context("a turn with no prompt")?).await?;
        content.extend((!turn.context.is_empty()).then(|| turn.context.clone().into()));
        offers::choose(&self.worker.transcript, connection, &self.id, turn).await?;
        let exchange = async {
            // Each time, since an agent can change its own.
            if !self.wanted.own_mode.is_empty() {
                connection
                    .send_request(SetSessionModeRequest::new(self.id.clone(), self.wanted.own_mode.clone()))
                    .block_task()
                    .await?;
            }
            for (id, value) in &self.wanted.options {
                connection
                    .send_request(SetSessionConfigOptionRequest::new(self.id.clone(), id.clone(), value.as_str()))
                    .block_task()
                    .await?;
            }
            self.worker.transcript.mute(false);
            if self.is_interrupted() {
                return Ok(StopReason::Cancelled);
            }
            let (asked, over) =
                (connection.send_request(PromptRequest::new(self.id.clone(), content)), CancellationToken::new());
            let answer = async {
                let _ends_steering = over.drop_guard_ref();
                asked.block_task().await.map(|response| response.stop_reason)
            };
            tokio::join!(answer, self.steer(steered, &over)).0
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

    async fn content(&self, prompt: &link::Prompt) -> Result<Vec<ContentBlock>> {
        prompt::content(&self.worker.link, prompt, self.can.prompt_capabilities.image).await
    }

    fn is_interrupted(&self) -> bool {
        let is_stopping = self.worker.desired.borrow().turn.as_ref().is_none_or(|turn| turn.stopping);
        is_stopping || self.is_in_wrong_mode() || self.agent.plan.initialized()
    }

    pub fn cancel(&self) {
        self.worker.transcript.expect_end();
        let _ = self.agent.connection.send_notification(CancelNotification::new(self.id.clone()));
    }

    /// Ends the agent and all that it started, some of which would outlive a cancel.
    pub async fn end(self) {
        self.agent.family.terminate().await;
    }
}

async fn explain(agent: &Running, error: agent_client_protocol::Error) -> anyhow::Error {
    if is_incoming_transport_closed(&error) || agent.connection.is_incoming_closed() {
        return anyhow!(agent.last_words().await);
    }
    if error.code == ErrorCode::AUTH_REQUIRED {
        return anyhow!("The agent is not signed in, or its key was refused. Sign in again, then send again.");
    }
    let details = error.data.map(|data| format!(" ({data})")).unwrap_or_default();
    anyhow!("The agent reported an error: {}{details}", error.message)
}
