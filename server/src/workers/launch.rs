//! A worker's container, from making to removal.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use toyon_proto::layout;

use super::{Duty, Worker};
use crate::agents;
use crate::app::App;
use crate::budget::Place;
use crate::copies::{self, Snapshot};
use crate::ids::{digest, new_secret};
use crate::runtime::{Mount, Progress, Spec};
use crate::store::WorkerRow;

pub struct Launch<'a> {
    pub id: String,
    pub duty: Duty,
    /// Its `tree`, `home` and `state` go here.
    pub copy: &'a Path,
    pub project: Option<&'a str>,
    pub image: Option<String>,
    /// What the copy starts from, if it is new.
    pub snapshot: Option<&'a Snapshot>,
    pub place: Place,
}

/// Returns once the worker has dialled in. If it fails, no container is left.
pub async fn launch(app: &App, launch: Launch<'_>, progress: &Progress) -> Result<Arc<Worker>> {
    let token = new_secret();
    let worker =
        Worker::new(launch.id.clone(), digest(&token), launch.duty, launch.project.map(String::from), launch.place);
    if let Duty::Chat { id, generation } = &worker.duty {
        let (token_hash, runtime) = (worker.token_hash.clone(), app.runtime.name().into());
        let row =
            WorkerRow { id: worker.id.clone(), chat_id: id.clone(), token_hash, runtime, generation: *generation };
        app.store.add_worker(&row).await?;
    }
    // Registered first, or the reconciler would take its container and folder for leftovers.
    let worker = app.workers.add(worker);
    let start = async {
        let mut spec = spec(app).await?;
        spec.mounts.extend(copies::lay_out(app, launch.copy, launch.project, launch.snapshot).await?);
        spec.mounts.extend(worker.chat().into_iter().flat_map(|_| agents::plugin_mounts(app)));
        (spec.id, spec.image) = (launch.id, launch.image);
        spec.env.insert(layout::TOKEN_VARIABLE.into(), token);
        app.runtime.start(&spec, progress).await?;
        worker.attachment(&*app.runtime).await?.map_err(anyhow::Error::msg).context("The worker did not start")
    };
    if let Err(error) = start.await {
        // If this fails too, a later pass removes a chat's, and the sweep a job's.
        let _ = dismiss(app, &worker).await;
        return Err(error);
    }
    Ok(worker)
}

async fn spec(app: &App) -> Result<Spec> {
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
