//! The HTTP API, as the commands use it.

mod follow;
pub mod local;
mod login;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::TryStreamExt;
use reqwest::{Method, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, Lines};
use toyon_proto::api::{Health, LocalServer, Problem};

pub use follow::Follower;
pub use login::Login;

pub struct Client {
    http: reqwest::Client,
    url: reqwest::Url,
    token: String,
}

/// The server answered, and said no. Anything else may pass.
#[derive(Debug)]
pub struct Refused(String);

impl std::fmt::Display for Refused {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn url_variable() -> Option<String> {
    variable("TOYON_URL")
}

/// Whether commands go to another server than the one in `TOYON_HOME`.
pub fn is_remote() -> bool {
    url_variable().is_some() || (variable("TOYON_TOKEN").is_none() && Login::load().is_ok_and(|login| login.is_some()))
}

impl Client {
    /// The server that `TOYON_URL` names, else the one of `toyon login`, else the one in `TOYON_HOME`. `TOYON_TOKEN` by
    /// itself is for the last.
    pub fn find() -> Result<Self> {
        let (url, token) = (url_variable(), variable("TOYON_TOKEN"));
        if let (Some(url), Some(token)) = (&url, &token) {
            return Self::new(url, token.clone());
        }
        let is_meant =
            |login: &Login| url.as_ref().map_or(token.is_none(), |url| url.trim_end_matches('/') == login.url);
        if let Some(login) = Login::load()?.filter(is_meant) {
            return Self::new(&login.url, login.token);
        }
        ensure!(url.is_none(), "TOYON_URL is set but TOYON_TOKEN is not. Set it to your token, or run `toyon login`.");
        let server = local::running()?.context("The server is not running. Start it with `toyon start`.")?;
        Self::new(&server.url, token.unwrap_or(server.token))
    }

    /// As its owner.
    pub fn of(server: &LocalServer) -> Result<Self> {
        Self::new(&server.url, server.token.clone())
    }

    pub fn new(url: &str, token: String) -> Result<Self> {
        let url = reqwest::Url::parse(url).ok().filter(|url| url.scheme().starts_with("http"));
        let url = url.context("A server's address, as in TOYON_URL, must start with http:// or https://")?;
        // It becomes this device's name.
        let machine = rustix::system::uname().nodename().to_string_lossy().replace(|c: char| !c.is_ascii_graphic(), "");
        let mut http = reqwest::Client::builder()
            .user_agent(format!("toyon on {machine}"))
            .connect_timeout(Duration::from_secs(10));
        if url.scheme() == "http" {
            // Loading the system's roots takes longer than most commands do, and a proxy would see the token.
            http = http.tls_certs_only([]).no_proxy();
            // As in browsers. Not every system's resolver knows these names.
            if let Some(name) = url.domain().filter(|name| name.ends_with(".localhost")) {
                http = http.resolve(name, (std::net::Ipv4Addr::LOCALHOST, 0).into());
            }
        }
        Ok(Self { http: http.build()?, url, token })
    }

    /// Each part of `path` is escaped.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an HTTP URL").pop_if_empty().extend(["api", "v1"]).extend(path);
        self.http.request(method, url).bearer_auth(self.token.trim())
    }

    pub async fn health(&self) -> Result<Health> {
        let request = self.http.get(self.url.join("/healthz")?).timeout(Duration::from_secs(30));
        Ok(request.send().await?.error_for_status()?.json().await?)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.ask(self.request(Method::GET, path)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<T> {
        self.ask(self.request(Method::POST, path).json(body)).await
    }

    pub async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        Ok(self.send(request).await?.json().await?)
    }

    /// For a request whose answer says nothing new.
    pub async fn tell(&self, method: Method, path: &[&str], body: &impl Serialize) -> Result<()> {
        self.send(self.request(method, path).json(body)).await.map(drop)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| {
            let cause = anyhow::Error::new(error);
            anyhow!("The server at {} does not answer ({}). See `toyon logs`.", self.url, cause.root_cause())
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.json::<Problem>().await {
            Ok(problem) => bail!(Refused(problem.error)),
            Err(_) => bail!("{} answered {status}, and not as Toyon would. Check TOYON_URL.", self.url),
        }
    }
}

pub fn lines(response: Response) -> Lines<Box<dyn AsyncBufRead + Unpin>> {
    let reader = tokio_util::io::StreamReader::new(response.bytes_stream().map_err(std::io::Error::other));
    (Box::new(reader) as Box<dyn AsyncBufRead + Unpin>).lines()
}
