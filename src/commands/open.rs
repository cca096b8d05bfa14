//! From nothing to a signed-in browser.

use std::io::IsTerminal;

use anyhow::Result;
use serde_json::{Value, json};
use toyon_proto::api::{Link, NewChat, NewProject, Overrides, Project, Sent};

use super::{project, server};
use crate::client::{self, Client};
use crate::output::Output;

pub async fn project(output: Output, location: Option<String>) -> Result<()> {
    let here = std::env::current_dir()?;
    let repository = here.ancestors().find(|folder| folder.join(".git").exists()).filter(|_| !client::is_remote());
    let location = location.or(repository.map(|folder| folder.to_string_lossy().into()));
    // Before anything starts, in case it is a mistyped command.
    let location = location.as_deref().map(project::resolve).transpose()?;
    if let Some(location) = &location {
        server::show_folder(location).await?;
    }
    let client = connect().await?;
    if let Some(from) = location.clone().filter(|location| toyon_forge::parse_link(location).is_some()) {
        let new = NewChat { from: Some(from), ..NewChat::default() };
        let Sent { chat, .. } = project::showing_clones(&client, client.post(&["chats"], &new)).await?;
        let Link { url } = client.post(&["sign-in-links"], &()).await?;
        let url = url.replacen("/#", &format!("/chats/{chat}#"), 1);
        return show(output, &url, &json!({ "url": url, "chat": chat }), &format!("Chat {chat} has started.\n"));
    }
    let project = match location {
        Some(location) => Some(project::add(&client, &NewProject { location, ..NewProject::default() }).await?),
        None => None,
    };
    open(&client, output, project, "").await
}

pub async fn demo(output: Output) -> Result<()> {
    let client = connect().await?;
    let project = client.post(&["projects", "sample"], &()).await?;
    open(&client, output, Some(project), "&agent=demo").await
}

async fn connect() -> Result<Client> {
    if !client::is_remote() {
        server::ensure_running(Overrides { on_demand: true, ..Overrides::default() }).await?;
    }
    Client::find()
}

async fn open(client: &Client, output: Output, project: Option<Project>, more: &str) -> Result<()> {
    let Link { mut url } = client.post(&["sign-in-links"], &()).await?;
    let mut summary = String::new();
    if let Some(project) = &project {
        url += &format!("&project={}{more}", project.id);
        summary = project::describe(project) + "\n";
    }
    show(output, &url, &json!({ "url": url, "project": project }), &summary)
}

fn show(output: Output, url: &str, value: &Value, summary: &str) -> Result<()> {
    // Over ssh, a terminal browser would use the link up.
    let has_desktop = cfg!(target_os = "macos")
        || ["DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(|name| std::env::var_os(name).is_some());
    if has_desktop && !output.json && std::io::stdout().is_terminal() {
        let _ = open::that_detached(url);
    }
    output.report(value, |_| format!("{summary}Sign in with this link, which works once:\n\n  {url}\n"))
}
