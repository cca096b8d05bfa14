use std::time::Duration;

use anyhow::{Context, Result, ensure};
use toyon_proto::agents::Package;
use toyon_proto::layout;
use toyon_proto::text::major_version;

use super::Agent;
use crate::app::App;
use crate::budget::{self, Claimant};
use crate::ids::digest;
use crate::runtime::Progress;
use crate::workers::Job;

const LIMIT: Duration = Duration::from_mins(15);
const NODE_VERSION: &str = "v24.16.0";
/// As node-gyp and nvm have it.
const MIRROR_VARIABLE: &str = "NODEJS_ORG_MIRROR";

fn name(package: &Package) -> &str {
    package.names.get(std::env::consts::ARCH).or(package.names.get("any")).map_or("", String::as_str)
}

pub fn folder(package: &Package) -> String {
    format!("{}-{}", name(package).trim_start_matches('@').replace('/', "-"), package.version)
}

pub fn program(package: &Package) -> String {
    format!("{}/{}/node_modules/{}/{}", layout::AGENTS, folder(package), name(package), package.program)
}

fn node_folder() -> String {
    format!("node-{NODE_VERSION}-linux-{}", std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}

/// It is there only if the server's own was too old.
pub fn spare_node() -> String {
    format!("{}/{}/bin/node", layout::AGENTS, node_folder())
}

/// Node's official build, checked against its published sum.
async fn install_node(app: &App) -> Result<()> {
    let _only_one = app.locks.lock("install", "node").await;
    let folder = node_folder();
    if app.home.agents().join(&folder).exists() {
        return Ok(());
    }
    let mirror = std::env::var(MIRROR_VARIABLE).unwrap_or_else(|_| "https://nodejs.org/dist".into());
    let client = reqwest::Client::builder().connect_timeout(Duration::from_secs(10)).timeout(LIMIT).build()?;
    let get = async |file: &str| {
        client
            .get(format!("{}/{NODE_VERSION}/{file}", mirror.trim_end_matches('/')))
            .send()
            .await?
            .error_for_status()?
            .bytes()
            .await
    };
    let file = format!("{folder}.tar.gz");
    let (sums, archive) = tokio::try_join!(get("SHASUMS256.txt"), get(&file))?;
    ensure!(
        String::from_utf8_lossy(&sums).lines().any(|line| line == format!("{}  {file}", digest(&archive))),
        "its checksum is wrong"
    );
    let (draft, agents) = (tempfile::tempdir_in(app.home.root())?, app.home.agents());
    let unpack = move || {
        tar::Archive::new(flate2::read::GzDecoder::new(&*archive)).unpack(&draft)?;
        std::fs::rename(draft.path().join(&folder), agents.join(folder))
    };
    Ok(tokio::task::spawn_blocking(unpack).await??)
}

/// Every chat shares the install, so it is made in a worker that has seen no project. Returns a notice, if it has one.
pub async fn install(app: &App, agent: &Agent, progress: &Progress) -> Result<Option<String>> {
    let Some(package) = &agent.about.package else { return Ok(None) };
    let step = format!("Installing {}, which happens once", agent.name);
    progress.say(&step);
    let _only_one = app.locks.lock("install", &folder(package)).await;
    if agent.is_installed(app) {
        return Ok(None);
    }
    let mut notice = None;
    // Even a program that is no script takes npm to install.
    if major_version(&app.toolbox().await?.node_version) < Some(package.node) {
        progress.say(format!("Downloading Node {NODE_VERSION} for {}", agent.name));
        notice = install_node(app).await.err().map(|error| {
            format!("{} asks for a newer Node than the server has, and none could be downloaded ({}). It runs on the newest in the container.", agent.name, error.root_cause())
        });
    }
    let job = Job::start(app, None, budget::admit(app, Claimant::Urgent, progress).await, progress).await?;
    let wanted = format!("{}@{}", name(package), package.version);
    let script = format!(
        r#"PATH={}/{}/bin:$PATH exec npm install --ignore-scripts --no-audit --no-fund --loglevel=http "$@""#,
        layout::AGENTS,
        node_folder()
    );
    let command: Vec<_> =
        ["/bin/sh", "-c", &script, "sh", &wanted].into_iter().chain(package.pins.iter().map(String::as_str)).collect();
    let mut fetched = 0;
    let count_fetches = |output: &[u8]| {
        fetched += String::from_utf8_lossy(output).matches("http fetch").count();
        progress.say(format!("{step} ({fetched} downloads so far)"));
    };
    let (code, log) = job.run(&command, LIMIT, count_fetches).await?;
    let errors: Vec<_> = log.lines().filter(|line| !line.starts_with("npm http")).collect();
    ensure!(
        code == 0,
        "{} could not be installed. It needs Node, npm and a way to the npm registry; fix that, then send again.\n{}",
        agent.name,
        errors.join("\n")
    );
    std::fs::rename(job.stop().await?.join("tree"), app.home.agents().join(folder(package)))
        .context("keeping the install")?;
    Ok(notice)
}
