//! One run of somebody else's command.

use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;

pub struct Program {
    command: Command,
    /// For messages: its name and its first words.
    name: String,
    how_to_get: &'static str,
    input: Option<String>,
}

impl Program {
    /// `words` are split at spaces.
    pub fn new(words: &str, how_to_get: &'static str) -> Self {
        let mut split = words.split(' ');
        let mut command = Command::new(split.next().unwrap_or_default());
        command.args(split).stdin(Stdio::null());
        let name = words.split(" -").next().unwrap_or_default().into();
        Self { command, name, how_to_get, input: None }
    }

    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// For secrets, since other users can read arguments.
    pub fn input(mut self, input: String) -> Self {
        self.command.stdin(Stdio::piped());
        Self { input: Some(input), ..self }
    }

    pub fn reading(mut self, input: impl Into<Stdio>) -> Self {
        self.command.stdin(input);
        self
    }

    pub fn text(mut self) -> Result<String> {
        self.command.stdout(Stdio::piped()).stderr(Stdio::piped());
        self.finish()
    }

    pub fn run(self) -> Result<()> {
        self.text().map(drop)
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        let name = self.name.clone();
        serde_json::from_str(&self.text()?).with_context(|| format!("The answer of `{name}` is not understood"))
    }

    /// Its output is progress, and goes to standard error.
    pub fn watch(mut self) -> Result<()> {
        self.command.stdout(std::io::stderr());
        self.finish().map(drop)
    }

    /// All its output is the result.
    pub fn print(mut self) -> Result<()> {
        self.command.stderr(std::io::stdout());
        self.finish().map(drop)
    }

    fn finish(mut self) -> Result<String> {
        let mut child = self.command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("{} is not installed. {}", self.command.get_program().display(), self.how_to_get)
            }
            _ => anyhow!("`{}` cannot be run: {error}", self.name),
        })?;
        if let Some((mut stdin, input)) = child.stdin.take().zip(self.input) {
            // If it has stopped reading, its status says why.
            let _ = stdin.write_all(input.as_bytes());
        }
        let output = child.wait_with_output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|said| String::from_utf8_lossy(&said).trim().to_owned());
        ensure!(output.status.success(), "{}", format!("`{}` failed. {stderr}", self.name).trim_end());
        Ok(stdout)
    }
}
