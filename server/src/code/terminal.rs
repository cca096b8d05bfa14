//! Carries a worker's terminal over a WebSocket.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::ws::{Message, WebSocket};
use futures::{SinkExt, StreamExt, TryStreamExt};
use tokio::net::UnixStream;
use toyon_proto::api::{self, TerminalKind, TerminalNews};
use toyon_proto::link::terminal_input::Kind as Input;
use toyon_proto::link::terminal_output::Kind as Output;
use toyon_proto::link::{self, TerminalInput, TerminalOutput, Terminals, read_frame, write_frame};

use toyon_proto::text::Tail;

use crate::http::HEARTBEAT;
use crate::workers::Worker;

const MAX_INPUT_FRAME_BYTES: usize = 32 << 10;

pub async fn read_list(answer: UnixStream) -> Result<Vec<api::Terminal>> {
    let describe = |link::Terminal { id, name, is_log }| api::Terminal {
        id,
        name,
        kind: if is_log { TerminalKind::Log } else { TerminalKind::Shell },
    };
    Ok(read_frame::<Terminals>(answer).await?.terminals.into_iter().map(describe).collect())
}

/// The end of a dev server's log, as plain text.
pub async fn read_log(worker: &Worker, server: &str) -> Result<String> {
    let (mut stream, mut tail) =
        (worker.request(link::request::Kind::AttachTerminal(format!("log-{server}"))).await?, Tail::default());
    while let Some(Output::Data(bytes)) = read_frame::<TerminalOutput>(&mut stream).await?.kind {
        tail.push(&bytes);
    }
    Ok(tail.text())
}

pub async fn relay(worker: Arc<Worker>, terminal: UnixStream, socket: WebSocket) -> Result<()> {
    let ((from_worker, mut to_worker), (mut to_viewer, mut from_viewer)) = (terminal.into_split(), socket.split());
    let outputs = futures::stream::unfold(from_worker, async |mut stream| {
        Some((read_frame::<TerminalOutput>(&mut stream).await.ok()?.kind?, stream))
    });
    let news = |news: TerminalNews| Message::text(serde_json::json!(news).to_string());
    let messages = tokio_stream::StreamExt::timeout_repeating(outputs, tokio::time::interval(HEARTBEAT));
    let mut messages = std::pin::pin!(messages.map(|output| {
        Ok(match output {
            Ok(Output::Data(bytes)) => Message::binary(bytes),
            Ok(Output::Live(_)) => news(TerminalNews::Live),
            Ok(Output::Exit(_)) => news(TerminalNews::Exit),
            Err(_) => Message::binary(Vec::new()),
        })
    }));
    let obey = async {
        while let Some(message) = from_viewer.try_next().await? {
            let inputs = match message {
                Message::Binary(keys) => {
                    worker.touch();
                    keys.chunks(MAX_INPUT_FRAME_BYTES).map(|keys| Input::Data(keys.into())).collect()
                }
                Message::Text(size) => {
                    let api::TerminalSize { cols, rows } = serde_json::from_str(&size)?;
                    vec![Input::Size(link::TerminalSize { cols: cols.into(), rows: rows.into() })]
                }
                _ => Vec::new(),
            };
            for input in inputs {
                write_frame(&mut to_worker, &TerminalInput { kind: Some(input) }).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        shown = to_viewer.send_all(&mut messages) => Ok(shown?),
        obeyed = obey => obeyed,
    }
}
