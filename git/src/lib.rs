//! Runs the `git` program: never a hook, a prompt or a translated message.

mod command;
mod lfs;
mod objects;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

pub use command::Git;
pub use lfs::Pointer;
pub use objects::{Blob, Change, EMPTY_TREE, Identity, Merged, is_object_id};

/// `merge-tree --write-tree` arrived in this version.
pub const OLDEST_VERSION: (u32, u32) = (2, 38);

/// Where git runs, and with which variables.
#[derive(Clone)]
pub struct Repo {
    program: PathBuf,
    dir: PathBuf,
    env: Vec<(OsString, OsString)>,
}

impl Repo {
    /// Whatever repository git finds from `dir`.
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self { program: "git".into(), dir: dir.into(), env: Vec::new() }
    }

    /// One of Toyon's bare repositories.
    pub fn bare(dir: impl Into<PathBuf>) -> Self {
        let dir = dir.into();
        Self::at(&dir).with_env("GIT_DIR", dir)
    }

    pub fn with_program(mut self, program: impl Into<PathBuf>) -> Self {
        self.program = program.into();
        self
    }

    pub fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn in_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.dir = dir.into();
        self
    }

    pub fn dir(&self) -> &std::path::Path {
        &self.dir
    }

    pub fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Git {
        Git::new(self, args)
    }
}

/// The records of a command run with `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}
