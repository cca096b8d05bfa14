//! A project's dependencies, installed once by a worker that has nothing but the trunk: no chat's files, no
//! profile's variables and no way to a model.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use toyon_proto::link;

use super::method::{self, Method};
use crate::app::App;
use crate::budget::{self, Claimant, Place};
use crate::ids::digest;
use crate::memo::Memo;
use crate::projects::trunk::Trunk;
use crate::projects::{self, inputs};
use crate::runtime::Progress;
use crate::store::Project;
use crate::workers::{Job, Subject};

/// Until then, chats run `prepare` themselves, which shows their agents what is wrong.
const RETRY_AFTER: Duration = Duration::from_mins(5);

/// Leaves only ignored files, so that each copy's own sources lie above and can be renamed on any overlay. Tools'
/// caches go too, since they rename their folders. It prints what `prepare` changed that is not ignored.
const STRIP: &str = r#"git add --all && git -c core.quotePath=false diff --cached --name-only &&
git read-tree --reset -u "$(git hash-object -t tree /dev/null)" && rm -rf .git &&
find . -type d \( -path '*/node_modules/.vite' -o -path '*/node_modules/.cache' -o -path '*/.next/cache' \) -prune -exec rm -rf {} +"#;

#[derive(Default)]
pub struct Snapshots {
    /// Those that a copy is about to be made from.
    held: Mutex<HashMap<String, Weak<()>>>,
    failures: Memo<Instant>,
    method: OnceCell<Method>,
}

/// It is not collected while this lives.
pub struct Snapshot {
    pub(super) key: String,
    pub(super) folder: PathBuf,
    pub(super) facts: Facts,
    _hold: Arc<()>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Facts {
    project: String,
    /// The `prepare` key that it satisfies. Empty if copies must run `prepare` again on top of it.
    pub prepared: String,
    pub method: Method,
}

impl Snapshot {
    /// What a person should know about how copies are made from it.
    pub fn remark(&self) -> Option<&'static str> {
        match self.facts.method {
            Method::Overlay => None,
            Method::Reflink => Some("Overlays are off or unavailable here, so dependencies were copied with reflinks."),
            Method::Plain => {
                Some("This server has no overlays or reflinks, so each chat gets a full copy of the dependencies.")
            }
        }
    }
}

/// The snapshot's key and its `prepare` key. Nothing for a project that prepares nothing.
async fn keys(app: &App, project: &Project, trunk: &Trunk, progress: &Progress) -> Result<Option<(String, String)>> {
    let image = app.runtime.image_id(trunk.settings.image.as_deref(), progress).await?;
    let prepared = inputs::prepare_key(app, &projects::mirror(app, project), &trunk.commit, &trunk.settings).await?;
    let (node, overlays) = (&app.toolbox().await?.node_version, app.config.overlays);
    let key = digest(format!("{} {image} {node} {overlays} {prepared}", project.id));
    Ok((!prepared.is_empty()).then(|| (key[..20].into(), prepared)))
}

fn open(app: &App, key: &str) -> Option<Snapshot> {
    let mut held = app.snapshots.held.lock().expect("never poisoned");
    let folder = app.home.snapshots().join(key);
    let facts = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).ok()?).ok()?;
    let hold = held.get(key).and_then(Weak::upgrade).unwrap_or_default();
    held.insert(key.into(), Arc::downgrade(&hold));
    Some(Snapshot { key: key.into(), folder, facts, _hold: hold })
}

pub async fn existing(app: &App, project: &Project, trunk: &Trunk, progress: &Progress) -> Result<Option<Snapshot>> {
    Ok(keys(app, project, trunk, progress).await?.and_then(|(key, _)| open(app, &key)))
}

