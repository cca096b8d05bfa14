//! What a checkpoint keeps apart from the tree: the agent's conversation, and the files inside submodules.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use toyon_git::{Repo, records};
use toyon_proto::layout;

use super::{files, state};

/// `own`, looking at another folder through a new, empty index.
fn view(own: &Repo, folder: impl AsRef<Path>, index: &str) -> Repo {
    for stale in [index.to_owned(), format!("{index}.lock")] {
        let _ = std::fs::remove_file(state(&stale));
    }
    let folder = folder.as_ref();
    own.clone().in_dir(folder).with_env("GIT_WORK_TREE", folder).with_env("GIT_INDEX_FILE", state(index))
}

/// Returns the commit's id, or nothing if there is nothing to keep.
pub async fn record(own: &Repo, conversation: &[String]) -> Result<String> {
    let mut parts: Vec<(Vec<u8>, String)> = Vec::new();
    let present: Vec<_> = conversation.iter().filter(|path| Path::new(layout::HOME).join(path).exists()).collect();
    if !present.is_empty() {
        let home = view(own, layout::HOME, "part.index");
        home.git(["add", "--force", "--"]).args(present).run().await?;
        parts.push((b"home".into(), home.git(["write-tree"]).text().await?));
    }
    for path in submodules(own).await? {
        let folder = Path::new(layout::TREE).join(OsStr::from_bytes(&path));
        if std::fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some()) {
            let submodule = view(own, folder, "part.index");
            files::add_all(&submodule).await?;
            parts.push(([b"submodules/", path.as_slice()].concat(), submodule.git(["write-tree"]).text().await?));
        }
    }
    if parts.is_empty() {
        return Ok(String::new());
    }
    let whole = view(own, layout::STATE, "extras.index");
    for (prefix, tree) in parts {
        let prefix = [b"--prefix=", prefix.as_slice(), b"/"].concat();
        whole.git([OsStr::new("read-tree"), OsStr::from_bytes(&prefix), OsStr::new(&tree)]).run().await?;
    }
    own.timeless_commit(&whole.git(["write-tree"]).text().await?, &[]).await
}

async fn submodules(own: &Repo) -> Result<Vec<Vec<u8>>> {
    if !Path::new(layout::TREE).join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let index = own.git(["ls-files", "-z", "--format=%(objectmode) %(path)"]).bytes().await?;
    Ok(records(&index).filter_map(|entry| entry.strip_prefix(b"160000 ")).map(Vec::from).collect())
}

pub async fn restore(own: &Repo, extras: &str, conversation: &[String]) -> Result<()> {
    for path in conversation.iter().map(|path| Path::new(layout::HOME).join(path)) {
        let _ = std::fs::remove_dir_all(&path).or_else(|_| std::fs::remove_file(&path));
    }
    if extras.is_empty() {
        return Ok(());
    }
    for (part, folder) in [("home", layout::HOME), ("submodules", layout::TREE)] {
        if let Some(tree) = own.resolve(&format!("{extras}:{part}")).await? {
            view(own, folder, "part.index").git(["read-tree", "--reset", "-u", &tree]).run().await?;
        }
    }
    Ok(())
}
