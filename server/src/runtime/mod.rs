//! What starts and stops containers. A runtime knows nothing of chats.

mod bubblewrap;
mod docker;
mod toolbox;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use async_trait::async_trait;
use rustix::process::{getegid, geteuid};
use tokio::sync::watch;
use toyon_proto::layout;

pub use self::bubblewrap::Bubblewrap;
pub use self::docker::Docker;
pub use self::toolbox::Toolbox;
use crate::config::Config;

/// A container has no root, no capabilities, no network but its own loopback, and no files of the host but its
/// mounts. It outlives the server that started it.
#[async_trait]
pub trait Runtime: Send + Sync {
    fn name(&self) -> &'static str;

    /// Whether `Spec::image` counts.
    fn has_images(&self) -> bool;

    /// Whether it holds containers to their memory, CPU and processes.
    fn can_limit(&self) -> bool;

    /// Gets the image if need be. The answer changes when the image does.
    async fn image_id(&self, image: Option<&str>, progress: &Progress) -> Result<String>;

    async fn start(&self, spec: &Spec, progress: &Progress) -> Result<()>;

    /// The ids of this server's containers, whether they run or have ended.
    async fn list(&self) -> Result<Vec<String>>;

    /// What is known of how it ended. `None` while it runs.
    async fn ending(&self, id: &str) -> Result<Option<String>>;

    /// Returns once none of its processes is left. Removing what is not there is fine.
    async fn remove(&self, id: &str) -> Result<()>;

    /// Of each container that runs, by id.
    async fn usage(&self) -> Result<HashMap<String, Usage>>;
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Without caches of files that the kernel can drop.
    pub memory_mb: u64,
    /// Since it started.
    pub cpu: Duration,
}

#[derive(Default)]
pub struct Spec {
    pub id: String,
    /// The default image if absent.
    pub image: Option<String>,
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    /// Folders that go before the host's programs on `PATH`, where those are what a container has.
    pub host_path: Vec<String>,
}

#[derive(Clone)]
pub struct Mount {
    pub source: PathBuf,
    pub target: PathBuf,
    pub writable: bool,
    /// Makes `source` the upper layer of an overlay.
    pub overlay: Option<Overlay>,
}

#[derive(Clone)]
pub struct Overlay {
    /// It must not change while it is mounted.
    pub lower: PathBuf,
    /// An empty folder beside the upper layer, for the kernel.
    pub work: PathBuf,
}

impl Overlay {
    /// `redirect_dir` lets a folder of the lower layer be renamed. Without `index`, an upper layer can be mounted
    /// again while its last mount is still being taken down.
    fn options(&self, upper: &Path) -> String {
        let [lower, upper, work] = [&self.lower, upper, &self.work].map(Path::display);
        format!("lowerdir={lower},upperdir={upper},workdir={work},redirect_dir=on,index=off,metacopy=off")
    }
}

impl Mount {
    pub fn read_only(source: impl Into<PathBuf>, target: impl Into<PathBuf>) -> Self {
        Self { source: source.into(), target: target.into(), writable: false, overlay: None }
    }

    pub fn writable(source: impl Into<PathBuf>, target: impl Into<PathBuf>) -> Self {
        Self { writable: true, ..Self::read_only(source, target) }
    }
}

/// The latest word on a slow step.
#[derive(Clone, Default)]
pub struct Progress(watch::Sender<String>);

impl Progress {
    pub fn say(&self, text: impl Into<String>) {
        let text = text.into();
        if *self.0.borrow() != text {
            self.0.send_replace(text);
        }
    }

    pub fn listen(&self) -> watch::Receiver<String> {
        self.0.subscribe()
    }
}

/// Who owns a worker's files on the host. Never root, and always somebody whose files the server can remove.
#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
}

