use toyon_proto::event::Event;

use super::{latest_checkpoint, repo, settle, to_drive, to_read};
use crate::app::App;
use crate::auth::Actor;
use crate::code::edit;
use crate::error::{Error, Result};

/// Merges what `from` would land into `chat`'s files. `from` stays as it is.
pub async fn combine(app: &App, actor: &Actor, chat: &str, from: &str) -> Result<u64> {
    let (chat, from) = (to_drive(app, actor, chat).await?, to_read(app, actor, from).await?);
    if from.project_id != chat.project_id || from.id == chat.id {
        return Err(Error::Invalid("Choose another chat of the same project.".into()));
    }
    let (own, theirs) = (latest_checkpoint(&settle(app, &chat).await?), latest_checkpoint(&from));
    if theirs.changes.files == 0 {
        return Err(Error::Conflict(format!("“{}” has no changes to bring in.", from.title)));
    }
    let repo = repo::open(app, &chat.id);
    repo.fetch(app.home.chat_repo(&from.id), &format!("refs/checkpoints/{0}:refs/checkpoints/{0}", theirs.commit))
        .run()
        .await?;
    let merged = repo.merge(&theirs.base, &own.commit, &theirs.commit).await?;
    let done = Event::Combined { from: from.id, title: from.title, conflicts: merged.conflicts, by: actor.person() };
    edit::switch(app, &chat.id, &own.commit, &merged.tree, done).await
}
