//! What a server needs of its machine.

use std::path::Path;

use toyon_proto::api::Finding;

use super::{failure, ok, warning};
use crate::config::Config;
use crate::runtime::{self, Runtime};
use crate::{managed, projects};

/// Chats pause below the first.
const LITTLE_DISK_MB: [u64; 2] = [1 << 10, 5 << 10];

/// `in_use` is the running server's runtime.
pub async fn examine(config: &Config, home: &Path, in_use: Option<&str>) -> Vec<Finding> {
    let mut findings = runtimes(config, in_use.or(config.runtime.as_deref())).await;
    findings.push(match projects::require_git().await {
        Ok(version) => ok("git", version),
        Err(error) => failure("git", format!("{error:#}"), "Install a newer one: `apt install git`."),
    });
    findings.extend([node().await, disk(home), policy()]);
    findings
}

async fn runtimes(config: &Config, chosen: Option<&str>) -> Vec<Finding> {
    let folder = match tempfile::tempdir() {
        Ok(folder) => folder,
        Err(error) => return vec![failure("sandbox", error.to_string(), "Set TMPDIR to a folder that you can write.")],
    };
    let (engine, sandbox) =
        tokio::join!(runtime::docker(config, folder.path(), "doctor"), runtime::bubblewrap(config, folder.path()));
    let chosen = chosen.unwrap_or(if engine.is_ok() { "docker" } else { "bubblewrap" });
    let limits = if chosen == "docker" { &engine } else { &sandbox }.as_deref().ok().map(limits);
    let judge = |subject, name, tried: anyhow::Result<_>, advice: String| match tried {
        Ok(_) if name == chosen => ok(subject, format!("Chats run on {name}.")),
        Ok(_) => ok(subject, format!("{name} works, but is not used.")),
        Err(error) if name == chosen => failure(subject, format!("{error}."), format!("To go on, {advice}.")),
        Err(error) => ok(subject, format!("Not used. {error}.")),
    };
    let engine = judge("engine", "docker", engine, runtime::DOCKER_ADVICE.into());
    [engine, judge("sandbox", "bubblewrap", sandbox, runtime::bubblewrap_advice())].into_iter().chain(limits).collect()
}

fn limits(runtime: &dyn Runtime) -> Finding {
    let fix = match runtime.name() {
        _ if runtime.can_limit() => return ok("limits", "Each chat's memory, CPU and processes are limited."),
        "docker" => "Give the engine the memory, cpu and pids cgroup controllers; `docker info` lists what it lacks.",
        _ => "Use Docker, or run the server as root where cgroups can be made: `sudo toyon service install`.",
    };
    warning("limits", "One chat can take all the machine's memory, CPU and processes.", fix)
}

async fn node() -> Finding {
    let answer = tokio::process::Command::new("node").arg("--version").output().await;
    let version = answer.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()).unwrap_or_default();
    let fix = "Install Node 22 or later on the server's PATH, then run `toyon restart`.";
    match version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok()) {
        Some(22..) => ok("node", format!("Node {version}")),
        Some(_) => warning("node", format!("This is Node {version}, and Claude Code's adapter asks for 22."), fix),
        None => warning("node", "There is none, so agents run only in images that have their own.", fix),
    }
}

fn disk(home: &Path) -> Finding {
    let Some(disk) = home.ancestors().find_map(|folder| rustix::fs::statvfs(folder).ok()) else {
        return failure("disk", format!("{} cannot be reached.", home.display()), "Set TOYON_HOME to another folder.");
    };
    let free_mb = (disk.f_bavail * disk.f_frsize) >> 20;
    let text = format!("{:.1} GB is free for {}.", free_mb as f64 / 1024., home.display());
    let fix = "Archive chats that are done, or grow the disk. `toyon load` shows what each takes.";
    match LITTLE_DISK_MB.iter().position(|least| free_mb < *least) {
        Some(0) => failure("disk", text, fix),
        Some(_) => warning("disk", text, fix),
        None => ok("disk", text),
    }
}

fn policy() -> Finding {
    let policy = managed::read();
    match policy.problem {
        Some(problem) => {
            failure("policy", format!("All that it governs is off: {problem}."), "Have root fix or remove that file.")
        }
        None if policy.managed => ok("policy", "This machine has one. `toyon policy` shows it."),
        None => ok("policy", "This machine has none."),
    }
}
