//! The working tree and its checkpoints.
//!
//! There are two repositories. The one in the tree is the agent's, to use or to break. Checkpoints are made in
//! the worker's own, which looks at the same files and depends on nothing in the agent's.

mod agent_repo;
mod extras;
mod files;
mod submodules;
mod transfer;

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use toyon_git::Repo;
use toyon_proto::layout;
use toyon_proto::link::{self, Checkpoint};

use self::agent_repo::AgentRepo;
use crate::link::Link;

const MAX_INTERIM_BYTES: u64 = 8 << 20;
const RECORD_TRIES: u32 = 4;
const RECORD_PAUSE: Duration = Duration::from_millis(150);

pub struct Tree {
    link: Link,
    own: Repo,
    agents: AgentRepo,
    conversation: Vec<String>,
    position: Position,
    /// The latest checkpoint that the control plane has.
    stored: Checkpoint,
    /// Git's id for each LFS file that is in it.
    lfs_blobs: HashMap<String, String>,
}

/// Why a checkpoint is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    EndOfTurn(u32),
    /// Any change counts, to the conversation too.
    Asked,
    /// Only if files have changed, and not by much: a download would be stored at each of its sizes.
    IfEdited,
}

/// What a worker that takes over this copy needs to know.
#[derive(Serialize, Deserialize)]
struct Position {
    generation: u64,
    base: String,
}

fn state(name: &str) -> PathBuf {
    Path::new(layout::STATE).join(name)
}

/// It means nothing to Toyon, but `git status` lists every file that differs from it.
fn set_own_head(commit: &str) -> std::io::Result<()> {
    std::fs::write(state("git/HEAD"), format!("{commit}\n"))
}

/// Toyon's own git, whatever the image has, and without the settings that an agent may put in HOME.
pub fn toyon_git() -> Repo {
    Repo::at(layout::TREE)
        .with_program(format!("{}/bin/git", layout::TOOLS))
        .with_env("GIT_CONFIG_GLOBAL", "/dev/null")
        .with_env("GIT_CONFIG_NOSYSTEM", "1")
}

/// Whether there is a file at or under `path` that is not one of `removed`.
fn would_stay(path: &Path, removed: &HashSet<PathBuf>) -> bool {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            path.read_dir().into_iter().flatten().flatten().any(|entry| would_stay(&entry.path(), removed))
        }
        found => found.is_ok() && !removed.contains(path),
    }
}

impl Tree {
    /// Keeps a copy that is already there, unsaved edits and all, unless the chat was rewound since.
    pub async fn open(link: Link, wanted: link::Tree) -> Result<Self> {
        let start = wanted.start.clone().context("no starting point")?;
        let own = toyon_git().with_env("GIT_DIR", state("git")).with_env("GIT_WORK_TREE", layout::TREE);
        // Hashing the index takes longer than writing it. Only Toyon's git reads this one.
        let own = own.with_env("GIT_CONFIG_PARAMETERS", "'index.skipHash=true'");
        files::init(&state("git"))?;
        set_own_head(&start.base)?;
        transfer::fetch(&link, &own, &[&start.commit, &start.extras], &start.base).await?;

        let found =
            std::fs::read(state("position")).ok().and_then(|json| serde_json::from_slice::<Position>(&json).ok());
        let is_new = found.is_none();
        let current = found.filter(|position| position.generation == wanted.generation);
        let is_current = current.is_some();
        let mut tree = Self {
            link,
            own,
            agents: AgentRepo::new(&wanted),
            conversation: wanted.conversation,
            position: current.unwrap_or(Position { generation: wanted.generation, base: start.base.clone() }),
            stored: start.clone(),
            lfs_blobs: HashMap::new(),
        };
        if !is_current {
            if !is_new {
                // Only files that the index knows get removed.
                files::record(&tree.own, &tree.agents, &start.base).await?;
            }
            tree.start_from(&start, is_new).await?;
        }
        Ok(tree)
    }

