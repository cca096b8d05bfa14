//! Users, and the projects that they belong to.

pub mod routes;
mod team;

use toyon_proto::api::{Role, User};
use toyon_proto::event::{Event, Person};
use toyon_proto::text::one_line;

use crate::app::App;
use crate::auth::Actor;
use crate::error::{Error, Result};
use crate::ids::new_id;
use crate::store::{Chat, UserRow};
use crate::{accounts, agents, budget, chats, projects};

const MAX_NAME_BYTES: usize = 100;
/// In one request.
const MAX_LISTED: usize = 1000;

fn unknown(id_or_name: &str) -> Error {
    Error::NotFound(format!("There is no user \"{}\". Check the name.", one_line(id_or_name, MAX_NAME_BYTES)))
}

/// One who has not been removed.
pub async fn find(app: &App, id_or_name: &str) -> Result<UserRow> {
    app.store.user_row(id_or_name).await?.filter(|row| !row.removed).ok_or_else(|| unknown(id_or_name))
}

/// Each once. Those who have been removed are left out.
pub async fn find_all(app: &App, ids_or_names: &[String]) -> Result<Vec<UserRow>> {
    check_length(ids_or_names)?;
    let mut found = Vec::<UserRow>::new();
    for wanted in ids_or_names {
        let row = app.store.user_row(wanted).await?.ok_or_else(|| unknown(wanted))?;
        if !row.removed && found.iter().all(|earlier| earlier.id != row.id) {
            found.push(row);
        }
    }
    Ok(found)
}

fn check_length(list: &[String]) -> Result<()> {
    if list.len() > MAX_LISTED { Err(Error::Invalid(format!("A list can name up to {MAX_LISTED}."))) } else { Ok(()) }
}

/// The ids of the named projects, and words for them. No list stands for all that are open.
pub async fn projects(app: &App, actor: &Actor, named: Option<Vec<String>>) -> Result<(Option<Vec<String>>, String)> {
    let Some(named) = named else { return Ok((None, "every open project".into())) };
    check_length(&named)?;
    let (mut ids, mut names) = (Vec::new(), Vec::new());
    for project in named {
        let project = projects::to_read(app, actor, &project).await?;
        ids.push(project.id);
        names.push(project.name);
    }
    Ok((Some(ids), if names.is_empty() { "no project".into() } else { names.join(", ") }))
}

/// Checks a new user, and readies the server for them. The caller stores them.
pub async fn prepare(app: &App, name: &str, email: Option<String>, role: Role, all_projects: bool) -> Result<User> {
    let email = email.map(|email| email.trim().to_owned()).filter(|email| !email.is_empty());
    // Both go into commits.
    let fits =
        |text: &str| text.len() <= MAX_NAME_BYTES && text.contains(char::is_alphanumeric) && !text.contains(is_unfit);
    if !fits(name.trim()) || !email.as_deref().is_none_or(fits) {
        return Err(Error::Invalid(
            "A name or email takes up to 100 bytes, with a letter or digit and without < or >.".into(),
        ));
    }
    let user = User { id: new_id(), name: one_line(name, MAX_NAME_BYTES), email, role, all_projects };
    // Either would pass for somebody else.
    if user.name.eq_ignore_ascii_case(&Person::toyon().name) || app.store.user_row(&user.name).await?.is_some() {
        return Err(name_taken(&user));
    }
    if role == Role::Member {
        projects::trust::expect_members(app).await?;
    }
    Ok(user)
}

/// Besides what git refuses, the characters that hide or reorder text.
fn is_unfit(c: char) -> bool {
    c.is_control()
        || matches!(c, '<' | '>' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// As much of a name from elsewhere as can be one here, with room for a number.
pub fn fit_name(name: &str) -> String {
    let name = one_line(&name.replace(is_unfit, " "), MAX_NAME_BYTES);
    name[..name.floor_char_boundary(MAX_NAME_BYTES - 10)].trim().into()
}

pub fn name_taken(user: &User) -> Error {
    Error::Conflict(format!("There is already a user named {}, or there was. Choose another name.", user.name))
}

/// Their chats stay, with all their work.
async fn remove(app: &App, actor: &Actor, user: &str) -> Result<()> {
    change_rights(app, actor, app.store.remove_user(user)).await?;
    accounts::forget_all_of(app, user).await?;
    agents::own_files::store(app, user, &Default::default())
}

/// Makes a change. Whoever loses by it has their streams closed, and what runs in their name stopped.
async fn change_rights(app: &App, by: &Actor, change: impl Future<Output = sqlx::Result<()>>) -> Result<()> {
    let _only_one = app.locks.lock("rights", "").await;
    let before = app.store.users().await?;
    change.await?;
    app.streams.check_again();
    let after = app.store.users().await?;
    let has_left = |user: &str, chat: &Chat| {
        let works =
            |row: &UserRow| row.id == user && row.role != Role::Viewer && row.projects.contains(&chat.project_id);
        before.iter().any(works) && !after.iter().any(works)
    };
    for chat in app.store.chats().await? {
        // A refusal means that there was nothing to stop.
        if chat.status.landing.as_ref().is_some_and(|landing| has_left(&landing.by.id, &chat)) {
            let _ = app.log.append(&chat.id, Event::WithdrawalRequested { by: by.person() }).await;
        }
        if has_left(&chat.owner_id, &chat) {
            let _ = app.log.append(&chat.id, Event::StopRequested { by: by.person() }).await;
            budget::send_to_sleep(app, &chat.id);
        }
        for driver in chat.invited.iter().filter(|person| has_left(&person.id, &chat)) {
            chats::dismiss_driver(app, &chat, &driver.id).await?;
        }
    }
    Ok(())
}
