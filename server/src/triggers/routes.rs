use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{AuditKind, NewTrigger, Started, Trigger, TriggerSettings};
use toyon_proto::event::Person;
use toyon_proto::text::one_line;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{schedule, webhook};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::{new_id, new_secret};
use crate::store::{TriggerRow, now};
use crate::{agents, audit, people, projects};

const MAX_PER_USER: usize = 50;
const MAX_BYTES: usize = 32 << 10;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_triggers, add_trigger))
        .routes(routes!(change_trigger, remove_trigger))
        .routes(routes!(run_trigger))
        .routes(routes!(webhook::deliver))
}

fn describe(app: &App, host: &Host, row: TriggerRow) -> Trigger {
    let TriggerRow { id, user_id, user_name, settings, sealed, next_at, last } = row;
    let url = sealed.map(|_| format!("{}/api/v1/hooks/{id}", host.app_url(&app.config)));
    Trigger { id, settings, user: Person { id: user_id, name: user_name }, url, secret: None, next_at, last }
}

fn is_theirs(actor: &Actor, trigger: &TriggerRow) -> bool {
    trigger.user_id == actor.user.id || actor.can(Action::Administer)
}

async fn find(app: &App, actor: &Actor, id: &str) -> Result<TriggerRow> {
    actor.may(Action::Equip)?;
    let found = app.store.trigger(id).await?.filter(|trigger| is_theirs(actor, trigger));
    found.ok_or_else(|| Error::NotFound("There is no such trigger. `toyon triggers` lists them.".into()))
}

/// What would make every run fail is refused now.
async fn check(app: &App, user: &str, settings: TriggerSettings) -> Result<TriggerSettings> {
    let name = one_line(&settings.name, 100);
    if name.is_empty() || settings.text.trim().is_empty() || serde_json::json!(settings).to_string().len() > MAX_BYTES {
        return Err(Error::Invalid("A trigger needs a name and a message, in up to 32 KB.".into()));
    }
    let runner = Actor::on_behalf_of(app, user).await?;
    runner.may(Action::StartChat)?;
    let project = projects::to_read(app, &runner, &settings.project).await?.id;
    let agent = settings.agent.clone().map_or_else(|| agents::default_for(app, user), Ok)?;
    agents::find(app, &agent)?.require_mode(settings.mode.unwrap_or_default())?;
    Ok(TriggerSettings { name, project, ..settings })
}

async fn record(app: &App, actor: &Actor, verb: &str, trigger: &TriggerRow) -> Result<()> {
    let text = format!("{verb} the trigger {}, which runs as {}", trigger.settings.name, trigger.user_name);
    audit::record(app, actor, AuditKind::Setting, text).await
}

/// List the caller's triggers, or for an admin everyone's
#[utoipa::path(get, path = "/triggers", responses((status = OK, body = Vec<Trigger>)))]
async fn list_triggers(State(app): State<App>, actor: Actor, host: Host) -> Result<Json<Vec<Trigger>>> {
    actor.may(Action::Equip)?;
    let theirs = app.store.triggers().await?.into_iter().filter(|trigger| is_theirs(&actor, trigger));
    Ok(Json(theirs.map(|trigger| describe(&app, &host, trigger)).collect()))
}

/// Have chats start on a schedule, or by a webhook
#[utoipa::path(post, path = "/triggers", responses((status = OK, body = Trigger)))]
async fn add_trigger(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Json(new): Json<NewTrigger>,
) -> Result<Json<Trigger>> {
    let is_own = new.user.as_ref().is_none_or(|user| [&actor.user.id, &actor.user.name].contains(&user));
    actor.may(if is_own { Action::Equip } else { Action::Administer })?;
    let user = people::find(&app, new.user.as_ref().filter(|_| !is_own).unwrap_or(&actor.user.id)).await?;
    if app.store.triggers().await?.iter().filter(|trigger| trigger.user_id == user.id).count() >= MAX_PER_USER {
        return Err(Error::Conflict(format!("{} has {MAX_PER_USER} triggers. Remove one first.", user.name)));
    }
    let (id, settings) = (new_id(), check(&app, &user.id, new.settings).await?);
    let secret = settings.schedule.is_none().then(new_secret);
    let sealed = secret.clone().map(|secret| app.vault.seal(&webhook::label(&id), secret.into()));
    let next_at = schedule::next(&settings, now())?;
    let row = TriggerRow { id, user_id: user.id, user_name: user.name, settings, sealed, next_at, last: None };
    app.store.add_trigger(&row).await?;
    record(&app, &actor, "Added", &row).await?;
    Ok(Json(Trigger { secret, ..describe(&app, &host, row) }))
}

/// Change or pause a trigger
#[utoipa::path(put, path = "/triggers/{id}", responses((status = OK, body = Trigger)))]
async fn change_trigger(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Path(id): Path<String>,
    Json(settings): Json<TriggerSettings>,
) -> Result<Json<Trigger>> {
    let before = find(&app, &actor, &id).await?;
    if settings.schedule.is_some() != before.settings.schedule.is_some() {
        return Err(Error::Invalid(
            "A schedule cannot become a webhook, nor the other way round. Add another trigger.".into(),
        ));
    }
    let settings = check(&app, &before.user_id, settings).await?;
    let row = TriggerRow { next_at: schedule::next(&settings, now())?, settings, ..before };
    app.store.change_trigger(&row).await?;
    record(&app, &actor, if row.settings.paused == Some(true) { "Paused" } else { "Changed" }, &row).await?;
    Ok(Json(describe(&app, &host, row)))
}

/// Remove a trigger. Its chats stay
#[utoipa::path(delete, path = "/triggers/{id}", responses((status = NO_CONTENT)))]
async fn remove_trigger(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    let trigger = find(&app, &actor, &id).await?;
    app.store.remove_trigger(&id).await?;
    record(&app, &actor, "Removed", &trigger).await.map(|()| StatusCode::NO_CONTENT)
}

/// Start a trigger's chat now
#[utoipa::path(post, path = "/triggers/{id}/run", responses((status = OK, body = Started)))]
async fn run_trigger(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<Started>> {
    let trigger = find(&app, &actor, &id).await?;
    record(&app, &actor, "Ran", &trigger).await?;
    Ok(Json(Started {
        chat: super::fire(&app, &trigger, &new_id(), format!("{} ran it by hand.", actor.user.name)).await?,
    }))
}
