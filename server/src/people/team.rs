//! Who works in a project, and who lands there.

use axum::Json;
use axum::extract::{Path, State};
use toyon_proto::api::{AuditKind, Colleague, Team, TeamDetail};

use super::{change_rights, find_all};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::{Project, UserRow};
use crate::{audit, projects};

pub fn colleague(UserRow { id, name, role, .. }: UserRow) -> Colleague {
    Colleague { id, name, role }
}

async fn describe(app: &App, project: &Project) -> Result<TeamDetail> {
    let people = app.store.users().await?.into_iter().filter(|row| row.projects.contains(&project.id));
    Ok(TeamDetail { team: app.store.team(project).await?, people: people.map(colleague).collect() })
}

/// Show who works in a project, and its rules for landing
#[utoipa::path(get, path = "/projects/{id}/team", responses((status = OK, body = TeamDetail)))]
pub async fn show_team(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<Json<TeamDetail>> {
    Ok(Json(describe(&app, &projects::to_read(&app, &actor, &id).await?).await?))
}

/// Set who works in a project, and its rules for landing
#[utoipa::path(put, path = "/projects/{id}/team", responses((status = OK, body = TeamDetail)))]
pub async fn set_team(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
    Json(team): Json<Team>,
) -> Result<Json<TeamDetail>> {
    let project = projects::to_read(&app, &actor, &id).await?;
    actor.may(Action::ManageProject(&project))?;
    let (listed, landers) =
        (find_all(&app, &team.listed).await?, find_all(&app, team.landers.as_deref().unwrap_or_default()).await?);
    if !actor.can(Action::Administer) && !team.open && listed.iter().all(|row| row.id != actor.user.id) {
        return Err(Error::Invalid("That would shut you out. Keep yourself on the list.".into()));
    }
    let ids = |rows: &[UserRow]| rows.iter().map(|row| row.id.clone()).collect();
    let team = Team { listed: ids(&listed), landers: team.landers.as_ref().map(|_| ids(&landers)), ..team };
    change_rights(&app, &actor, app.store.set_team(&project.id, &team)).await?;

    let names =
        |rows: &[UserRow]| rows.iter().map(|row| row.name.as_str()).chain(["admins"]).collect::<Vec<_>>().join(", ");
    let text = format!(
        "Set the people of {}: {}{}. Landing is for {}{}",
        project.name,
        if team.open { "open to all, and " } else { "" },
        names(&listed),
        if team.landers.is_some() { names(&landers) } else { "whoever drives".into() },
        if team.needs_approval { ", with a second person's approval" } else { "" },
    );
    audit::record(&app, &actor, AuditKind::Access, text).await?;
    Ok(Json(describe(&app, &projects::find(&app, &project.id).await?).await?))
}
