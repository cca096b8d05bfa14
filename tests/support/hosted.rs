//! A forge on loopback, and what other people and systems do there. Gitea is real. GitHub and GitLab are stand-ins.
#![allow(dead_code, reason = "each test crate uses a part of it")]

#[path = "hosted/gitea.rs"]
mod gitea;
#[path = "hosted/server.rs"]
mod server;

use std::path::Path;
use std::sync::Arc;

use reqwest::Method;
use serde_json::{Value, json};

use self::server::{Server, send};
#[allow(unused_imports, reason = "each test crate uses a part of it")]
pub use self::server::{command, git};

/// The token's owner, who owns every repository.
pub const OWNER: &str = "dev";
/// Who writes reviews and comments.
pub const REVIEWER: &str = "reviewer";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Gitea,
    Github,
    Gitlab,
}

#[derive(Clone, Copy, Debug)]
pub enum Check {
    Passed,
    Failed,
    Running,
}

/// The forge stops when the last of this, its clones and its repositories is dropped.
#[derive(Clone)]
pub struct Hosted {
    pub kind: Kind,
    pub url: String,
    pub token: String,
    server: Arc<Server>,
}

pub struct HostedRepo {
    pub host: Hosted,
    /// `dev/name`, or on GitLab `dev/group/name`.
    pub path: String,
}

#[derive(Debug)]
pub struct HostedPull {
    /// `open`, `merged` or `closed`.
    pub state: String,
    pub title: String,
    pub body: String,
    pub branch: String,
    pub head: String,
    pub url: String,
}

impl Hosted {
    /// Needs `gitea` and `ssh-keygen` on the PATH.
    pub fn gitea() -> Self {
        Self::on(Kind::Gitea, gitea::start())
    }

    pub fn github() -> Self {
        Self::on(Kind::Github, Server::stand_in("github", ""))
    }

    pub fn gitlab() -> Self {
        Self::gitlab_under("")
    }

    /// Takes a path such as `/code`.
    pub fn gitlab_under(sub_path: &str) -> Self {
        Self::on(Kind::Gitlab, Server::stand_in("gitlab", sub_path))
    }

    fn on(kind: Kind, server: Server) -> Self {
        Self { kind, url: server.url.clone(), token: server.token.clone(), server: Arc::new(server) }
    }

    /// On Gitea, as an OpenID Connect provider. Returns the client's id and secret.
    pub fn register_client(&self, redirect: &str) -> (String, String) {
        let client = json!({ "name": "Toyon", "redirect_uris": [redirect], "confidential_client": true });
        let made = send(self.server.gitea(OWNER, Method::POST, "user/applications/oauth2").json(&client));
        ["client_id", "client_secret"].map(|name| made[name].as_str().unwrap().to_owned()).into()
    }

    /// On Gitea.
    pub fn add_person(&self, name: &str, email: &str) {
        gitea::add_person(&self.server, name, email);
    }

    /// A repository with the `main` of the one in `from`.
    pub fn create(&self, name: &str, public: bool, from: &Path) -> HostedRepo {
        let group = if self.kind == Kind::Gitlab { "/group" } else { "" };
        let repo = HostedRepo { host: self.clone(), path: format!("{OWNER}{group}/{name}") };
        if repo.is_gitea() {
            let body = json!({ "name": name, "private": !public, "default_branch": "main" });
            send(self.server.gitea(OWNER, Method::POST, "user/repos").json(&body));
        } else {
            repo.control("create", json!({ "isPublic": public }));
        }
        git(from, &["push", &repo.url_with_token(), "main"]);
        if repo.is_gitea() {
            gitea::welcome(&repo);
        }
        repo
    }
}

impl HostedRepo {
    pub fn url(&self) -> String {
        format!("{}/{}.git", self.host.url, self.path)
    }

    pub fn url_with_token(&self) -> String {
        self.url().replacen("://", &format!("://{OWNER}:{}@", self.host.token), 1)
    }

    pub fn ssh_url(&self) -> String {
        let port = self.host.server.ssh_port.expect("only Gitea serves SSH");
        format!("ssh://git@127.0.0.1:{port}/{}.git", self.path)
    }

    /// One that may push. Only on Gitea.
    pub fn add_deploy_key(&self, public_key: &str) {
        self.gitea(OWNER, Method::POST, "keys", json!({ "title": "test", "key": public_key, "read_only": false }));
    }

    /// A job of the forge's own CI. On Gitea it is a commit status, with `log` as its description.
    pub fn set_check(&self, sha: &str, name: &str, check: Check, log: &str) {
        let (state, on_gitea) = match check {
            Check::Passed => ("passed", "success"),
            Check::Failed => ("failed", "failure"),
            Check::Running => ("running", "pending"),
        };
        if self.is_gitea() {
            let body = json!({ "context": name, "state": on_gitea, "description": log, "target_url": "/ci" });
            self.gitea(OWNER, Method::POST, &format!("statuses/{sha}"), body);
        } else {
            self.control("setCheck", json!({ "commit": sha, "name": name, "state": state, "log": log }));
        }
    }

