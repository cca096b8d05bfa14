//! The server on this machine.

pub mod backup;
pub mod doctor;
mod keeper;
pub mod remote;
#[cfg(target_os = "linux")]
pub mod serve;
pub mod uninstall;
pub mod update;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Method;
use serde_json::json;
use toyon_deploy::settings;
use toyon_deploy::systemd::Unit;
use toyon_proto::api::{Activity, Link, LocalServer, Overrides, RestartServer, StopServer};

use self::keeper::Keeper;
use crate::arguments::ServiceCommand;
use crate::client::{self, Client, local};
use crate::output::{Output, remark};

const POLL: Duration = Duration::from_millis(10);
const DEADLINE: Duration = Duration::from_mins(1);

fn require_local() -> Result<()> {
    ensure!(client::url_variable().is_none(), "This command is for the server on this machine. Unset TOYON_URL first.");
    Ok(())
}

pub async fn start(output: Output, overrides: Overrides) -> Result<()> {
    require_local()?;
    // One that `toyon` started would stop itself.
    if let Some(server) = local::running()?.filter(|server| server.overrides.on_demand && !overrides.on_demand) {
        restart_with_its_keys(&server, false)?;
    }
    let server = ensure_running(overrides).await?;
    let link: Link = Client::of(&server)?.post(&["sign-in-links"], &()).await?;
    let report = json!({ "url": server.url, "pid": server.pid, "sign_in_url": link.url });
    output
        .report(&report, |_| format!("Toyon is running. Sign in with this link, which works once:\n\n  {}\n", link.url))
}

pub async fn stop(output: Output) -> Result<()> {
    require_local()?;
    let was_running = shut_down(false).await?.is_some();
    output.report(&json!({ "stopped": was_running }), |_| {
        if was_running { "Stopped." } else { "It was not running." }.into()
    })
}

pub async fn restart(output: Output, new: Overrides) -> Result<()> {
    require_local()?;
    let server = start_again(|old| Overrides {
        port: new.port.or(old.port),
        runtime: new.runtime.or(old.runtime),
        on_demand: new.on_demand,
    });
    let server = server.await?;
    output.report(&json!({ "url": server.url, "pid": server.pid }), |_| "Restarted.".into())
}

pub fn logs(follow: bool) -> Result<()> {
    require_local()?;
    Keeper::find()?.print_log(follow)
}

pub async fn service(output: Output, command: ServiceCommand) -> Result<()> {
    require_local()?;
    ensure!(local::container()?.is_none(), "A service takes Linux with systemd. Use `toyon start` here.");
    local::create_home()?;
    let unit = Unit::for_home(&local::home()?);
    let said = match command {
        ServiceCommand::Install => {
            unit.install(local::program())?;
            start_again(|_| Overrides::default()).await?;
            "systemd runs Toyon now, and whenever this machine starts. `toyon start` prints a sign-in link."
        }
        ServiceCommand::Remove => {
            ensure!(unit.is_installed(), "No unit is installed for this TOYON_HOME.");
            unit.remove()?;
            "Toyon has stopped, and its unit is removed."
        }
    };
    output.report(&json!({ "unit": unit.file, "installed": unit.is_installed() }), |_| said.into())
}

