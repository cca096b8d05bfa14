use std::path::Path;

use anyhow::{Context, Result, bail};
use toyon_proto::api::{NewProject, Project};

use crate::arguments::ProjectCommand;
use crate::client::{self, Client};
use crate::output::{Output, table};

pub async fn run(client: &Client, output: Output, command: ProjectCommand) -> Result<()> {
    match command {
        ProjectCommand::Add { location, trunk } => {
            output.report(&add(client, resolve(&location)?, trunk).await?, describe)
        }
        ProjectCommand::List => output.report(&client.get(&["projects"]).await?, |projects: &Vec<Project>| {
            let row = |Project { id, name, trunk, location, .. }| [id, name, trunk, location];
            table(["ID", "NAME", "TRUNK", "LOCATION"], projects.iter().cloned().map(row))
        }),
    }
}

pub async fn add(client: &Client, location: String, trunk: Option<String>) -> Result<Project> {
    client.post(&["projects"], &NewProject { location, trunk }).await
}

pub fn describe(Project { id, name, trunk, .. }: &Project) -> String {
    format!("Project {name} ({id}). Chats start from {trunk}.")
}

/// Makes a path absolute. A URL, or a path on another server, stays as it is.
pub fn resolve(location: &str) -> Result<String> {
    let path = Path::new(location);
    if client::remote_url().is_some() || (location.contains(':') && !path.exists()) {
        return Ok(location.into());
    }
    let path = path.canonicalize().ok();
    Ok(path
        .with_context(|| format!("{location} is not a folder, a git URL or a command. See `toyon --help`."))?
        .to_string_lossy()
        .into())
}

/// The project whose folder this is, or else the only one.
pub async fn implied(client: &Client) -> Result<String> {
    let (projects, here): (Vec<Project>, _) = (client.get(&["projects"]).await?, std::env::current_dir()?);
    let around = projects.iter().filter(|project| project.local && here.starts_with(&project.location));
    match (around.max_by_key(|project| project.location.len()), projects.as_slice()) {
        (Some(project), _) | (None, [project]) => Ok(project.id.clone()),
        (None, []) => bail!("There is no project yet. Add one with `toyon project add PATH`."),
        (None, _) => bail!("Say which project with --project. `toyon project list` shows them."),
    }
}
