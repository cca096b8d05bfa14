//! The server in a container, for a machine that is not Linux. The `docker` command knows where Docker Desktop, OrbStack
//! and Colima keep their engines.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toyon_install::policy;
use toyon_proto::api::{LocalServer, Overrides, Policy, RemoteAccess, Restored};

use crate::image::{self, HOME, Source};
use crate::program::Program;
use crate::settings::{self, Settings, write_privately};

pub const FOLDERS_FILE: &str = "mounts.json";
/// In the engine's own machine.
const SOCKET: &str = "/var/run/docker.sock";
/// Where a published port's connections seem to come from. Nothing else is on its network.
const GATEWAYS: &str = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16";

pub struct Container {
    /// Also its network's and its volume's.
    pub name: String,
    home: PathBuf,
}

fn docker(words: &str) -> Program {
    Program::new(
        &format!("docker {words}"),
        "Toyon's server runs in a container here: install Docker Desktop, OrbStack or Colima.",
    )
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Container {
    /// Nothing where the server runs as a plain process.
    pub fn for_home(home: &Path) -> Option<Self> {
        let name = || format!("toyon-{}", hex::encode(&Sha256::digest(home.as_os_str().as_encoded_bytes())[..4]));
        let is_wanted = !cfg!(target_os = "linux") || variable("TOYON_CONTAINER").is_some_and(|value| value != "0");
        is_wanted.then(|| Self { name: name(), home: home.into() })
    }

    pub fn is_running(&self) -> bool {
        docker("container inspect --format={{.State.Running}}")
            .args([&self.name])
            .text()
            .is_ok_and(|answer| answer == "true")
    }

    /// Nothing until it answers. The file of a server that has ended is not believed.
    pub fn server(&self) -> Option<LocalServer> {
        let script =
            format!("cd {HOME} && ! flock --shared --nonblock {} true && cat {}", LocalServer::LOCK, LocalServer::FILE);
        docker("exec").args([&self.name, "sh", "-c", &script]).json().ok()
    }

    /// Returns whether it is new, and so will be there only from the next start.
    pub async fn remember_folder(&self, folder: &Path) -> Result<bool> {
        let mut folders = self.folders();
        if folders.iter().any(|known| folder.starts_with(known)) {
            return Ok(false);
        }
        // One that cannot be mounted would keep the server from starting.
        let trial =
            docker("run --rm --network=none --entrypoint=true").args(bind(folder, folder)).args([self.image().await?]);
        trial
            .run()
            .with_context(|| format!("Docker cannot see {}. Add it to the folders that it shares", folder.display()))?;
        folders.insert(folder.into());
        write_privately(&self.home.join(FOLDERS_FILE), &serde_json::to_string(&folders)?).map(|()| true)
    }

    /// As `NAME=value`.
    pub fn environment(&self) -> Result<Vec<String>> {
        docker("container inspect").args(["--format={{json .Config.Env}}", &self.name]).json()
    }

    pub fn engine_version(&self) -> Result<String> {
        docker("version --format={{.Server.Version}}").text()
    }

    fn folders(&self) -> BTreeSet<PathBuf> {
        serde_json::from_slice(&std::fs::read(self.home.join(FOLDERS_FILE)).unwrap_or_default()).unwrap_or_default()
    }

    /// In place of any that there is. Workers carry on meanwhile.
    pub async fn start(&self, overrides: &Overrides) -> Result<()> {
        let (image, settings) = (self.image().await?, Settings::open(&self.home)?);
        let port = overrides.port.map_or_else(|| settings.port(), Ok)?;
        let previews = settings.preview_ports(port)?;
        if docker("kill --signal=TERM").args([&self.name]).run().is_ok() {
            self.wait()?;
        }
        let _ = docker("rm").args([&self.name]).run();
        if docker("network inspect").args([&self.name]).run().is_err() {
            docker("network create").args([&self.name]).run()?;
        }

        let mut create = docker("create --init").args(["--name", &self.name, "--network", &self.name]);
        let previews = (!previews.is_empty()).then(|| format!("{}-{}", previews.start, previews.end - 1));
        for ports in [port.to_string()].into_iter().chain(previews) {
            create = create.args(["--publish", &format!("127.0.0.1:{ports}:{ports}")]);
        }
        let socket = variable("DOCKER_HOST").filter(|_| cfg!(target_os = "linux"));
        let socket = socket.as_deref().map_or(SOCKET, |address| address.trim_start_matches("unix://"));
        create = create.args(self.volume()).args(bind(socket.as_ref(), SOCKET.as_ref()));
        // At the same paths, so that a project is named alike inside and outside.
        create =
            create.args(self.folders().iter().filter(|folder| folder.exists()).flat_map(|folder| bind(folder, folder)));
        // By name alone, which takes their values from this process.
        let passed = settings::variables(settings::is_for_server).into_iter().map(|(name, _)| name);
        let own = [format!("TOYON_PORT={port}"), "TOYON_LISTEN=0.0.0.0".into(), format!("TOYON_FRONT_FROM={GATEWAYS}")];
        create = create.args(passed.chain(own).map(|variable| format!("--env={variable}")));
        create.args([&image, "serve", "--runtime=docker"]).args(overrides.on_demand.then_some("--on-demand")).run()?;
        self.copy_settings()?;
        docker("start").args([&self.name]).run()
    }

    /// This machine's files count there too.
    fn copy_settings(&self) -> Result<()> {
        let copy = |from: &Path, to: &str| {
            docker("cp --follow-link").args([from, format!("{}:{to}", self.name).as_ref()]).run()
        };
        for file in ["config.toml", "agents.json"].map(|name| self.home.join(name)).iter().filter(|file| file.exists())
        {
            copy(file, HOME)?;
        }
        let etc = tempfile::tempdir()?;
        // Commits are made in the name that git has here.
        let identity = |key| Program::new("git config --global", "").args([key]).text().unwrap_or_default();
        let [name, email] = ["user.name", "user.email"].map(|key| serde_json::json!(identity(key)));
        std::fs::write(etc.path().join(".gitconfig"), format!("[user]\nname = {name}\nemail = {email}\n"))?;
        copy(&etc.path().join(".gitconfig"), "/root")?;
        if policy::read().managed {
            // It listens on every address of its own network, of which only this machine's loopback is published.
            let inside = Policy { remote: RemoteAccess::Any, ..policy::read().policy };
            let folder = etc.path().join("toyon");
            std::os::unix::fs::DirBuilderExt::mode(&mut std::fs::DirBuilder::new(), 0o755).create(&folder)?;
            write_privately(&folder.join("policy.json"), &serde_json::to_string(&inside)?)?;
            copy(&folder, "/etc")?;
        }
        Ok(())
    }

    /// Builds it if need be.
    async fn image(&self) -> Result<String> {
        let arch = docker("version --format={{.Server.Arch}}").text().context("Start Docker, then try again")?;
        if let Some(named) = variable("TOYON_IMAGE") {
            return Ok(named);
        }
        let name = format!("toyon:{}", image::tag()?);
        if docker("image inspect").args([&name]).run().is_err() {
            eprintln!("Building the server's image, which happens once for each version.");
            let platform = if arch == "arm64" { "aarch64-linux" } else { "x86_64-linux" };
            let source = Source::find(platform, Settings::open(&self.home)?.get("release_feed")?).await?;
            let base = variable("TOYON_IMAGE_BASE").map(|base| format!("--build-arg=BASE={base}"));
            docker("build --network=host")
                .args(base)
                .args(["--tag".as_ref(), name.as_ref(), source.folder()])
                .watch()?;
        }
        Ok(name)
    }

    fn volume(&self) -> [String; 2] {
        ["--mount".into(), format!("type=volume,source={},target={HOME}", self.name)]
    }

    pub fn wait(&self) -> Result<()> {
        docker("wait").args([&self.name]).run()
    }

    pub fn print_log(&self, follow: bool) -> Result<()> {
        docker("logs").args(follow.then_some("--follow")).args([&self.name]).print()
    }

    pub fn last_words(&self) -> Result<String> {
        Program::new("sh -c", "").args([r#"docker logs --tail 20 "$0" 2>&1"#, &self.name]).text()
    }

    pub async fn restore(&self, backup: Stdio) -> Result<Restored> {
        // Wherever its projects' checkouts may be.
        let folders: BTreeSet<_> =
            self.folders().into_iter().chain(std::env::home_dir()).filter(|folder| folder.exists()).collect();
        let run = docker("run --rm --interactive --network=none").args(self.volume());
        let run = run.args(folders.iter().flat_map(|folder| bind(folder, folder))).args([self.image().await?]);
        let restored: Restored = run.args(["--json", "backup", "restore", "-"]).reading(backup).json()?;
        for checkout in &restored.checkouts {
            self.remember_folder(checkout).await?;
        }
        Ok(restored)
    }

    /// All but its volume.
    pub fn remove(&self) -> Result<()> {
        let image = format!("toyon:{}", image::tag()?);
        for (words, name) in [("rm --force", &self.name), ("network rm", &self.name), ("image rm", &image)] {
            // It may never have been made.
            let _ = docker(words).args([name]).run();
        }
        Ok(())
    }
}

/// Docker reads the option as a line of CSV.
fn bind(source: &Path, target: &Path) -> [String; 2] {
    let [source, target] = [source, target].map(|path| path.display().to_string().replace('"', "\"\""));
    ["--mount".into(), format!("type=bind,\"source={source}\",\"target={target}\"")]
}
