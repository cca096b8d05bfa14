//! Containers on a Docker or Podman engine on this machine.

mod image;
mod paths;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use async_trait::async_trait;
use bollard::errors::Error::DockerResponseServerError;
use bollard::models::{
    ContainerCreateBody, HealthConfig, HostConfig, MountType, MountVolumeOptions, MountVolumeOptionsDriverConfig,
};
use bollard::query_parameters::{
    CreateContainerOptionsBuilder, ListContainersOptionsBuilder, LogsOptionsBuilder, RemoveContainerOptionsBuilder,
    StatsOptionsBuilder,
};
use futures::StreamExt;
use toyon_proto::text::Tail;

use self::paths::EnginePaths;
use super::{Account, Mount, Progress, Runtime, Spec, Usage};
use crate::config;
use crate::locks::Locks;

const SERVER_LABEL: &str = "toyon.server";
const WORKER_LABEL: &str = "toyon.worker";

pub struct Docker {
    engine: bollard::Docker,
    settings: config::Worker,
    server_id: String,
    account: Account,
    names: Vec<Mount>,
    paths: EnginePaths,
    can_limit: bool,
    image_locks: Locks,
}

impl Docker {
    /// `address` is as in `DOCKER_HOST`. Without it, the usual sockets are tried.
    pub async fn connect(
        address: Option<&str>,
        settings: &config::Worker,
        folder: &Path,
        server_id: &str,
    ) -> Result<Self> {
        let engine = match address {
            Some(address) if address.starts_with("unix://") => bollard::Docker::connect_with_host(address),
            Some(address) => {
                bail!("The Docker engine at {address} is not on a Unix socket, so it cannot mount this machine's files")
            }
            None => bollard::Docker::connect_with_unix_defaults()
                .or_else(|_| bollard::Docker::connect_with_podman_defaults()),
        };
        let answer = async {
            let engine = engine?.negotiate_version().await?;
            anyhow::Ok((engine.info().await?, engine))
        };
        let answer =
            tokio::time::timeout(Duration::from_secs(10), answer).await.unwrap_or_else(|late| Err(late.into()));
        let (info, engine) = answer.map_err(|error| anyhow!("No Docker engine answers ({})", error.root_cause()))?;
        // In a rootless engine, uid 0 is the unprivileged user who runs it, and any other uid is a stranger.
        let rootless = info.security_options.iter().flatten().any(|option| option.contains("rootless"));
        let account = if rootless { Account { uid: 0, gid: 0 } } else { Account::for_workers(settings) };
        let names = account.write_names(folder)?;
        Ok(Self {
            paths: EnginePaths::find(&engine).await,
            can_limit: [info.memory_limit, info.cpu_cfs_quota, info.pids_limit] == [Some(true); 3],
            engine,
            settings: settings.clone(),
            server_id: server_id.into(),
            account,
            names,
            image_locks: Locks::default(),
        })
    }

    fn container(&self, id: &str) -> String {
        format!("toyon-{}-{id}", self.server_id)
    }

    fn host_config(&self, spec: &Spec) -> HostConfig {
        let memory = i64::from(self.settings.memory_mb) << 20;
        HostConfig {
            mounts: Some(
                spec.mounts
                    .iter()
                    .chain(&self.names)
                    .map(|mount| describe_mount(&self.paths.of_mount(mount)))
                    .collect(),
            ),
            network_mode: Some("none".into()),
            cap_drop: Some(vec!["ALL".into()]),
            security_opt: Some(vec!["no-new-privileges".into()]),
            // Reaps orphans.
            init: Some(true),
            memory: Some(memory),
            memory_swap: Some(memory),
            nano_cpus: Some((self.settings.cpus * 1e9) as i64),
            pids_limit: Some(self.settings.processes.into()),
            ..Default::default()
        }
    }
}

fn describe_mount(mount: &Mount) -> bollard::models::Mount {
    let target = Some(mount.target.display().to_string());
    let Some(overlay) = &mount.overlay else {
        let (source, read_only) = (Some(mount.source.display().to_string()), Some(!mount.writable));
        return bollard::models::Mount { typ: Some(MountType::BIND), source, target, read_only, ..Default::default() };
    };
    // A volume with no name goes when its container does. Its layers stay.
    let options = [("type", "overlay".into()), ("device", "overlay".into()), ("o", overlay.options(&mount.source))];
    let options = Some(options.map(|(name, value)| (name.to_owned(), value)).into());
    let driver_config = Some(MountVolumeOptionsDriverConfig { name: Some("local".into()), options });
    let volume_options = Some(MountVolumeOptions { no_copy: Some(true), driver_config, ..Default::default() });
    bollard::models::Mount { typ: Some(MountType::VOLUME), target, volume_options, ..Default::default() }
}

