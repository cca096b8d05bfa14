//! What only a running server can tell.

use std::time::Duration;

use toyon_proto::api::Finding;
use toyon_proto::event::{Event, ServerState};

use super::{failure, ok, warning};
use crate::app::App;
use crate::copies::{self, Method};
use crate::error::Result;
use crate::events::subject;
use crate::store::Chat;
use crate::{agents, preview, reconciler};

const PATIENCE: Duration = Duration::from_secs(30);

pub async fn overlay(app: &App) -> Finding {
    let fix = match app.runtime.name() {
        _ if !app.config.overlays => "Remove `overlays = false` from config.toml.",
        "docker" => "Keep TOYON_HOME on a local disk, such as ext4 or XFS, with no comma or colon in its path.",
        _ => "Keep TOYON_HOME on a local disk, and use Docker, bubblewrap 0.11 or later, or a server run by root.",
    };
    // On a task of its own, since the first container may have to wait for its image.
    let own = app.clone();
    let trial = tokio::spawn(async move {
        own.runtime.image_id(None, &Default::default()).await?;
        copies::find_method(&own, None).await
    });
    match tokio::time::timeout(PATIENCE, trial).await.map(|tried| tried?) {
        Ok(Ok(Method::Overlay)) => ok("overlay", "A chat's copy is an overlay."),
        Ok(Ok(Method::Reflink)) => ok("overlay", "There are none, so a chat's copy is made of reflinks."),
        Ok(Ok(Method::Plain)) => warning("overlay", "There are none, so each chat copies all its dependencies.", fix),
        Ok(Err(error)) => failure("overlay", format!("{error:#}"), "Fix that, then run this again."),
        Err(_) => warning("overlay", "The worker image is still being built.", "Run this again in a few minutes."),
    }
}

pub fn agents(app: &App, user: &str) -> Vec<Finding> {
    let mut all = match agents::all(app) {
        Ok(all) => all,
        Err(error) => return vec![failure("agents", error.to_string(), "Fix or remove agents.json.")],
    };
    all.retain(|agent| !agent.is_scripted());
    let list = |wanted: &dyn Fn(&agents::Agent) -> bool| {
        let ids: Vec<_> = all.iter().filter(|agent| wanted(agent)).map(|agent| agent.id.as_str()).collect();
        (!ids.is_empty()).then(|| ids.join(", "))
    };
    let later = list(&|agent| !agent.is_installed(app)).map(|ids| format!(" Installed on first use: {ids}."));
    let offered = match list(&|_| true) {
        Some(ids) => ok("agents", format!("On offer: {ids}.{}", later.unwrap_or_default())),
        None => failure("agents", "The machine's policy allows none.", "See `toyon policy`."),
    };
    let keys = match list(&|agent| agent.unavailable(app, user).is_none() && !agent.payers(app, user).is_empty()) {
        _ if app.accounts.unreadable > 0 => failure(
            "keys",
            format!("{} stored keys cannot be decrypted.", app.accounts.unreadable),
            "Put back the secret.key or TOYON_SECRET_KEY that they were stored under, or enter them again and restart.",
        ),
        Some(ids) => ok("keys", format!("You have a key or a plan for {ids}.")),
        None => warning("keys", "You have no key or plan for any agent.", "Run `toyon agents login anthropic`."),
    };
    vec![offered, keys]
}

/// Of the chat that is named, or else of those that are awake and whose dev server has failed.
pub async fn previews(app: &App, named: Option<&str>) -> Result<Vec<Finding>> {
    if let Some(id) = named {
        return Ok(vec![try_preview(app, &app.store.known_chat(id).await?).await?]);
    }
    let mut findings = Vec::new();
    for chat in app.store.chats().await?.into_iter().filter(|chat| chat.status.has_worker()) {
        let Ok(Some(server)) = preview::server_of(app, &chat).await else { continue };
        if let Some(why) = why_failed(app, &chat, &server).await? {
            findings.push(warning("preview", format!("Chat {}: {why}", chat.id), SERVER_FIX));
        }
    }
    Ok(findings)
}

const SERVER_FIX: &str = "Ask its agent to fix that, or correct `run` and `setup` in toyon.json.";

async fn try_preview(app: &App, chat: &Chat) -> Result<Finding> {
    let Some(server) = preview::server_of(app, chat).await? else {
        return Ok(failure("preview", "This chat has no page.", "Add a `run` command to the project's toyon.json."));
    };
    let connect = async {
        let worker = reconciler::wake(app, &chat.id).await?;
        reconciler::use_servers(app, &worker).await;
        worker.connect(preview::shown_port(&worker).unwrap_or_default()).await
    };
    let cause = match tokio::time::timeout(PATIENCE, connect).await {
        Ok(Ok(_)) => return Ok(ok("preview", format!("Its dev server, {server}, takes connections."))),
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => format!("Its dev server, {server}, is not listening yet."),
    };
    Ok(failure("preview", why_failed(app, chat, &server).await?.unwrap_or(cause), SERVER_FIX))
}

async fn why_failed(app: &App, chat: &Chat, server: &str) -> Result<Option<String>> {
    let latest = app.store.latest_on(&chat.id, &subject::server(server)).await?;
    let Some(Event::Server { state: ServerState::Failed, reason, log, .. }) = latest else { return Ok(None) };
    let log = log.unwrap_or_default();
    let lines: Vec<_> = log.trim().lines().collect();
    let last = lines[lines.len().saturating_sub(8)..].join("\n");
    Ok(Some(format!("The dev server {server} failed. {}\n{last}", reason.unwrap_or_default()).trim().into()))
}