impl Account {
    pub fn for_workers(settings: &crate::config::Worker) -> Self {
        match geteuid().is_root() {
            true => Self { uid: settings.uid.get(), gid: settings.uid.get() },
            false => Self { uid: geteuid().as_raw(), gid: getegid().as_raw() },
        }
    }

    /// Makes a folder that a worker can write.
    pub fn create_folder(self, folder: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        std::os::unix::fs::chown(folder, Some(self.uid), Some(self.gid))
    }

    /// Writes `passwd`, `group` and `hosts` into `folder`: many tools fail for a user or a loopback with no name.
    fn write_names(self, folder: &Path) -> Result<Vec<Mount>> {
        let Self { uid, gid } = self;
        let passwd = format!("toyon:x:{uid}:{gid}::{}:/bin/bash\nroot:x:0:0::/root:/bin/sh\n", layout::HOME);
        let group = format!("toyon:x:{gid}:\nroot:x:0:\n");
        write_etc(folder, &[("passwd", &passwd), ("group", &group), ("hosts", "127.0.0.1 localhost\n::1 localhost\n")])
    }
}

fn write_etc(folder: &Path, files: &[(&str, &str)]) -> Result<Vec<Mount>> {
    std::fs::create_dir_all(folder)?;
    let write = |(name, text): &(&str, &str)| {
        std::fs::write(folder.join(name), text)?;
        Ok(Mount::read_only(folder.join(name), Path::new("/etc").join(name)))
    };
    files.iter().map(write).collect()
}

pub const DOCKER_ADVICE: &str =
    "start Docker or Podman (DOCKER_HOST names its socket), and join the group that may use it";

pub fn bubblewrap_advice() -> String {
    let restriction = std::fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    match which::which("bwrap") {
        // As Ubuntu has it since 24.04.
        Ok(program) if restriction.is_ok_and(|value| value.trim() == "1") => format!(
            "have AppArmor allow bubblewrap user namespaces: `echo 'abi <abi/4.0>, profile bwrap {} flags=(unconfined) \
             {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`",
            program.display()
        ),
        _ => "install bubblewrap 0.8 or later (`apt install bubblewrap`) and allow it user namespaces".into(),
    }
}

pub async fn docker(config: &Config, folder: &Path, server_id: &str) -> Result<Box<dyn Runtime>> {
    let engine = std::env::var("DOCKER_HOST").ok();
    Ok(Box::new(Docker::connect(engine.as_deref(), &config.worker, &folder.join("docker"), server_id).await?))
}

pub async fn bubblewrap(config: &Config, folder: &Path) -> Result<Box<dyn Runtime>> {
    Ok(Box::new(Bubblewrap::probe(&config.worker, &folder.join("bubblewrap")).await?))
}

/// The runtime that the settings name, or else the first that works. `folder` is for its own files.
pub async fn connect(config: &Config, folder: &Path, server_id: &str) -> Result<Box<dyn Runtime>> {
    let (docker, bubblewrap) = (docker(config, folder, server_id), bubblewrap(config, folder));
    let runtime = match config.runtime.as_deref() {
        Some("docker") => docker.await.map_err(|error| anyhow!("{error}. To go on, {DOCKER_ADVICE}."))?,
        Some("bubblewrap") => {
            bubblewrap.await.map_err(|error| anyhow!("{error}. To go on, {}.", bubblewrap_advice()))?
        }
        Some(other) => bail!("There is no runtime \"{other}\". Choose docker or bubblewrap."),
        None => match docker.await {
            Ok(runtime) => runtime,
            Err(no_engine) => bubblewrap.await.map_err(|no_sandbox| {
                anyhow!(
                    "Chats need a container to run in, and there is none.\n  {no_engine}.\n  {no_sandbox}.\n\
                     Either {DOCKER_ADVICE}, or {}.",
                    bubblewrap_advice()
                )
            })?,
        },
    };
    if !runtime.can_limit() {
        tracing::warn!("workers have no memory, CPU or process limits here. See `toyon doctor`");
    }
    Ok(runtime)
}
