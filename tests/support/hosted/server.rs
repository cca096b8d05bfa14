//! The process behind a hosted forge.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;

/// Long enough for a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub url: String,
    pub token: String,
    pub ssh_port: Option<u16>,
    pub http: Client,
    pub child: Child,
    pub dir: TempDir,
}

impl Server {
    pub fn new(child: Child, dir: TempDir, url: String, token: String) -> Self {
        // No idle connections, since the server may close one just as it is used again.
        let http = Client::builder().no_proxy().timeout(PATIENCE).pool_max_idle_per_host(0).build().unwrap();
        Self { url, token, ssh_port: None, http, child, dir }
    }

    pub fn stand_in(kind: &str, sub_path: &str) -> Self {
        let roots = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
        let script = roots.map(|root| root.join("tests/support/forges/server.mjs")).find(|path| path.exists()).unwrap();
        let (dir, token) = (tempfile::tempdir().unwrap(), format!("made-up-{kind}-token"));
        let mut node = command("node", dir.path());
        node.arg(script).arg(kind).arg(dir.path()).args([&token, sub_path]).stdout(Stdio::piped());
        let mut child = node.spawn().expect("the stand-ins need Node");
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self::new(child, dir, url, token)
    }

    /// A request to Gitea's API. The token is an administrator's, who may act as any user.
    pub fn gitea(&self, user: &str, method: reqwest::Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/api/v1/{path}", self.url)).bearer_auth(&self.token).header("sudo", user)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[track_caller]
pub fn send(request: RequestBuilder) -> Value {
    let response = request.send().unwrap();
    let (url, status, body) = (response.url().clone(), response.status(), response.text().unwrap());
    assert!(status.is_success(), "{url} answered {status}: {body}");
    serde_json::from_str(&body).unwrap_or_default()
}

/// Nothing of this machine's environment reaches it, but where programs are.
pub fn command(program: &str, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
    command.current_dir(home).stdin(Stdio::null());
    command
}

#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {stdout}{stderr}");
    stdout.trim_end().into()
}

#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> String {
    let identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.test"];
    run(command("git", folder).env("GIT_TERMINAL_PROMPT", "0").args(identity).args(args))
}
