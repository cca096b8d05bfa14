//! What a sandbox looks like from inside.

use std::path::Path;

use anyhow::Result;
use tokio::process::Command;

use super::cgroup::Cgroups;
use super::{Bubblewrap, launch};
use crate::runtime::{Mount, Overlay, Spec};

/// What `/usr`'s programs need from `/etc`. None of it is secret.
const FROM_ETC: [&str; 16] = [
    "alternatives",
    "ca-certificates",
    "crypto-policies",
    "debian_version",
    "fonts",
    "ld.so.cache",
    "localtime",
    "mime.types",
    "os-release",
    "pki/ca-trust",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
    "terminfo",
];

impl Bubblewrap {
    pub(super) fn command(&self, spec: &Spec, cgroups: &Cgroups) -> Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
        command.args(["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--ro-bind", "/usr", "/usr"]);
        // These are held in memory, even where no cgroup counts it.
        let size = (u64::from(self.settings.memory_mb) << 19).to_string();
        command.args(["--size", &size, "--tmpfs", "/tmp", "--size", &size, "--tmpfs", "/var/tmp"]);
        for folder in ["/bin", "/sbin", "/lib", "/lib64"] {
            match std::fs::read_link(folder) {
                Ok(target) => command.arg("--symlink").arg(target).arg(folder),
                Err(_) => command.args(["--ro-bind-try", folder, folder]),
            };
        }
        for path in FROM_ETC.map(|name| format!("/etc/{name}")) {
            command.args(["--ro-bind-try", &path, &path]);
        }

        let toolchains = self.settings.toolchains.iter().map(|folder| Mount::read_only(folder, folder));
        let mounts: Vec<_> =
            toolchains.chain(self.etc.clone()).chain(cgroups.view()).chain(spec.mounts.clone()).collect();
        let mounts = launch::prepare(&mut command, self.account, mounts, cgroups)?;
        for Mount { source, target, writable, overlay } in mounts {
            match overlay {
                Some(Overlay { lower, work }) => {
                    command.arg("--overlay-src").arg(lower).arg("--overlay").args([source, work])
                }
                None => command.arg(if writable { "--bind" } else { "--ro-bind" }).arg(source),
            }
            .arg(target);
        }
        command.args(["--remount-ro", "/", "--chdir", "/"]);
        // bwrap's own process 1 would keep the sandbox going after the command. A shell reaps orphans too, and ends.
        command.args(["--as-pid-1", "--", "/bin/sh", "-c", r#""$@"; exit"#, "init"]).args(&spec.command);

        let toolchains = self.settings.toolchains.iter().map(|folder| folder.join("bin"));
        let rest = spec.host_path.iter().map(String::as_str).chain(["/usr/local/bin", "/usr/bin", "/bin"]);
        let path = std::env::join_paths(toolchains.chain(rest.map(|folder| Path::new(folder).into())))?;
        // Not `--setenv`: arguments are public, and bwrap's own environment is visible inside.
        command.env_clear().env("PATH", path).envs(&spec.env).current_dir("/").stdin(std::process::Stdio::null());
        Ok(command)
    }
}