    async fn start_from(&mut self, start: &Checkpoint, is_new: bool) -> Result<()> {
        extras::restore_lfs_files(&self.own, &start.extras).await?;
        self.own.git(["read-tree", "--reset", "-u", &start.commit]).run().await?;
        if !is_new {
            files::set_aside_untracked(&self.own).await?;
        }
        submodules::fill(&self.own, &start.commit, true).await?;
        extras::restore(&self.own, &start.extras, &self.conversation).await?;
        let is_trunk = start.commit == start.base;
        let agents_commit = if is_trunk { None } else { self.own.resolve(&format!("{}^2", start.commit)).await? };
        self.agents.reset(agents_commit.as_ref().unwrap_or(&start.base), &start.base).await?;
        if !is_trunk {
            files::share_ignored(&self.own, &self.agents).await?;
        }
        self.save_position()
    }

    /// A spare learns its owner, its branch and its agent only when it is claimed.
    pub fn follow(&mut self, wanted: link::Tree) {
        self.agents.set_author([wanted.author_name, wanted.author_email]);
        self.agents.rename_branch(wanted.branch);
        self.conversation = wanted.conversation;
    }

    /// Returns whether the files differ from the previous checkpoint's.
    pub async fn checkpoint(&mut self, occasion: Occasion) -> Result<bool> {
        if occasion == Occasion::IfEdited && files::unrecorded_bytes(&self.own).await? > MAX_INTERIM_BYTES {
            return Ok(false);
        }
        // Git gives up on a file that changes or goes while it is read, as an agent's own can just after its turn.
        let mut tries = 0;
        let (checkpoint, is_edited) = loop {
            tries += 1;
            match self.make_checkpoint(occasion).await {
                Err(_) if tries < RECORD_TRIES => tokio::time::sleep(RECORD_PAUSE).await,
                Err(error) => return Err(error),
                Ok(None) => return Ok(false),
                Ok(Some(made)) => break made,
            }
        };
        let turn = if let Occasion::EndOfTurn(turn) = occasion { turn } else { 0 };
        if checkpoint != self.stored || turn > 0 {
            transfer::upload(&self.link, &self.own, &checkpoint, &self.stored, turn).await?;
            set_own_head(&checkpoint.commit)?;
            self.stored = checkpoint;
        }
        Ok(is_edited)
    }

    /// With whether its files differ from the previous one's. Nothing if `occasion` does not call for one.
    async fn make_checkpoint(&mut self, occasion: Occasion) -> Result<Option<(Checkpoint, bool)>> {
        let base = self.position.base.as_str();
        let is_needed = occasion != Occasion::IfEdited;
        let (tree, head, previous, mut conversation) = tokio::join!(
            files::record(&self.own, &self.agents, base),
            self.agents.copy_head(&self.own, base),
            self.own.tree_of(&self.stored.commit),
            extras::record_conversation(&self.own, if is_needed { &self.conversation } else { &[] })
        );
        let parents: Vec<_> = [base].into_iter().chain(head.as_deref()).collect();
        let (tree, previous) = (tree?, previous?);
        if !is_needed {
            if tree == previous {
                return Ok(None);
            }
            conversation = extras::record_conversation(&self.own, &self.conversation).await;
        }
        let extras = async {
            let lfs_files = extras::new_lfs_files(&self.own, &tree, &parents, &mut self.lfs_blobs).await?;
            extras::record(&self.own, conversation?, lfs_files).await
        };
        let (commit, extras) = tokio::try_join!(self.own.timeless_commit(&tree, &parents), extras)?;
        Ok(Some((Checkpoint { commit, base: base.into(), extras }, tree != previous)))
    }

    /// The files as they are now, for `restore_modes`.
    pub async fn record(&self) -> Result<String> {
        files::record(&self.own, &self.agents, &self.position.base).await
    }

