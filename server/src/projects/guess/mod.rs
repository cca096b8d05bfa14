//! Settings for a project that has none: guessed, confirmed by an admin, then offered as a commit.

mod stacks;

use std::collections::BTreeMap;

use toyon_git::Repo;
use toyon_proto::api::{AuditKind, ProjectSettings, SettingsSource};
use toyon_proto::jsonc;
use toyon_proto::settings::{FILES, File, Settings};

use super::{mirror, remote, settings, trunk};
use crate::app::App;
use crate::audit;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::Project;
use crate::{chats, reconciler};

const AGENT_PROMPT: &str = "Work out how this project is installed, run and tested, and write that into toyon.json: \
`prepare` (a list of commands that install dependencies), `run` (an object of long-running commands by name; the one \
named `web` serves the page and must listen on $PORT) and `check` (the command that runs its tests). Leave out `run` \
if it has no page. Try each command. Change nothing else.";

pub async fn describe(app: &App, project: &Project) -> Result<ProjectSettings> {
    let trunk = match trunk::refresh(app, project, remote::PATIENCE).await {
        Err(Error::Conflict(_)) => trunk::known(app, project).await?,
        refreshed => refreshed?,
    };
    let mirror = mirror(app, project);
    let text = |file: &File| Some(String::from_utf8_lossy(&file.bytes).into_owned());
    let uncommitted = FILES.into_iter().find_map(|name| settings::in_checkout(project, name.into())?.ok());
    let (source, text, reason) =
        match (settings::committed(app, &mirror, &trunk.commit).await?, &project.settings, uncommitted) {
            (Some(file), ..) => (SettingsSource::Committed, text(&file), None),
            (None, Some(confirmed), _) => (SettingsSource::Confirmed, Some(confirmed.clone()), None),
            (None, None, Some(file)) => {
                (SettingsSource::Guessed, text(&file), Some(format!("{}, which is not committed", file.name)))
            }
            (None, None, None) => match stacks::guess(&clues(&mirror, &trunk.commit).await?) {
                Some(guess) => (SettingsSource::Guessed, Some(format!("{:#}\n", guess.settings)), Some(guess.reason)),
                None => (SettingsSource::None, None, None),
            },
        };
    Ok(ProjectSettings {
        source,
        text,
        reason,
        agent_prompt: AGENT_PROMPT.into(),
        unvouched: super::trust::unvouched(app, project, &trunk).await?,
        profiles: trunk.settings.profiles.into_keys().collect(),
    })
}

/// They apply at once, in running chats too.
pub async fn confirm(app: &App, actor: &Actor, project: Project, text: String) -> Result<Project> {
    actor.may(Action::ManageProject(&project))?;
    if describe(app, &project).await?.source == SettingsSource::Committed {
        return Err(Error::Conflict("This project's settings are in its repository. Change them there.".into()));
    }
    let image = Settings::from_files([&File { name: "toyon.json".into(), bytes: text.clone().into() }])?.image;
    let image = image.filter(|_| actor.can(Action::Administer)).or(project.image.clone());

    audit::record(app, actor, AuditKind::Setting, format!("Confirmed the settings of {}", project.name)).await?;
    let project = Project { settings: Some(text), image, ..project };
    app.store.set_trust(&project).await?;
    app.store.update_project(&project).await?;
    reconciler::nudge_awake(app);
    app.reconciler.nudge_projects();
    Ok(project)
}

/// Starts a chat whose only change is the confirmed settings, so that they land like any other.
pub async fn offer_commit(app: &App, actor: &Actor, project: &Project) -> Result<String> {
    actor.may(Action::StartChat)?;
    match describe(app, project).await? {
        ProjectSettings { source: SettingsSource::Confirmed, text: Some(text), .. } => {
            chats::start_with_file(app, actor, project, "Add Toyon's settings", "toyon.json", &text).await
        }
        _ => Err(Error::Conflict("Only confirmed settings that the repository lacks can be committed.".into())),
    }
}

/// Those of the files that a guess looks at which the commit has, with their text.
async fn clues(mirror: &Repo, commit: &str) -> Result<BTreeMap<String, String>> {
    let mut clues = BTreeMap::new();
    for blob in mirror.files(commit, &stacks::CLUES).await? {
        let bytes = if blob.size <= jsonc::MAX_BYTES { mirror.read(&blob).await? } else { Vec::new() };
        clues.insert(blob.path, String::from_utf8_lossy(&bytes).into_owned());
    }
    Ok(clues)
}
