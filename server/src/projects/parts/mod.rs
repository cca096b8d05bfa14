//! What a commit only points to: submodules' commits and LFS files. The control plane fetches them, since only it has
//! credentials, into a folder that the project's workers read.

pub mod lfs;
pub mod lfs_server;
pub mod submodules;

use std::time::{Duration, Instant};

use toyon_git::Repo;

use crate::app::App;
use crate::error::Result;
use crate::store::Project;

const RETRY_AFTER: Duration = Duration::from_mins(5);

#[derive(Clone)]
pub(super) struct Fetched {
    at: Instant,
    problems: Vec<String>,
}

/// Returns what could not be had, in sentences for a chat's people. The chat opens without it.
pub async fn fetch(app: &App, project: &Project, repo: &Repo, commit: &str, asker: Option<&str>) -> Vec<String> {
    let key = format!("{} {commit} {asker:?}", project.id);
    if let Some(Fetched { at, problems }) = app.known.parts.get(&key) {
        if problems.is_empty() || at.elapsed() < RETRY_AFTER {
            return problems;
        }
        // Others need not wait for this second try.
        app.known.parts.set(&key, Fetched { at: Instant::now(), problems });
    }
    let fetch = async {
        let missing = submodules::fetch(app, project, repo, commit, asker).await?;
        let problems =
            missing.into_iter().map(|missing| format!("The submodule {} is empty. {}", missing.path, missing.reason));
        let lfs = lfs::download(app, project, repo, commit).await.err();
        Result::<_>::Ok(problems.chain(lfs.map(|error| format!("Some LFS files are only pointers. {error}"))).collect())
    };
    let problems = fetch.await.unwrap_or_else(|error| vec![format!("The submodules were not fetched. {error}")]);
    app.known.parts.set(&key, Fetched { at: Instant::now(), problems: problems.clone() });
    problems
}
