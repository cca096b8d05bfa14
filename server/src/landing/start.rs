//! What a landing would do, and joining the queue.

use toyon_git::is_object_id;
use toyon_proto::api::{Land, LandingPlan};
use toyon_proto::event::{Event, WarningKind};
use toyon_proto::settings::Route;

use super::{draft, findings, permission};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::chats::{self, latest_checkpoint, repo};
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::projects::{forge, trunk};
use crate::pulls;

pub async fn plan(app: &App, actor: &Actor, chat: &str) -> Result<LandingPlan> {
    let chat = chats::to_read(app, actor, chat).await?;
    let (project, repo, work) =
        (app.store.project_of(&chat).await?, repo::open(app, &chat.id), latest_checkpoint(&chat));
    let trunk = trunk::known(app, &project).await?;
    let land = &trunk.settings.land;
    let (findings, draft) = tokio::try_join!(findings::of(app, &repo, &work, land.method), draft::of(app, &chat))?;
    let reason = |allowed: Result<()>| allowed.err().map(|refusal| refusal.to_string());
    let refusal = reason(permission::require_for_landing(app, actor, &project, &trunk, &chat, &work.commit).await);
    let merge_refusal = reason(permission::require_for_merge(app, actor, &project, &chat).await);
    let mut needs_token = None;
    if trunk.route == Route::Pr
        && let Ok(Some(site)) = forge::site(app, &project).await
        && forge::token(app, &project, Acting::As(&actor.user.id), &site).await?.is_none()
    {
        needs_token = Some(forge::address(&site));
    }
    Ok(LandingPlan {
        behind: work.base != trunk.commit,
        checkpoint: work.commit,
        trunk: project.trunk,
        route: trunk.route,
        method: land.method,
        automerge: land.automerge && trunk.route == Route::Pr,
        check: trunk.settings.check,
        message: draft.message,
        recap: draft.recap,
        edited: draft.is_edited,
        warnings: findings.warnings.clone(),
        pushed: permission::is_pushed(app, &chat).await?,
        needs_approval: project.needs_approval,
        can_approve: actor.can(Action::Approve),
        needs_token,
        refusal,
        merge_refusal,
    })
}

/// Returns the number of its `landing_started`, or of the `landed` of a pull request that turns out to be merged.
pub async fn land(app: &App, actor: &Actor, id: &str, request: Land) -> Result<u64> {
    permission::to_prepare(app, actor, id).await?;
    let (message, recap) = (draft::checked(request.message)?, draft::checked(request.recap)?);
    let _only_one = app.locks.lock("land", id).await;
    let before = app.store.known_chat(id).await?;
    if let Some(landing) = &before.status.landing {
        return Ok(landing.seq);
    }
    let project = app.store.project_of(&before).await?;
    let trunk = trunk::known(app, &project).await?;
    if trunk.route == Route::Pr {
        // Better now than after the check.
        forge::connect(app, &project, Acting::As(&actor.user.id)).await?;
    }

    let (repo, chat) = (repo::open(app, id), chats::settle(app, &before).await?);
    if let Some(seen) = request.checkpoint.filter(|seen| *seen != latest_checkpoint(&chat).commit) {
        // The same files on another base are another change.
        let (work, content) = (latest_checkpoint(&chat), [format!("{seen}^{{tree}}"), format!("{seen}^1")]);
        let is_same = is_object_id(&seen)
            && repo.git(["rev-parse"]).args(content).text().await.ok() == Some(format!("{}\n{}", work.tree, work.base));
        if !is_same {
            return Err(Error::Conflict(
                "The files have changed since you looked. Look over the changes, then land again.".into(),
            ));
        }
    }
    let drafted = draft::of(app, &chat).await?;
    // Only what a pull request that was merged meanwhile did not have is left to land.
    let merged = match trunk.route == Route::Pr && chat.status.unmerged_pull().is_some() {
        true => pulls::look(app, &chat, &actor.user.id).await?.landed,
        false => None,
    };
    let chat = if merged.is_some() { chats::settle(app, &app.store.known_chat(id).await?).await? } else { chat };
    let checkpoint = latest_checkpoint(&chat);
    if checkpoint.changes.files == 0 {
        let nothing =
            || Error::Conflict("There is nothing to land: this chat's files are the same as the trunk's.".into());
        return merged.ok_or_else(nothing);
    }

    permission::require_for_landing(app, actor, &project, &trunk, &chat, &checkpoint.commit).await?;
    let warnings = findings::of(app, &repo, &checkpoint, trunk.settings.land.method).await?.warnings.clone();
    let secret = warnings.iter().find(|warning| warning.kind == WarningKind::Secret);
    if let Some(secret) = secret.filter(|_| request.allow_secrets != Some(true)) {
        return Err(Error::Conflict(format!(
            "{} may hold a secret. {} Take it out, or land it anyway with --yes or `allow_secrets`.",
            secret.path, secret.text
        )));
    }
    let (message, recap) = (message.unwrap_or(drafted.message), recap.unwrap_or(drafted.recap));
    let by = actor.person();
    app.log
        .append(id, Event::LandingStarted { by, message, recap, checkpoint, pull: None, when_ready: false, warnings })
        .await
}
