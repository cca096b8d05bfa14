//! Starts a process that cannot write in the working tree, whatever it or its children try.

use anyhow::{Context, Result};
use landlock::{ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
use tokio::process::Command;
use toyon_proto::layout;

use crate::process::Process;

const WRITABLE: [&str; 5] = [layout::HOME, "/tmp", "/var/tmp", "/dev", "/proc"];

pub fn spawn(command: Command) -> Result<std::io::Result<Process>> {
    let runtime = tokio::runtime::Handle::current();
    // Landlock binds one thread and what it starts, so the worker's other threads stay free.
    let confined = std::thread::spawn(move || {
        // The third version is the first that covers truncating a file.
        let writing = AccessFs::from_write(ABI::V3);
        let rules =
            Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(writing)?.create()?;
        rules.add_rules(path_beneath_rules(WRITABLE, writing))?.restrict_self()?;
        let _entered = runtime.enter();
        anyhow::Ok(Process::spawn(command))
    });
    let refusal = "Mode plan needs Landlock, from Linux 6.2 on, and this container does not have it. Use mode ask";
    confined.join().expect("it does not panic").context(refusal)
}
