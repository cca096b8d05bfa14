//! The folders that workers write: each a snapshot, and what has changed on top of it.

pub mod cache;
mod method;
mod snapshot;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use toyon_proto::layout;

pub use self::method::{Method, find as find_method};
pub use self::snapshot::{Snapshot, Snapshots, collect, ensure, existing};
use crate::app::App;
use crate::ids::new_id;
use crate::runtime::{Account, Mount, Overlay};

/// The parts that a snapshot has too: installers write in both.
const LAYERED: [(&str, &str); 2] = [("tree", layout::TREE), ("home", layout::HOME)];

/// What a copy is made of. It is kept beside the folders that its worker can write, not in them.
#[derive(Default, Serialize, Deserialize)]
pub struct Layers {
    /// The snapshot that it is an overlay on.
    lower: Option<String>,
    /// The `prepare` key that its snapshot satisfies.
    pub prepared: String,
}

fn layers_file(copy: &Path) -> PathBuf {
    copy.join("layers.json")
}

/// Nothing for a copy that has not been laid out yet.
pub fn layers(copy: &Path) -> Option<Layers> {
    serde_json::from_slice(&std::fs::read(layers_file(copy)).ok()?).ok()
}

/// Returns a copy's mounts. `snapshot` and the project's cache count only if the copy is new.
pub async fn lay_out(app: &App, copy: &Path, project: Option<&str>, snapshot: Option<&Snapshot>) -> Result<Vec<Mount>> {
    let account = Account::for_workers(&app.config.worker);
    let mut mounts = Vec::new();
    let layers = match layers(copy) {
        Some(layers) => layers,
        None => {
            let layers = create(app, copy, snapshot).await?;
            mounts.extend(
                project
                    .and_then(|project| cache::latest(app, project))
                    .map(|kept| Mount::read_only(kept, layout::CACHE)),
            );
            layers
        }
    };
    account.create_folder(&copy.join("state"))?;
    mounts.push(Mount::writable(copy.join("state"), layout::STATE));
    for (part, target) in LAYERED {
        let (upper, work) = (copy.join(part), copy.join(format!("{part}.work")));
        account.create_folder(&upper)?;
        if let Some(used) = std::fs::read_dir(app.home.work_folders())?.flatten().next().filter(|_| !work.exists()) {
            // Another copy may take it first.
            let _ = std::fs::rename(used.path(), &work);
        }
        account.create_folder(&work)?;
        let overlay =
            layers.lower.as_ref().map(|key| Overlay { lower: app.home.snapshots().join(key).join(part), work });
        mounts.push(Mount { overlay, ..Mount::writable(upper, target) });
    }
    if let Some(project) = project {
        let root = app.home.root_view(project).join("tree");
        std::fs::create_dir_all(&root)?;
        std::fs::create_dir_all(app.home.parts(project))?;
        mounts.push(Mount::read_only(root, layout::ROOT));
        mounts.push(Mount::read_only(app.home.parts(project), layout::PARTS));
        mounts.push(Mount::read_only(app.home.mirror(project).join("objects"), layout::OBJECTS));
    }
    Ok(mounts)
}

async fn create(app: &App, copy: &Path, snapshot: Option<&Snapshot>) -> Result<Layers> {
    std::fs::create_dir_all(copy)?;
    let mut layers = Layers::default();
    if let Some(snapshot) = snapshot {
        layers.prepared.clone_from(&snapshot.facts.prepared);
        match snapshot.facts.method {
            Method::Overlay => layers.lower = Some(snapshot.key.clone()),
            Method::Reflink | Method::Plain => {
                // What an interrupted attempt left. No worker has had it.
                remove(app, copy).await?;
                std::fs::create_dir(copy)?;
                for (part, _) in LAYERED {
                    method::duplicate(&snapshot.folder.join(part), &copy.join(part), "auto").await?;
                }
            }
        }
    }
    // Durably: a copy without this file would be taken for a new one.
    let file = tempfile::NamedTempFile::new_in(copy)?;
    serde_json::to_writer(&file, &layers)?;
    file.as_file().sync_all()?;
    file.persist(layers_file(copy))?;
    Ok(layers)
}

/// Hands a folder to the sweep in one step: a half-removed copy would pass for one with deleted files.
pub fn discard(app: &App, folder: &Path) -> std::io::Result<()> {
    if folder.exists() {
        std::fs::rename(folder, app.home.jobs().join(new_id()))?;
        app.reconciler.sweep_soon();
    }
    Ok(())
}

/// Only for a folder that no container has any more, and whose own entries no worker made. Below those, no
/// symbolic link is followed.
pub async fn remove(app: &App, folder: &Path) -> Result<()> {
    // In an overlay's work folder, the kernel leaves files that belong to whoever mounted it, such as Docker's root.
    // It clears them at the next mount, so a folder that cannot be removed is kept for another copy.
    for work in LAYERED.map(|(part, _)| folder.join(format!("{part}.work"))) {
        if std::fs::remove_dir(work.join("work")).is_err() && std::fs::remove_dir_all(&work).is_err() && work.exists() {
            std::fs::rename(work, app.home.work_folders().join(new_id()))?;
        }
    }
    if folder.exists() && tokio::fs::remove_dir_all(folder).await.is_err() {
        // Some tools, such as Go, make their folders read-only.
        tokio::process::Command::new("chmod").args(["-R", "u+rwX"]).arg(folder).output().await?;
        tokio::fs::remove_dir_all(folder).await.with_context(|| format!("removing {}", folder.display()))?;
    }
    Ok(())
}
