//! Starts an agent's process and connects to it.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{CreateElicitationRequest, RequestPermissionRequest};
use agent_client_protocol::{Agent, Client, Lines};
use anyhow::{Context, Result};
use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::{SetOnce, oneshot, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;
use toyon_proto::text::Tail;
use toyon_proto::{layout, link};

use super::{confine, output, permission, question};
use crate::Worker;
use crate::process::{self, Family, Process};

pub struct Running {
    pub connection: ConnectionTo<Agent>,
    exit: watch::Receiver<Option<String>>,
    /// The plan that it has asked to have approved.
    pub plan: Arc<SetOnce<String>>,
    pub family: Family,
    _tasks: [AbortOnDropHandle<()>; 2],
    _ends_cards: DropGuard,
}

impl Running {
    pub async fn launch(worker: &Arc<Worker>, wanted: &link::Agent) -> Result<Self> {
        let mut argv = wanted.command.clone();
        if wanted.node > 0 {
            argv.insert(0, node(wanted).await);
        }
        let (program, args) = argv.split_first().context("the agent has no command")?;
        let mut command = worker.command(program);
        command.args(args).stdin(Stdio::piped()).envs(&wanted.env);
        let spawned =
            if wanted.mode() == link::Mode::Plan { confine::spawn(command)? } else { Process::spawn(command) };
        let mut process =
            spawned.with_context(|| format!("The agent's command, {program}, must exist inside the container"))?;

        let stdin = process.child.stdin.take().expect("piped");
        let stdout = process.child.stdout.take().expect("piped");
        let transport = Lines::new(futures::sink::unfold(stdin, write_line), output::lines(worker.clone(), stdout));
        let family = process.family();

        let (exited, exit) = watch::channel(None);
        let watch_process = tokio::spawn(async move {
            let mut tail = Tail::default();
            let code = process.finish(&mut tail).await;
            exited.send_replace(Some(format!("The agent exited with status {code}.\n{}", tail.text())));
        });

        let (connected, connection) = oneshot::channel();
        let plan = Arc::new(SetOnce::new());
        // The card of an agent that has been ended must not hold up its successor's.
        let ended = CancellationToken::new();
        let (permitter, asker) = ((worker.clone(), plan.clone(), ended.clone()), (worker.clone(), ended.clone()));
        // A handler holds up all other messages, and a card can stay open for hours.
        let client = Client
            .v1()
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    let (worker, plan, ended) = permitter.clone();
                    tokio::spawn(ended.run_until_cancelled_owned(async move {
                        responder.respond(permission::decide(&worker, &plan, request).await)
                    }));
                    Ok(())
                },
                agent_client_protocol::on_receive_request!(),
            )
            .on_receive_request(
                async move |request: CreateElicitationRequest, responder, _| {
                    let (worker, ended) = asker.clone();
                    tokio::spawn(ended.run_until_cancelled_owned(async move {
                        responder.respond_with_result(question::ask(&worker, request).await)
                    }));
                    Ok(())
                },
                agent_client_protocol::on_receive_request!(),
            );
        let converse = tokio::spawn(async move {
            let main = async |connection: ConnectionTo<Agent>| {
                let _ = connected.send(connection.clone());
                connection.incoming_closed().await;
                Ok(())
            };
            if let Err(error) = client.connect_with(transport, main).await {
                eprintln!("the connection to the agent failed: {error}");
            }
        });
        let _tasks = [watch_process, converse].map(AbortOnDropHandle::new);
        Ok(Self {
            connection: connection.await.context("the agent hung up")?,
            exit,
            plan,
            family,
            _tasks,
            _ends_cards: ended.drop_guard(),
        })
    }

    /// Why it stopped answering.
    pub async fn last_words(&self) -> String {
        let mut exit = self.exit.clone();
        let exited = tokio::time::timeout(Duration::from_secs(1), exit.wait_for(Option::is_some)).await;
        let words = exited.ok().and_then(Result::ok).and_then(|words| words.clone());
        format!("{}\nSend a message to start it again.", words.as_deref().unwrap_or("The agent hung up.").trim())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // At once, so that nothing is still writing when the checkpoint is taken.
        self.family.kill();
    }
}

/// An agent that has exited shows as the end of its output, so a failed write needs no report of its own.
async fn write_line(mut stdin: ChildStdin, line: String) -> std::io::Result<ChildStdin> {
    let _ = stdin.write_all((line + "\n").as_bytes()).await;
    Ok(stdin)
}

/// The image's own Node if it is new enough, since that one surely suits the image's libc. Otherwise Toyon's.
async fn node(wanted: &link::Agent) -> String {
    let mut best = (None, String::from("node"));
    for program in ["node".into(), format!("{}/bin/node", layout::NODE), wanted.spare_node.clone()] {
        let version = process::command(&program).arg("--version").output().await.map(|output| output.stdout);
        let major = toyon_proto::text::major_version(&String::from_utf8_lossy(&version.unwrap_or_default()));
        if major > best.0 {
            best = (major, program);
        }
        if major >= Some(wanted.node) {
            break;
        }
    }
    best.1
}
