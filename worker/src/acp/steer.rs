//! Gives an agent messages while it works. One that it does not take stays in the queue.

use std::collections::HashSet;
use std::time::Duration;

use agent_client_protocol::UntypedMessage;
use agent_client_protocol::v1::schema::PromptRequest;
use anyhow::Result;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use toyon_proto::event::Event;
use toyon_proto::link::{Desired, Prompt, Steering};

use super::Session;

const RETRY: Duration = Duration::from_millis(250);

impl Session {
    /// Until `over`, and then until the agent has dealt with all that it took.
    pub(super) async fn steer(&self, steered: &mut Vec<Prompt>, over: &CancellationToken) {
        let (mut desired, mut joined) = (self.worker.desired.subscribe(), Vec::new());
        let mut tried: HashSet<_> = steered.iter().map(|steer| steer.message.clone()).collect();
        while !over.is_cancelled() {
            let next =
                |now: &Desired| now.turn.as_ref()?.steers.iter().find(|steer| !tried.contains(&steer.message)).cloned();
            let next = next(&desired.borrow_and_update());
            let Some(steer) = next.filter(|_| !self.is_interrupted()) else {
                over.run_until_cancelled(desired.changed()).await;
                continue;
            };
            let is_taken = match self.wanted.steering() {
                Steering::None => return,
                Steering::Extension => self.inject(&steer).await,
                Steering::Prompt => self.content(&steer).await.map(|content| {
                    joined.push(self.agent.connection.send_request(PromptRequest::new(self.id.clone(), content)));
                    true
                }),
            };
            match is_taken {
                Ok(true) => {
                    self.worker.journal.record(Event::Steered { message: steer.message.clone() });
                    steered.push(steer.clone());
                }
                // Its turn has yet to get going, or is just ending.
                Ok(false) => {
                    over.run_until_cancelled(tokio::time::sleep(RETRY)).await;
                    continue;
                }
                Err(error) => eprintln!("the agent was not steered: {error:#}"),
            }
            tried.insert(steer.message);
        }
        for prompt in joined {
            let _ = prompt.block_task().await;
        }
    }

    async fn inject(&self, steer: &Prompt) -> Result<bool> {
        // Left to itself, an idle agent would start a turn that nobody is following.
        let meta = json!({ "steering": { "idleBehavior": "promptRequired" } });
        let params = json!({ "sessionId": self.id, "prompt": self.content(steer).await?, "_meta": meta });
        let answer =
            self.agent.connection.send_request(UntypedMessage::new("_session/steering", params)?).block_task().await?;
        Ok(answer["outcome"] == "injected")
    }
}
