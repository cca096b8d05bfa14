//! A server on a Fly machine.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Url;
use serde_json::json;
use toyon_deploy::fly::{App, Parts, Plan, Secrets, Wishes};
use toyon_deploy::image::{self, Source};
use toyon_deploy::repository;
use toyon_deploy::settings::{self, Settings};
use toyon_install::policy;
use toyon_proto::api::{Activity, Chat, GitCredential, Link, LocalServer, NewGitCredential, NewProject, Project, word};

use super::{project, server};
use crate::arguments::{FlyCommand, FlyUp};
use crate::client::{Client, local};
use crate::output::{self, Output, confirm, remark, table};

/// A new name takes a while to resolve.
const HEALTH_DEADLINE: Duration = Duration::from_mins(5);

pub async fn run(output: Output, command: FlyCommand) -> Result<()> {
    match command {
        FlyCommand::Up(wanted) => up(output, wanted).await,
        FlyCommand::Url { name } => show_link(output, &connect(&find(&name)?.0).await?).await,
        FlyCommand::Status { name } => status(output, &name).await,
        FlyCommand::Logs { name, follow } => App::named(&name)?.print_logs(follow),
        FlyCommand::Destroy { name, yes } => destroy(output, &name, yes).await,
    }
}

fn find(name: &str) -> Result<(App, Parts)> {
    let app = App::named(name)?;
    let parts =
        app.parts()?.with_context(|| format!("You have no Fly app named {name}. `fly apps list` shows them."))?;
    Ok((app, parts))
}

async fn up(output: Output, wanted: FlyUp) -> Result<()> {
    policy::require(|policy| policy.deploy, "Deploying")?;
    let app = App::named(&wanted.name)?;
    let repository = match &wanted.repo {
        Some(address) => Some(check_repository(address).await?),
        None => None,
    };
    let secrets = Secrets::new(settings::variables(|name| settings::MODEL_VARIABLES.contains(&name)))?;
    let found = app.parts()?;
    let (is_new, parts) = (found.is_none(), found.unwrap_or_default());
    let plan = Plan::new(Wishes { region: wanted.region, memory_mb: wanted.memory, disk_gb: wanted.disk }, &parts)?;
    let source = Source::find("x86_64-linux", Settings::open(&local::home()?)?.get("release_feed")?).await?;
    remark(&plan.describe());
    if !secrets.names.is_empty() {
        remark(&format!("It gets these from this shell, as secrets: {}.", secrets.names.join(", ")));
    }
    let is_asked = is_new && !wanted.yes && std::io::stdin().is_terminal();
    ensure!(!is_asked || confirm("Make it?"), "Nothing was made.");

    let make = async {
        if is_new {
            remark(&format!("Making the app {}.", app.name));
            app.create(&wanted.org)?;
        }
        remark("Setting up its volume, addresses and secrets.");
        app.ensure_volume(parts.volume.as_ref(), &plan)?;
        app.ensure_addresses()?;
        app.set_secrets(&secrets)?;
        let (folder, tag) = (tempfile::tempdir()?, image::tag()?);
        let config = std::path::absolute(folder.path().join("fly.toml"))?;
        std::fs::write(&config, plan.fly_toml(&app.name, &app.hostname()?))?;
        remark("Building its image.");
        app.build(source.folder(), &config, &tag)?;
        // Looked at again, since somebody may have woken it meanwhile.
        if parts.machine.is_some()
            && !wanted.now
            && find(&app.name)?.1.machine.is_some_and(|machine| machine.is_started())
        {
            let wait = async { server::wait_for_turns(&connect(&app).await?).await };
            wait.await.context("Its turns could not be waited for. --now goes ahead without that")?;
        }
        remark("Deploying.");
        app.deploy(source.folder(), &config, &tag)?;
        let client = connect(&app).await?;
        if let Some((address, token)) = repository {
            let address = String::from(address);
            let (token, shared) = (Some(token), Some(true));
            let new = NewGitCredential { address: address.clone(), token, username: None, private_key: None, shared };
            client.post::<GitCredential>(&["git-credentials"], &new).await?;
            remark(&project::describe(
                &project::add(&client, &NewProject { location: address, ..Default::default() }).await?,
            ));
        }
        show_link(output, &client).await
    };
    make.await.map_err(|error| anyhow::anyhow!("{error:#}\nRun the same command again to carry on from there."))
}

