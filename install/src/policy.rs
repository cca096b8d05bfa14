//! The machine's policy, which only root can change. It is read each time, so an edit needs no restart.

use std::fs::{File, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toyon_proto::api::{ManagedPolicy, Policy, RemoteAccess};
use toyon_proto::jsonc;

pub const FILE: &str = "/etc/toyon/policy.json";

pub fn read() -> ManagedPolicy {
    if Path::new(FILE).symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return ManagedPolicy { managed: false, policy: Policy::default(), problem: None };
    }
    let all_off = Policy {
        updates: false,
        deploy: false,
        remote: RemoteAccess::Off,
        agents: Some(Vec::new()),
        custom_agents: false,
        plan_sign_in: false,
    };
    match load() {
        Ok(policy) => ManagedPolicy { managed: true, policy, problem: None },
        Err(error) => ManagedPolicy { managed: true, policy: all_off, problem: Some(format!("{error:#}")) },
    }
}

fn load() -> Result<Policy> {
    let file = File::open(FILE).with_context(|| format!("{FILE} cannot be read"))?;
    let is_roots = |about: Metadata| about.uid() == 0 && about.mode() & 0o022 == 0;
    ensure!(
        is_roots(file.metadata()?) && is_roots(Path::new(FILE).with_file_name("").metadata()?),
        "{FILE} and its folder must belong to root, and be writable by nobody else"
    );
    let bytes = jsonc::read(file).with_context(|| format!("{FILE} cannot be read"))?;
    Ok(jsonc::parse(FILE, &bytes)?.0)
}

/// `what` begins the sentence.
pub fn refusal(what: &str) -> String {
    match read().problem {
        Some(problem) => format!("{what} is off, because this machine's policy is not valid: {problem}."),
        None => format!("{what} is not allowed by this machine's policy, {FILE}. Ask whoever manages it."),
    }
}

pub fn require(allows: impl FnOnce(&Policy) -> bool, what: &str) -> Result<()> {
    ensure!(allows(&read().policy), refusal(what));
    Ok(())
}
