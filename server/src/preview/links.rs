//! Links that open one preview for somebody with no account.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, LOCATION, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use toyon_proto::api::{AuditKind, NewPreviewLink, PreviewLink};
use toyon_proto::event::Person;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{entry_url, plain};
use crate::app::App;
use crate::auth::Actor;
use crate::chats::to_share;
use crate::error::{Error, Result};
use crate::http::Host;
use crate::ids::{digest, new_id, new_secret};
use crate::store::PreviewLinkRow;
use crate::{audit, sign_in};

/// Tells a link's id from a token's, in a ticket or a cookie.
pub(super) const PREFIX: &str = "link:";
const MAX_PER_CHAT: usize = 20;
const WARNING: &str = "A dev server exposes source: whoever has this link can read the chat's code, perhaps files that \
    git ignores too, and use the app with whatever data and keys it has.";

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_preview_links, create_preview_link)).routes(routes!(revoke_preview_link))
}

/// When it expires. It works only for as long as its maker could make it again.
pub(super) async fn check(app: &App, link: &str, chat: &str) -> Result<i64> {
    let link = app.store.preview_link(link).await?.filter(|link| link.chat_id == chat).ok_or(Error::Unauthenticated)?;
    to_share(app, &Actor::on_behalf_of(app, &link.by_id).await?, chat).await.map(|_| link.expires_at)
}

fn describe(PreviewLinkRow { id, by_id, by_name, expires_at, .. }: PreviewLinkRow) -> PreviewLink {
    PreviewLink { id, by: Person { id: by_id, name: by_name }, expires_at, url: None, warning: WARNING.into() }
}

/// List the links to a chat's preview
#[utoipa::path(get, path = "/chats/{id}/preview-links", responses((status = OK, body = Vec<PreviewLink>)))]
async fn list_preview_links(
    State(app): State<App>,
    actor: Actor,
    Path(id): Path<String>,
) -> Result<Json<Vec<PreviewLink>>> {
    to_share(&app, &actor, &id).await?;
    Ok(Json(app.store.preview_links(&id).await?.into_iter().map(describe).collect()))
}

/// Make a link to a chat's preview, for somebody with no account. A dev server exposes source
#[utoipa::path(post, path = "/chats/{id}/preview-links", responses((status = OK, body = PreviewLink)))]
async fn create_preview_link(
    State(app): State<App>,
    actor: Actor,
    host: Host,
    Path(id): Path<String>,
    Json(new): Json<NewPreviewLink>,
) -> Result<Json<PreviewLink>> {
    let chat = to_share(&app, &actor, &id).await?;
    if app.store.preview_links(&id).await?.len() >= MAX_PER_CHAT {
        return Err(Error::Conflict(format!("This chat has {MAX_PER_CHAT} links. Revoke one first.")));
    }
    let (code, Person { id: by_id, name: by_name }) = (new_secret(), actor.person());
    let link = PreviewLinkRow {
        id: new_id(),
        chat_id: chat.id,
        by_id,
        by_name,
        expires_at: sign_in::expiry(new.seconds, 1, 30)?,
    };
    app.store.add_preview_link(&digest(&code), &link).await?;
    audit::record_in(&app, &actor, &id, AuditKind::Access, format!("Made the link {} to the preview", link.id)).await?;
    Ok(Json(PreviewLink { url: Some(format!("{}/shared/{code}", host.app_url(&app.config))), ..describe(link) }))
}

/// Revoke a link. What its holders have open closes
#[utoipa::path(delete, path = "/chats/{id}/preview-links/{link}", params(("id", Path), ("link", Path)), responses((status = NO_CONTENT)))]
async fn revoke_preview_link(
    State(app): State<App>,
    actor: Actor,
    Path((id, link)): Path<(String, String)>,
) -> Result<StatusCode> {
    to_share(&app, &actor, &id).await?;
    if app.store.preview_link(&link).await?.is_none_or(|link| link.chat_id != id) {
        return Err(Error::NotFound("This chat has no such link.".into()));
    }
    app.store.remove_preview_link(&link).await?;
    app.streams.check_again();
    audit::record_in(&app, &actor, &id, AuditKind::Access, format!("Revoked the link {link} to the preview")).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A link leads here first, since a preview's own address can change.
pub async fn open(State(app): State<App>, host: Host, Path(code): Path<String>) -> Response {
    let entry = async {
        let link = app.store.preview_link_by_hash(&digest(code)).await?.ok_or(Error::Unauthenticated)?;
        check(&app, &link.id, &link.chat_id).await?;
        entry_url(&app, &format!("{PREFIX}{}", link.id), &app.store.known_chat(&link.chat_id).await?, &host, None).await
    };
    match entry.await {
        Ok(url) => {
            let headers = [(LOCATION, url.as_str()), (CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "no-referrer")];
            (StatusCode::SEE_OTHER, headers).into_response()
        }
        Err(error @ (Error::Internal(_) | Error::Conflict(_))) => plain(error.status(), &error.to_string()),
        Err(_) => plain(StatusCode::NOT_FOUND, "This link has expired or was revoked. Ask for a new one."),
    }
}
