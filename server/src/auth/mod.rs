//! Who is asking, and what they may do.

mod policy;
pub mod routes;
mod tokens;

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL};
use axum::http::request::Parts;
use toyon_git::Repo;
use toyon_proto::api::{Role, User};
use toyon_proto::event::Person;

pub use policy::Action;
pub use tokens::{Audience, Tokens};

use crate::app::App;
use crate::error::{Error, Result};
use crate::ids::{digest, new_id, new_secret};
use crate::store::{Identity, Store, now};

/// The id of the token in `server.json`.
pub const LOCAL_TOKEN: &str = "local";
const TOKEN_LIFETIME: Duration = Duration::from_hours(365 * 24);
const LINK_LIFETIME: Duration = Duration::from_hours(1);

/// A signed-in person. Every operation takes one.
#[derive(Clone)]
pub struct Actor {
    pub user: User,
    /// The id of the token that they came with.
    pub token: String,
}

impl Actor {
    pub async fn from_token(app: &App, jwt: &str, audience: Audience<'_>) -> Result<Self> {
        let token = app.tokens.verify(jwt, audience).ok_or(Error::Unauthenticated)?;
        let user = app.store.token_user(&token).await?.ok_or(Error::Unauthenticated)?;
        Ok(Self { user, token })
    }

    pub fn person(&self) -> Person {
        Person { id: self.user.id.clone(), name: self.user.name.clone() }
    }

    /// Finishes when their token is revoked. Whatever stays open for them ends with it.
    pub fn revoked(&self, app: &App) -> impl Future<Output = ()> + use<> {
        let (store, token, mut revocations) = (app.store.clone(), self.token.clone(), app.tokens.revocations());
        async move {
            while store.token_user(&token).await.is_ok_and(|user| user.is_some()) && revocations.changed().await.is_ok()
            {
            }
        }
    }
}

impl FromRequestParts<App> for Actor {
    type Rejection = Error;

    /// Bearer tokens only: a preview's scripts can make the browser send cookies.
    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let header = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
        let bearer = header(AUTHORIZATION).and_then(|value| value.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, jwt)| jwt);
        // The only header that a page can set on a WebSocket.
        let protocols = header(SEC_WEBSOCKET_PROTOCOL).unwrap_or_default();
        let jwt = bearer.or_else(|| protocols.split(',').find_map(|name| name.trim().strip_prefix("bearer.")));
        Self::from_token(app, jwt.ok_or(Error::Unauthenticated)?.trim(), Audience::Api).await
    }
}

/// On the first start, this creates the owner, named as git knows the person who runs the server.
pub async fn server_identity(store: &Store) -> anyhow::Result<Identity> {
    if let Some(identity) = store.identity().await? {
        return Ok(identity);
    }
    let setting = async |key| Repo::at("/").git(["config", key]).text().await.ok().filter(|value| !value.is_empty());
    let name = setting("user.name").await.unwrap_or_else(|| "owner".into());
    let owner = User { id: new_id(), name, email: setting("user.email").await, role: Role::Admin };
    let identity = Identity { id: new_id(), token_key: rand::random::<[u8; 32]>().into(), owner_id: owner.id.clone() };
    store.create_identity(&identity, &owner).await?;
    Ok(identity)
}

async fn issue_token(app: &App, id: &str, user: &str) -> Result<String> {
    app.store.add_token(id, user).await?;
    Ok(app.tokens.sign(id, Audience::Api, TOKEN_LIFETIME))
}

pub async fn local_token(app: &App) -> Result<String> {
    issue_token(app, LOCAL_TOKEN, &app.owner_id).await
}

/// The code is in the fragment, which browsers keep out of requests and so out of logs.
pub async fn sign_in_link(app: &App, user: &str, app_url: &str) -> Result<String> {
    let code = new_secret();
    app.store.add_sign_in_code(&digest(&code), user, now() + LINK_LIFETIME.as_millis() as i64).await?;
    Ok(format!("{app_url}/#code={code}"))
}

/// How a user appears in commits.
pub fn git_identity(user: &User) -> toyon_git::Identity {
    let email = user.email.clone().unwrap_or_else(|| format!("{}@toyon.invalid", user.id));
    toyon_git::Identity { name: user.name.clone(), email }
}
