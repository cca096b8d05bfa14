//! Who else reads and drives a chat, and handing it to a new owner.

use std::time::Duration;

use toyon_proto::api::{AuditKind, Role, Sharing};
use toyon_proto::event::{Event, Person};

use super::{to_read, to_share};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::error::{Error, Result};
use crate::store::{Chat, UserRow};
use crate::{audit, budget, notifications, people};

const SLEEP_LIMIT: Duration = Duration::from_mins(1);

fn in_project(chat: &Chat, row: UserRow) -> Result<Person> {
    match row.projects.contains(&chat.project_id) {
        true => Ok(Person { id: row.id, name: row.name }),
        false => Err(Error::Invalid(format!("{} is not in this chat's project. Have them added first.", row.name))),
    }
}

pub async fn share(app: &App, actor: &Actor, chat: &str, sharing: Sharing) -> Result<()> {
    let _only_one = app.locks.lock("share", chat).await;
    let chat = to_share(app, actor, chat).await?;
    let invited = match &sharing.invited {
        None => chat.invited.clone(),
        Some(named) => {
            // One who has left the project since is dropped, and holds nothing up.
            let has_left = |row: &UserRow| {
                chat.invited.iter().any(|own| own.id == row.id) && !row.projects.contains(&chat.project_id)
            };
            let others =
                people::find_all(app, named).await?.into_iter().filter(|row| row.id != chat.owner_id && !has_left(row));
            others.map(|row| in_project(&chat, row)).collect::<Result<_>>()?
        }
    };
    let private = sharing.private.unwrap_or(chat.private);
    if (private, &invited) != (chat.private, &chat.invited) {
        app.log.append(&chat.id, Event::Shared { private, invited: invited.clone(), by: actor.person() }).await?;
        app.streams.check_again();
    }
    for person in chat.invited.iter().filter(|person| !invited.contains(person)) {
        dismiss_driver(app, &chat, &person.id).await?;
    }
    for person in invited.iter().filter(|person| !chat.invited.contains(person)) {
        notifications::ask(app, &person.id, &chat, format!("{} invited you to this chat.", actor.user.name));
    }
    Ok(())
}

/// Its new owner's key will pay, so it is theirs only once they take it.
pub async fn offer(app: &App, actor: &Actor, chat: &str, to: &str) -> Result<()> {
    let _only_one = app.locks.lock("share", chat).await;
    let chat = to_share(app, actor, chat).await?;
    let row = people::find(app, to).await?;
    if row.role == Role::Viewer || row.id == chat.owner_id {
        return Err(Error::Invalid(format!("{} owns it already, or is a viewer. Choose another member.", row.name)));
    }
    let person = in_project(&chat, row)?;
    set_offer(app, &chat, Some(&person)).await?;
    audit::record_in(app, actor, &chat.id, AuditKind::Access, format!("Offered the chat to {}", person.name)).await?;
    notifications::ask(app, &person.id, &chat, format!("{} asks you to take this chat over.", actor.user.name));
    Ok(())
}

/// Either side can.
pub async fn end_offer(app: &App, actor: &Actor, chat: &str) -> Result<()> {
    let _only_one = app.locks.lock("share", chat).await;
    let chat = to_read(app, actor, chat).await?;
    actor.may(Action::TakeOver(&chat)).or_else(|_| actor.may(Action::Share(&chat)))?;
    set_offer(app, &chat, None).await
}

async fn set_offer(app: &App, chat: &Chat, to: Option<&Person>) -> Result<()> {
    app.store.offer_chat(&chat.id, to).await?;
    app.log.announce(&chat.id);
    app.streams.check_again();
    Ok(())
}

pub async fn take_over(app: &App, actor: &Actor, chat: &str) -> Result<()> {
    let _only_one = app.locks.lock("share", chat).await;
    let chat = to_read(app, actor, chat).await?;
    if chat.owner_id == actor.user.id {
        return actor.may(Action::Share(&chat));
    }
    actor.may(Action::TakeOver(&chat))?;
    budget::disk::require_room(app, &actor.user.id).await?;
    chat.status.require_idle().map_err(|refusal| Error::Conflict(refusal.into()))?;
    // Whatever its last owner left running ends first.
    if let Some(worker) = app.workers.of_chat(&chat.id) {
        budget::send_to_sleep(app, &chat.id);
        let is_gone = || app.workers.of_chat(&chat.id).is_none_or(|now| now.id != worker.id);
        let ended = app.log.wait_until(&chat.id, |now| is_gone() || !now.status.can_sleep());
        if tokio::time::timeout(SLEEP_LIMIT, ended).await.is_err() || !is_gone() {
            return Err(Error::Conflict("This chat is still busy. Try again when it is idle.".into()));
        }
    }
    let from = Person { id: chat.owner_id, name: chat.owner_name };
    app.log.append(&chat.id, Event::TakenOver { from, by: actor.person() }).await?;
    app.streams.check_again();
    Ok(())
}

/// For somebody who can no longer drive: their waiting messages go, and their shells once the chat is idle.
pub async fn dismiss_driver(app: &App, chat: &Chat, user: &str) -> Result<()> {
    for queued in &chat.status.queue {
        if super::message(app, &chat.id, &queued.id).await?.by.id == user {
            // Its turn may have started.
            let _ = app.log.append(&chat.id, Event::MessageWithdrawn { id: queued.id.clone() }).await;
        }
    }
    budget::send_to_sleep(app, &chat.id);
    Ok(())
}
