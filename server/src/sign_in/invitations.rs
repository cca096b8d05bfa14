//! Links with which one new person joins.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use toyon_proto::api::{AuditKind, Invitation, Join, NewInvitation, SignIn, SignedIn, word};
use toyon_proto::text::one_line;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Caller, admit, expiry, refuse};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::{digest, new_id, new_secret};
use crate::{audit, people};

const USED: &str = "This invitation was already used, has expired or was withdrawn. Ask for a new one.";

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_invitations, invite))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(show_invitation))
        .routes(routes!(join))
}

/// List the invitations that can still be used
#[utoipa::path(get, path = "/invitations", responses((status = OK, body = Vec<Invitation>)))]
async fn list_invitations(State(app): State<App>, actor: Actor) -> Result<Json<Vec<Invitation>>> {
    actor.may(Action::Administer)?;
    Ok(Json(app.store.invitations(None).await?))
}

/// Make a link with which one person can join
#[utoipa::path(post, path = "/invitations", responses((status = OK, body = Invitation)))]
async fn invite(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Json(new): Json<NewInvitation>,
) -> Result<Json<Invitation>> {
    actor.may(Action::Administer)?;
    actor.may(Action::ManageSignIns)?;
    let (code, (projects, places)) = (new_secret(), people::projects(&app, &actor, new.projects).await?);
    let invitation = Invitation {
        id: new_id(),
        role: new.role,
        name: new.name.map(|name| one_line(&name, 100)).filter(|name| !name.is_empty()),
        by: actor.person(),
        expires_at: expiry(new.seconds, 7, 30)?,
        url: Some(format!("{}/#invite={code}", host.app_url(&app.config))),
        projects,
    };
    app.store.add_invitation(&digest(&code), &invitation).await?;
    let whom = invitation.name.as_deref().unwrap_or("somebody");
    audit::record(&app, &actor, AuditKind::Access, format!("Invited {whom} as {} in {places}", word(&new.role)))
        .await?;
    Ok(Json(invitation))
}

/// Withdraw an invitation
#[utoipa::path(delete, path = "/invitations/{id}", responses((status = NO_CONTENT)))]
async fn withdraw_invitation(State(app): State<App>, actor: Actor, Path(id): Path<String>) -> Result<StatusCode> {
    actor.may(Action::Administer)?;
    if !app.store.remove_invitation(&id).await? {
        return Err(Error::NotFound("There is no such invitation. It may have been used.".into()));
    }
    audit::record(&app, &actor, AuditKind::Access, format!("Withdrew the invitation {id}")).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn find(app: &App, caller: &Caller, code: &str) -> Result<Invitation> {
    match app.store.invitations(Some(&digest(code))).await?.pop() {
        Some(invitation) => Ok(invitation),
        None => Err(refuse(app, caller, USED).await),
    }
}

/// Show an invitation to its holder, without using it
#[utoipa::path(post, path = "/sign-in/invitation", security(()), responses((status = OK, body = Invitation)))]
async fn show_invitation(
    State(app): State<App>,
    caller: Caller,
    Json(SignIn { code }): Json<SignIn>,
) -> Result<Json<Invitation>> {
    Ok(Json(find(&app, &caller, &code).await?))
}

/// Use an invitation
#[utoipa::path(post, path = "/sign-in/join", security(()), responses((status = OK, body = SignedIn)))]
async fn join(State(app): State<App>, caller: Caller, Json(join): Json<Join>) -> Result<Json<SignedIn>> {
    let invitation = find(&app, &caller, &join.code).await?;
    let user = people::prepare(&app, &join.name, join.email, invitation.role, invitation.projects.is_none()).await?;
    match app.store.accept_invitation(&invitation, &user).await? {
        Some(true) => {
            let how = format!("as a new {}, invited by {}", word(&user.role), invitation.by.name);
            Ok(Json(admit(&app, &caller, &user.id, &how).await?))
        }
        Some(false) => Err(people::name_taken(&user)),
        None => Err(refuse(&app, &caller, USED).await),
    }
}
