//! Projects: where the code comes from, and where it lands.

pub mod add;
pub mod carry;
pub mod checkout;
mod clone;
pub mod forge;
mod found;
pub mod guess;
pub mod inputs;
pub mod parts;
pub mod remote;
pub mod routes;
mod sample;
pub mod settings;
pub mod trunk;
pub mod trust;

use std::path::Path;

use anyhow::{Context, ensure};
use toyon_git::{OLDEST_VERSION, Repo};
use toyon_proto::api::Site;

use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::memo::Memo;
use crate::store::Project;
use std::sync::Arc;
use toyon_proto::settings::File;

/// What has been read from git, so that starting a chat need not ask again.
#[derive(Default)]
pub struct Known {
    /// By project.
    tips: Memo<trunk::Tips>,
    /// By commit.
    settings: Memo<Option<Arc<File>>>,
    /// By commit and question.
    pub digests: Memo<String>,
    /// By a checkout's remote.
    sites: Memo<Option<Site>>,
    /// By project: the commit that workers see as the trunk's files.
    shown: Memo<String>,
    /// By project and commit.
    parts: Memo<parts::Fetched>,
    clones: clone::Clones,
}

impl Known {
    /// What could not be fetched may be now.
    pub fn forget_failures(&self) {
        self.parts.clear();
    }
}

fn missing(id_or_name: &str) -> Error {
    Error::NotFound(format!("There is no project \"{id_or_name}\". `toyon project list` shows them."))
}

/// For the server's own work.
pub async fn find(app: &App, id: &str) -> Result<Project> {
    app.store.project(id).await?.ok_or_else(|| missing(id))
}

pub async fn to_read(app: &App, actor: &Actor, id_or_name: &str) -> Result<Project> {
    app.store
        .project(id_or_name)
        .await?
        .filter(|project| actor.sees_project(&project.id))
        .ok_or_else(|| missing(id_or_name))
}

pub fn mirror(app: &App, project: &Project) -> Repo {
    Repo::bare(app.home.mirror(&project.id))
}

/// Lays out an empty bare repository: quicker than `git init`, and free of the host's templates.
pub fn create_bare(folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder.join("objects/info"))?;
    std::fs::create_dir_all(folder.join("refs"))?;
    // Others borrow these objects, so nothing is ever pruned.
    let config =
        "[core]\nrepositoryformatversion = 0\nbare = true\nfsync = committed\n[gc]\nauto = 0\npruneExpire = never\n";
    std::fs::write(folder.join("config"), config)?;
    std::fs::write(folder.join("HEAD"), "ref: refs/heads/trunk\n")
}

pub async fn require_git() -> anyhow::Result<String> {
    let (major, minor) = OLDEST_VERSION;
    let advice = format!("Toyon needs git {major}.{minor} or later. Install it, then start again");
    let text = Repo::at("/").git(["version"]).text().await.context(advice.clone())?;
    let version: Vec<u32> = text.split([' ', '.']).filter_map(|part| part.parse().ok()).collect();
    ensure!(version >= vec![major, minor], "{advice}; this is {text}.");
    Ok(text)
}
