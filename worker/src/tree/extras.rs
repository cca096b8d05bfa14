//! What a checkpoint keeps apart from the tree: the agent's conversation, new LFS files, and changes inside submodules.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use toyon_git::{Pointer, Repo, records};
use toyon_proto::layout;

use super::{files, state};
use crate::lfs;

/// `own`, looking at another folder through a new, empty index.
fn view(own: &Repo, folder: impl AsRef<Path>, index: &str) -> Repo {
    for stale in [index.to_owned(), format!("{index}.lock")] {
        let _ = std::fs::remove_file(state(&stale));
    }
    let folder = folder.as_ref();
    let view = own.clone().in_dir(folder).with_env("GIT_WORK_TREE", folder).with_env("GIT_INDEX_FILE", state(index));
    // Here files are kept whole, never as pointers.
    view.with_env("GIT_CONFIG_PARAMETERS", "'filter.lfs.process=' 'filter.lfs.required=false'")
}

/// The tree of those of `conversation` that exist.
pub async fn record_conversation(own: &Repo, conversation: &[String]) -> Result<Option<String>> {
    let present: Vec<_> = conversation.iter().filter(|path| Path::new(layout::HOME).join(path).exists()).collect();
    if present.is_empty() {
        return Ok(None);
    }
    let home = view(own, layout::HOME, "part.index");
    home.git(["add", "--force", "--"]).args(present).run().await?;
    home.git(["write-tree"]).text().await.map(Some)
}

/// Returns the commit's id, or nothing if there is nothing to keep.
pub async fn record(own: &Repo, conversation: Option<String>, lfs_files: Option<String>) -> Result<String> {
    let mut parts = Vec::new();
    for path in submodules(own).await? {
        let folder = Path::new(layout::TREE).join(OsStr::from_bytes(&path));
        if std::fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some())
            && !super::submodules::is_untouched(&folder).await
        {
            let submodule = view(own, folder, "part.index");
            files::add_all(&submodule, false).await?;
            parts.push((path, submodule.git(["write-tree"]).text().await?));
        }
    }
    let mut submodules = None;
    if !parts.is_empty() {
        let whole = view(own, layout::STATE, "extras.index");
        for (prefix, tree) in parts {
            let prefix = [b"--prefix=", prefix.as_slice(), b"/"].concat();
            whole.git([OsStr::new("read-tree"), OsStr::from_bytes(&prefix), OsStr::new(&tree)]).run().await?;
        }
        submodules = Some(whole.git(["write-tree"]).text().await?);
    }
    let entry = |(name, tree): (&str, Option<String>)| Some(format!("040000 tree {}\t{name}\n", tree?));
    let entries: String = [("home", conversation), ("lfs", lfs_files), ("submodules", submodules)]
        .into_iter()
        .filter_map(entry)
        .collect();
    if entries.is_empty() {
        return Ok(entries);
    }
    own.timeless_commit(&own.git(["mktree"]).input(entries).text().await?, &[]).await
}

/// The tree of the LFS files that a checkpoint of `tree` points to and only this worker has. `blobs` remembers their ids.
pub async fn new_lfs_files(
    own: &Repo,
    tree: &str,
    parents: &[&str],
    blobs: &mut HashMap<String, String>,
) -> Result<Option<String>> {
    if !lfs::own_folder().exists() {
        return Ok(None);
    }
    let mut entries = String::new();
    for Pointer { oid, .. } in own.new_lfs_pointers(&own.timeless_commit(tree, parents).await?, parents[0]).await? {
        let file = lfs::own_folder().join(&oid);
        if !blobs.contains_key(&oid) && file.exists() {
            blobs.insert(oid.clone(), own.git(["hash-object", "-w", "--no-filters"]).args([file]).text().await?);
        }
        entries.extend(blobs.get(&oid).map(|blob| format!("100644 blob {blob}\t{oid}\n")));
    }
    if entries.is_empty() { Ok(None) } else { own.git(["mktree"]).input(entries).text().await.map(Some) }
}

/// Comes before the files that point to them are checked out.
pub async fn restore_lfs_files(own: &Repo, extras: &str) -> Result<()> {
    if !extras.is_empty()
        && let Some(tree) = own.resolve(&format!("{extras}:lfs")).await?
    {
        std::fs::create_dir_all(lfs::own_folder())?;
        view(own, lfs::own_folder(), "part.index").git(["read-tree", "--reset", "-u", &tree]).run().await?;
    }
    Ok(())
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
