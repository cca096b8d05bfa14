//! One `run` command, from start to exit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use toyon_proto::link;
use toyon_proto::text::Tail;

use super::listener::Listener;
use super::{Status, report};
use crate::Worker;
use crate::process::{self, Process};

/// Until then only `$PORT` counts: some servers open an inner port first.
const LOOK_ELSEWHERE_AFTER: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, PartialEq)]
pub struct Plan {
    pub server: link::Server,
    pub env: BTreeMap<String, String>,
}

pub struct Server {
    pub plan: Plan,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Server {
    pub fn start(worker: Arc<Worker>, plan: Plan) -> Self {
        let (stop, stopped) = oneshot::channel();
        let task = match plan.server.shared {
            true => tokio::spawn(super::shared::forward(worker, plan.server.clone(), stopped)),
            false => tokio::spawn(run(worker, plan.clone(), stopped)),
        };
        Self { plan, stop, task }
    }

    pub fn is_alive(&self) -> bool {
        !self.task.is_finished()
    }

    pub async fn stop(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

async fn run(worker: Arc<Worker>, plan: Plan, mut stopped: oneshot::Receiver<()>) {
    let report = |status| report(&worker, &plan.server, status);
    report(Status::Starting);
    let mut command = process::shell(&plan.server.command);
    command.envs(&plan.env).env("PORT", plan.server.port.to_string());
    // Some dev servers exit as soon as their input closes.
    command.stdin(std::process::Stdio::piped());
    let mut process = match Process::spawn(command) {
        Ok(process) => process,
        Err(error) => return report(Status::Failed(format!("It could not start: {error}."), None)),
    };
    let log = worker.terminals.log(&plan.server.name);
    log.show(format!("$ {}\n", plan.server.command).as_bytes());
    let _input = process.child.stdin.take();
    let listener = Listener::new(plan.server.port, Some(process.family()));
    let started = Instant::now();
    let (mut tail, mut listening, mut overdue) = (Tail::default(), false, false);
    loop {
        // Quick at first, when somebody is waiting; slow for commands that never listen.
        let pause = (started.elapsed() / 100).clamp(Duration::from_millis(2), Duration::from_secs(2));
        tokio::select! {
            _ = &mut stopped => return process.family().terminate().await,
            code = process.watch(|output| {
                tail.push(output);
                log.show(output);
            }) => {
                log.show(format!("\nIt exited with status {code}.\n").as_bytes());
                return report(Status::Failed(format!("It exited with status {code}."), Some(tail.text())));
            }
            () = tokio::time::sleep(pause), if !listening => {}
        }
        listening = listener.connect(started.elapsed() > LOOK_ELSEWHERE_AFTER).await.is_some();
        if listening {
            report(Status::Ready(listener.clone()));
        } else if plan.server.shown && !overdue && started.elapsed() > PATIENCE {
            overdue = true;
            let reason = format!("It has not listened on any port after {PATIENCE:?}. It should use $PORT.");
            report(Status::Failed(reason, Some(tail.text())));
        }
    }
}
