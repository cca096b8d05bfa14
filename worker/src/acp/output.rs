//! Reads an agent's output. Updates go straight to the transcript, with back-pressure, which the protocol
//! library's unbounded queues would not give. Only the rest reaches the library.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use futures::Stream;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;
use toyon_proto::event::Event;
use toyon_proto::text::clip;

use super::update;
use crate::Worker;

const MAX_LINE_BYTES: u64 = 32 << 20;

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: serde::de::IgnoredAny,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

struct Reader {
    worker: Arc<Worker>,
    stdout: BufReader<ChildStdout>,
    complained: bool,
}

pub fn lines(worker: Arc<Worker>, stdout: ChildStdout) -> impl Stream<Item = io::Result<String>> {
    let reader = Reader { worker, stdout: BufReader::with_capacity(64 << 10, stdout), complained: false };
    futures::stream::unfold(reader, |mut reader| async { Some((Ok(reader.next_message().await?), reader)) })
}

impl Reader {
    async fn next_message(&mut self) -> Option<String> {
        let mut line = Vec::new();
        loop {
            self.worker.journal.room().await;
            line.clear();
            // The pieces of an overlong line are not JSON, so they are dropped like any other noise.
            let read = (&mut self.stdout).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await;
            read.ok().filter(|bytes| *bytes > 0)?;
            match serde_json::from_slice::<Envelope>(&line) {
                Ok(Envelope { method: Some(method), params, .. }) if method == "session/update" => {
                    update::take(&self.worker, params.map_or("", RawValue::get));
                }
                Ok(_) => return Some(String::from_utf8_lossy(line.trim_ascii()).into_owned()),
                Err(_) => self.complain(&line),
            }
        }
    }

    fn complain(&mut self, line: &[u8]) {
        if !self.complained && !self.worker.transcript.is_ending() && !line.trim_ascii().is_empty() {
            self.complained = true;
            let sample = String::from_utf8_lossy(&line[..line.len().min(400)]);
            let text =
                format!("The agent printed something that is not ACP; it is ignored: {}", clip(sample.trim(), 400));
            self.worker.journal.record(Event::notice(text));
        }
    }
}
