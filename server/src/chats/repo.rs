//! A chat's bare repository, which borrows from the project's mirror. Workers reach it only through packs.

use anyhow::{Context, ensure};
use tokio::io::{AsyncRead, AsyncWrite};
use toyon_git::{Merged, Repo, is_object_id};
use toyon_proto::event::{Checkpoint, Event};
use toyon_proto::link::{Fetch, Upload};

use crate::app::App;
use crate::error::Result;
use crate::projects;
use crate::store::Chat;

const MAX_PACK_BYTES: u64 = 2 << 30;
const MANY_FILES: u64 = 10_000;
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

/// The files of `work` for a commit on top of `head`, and the trunk commit that they are based on. After a rewind,
/// `head` may have a later trunk, whose changes the files as they are would undo.
pub async fn files_after(repo: &Repo, work: &Checkpoint, head: &str, trunk: &str) -> anyhow::Result<(Merged, String)> {
    match repo.merge_base(head, trunk).await? {
        Some(later) if !repo.is_ancestor(&later, &work.base).await? => {
            Ok((repo.merge(&work.base, &work.commit, &later).await?, later))
        }
        _ => Ok((Merged { tree: repo.tree_of(&work.commit).await?, conflicts: Vec::new() }, work.base.clone())),
    }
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
    let known = app.store.known_chat(chat).await?;
    let checkpoint = verify(app, &known, upload.checkpoint.context("no checkpoint")?, pack).await?;
    let files = checkpoint.changes.files;
    let event = Event::Checkpoint { turn: Some(upload.turn).filter(|turn| *turn > 0), checkpoint };
    app.log.append_for(chat, worker, event).await?;
    if files >= MANY_FILES && super::latest_checkpoint(&known).changes.files < MANY_FILES {
        let text = format!(
            "This chat has {files} changed or untracked files, which makes it slow, and all would land. If they are build \
             output or dependencies, have the agent add them to .gitignore."
        );
        app.log.append(chat, Event::notice(text)).await?;
    }
    Ok(())
}

async fn verify(
    app: &App,
    chat: &Chat,
    claim: toyon_proto::link::Checkpoint,
    pack: impl AsyncRead + Unpin,
) -> anyhow::Result<Checkpoint> {
    let toyon_proto::link::Checkpoint { commit, base, extras } = claim;
    let extras = Some(extras).filter(|extras| !extras.is_empty());
    ensure!([&commit, &base].into_iter().chain(&extras).all(|id| is_object_id(id)), "not object ids");
    let repo = open(app, &chat.id);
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

    let mirror = Repo::bare(app.home.mirror(&chat.project_id));
    let kept = [("refs/checkpoints", &commit)].into_iter().chain(extras.iter().map(|id| (EXTRAS, id)));
    let refs: String = kept.clone().map(|(folder, id)| format!("update {folder}/{id} {id}\n")).collect();
    // A tag would peel to another id.
    let questions = [format!("{commit}^{{tree}}"), format!("{commit}^1")].into_iter();
    let facts =
        repo.git(["rev-parse"]).args(questions.chain(kept.clone().map(|(_, id)| format!("{id}^{{commit}}")))).text();
    let count = tokio::time::timeout(COUNT_LIMIT, crate::code::diff::count(&repo, &base, &commit));
    let (on_trunk, facts, changes) = tokio::join!(mirror.has_commit(&base), facts, count);
    let facts = facts.context("it is not a commit on the trunk")?;
    let mut facts = facts.lines();
    let tree = facts.next().unwrap_or_default().to_owned();
    ensure!(on_trunk? && facts.next() == Some(&base), "it does not start from the trunk");
    ensure!(facts.eq(kept.map(|(_, id)| id)), "it is not a commit");
    let changes = changes.context("it has too many files")??;
    repo.git(["update-ref", "--stdin"]).input(refs).run().await?;
    Ok(Checkpoint { commit, tree, base, extras, changes })
}
