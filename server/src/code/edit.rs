//! Changes that people make to files. Each becomes a commit on top of what they saw, which the worker applies only
//! where its files are still the same.

use std::collections::HashSet;

use toyon_git::Change;
use toyon_proto::api::{Revert, SaveFile};
use toyon_proto::event::Event;
use toyon_proto::link::{Apply, request};

use super::Files;
use crate::app::App;
use crate::auth::Actor;
use crate::chats::{latest_checkpoint, repo, to_drive};
use crate::error::{Error, Result};
use crate::reconciler;

pub const MAX_TEXT_BYTES: usize = 1 << 20;
pub const LINK_MODE: &str = "120000";
const MAX_NAMED_PATHS: usize = 100;

/// Returns the checkpoint that has the change.
pub async fn save(app: &App, actor: &Actor, chat: &str, SaveFile { path, text, seen }: SaveFile) -> Result<String> {
    let chat = to_drive(app, actor, chat).await?;
    let seen = Files::of(app, &chat, Some(seen)).await?;
    let mode = seen.find(&path).await?.mode;
    if text.len() > MAX_TEXT_BYTES || mode == LINK_MODE {
        return Err(Error::Invalid("Only a plain file of up to 1 MB can be edited here. Use a terminal.".into()));
    }
    let blob = seen.repo.git(["hash-object", "-w", "--stdin"]).input(text).text().await?;
    let entry = format!("{mode} {blob}\t{path}\0").into_bytes();
    apply(app, &chat.id, &seen, entry, Event::FilesEdited { paths: vec![path], reverted: false, by: actor.person() })
        .await
}

/// Returns the checkpoint that has the change.
pub async fn revert(app: &App, actor: &Actor, chat: &str, Revert { paths, seen, to }: Revert) -> Result<String> {
    let chat = to_drive(app, actor, chat).await?;
    let seen = Files::of(app, &chat, Some(seen)).await?;
    let to = Files::of(app, &chat, Some(to.unwrap_or(latest_checkpoint(&chat).base))).await?;
    let wanted: HashSet<_> = paths.iter().map(String::as_str).collect();
    let (mut entries, mut paths) = (Vec::new(), Vec::new());
    // A file that `to` lacks has the mode 0, which takes it out of an index.
    for Change { mode, id, path } in seen.repo.changes(&seen.commit, &to.commit).await? {
        let name = String::from_utf8_lossy(&path);
        if wanted.contains(&*name) {
            entries.extend([format!("{mode} {id}\t").as_bytes(), &path, b"\0"].concat());
            paths.push(name.into_owned());
        }
    }
    if entries.is_empty() {
        return Err(Error::Invalid("None of those files has a change to undo.".into()));
    }
    paths.truncate(MAX_NAMED_PATHS);
    apply(app, &chat.id, &seen, entries, Event::FilesEdited { paths, reverted: true, by: actor.person() }).await
}

/// `entries` are for `update-index --index-info`.
async fn apply(app: &App, chat: &str, seen: &Files, entries: Vec<u8>, done: Event) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let index = seen.repo.clone().with_env("GIT_INDEX_FILE", scratch.path().join("index"));
    index.git(["read-tree", &seen.commit]).run().await?;
    index.git(["update-index", "-z", "--index-info"]).input(entries).run().await?;
    switch(app, chat, &seen.commit, &index.git(["write-tree"]).text().await?, done).await?;
    Ok(latest_checkpoint(&app.store.known_chat(chat).await?).commit)
}

/// Has the worker go from the commit `seen` to `tree`, then logs `done`.
pub async fn switch(app: &App, chat: &str, seen: &str, tree: &str, done: Event) -> Result<u64> {
    let to = repo::open(app, chat).timeless_commit(tree, &[seen]).await?;
    let applied =
        reconciler::wake(app, chat).await?.request(request::Kind::Apply(Apply { from: seen.into(), to })).await;
    applied.map_err(|error| Error::Conflict(format!("{error:#}")))?;
    app.log.append(chat, done).await
}
