//! LFS files on their way between a project's remote or checkout and its workers. No `git-lfs` is needed.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use toyon_git::{Pointer, Repo};

use super::lfs_server::Server;
use crate::app::App;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::projects::checkout::Checkout;
use crate::projects::remote::Remote;
use crate::store::Project;

fn stored(app: &App, project: &Project, pointer: &Pointer) -> PathBuf {
    app.home.parts(&project.id).join("lfs").join(&pointer.oid)
}

/// Where git-lfs keeps it for a repository on this machine.
async fn on_disk(repository: &str, Pointer { oid, .. }: &Pointer) -> Result<PathBuf> {
    let git_dir = Checkout::at(repository, "").git_dir().await?;
    Ok(git_dir.join("lfs/objects").join(&oid[..2]).join(&oid[2..4]).join(oid))
}

pub async fn is_used(repo: &Repo, commit: &str) -> Result<bool> {
    let search = repo.git(["grep", "-q", "-F", "filter=lfs", commit, "--", "**/.gitattributes"]);
    Ok(search.with_globs().answer().await?.is_some())
}

/// The file appears only whole, and only with the content that `pointer` names.
pub(super) async fn write(file: &Path, pointer: &Pointer, content: impl AsyncRead + Unpin) -> Result<()> {
    let folder = file.parent().expect("in a folder");
    std::fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(folder)?;
    let (mut out, mut hash) = (tokio::fs::File::from_std(draft.reopen()?), Sha256::new());
    let (mut content, mut chunk) = (content.take(pointer.size), vec![0; 256 << 10]);
    while let length @ 1.. = content.read(&mut chunk).await? {
        hash.update(&chunk[..length]);
        out.write_all(&chunk[..length]).await?;
    }
    if hex::encode(hash.finalize()) != pointer.oid {
        return Err(Error::Conflict(format!("The content of {:.10} is not what its pointer names.", pointer.oid)));
    }
    out.sync_all().await?;
    Ok(draft.persist(file).map(drop).context("storing an LFS file")?)
}

/// Gets the files that `commit` points to.
pub(super) async fn download(app: &App, project: &Project, repo: &Repo, commit: &str) -> Result<()> {
    if !is_used(repo, commit).await? {
        return Ok(());
    }
    let _only_one = app.locks.lock("lfs", &project.id).await;
    let mut wanted = repo.lfs_pointers(commit).await?;
    let is_missing = |pointer: &Pointer| !stored(app, project, pointer).exists();
    wanted.retain(is_missing);
    if project.location.starts_with('/') {
        for pointer in &wanted {
            if let Ok(file) = tokio::fs::File::open(on_disk(&project.location, pointer).await?).await {
                write(&stored(app, project, pointer), pointer, file).await?;
            }
        }
        wanted.retain(is_missing);
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let lost = || Error::Conflict(format!("{} does not have their content.", project.name));
    let remote = Remote::of(app, project, Acting::Reader(None)).await.map_err(|_| lost())?;
    let server = Server::of(app, project, Acting::Reader(None), remote, "download").await?.ok_or_else(lost)?;
    server.download(&wanted, |pointer| stored(app, project, pointer)).await
}

/// Takes a file that is about to land out of a checkpoint's `extras`. Returns whether its content is now at hand.
pub async fn take_from(app: &App, project: &Project, repo: &Repo, extras: Option<&str>, pointer: &Pointer) -> bool {
    let file = stored(app, project, pointer);
    if let Some(extras) = extras.filter(|_| !file.exists()) {
        let (writer, reader) = tokio::io::duplex(256 << 10);
        let read = repo.git(["cat-file", "blob", &format!("{extras}:lfs/{}", pointer.oid)]);
        let _ = tokio::join!(read.stream(tokio::io::empty(), writer), write(&file, pointer, reader));
    }
    file.exists()
}

/// Puts them where git-lfs would look for them in `repository`, a path.
pub async fn copy_into(app: &App, project: &Project, repository: &str, pointers: &[Pointer]) -> Result<()> {
    for pointer in pointers {
        let content = tokio::fs::File::open(stored(app, project, pointer)).await?;
        write(&on_disk(repository, pointer).await?, pointer, content).await?;
    }
    Ok(())
}

/// Comes before the push of the commit that points to them.
pub async fn upload(app: &App, project: &Project, user: &str, pointers: &[Pointer]) -> Result<()> {
    if pointers.is_empty() {
        return Ok(());
    }
    let remote = Remote::of(app, project, Acting::As(user)).await?;
    let path = Path::new(&project.location).join(remote.url.trim_start_matches("file://"));
    match Server::of(app, project, Acting::As(user), remote, "upload").await? {
        Some(server) => server.upload(pointers, |pointer| stored(app, project, pointer)).await,
        None => copy_into(app, project, &path.to_string_lossy(), pointers).await,
    }
}
