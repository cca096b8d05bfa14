//! Moves the trunk to a chat's work: only to a tree that passed `check`, and only from the commit it was built on.

mod advance;
mod candidate;
mod check;
pub mod routes;

use toyon_proto::event::Event;
use toyon_proto::settings::Route;

use crate::app::App;
use crate::chats::{self, repo};
use crate::error::{Error, Result};
use crate::events::Landing;
use crate::projects::{remote, trunk};
use crate::store::Chat;

/// How often the trunk may move under a landing before it gives up.
const TRIES: u32 = 5;

/// Why a landing did not happen. Nothing has changed.
struct Failure {
    reason: String,
    conflicts: Vec<String>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { reason: error.into().to_string(), conflicts: Vec::new() }
    }
}

pub async fn suggested_message(app: &App, chat: &Chat) -> Result<String> {
    match &chat.status.topic {
        Some(message) => Ok(chats::title_of(&chats::message(app, &chat.id, message).await?)),
        None => Ok(chat.title.clone()),
    }
}

/// Carries a started landing to its end. After a crash it is simply called again.
pub async fn finish(app: &App, chat: &Chat, landing: &Landing) -> Result<()> {
    let _one_per_project = app.locks.lock("landing", &chat.project_id).await;
    let event = land(app, chat, landing).await;
    let event = event.unwrap_or_else(|Failure { reason, conflicts }| Event::LandingFailed { reason, conflicts });
    let has_landed = matches!(event, Event::Landed { .. });
    app.log.append(&chat.id, event).await?;
    if has_landed {
        repo::open(app, &chat.id).git(["update-ref", "-d", &attempt_ref(landing)]).run().await?;
    }
    Ok(())
}

/// Set before the trunk moves, so that a landing whose success was never recorded is recognised, not repeated.
fn attempt_ref(landing: &Landing) -> String {
    format!("refs/landings/{}", landing.checkpoint.commit)
}

async fn land(app: &App, chat: &Chat, landing: &Landing) -> Result<Event, Failure> {
    let project = app.store.project_of(chat).await?;
    let repo = repo::open(app, &chat.id);
    let attempt = attempt_ref(landing);
    let mut refused: Option<(String, Error)> = None;
    for _ in 0..TRIES {
        let trunk = trunk::refresh(app, &project, remote::LIMIT).await?;
        let commit = match repo.resolve(&attempt).await? {
            Some(earlier) if repo.is_ancestor(&earlier, &trunk.commit).await? => earlier,
            _ => {
                if let Some((_, error)) = refused.take().filter(|(tip, _)| *tip == trunk.commit) {
                    return Err(error.into());
                }
                if trunk.route == Route::Pr {
                    let advice = "Toyon cannot open pull requests yet. Set land.route to merge or push.";
                    return Err(Error::Invalid(advice.into()).into());
                }
                let commit = candidate::build(app, chat, &project, &trunk, landing).await?;
                repo.git(["update-ref", &attempt, &commit]).run().await?;
                let passed = check::run(app, chat, &project, &trunk, &commit).await?;
                if let Err(error) = advance::trunk(&project, &trunk, &repo, &attempt, &commit).await {
                    refused = Some((trunk.commit, error));
                    continue;
                }
                if let Err(error) = trunk::note_landing(app, &project, &repo, &attempt).await {
                    tracing::warn!("the mirror is behind a landing: {error}");
                }
                tokio::spawn(check::after_landing(
                    app.clone(),
                    chat.clone(),
                    project.clone(),
                    trunk.clone(),
                    commit.clone(),
                    passed,
                ));
                commit
            }
        };
        let pushed = trunk.route != Route::Merge;
        if pushed && let Err(error) = advance::checkout_after_push(&project, &commit).await {
            app.log.append(&chat.id, Event::notice(error.to_string())).await?;
        }
        return Ok(Event::Landed { commit, trunk: project.trunk, pushed });
    }
    Err(Error::Conflict(format!("{} kept moving while this was checked. Land again.", project.trunk)).into())
}
