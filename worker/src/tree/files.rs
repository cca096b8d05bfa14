//! Turns the files on disk into a git tree.

use std::collections::HashSet;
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
        let config =
            format!("[core]\nrepositoryformatversion = 0\n[include]\npath = {}\n", super::state("author").display());
        std::fs::write(git_dir.join("config"), config)?;
        std::fs::write(git_dir.join("HEAD"), "ref: refs/heads/unborn\n")?;
        // A project with no .gitignore yet must not land its dependencies.
        std::fs::write(git_dir.join("info/exclude"), "node_modules/\n.venv/\n__pycache__/\n")?;
        std::fs::write(git_dir.join("objects/info/alternates"), format!("{}\n", layout::OBJECTS))?;
    }
    let _ = std::fs::remove_file(git_dir.join("index.lock"));
    Ok(())
}

/// Records every file that is not ignored, and ignored ones that the agent's repository tracks.
pub async fn record(own: &Repo, agents: &AgentRepo) -> Result<String> {
    add_all(own).await?;
    let ignored_but_tracked = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let (ours, theirs) = tokio::join!(own.git(ignored_but_tracked).bytes(), agents.git(ignored_but_tracked).bytes());
    // If the agent broke its repository, what was tracked stays tracked.
    if let (ours, Ok(theirs)) = (ours?, theirs)
        && ours != theirs
    {
        let (ours, theirs): (HashSet<_>, HashSet<_>) = (records(&ours).collect(), records(&theirs).collect());
        // Such as a `.env` that was checkpointed before it was ignored.
        update_index(own, &["--force-remove"], &ours - &theirs).await?;
        update_index(own, &["--add", "--remove"], &theirs - &ours).await?;
    }
    own.git(["write-tree"]).text().await
}

/// `git add --all`, which also takes the files inside nested repositories.
pub async fn add_all(repo: &Repo) -> Result<()> {
    let mut entered = HashSet::new();
    loop {
        let untracked = repo.git(["ls-files", "-z", "--others", "--exclude-standard"]).bytes().await?;
        // Git lists a nested repository as `folder/`, and looks inside once the index has any entry there. The
        // entry is for a file that does not exist, so `add` drops it again.
        let mut entries = Vec::new();
        for folder in records(&untracked).filter(|path| path.ends_with(b"/") && entered.insert(path.to_vec())) {
            entries.extend([format!("100644 {EMPTY_BLOB}\t").as_bytes(), folder, b".toyon-nested\0"].concat());
        }
        if entries.is_empty() {
            return repo.git(["add", "--all"]).run().await;
        }
        repo.git(["update-index", "-z", "--replace", "--index-info"]).input(entries).run().await?;
    }
}

async fn update_index(repo: &Repo, flags: &[&str], paths: HashSet<&[u8]>) -> Result<()> {
    let input = paths.into_iter().map(|path| [path, b"\0"].concat()).collect::<Vec<_>>().concat();
    repo.git(["update-index", "-z"]).args(flags).args(["--stdin"]).input(input).run().await
}
