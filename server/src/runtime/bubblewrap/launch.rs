//! What happens between the fork and bwrap.
//!
//! bwrap run by root can read root's files whatever `--uid` says, so a root server becomes the workers' user
//! first. That user cannot reach into `TOYON_HOME`, so before that the mounts' sources are bound where it can, in
//! a mount namespace that nobody else sees.

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{CWD, Gid, Mode, OFlags, Uid};
use rustix::mount::{MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags};
use rustix::thread::UnshareFlags;
use tokio::process::Command;

use super::cgroup::Cgroups;
use crate::runtime::{Account, Mount};

const STAGE: &CStr = c"/tmp";

struct Staged {
    tree: OwnedFd,
    at: CString,
    is_folder: bool,
}

/// Returns the path at which bwrap will find each mount's source.
#[allow(unsafe_code)]
pub fn prepare(command: &mut Command, account: Account, mounts: &[Mount], cgroups: &Cgroups) -> Result<Vec<PathBuf>> {
    let is_root = rustix::process::geteuid().is_root();
    let mut sources: Vec<_> = mounts.iter().map(|mount| mount.source.clone()).collect();
    let mut staged = Vec::new();
    for (index, source) in sources.iter_mut().enumerate().filter(|_| is_root) {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
        let tree = rustix::mount::open_tree(CWD, &*source, flags).with_context(|| source.display().to_string())?;
        let is_folder = source.is_dir();
        *source = Path::new(STAGE.to_str()?).join(index.to_string());
        staged.push(Staged { tree, at: CString::new(source.as_os_str().as_bytes())?, is_folder });
    }
    let memberships = cgroups.open()?;
    let before_exec = move || {
        // Its own session: the server's terminal and signals do not reach it.
        rustix::process::setsid()?;
        for cgroup in &memberships {
            rustix::io::write(cgroup, b"0")?;
        }
        if is_root {
            // SAFETY: only the mount namespace is unshared, which no descriptor depends on.
            unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNS)? };
            stage(&staged)?;
            become_user(account)?;
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls, with arguments that were built before the fork.
    unsafe { command.pre_exec(before_exec) };
    Ok(sources)
}

fn stage(sources: &[Staged]) -> rustix::io::Result<()> {
    rustix::mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    rustix::mount::mount(c"stage", STAGE, c"tmpfs", MountFlags::empty(), c"mode=755")?;
    for Staged { tree, at, is_folder } in sources {
        match is_folder {
            true => rustix::fs::mkdir(at.as_c_str(), Mode::RWXU)?,
            false => drop(rustix::fs::open(at.as_c_str(), OFlags::CREATE | OFlags::WRONLY, Mode::RUSR)?),
        }
        rustix::mount::move_mount(tree.as_fd(), c"", CWD, at.as_c_str(), MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?;
    }
    Ok(())
}

fn become_user(Account { uid, gid }: Account) -> rustix::io::Result<()> {
    let (uid, gid) = (Uid::from_raw(uid), Gid::from_raw(gid));
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(gid, gid, gid)?;
    rustix::thread::set_thread_res_uid(uid, uid, uid)
}
