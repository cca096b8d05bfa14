//! Git's smart HTTP protocol, to fetch a chat's branch and nothing else.

use std::io::Read;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, RawQuery, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use base64::prelude::{BASE64_STANDARD, Engine};
use tokio_util::io::ReaderStream;
use toyon_git::{Git, Repo, is_object_id};

use super::{branch, repo, to_read};
use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::store::Chat;

const MAX_REQUEST_BYTES: u64 = 8 << 20;
const MAX_WANTS: usize = 16;

pub fn routes() -> Router<App> {
    // Git sends a password only once it has been asked for one.
    let challenge = async |mut response: Response| {
        if response.status() == Error::Unauthenticated.status() {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"Toyon\""));
        }
        response
    };
    Router::new()
        .route("/git/{id}/info/refs", get(advertise))
        .route("/git/{id}/git-upload-pack", post(upload))
        .layer(axum::middleware::map_response(challenge))
}

async fn open(app: &App, id: &str, headers: &HeaderMap) -> Result<(Chat, Repo)> {
    let token = || match headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')? {
        ("Basic", pair) => {
            Some(String::from_utf8(BASE64_STANDARD.decode(pair).ok()?).ok()?.split_once(':')?.1.to_owned())
        }
        (_, token) => Some(token.into()),
    };
    let actor = Actor::from_token(app, &token().ok_or(Error::Unauthenticated)?).await?;
    let chat = to_read(app, &actor, id.trim_end_matches(".git")).await?;
    let repo = repo::open(app, &chat.id);
    Ok((chat, repo))
}

/// Only in the first version of the protocol, since the second serves any object by its id.
fn upload_pack(repo: &Repo) -> Git {
    let git = repo.git(["upload-pack", "--stateless-rpc"]).env("GIT_PROTOCOL", "");
    git.config("uploadpack.hideRefs", "refs").config("uploadpack.hideRefs", "!refs/heads")
}

fn reply(kind: &str, body: impl Into<Body>) -> Response {
    let kind = format!("application/x-git-upload-pack-{kind}");
    // A pack is compressed already.
    ([(CONTENT_TYPE, kind.as_str()), (CACHE_CONTROL, "no-store"), (CONTENT_ENCODING, "identity")], body.into())
        .into_response()
}

async fn advertise(
    State(app): State<App>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let (chat, repo) = open(&app, &id, &headers).await?;
    if query.as_deref() != Some("service=git-upload-pack") {
        return Err(Error::Forbidden("A chat's branch can only be fetched."));
    }
    branch::update(&app, &chat).await?;
    repo.git(["symbolic-ref", "HEAD", &format!("refs/heads/{}", chat.branch)]).run().await?;
    let refs = upload_pack(&repo).args(["--advertise-refs", "."]).bytes().await?;
    Ok(reply("advertisement", [b"001e# service=git-upload-pack\n0000", &refs[..]].concat()))
}

async fn upload(State(app): State<App>, Path(id): Path<String>, headers: HeaderMap, body: Bytes) -> Result<Response> {
    let (chat, repo) = open(&app, &id, &headers).await?;
    let invalid = || Error::Invalid("That is not a request for this chat's branch. Fetch it again.".into());
    let mut request = body.to_vec();
    if headers.contains_key(CONTENT_ENCODING) {
        request.clear();
        flate2::read::GzDecoder::new(&body[..])
            .take(MAX_REQUEST_BYTES)
            .read_to_end(&mut request)
            .map_err(|_| invalid())?;
    }
    // Git's own test lets a tree or a blob through, and the conversation is kept in this repository too.
    let wants: Vec<_> =
        request.windows(5).enumerate().filter(|(_, word)| *word == b"want ").take(MAX_WANTS + 1).collect();
    for (at, _) in &wants {
        let id = request.get(at + 5..at + 45).and_then(|id| str::from_utf8(id).ok()).filter(|id| is_object_id(id));
        let is_on_branch = repo.is_ancestor(id.ok_or_else(invalid)?, &format!("refs/heads/{}", chat.branch)).await;
        if wants.len() > MAX_WANTS || !is_on_branch.unwrap_or(false) {
            return Err(invalid());
        }
    }
    let (writer, reader) = tokio::io::duplex(64 << 10);
    tokio::spawn(async move { upload_pack(&repo).args(["."]).stream(&request[..], writer).await });
    Ok(reply("result", Body::from_stream(ReaderStream::with_capacity(reader, 64 << 10))))
}
