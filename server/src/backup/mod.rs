//! A backup is a gzipped tar of the database, the keys and the repositories. Copies and snapshots are made again from
//! those.

mod create;
mod restore;
mod save;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::restore::restore;
use crate::app::App;

/// It comes last, so a backup that has it is whole.
const MANIFEST: &str = "backup.json";
const FORMAT: u32 = 1;

/// What is taken from the home as it is, in this order: a chat's repository borrows from its project's mirror.
const KEPT: [&str; 11] = [
    "config.toml",
    "remote.json",
    "agents.json",
    "known_hosts",
    "own-files",
    "uploads",
    "chats",
    "mirrors",
    "shared/parts",
    "projects",
    "sample",
];

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// Projects that Toyon made have their paths under it.
    home: PathBuf,
    /// The chats whose latest files are not in it.
    unsaved: Vec<String>,
}

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(create::take_backup)).routes(routes!(save::save_all_chats))
}
