use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{Accepted, ChatUsage, TurnUsage, UserUsage};
use toyon_proto::event::{Budget, Event, PauseReason};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{chat_budget, month, user_budget};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::chats::{pause, to_drive, to_read};
use crate::error::{Error, Result};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_chat_usage))
        .routes(routes!(set_chat_budget))
        .routes(routes!(list_usage))
        .routes(routes!(set_user_budget))
}

/// Show a chat's tokens and cost, in all and by turn
#[utoipa::path(get, path = "/chats/{id}/usage", responses((status = OK, body = ChatUsage)))]
async fn show_chat_usage(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<ChatUsage>> {
    let chat = to_read(&app, &actor, &id).await?;
    let (total, turns) = tokio::try_join!(app.store.chat_usage(&id), app.store.turn_usage(&id))?;
    let turns = turns.into_iter().map(|(turn, usage)| TurnUsage { turn, usage }).collect();
    Ok(Json(ChatUsage { total, turns, budget: chat_budget(&app, &chat) }))
}

fn check(budget: Budget) -> Result<Budget> {
    let is_sound = budget.usd.is_none_or(|dollars| dollars >= 0.0);
    is_sound.then_some(budget).ok_or_else(|| Error::Invalid("A budget cannot be negative.".into()))
}

/// Set a chat's budget, and resume it if it had run out. Only an admin can go past the server's
#[utoipa::path(put, path = "/chats/{id}/budget", responses((status = OK, body = Accepted)))]
async fn set_chat_budget(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(budget): Json<Budget>,
) -> Result<Json<Accepted>> {
    let (chat, budget, usual) = (to_drive(&app, &actor, &id).await?, check(budget)?, app.config.budgets.chat);
    fn is_within<T: PartialOrd>(wanted: Option<T>, limit: Option<T>) -> bool {
        limit.is_none_or(|limit| wanted.is_some_and(|wanted| wanted <= limit))
    }
    if !is_within(budget.tokens, usual.tokens) || !is_within(budget.usd, usual.usd) {
        actor.may(Action::Administer)?;
    }
    let seq = app.log.append(&id, Event::BudgetSet { budget, by: actor.person() }).await?;
    if chat.status.paused.is_some_and(|paused| paused.pause.reason == PauseReason::ChatBudget) {
        pause::resume(&app, &id, Some(actor.person())).await?;
    }
    Ok(Json(Accepted { seq }))
}

/// Show this month's tokens and cost: the caller's, or for an admin everyone's
#[utoipa::path(get, path = "/usage", responses((status = OK, body = Vec<UserUsage>)))]
async fn list_usage(State(app): State<App>, actor: Actor) -> Result<Json<Vec<UserUsage>>> {
    let users = if actor.may(Action::Administer).is_ok() { app.store.users().await? } else { vec![actor.user] };
    let mut listed = Vec::new();
    for user in users {
        let (total, budget) = tokio::try_join!(app.store.user_usage(&user.id, month().0), user_budget(&app, &user.id))?;
        listed.push(UserUsage { user: user.id, name: user.name, total, budget });
    }
    Ok(Json(listed))
}

/// Set a user's monthly budget, and resume the chats that had run out of it
#[utoipa::path(put, path = "/users/{id}/budget", responses((status = NO_CONTENT)))]
async fn set_user_budget(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(budget): Json<Budget>,
) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let user = app.store.user(&id).await?.ok_or_else(|| Error::NotFound(format!("There is no user {id}.")))?;
    app.store.set_user_budget(&user.id, check(budget)?).await?;
    pause::resume_all(&app, Some(&user.id), &[PauseReason::UserBudget]).await?;
    Ok(StatusCode::NO_CONTENT)
}
