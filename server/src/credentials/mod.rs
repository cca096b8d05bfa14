//! Tokens and SSH keys for git remotes and forges. They never leave the control plane.

pub mod address;
pub mod routes;
pub mod ssh;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use toyon_git::Repo;
use toyon_proto::api::AuditKind;

use crate::app::App;
use crate::audit;
use crate::auth::Actor;
use crate::error::Result;
use crate::ids::new_id;
use crate::secrets;
use crate::store::{CredentialRow, Project};

/// In place of a user's id.
pub const SHARED: &str = "";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Secret {
    Token { username: String, token: String },
    Key(String),
}

impl Secret {
    pub fn token(username: Option<String>, token: String) -> Self {
        Self::Token {
            username: username.filter(|name| !name.is_empty()).unwrap_or(toyon_proto::api::USUAL_GIT_USERNAME.into()),
            token,
        }
    }

    /// For an `Authorization` header.
    pub fn basic(&self) -> Option<String> {
        let Self::Token { username, token } = self else { return None };
        Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{token}"))))
    }

    pub fn remember(&self) {
        // A phrase is no token, and would be blanked out of what people say.
        if let Self::Token { token, .. } = self
            && !token.contains(char::is_whitespace)
        {
            secrets::remember(token);
        }
        self.basic().inspect(|header| secrets::remember(header));
    }
}

/// Whose credentials are tried, in order.
#[derive(Clone, Copy)]
pub enum Acting<'a> {
    /// To change something, a person has their own and the shared ones.
    As(&'a str),
    /// All of a project's people may read it, so those of whoever added it do too.
    Reader(Option<&'a str>),
    /// For an address that nobody has vouched for.
    Alone(Option<&'a str>),
}

impl<'a> Acting<'a> {
    pub fn without_others(self) -> Self {
        match self {
            Self::As(user) => Self::Alone(Some(user)),
            Self::Reader(user) | Self::Alone(user) => Self::Alone(user),
        }
    }

    /// At an address that a member chose, a shared credential would open projects that they are not in.
    fn holders(self, project: &'a Project) -> Vec<&'a str> {
        let shared = Some(SHARED).filter(|_| !project.fenced);
        match self {
            Self::As(user) => [user].into_iter().chain(shared).collect(),
            Self::Reader(user) => user.into_iter().chain(shared).chain([project.added_by.as_str()]).collect(),
            Self::Alone(user) => Vec::from_iter(user),
        }
    }
}

fn label(row: &CredentialRow) -> String {
    format!("git {} {}", row.user_id, row.address)
}

fn unseal(app: &App, row: &CredentialRow) -> Option<Secret> {
    serde_json::from_slice(&app.vault.unseal(&label(row), row.sealed.clone())?).ok()
}

/// Has them masked from the start.
pub async fn remember_all(app: &App) -> Result<()> {
    app.store.git_credentials().await?.iter().filter_map(|row| unseal(app, row)).for_each(|secret| secret.remember());
    Ok(())
}

/// Of the first holder who has any for `remote`, the narrowest.
pub async fn find(app: &App, project: &Project, acting: Acting<'_>, remote: &str) -> Result<Option<Secret>> {
    let Some(wanted) = address::of(remote) else { return Ok(None) };
    let rows = app.store.git_credentials().await?;
    let narrowest = |holder: &str| {
        let fitting = rows.iter().filter(|row| row.user_id == holder && address::covers(&row.address, &wanted));
        unseal(app, fitting.max_by_key(|row| row.address.len())?)
    };
    Ok(acting.holders(project).into_iter().find_map(narrowest))
}

/// What the server's own git would use for `url`, such as a login of `gh`.
pub async fn from_helpers(repo: &Repo, url: &str) -> Option<Secret> {
    let ask = repo.git(["credential", "fill"]).env("GIT_ASKPASS", "false").input(format!("url={url}\n\n")).text();
    let answer = tokio::time::timeout(crate::projects::remote::PATIENCE, ask).await.ok()?.ok()?;
    let field = |name| answer.lines().find_map(|line| line.strip_prefix(name)).map(String::from);
    Some(Secret::token(field("username="), field("password=")?)).inspect(Secret::remember)
}

/// Replaces any that `holder` has for the same address.
pub async fn save(
    app: &App,
    holder: &str,
    address: String,
    secret: &Secret,
    public_key: Option<String>,
) -> Result<CredentialRow> {
    secret.remember();
    let mut row = CredentialRow { id: new_id(), user_id: holder.into(), address, public_key, sealed: Vec::new() };
    row.sealed = app.vault.seal(&label(&row), serde_json::to_vec(secret).expect("plain data"));
    app.store.set_git_credential(&row).await?;
    app.known.forget_failures();
    Ok(row)
}

pub async fn record(app: &App, actor: &Actor, verb: &str, row: &CredentialRow) -> Result<()> {
    let whose = if row.user_id == SHARED { "the shared" } else { "their" };
    audit::record(app, actor, AuditKind::Secret, format!("{verb} {whose} git credential for {}", row.address)).await
}
