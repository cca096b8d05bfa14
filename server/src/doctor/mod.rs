//! Finds what is wrong with a machine or a server, and says how to fix it.

mod front;
mod machine;
mod server;

use std::path::Path;

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use toyon_proto::api::{Finding, Overrides, Verdict};
use utoipa::IntoParams;

use crate::app::App;
use crate::auth::{Action, Actor};
use crate::config::Config;
use crate::error::Result;

fn ok(subject: &str, text: impl Into<String>) -> Finding {
    Finding { subject: subject.into(), verdict: Verdict::Ok, text: text.into(), fix: None }
}

fn warning(subject: &str, text: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { verdict: Verdict::Warning, fix: Some(fix.into()), ..ok(subject, text) }
}

fn failure(subject: &str, text: impl Into<String>, fix: impl Into<String>) -> Finding {
    Finding { verdict: Verdict::Failure, ..warning(subject, text, fix) }
}

/// For when no server is running, perhaps because none can.
pub async fn examine_machine(home: &Path) -> Vec<Finding> {
    let (settings, config) = match Config::load(&home.join("config.toml"), &Overrides::default()) {
        Ok(config) => (ok("settings", "They are valid."), config),
        Err(error) => (failure("settings", format!("{error:#}"), "Fix that setting."), Config::default()),
    };
    let mut findings = vec![settings];
    findings.extend(machine::examine(&config, home, None).await);
    findings.extend(front::certificate(&config));
    findings.push(match tokio::net::TcpListener::bind((config.listen, config.port)).await {
        Ok(_) => warning(
            "server",
            "It is not running, so copies, agents, keys and previews were not tried.",
            "Run `toyon start`.",
        ),
        Err(error) => failure(
            "server",
            format!("It is not running, and could not listen on port {}: {error}.", config.port),
            "Stop what uses that port, or change `port` or `listen` in config.toml.",
        ),
    });
    findings
}

#[derive(Deserialize, IntoParams)]
pub struct Subject {
    /// Also find out why this chat's preview does not connect. That wakes it.
    chat: Option<String>,
}

/// Examine the server and its machine
#[utoipa::path(get, path = "/server/doctor", params(Subject), responses((status = OK, body = Vec<Finding>)))]
pub async fn examine_server(
    State(app): State<App>,
    actor: Actor,
    Query(subject): Query<Subject>,
) -> Result<Json<Vec<Finding>>> {
    actor.may(Action::Administer)?;
    if let Some(chat) = &subject.chat {
        crate::chats::to_read(&app, &actor, chat).await?;
    }
    let (mut findings, overlay, front) = tokio::join!(
        machine::examine(&app.config, app.home.root(), Some(app.runtime.name())),
        server::overlay(&app),
        front::examine(&app.config),
    );
    findings.push(overlay);
    findings.extend(server::agents(&app, &actor.user.id));
    findings.extend(front);
    findings.extend(server::previews(&app, subject.chat.as_deref()).await?);
    Ok(Json(findings))
}
