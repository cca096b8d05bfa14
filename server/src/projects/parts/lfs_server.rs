//! Git LFS's batch API, with its basic transfer.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;

use futures::TryStreamExt;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::json;

use tokio_util::io::{ReaderStream, StreamReader};
use toyon_git::{Pointer, Repo};
use url::Url;

use crate::app::App;
use crate::credentials::{self, Acting, Secret, address};
use crate::error::{Error, Result};
use crate::gateway::Fence;
use crate::projects::remote::{self, Remote};
use crate::projects::{mirror, trunk, trust};
use crate::store::Project;

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// What git-lfs asks for at once, and so what servers expect.
const BATCH: usize = 100;

pub struct Server {
    client: Client,
    api: Action,
}

#[derive(Deserialize)]
struct Action {
    href: String,
    header: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
struct Batch {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    oid: String,
    /// Absent for an upload that the server already has.
    actions: Option<HashMap<String, Action>>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Object {
    fn action(&self, name: &str) -> Result<Option<&Action>> {
        match &self.error {
            Some(Refusal { message }) => Err(failed(format!("{:.10}: {message}", self.oid))),
            None => Ok(self.actions.as_ref().and_then(|actions| actions.get(name))),
        }
    }
}

fn failed(reason: impl std::fmt::Display) -> Error {
    Error::Conflict(format!("The LFS server said no: {}", toyon_proto::text::one_line(&reason.to_string(), 300)))
}

/// A transfer's URL often holds a signature.
fn without_url(error: reqwest::Error) -> Error {
    failed(format!("{:#}", anyhow::Error::new(error.without_url())))
}

async fn send(request: RequestBuilder) -> Result<Response> {
    request.send().await.and_then(Response::error_for_status).map_err(without_url)
}

/// What `.lfsconfig` says at one of the trunk's commits.
pub async fn named(app: &App, project: &Project, commit: &str) -> Option<String> {
    let read = mirror(app, project).git(["config", "--no-includes", &format!("--blob={commit}:.lfsconfig"), "lfs.url"]);
    read.text().await.ok().filter(|url| url.starts_with("http://") || url.starts_with("https://"))
}

impl Server {
    /// The one that the trunk's `.lfsconfig` names, or else the remote's own. Nothing for a remote that is a path.
    pub async fn of(
        app: &App,
        project: &Project,
        acting: Acting<'_>,
        mut remote: Remote,
        operation: &str,
    ) -> Result<Option<Self>> {
        let own = format!("{}.git/info/lfs", remote.url.trim_end_matches('/').trim_end_matches(".git"));
        let href = named(app, project, trunk::REFERENCE).await.unwrap_or(own.clone());
        if href != own {
            let is_trusted = trust::of(app, project).await?.has(&href);
            let acting = if is_trusted { acting } else { acting.without_others() };
            remote = Remote::at(app, project, acting, &href.replace(".git/info/lfs", "")).await?;
            remote.is_fenced |= !is_trusted;
        }
        let api = match address::of(&remote.url) {
            None => return Ok(None),
            Some(address) if address.starts_with("ssh:") => ask_over_ssh(&remote, operation).await?,
            Some(_) => {
                let secret = match &remote.secret {
                    None if !remote.is_fenced => {
                        credentials::from_helpers(&remote.way(&Repo::at("/")).0, &remote.url).await
                    }
                    stored => stored.clone(),
                };
                let basic = secret.as_ref().and_then(Secret::basic);
                Action { href, header: basic.map(|basic| [(AUTHORIZATION.to_string(), basic)].into()) }
            }
        };
        let mut client = Client::builder().connect_timeout(remote::PATIENCE).timeout(remote::CLONE_LIMIT);
        if remote.is_fenced {
            client = client.proxy(Fence::of(app).await?.proxy.clone());
        }
        Ok(Some(Self { client: client.user_agent("toyon").build().map_err(without_url)?, api }))
    }

    /// The credential goes only to the origin that it is for.
    fn request(&self, method: Method, url: &str, action: &Action) -> RequestBuilder {
        let origin = |url| Url::parse(url).ok().map(|url| url.origin());
        let own = self.api.header.iter().flatten().filter(|_| origin(url) == origin(&self.api.href));
        let headers: HashMap<_, _> =
            own.chain(action.header.iter().flatten()).map(|(name, value)| (name.to_lowercase(), value)).collect();
        headers.into_iter().fold(self.client.request(method, url), |request, (name, value)| request.header(name, value))
    }

