//! The control plane's one-off requests, each answered on a connection of its own.

use std::io::{ErrorKind, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;

use anyhow::{Context, Result};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::link::open::Purpose;
use toyon_proto::link::request::Kind;
use toyon_proto::link::{Answer, ExecOutput, Request, Terminals, write_frame};

use crate::process::Process;
use crate::tree::Occasion;
use crate::{Worker, checkpoints, services, terminals};

pub async fn answer(worker: Arc<Worker>, request: Request) -> Result<()> {
    let reply = async |error: Option<&anyhow::Error>| {
        let error = error.map(|error| format!("{error:#}")).unwrap_or_default();
        worker.link.dial(Purpose::Answer(Answer { request: request.id, error })).await
    };
    match request.kind.context("a request from a newer control plane")? {
        Kind::Connect(port) => {
            let connected = worker.services.connect(&worker.desired, port).await;
            let stream = reply(connected.as_ref().err()).await;
            pass_socket(&stream, connected?.as_fd())?;
        }
        Kind::Exec(exec) => {
            let ready = worker.tree().await;
            let stream = reply(ready.as_ref().err()).await;
            ready?;
            run(&worker, &exec.command, stream).await?;
        }
        Kind::KeepCache(_) => {
            let cache = worker.desired.borrow().services.as_ref().and_then(|services| services.cache.clone());
            reply(services::keep_cache(&cache.unwrap_or_default()).await.as_ref().err()).await;
        }
        Kind::Checkpoint(_) => drop(reply(checkpoints::take(&worker, Occasion::Asked).await.as_ref().err()).await),
        Kind::Apply(change) => {
            let applied = async { worker.lock_tree().await?.apply(&change).await }.await;
            // After a refusal too, so that the person can see what is there now.
            let stored = checkpoints::take(&worker, Occasion::Asked).await;
            reply(applied.and(stored).as_ref().err()).await;
        }
        Kind::ListTerminals(_) => {
            write_frame(reply(None).await, &Terminals { terminals: worker.terminals.list() }).await?
        }
        Kind::OpenTerminal(_) => {
            let opened = terminals::open_shell(&worker);
            let stream = reply(opened.as_ref().err()).await;
            write_frame(stream, &Terminals { terminals: vec![opened?] }).await?;
        }
        Kind::AttachTerminal(id) => {
            let found = worker.terminals.find(&id);
            let stream = reply(found.as_ref().err()).await;
            found?.attach(stream).await?;
        }
        Kind::CloseTerminal(id) => {
            drop(reply(worker.terminals.find(&id).map(|found| found.close()).as_ref().err()).await)
        }
        Kind::RestartServers(_) => {
            worker.services.restart();
            reply(None).await;
        }
    }
    Ok(())
}

/// The control plane then talks to the dev server itself. `stream` is new, so there is room in it.
fn pass_socket(stream: &UnixStream, socket: BorrowedFd) -> Result<()> {
    let (sockets, mut space) = ([socket], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sockets));
    sendmsg(stream, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

async fn run(worker: &Worker, argv: &[String], mut stream: UnixStream) -> Result<()> {
    let (mut incoming, mut outgoing) = stream.split();
    let mut send = async |output| write_frame(&mut outgoing, &ExecOutput { kind: Some(output) }).await;
    let (program, args) = argv.split_first().context("an empty command")?;
    let run = async {
        worker.services.set_up(&worker.desired).await;
        let mut command = worker.command(program);
        command.args(args);
        let mut process = match Process::spawn(command) {
            Ok(process) => process,
            Err(error) => {
                send(Output::Stderr(format!("{program}: {error}\n").into())).await?;
                return send(Output::Exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })).await;
            }
        };
        loop {
            match process.next().await {
                exit @ Output::Exit(_) => {
                    process.release();
                    return send(exit).await;
                }
                output => send(output).await?,
            }
        }
    };
    tokio::select! {
        result = run => Ok(result?),
        // The caller left, which drops the process.
        _ = incoming.read_u8() => Ok(()),
    }
}
