//! Containers made of namespaces and the host's own `/usr`, for a machine with no engine.

mod arguments;
mod cgroup;
mod launch;
mod usage;

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use async_trait::async_trait;
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use toyon_proto::text::Tail;

use self::cgroup::Cgroups;
use super::{Account, Mount, Progress, Runtime, Spec, Usage, write_etc};
use crate::config;

pub struct Bubblewrap {
    program: PathBuf,
    settings: config::Worker,
    account: Account,
    etc: Vec<Mount>,
    /// Holds `<id>.log`, `<id>.cgroups` and `<id>.json` for each container.
    folder: PathBuf,
    can_limit: bool,
}

/// How a later server finds a container again. Process ids are reused, hence the boot and start time.
#[derive(Serialize, Deserialize)]
struct Record {
    pid: i32,
    started: u64,
    boot: String,
}

impl Bubblewrap {
    /// Fails unless a sandbox really starts.
    pub async fn probe(settings: &config::Worker, folder: &Path) -> Result<Self> {
        let program = which::which("bwrap").map_err(|_| anyhow!("bubblewrap is not installed"))?;
        let account = Account::for_workers(settings);
        let mut etc = account.write_names(&folder.join("etc"))?;
        etc.extend(write_etc(
            &folder.join("etc"),
            &[("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")],
        )?);
        let can_limit = Cgroups::create(&crate::ids::new_id(), settings).is_ok_and(|cgroups| cgroups.remove());
        let runtime = Self { program, settings: settings.clone(), account, etc, folder: folder.into(), can_limit };

        let trial = Spec { command: vec!["true".into()], ..Spec::default() };
        let trial = async { anyhow::Ok(runtime.command(&trial, &Cgroups::default())?.output().await?) };
        let output = trial.await.map_err(|error| anyhow!("bubblewrap cannot start ({error:#})"))?;
        ensure!(
            output.status.success(),
            "bubblewrap cannot start ({})",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(runtime)
    }

    fn file(&self, id: &str, extension: &str) -> PathBuf {
        self.folder.join(id).with_extension(extension)
    }

    fn record(&self, id: &str) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.file(id, "json")).ok()?).ok()
    }
}

impl Record {
    fn is_running(&self) -> bool {
        let stat = Process::new(self.pid).and_then(|process| process.stat());
        stat.is_ok_and(|stat| stat.starttime == self.started && stat.state != 'Z')
            && procfs::sys::kernel::random::boot_id().is_ok_and(|boot| boot == self.boot)
    }

    /// bwrap's child is the sandbox's process 1, whose end takes all the others with it. bwrap waits for that.
    fn kill_sandbox(&self) {
        let processes = procfs::process::all_processes().into_iter().flatten().flatten();
        for stat in processes.filter_map(|process| process.stat().ok()).filter(|stat| stat.ppid == self.pid) {
            let _ = Pid::from_raw(stat.pid).map(|pid| kill_process(pid, Signal::KILL));
        }
    }
}

#[async_trait]
impl Runtime for Bubblewrap {
    fn name(&self) -> &'static str {
        "bubblewrap"
    }

    fn has_images(&self) -> bool {
        false
    }

    fn can_limit(&self) -> bool {
        self.can_limit
    }

    async fn image_id(&self, _: Option<&str>, _: &Progress) -> Result<String> {
        Ok(format!("{:?} {:?}", fs::read_to_string("/etc/os-release").unwrap_or_default(), self.settings.toolchains))
    }

    async fn start(&self, spec: &Spec, _: &Progress) -> Result<()> {
        // First, because it is what lists the container, and so gets all the rest removed.
        let log = File::create(self.file(&spec.id, "log"))?;
        let cgroups = if self.can_limit { Cgroups::create(&spec.id, &self.settings)? } else { Cgroups::default() };
        fs::write(self.file(&spec.id, "cgroups"), serde_json::to_vec(&cgroups)?)?;
        let spawned = self
            .command(spec, &cgroups)
            .and_then(|mut command| Ok(command.stdout(Stdio::null()).stderr(log).spawn()?));
        let mut child = spawned.context("bubblewrap could not start")?;
        let pid = child.id().expect("not yet waited for") as i32;
        let boot = procfs::sys::kernel::random::boot_id()?;
        let record = Record { pid, started: Process::new(pid)?.stat()?.starttime, boot };
        fs::write(self.file(&spec.id, "json"), serde_json::to_vec(&record)?)?;
        tokio::spawn(async move { child.wait().await });
        Ok(())
    }

    async fn list(&self) -> Result<Vec<String>> {
        let names = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.file_name());
        Ok(names.filter_map(|name| Some(name.to_str()?.strip_suffix(".log")?.to_owned())).collect())
    }

    async fn ending(&self, id: &str) -> Result<Option<String>> {
        if self.record(id).is_some_and(|record| record.is_running()) {
            return Ok(None);
        }
        let mut tail = Tail::default();
        if let Ok(log) = File::open(self.file(id, "log")) {
            let mut start = [0; 4096];
            let read = std::os::unix::fs::FileExt::read_at(&log, &mut start, 0)?;
            tail.push(&start[..read]);
        }
        Ok(Some(format!("Its sandbox ended.\n{}", tail.text()).trim().into()))
    }

    async fn usage(&self) -> Result<HashMap<String, Usage>> {
        let running = |id: String| Some((self.record(&id).filter(Record::is_running)?.pid, id));
        let roots = self.list().await?.into_iter().filter_map(running).collect();
        Ok(tokio::task::spawn_blocking(|| usage::of_trees(roots)).await??)
    }

    async fn remove(&self, id: &str) -> Result<()> {
        let record = self.record(id);
        let cgroups = fs::read(self.file(id, "cgroups")).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let cgroups: Cgroups = cgroups.unwrap_or_default();
        let gone = async {
            loop {
                match record.as_ref().filter(|record| record.is_running()) {
                    Some(record) => record.kill_sandbox(),
                    None if cgroups.remove() => return,
                    // The server died before it could record this one. Without cgroups, it ends when its token is refused.
                    None => cgroups.kill(),
                }
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), gone).await.context("the sandbox does not end")?;
        for extension in ["json", "cgroups", "log"] {
            let _ = fs::remove_file(self.file(id, extension));
        }
        Ok(())
    }
}
