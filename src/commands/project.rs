use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use toyon_proto::api::{
    Cloning, ConfirmSettings, NewProject, Outbound, Project, ProjectSettings, SettingsSource, Started,
};

use crate::arguments::ProjectCommand;
use crate::client::{self, Client};
use crate::output::{Output, remark, table};

pub async fn run(client: &Client, output: Output, command: ProjectCommand) -> Result<()> {
    match command {
        ProjectCommand::Add { location, trunk, forge, forge_url } => {
            let location = resolve(&location)?;
            super::server::show_folder(&location).await?;
            let project = add(client, &NewProject { location, trunk, forge, forge_url }).await?;
            output.report(&project, describe)?;
            let settings: ProjectSettings = client.get(&["projects", &project.id, "settings"]).await?;
            if settings.source == SettingsSource::Guessed && !output.json {
                remark(&format!("It has no settings yet. `toyon project settings {}` shows a guess.", project.name));
            }
            Ok(())
        }
        ProjectCommand::Settings { project, confirm, commit } => {
            settings(client, output, &choose(client, project).await?, confirm, commit).await
        }
        ProjectCommand::Outbound { project, access, allow } => {
            let outbound = Outbound { access, allow };
            client.tell(Method::PUT, &["projects", &project, "outbound"], &outbound).await?;
            output.report(&outbound, |_| format!("{project} has new outbound rules, in force now."))
        }
        ProjectCommand::Team(change) => super::team::change(client, output, change).await,
        ProjectCommand::Vouch { project, yes } => super::team::vouch(client, output, &project, yes).await,
        ProjectCommand::List => output.report(&client.get(&["projects"]).await?, |projects: &Vec<Project>| {
            let row = |Project { id, name, trunk, location, .. }| [id, name, trunk, location];
            table(["ID", "NAME", "TRUNK", "LOCATION"], projects.iter().cloned().map(row))
        }),
    }
}

async fn settings(client: &Client, output: Output, project: &str, confirm: bool, commit: bool) -> Result<()> {
    let path = ["projects", project, "settings"];
    let mut settings: ProjectSettings = client.get(&path).await?;
    if confirm {
        let text = settings.text.context("There is no guess to confirm. Ask an agent to write toyon.json.")?;
        settings = client.ask(client.request(Method::PUT, &path).json(&ConfirmSettings { text })).await?;
    }
    if commit {
        let started: Started = client.post(&["projects", project, "settings", "commit"], &()).await?;
        return output.report(&started, |Started { chat }| {
            format!("Chat {chat} holds toyon.json. `toyon land {chat}` commits it.")
        });
    }
    output.report(&settings, |ProjectSettings { source, text, reason, agent_prompt, .. }| {
        let standing = match source {
            SettingsSource::Committed => "These are committed in the repository.".into(),
            SettingsSource::Confirmed => "These are in force. Add --commit to put them in the repository.".into(),
            SettingsSource::Guessed => format!("A guess, from {}. Add --confirm to use it.", reason.as_deref().unwrap_or_default()),
            SettingsSource::None => format!("There is nothing to guess from, so its chats have no page. To have an agent try, send it this:\n\n{agent_prompt}"),
        };
        format!("{}\n{standing}", text.as_deref().unwrap_or_default().trim_end()).trim_start().into()
    })
}

pub async fn add(client: &Client, new: &NewProject) -> Result<Project> {
    showing_clones(client, client.post(&["projects"], new)).await
}

/// Says how the server's clones are going while `request` takes its time.
pub async fn showing_clones<T>(client: &Client, request: impl Future<Output = T>) -> T {
    let show = async {
        let mut said = String::new();
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let clones: Vec<Cloning> = client.get(&["clones"]).await.unwrap_or_default();
            let news = clones.first().map(|Cloning { location, text }| format!("Cloning {location}: {text}"));
            if let Some(news) = news.filter(|news| *news != said) {
                remark(&news);
                said = news;
            }
        }
    };
    tokio::select! {
        result = request => result,
        never = show => never,
    }
}

pub fn describe(Project { id, name, trunk, .. }: &Project) -> String {
    format!("Project {name} ({id}). Chats start from {trunk}.")
}

/// Makes a path absolute. A URL, or a path on another server, stays as it is.
pub fn resolve(location: &str) -> Result<String> {
    let path = Path::new(location);
    if client::is_remote() || (location.contains(':') && !path.exists()) {
        return Ok(location.into());
    }
    let path = path.canonicalize().ok();
    Ok(path
        .with_context(|| format!("{location} is not a folder, a git URL or a command. See `toyon --help`."))?
        .to_string_lossy()
        .into())
}

/// The named project, else the one whose folder this is, else the only one.
pub async fn choose(client: &Client, named: Option<String>) -> Result<String> {
    if let Some(named) = named {
        return Ok(named);
    }
    let (projects, here): (Vec<Project>, _) = (client.get(&["projects"]).await?, std::env::current_dir()?);
    let around = projects.iter().filter(|project| project.local && here.starts_with(&project.location));
    match (around.max_by_key(|project| project.location.len()), projects.as_slice()) {
        (Some(project), _) | (None, [project]) => Ok(project.id.clone()),
        (None, []) => bail!("There is no project yet. Add one with `toyon project add PATH`."),
        (None, _) => bail!("Say which project with --project. `toyon project list` shows them."),
    }
}
