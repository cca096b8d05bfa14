//! Memory, CPU and process limits, for a server that may make cgroups.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use crate::config;
use crate::runtime::Mount;

const ROOT: &str = "/sys/fs/cgroup";
const CPU_PERIOD_MICROSECONDS: f64 = 100_000.0;

/// One folder under cgroup v2; one for each controller under v1.
#[derive(Default, Serialize, Deserialize)]
pub struct Cgroups(Vec<PathBuf>);

impl Cgroups {
    pub fn create(id: &str, limits: &config::Worker) -> Result<Self> {
        let mut cgroups = Self::default();
        cgroups.fill(id, limits).inspect_err(|_| _ = cgroups.remove()).context("setting the worker's limits")?;
        Ok(cgroups)
    }

    fn fill(&mut self, id: &str, limits: &config::Worker) -> Result<()> {
        let memory = (u64::from(limits.memory_mb) << 20).to_string();
        let quota = ((limits.cpus * CPU_PERIOD_MICROSECONDS) as u64).to_string();
        let processes = limits.processes.to_string();
        let root = Path::new(ROOT);
        if root.join("cgroup.controllers").exists() {
            // A v2 cgroup that has processes cannot hand controllers down, so these are not under the server's own.
            let parent = root.join("toyon");
            fs::create_dir_all(&parent)?;
            for folder in [root, &parent] {
                fs::write(folder.join("cgroup.subtree_control"), "+memory +cpu +pids")?;
            }
            return self
                .add(parent.join(id), &[("memory.max", &memory), ("cpu.max", &quota), ("pids.max", &processes)]);
        }
        let own = procfs::process::Process::myself()?.cgroups()?.0;
        for (controller, file, value) in [
            ("memory", "memory.limit_in_bytes", &memory),
            ("cpu", "cpu.cfs_quota_us", &quota),
            ("pids", "pids.max", &processes),
        ] {
            let parent = own.iter().find(|cgroup| cgroup.controllers.iter().any(|name| name == controller));
            let parent =
                parent.with_context(|| format!("no {controller} controller"))?.pathname.trim_start_matches('/');
            self.add(root.join(controller).join(parent).join(format!("toyon-{id}")), &[(file, value)])?;
        }
        Ok(())
    }

    fn add(&mut self, folder: PathBuf, limits: &[(&str, &String)]) -> Result<()> {
        fs::create_dir(&folder)?;
        self.0.push(folder.clone());
        Ok(limits.iter().try_for_each(|(file, value)| fs::write(folder.join(file), value))?)
    }

    /// A process joins by writing `0` to each.
    pub fn open(&self) -> io::Result<Vec<File>> {
        self.0.iter().map(|folder| File::options().write(true).open(folder.join("cgroup.procs"))).collect()
    }

    /// Where a container would find its memory's limit and counters.
    pub fn view(&self) -> Option<Mount> {
        let is_unified = self.0.len() == 1;
        self.0
            .first()
            .map(|memory| Mount::read_only(memory, Path::new(ROOT).join(if is_unified { "" } else { "memory" })))
    }

    pub fn kill(&self) {
        let members = self.0.iter().filter_map(|folder| fs::read_to_string(folder.join("cgroup.procs")).ok());
        for pid in members.collect::<String>().lines().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)) {
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    /// Returns false while a process is still inside.
    pub fn remove(&self) -> bool {
        let busy =
            |folder: &&PathBuf| fs::remove_dir(folder).is_err_and(|error| error.kind() == ErrorKind::ResourceBusy);
        self.0.iter().filter(busy).count() == 0
    }
}
