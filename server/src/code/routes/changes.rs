use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use toyon_proto::api::{Checkpointed, Commit, Diff, Revert, TurnSummary};
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::Actor;
use crate::chats::{latest_checkpoint, repo, to_read};
use crate::code::diff::{self, Range};
use crate::code::{Files, check_path, edit, history};
use crate::error::{Error, Result};

#[derive(Deserialize, IntoParams)]
pub struct Which {
    /// What this turn changed.
    turn: Option<u32>,
    /// What this commit changed, or with `from`, what differs between the two.
    commit: Option<String>,
    from: Option<String>,
    /// Only this file, however long its patch is.
    path: Option<String>,
    /// With `path`, where a renamed file was.
    old_path: Option<String>,
    /// Unchanged lines around each change. 3 by default.
    context: Option<u32>,
    /// If false, every `patch` is null.
    patches: Option<bool>,
}

/// Show changes: by default, what the latest checkpoint would land
#[utoipa::path(get, path = "/chats/{id}/diff", params(("id", Path), Which), responses((status = OK, body = Diff)))]
pub async fn show_diff(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Result<Json<Diff>> {
    let chat = to_read(&app, &actor, &id).await?;
    let (from, to) = match (which.turn, which.commit, which.from) {
        (None, None, None) => (latest_checkpoint(&chat).base, latest_checkpoint(&chat).commit),
        (Some(turn), None, None) => history::ends_of_turn(&app, &chat, turn).await?,
        (None, commit @ Some(_), from) => {
            let files = Files::of(&app, &chat, commit).await?;
            match from.filter(|from| from != toyon_git::EMPTY_TREE) {
                None => (history::parent(&files).await?, files.commit),
                from => (Files::of(&app, &chat, from).await?.commit, files.commit),
            }
        }
        _ => return Err(Error::Invalid("Give `turn`, or `commit`, or `commit` and `from`.".into())),
    };
    let paths = which.path.iter().chain(&which.old_path).map(|path| check_path(path)).collect::<Result<Vec<_>>>()?;
    let (range, context) = (Range { from: &from, to: &to, paths: &paths }, which.context.unwrap_or(3).min(1 << 20));
    Ok(Json(Diff {
        files: match which.patches {
            Some(false) => diff::without_patches(&repo::open(&app, &id), &range).await?,
            _ => diff::files(&repo::open(&app, &id), &range, context).await?,
        },
        checkpoint: to,
        from,
    }))
}

#[derive(Deserialize, IntoParams)]
pub struct Skip {
    /// How many of the latest to leave out.
    skip: Option<u32>,
}

/// List turns, the latest first and 100 at a time
#[utoipa::path(get, path = "/chats/{id}/turns", params(("id", Path), Skip), responses((status = OK, body = Vec<TurnSummary>)))]
pub async fn list_turns(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(Skip { skip }): Query<Skip>,
) -> Result<Json<Vec<TurnSummary>>> {
    Ok(Json(history::turns(&app, &to_read(&app, &actor, &id).await?, skip.unwrap_or(0)).await?))
}

#[derive(Deserialize, IntoParams)]
pub struct Touching {
    /// Only those that change this file or folder.
    path: Option<String>,
}

/// List the agent's commits and then the trunk's, the latest first and 100 at a time
#[utoipa::path(get, path = "/chats/{id}/commits", params(("id", Path), Skip, Touching), responses((status = OK, body = Vec<Commit>)))]
pub async fn list_commits(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Query(Skip { skip }): Query<Skip>,
    Query(Touching { path }): Query<Touching>,
) -> Result<Json<Vec<Commit>>> {
    let (chat, path) = (to_read(&app, &actor, &id).await?, path.as_deref().map(check_path).transpose()?);
    Ok(Json(history::commits(&app, &chat, path, skip.unwrap_or(0)).await?))
}

/// Discard changes to files, or undo that
#[utoipa::path(post, path = "/chats/{id}/revert", responses((status = OK, body = Checkpointed)))]
pub async fn revert_files(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(revert): Json<Revert>,
) -> Result<Json<Checkpointed>> {
    Ok(Json(Checkpointed { checkpoint: edit::revert(&app, &actor, &id, revert).await? }))
}