async fn check_repository(address: &str) -> Result<(Url, String)> {
    let address = repository::parse(address)?;
    let token =
        std::env::var("TOYON_GIT_TOKEN").or_else(|_| output::ask_secret(&format!("A token for {address}: ")))?;
    let token = token.trim().to_owned();
    ensure!(!token.is_empty(), "Landing takes a token for {address}. Put it in TOYON_GIT_TOKEN.");
    repository::check(&address, &token).await?;
    remark(&format!("That token can read and push to {address}."));
    Ok((address, token))
}

/// As its owner. This wakes it.
async fn connect(app: &App) -> Result<Client> {
    let (machine, url) = (app.start()?, format!("https://{}", app.hostname()?));
    let (stranger, started, mut has_said) = (Client::new(&url, String::new())?, Instant::now(), false);
    while let Err(error) = stranger.health().await {
        ensure!(
            started.elapsed() < HEALTH_DEADLINE,
            "{url} does not answer: {}. See `toyon deploy fly logs {}`.",
            error.root_cause(),
            app.name
        );
        if !std::mem::replace(&mut has_said, true) {
            remark(&format!("Waiting for {url} to answer."));
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    let local: LocalServer =
        serde_json::from_str(&app.read_file(&machine, &format!("{}/{}", image::HOME, LocalServer::FILE))?)?;
    Client::new(&url, local.token)
}

async fn show_link(output: Output, client: &Client) -> Result<()> {
    let Link { url } = client.post(&["sign-in-links"], &()).await?;
    output::qr_code(&url)?;
    output.report(&json!({ "url": url }), |_| {
        format!("Scan that, or sign in with this link. It works once:\n\n  {url}\n")
    })
}

async fn status(output: Output, name: &str) -> Result<()> {
    let (app, parts) = find(name)?;
    let (plan, url) = (Plan::new(Wishes::default(), &parts)?, format!("https://{}", app.hostname()?));
    let state = parts.machine.as_ref().map_or("not deployed", |machine| &machine.state);
    let mut text = format!("{url} is {state}.\n{}", plan.describe());
    let mut activity = None;
    if parts.machine.as_ref().is_some_and(|machine| machine.is_started()) {
        let now: Activity = connect(&app).await?.get(&["server", "activity"]).await?;
        text += &format!("\nTurns, checks and landings that are running: {}.", now.working);
        text.extend(now.kept_on_by.iter().map(|reason| format!("\nIt is kept on by {}.", reason.words())));
        activity = Some(now);
    }
    output.report(&json!({ "url": url, "state": state, "machine": plan, "activity": activity }), |_| text)
}

async fn destroy(output: Output, name: &str, yes: bool) -> Result<()> {
    let (app, parts) = find(name)?;
    if parts.machine.is_some() {
        let unknown = |error| format!("It may have unlanded work, which could not be listed: {error:#}");
        remark(&losses(&app).await.unwrap_or_else(unknown));
    }
    ensure!(
        yes || confirm(&format!("Delete {name}, with its volume, chats and keys?")),
        "Nothing was deleted. To go on with no terminal, add --yes."
    );
    app.destroy()?;
    output.report(&json!({ "destroyed": name }), |_| format!("{name} is deleted."))
}

async fn losses(app: &App) -> Result<String> {
    let client = connect(app).await?;
    let unsaved: Vec<String> = client.post(&["server", "checkpoints"], &()).await?;
    let (mut chats, projects): (Vec<Chat>, Vec<Project>) =
        (client.get(&["chats"]).await?, client.get(&["projects"]).await?);
    chats.retain(|chat| chat.changes.files > 0 || unsaved.contains(&chat.id));
    let row =
        |Chat { id, owner, state, changes, title, .. }| [id, owner, word(&state), changes.files.to_string(), title];
    let mut text = match chats.is_empty() {
        true => "It has no unlanded work.".into(),
        false => {
            let rows = table(["CHAT", "OWNER", "STATE", "FILES", "TITLE"], chats.into_iter().map(row));
            format!("This work has not landed, and would be lost:\n{rows}")
        }
    };
    let only_there = projects.iter().filter(|project| project.local);
    text.extend(
        only_there.map(|project| format!("\nThe project {} is kept only there, and would be lost.", project.name)),
    );
    Ok(text)
}
