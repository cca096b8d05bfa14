//! Finds all that a command started, even what left its process group or outlived its parent.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use procfs::process::{Process, Stat};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

/// Inherited by every descendant. One that also clears its environment lasts until the container ends.
const MARK: &str = "TOYON_FAMILY";
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Family {
    mark: String,
    group: i32,
}

impl Family {
    pub(super) fn found(command: &mut Command) -> io::Result<(Child, Self)> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let mark = format!("{}.{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let child = command.env(MARK, &mark).spawn()?;
        let group = child.id().expect("not yet waited for") as i32;
        Ok((child, Self { mark, group }))
    }

    pub fn members(&self) -> Vec<Process> {
        let all = procfs::process::all_processes().into_iter().flatten().flatten();
        let living = all.filter_map(|process| Some((process.stat().ok().filter(|stat| stat.state != 'Z')?, process)));
        let (mut members, mut others): (Vec<_>, Vec<_>) = living.partition(|(stat, process)| self.owns(stat, process));
        loop {
            let parents: HashSet<_> = members.iter().map(|(stat, _)| stat.pid).collect();
            members.extend(others.extract_if(.., |(stat, _)| parents.contains(&stat.ppid)));
            if members.len() == parents.len() {
                return members.into_iter().map(|(_, process)| process).collect();
            }
        }
    }

    fn owns(&self, stat: &Stat, process: &Process) -> bool {
        stat.pgrp == self.group
            || process.environ().is_ok_and(|env| env.get(OsStr::new(MARK)).is_some_and(|mark| *mark == *self.mark))
    }

    /// Asks everyone to end, then insists.
    pub async fn terminate(&self) {
        let members = self.members();
        signal(&members, Signal::TERM);
        wait_for_end(&members).await;
        // Some may no longer be findable, now that their parents are gone.
        signal(&members, Signal::KILL);
        self.kill();
        wait_for_end(&members).await;
    }

    pub fn kill(&self) {
        // A member can fork between being listed and being killed.
        let mut killed = HashSet::new();
        loop {
            let mut members = self.members();
            members.retain(|member| killed.insert(member.pid));
            if members.is_empty() {
                return;
            }
            signal(&members, Signal::KILL);
        }
    }
}

/// Its first thread may be a zombie while others still hold its ports.
fn is_running(process: &Process) -> bool {
    process.stat().is_ok_and(|stat| !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1)
}

async fn wait_for_end(processes: &[Process]) {
    let deadline = tokio::time::Instant::now() + GRACE;
    while processes.iter().any(is_running) && tokio::time::Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

fn signal(processes: &[Process], signal: Signal) {
    for pid in processes.iter().filter(|process| is_running(process)).filter_map(|process| Pid::from_raw(process.pid)) {
        let _ = kill_process(pid, signal);
    }
}
