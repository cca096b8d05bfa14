//! Turns the files on disk into a git tree.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use toyon_git::{Repo, records};
use toyon_proto::layout;

use super::agent_repo::AgentRepo;

const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/// Makes a repository that borrows the mirror's objects, or tidies one that a killed worker left.
pub fn init(git_dir: &Path) -> Result<()> {
    if !git_dir.join("objects/info/alternates").exists() {
        for folder in ["info", "objects/info", "refs"] {
            std::fs::create_dir_all(git_dir.join(folder))?;
        }
        // Without `fsync`, a power cut could leave an index that names empty objects.
        let config = format!(
            "[core]\nrepositoryformatversion = 0\nfsync = added\nfsyncMethod = batch\n[include]\npath = {}\n\
             [filter \"lfs\"]\nprocess = {}/bin/toyon lfs-filter\nrequired = true\n",
            super::state("author").display(),
            layout::TOOLS
        );
        std::fs::write(git_dir.join("config"), config)?;
        std::fs::write(git_dir.join("HEAD"), "ref: refs/heads/unborn\n")?;
        // A project with no .gitignore yet must not land its dependencies.
        std::fs::write(git_dir.join("info/exclude"), "node_modules/\n.venv/\n__pycache__/\n")?;
        std::fs::write(git_dir.join("objects/info/alternates"), format!("{}\n", layout::OBJECTS))?;
    }
    let _ = std::fs::remove_file(git_dir.join("index.lock"));
    Ok(())
}

const TRACKED: [&str; 2] = ["ls-files", "-z"];

/// Records every file that is not ignored, and ignored ones that the agent's repository tracks.
pub async fn record(own: &Repo, agents: &AgentRepo, base: &str) -> Result<String> {
    let before = agents.look_at_indexes();
    if add_all(own, true).await? && before.had_same_paths {
        return own.git(["write-tree"]).text().await.inspect(|_| agents.note_same_paths(before));
    }
    let (ours, theirs, tree) =
        tokio::join!(own.git(TRACKED).bytes(), agents.repo.git(TRACKED).bytes(), own.git(["write-tree"]).text());
    let (ours, tree) = (ours?, tree?);
    let Ok(theirs) = theirs else { return Ok(tree) };
    if ours == theirs {
        agents.note_same_paths(before);
        return Ok(tree);
    }
    // Such as a `.env` that was checkpointed before it was ignored, and a file that was added by force.
    let (unwanted, wanted) = (ignored_in_only(own, &ours, &theirs).await?, ignored_in_only(own, &theirs, &ours).await?);
    if unwanted.is_empty() && wanted.is_empty() {
        return Ok(tree);
    }
    let mut unwanted: BTreeSet<_> = records(&unwanted).collect();
    if !unwanted.is_empty() && !agents.is_intact(base).await {
        // It has not stopped tracking the trunk's files on purpose.
        let on_trunk = own.git(["ls-tree", "-r", "-z", "--name-only", base]).bytes().await?;
        records(&on_trunk).for_each(|path| _ = unwanted.remove(path));
    }
    track_instead(own, unwanted, &wanted).await?;
    own.git(["write-tree"]).text().await
}

/// The ignored paths that `listed` has and `other` has not. To test all of an index takes as long as `git status`.
async fn ignored_in_only(own: &Repo, listed: &[u8], other: &[u8]) -> Result<Vec<u8>> {
    if listed == other {
        return Ok(Vec::new());
    }
    // Both are in the index's order.
    let (mut other, mut entries) = (records(other).peekable(), Vec::new());
    for path in records(listed) {
        while other.next_if(|earlier| *earlier < path).is_some() {}
        if other.peek() != Some(&path) {
            entries.extend([format!("100644 {EMPTY_BLOB}\t").as_bytes(), path, b"\0"].concat());
        }
    }
    if entries.is_empty() {
        return Ok(entries);
    }
    // `check-ignore` would read some names as patterns.
    let scratch = tempfile::tempdir_in(layout::STATE)?;
    let only_these = own.clone().with_env("GIT_INDEX_FILE", scratch.path().join("index"));
    only_these.git(["update-index", "-z", "--index-info"]).input(entries).run().await?;
    only_these.git(TRACKED).args(["--cached", "--ignored", "--exclude-standard"]).bytes().await
}

/// The size of the files that are new or changed since the last `record`.
pub async fn unrecorded_bytes(own: &Repo) -> Result<u64> {
    let paths = own.git(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]).bytes().await?;
    let files = records(&paths)
        .filter_map(|path| Path::new(layout::TREE).join(OsStr::from_bytes(path)).symlink_metadata().ok());
    Ok(files.map(|file| file.len()).sum())
}

