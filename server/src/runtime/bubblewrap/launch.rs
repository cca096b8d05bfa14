//! What happens between the fork and bwrap.
//!
//! bwrap run by root can read root's files whatever `--uid` says, so a root server becomes the workers' user
//! first. That user cannot reach into `TOYON_HOME`, so before that the mounts' sources are bound where it can, in
//! a mount namespace that nobody else sees.

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::{CWD, Gid, Mode, OFlags, Uid};
use rustix::mount::{MountFlags, MountPropagationFlags, MoveMountFlags, OpenTreeFlags};
use rustix::thread::UnshareFlags;
use tokio::process::Command;

use super::cgroup::Cgroups;
use crate::runtime::{Account, Mount};

/// Covered over for the purpose. It must be a folder that `TOYON_HOME` is never in.
const STAGE: &CStr = c"/sys/kernel";

struct Staged {
    source: Source,
    at: CString,
}

enum Source {
    Folder(OwnedFd),
    File(OwnedFd),
    /// Its options. Mounted by root, it can have `redirect_dir`, which bwrap's own cannot.
    Overlay(CString),
}

/// Returns the mounts as bwrap should make them.
#[allow(unsafe_code)]
pub fn prepare(
    command: &mut Command,
    account: Account,
    mut mounts: Vec<Mount>,
    cgroups: &Cgroups,
) -> Result<Vec<Mount>> {
    let is_root = rustix::process::geteuid().is_root();
    let mut staged = Vec::new();
    for (index, mount) in mounts.iter_mut().enumerate().filter(|_| is_root) {
        let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::OPEN_TREE_CLOEXEC | OpenTreeFlags::AT_RECURSIVE;
        let open =
            || rustix::mount::open_tree(CWD, &mount.source, flags).with_context(|| mount.source.display().to_string());
        let source = match mount.overlay.take() {
            Some(overlay) => Source::Overlay(CString::new(overlay.options(&mount.source))?),
            None if mount.source.is_dir() => Source::Folder(open()?),
            None => Source::File(open()?),
        };
        mount.source = Path::new(STAGE.to_str()?).join(index.to_string());
        staged.push(Staged { source, at: CString::new(mount.source.as_os_str().as_bytes())? });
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
    Ok(mounts)
}

fn stage(sources: &[Staged]) -> rustix::io::Result<()> {
    rustix::mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    rustix::mount::mount(c"stage", STAGE, c"tmpfs", MountFlags::empty(), c"mode=755")?;
    for Staged { source, at } in sources {
        let at = at.as_c_str();
        match source {
            Source::File(_) => drop(rustix::fs::open(at, OFlags::CREATE | OFlags::WRONLY, Mode::RUSR)?),
            Source::Folder(_) | Source::Overlay(_) => rustix::fs::mkdir(at, Mode::RWXU)?,
        }
        match source {
            Source::Overlay(options) => {
                rustix::mount::mount(c"overlay", at, c"overlay", MountFlags::empty(), options.as_c_str())?
            }
            Source::File(tree) | Source::Folder(tree) => {
                rustix::mount::move_mount(tree.as_fd(), c"", CWD, at, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)?
            }
        }
    }
    Ok(())
}

fn become_user(Account { uid, gid }: Account) -> rustix::io::Result<()> {
    let (uid, gid) = (Uid::from_raw(uid), Gid::from_raw(gid));
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(gid, gid, gid)?;
    rustix::thread::set_thread_res_uid(uid, uid, uid)
}
