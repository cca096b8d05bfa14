//! The server on this machine, in the background.

use std::fs::{self, DirBuilder, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Method;
use serde_json::json;
use toyon_proto::api::{Link, LocalServer, Overrides, StopServer};

use crate::client::{self, Client, local};
use crate::output::Output;

const POLL: Duration = Duration::from_millis(10);
const DEADLINE: Duration = Duration::from_mins(1);
/// A larger log is set aside at the next start.
const MAX_LOG_BYTES: u64 = 10 << 20;

fn log_file() -> Result<PathBuf> {
    Ok(local::home()?.join("server.log"))
}

fn require_local() -> Result<()> {
    ensure!(client::url_variable().is_none(), "This command is for the server on this machine. Unset TOYON_URL first.");
    Ok(())
}

pub async fn start(output: Output, overrides: Overrides) -> Result<()> {
    require_local()?;
    let server = ensure_running(overrides).await?;
    let link: Link = Client::new(&server.url, server.token)?.post(&["sign-in-links"], &()).await?;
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
    let old = shut_down(true).await?.map(|server| server.overrides).unwrap_or_default();
    let server =
        ensure_running(Overrides { port: new.port.or(old.port), runtime: new.runtime.or(old.runtime) }).await?;
    output.report(&json!({ "url": server.url, "pid": server.pid }), |_| "Restarted.".into())
}

pub async fn ensure_running(overrides: Overrides) -> Result<LocalServer> {
    if let Some(server) = local::running()? {
        return Ok(server);
    }
    let home = local::home()?;
    let advice = || format!("Cannot use {}. Set TOYON_HOME to a folder of your own", home.display());
    DirBuilder::new().recursive(true).mode(0o700).create(&home).with_context(advice)?;
    if log_file()?.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        fs::rename(log_file()?, log_file()?.with_extension("log.old"))?;
    }
    let mut log = File::options().create(true).read(true).append(true).open(log_file()?).with_context(advice)?;
    let log_start = log.metadata()?.len();

    let mut command = Command::new(std::env::current_exe()?);
    command.arg("serve").env("TOYON_HOME", &home).current_dir("/").process_group(0);
    command.args(overrides.port.map(|port| format!("--port={port}")));
    command.args(overrides.runtime.map(|runtime| format!("--runtime={runtime}")));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn()?;
    let started = async {
        loop {
            if let Some(server) = local::running()? {
                return Ok(server);
            }
            // If another command's server won the race, that one will do.
            if child.try_wait()?.is_some() && !local::is_claimed()? {
                let mut said = String::new();
                log.seek(SeekFrom::Start(log_start))?;
                log.read_to_string(&mut said)?;
                bail!("{}", said.rsplit_once("toyon: ").map_or(said.as_str(), |(_, reason)| reason).trim());
            }
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::time::timeout(DEADLINE, started).await.context("The server is slow to start. See `toyon logs`")?
}

/// Returns the server that was running.
async fn shut_down(keep_workers: bool) -> Result<Option<LocalServer>> {
    let Some(server) = local::running()? else { return Ok(None) };
    let client = Client::new(&server.url, server.token.clone())?;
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

pub async fn logs(follow: bool) -> Result<()> {
    require_local()?;
    let mut log = File::open(log_file()?)
        .ok()
        .context("There is no log yet. `toyon start` keeps one; `toyon serve` prints its own.")?;
    loop {
        std::io::copy(&mut log, &mut std::io::stdout())?;
        if !follow {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