/// The trunk's snapshot, built now if need be. Nothing if there is none to be had.
pub async fn ensure(
    app: &App,
    project: &Project,
    trunk: &Trunk,
    claimant: Claimant,
    progress: &Progress,
) -> Result<Option<Snapshot>> {
    let Some((key, prepared)) = keys(app, project, trunk, progress).await? else { return Ok(None) };
    if let Some(snapshot) = open(app, &key) {
        return Ok(Some(snapshot));
    }
    progress.say("Installing the project's dependencies, which later chats will share");
    let is_wanted =
        || open(app, &key).is_none() && app.snapshots.failures.get(&key).is_none_or(|at| at.elapsed() >= RETRY_AFTER);
    // The lock is never held while waiting for a place, which a spare may do for ever.
    drop(app.locks.lock("snapshot", &key).await);
    let place = if is_wanted() { Some(budget::admit(app, claimant, progress).await) } else { None };
    let _only_one = app.locks.lock("snapshot", &key).await;
    if let Some(place) = place.filter(|_| is_wanted()) {
        if let Err(error) = build(app, project, trunk, (&key, prepared), place, progress).await {
            tracing::warn!(project = project.name, "no snapshot was built: {error:#}");
            app.snapshots.failures.set(&key, Instant::now());
        }
        app.reconciler.sweep_soon();
    }
    Ok(open(app, &key))
}

async fn build(
    app: &App,
    project: &Project,
    trunk: &Trunk,
    (key, prepared): (&str, String),
    place: Place,
    progress: &Progress,
) -> Result<()> {
    let Trunk { commit, settings, .. } = trunk;
    let start = link::Checkpoint { commit: commit.clone(), base: commit.clone(), extras: String::new() };
    let subject = Subject {
        project,
        chat: None,
        image: settings.image.clone(),
        snapshot: None,
        tree: link::Tree {
            start: Some(start),
            branch: "toyon/snapshot".into(),
            trunk: project.trunk.clone(),
            ..Default::default()
        },
        services: link::Services { env: projects::settings::place_variables(""), ..Default::default() },
    };
    projects::trunk::share(app, project).await;
    let job = Job::start(app, Some(subject), place, progress).await?;
    for command in settings.stages().0 {
        progress.say(format!("Running `{command}`, whose result later chats will share"));
        let (code, log) = job.run(&["/bin/sh", "-c", &command], settings.timeouts.setup, |_| ()).await?;
        ensure!(code == 0, "`{command}` failed:\n{log}");
    }
    let (code, unkept) = job.run(&["/bin/sh", "-c", STRIP], settings.timeouts.setup, |_| ()).await?;
    ensure!(code == 0, "{unkept}");
    // A lockfile that an install wrote is not missed. Other output may be needed.
    let is_whole = unkept.lines().all(toyon_proto::settings::is_install_input);

    let method = *app.snapshots.method.get_or_try_init(|| method::find(app, settings.image.clone())).await?;
    let facts =
        Facts { project: project.id.clone(), prepared: if is_whole { prepared } else { String::new() }, method };
    let folder = job.stop().await?;
    std::fs::write(folder.join("facts.json"), serde_json::to_vec(&facts)?)?;
    // After a power cut, a snapshot is whole or absent.
    let files = std::fs::File::open(&folder)?;
    tokio::task::spawn_blocking(move || rustix::fs::syncfs(files)).await??;
    Ok(std::fs::rename(folder, app.home.snapshots().join(key))?)
}

/// Discards those that no copy lies on, but for each project's newest.
pub fn collect(app: &App) -> Result<()> {
    let mut held = app.snapshots.held.lock().expect("never poisoned");
    held.retain(|_, hold| hold.strong_count() > 0);
    // Read after the holds, since a hold ends only once its copy names the snapshot.
    let copies = std::fs::read_dir(app.home.copies())?.chain(std::fs::read_dir(app.home.jobs())?).flatten();
    let used: HashSet<_> =
        copies.filter_map(|copy| super::layers(&copy.path())?.lower).chain(held.keys().cloned()).collect();

    let describe = |entry: std::fs::DirEntry| {
        let file = entry.path().join("facts.json");
        let facts: Facts = serde_json::from_slice(&std::fs::read(&file).ok()?).ok()?;
        Some((file.metadata().ok()?.modified().ok()?, facts.project, entry.file_name().into_string().ok()?))
    };
    let mut snapshots: Vec<_> = std::fs::read_dir(app.home.snapshots())?.flatten().filter_map(describe).collect();
    snapshots.sort();
    let mut projects = HashSet::new();
    for (_, project, key) in snapshots.into_iter().rev() {
        if !projects.insert(project) && !used.contains(&key) {
            super::discard(app, &app.home.snapshots().join(key))?;
        }
    }
    Ok(())
}
