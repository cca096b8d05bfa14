//! The one way that a forge is spoken to.

mod etags;
mod graphql;
mod limits;
mod paging;
mod reply;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderValue, IF_NONE_MATCH, LOCATION};
use reqwest::{Client, Method, Response, StatusCode, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;
use toyon_proto::api::{ForgeKind, Site};
use url::Url;

use self::etags::Etags;
use self::limits::Limits;
pub use self::reply::Reply;
use self::reply::no_answer;
use crate::remote::is_http;
use crate::{Error, Result};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const PROBE_LIMIT: Duration = Duration::from_secs(10);
/// A forge answers a merge only when it is done.
const REQUEST_LIMIT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 5;
const MOST_LOG_BYTES: usize = 64 << 10;

/// A hash of a forge and a token, so that the token is not kept after its use.
type Account = u64;

#[derive(Default)]
pub struct Shared {
    /// Made on first use, since it loads the root certificates.
    client: OnceCell<Client>,
    proxy: Option<reqwest::Proxy>,
    accounts: RandomState,
    etags: Mutex<Etags>,
    limits: Mutex<Limits>,
}

impl Shared {
    pub fn through(proxy: reqwest::Proxy) -> Self {
        Self { proxy: Some(proxy), ..Self::default() }
    }

    async fn client(&self) -> Result<&Client> {
        let build = async || {
            self.proxy
                .clone()
                .into_iter()
                .fold(Client::builder(), reqwest::ClientBuilder::proxy)
                .user_agent(concat!("toyon/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_LIMIT)
                .timeout(REQUEST_LIMIT)
                .build()
        };
        self.client.get_or_try_init(build).await.map_err(no_answer)
    }

    /// One request, with no token and no redirects.
    pub async fn probe(&self, url: &str) -> Result<Reply> {
        let request = self.client().await?.get(url).header(ACCEPT, "application/json").timeout(PROBE_LIMIT);
        Reply::read(request.send().await.map_err(no_answer)?).await
    }
}

/// One repository's API, as one token sees it. Paths are relative to the repository.
pub struct Api {
    pub site: Site,
    shared: Arc<Shared>,
    repository_url: String,
    graphql_url: String,
    token: Option<String>,
    account: Account,
}

struct Request<'a> {
    method: Method,
    url: Url,
    body: Option<&'a Value>,
    etag: Option<HeaderValue>,
    is_write: bool,
    /// It may be redirected to a file store elsewhere.
    is_download: bool,
}

impl Request<'_> {
    fn get(url: Url) -> Self {
        Self { method: Method::GET, url, body: None, etag: None, is_write: false, is_download: false }
    }
}

impl Api {
    pub fn new(shared: Arc<Shared>, site: &Site, token: Option<&str>) -> Self {
        let token = token.map(str::trim).filter(|token| !token.is_empty()).map(String::from);
        let account = shared.accounts.hash_one((&site.url, &token));
        let (repository_url, graphql_url) = addresses(site);
        Self { site: site.clone(), shared, repository_url, graphql_url, token, account }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.parse(&self.read(self.url(path)?).await?.body)
    }

    pub async fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &Value) -> Result<T> {
        self.parse(&self.accept(self.try_write(method, path, body).await?)?.body)
    }

    /// For a caller that tells refusals apart. It passes the others to `accept`.
    pub async fn try_write(&self, method: Method, path: &str, body: &Value) -> Result<Reply> {
        self.exchange(Request { method, body: Some(body), is_write: true, ..Request::get(self.url(path)?) }).await
    }

    /// The end of a text of any length. Nothing if it has expired, or is not for this token.
    pub async fn log(&self, path: &str) -> Result<Option<String>> {
        let mut response = self.send(Request { is_download: true, ..Request::get(self.url(path)?) }).await?;
        if !response.status().is_success() {
            let reply = self.heed_limits(Reply::read(response).await?)?;
            return if reply.status.is_client_error() { Ok(None) } else { Err(self.refusal(&reply)) };
        }
        let mut end = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(no_answer)? {
            end.extend_from_slice(&chunk);
            end.drain(..end.len().saturating_sub(MOST_LOG_BYTES));
        }
        Ok(Some(String::from_utf8_lossy(&end).into()))
    }

    /// An address that the forge gave, if it is safe to show as a link. Gitea's may be relative.
    pub fn link(&self, address: Option<&str>) -> Option<String> {
        let address = address.filter(|address| !address.is_empty())?;
        Url::parse(&self.site.url).ok()?.join(address).ok().filter(is_http).map(String::from)
    }

    /// Made here and not taken from the forge, which may go by a name that works only on its own machine.
    pub fn page(&self, kind: &str, number: u64) -> String {
        format!("{}/{}/{kind}/{number}", self.site.url, self.site.repository)
    }

    fn url(&self, path: &str) -> Result<Url> {
        parse_url(&format!("{}/{path}", self.repository_url))
    }

    async fn read(&self, url: Url) -> Result<Arc<Reply>> {
        let key = (self.account, url.to_string());
        let known = self.shared.etags.lock().unwrap().get(&key);
        let etag = known.as_ref().and_then(|known| known.etag().cloned());
        let reply = self.exchange(Request { etag, ..Request::get(url) }).await?;
        if let Some(known) = known.filter(|_| reply.status == StatusCode::NOT_MODIFIED) {
            return Ok(known);
        }
        let reply = Arc::new(self.accept(reply)?);
        self.shared.etags.lock().unwrap().keep(key, &reply);
        Ok(reply)
    }

    async fn exchange(&self, request: Request<'_>) -> Result<Reply> {
        self.heed_limits(Reply::read(self.send(request).await?).await?)
    }

    async fn send(&self, request: Request<'_>) -> Result<Response> {
        self.take_turn(request.is_write).await?;
        let client = self.shared.client().await?;
        let mut url = request.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut builder = client.request(request.method.clone(), url.clone());
            if url.origin() == request.url.origin()
                && let Some(token) = &self.token
            {
                builder = builder.header(AUTHORIZATION, authorization(token)?);
            }
            if let Some(etag) = &request.etag {
                builder = builder.header(IF_NONE_MATCH, etag);
            }
            if let Some(body) = request.body {
                builder = builder.json(body);
            }
            let response = builder.send().await.map_err(no_answer)?;
            match next_hop(&request, &response) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Error::Unreachable(format!("{} redirects in a circle. Check the forge's address.", self.site.url)))
    }

    async fn take_turn(&self, is_write: bool) -> Result<()> {
        let limits = || self.shared.limits.lock().unwrap();
        limits().check(self.account, Instant::now())?;
        if is_write && self.site.kind == ForgeKind::Github {
            let turn = limits().book_write(self.account, Instant::now());
            tokio::time::sleep_until(turn.into()).await;
            limits().check(self.account, Instant::now())?;
        }
        Ok(())
    }

    fn heed_limits(&self, reply: Reply) -> Result<Reply> {
        if reply.is_throttled() {
            return Err(self.throttled(&reply));
        }
        // This answer is good, and the next would not be.
        if let Some(wait) = limits::until_reset(&reply) {
            self.shared.limits.lock().unwrap().pause(self.account, Instant::now(), wait);
        }
        Ok(reply)
    }

    fn throttled(&self, reply: &Reply) -> Error {
        let wait = limits::after_throttling(reply);
        self.shared.limits.lock().unwrap().pause(self.account, Instant::now(), wait);
        Error::RateLimited(wait)
    }
}

