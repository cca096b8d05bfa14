//! Gets every chat's latest files out of its copy.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use futures::future::join_all;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::chats::{branch, latest_checkpoint};
use crate::error::Result;
use crate::reconciler;
use crate::store::Chat;

/// Fronts give up on a request that says nothing for a minute.
const LIMIT: Duration = Duration::from_secs(45);

/// Take a checkpoint of every chat, and bring its branch up to that
///
/// The answer lists the chats whose latest files could not be saved.
#[utoipa::path(post, path = "/server/checkpoints", responses((status = OK, body = Vec<String>)))]
pub async fn save_all_chats(State(app): State<App>, actor: Actor) -> Result<Json<Vec<String>>> {
    actor.may(Action::Administer)?;
    let unsaved = all(&app).await?;
    for chat in app.store.chats().await?.iter().filter(|chat| latest_checkpoint(chat).changes.files > 0) {
        branch::update(&app, chat).await?;
        branch::offer_to_checkout(&app, chat).await;
    }
    Ok(Json(unsaved))
}

/// Returns the ids of those that it could not save.
pub async fn all(app: &App) -> Result<Vec<String>> {
    let changed = app.store.chats().await?.into_iter().filter(|chat| chat.status.unsaved);
    Ok(join_all(changed.map(|chat| one(app, chat))).await.into_iter().flatten().collect())
}

async fn one(app: &App, chat: Chat) -> Option<String> {
    let saved = async { reconciler::wake(app, &chat.id).await?.checkpoint().await };
    let error = tokio::time::timeout(LIMIT, saved).await.unwrap_or_else(|late| Err(late.into())).err()?;
    tracing::warn!(chat = chat.id, "its latest files were not saved: {error:#}");
    Some(chat.id)
}
