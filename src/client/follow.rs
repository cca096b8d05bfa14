//! Reads a chat's log, through dropped connections and restarts of the server.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::Value;
use tokio::io::{AsyncBufRead, Lines};
use toyon_proto::event::Event;

use super::{Client, Refused};

/// How long the server may be away.
const PATIENCE: Duration = Duration::from_mins(2);
/// Three of the server's heartbeats.
const SILENCE: Duration = Duration::from_secs(45);

pub struct Follower<'a> {
    client: &'a Client,
    chat: String,
    after: u64,
    live: bool,
    lines: Option<Lines<Box<dyn AsyncBufRead + Unpin>>>,
}

impl<'a> Follower<'a> {
    /// Unless `live`, it ends at the latest event.
    pub fn new(client: &'a Client, chat: &str, after: u64, live: bool) -> Self {
        Self { client, chat: chat.into(), after, live, lines: None }
    }

    /// As the server sent it, with any fields that this version does not know.
    pub async fn next_json(&mut self) -> Result<Option<Value>> {
        let mut failing_since = None;
        loop {
            match self.read().await {
                Ok(None) if self.live => {}
                Ok(event) => return Ok(event),
                Err(error) if error.is::<Refused>() || !self.live => return Err(error),
                Err(error) if failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE => return Err(error),
                Err(_) => {}
            }
            self.lines = None;
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    /// For a live follower, which never runs out.
    pub async fn next(&mut self) -> Result<Event> {
        loop {
            if let Ok(event) = serde_json::from_value(self.next_json().await?.context("the log ended")?) {
                return Ok(event);
            }
        }
    }

    async fn read(&mut self) -> Result<Option<Value>> {
        if self.lines.is_none() {
            let request = self.client.request(Method::GET, &["chats", &self.chat, "events"]);
            let request = request.query(&[("after", self.after)]).query(&[("follow", self.live)]);
            self.lines = Some(super::lines(self.client.send(request).await?));
        }
        let lines = self.lines.as_mut().expect("just opened");
        while let Some(line) = tokio::time::timeout(SILENCE, lines.next_line()).await?? {
            if let Some(json) = line.strip_prefix("data: ") {
                let event: Value = serde_json::from_str(json)?;
                self.after = event["seq"].as_u64().context("an event with no number")?;
                return Ok(Some(event));
            }
        }
        Ok(None)
    }
}
