//! The layout of `TOYON_HOME`.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use toyon_proto::api::LocalServer;

/// The folders that hold people's work, and what each is.
pub const WORK: [(&str, &str); 4] = [
    ("projects", "the projects that were started in Toyon"),
    ("sample", "the demo's project"),
    ("chats", "a bare repository for each chat, with its branch"),
    ("mirrors", "the history that those borrow"),
];

/// All else that a server keeps in its home.
pub fn own_entries(root: &Path) -> Vec<PathBuf> {
    let folders = ["copies", "jobs", "own-files", "runtime", "shared", "uploads"];
    let files = [Home::SECRET_KEY, LocalServer::FILE, LocalServer::LOCK, "backup.db", "known_hosts"];
    let names =
        root.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let is_own = |name: &String| {
        [Home::DATABASE, "toyon.schema-"].iter().any(|start| name.starts_with(start))
            || folders.iter().chain(&files).any(|own| own == name)
    };
    let mut entries: Vec<_> = names.filter(is_own).map(|name| root.join(name)).collect();
    entries.sort();
    entries
}

pub struct Home {
    root: PathBuf,
    _lock: File,
}

impl Home {
    pub const DATABASE: &str = "toyon.db";
    pub const SECRET_KEY: &str = "secret.key";

    /// Creates it if need be, and keeps any other server out.
    pub fn claim(root: &Path) -> Result<Self> {
        let advice = || format!("Cannot use {}. Set TOYON_HOME to a folder of your own", root.display());
        fs::create_dir_all(root).with_context(advice)?;
        fs::set_permissions(root, Permissions::from_mode(0o700)).with_context(advice)?;
        let root = root.canonicalize()?;
        let lock = File::create(root.join(LocalServer::LOCK)).with_context(advice)?;
        // A command that only looks at the lock holds it for an instant.
        for tries_left in (0..10).rev() {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) if tries_left > 0 => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::WouldBlock) => {
                    bail!("A server is already running in {}. Use it, or stop it with `toyon stop`.", root.display())
                }
                Err(TryLockError::Error(error)) => return Err(error).with_context(advice),
            }
        }
        let _ = fs::remove_file(root.join(LocalServer::FILE));
        let home = Self { root, _lock: lock };
        for folder in [
            home.link(),
            home.agents(),
            home.snapshots(),
            home.copies(),
            home.jobs(),
            home.work_folders(),
            home.uploads(),
            home.founded(),
            home.own_files(),
        ] {
            fs::create_dir_all(folder)?;
        }
        Ok(home)
    }

    pub fn publish(&self, server: &LocalServer) -> Result<()> {
        let file = tempfile::NamedTempFile::new_in(&self.root)?;
        serde_json::to_writer(&file, server)?;
        file.persist(self.root.join(LocalServer::FILE))?;
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    pub fn custom_agents(&self) -> PathBuf {
        self.root.join("agents.json")
    }

    pub fn secret_key(&self) -> PathBuf {
        self.root.join(Self::SECRET_KEY)
    }

    /// Each user's own configuration for agents, encrypted, in a file named by their id.
    pub fn own_files(&self) -> PathBuf {
        self.root.join("own-files")
    }

    /// The keys of the SSH hosts that stored keys have been used with.
    pub fn known_hosts(&self) -> PathBuf {
        self.root.join("known_hosts")
    }

    pub fn database(&self) -> PathBuf {
        self.root.join(Self::DATABASE)
    }

    /// The database's copy, while a backup is being taken.
    pub fn backup_draft(&self) -> PathBuf {
        self.root.join("backup.db")
    }

    pub fn mirror(&self, project: &str) -> PathBuf {
        self.root.join(format!("mirrors/{project}.git"))
    }

    /// A chat's checkpoints.
    pub fn chat_repo(&self, chat: &str) -> PathBuf {
        self.root.join(format!("chats/{chat}.git"))
    }

    pub fn copies(&self) -> PathBuf {
        self.root.join("copies")
    }

    /// What a chat's worker writes. Nothing but removal may look inside its subfolders.
    pub fn copy(&self, chat: &str) -> PathBuf {
        self.copies().join(chat)
    }

    /// The same for short-lived workers, a folder each. Any other folder here is about to be removed.
    pub fn jobs(&self) -> PathBuf {
        self.root.join("jobs")
    }

    /// Overlays' work folders that wait to be used again.
    pub fn work_folders(&self) -> PathBuf {
        self.root.join("runtime/work")
    }

    /// Files that people attached to messages.
    pub fn uploads(&self) -> PathBuf {
        self.root.join("uploads")
    }

    /// The repositories of projects that were started here.
    pub fn founded(&self) -> PathBuf {
        self.root.join("projects")
    }

    pub fn sample(&self) -> PathBuf {
        self.root.join("sample")
    }

    pub fn runtime(&self) -> PathBuf {
        self.root.join("runtime")
    }

    // Workers see the following, read-only.

    pub fn link(&self) -> PathBuf {
        self.root.join("shared/link")
    }

    /// The trunk's files, in `tree`.
    pub fn root_view(&self, project: &str) -> PathBuf {
        self.root.join("shared/roots").join(project)
    }

    /// What the trunk only points to: submodules' commits and LFS files.
    pub fn parts(&self, project: &str) -> PathBuf {
        self.root.join("shared/parts").join(project)
    }

    /// A folder for each cache that was kept, named by its time.
    pub fn caches(&self, project: &str) -> PathBuf {
        self.root.join("shared/caches").join(project)
    }

    pub fn snapshots(&self) -> PathBuf {
        self.root.join("shared/snapshots")
    }

    pub fn toolboxes(&self) -> PathBuf {
        self.root.join("shared/toolboxes")
    }

    pub fn agents(&self) -> PathBuf {
        self.root.join("shared/agents")
    }

    pub fn network(&self) -> PathBuf {
        self.root.join("shared/network")
    }
}
