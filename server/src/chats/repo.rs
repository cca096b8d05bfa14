//! A chat's bare repository, which borrows from the project's mirror. Workers reach it only through packs.

use anyhow::{Context, ensure};
use tokio::io::{AsyncRead, AsyncWrite};
use toyon_git::{Repo, is_object_id};
use toyon_proto::event::{Checkpoint, Event};
use toyon_proto::link::{Fetch, Upload};

use crate::app::App;
use crate::error::Result;
use crate::projects;

const MAX_PACK_BYTES: u64 = 2 << 30;
const COUNT_LIMIT: std::time::Duration = std::time::Duration::from_mins(2);

pub fn open(app: &App, chat: &str) -> Repo {
    Repo::bare(app.home.chat_repo(chat))
}

pub fn create(app: &App, chat: &str, project: &str) -> std::io::Result<()> {
    let folder = app.home.chat_repo(chat);
    projects::create_bare(&folder)?;
    // Relative, so that `TOYON_HOME` can move.
    let mirror = app.home.mirror(project);
    let mirror = mirror.strip_prefix(app.home.root()).expect("inside the home");
    std::fs::write(folder.join("objects/info/alternates"), format!("../../../{}/objects\n", mirror.display()))
}

/// Conversations have refs of their own, since they hold more than a chat's readers may see.
pub const EXTRAS: &str = "refs/extras";

pub async fn copy_checkpoints(app: &App, from: &str, to: &str, with_extras: bool) -> anyhow::Result<()> {
    let extras = with_extras.then(|| format!("{EXTRAS}/*:{EXTRAS}/*"));
    open(app, to).fetch(app.home.chat_repo(from), "refs/checkpoints/*:refs/checkpoints/*").args(extras).run().await
}

pub async fn send_pack(app: &App, chat: &str, fetch: &Fetch, sink: impl AsyncWrite + Unpin) -> anyhow::Result<()> {
    let commits: Vec<_> = fetch.commits.iter().map(String::as_str).collect();
    ensure!(commits.iter().all(|id| is_object_id(id)) && is_object_id(&fetch.base), "not object ids");
    open(app, chat).pack(&commits, &[&fetch.base], sink).await
}

/// Checks a worker's pack and its claims about it, then logs the checkpoint.
pub async fn receive_checkpoint(
    app: &App,
    chat: &str,
    worker: &str,
    upload: Upload,
    pack: impl AsyncRead + Unpin,
) -> Result<()> {
    let _only_one = app.locks.lock("upload", chat).await;
    let checkpoint = verify(app, chat, upload.checkpoint.context("no checkpoint")?, pack).await?;
    let event = Event::Checkpoint { turn: Some(upload.turn).filter(|turn| *turn > 0), checkpoint };
    app.log.append_for(chat, worker, event).await.map(drop)
}

async fn verify(
    app: &App,
    chat: &str,
    claim: toyon_proto::link::Checkpoint,
    pack: impl AsyncRead + Unpin,
) -> anyhow::Result<Checkpoint> {
    let toyon_proto::link::Checkpoint { commit, base, extras } = claim;
    let extras = Some(extras).filter(|extras| !extras.is_empty());
    ensure!([&commit, &base].into_iter().chain(&extras).all(|id| is_object_id(id)), "not object ids");
    let repo = open(app, chat);
    // `--strict` refuses malformed objects, trees that could write into `.git`, and links to missing objects.
    let index =
        repo.git(["index-pack", "--stdin", "--strict", "--fix-thin", &format!("--max-input-size={MAX_PACK_BYTES}")]);
    if let Err(error) = index.stream(pack, tokio::io::sink()).await {
        let files = std::fs::read_dir(repo.dir().join("objects/pack"))?.flatten();
        files
            .filter(|file| file.file_name().as_encoded_bytes().starts_with(b"tmp_"))
            .try_for_each(|file| std::fs::remove_file(file.path()))?;
        return Err(error);
    }

    let mirror = Repo::bare(app.home.mirror(&app.store.known_chat(chat).await?.project_id));
    let first_parent = format!("{commit}^1");
    let (on_trunk, parent) = tokio::try_join!(mirror.has_commit(&base), repo.resolve(&first_parent))?;
    ensure!(on_trunk && parent.as_ref() == Some(&base), "it does not start from the trunk");
    let mut refs = String::new();
    for (folder, id) in [("refs/checkpoints", &commit)].into_iter().chain(extras.iter().map(|id| (EXTRAS, id))) {
        ensure!(repo.has_commit(id).await?, "{id} is not a commit");
        refs += &format!("update {folder}/{id} {id}\n");
    }
    let changes = tokio::time::timeout(COUNT_LIMIT, crate::code::diff::count(&repo, &base, &commit))
        .await
        .context("it has too many files")??;
    repo.git(["update-ref", "--stdin"]).input(refs).run().await?;
    Ok(Checkpoint { commit, base, extras, changes })
}
