//! A worker's container and folder, from making to removal.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use toyon_proto::layout;

use super::{Duty, Worker};
use crate::app::App;
use crate::ids::{digest, new_secret};
use crate::runtime::{Account, Mount, Progress, Spec};
use crate::store::WorkerRow;

pub struct Launch<'a> {
    pub id: String,
    pub duty: Duty,
    /// Its `tree`, `home` and `state` go here.
    pub copy: &'a Path,
    pub project: Option<&'a str>,
    pub image: Option<String>,
}

/// Returns once the worker has dialled in. If it fails, no container is left.
pub async fn launch(app: &App, launch: Launch<'_>, progress: &Progress) -> Result<Arc<Worker>> {
    let token = new_secret();
    let worker = Worker::new(launch.id.clone(), digest(&token), launch.duty);
    if let Duty::Chat { id, generation } = &worker.duty {
        let (token_hash, runtime) = (worker.token_hash.clone(), app.runtime.name().into());
        let row =
            WorkerRow { id: worker.id.clone(), chat_id: id.clone(), token_hash, runtime, generation: *generation };
        app.store.add_worker(&row).await?;
    }
    // Registered first, or the reconciler would take its container and folder for leftovers.
    let worker = app.workers.add(worker);
    let start = async {
        let mut spec = spec(app, launch.copy, launch.project).await?;
        (spec.id, spec.image) = (launch.id, launch.image);
        spec.env.insert(layout::TOKEN_VARIABLE.into(), token);
        app.runtime.start(&spec, progress).await?;
        worker.attachment(&*app.runtime).await?.map_err(anyhow::Error::msg).context("The worker did not start")
    };
    if let Err(error) = start.await {
        let _ = dismiss(app, &worker).await;
        return Err(error);
    }
    Ok(worker)
}

async fn spec(app: &App, copy: &Path, project: Option<&str>) -> Result<Spec> {
    let (toolbox, network) = tokio::try_join!(app.toolbox(), app.network())?;
    let mut spec = Spec {
        command: vec![format!("{}/bin/toyon", layout::TOOLS), "worker".into()],
        env: network.worker_env(),
        mounts: vec![
            Mount::read_only(app.home.link(), layout::LINK),
            Mount::read_only(app.home.agents(), layout::AGENTS),
            Mount::read_only(app.home.network(), layout::NETWORK),
        ],
        ..Spec::default()
    };
    let basics = [("HOME", layout::HOME), ("USER", "toyon"), ("LANG", "C.UTF-8")];
    spec.env.extend(basics.map(|(name, value)| (name.into(), value.into())));
    toolbox.add_to(&mut spec);
    spec.mounts.extend(project.map(|id| Mount::read_only(app.home.mirror(id).join("objects"), layout::OBJECTS)));
    for (folder, target) in [("tree", layout::TREE), ("home", layout::HOME), ("state", layout::STATE)] {
        Account::for_workers(&app.config.worker).create_folder(&copy.join(folder))?;
        spec.mounts.push(Mount::writable(copy.join(folder), target));
    }
    Ok(spec)
}

/// Ends its container, and with it its token. Its folder stays.
pub async fn dismiss(app: &App, worker: &Worker) -> Result<()> {
    // While the container may still run it stays registered, so that no second worker is given its folder.
    app.runtime.remove(&worker.id).await?;
    app.store.remove_worker(&worker.id).await?;
    app.workers.remove(worker);
    Ok(())
}

/// Only for a folder that no container has any more. Neither step follows symbolic links.
pub async fn remove_copy(copy: &Path) -> Result<()> {
    if copy.exists() && tokio::fs::remove_dir_all(copy).await.is_err() {
        // Some tools, such as Go, make their folders read-only.
        tokio::process::Command::new("chmod").args(["-R", "u+rwX"]).arg(copy).output().await?;
        tokio::fs::remove_dir_all(copy).await.with_context(|| format!("removing {}", copy.display()))?;
    }
    Ok(())
}
