use std::ffi::OsStr;
use std::process::{Output, Stdio};

use anyhow::{Context, Result, bail};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::process::Command;

use crate::Repo;

/// A repository's own settings must not start programs or background work.
const OVERRIDES: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
];

/// Set when Toyon is itself started by git, from a hook or an alias.
const INHERITED_LOCATIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// A pack of a few hundred bytes can describe a tree of billions of files.
const MAX_HELD_BYTES: u64 = 96 << 20;
const MAX_COMPLAINT_BYTES: usize = 64 << 10;

/// One run of git.
pub struct Git {
    command: Command,
    verb: String,
    input: Vec<u8>,
    settings: usize,
    watcher: Option<Watcher>,
}

type Watcher = Box<dyn Fn(&str) + Send + Sync>;

impl Git {
    pub(crate) fn new(repo: &Repo, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut command = Command::new(&repo.program);
        for setting in OVERRIDES {
            command.args(["-c", setting]);
        }
        for name in INHERITED_LOCATIONS {
            command.env_remove(name);
        }
        let args: Vec<_> = args.into_iter().collect();
        let verb = args.first().map(|verb| verb.as_ref().to_string_lossy().into_owned()).unwrap_or_default();
        command
            .args(args)
            .current_dir(&repo.dir)
            .envs([("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_LITERAL_PATHSPECS", "1")])
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            // Otherwise ssh asks on the server's terminal, and waits.
            .envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")])
            .envs(repo.env.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        Self { command, verb, input: Vec::new(), settings: 0, watcher: None }
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Through the environment, since other users can read arguments.
    pub fn config(mut self, key: &str, value: &str) -> Self {
        let place = self.settings;
        self.settings += 1;
        self.env(&format!("GIT_CONFIG_KEY_{place}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{place}"), value)
            .env("GIT_CONFIG_COUNT", (place + 1).to_string())
    }

    /// `watcher` gets the lines that `--progress` writes.
    pub fn watch(self, watcher: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// Paths are otherwise taken literally.
    pub fn with_globs(self) -> Self {
        self.env("GIT_LITERAL_PATHSPECS", "0").env("GIT_GLOB_PATHSPECS", "1")
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Runs it, whatever its exit status.
    pub async fn output(mut self) -> Result<Output> {
        let input = std::mem::take(&mut self.input);
        let mut stdout = Vec::new();
        let output = self.pipe(input.as_slice(), &mut stdout, MAX_HELD_BYTES).await?;
        Ok(Output { stdout, ..output })
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        let verb = self.verb.clone();
        Ok(succeeded(&verb, self.output().await?)?.stdout)
    }

    /// Its output without the final line end.
    pub async fn text(self) -> Result<String> {
        Ok(as_text(&self.bytes().await?))
    }

    pub async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    /// For questions that git answers with exit status 1 when the answer is no.
    pub async fn answer(self) -> Result<Option<String>> {
        let verb = self.verb.clone();
        let output = self.output().await?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(as_text(&succeeded(&verb, output)?.stdout)))
    }

    /// The first `limit` bytes of its output, and whether there may be more. Exit status 1 is no failure.
    pub async fn head(mut self, limit: u64) -> Result<(Vec<u8>, bool)> {
        let mut stdout = Vec::new();
        let finished = self.pipe(tokio::io::empty(), &mut stdout, limit).await;
        let is_cut = stdout.len() as u64 == limit;
        match finished {
            _ if is_cut => {}
            Ok(output) if output.status.code() == Some(1) => {}
            finished => drop(succeeded(&self.verb, finished?)?),
        }
        Ok((stdout, is_cut))
    }

    /// For packs, which need not fit in memory.
    pub async fn stream(mut self, input: impl AsyncRead + Unpin, output: impl AsyncWrite + Unpin) -> Result<()> {
        let output = self.pipe(input, output, u64::MAX).await?;
        succeeded(&self.verb, output).map(drop)
    }

    async fn pipe(
        &mut self,
        mut input: impl AsyncRead + Unpin,
        mut sink: impl AsyncWrite + Unpin,
        limit: u64,
    ) -> Result<Output> {
        let mut child = self.command.spawn().with_context(|| format!("could not run git {}", self.verb))?;
        let mut stdin = child.stdin.take().expect("piped");
        let mut stdout = child.stdout.take().expect("piped").take(limit);
        let feed = async move {
            // Git may stop reading early; its exit status then says why.
            let _ = tokio::io::copy(&mut input, &mut stdin).await;
            drop(stdin);
            std::future::pending().await
        };
        let drain = async move {
            if tokio::io::copy(&mut stdout, &mut sink).await? == limit {
                return Err(std::io::Error::other("git's answer is too large: there are too many files"));
            }
            sink.flush().await
        };
        let stderr = complaints(child.stderr.take().expect("piped"), self.watcher.take());
        tokio::select! {
            finished = async { tokio::try_join!(drain, stderr, child.wait()) } => {
                let ((), stderr, status) = finished?;
                Ok(Output { status, stdout: Vec::new(), stderr })
            }
            never = feed => never,
        }
    }
}

/// What git says on the side, less the lines of progress, each of which overwrites the last.
async fn complaints(mut stderr: impl AsyncRead + Unpin, watcher: Option<Watcher>) -> std::io::Result<Vec<u8>> {
    let (mut kept, mut line, mut chunk) = (Vec::new(), Vec::new(), [0; 512]);
    while let length @ 1.. = stderr.read(&mut chunk).await? {
        for &byte in &chunk[..length] {
            match (byte, &watcher) {
                (b'\r', Some(watcher)) => watcher(String::from_utf8_lossy(&std::mem::take(&mut line)).trim()),
                _ if kept.len() + line.len() >= MAX_COMPLAINT_BYTES => {}
                (b'\n', _) => kept.extend(line.drain(..).chain([byte])),
                _ => line.push(byte),
            }
        }
    }
    Ok([kept, line].concat())
}

fn succeeded(verb: &str, output: Output) -> Result<Output> {
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> =
            stderr.lines().map(str::trim).filter(|l| !l.is_empty() && !l.starts_with("hint:")).collect();
        bail!("git {verb}: {}", lines[..lines.len().min(20)].join("\n"));
    }
    Ok(output)
}

fn as_text(output: &[u8]) -> String {
    String::from_utf8_lossy(output.strip_suffix(b"\n").unwrap_or(output)).into_owned()
}
