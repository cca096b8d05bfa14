//! A server in a container has other paths for its files than the engine has.

use std::path::{Path, PathBuf};

use crate::runtime::{Mount, Overlay};

/// Each of the server's own mounts: where it sees it, and where the engine does.
#[derive(Default)]
pub struct EnginePaths(Vec<(PathBuf, PathBuf)>);

impl EnginePaths {
    /// There are none unless this very engine runs the server.
    pub async fn find(engine: &bollard::Docker) -> Self {
        let Some(id) = own_container() else { return Self::default() };
        let mounts = engine.inspect_container(&id, None).await.ok().and_then(|own| own.mounts).unwrap_or_default();
        Self(mounts.into_iter().filter_map(|mount| Some((mount.destination?.into(), mount.source?.into()))).collect())
    }

    pub fn of_mount(&self, mount: &Mount) -> Mount {
        let overlay = |Overlay { lower, work }: &Overlay| Overlay { lower: self.of(lower), work: self.of(work) };
        Mount { source: self.of(&mount.source), overlay: mount.overlay.as_ref().map(overlay), ..mount.clone() }
    }

    fn of(&self, path: &Path) -> PathBuf {
        let around = self.0.iter().filter_map(|(own, engines)| Some((path.strip_prefix(own).ok()?, engines)));
        let nearest = around.min_by_key(|(rest, _)| rest.as_os_str().len());
        nearest.map_or_else(|| path.into(), |(rest, engines)| engines.join(rest))
    }
}

/// An engine mounts `/etc/hostname` from a folder that has the container's id for its name.
fn own_container() -> Option<String> {
    let mounts = procfs::process::Process::myself().ok()?.mountinfo().ok()?;
    let source = mounts.into_iter().find(|mount| mount.mount_point == Path::new("/etc/hostname"))?.root;
    let is_id = |part: &&str| part.len() == 64 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    source.rsplit('/').find(is_id).map(String::from)
}