    async fn post(&self, url: &str, action: &Action, body: serde_json::Value) -> Result<Response> {
        let request = self.request(Method::POST, url, action).header(ACCEPT, MEDIA_TYPE);
        send(request.header(CONTENT_TYPE, MEDIA_TYPE).body(body.to_string()).timeout(remote::LIMIT)).await
    }

    async fn batch<'a>(&self, operation: &str, pointers: &'a [Pointer]) -> Result<Vec<(&'a Pointer, Object)>> {
        let objects: Vec<_> =
            pointers.iter().map(|Pointer { oid, size }| json!({ "oid": oid, "size": size })).collect();
        let url = format!("{}/objects/batch", self.api.href.trim_end_matches('/'));
        let body = json!({ "operation": operation, "transfers": ["basic"], "objects": objects });
        let Batch { mut objects } = self.post(&url, &self.api, body).await?.json().await.map_err(without_url)?;
        let answer = |pointer: &'a Pointer| {
            let place = objects.iter().position(|object| object.oid == pointer.oid);
            Ok((pointer, objects.swap_remove(place.ok_or_else(|| failed("it left a file out of its answer"))?)))
        };
        pointers.iter().map(answer).collect()
    }

    /// Gets all that it can, and then reports the first that it could not.
    pub async fn download(&self, pointers: &[Pointer], file: impl Fn(&Pointer) -> PathBuf) -> Result<()> {
        let mut outcome = Ok(());
        for some in pointers.chunks(BATCH) {
            for (pointer, object) in self.batch("download", some).await? {
                let get = async {
                    let action = object.action("download")?.ok_or_else(|| failed("it offers no download"))?;
                    let body = send(self.request(Method::GET, &action.href, action)).await?.bytes_stream();
                    let content = StreamReader::new(body.map_err(|error| std::io::Error::other(error.without_url())));
                    super::lfs::write(&file(pointer), pointer, content).await
                };
                outcome = outcome.and(get.await);
            }
        }
        outcome
    }

    pub async fn upload(&self, pointers: &[Pointer], file: impl Fn(&Pointer) -> PathBuf) -> Result<()> {
        for some in pointers.chunks(BATCH) {
            for (pointer, object) in self.batch("upload", some).await? {
                let Some(action) = object.action("upload")? else { continue };
                let content =
                    reqwest::Body::wrap_stream(ReaderStream::new(tokio::fs::File::open(file(pointer)).await?));
                let request = self.request(Method::PUT, &action.href, action).body(content);
                let is_chunked =
                    action.header.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case("transfer-encoding"));
                send(if is_chunked { request } else { request.header(CONTENT_LENGTH, pointer.size) }).await?;
                if let Some(verify) = object.action("verify")? {
                    self.post(&verify.href, verify, json!({ "oid": pointer.oid, "size": pointer.size })).await?;
                }
            }
        }
        Ok(())
    }
}

/// An SSH remote answers with its LFS server's URL, and a header that opens it for a while.
async fn ask_over_ssh(remote: &Remote, operation: &str) -> Result<Action> {
    let (destination, path) = match Url::parse(&remote.url) {
        Ok(url) if url.scheme() == "ssh" => (format!("ssh://{}", url.authority()), url.path().to_owned()),
        _ => remote.url.split_once(':').map(|(host, path)| (host.into(), path.into())).unwrap_or_default(),
    };
    let ssh = remote.ssh().await?;
    let script = format!("exec {} \"$@\"", ssh.as_ref().map_or("ssh -o BatchMode=yes", |(command, _)| command));
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", &script, "ssh", "--", &destination, "git-lfs-authenticate", &path, operation]);
    let output = tokio::time::timeout(remote::LIMIT, command.stdin(Stdio::null()).kill_on_drop(true).output());
    let output = output.await.map_err(failed)??;
    serde_json::from_slice(&output.stdout).map_err(|_| failed(String::from_utf8_lossy(&output.stderr)))
}