#[async_trait]
impl Runtime for Docker {
    fn name(&self) -> &'static str {
        "docker"
    }

    fn has_images(&self) -> bool {
        true
    }

    fn can_limit(&self) -> bool {
        self.can_limit
    }

    async fn image_id(&self, image: Option<&str>, progress: &Progress) -> Result<String> {
        self.image(image, progress).await
    }

    async fn start(&self, spec: &Spec, progress: &Progress) -> Result<()> {
        let labels = [(SERVER_LABEL.into(), self.server_id.clone()), (WORKER_LABEL.into(), spec.id.clone())];
        let body = ContainerCreateBody {
            image: Some(self.image(spec.image.as_deref(), progress).await?),
            entrypoint: Some(spec.command.clone()),
            env: Some(spec.env.iter().map(|(name, value)| format!("{name}={value}")).collect()),
            user: Some(format!("{}:{}", self.account.uid, self.account.gid)),
            // It still gets a loopback of its own. Even for mode `none`, the engine's networking doubles a start.
            network_disabled: Some(true),
            hostname: Some("localhost".into()),
            working_dir: Some("/".into()),
            labels: Some(labels.into()),
            healthcheck: Some(HealthConfig { test: Some(vec!["NONE".into()]), ..Default::default() }),
            host_config: Some(self.host_config(spec)),
            ..Default::default()
        };
        let name = self.container(&spec.id);
        let options = CreateContainerOptionsBuilder::new().name(&name).build();
        self.engine.create_container(Some(options), body).await.context("Docker could not create the container")?;
        self.engine.start_container(&name, None).await.map(drop).context("Docker could not start the container")
    }

    async fn list(&self) -> Result<Vec<String>> {
        let filters = HashMap::from([("label", vec![format!("{SERVER_LABEL}={}", self.server_id)])]);
        let options = ListContainersOptionsBuilder::new().all(true).filters(&filters).build();
        let containers = self.engine.list_containers(Some(options)).await?;
        Ok(containers.into_iter().filter_map(|container| container.labels?.remove(WORKER_LABEL)).collect())
    }

    async fn ending(&self, id: &str) -> Result<Option<String>> {
        let name = self.container(id);
        let state = match self.engine.inspect_container(&name, None).await {
            Err(DockerResponseServerError { status_code: 404, .. }) => {
                return Ok(Some("Its container is gone.".into()));
            }
            inspected => inspected?.state.unwrap_or_default(),
        };
        if state.running == Some(true) {
            return Ok(None);
        }
        let mut tail = Tail::default();
        let mut logs =
            self.engine.logs(&name, Some(LogsOptionsBuilder::new().stdout(true).stderr(true).tail("20").build()));
        while let Some(Ok(output)) = logs.next().await {
            tail.push(output.as_ref());
        }
        let cause = match state.oom_killed {
            Some(true) => "It ran out of memory; see worker.memory_mb in config.toml.".into(),
            _ => format!("Its container exited with status {}.", state.exit_code.unwrap_or_default()),
        };
        Ok(Some(format!("{cause}\n{}", tail.text()).trim().into()))
    }

    async fn usage(&self) -> Result<HashMap<String, Usage>> {
        let read = async |id: String| {
            let options = StatsOptionsBuilder::new().stream(false).one_shot(true).build();
            let stats = self.engine.stats(&self.container(&id), Some(options)).next().await?.ok()?;
            let memory = stats.memory_stats?;
            let kinds = memory.stats.unwrap_or_default();
            // The first are the names under cgroup v1.
            let caches = [["total_inactive_file", "inactive_file"], ["total_active_file", "active_file"]];
            let cached: u64 = caches.iter().filter_map(|names| names.iter().find_map(|name| kinds.get(*name))).sum();
            let cpu = Duration::from_nanos(stats.cpu_stats?.cpu_usage?.total_usage?);
            Some((id, Usage { memory_mb: memory.usage?.saturating_sub(cached) >> 20, cpu }))
        };
        Ok(futures::future::join_all(self.list().await?.into_iter().map(read)).await.into_iter().flatten().collect())
    }

    async fn remove(&self, id: &str) -> Result<()> {
        let options = RemoveContainerOptionsBuilder::new().force(true).v(true).build();
        // The engine answers 409 while an earlier removal is still under way.
        for _ in 0..200 {
            match self.engine.remove_container(&self.container(id), Some(options.clone())).await {
                Ok(()) | Err(DockerResponseServerError { status_code: 404, .. }) => return Ok(()),
                Err(DockerResponseServerError { status_code: 409, .. }) => {
                    tokio::time::sleep(Duration::from_millis(100)).await
                }
                Err(error) => return Err(error).context("Docker could not remove the container"),
            }
        }
        bail!("Docker is still removing the container")
    }
}
