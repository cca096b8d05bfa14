//! Who is asking, and what they may do.

mod policy;
pub mod streams;
mod tokens;

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, SEC_WEBSOCKET_PROTOCOL};
use axum::http::request::Parts;
use toyon_git::Repo;
use toyon_proto::api::{Role, Scope, User};
use toyon_proto::event::Person;

pub use policy::Action;
pub use tokens::{Audience, Tokens};

use crate::app::App;
use crate::error::{Error, Result};
use crate::http::Peer;
use crate::ids::new_id;
use crate::store::{Identity, Store, TokenRow, UserRow, in_time, now};

/// The id of the token in `server.json`.
pub const LOCAL_TOKEN: &str = "local";
/// A token's use is written down no more often than this.
const NOTE_USE_EVERY: Duration = Duration::from_mins(1);

/// A person, with what they may do as of one moment. Every operation takes one.
#[derive(Clone)]
pub struct Actor {
    pub user: User,
    /// The id of the token that they came with. Empty if Toyon acts for them.
    pub token: String,
    pub address: Option<IpAddr>,
    /// Absent for a device.
    scope: Option<Scope>,
    /// The ids of those that they belong to, and that the token opens.
    projects: Vec<String>,
    expires_at: i64,
}

impl Actor {
    /// This counts as a use of the token.
    pub async fn from_token(app: &App, jwt: &str) -> Result<Self> {
        let id = app.tokens.verify(jwt, Audience::Api).ok_or(Error::Unauthenticated)?;
        let mut token = app.store.token(&id).await?.ok_or(Error::Unauthenticated)?;
        let lifetime = app.config.sign_in.lifetime;
        if token.used_at.is_none_or(|at| now() - at >= NOTE_USE_EVERY.min(lifetime / 10).as_millis() as i64) {
            if token.scope.is_none() {
                token.expires_at = token.expires_at.max(in_time(lifetime));
            }
            let (store, id, expires_at) = (app.store.clone(), token.id.clone(), token.expires_at);
            tokio::spawn(async move { store.note_use(&id, expires_at).await });
        }
        Self::holding(app, token).await
    }

    async fn holding(app: &App, token: TokenRow) -> Result<Self> {
        let mut actor = Self::on_behalf_of(app, &token.user_id).await.map_err(|error| match error {
            Error::Forbidden(_) => Error::Unauthenticated,
            other => other,
        })?;
        actor.projects.retain(|project| token.project_id.as_ref().is_none_or(|only| only == project));
        Ok(Self { token: token.id, scope: token.scope, expires_at: token.expires_at, ..actor })
    }

    /// For what Toyon does in somebody's name.
    pub async fn on_behalf_of(app: &App, user: &str) -> Result<Self> {
        let row = app.store.user_row(user).await?.filter(|row| !row.removed);
        row.map(Self::from).ok_or(Error::Forbidden("That person has been removed."))
    }

    /// The same person, with what they may do by now.
    pub async fn again(&self, app: &App) -> Result<Self> {
        Ok(Self { address: self.address, ..Self::holding_token(app, &self.token).await? })
    }

    /// By the id of a token that is known to be genuine. What merely stays open renews no sign-in.
    pub async fn holding_token(app: &App, token: &str) -> Result<Self> {
        Self::holding(app, app.store.token(token).await?.ok_or(Error::Unauthenticated)?).await
    }

    pub fn person(&self) -> Person {
        Person { id: self.user.id.clone(), name: self.user.name.clone() }
    }

    pub fn expires_at(&self) -> i64 {
        self.expires_at
    }
}

impl From<UserRow> for Actor {
    fn from(row: UserRow) -> Self {
        let (user, scope) = (row.user(), Some(Scope::Work));
        Self { user, token: String::new(), address: None, scope, projects: row.projects, expires_at: i64::MAX }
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
        let actor = Self::from_token(app, jwt.ok_or(Error::Unauthenticated)?.trim()).await?;
        // A hidden tab keeps the first open, and a scraper asks for the second.
        if !["/chat-updates", "/metrics"].contains(&parts.uri.path()) {
            app.visits.note();
        }
        Ok(Self { address: parts.extensions.get::<Peer>().map(|peer| peer.0), ..actor })
    }
}

/// On the first start, this creates the owner, named as git knows the person who runs the server.
pub async fn server_identity(store: &Store) -> anyhow::Result<Identity> {
    if let Some(identity) = store.identity().await? {
        return Ok(identity);
    }
    let setting = async |key| Repo::at("/").git(["config", key]).text().await.ok().filter(|value| !value.is_empty());
    let name = setting("user.name").await.unwrap_or_else(|| "owner".into());
    let owner = User { id: new_id(), name, email: setting("user.email").await, role: Role::Admin, all_projects: true };
    let identity = Identity { id: new_id(), token_key: rand::random::<[u8; 32]>().into(), owner_id: owner.id.clone() };
    store.create_identity(&identity, &owner).await?;
    Ok(identity)
}

/// How a user appears in commits.
pub fn git_identity(user: &User) -> toyon_git::Identity {
    let email = user.email.clone().unwrap_or_else(|| format!("{}@toyon.invalid", user.id));
    toyon_git::Identity { name: user.name.clone(), email }
}