/// Those of the repository's REST API, and of the forge's GraphQL.
fn addresses(Site { kind, url, repository }: &Site) -> (String, String) {
    let graphql = format!("{url}/api/graphql");
    let cloud = url.strip_prefix("https://").filter(|host| *host == "github.com" || host.ends_with(".ghe.com"));
    match (kind, cloud) {
        (ForgeKind::Github, Some(host)) => {
            (format!("https://api.{host}/repos/{repository}"), format!("https://api.{host}/graphql"))
        }
        (ForgeKind::Github, None) => (format!("{url}/api/v3/repos/{repository}"), graphql),
        (ForgeKind::Gitea, _) => (format!("{url}/api/v1/repos/{repository}"), graphql),
        (ForgeKind::Gitlab, _) => (format!("{url}/api/v4/projects/{}", repository.replace('/', "%2F")), graphql),
    }
}

/// Where a redirect leads, if it is one to follow. A renamed repository is one.
fn next_hop(request: &Request, response: &Response) -> Option<Url> {
    let keeps_method = match response.status().as_u16() {
        307 | 308 => true,
        301..=303 => request.method == Method::GET,
        _ => false,
    };
    let next = response.url().join(response.headers().get(LOCATION)?.to_str().ok()?).ok()?;
    let is_file_store = request.is_download && ["https", request.url.scheme()].contains(&next.scheme());
    (keeps_method && (next.origin() == request.url.origin() || is_file_store)).then_some(next)
}

fn authorization(token: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("Bearer {token}"))
        .map_err(|_| Error::Access("The forge's token has characters that no token has. Enter it again.".into()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(is_http);
    url.ok_or_else(|| Error::Refused("The forge's address is not a web page's. Correct it.".into()))
}

/// A value for a query.
pub fn encode(value: &str) -> String {
    url::form_urlencoded::byte_serialize(value.as_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosted_github_has_its_api_under_another_name() {
        for (url, api) in [("https://github.com", "api.github.com"), ("https://shop.ghe.com", "api.shop.ghe.com")] {
            let site = Site { kind: ForgeKind::Github, url: url.into(), repository: "team/app".into() };
            assert_eq!(addresses(&site), (format!("https://{api}/repos/team/app"), format!("https://{api}/graphql")));
        }
    }
}
