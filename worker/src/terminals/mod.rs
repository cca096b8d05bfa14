//! Shells and dev servers' logs. They belong to the worker, so any number of viewers can come and go.

mod pty;
mod scrollback;

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use tokio::net::UnixStream;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use toyon_proto::link::terminal_input::Kind as Input;
use toyon_proto::link::terminal_output::Kind as Output;
use toyon_proto::link::{self, Empty, TerminalInput, TerminalOutput, read_frame, write_frame};

use self::pty::Pty;
use self::scrollback::Scrollback;
use crate::Worker;

const MAX_SHELLS: usize = 8;

#[derive(Default)]
pub struct Terminals(Mutex<Vec<Arc<Terminal>>>);

pub struct Terminal {
    about: link::Terminal,
    scrollback: watch::Sender<Scrollback>,
    /// Absent for a log.
    pty: Option<Pty>,
    closed: CancellationToken,
}

impl Terminals {
    pub fn list(&self) -> Vec<link::Terminal> {
        self.all().iter().map(|terminal| terminal.about.clone()).collect()
    }

    pub fn find(&self, id: &str) -> Result<Arc<Terminal>> {
        self.all().iter().find(|terminal| terminal.about.id == id).cloned().context("That terminal has closed.")
    }

    /// A dev server's log, which lasts through its restarts.
    pub fn log(&self, name: &str) -> Arc<Terminal> {
        let id = format!("log-{name}");
        self.find(&id).unwrap_or_else(|_| self.add(link::Terminal { id, name: name.into(), is_log: true }, None))
    }

    fn add(&self, about: link::Terminal, pty: Option<Pty>) -> Arc<Terminal> {
        let terminal = Arc::new(Terminal { about, pty, scrollback: Default::default(), closed: Default::default() });
        self.all().push(terminal.clone());
        terminal
    }

    fn all(&self) -> MutexGuard<'_, Vec<Arc<Terminal>>> {
        self.0.lock().expect("never poisoned")
    }
}

pub fn open_shell(worker: &Arc<Worker>) -> Result<link::Terminal> {
    let taken: Vec<_> =
        worker.terminals.list().into_iter().filter(|other| !other.is_log).map(|other| other.name).collect();
    ensure!(taken.len() < MAX_SHELLS, "A chat can have {MAX_SHELLS} terminals. Close one.");
    let name = (1..).map(|number: u32| number.to_string()).find(|name| !taken.contains(name)).expect("endless");
    // Never used again, even by a later worker, so a viewer that comes back cannot type into another shell.
    let id = format!("shell-{:x}", std::time::UNIX_EPOCH.elapsed()?.as_nanos());

    let mut command = worker.command("/bin/sh");
    command.args(["-c", r#"exec "$(command -v bash || echo sh)""#]).env("TERM", "xterm-256color");
    let (pty, mut process) = Pty::spawn(command).context("The shell could not start")?;
    let terminal = worker.terminals.add(link::Terminal { id, name, is_log: false }, Some(pty));
    let (about, worker) = (terminal.about.clone(), worker.clone());
    tokio::spawn(async move {
        let pty = terminal.pty.as_ref().expect("a shell");
        let show_output = async {
            let mut buffer = vec![0; 16 << 10];
            while let Ok(length @ 1..) = pty.read(&mut buffer).await {
                terminal.show(&buffer[..length]);
                worker.edits.suspect();
                // Viewers and the rest of the worker get their turn, however fast the output comes.
                tokio::task::yield_now().await;
            }
        };
        tokio::select! {
            biased;
            () = terminal.closed.cancelled() => {}
            () = show_output => {}
            _ = process.child.wait() => {}
        }
        worker.terminals.all().retain(|other| !Arc::ptr_eq(other, &terminal));
        terminal.close();
    });
    Ok(about)
}

impl Terminal {
    pub fn show(&self, output: &[u8]) {
        self.scrollback.send_modify(|scrollback| scrollback.push(output));
    }

    /// Ends a shell and all that it started. A log stays.
    pub fn close(&self) {
        if self.pty.is_some() {
            self.closed.cancel();
        }
    }

    /// Serves one viewer until it leaves or the terminal closes.
    pub async fn attach(&self, mut stream: UnixStream) -> std::io::Result<()> {
        let (mut incoming, mut outgoing) = stream.split();
        let mut send = async |kind| write_frame(&mut outgoing, &TerminalOutput { kind: Some(kind) }).await;
        let show = async {
            let mut scrollback = self.scrollback.subscribe();
            let (mut position, mut live_from) = (0, Some(scrollback.borrow().end()));
            loop {
                if live_from.take_if(|end| position >= *end).is_some() {
                    send(Output::Live(Empty {})).await?;
                }
                let piece = scrollback.borrow_and_update().read(&mut position);
                if !piece.is_empty() {
                    send(Output::Data(piece)).await?;
                } else if self.closed.run_until_cancelled(scrollback.changed()).await.is_none() {
                    return send(Output::Exit(Empty {})).await;
                }
            }
        };
        let obey = async {
            loop {
                // A shell that has gone shows in its output.
                let _ = match (read_frame::<TerminalInput>(&mut incoming).await?.kind, &self.pty) {
                    (Some(Input::Data(keys)), Some(pty)) => pty.write(&keys).await,
                    (Some(Input::Size(size)), Some(pty)) => pty.resize(size.cols as u16, size.rows as u16),
                    _ => Ok(()),
                };
            }
        };
        tokio::select! {
            result = show => result,
            result = obey => result,
        }
    }
}
