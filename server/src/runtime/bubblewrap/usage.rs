//! What sandboxes use, added up from their processes, since not every server has cgroups.

use std::collections::HashMap;
use std::time::Duration;

use procfs::process::{Process, Stat, all_processes};

use crate::runtime::Usage;

/// Takes each container's first process, and its id.
pub fn of_trees(roots: Vec<(i32, String)>) -> procfs::ProcResult<HashMap<String, Usage>> {
    let mut children = HashMap::<i32, Vec<Stat>>::new();
    for stat in all_processes()?.flatten().filter_map(|process| process.stat().ok()) {
        children.entry(stat.ppid).or_default().push(stat);
    }
    let add_up = |(root, id)| {
        let (mut waiting, mut kb, mut ticks) = (children.remove(&root).unwrap_or_default(), 0, 0);
        while let Some(stat) = waiting.pop() {
            waiting.extend(children.remove(&stat.pid).unwrap_or_default());
            ticks += stat.utime + stat.stime + (stat.cutime + stat.cstime) as u64;
            let status = Process::new(stat.pid).and_then(|process| process.status());
            kb += status.map_or(0, |status| status.rssanon.unwrap_or(0) + status.rssshmem.unwrap_or(0));
        }
        (id, Usage { memory_mb: kb >> 10, cpu: Duration::from_millis(ticks * 1000 / procfs::ticks_per_second()) })
    };
    Ok(roots.into_iter().map(add_up).collect())
}
