//! A forge's answer, and what to tell a person when it is not a good one.

use std::error::Error as _;

use reqwest::header::{ETAG, HeaderMap, HeaderValue};
use reqwest::{Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Api;
use crate::{Error, Result};

/// A hundred of GitHub's pull requests take about 2 MB.
const MOST_BYTES: usize = 8 << 20;
const MOST_QUOTED_CHARS: usize = 300;

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub(super) async fn read(mut response: Response) -> Result<Self> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(no_answer)? {
            if body.len() + chunk.len() > MOST_BYTES {
                let size = MOST_BYTES >> 20;
                return Err(Error::Unreachable(format!("The forge's answer is over {size} MB. Use its own page.")));
            }
            body.extend_from_slice(&chunk);
        }
        body.shrink_to_fit();
        Ok(Self { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }

    /// The forge's reasons for a refusal, wherever its kind puts them.
    pub fn message(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        messages(&body).join(" ")
    }

    pub(super) fn etag(&self) -> Option<&HeaderValue> {
        self.headers.get(ETAG)
    }

    pub(super) fn number(&self, header: &str) -> Option<u64> {
        self.headers.get(header)?.to_str().ok()?.parse().ok()
    }

    pub(super) fn is_quota_spent(&self) -> bool {
        self.number("x-ratelimit-remaining") == Some(0)
    }

    pub(super) fn is_throttled(&self) -> bool {
        let says_so = || self.headers.contains_key("retry-after") || self.is_quota_spent() || self.names_rate_limit();
        self.status == StatusCode::TOO_MANY_REQUESTS || (self.status == StatusCode::FORBIDDEN && says_so())
    }

    pub(super) fn names_rate_limit(&self) -> bool {
        self.message().to_lowercase().contains("rate limit")
    }
}

fn messages(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter().flat_map(messages).collect(),
        Value::Object(fields) => {
            let keys = ["message", "error", "error_description", "errors"];
            let known: Vec<_> = keys.into_iter().flat_map(|key| messages(&value[key])).collect();
            // Or it names what is wrong with each field.
            let named = fields.iter().flat_map(|(key, value)| std::iter::once(key.as_str()).chain(messages(value)));
            if keys.iter().any(|key| fields.contains_key(*key)) { known } else { named.collect() }
        }
        _ => Vec::new(),
    }
}

impl Api {
    pub fn accept(&self, reply: Reply) -> Result<Reply> {
        if reply.status.is_success() { Ok(reply) } else { Err(self.refusal(&reply)) }
    }

    pub(super) fn refusal(&self, reply: &Reply) -> Error {
        self.explain(reply.status, &reply.message())
    }

    pub(super) fn explain(&self, status: StatusCode, message: &str) -> Error {
        let (forge, repository) = (&self.site.url, &self.site.repository);
        let said = if message.is_empty() { status.to_string() } else { self.quote(message) };
        match status.as_u16() {
            401 | 403 | 404 if !self.has_token() => {
                Error::Access(format!("{forge} has no such thing without a token ({said}). Add one for {repository}."))
            }
            401 | 403 => Error::Access(format!(
                "{forge} does not allow this with the token ({said}). Check its expiry, and its rights to {repository}."
            )),
            // What a token may not see is a 404 too.
            404 => Error::Access(format!(
                "{forge} did not find it ({said}). Check that it exists, and the token's rights to {repository}."
            )),
            300..400 => {
                Error::Refused(format!("{repository} has moved from {forge}. Give the project its new remote."))
            }
            400..500 => Error::Refused(format!("{forge} refused: {said}. Settle that there, then try again.")),
            _ => Error::Unreachable(format!("{forge} failed ({said}). Try again later.")),
        }
    }

    pub(super) fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T> {
        serde_json::from_slice(body).map_err(|error| self.unreadable(&error))
    }

    pub(super) fn unreadable(&self, error: &serde_json::Error) -> Error {
        let (forge, cause) = (&self.site.url, self.quote(&error.to_string()));
        Error::Unreachable(format!(
            "The answer of {forge} is not its API's ({cause}). Check the forge's kind and address."
        ))
    }

    /// Some forges repeat a token that they reject.
    fn quote(&self, text: &str) -> String {
        let text = self.token.as_ref().map_or_else(|| text.into(), |token| text.replace(token, "[token]"));
        let line = text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        line.trim_end_matches(['.', ' ']).chars().take(MOST_QUOTED_CHARS).collect()
    }
}

/// Names only the origin, since the address of a download is itself a secret.
pub(super) fn no_answer(error: reqwest::Error) -> Error {
    let origin = error.url().map_or("the forge".into(), |url| url.origin().ascii_serialization());
    let error = error.without_url();
    let cause = std::iter::successors(error.source(), |&cause| cause.source()).last().unwrap_or(&error);
    Error::Unreachable(format!("There was no answer from {origin} ({cause}). Check its address and the network."))
}
