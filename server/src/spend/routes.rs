use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use toyon_proto::api::{Accepted, AuditKind, ChatUsage, Spend, TurnUsage, UserUsage};
use toyon_proto::event::{Budget, Event, PauseReason};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{chat_budget, month, user_budget};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::chats::{pause, to_read, to_share};
use crate::error::{Error, Result};
use crate::http::csv;
use crate::people;
use crate::store::now;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(show_chat_usage))
        .routes(routes!(set_chat_budget))
        .routes(routes!(list_usage))
        .routes(routes!(set_user_budget))
        .routes(routes!(list_spend))
        .routes(routes!(export_spend))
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
    // It is the owner's money.
    let (chat, budget, usual) = (to_share(&app, &actor, &id).await?, check(budget)?, app.config.budgets.chat);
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
    let mut users = app.store.users().await?;
    users.retain(|user| !user.removed && (user.id == actor.user.id || actor.can(Action::Administer)));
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
    let user = people::find(&app, &id).await?;
    app.store.set_user_budget(&user.id, check(budget)?).await?;
    audit::record(
        &app,
        &actor,
        AuditKind::Access,
        format!("Set the monthly budget of {} to {}", user.name, serde_json::json!(budget)),
    )
    .await?;
    pause::resume_all(&app, Some(&user.id), &[PauseReason::UserBudget]).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
struct Period {
    /// How many days, today being the last. 30 by default, and at most 3,660.
    days: Option<u16>,
}

async fn spend(app: &App, actor: &Actor, Period { days }: Period) -> Result<Vec<Spend>> {
    const DAY_MS: i64 = 24 * 60 * 60 * 1000;
    actor.may(Action::Administer)?;
    match i64::from(days.unwrap_or(30)) {
        days @ 1..=3660 => Ok(app.store.spend_by_day((now() / DAY_MS + 1 - days) * DAY_MS).await?),
        _ => Err(Error::Invalid("Ask for 1 to 3,660 days.".into())),
    }
}

/// List everyone's spend by day, project and model
#[utoipa::path(get, path = "/spend", params(Period), responses((status = OK, body = Vec<Spend>)))]
async fn list_spend(State(app): State<App>, actor: Actor, Query(period): Query<Period>) -> Result<Json<Vec<Spend>>> {
    Ok(Json(spend(&app, &actor, period).await?))
}

/// Export the same
#[utoipa::path(get, path = "/spend.csv", params(Period), responses((status = OK, body = String, content_type = "text/csv")))]
async fn export_spend(State(app): State<App>, actor: Actor, Query(period): Query<Period>) -> Result<Response> {
    let row = |Spend { day, user, project, model, requests, tokens, usd }| {
        [day, user, project, model, requests.to_string(), tokens.to_string(), format!("{usd:.6}")]
    };
    let rows = spend(&app, &actor, period).await?.into_iter().map(row).collect();
    let titles = ["day", "user", "project", "model", "requests", "tokens", "usd"];
    Ok(csv::download("spend", titles, futures::stream::iter([Ok(rows)])))
}
