use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{GitCredential, NewGitCredential};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{SHARED, Secret, address, record, ssh};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::CredentialRow;

const MAX_PER_HOLDER: usize = 100;
const MAX_BYTES: usize = 16 << 10;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_git_credentials, add_git_credential))
        .routes(routes!(remove_git_credential))
}

fn describe(CredentialRow { id, user_id, address, public_key, .. }: CredentialRow) -> GitCredential {
    GitCredential { id, address, shared: user_id == SHARED, public_key }
}

async fn usable(app: &App, actor: &Actor) -> Result<impl Iterator<Item = CredentialRow>> {
    let rows = app.store.git_credentials().await?;
    Ok(rows.into_iter().filter(|row| [SHARED, &actor.user.id].contains(&row.user_id.as_str())))
}

/// List your own git tokens and SSH keys, and the shared ones
#[utoipa::path(get, path = "/git-credentials", responses((status = OK, body = Vec<GitCredential>)))]
async fn list_git_credentials(State(app): State<App>, actor: Actor) -> Result<Json<Vec<GitCredential>>> {
    actor.may(Action::Equip)?;
    Ok(Json(usable(&app, &actor).await?.map(describe).collect()))
}

/// Store a git token or an SSH key, in place of any for the same address
#[utoipa::path(post, path = "/git-credentials", responses((status = OK, body = GitCredential)))]
async fn add_git_credential(
    State(app): State<App>,
    actor: Actor,
    Json(new): Json<NewGitCredential>,
) -> Result<Json<GitCredential>> {
    let is_shared = new.shared.unwrap_or(false);
    actor.may(if is_shared { Action::Administer } else { Action::Equip })?;
    let holder = if is_shared { SHARED } else { &actor.user.id };
    let invalid = |problem: &str| Error::Invalid(problem.into());
    if serde_json::json!(new).to_string().len() > MAX_BYTES {
        return Err(invalid("A credential can take up to 16 KB."));
    }
    let address = address::meant(new.address.trim(), new.token.is_none())
        .ok_or_else(|| invalid("Give a host, such as github.com, or a repository's address."))?;
    let others = usable(&app, &actor).await?.filter(|row| row.user_id == holder && row.address != address);
    if others.count() >= MAX_PER_HOLDER {
        return Err(invalid("There are already 100 credentials. Remove one first."));
    }
    let (secret, public_key) = match (new.token, new.private_key) {
        (Some(_), Some(_)) => return Err(invalid("Give a token or a private key, not both.")),
        (Some(token), None) => {
            let token = token.trim_start_matches('\u{feff}').trim();
            if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(invalid("A token is one word of plain letters, digits and signs. Copy it again."));
            }
            (Secret::token(new.username, token.into()), None)
        }
        (None, text) => ssh::pair(&app, text).await.map(|(private, public)| (Secret::Key(private), Some(public)))?,
    };
    let row = super::save(&app, holder, address, &secret, public_key).await?;
    record(&app, &actor, "Set", &row).await?;
    Ok(Json(describe(row)))
}

/// Forget a git token or an SSH key
#[utoipa::path(delete, path = "/git-credentials/{id}", responses((status = NO_CONTENT)))]
async fn remove_git_credential(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Equip)?;
    let missing = || Error::NotFound("There is no such credential. `toyon credentials` lists them.".into());
    let row = usable(&app, &actor).await?.find(|row| row.id == id).ok_or_else(missing)?;
    if row.user_id == SHARED {
        actor.may(Action::Administer)?;
    }
    app.store.remove_git_credential(&id).await?;
    record(&app, &actor, "Removed", &row).await?;
    Ok(StatusCode::NO_CONTENT)
}
