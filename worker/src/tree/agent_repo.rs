//! The `.git` in the working tree.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use toyon_git::Repo;
use toyon_proto::{layout, link};

use super::{files, state, toyon_git};

pub struct AgentRepo {
    pub repo: Repo,
    /// The worker's index and the agent's, when they were last seen to list the same paths.
    agreed: Mutex<Option<(Stamp, Stamp)>>,
    branch: String,
    trunk: String,
    author: [String; 2],
}

/// Git replaces an index whenever it changes one.
type Stamp = (u64, u64, i64, i64);

/// The two indexes, just before the files are recorded.
pub struct Indexes {
    pub had_same_paths: bool,
    agents: Option<Stamp>,
}

fn stamp(git_dir: PathBuf) -> Option<Stamp> {
    let index = git_dir.join("index").metadata().ok()?;
    Some((index.ino(), index.len(), index.ctime(), index.ctime_nsec()))
}

fn git_dir() -> PathBuf {
    Path::new(layout::TREE).join(".git")
}

impl AgentRepo {
    pub fn new(wanted: &link::Tree) -> Self {
        Self {
            repo: toyon_git().with_env("GIT_DIR", git_dir()),
            agreed: Mutex::default(),
            branch: wanted.branch.clone(),
            trunk: wanted.trunk.clone(),
            author: [wanted.author_name.clone(), wanted.author_email.clone()],
        }
    }

    /// What was noted counts once, so a recording that fails leaves nothing to trust.
    pub fn look_at_indexes(&self) -> Indexes {
        let (agreed, agents) = (self.agreed.lock().expect("never poisoned").take(), stamp(git_dir()));
        Indexes { had_same_paths: agreed.is_some() && agreed == stamp(state("git")).zip(agents), agents }
    }

    /// The worker's index now lists the paths that the agent's did `before`. The agent may have changed its own since.
    pub fn note_same_paths(&self, before: Indexes) {
        *self.agreed.lock().expect("never poisoned") = stamp(state("git")).zip(before.agents);
    }

    /// Whether it still has an index, and the trunk's history.
    pub async fn is_intact(&self, base: &str) -> bool {
        git_dir().join("index").exists() && self.repo.is_ancestor(base, "HEAD").await.unwrap_or(false)
    }

    /// Puts the chat's branch at `head` and the trunk at `base`, leaving the files alone.
    pub async fn reset(&self, head: &str, base: &str) -> Result<()> {
        self.write_author()?;
        if git_dir().exists() && self.point(head, base).await.is_ok() {
            return Ok(());
        }
        // A damaged repository is set aside, in case it holds something of worth.
        if git_dir().exists() {
            let aside = state(&format!("damaged-git-{}", std::time::UNIX_EPOCH.elapsed()?.as_millis()));
            tokio::process::Command::new("mv").arg(git_dir()).arg(aside).status().await?;
        }
        files::init(&git_dir())?;
        // Commits from an earlier life of this chat are in the worker's repository.
        let alternates = format!("{}\n{}\n", layout::OBJECTS, state("git/objects").display());
        std::fs::write(git_dir().join("objects/info/alternates"), alternates)?;
        // It knows the files' sizes and times, so the agent's first `git status` need not read them all.
        std::fs::copy(state("git/index"), git_dir().join("index"))?;
        self.point(head, base).await
    }

    async fn point(&self, head: &str, base: &str) -> Result<()> {
        let Self { branch, trunk, .. } = self;
        let refs = format!("update refs/heads/{branch} {head}\nupdate refs/heads/{trunk} {base}\n");
        tokio::try_join!(
            self.repo.git(["update-ref", "--stdin"]).input(refs).run(),
            self.repo.git(["read-tree", "--reset", head]).run()
        )?;
        Ok(std::fs::write(git_dir().join("HEAD"), format!("ref: refs/heads/{branch}\n"))?)
    }

    /// Without git, since a message is waiting. Only `point` has written the branch so far.
    pub fn rename_branch(&mut self, branch: String) {
        let old = std::mem::replace(&mut self.branch, branch);
        let file = |branch: &str| git_dir().join("refs/heads").join(branch);
        if old != self.branch && std::fs::rename(file(&old), file(&self.branch)).is_ok() {
            let _ = std::fs::write(git_dir().join("HEAD"), format!("ref: refs/heads/{}\n", self.branch));
        }
    }

    pub fn set_author(&mut self, author: [String; 2]) {
        if self.author != author {
            self.author = author;
            let _ = self.write_author();
        }
    }

    /// In a file of its own, which the repository's settings include.
    fn write_author(&self) -> std::io::Result<()> {
        let [name, email] = self.author.each_ref().map(|text| text.replace('\\', "\\\\").replace('"', "\\\""));
        std::fs::write(state("author"), format!("[user]\nname = \"{name}\"\nemail = \"{email}\"\n"))
    }

    /// The agent's latest commit, now also in `own`. Nothing if it made none, or if its history is damaged.
    pub async fn copy_head(&self, own: &Repo, base: &str) -> Option<String> {
        let head = self.repo.resolve("HEAD^{commit}").await.ok()?.filter(|head| head != base)?;
        // The ref is set only once all of that history has been copied and checked.
        let copied = own.resolve("refs/agent").await.ok()?;
        if copied.as_ref() != Some(&head) {
            self.repo.pack_into(&head, base, own.git(["unpack-objects", "-q", "--strict"])).await.ok()?;
            own.git(["update-ref", "refs/agent", &head]).run().await.ok()?;
        }
        Some(head)
    }
}