    /// Undoes what only `chmod` has done since `before`.
    pub async fn restore_modes(&self, before: &str) -> Result<()> {
        let changes =
            self.own.git(["diff-tree", "-r", "-z", "--no-renames", before, &self.record().await?]).bytes().await?;
        let mut fields = toyon_git::records(&changes);
        while let (Some(header), Some(path)) = (fields.next(), fields.next()) {
            if let [mode @ (":100644" | ":100755"), "100644" | "100755", old, new, _] =
                str::from_utf8(header)?.split(' ').collect::<Vec<_>>()[..]
                && old == new
            {
                let mode = Permissions::from_mode(if mode == ":100755" { 0o755 } else { 0o644 });
                std::fs::set_permissions(Path::new(layout::TREE).join(OsStr::from_bytes(path)), mode)?;
            }
        }
        Ok(())
    }

    /// Switches the files that differ between two commits, as a checkout would.
    pub async fn apply(&mut self, link::Apply { from, to }: &link::Apply) -> Result<()> {
        const CHANGED: &str = "That has changed since you saw it, so nothing was done. Look at it again.";
        transfer::fetch(&self.link, &self.own, &[from, to], &self.position.base).await?;
        files::record(&self.own, &self.agents, &self.position.base).await?;
        // Git would overwrite an ignored file without a word.
        let changed = async |kind| self.own.git(["diff-tree", "-r", "-z", "--name-only", kind, from, to]).bytes().await;
        let (added, removed) = tokio::try_join!(changed("--diff-filter=A"), changed("--diff-filter=D"))?;
        let in_tree = |path| Path::new(layout::TREE).join(OsStr::from_bytes(path));
        let removed: HashSet<_> = toyon_git::records(&removed).map(in_tree).collect();
        let is_in_the_way = |path: PathBuf| {
            let mut above = path.ancestors().skip(1).filter(|folder| !removed.contains(*folder));
            would_stay(&path, &removed) || above.any(|folder| folder.is_file())
        };
        ensure!(!toyon_git::records(&added).map(in_tree).any(is_in_the_way), CHANGED);
        let switched = self.own.git(["read-tree", "-m", "-u", from, to]).output().await?;
        let complaint = String::from_utf8_lossy(&switched.stderr);
        ensure!(!complaint.contains("Cannot merge") && !complaint.contains("would be"), CHANGED);
        ensure!(switched.status.success(), "The files could not be written. {}", complaint.trim());
        submodules::fill(&self.own, &self.own.git(["write-tree"]).text().await?, false).await?;
        files::share_ignored(&self.own, &self.agents).await
    }

    /// Merges the trunk into the files. Returns those left with conflict markers.
    pub async fn sync(&mut self, order: &link::Sync) -> Result<Vec<String>> {
        if self.position.base == order.onto {
            return Ok(Vec::new());
        }
        transfer::fetch(&self.link, &self.own, &[&order.landed], &order.onto).await?;
        let common = &self.common_with(order).await?;
        let now = files::record(&self.own, &self.agents, &self.position.base).await?;
        // Where there can be no markers, as in a binary file, the first side stays: the chat's.
        let merged = self.own.merge(common, &now, &order.onto).await?;
        self.own.git(["read-tree", "-m", "-u", &now, &merged.tree]).run().await?;
        submodules::fill(&self.own, &merged.tree, false).await?;
        self.position.base.clone_from(&order.onto);
        self.save_position()?;
        self.agents.reset(&order.onto, &order.onto).await?;
        files::share_ignored(&self.own, &self.agents).await?;
        Ok(merged.conflicts)
    }

    /// The files that both sides of a sync went on from.
    async fn common_with(&self, link::Sync { onto, landed, .. }: &link::Sync) -> Result<String> {
        match landed {
            _ if landed.is_empty() => Ok(self.position.base.clone()),
            _ if landed == onto => Ok(onto.clone()),
            // The chat may have synced, or been rewound, since it pushed that.
            _ => Ok(self.own.merge(&format!("{landed}^1"), landed, &self.position.base).await?.tree),
        }
    }

    fn save_position(&self) -> Result<()> {
        // A torn file would read as a new copy, and lose unsaved edits.
        std::fs::write(state("position.new"), serde_json::to_vec(&self.position)?)?;
        std::fs::File::open(state("position.new"))?.sync_all()?;
        Ok(std::fs::rename(state("position.new"), state("position"))?)
    }
}
