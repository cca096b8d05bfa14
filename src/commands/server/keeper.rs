//! What runs the server in the background, and has its log.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use toyon_deploy::container::Container;
use toyon_deploy::systemd::Unit;
use toyon_proto::api::Overrides;

use crate::client::local;

pub const LOG_FILES: [&str; 2] = ["server.log", "server.log.old"];
/// A larger log is set aside at the next start.
const MAX_LOG_BYTES: u64 = 10 << 20;

pub enum Keeper {
    Nobody,
    Systemd(Unit),
    Docker(Container),
}

/// A server that is starting.
pub enum Launch {
    /// With its log, from where it began to write.
    Process(Child, File),
    Systemd(Unit),
    Docker(Container),
}

fn log_file() -> Result<PathBuf> {
    Ok(local::home()?.join(LOG_FILES[0]))
}

impl Keeper {
    pub fn find() -> Result<Self> {
        let unit = Some(Unit::for_home(&local::home()?)).filter(Unit::is_installed);
        Ok(local::container()?.map(Self::Docker).or(unit.map(Self::Systemd)).unwrap_or(Self::Nobody))
    }

    pub async fn launch(self, overrides: &Overrides) -> Result<Launch> {
        local::create_home()?;
        match self {
            Self::Nobody => spawn(overrides),
            Self::Systemd(unit) => unit.restart().map(|()| Launch::Systemd(unit)),
            Self::Docker(container) => container.start(overrides).await.map(|()| Launch::Docker(container)),
        }
    }

    pub fn print_log(&self, follow: bool) -> Result<()> {
        let mut log = match self {
            Self::Systemd(unit) => return unit.print_log(follow),
            Self::Docker(container) => return container.print_log(follow),
            Self::Nobody => File::open(log_file()?)
                .ok()
                .context("There is no log yet. `toyon start` keeps one; `toyon serve` prints its own.")?,
        };
        loop {
            std::io::copy(&mut log, &mut std::io::stdout())?;
            if !follow {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

fn spawn(overrides: &Overrides) -> Result<Launch> {
    if log_file()?.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        fs::rename(log_file()?, log_file()?.with_file_name(LOG_FILES[1]))?;
    }
    let log = File::options().create(true).append(true).open(log_file()?).with_context(local::home_advice)?;
    let mut written = File::open(log_file()?)?;
    written.seek(SeekFrom::End(0))?;

    let mut command = Command::new(local::program());
    command.arg("serve").env("TOYON_HOME", local::home()?).current_dir("/").process_group(0);
    command.args(overrides.port.map(|port| format!("--port={port}")));
    command.args(overrides.runtime.as_ref().map(|runtime| format!("--runtime={runtime}")));
    command.args(overrides.on_demand.then_some("--on-demand"));
    Ok(Launch::Process(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn()?, written))
}

impl Launch {
    /// Its last words, once it has ended.
    pub fn ending(&mut self) -> Result<Option<String>> {
        match self {
            Self::Process(child, log) => {
                // If another command's server won the race, that one will do.
                let has_failed = child.try_wait()?.is_some() && !local::is_claimed()?;
                Ok(has_failed.then(|| std::io::read_to_string(log)).transpose()?)
            }
            Self::Systemd(unit) => (!unit.is_active()).then(|| unit.last_words()).transpose(),
            Self::Docker(container) => (!container.is_running()).then(|| container.last_words()).transpose(),
        }
    }
}