    /// A second one on the same line is a reply.
    pub fn review(&self, number: u64, path: &str, line: u32, text: &str) {
        if self.is_gitea() {
            let body =
                json!({ "event": "COMMENT", "comments": [{ "path": path, "new_position": line, "body": text }] });
            self.gitea(REVIEWER, Method::POST, &format!("pulls/{number}/reviews"), body);
        } else {
            self.control("review", json!({ "number": number, "path": path, "line": line, "text": text }));
        }
    }

    /// On the whole pull request.
    pub fn comment(&self, number: u64, text: &str) {
        if self.is_gitea() {
            self.gitea(REVIEWER, Method::POST, &format!("issues/{number}/comments"), json!({ "body": text }));
        } else {
            self.control("comment", json!({ "number": number, "text": text }));
        }
    }

    /// Merges into `main` wait for it. Pushes to `main` still work. Once for each repository.
    pub fn require_check(&self, name: &str) {
        if self.is_gitea() {
            let rule = json!({
                "rule_name": "main", "enable_push": true, "enable_status_check": true, "status_check_contexts": [name],
            });
            self.gitea(OWNER, Method::POST, "branch_protections", rule);
        } else {
            self.control("requireCheck", json!({ "name": name }));
        }
    }

    /// With a merge commit, whatever its checks say.
    pub fn merge_by_hand(&self, number: u64) {
        if self.is_gitea() {
            gitea::merge(self, number);
        } else {
            self.control("merge", json!({ "number": number }));
        }
    }

    pub fn close(&self, number: u64) {
        if self.is_gitea() {
            self.gitea(OWNER, Method::PATCH, &format!("pulls/{number}"), json!({ "state": "closed" }));
        } else {
            self.control("close", json!({ "number": number }));
        }
    }

    /// That closes its pull request, on Gitea a moment later.
    pub fn delete_branch(&self, name: &str) {
        if self.is_gitea() {
            self.gitea(OWNER, Method::DELETE, &format!("branches/{name}"), Value::Null);
        } else {
            self.control("deleteBranch", json!({ "name": name }));
        }
    }

    pub fn set_body(&self, number: u64, text: &str) {
        if self.is_gitea() {
            self.gitea(OWNER, Method::PATCH, &format!("pulls/{number}"), json!({ "body": text }));
        } else {
            self.control("setBody", json!({ "number": number, "body": text }));
        }
    }

    /// Returns the address of its page.
    pub fn add_issue(&self, title: &str, body: &str, comments: &[&str]) -> String {
        if !self.is_gitea() {
            return text(&self.control("addIssue", json!({ "title": title, "body": body, "comments": comments })));
        }
        let issue = self.gitea(OWNER, Method::POST, "issues", json!({ "title": title, "body": body }));
        comments.iter().for_each(|comment| self.comment(issue["number"].as_u64().unwrap(), comment));
        text(&issue["html_url"])
    }

    pub fn pull(&self, number: u64) -> HostedPull {
        let pull = self.pull_fields(number);
        let [state, title, body, branch, head, url] =
            ["state", "title", "body", "branch", "head", "url"].map(|field| text(&pull[field]));
        HostedPull { state, title, body, branch, head, url }
    }

    /// In any state.
    pub fn pull_count(&self) -> usize {
        let pulls = if self.is_gitea() {
            self.gitea(OWNER, Method::GET, "pulls?state=all&limit=50", Value::Null)
        } else {
            self.control("pulls", json!({}))
        };
        pulls.as_array().unwrap().len()
    }

    /// Those on the whole pull request, and not those on lines.
    pub fn comment_count(&self, number: u64) -> usize {
        let comments = match self.is_gitea() {
            // Its own count takes in reviews.
            true => self.gitea(OWNER, Method::GET, &format!("issues/{number}/comments"), Value::Null),
            false => self.pull_fields(number)["comments"].clone(),
        };
        comments.as_array().unwrap().len()
    }

    /// Calls an action in `forges/controls.mjs`. Only on a stand-in.
    pub fn control(&self, action: &str, mut fields: Value) -> Value {
        fields["repository"] = self.path.as_str().into();
        send(self.host.server.http.post(format!("{}/_controls/{action}", self.host.url)).json(&fields))
    }

    fn pull_fields(&self, number: u64) -> Value {
        if self.is_gitea() {
            return gitea::pull(self, number);
        }
        let pulls = self.control("pulls", json!({}));
        pulls.as_array().unwrap().iter().find(|pull| pull["number"] == number).expect("no such pull request").clone()
    }

    fn is_gitea(&self) -> bool {
        self.host.kind == Kind::Gitea
    }

    #[track_caller]
    fn gitea(&self, user: &str, method: Method, path: &str, body: Value) -> Value {
        let request = self.host.server.gitea(user, method, &format!("repos/{}/{path}", self.path));
        send(if body.is_null() { request } else { request.json(&body) })
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