pub async fn ensure_running(overrides: Overrides) -> Result<LocalServer> {
    if let Some(server) = local::running()? {
        return Ok(server);
    }
    let mut launch = Keeper::find()?.launch(&overrides).await?;
    let started = async {
        loop {
            if let Some(server) = local::running()? {
                return Ok(server);
            }
            if let Some(said) = launch.ending()? {
                bail!("{}", last_error(&said));
            }
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::time::timeout(DEADLINE, started).await.context("The server is slow to start. See `toyon logs`")?
}

/// A server in a container sees only the folders that it was started with.
pub async fn show_folder(location: &str) -> Result<()> {
    let Some(container) = local::container()?.filter(|_| location.starts_with('/') && !client::is_remote()) else {
        return Ok(());
    };
    let top = Path::new(location).ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(location.as_ref());
    ensure!(
        top.join(".git").exists() || top.join("HEAD").exists(),
        "{location} is not a git repository. Run `git init` there first."
    );
    // A linked working tree keeps its history in another's folder.
    let link = std::fs::read_to_string(top.join(".git")).unwrap_or_default();
    let history = link.trim().strip_prefix("gitdir: ").and_then(|folder| top.join(folder).canonicalize().ok());
    let history =
        history.and_then(|folder| Some(folder.ancestors().find(|part| part.ends_with(".git"))?.parent()?.to_owned()));
    let mut is_new = false;
    for folder in [Some(top), history.as_deref()].into_iter().flatten() {
        is_new |= container.remember_folder(folder).await?;
    }
    match container.server().filter(|_| is_new) {
        Some(server) => restart_with_its_keys(&server, server.overrides.on_demand),
        None => Ok(()),
    }
}

/// For a restart that nobody asked for, perhaps from a shell that lacks them. It runs the program as it is now.
fn restart_with_its_keys(server: &LocalServer, on_demand: bool) -> Result<()> {
    let environment = match local::container()? {
        Some(container) => container.environment()?,
        None => String::from_utf8_lossy(&std::fs::read(format!("/proc/{}/environ", server.pid))?)
            .split('\0')
            .map(String::from)
            .collect(),
    };
    let variables = environment.iter().filter_map(|entry| entry.split_once('='));
    let mut restart = std::process::Command::new(local::program());
    restart.envs(variables.filter(|(name, _)| settings::is_for_server(name) && std::env::var_os(name).is_none()));
    let restart = restart.args(["restart", "--json"]).args(on_demand.then_some("--on-demand")).output()?;
    ensure!(restart.status.success(), "{}", last_error(&String::from_utf8_lossy(&restart.stderr)));
    Ok(())
}

fn last_error(said: &str) -> &str {
    said.rsplit_once("toyon: ").map_or(said, |(_, reason)| reason).trim()
}

/// As a new process, with this one's environment. Turns carry on.
async fn start_again(change: impl FnOnce(Overrides) -> Overrides) -> Result<LocalServer> {
    let old = shut_down(true).await?.map(|server| server.overrides).unwrap_or_default();
    ensure_running(change(old)).await
}

/// Has a server that is running take up its program and its settings as they are now. It keeps its environment, and
/// whatever runs it.
async fn reload(when_quiet: bool) -> Result<()> {
    let Some(server) = local::running()? else { return Ok(()) };
    let client = Client::of(&server)?;
    if when_quiet {
        wait_for_turns(&client).await?;
    }
    if local::container()?.is_some() {
        // Its image and its ports are fixed, and only the new program can make the new image.
        return restart_with_its_keys(&server, server.overrides.on_demand);
    }
    let request = client.request(Method::POST, &["server", "restart"]).json(&RestartServer { when_quiet });
    let _cut_when_it_stops = client.send(request).await?.bytes().await;
    let back = async {
        loop {
            if let Some(server) = local::running()?
                && Client::of(&server)?.get::<Activity>(&["server", "activity"]).await.is_ok()
            {
                return anyhow::Ok(());
            }
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::time::timeout(DEADLINE, back).await.context("The server has not come back. See `toyon logs`")?
}

pub async fn wait_for_turns(client: &Client) -> Result<()> {
    let mut said = 0;
    loop {
        match client.get::<Activity>(&["server", "activity"]).await?.working {
            0 => return Ok(()),
            working if std::mem::replace(&mut said, working) != working => {
                remark(&format!("Waiting for turns, checks and landings to end: {working} running."));
            }
            _ => {}
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Returns the server that was running.
async fn shut_down(keep_workers: bool) -> Result<Option<LocalServer>> {
    let Some(server) = local::running()? else { return Ok(None) };
    let client = Client::of(&server)?;
    let _until_stopped =
        client.send(client.request(Method::POST, &["server", "stop"]).json(&StopServer { keep_workers })).await?;
    let gone = async {
        while local::is_claimed()? {
            tokio::time::sleep(POLL).await;
        }
        anyhow::Ok(())
    };
    match tokio::time::timeout(DEADLINE, gone).await {
        Ok(gone) => gone.map(|()| Some(server)),
        Err(_) => {
            bail!("The server is still stopping. See `toyon logs`, or end process {}.", server.pid)
        }
    }
}
