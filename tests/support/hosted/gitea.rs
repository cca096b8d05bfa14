//! A real Gitea, with LFS and its own SSH server.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::{Value, json};

use super::server::{PATIENCE, Server, command, run, send};
use super::{HostedRepo, OWNER, REVIEWER};

const NOBODY: u32 = 65534;
const PASSWORD: &str = "made-up-password";

pub fn start() -> Server {
    // Another process can take a port between its choice and its use.
    let server = launch().or_else(|_| launch()).or_else(|_| launch()).unwrap_or_else(|log| panic!("Gitea quit: {log}"));
    add_person(&server, REVIEWER, &format!("{REVIEWER}@example.test"));
    server
}

pub fn add_person(server: &Server, name: &str, email: &str) {
    let user = json!({ "username": name, "email": email, "password": PASSWORD, "must_change_password": false });
    send(server.gitea(OWNER, Method::POST, "admin/users").json(&user));
}

/// Returns Gitea's log if it quits.
fn launch() -> Result<Server, String> {
    let dir = tempfile::tempdir().unwrap();
    let home = dir.path().to_owned();
    if is_root() {
        std::os::unix::fs::chown(&home, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let gitea = |args: &str| {
        let mut gitea = unprivileged("gitea", &home);
        gitea.arg("--work-path").arg(&home).arg("--config").arg(home.join("app.ini")).args(args.split(' '));
        gitea
    };
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [port, ssh_port] = listeners.each_ref().map(|listener| listener.local_addr().unwrap().port());
    fs::write(home.join("app.ini"), settings(&home, port, ssh_port)).unwrap();
    if is_root() {
        std::os::unix::fs::chown(home.join("app.ini"), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    // Gitea's own key would be RSA, which takes seconds to make.
    run(unprivileged("ssh-keygen", &home).args(["-q", "-t", "ed25519", "-N", "", "-f", "host-key"]));
    run(&mut gitea("migrate"));
    let user = format!("--username {OWNER} --email {OWNER}@example.test --password {PASSWORD}");
    let created =
        run(&mut gitea(&format!("admin user create --admin --must-change-password=false --access-token {user}")));
    let token = created.split_whitespace().find(|word| word.len() == 40).expect(&created).into();

    let log = File::create(home.join("log")).unwrap();
    drop(listeners);
    let child = gitea("web").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let mut server = Server::new(child, dir, format!("http://127.0.0.1:{port}"), token);
    server.ssh_port = Some(ssh_port);
    let is_up = wait_for("Gitea to start", || match server.child.try_wait().unwrap() {
        Some(_) => Some(false),
        None => server.gitea(OWNER, Method::GET, "user").send().ok()?.status().is_success().then_some(true),
    });
    if is_up { Ok(server) } else { Err(fs::read_to_string(home.join("log")).unwrap()) }
}

fn settings(home: &Path, port: u16, ssh_port: u16) -> String {
    let home = home.display();
    format!(
        "[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
LFS_START_SERVER = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_DOMAIN = 127.0.0.1
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
SSH_SERVER_HOST_KEYS = {home}/host-key
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
[cron.update_checker]
ENABLED = false
"
    )
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Gitea refuses to run as root.
fn unprivileged(program: &str, home: &Path) -> Command {
    let mut command = command(program, home);
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Lets the reviewer in. Gitea takes in a first push in the background, and has no pull requests until it has.
pub fn welcome(repo: &HostedRepo) {
    repo.gitea(OWNER, Method::PUT, &format!("collaborators/{REVIEWER}"), json!({ "permission": "write" }));
    let read = || send(repo.host.server.gitea(OWNER, Method::GET, &format!("repos/{}", repo.path)));
    wait_for("the first push to be taken in", || (read()["empty"] == false).then_some(()));
}

pub fn merge(repo: &HostedRepo, number: u64) {
    let path = format!("repos/{}/pulls/{number}/merge", repo.path);
    wait_for("the pull request to be mergeable", || {
        let request = repo.host.server.gitea(OWNER, Method::POST, &path);
        let response = request.json(&json!({ "Do": "merge", "force_merge": true })).send().unwrap();
        let (status, body) = (response.status(), response.text().unwrap());
        assert!(status.is_success() || body.contains("try again later"), "{status}: {body}");
        status.is_success().then_some(())
    });
}

/// With the fields that the stand-ins have.
pub fn pull(repo: &HostedRepo, number: u64) -> Value {
    let mut pull = repo.gitea(OWNER, Method::GET, &format!("pulls/{number}"), Value::Null);
    if pull["merged"] == true {
        pull["state"] = "merged".into();
    }
    (pull["branch"], pull["head"], pull["url"]) =
        (pull["head"]["label"].clone(), pull["head"]["sha"].clone(), pull["html_url"].clone());
    pull
}
