use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{AuditKind, Colleague, Limits, NewUser, Role, SignedIn, User, UserChange, UserDetail, word};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{change_rights, find, team, unknown};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::UserRow;
use crate::{audit, projects, sign_in};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(me))
        .routes(routes!(list_people))
        .routes(routes!(list_users, add_user))
        .routes(routes!(change_user, remove_user))
        .routes(routes!(restore_user))
        .routes(routes!(set_limits))
        .routes(routes!(team::show_team, team::set_team))
}

async fn describe(app: &App, row: UserRow) -> Result<UserDetail> {
    let (projects, tokens) = tokio::try_join!(app.store.listings(&row.id), app.store.tokens_of(&row.id))?;
    Ok(UserDetail {
        is_owner: row.id == app.owner_id,
        removed: row.removed,
        limits: app.budget.limits_of(&row.id),
        seen_at: tokens.iter().filter_map(|token| token.used_at).max(),
        user: row.user(),
        projects,
    })
}

/// Who the caller is
#[utoipa::path(get, path = "/me", responses((status = OK, body = User)))]
async fn me(actor: Actor) -> Json<User> {
    Json(actor.user)
}

/// List the people whom a project can list
#[utoipa::path(get, path = "/people", responses((status = OK, body = Vec<Colleague>)))]
async fn list_people(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Colleague>>> {
    actor.may(Action::AddProject)?;
    Ok(Json(app.store.users().await?.into_iter().filter(|row| !row.removed).map(team::colleague).collect()))
}

/// List users, removed ones too
#[utoipa::path(get, path = "/users", responses((status = OK, body = Vec<UserDetail>)))]
async fn list_users(State(app): State<App>, actor: Actor) -> Result<Json<Vec<UserDetail>>> {
    actor.may(Action::Administer)?;
    let users = app.store.users().await?.into_iter().map(|row| describe(&app, row));
    Ok(Json(futures::future::try_join_all(users).await?))
}

/// Add a user, and issue their first token
#[utoipa::path(post, path = "/users", responses((status = OK, body = SignedIn)))]
async fn add_user(State(app): State<App>, actor: Actor, Json(new): Json<NewUser>) -> Result<Json<SignedIn>> {
    actor.may(Action::Administer)?;
    actor.may(Action::ManageSignIns)?;
    let (projects, places) = super::projects(&app, &actor, new.projects).await?;
    let user = super::prepare(&app, &new.name, new.email, new.role, projects.is_none()).await?;
    if !app.store.add_user(&user, &projects.unwrap_or_default()).await? {
        return Err(super::name_taken(&user));
    }
    let text = format!("Added {} as {} in {places}", user.name, word(&user.role));
    audit::record(&app, &actor, AuditKind::Access, text).await?;
    Ok(Json(sign_in::device_token(&app, user, "First token").await?))
}

/// Change a user's role or projects
#[utoipa::path(patch, path = "/users/{id}", responses((status = OK, body = UserDetail)))]
async fn change_user(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(change): Json<UserChange>,
) -> Result<Json<UserDetail>> {
    actor.may(Action::Administer)?;
    let _only_one = app.locks.lock("people", "").await;
    let before = find(&app, &id).await?.user();
    let (role, all_projects) = (change.role.unwrap_or(before.role), change.all_projects.unwrap_or(before.all_projects));
    if before.id == app.owner_id && role != Role::Admin {
        return Err(Error::Conflict("The server's owner stays an admin: they are the way back in.".into()));
    }
    let (listed, places) = super::projects(&app, &actor, change.projects).await?;
    if role == Role::Member {
        projects::trust::expect_members(&app).await?;
    }
    let user = User { role, all_projects, ..before.clone() };
    change_rights(&app, &actor, app.store.change_user(&user, listed.as_deref())).await?;
    let changes = [
        change.role.map(|role| format!("from {} to {}", word(&before.role), word(&role))),
        change.all_projects.map(|all| if all { "in every open project" } else { "only where listed" }.into()),
        listed.map(|_| format!("listed in {places}")),
    ];
    let text = format!("Changed {}: {}", before.name, changes.into_iter().flatten().collect::<Vec<_>>().join("; "));
    audit::record(&app, &actor, AuditKind::Access, text).await?;
    Ok(Json(describe(&app, find(&app, &before.id).await?).await?))
}

/// Remove a user, with their tokens, keys, credentials and triggers. Their chats are stopped, and kept
#[utoipa::path(delete, path = "/users/{id}", responses((status = NO_CONTENT)))]
async fn remove_user(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let user = find(&app, &id).await?;
    if user.id == app.owner_id {
        return Err(Error::Conflict("The server's owner cannot be removed: they are the way back in.".into()));
    }
    audit::record(&app, &actor, AuditKind::Access, format!("Removed {}", user.name)).await?;
    super::remove(&app, &actor, &user.id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Give a removed user their role and projects back. They then need a sign-in link
#[utoipa::path(post, path = "/users/{id}/restore", responses((status = NO_CONTENT)))]
async fn restore_user(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let user = app.store.user_row(&id).await?.ok_or_else(|| unknown(&id))?;
    app.store.restore_user(&user.id).await?;
    audit::record(&app, &actor, AuditKind::Access, format!("Restored {}", user.name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Set what a user's chats may take of the machine
#[utoipa::path(put, path = "/users/{id}/limits", responses((status = NO_CONTENT)))]
async fn set_limits(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(limits): Json<Limits>,
) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    let user = find(&app, &id).await?;
    app.store.set_limits(&user.id, limits).await?;
    app.budget.set_limits(&user.id, limits);
    let text = format!("Set the limits of {} to {}", user.name, serde_json::json!(limits));
    audit::record(&app, &actor, AuditKind::Access, text).await.map(|()| StatusCode::NO_CONTENT)
}
