//! Commands, each of which ends together with all that it started.

mod family;

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{BoxStream, SelectAll};
use tokio::io::AsyncRead;
use tokio::process::{Child, Command};
use tokio::time::Instant;
use tokio_util::io::ReaderStream;
use toyon_proto::layout;
use toyon_proto::link::exec_output::Kind as Output;
use toyon_proto::text::Tail;

pub use family::Family;

/// How long more output is awaited after an exit. A daemon left behind may hold the pipes open for ever.
const LINGER: Duration = Duration::from_millis(50);
/// After an exit a pipe holds at most 1 MB, so any more is a daemon's.
const MAX_BYTES_AFTER_EXIT: usize = 2 << 20;

/// The image's own programs come first; Toyon's and the project's fill the gaps.
pub fn search_path() -> String {
    let own = std::env::var("PATH").unwrap_or_else(|_| "/usr/local/bin:/usr/bin:/bin".into());
    format!("{own}:{}/bin:{}/bin:{}/node_modules/.bin", layout::TOOLS, layout::NODE, layout::TREE)
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(layout::TREE).env_remove(layout::TOKEN_VARIABLE).env("PATH", search_path());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn shell(script: &str) -> Command {
    let mut command = command("/bin/sh");
    command.args(["-c", script]);
    command
}

/// Dropping it kills its whole family.
pub struct Process {
    pub child: Child,
    family: Family,
    released: bool,
    pipes: SelectAll<BoxStream<'static, Output>>,
    exited: Option<(i32, Instant)>,
    bytes_after_exit: usize,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command.process_group(0);
        Self::spawn_leader(command)
    }

    /// For a command that makes a process group of its own.
    pub fn spawn_leader(mut command: Command) -> io::Result<Self> {
        let (child, family) = Family::found(&mut command)?;
        Ok(Self { child, family, released: false, pipes: SelectAll::new(), exited: None, bytes_after_exit: 0 })
    }

    pub fn family(&self) -> Family {
        self.family.clone()
    }

    /// The next output, or at last the exit status as a shell would give it. Safe to cancel.
    pub async fn next(&mut self) -> Output {
        self.pipes.extend(self.child.stdout.take().map(|pipe| chunks(pipe, Output::Stdout)));
        self.pipes.extend(self.child.stderr.take().map(|pipe| chunks(pipe, Output::Stderr)));
        let (code, at) = match self.exited {
            Some(exited) => exited,
            None => tokio::select! {
                Some(output) = self.pipes.next() => return output,
                status = self.child.wait() => {
                    let code = status.ok().and_then(|status| status.code().or(status.signal().map(|n| 128 + n)));
                    *self.exited.insert((code.unwrap_or(1), Instant::now()))
                }
            },
        };
        // `timeout_at` takes what is already in the pipe, however late the caller is.
        match tokio::time::timeout_at(at + LINGER, self.pipes.next()).await {
            Ok(Some(output)) if self.bytes_after_exit < MAX_BYTES_AFTER_EXIT => {
                if let Output::Stdout(bytes) | Output::Stderr(bytes) = &output {
                    self.bytes_after_exit += bytes.len();
                }
                output
            }
            _ => Output::Exit(code),
        }
    }

    /// Waits for the exit status, keeping the end of the output. Safe to cancel.
    pub async fn finish(&mut self, tail: &mut Tail) -> i32 {
        self.watch(|output| tail.push(output)).await
    }

    /// The same, for a caller that wants all of the output.
    pub async fn watch(&mut self, mut take: impl FnMut(&[u8])) -> i32 {
        loop {
            match self.next().await {
                Output::Stdout(bytes) | Output::Stderr(bytes) => take(&bytes),
                Output::Exit(code) => return code,
            }
        }
    }

    /// Lets whatever it left in the background run on, such as a database that `setup` started.
    pub fn release(mut self) {
        self.released = true;
        let mut pipes = std::mem::take(&mut self.pipes);
        tokio::spawn(async move { while pipes.next().await.is_some() {} });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.released {
            self.family.kill();
        }
    }
}

fn chunks(pipe: impl AsyncRead + Send + 'static, label: fn(Vec<u8>) -> Output) -> BoxStream<'static, Output> {
    let chunks = ReaderStream::with_capacity(pipe, 32 << 10);
    chunks.filter_map(move |chunk| std::future::ready(chunk.ok().map(|bytes| label(bytes.into())))).boxed()
}