/// After the agent's index has been reset, has it track the same ignored files as the checkpoint does.
pub async fn share_ignored(own: &Repo, agents: &AgentRepo) -> Result<()> {
    let (ours, theirs) = tokio::try_join!(own.git(TRACKED).bytes(), agents.repo.git(TRACKED).bytes())?;
    let (unwanted, wanted) = (ignored_in_only(own, &theirs, &ours).await?, ignored_in_only(own, &ours, &theirs).await?);
    track_instead(&agents.repo, records(&unwanted).collect(), &wanted).await
}

async fn track_instead(repo: &Repo, unwanted: BTreeSet<&[u8]>, wanted: &[u8]) -> Result<()> {
    update_index(repo, &["--force-remove"], unwanted).await?;
    update_index(repo, &["--add", "--remove"], records(wanted).collect()).await
}

/// Moves untracked files out of the tree. After a rewind, they are those that only a later `.gitignore` ignored.
pub async fn set_aside_untracked(own: &Repo) -> Result<()> {
    let untracked = own.git(["ls-files", "-z", "--others", "--exclude-standard"]).bytes().await?;
    let aside = super::state(&format!("set-aside-{}", std::time::UNIX_EPOCH.elapsed()?.as_millis()));
    for path in records(&untracked).map(|path| Path::new(OsStr::from_bytes(path))) {
        let (from, to) = (Path::new(layout::TREE).join(path), aside.join(path));
        std::fs::create_dir_all(to.parent().expect("under the state folder"))?;
        if from.symlink_metadata()?.is_file() {
            std::fs::copy(from, to)?;
        }
    }
    own.git(["clean", "--force", "-d", "--quiet"]).run().await
}

/// Like `git add --all`, but it also takes the files inside nested repositories. And `add` would store a copy of
/// every file that is as new as the index, because it cannot touch the mirror's read-only objects.
///
/// With `pins`, a repository that `.gitmodules` lists becomes a submodule. Returns whether files were only edited.
pub async fn add_all(repo: &Repo, pins: bool) -> Result<bool> {
    let mut entered = HashSet::new();
    loop {
        let options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"];
        let status = repo.git(["status"]).args(options).bytes().await?;
        // The second letter of each record compares the file with the index.
        let paths = |is_wanted: fn(u8) -> bool| {
            records(&status).filter(move |record| is_wanted(record[1])).map(|record| &record[3..])
        };
        // Git lists a nested repository as `folder/`, and looks inside once the index has any entry there. The
        // entry is for a file that does not exist, so it is dropped again below.
        let mut entries = Vec::new();
        let nested: Vec<_> = paths(|letter| letter == b'?')
            .filter(|path| path.ends_with(b"/") && entered.insert(path.to_vec()))
            .collect();
        for folder in nested {
            let path = &folder[..folder.len() - 1];
            let pinned = if pins { pinned_commit(repo, path).await } else { None };
            entries.extend(match pinned {
                Some(commit) => [format!("160000 {commit}\t").as_bytes(), path, b"\0"].concat(),
                None => [format!("100644 {EMPTY_BLOB}\t").as_bytes(), folder, b".toyon-nested\0"].concat(),
            });
        }
        if entries.is_empty() {
            update_index(repo, &["--force-remove"], paths(|letter| letter == b'D').collect()).await?;
            let changed = paths(|letter| !b" D".contains(&letter)).collect();
            update_index(repo, &["--add", "--remove", "--replace"], changed).await?;
            return Ok(entered.is_empty() && paths(|letter| !b" M".contains(&letter)).next().is_none());
        }
        repo.git(["update-index", "-z", "--replace", "--index-info"]).input(entries).run().await?;
    }
}

async fn pinned_commit(repo: &Repo, path: &[u8]) -> Option<String> {
    let path = OsStr::from_bytes(path);
    let lookup = repo.git(["config", "--file", ".gitmodules", "--fixed-value", "--get-regexp", r"\.path$"]);
    lookup.args([path]).answer().await.ok()??;
    super::submodules::repo_in(&repo.dir().join(path)).resolve("HEAD").await.ok()?
}

async fn update_index(repo: &Repo, flags: &[&str], paths: BTreeSet<&[u8]>) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let input = paths.into_iter().map(|path| [path, b"\0"].concat()).collect::<Vec<_>>().concat();
    repo.git(["update-index", "-z"]).args(flags).args(["--stdin"]).input(input).run().await
}
