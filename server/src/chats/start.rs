//! Starting a chat: from a spare if one fits.

use toyon_git::Repo;
use toyon_proto::api::{NewChat, NewMessage, Sent};
use toyon_proto::event::{Branch, Checkpoint, Event, Pause};

use super::origin::{self, Commits, Origin};
use super::{messages, repo, title_of, to_drive};
use crate::app::App;
use crate::auth::{Action, Actor};
use crate::code::diff;
use crate::error::{Error, Result};
use crate::events::Status;
use crate::ids::new_id;
use crate::projects::{self, carry, parts, remote, trunk};
use crate::store::{self, Project, Role};
use crate::{agents, budget, standby};

const MAX_GROUP_BYTES: usize = 100;

/// With a `pause`, its message waits.
pub async fn start(app: &App, actor: &Actor, new: NewChat, pause: Option<Pause>) -> Result<Sent> {
    let carries = new.carry.unwrap_or(false);
    actor.may(if carries { Action::Administer } else { Action::StartChat })?;
    if new.group.as_ref().is_some_and(|group| group.is_empty() || group.len() > MAX_GROUP_BYTES) {
        return Err(Error::Invalid(format!("A group takes 1 to {MAX_GROUP_BYTES} bytes.")));
    }
    let from = new.from.as_deref().map(str::trim);
    let project = origin::project(app, actor, new.project.as_deref(), from).await?;
    let agent = &new.agent.map_or_else(|| agents::default_for(app, &actor.user.id), Ok)?;
    let request = messages::checked_id(new.message.id.clone())?;
    let mut first = NewMessage { replaces: None, id: Some(request.clone()), ..new.message };
    let Origin { title, commits } = match from {
        Some(from) => origin::read(app, actor, &project, from, &mut first).await?,
        None => Origin::default(),
    };
    if carries && commits.is_some() {
        return Err(Error::Invalid(
            "A chat starts either from a branch or with uncommitted changes. Choose one.".into(),
        ));
    }
    let has_nothing_to_say = first.text.trim().is_empty() && first.attachments.as_ref().is_none_or(Vec::is_empty);
    let first = match commits.is_some() && has_nothing_to_say {
        true => agents::find(app, agent).map(|_| None)?,
        false => Some(messages::compose(app, actor, agent, &actor.user.id, first, &Status::default()).await?),
    };
    let title = title.or_else(|| first.as_ref().map(title_of)).unwrap_or_default();
    let (message, event) =
        (first.as_ref().map(|first| first.id.clone()).unwrap_or_default(), first.map(Event::UserMessage));
    let _only_one = app.locks.lock("start", &request).await;
    if let Some(chat) = app.store.chat_for_request(&actor.user.id, &request).await? {
        to_drive(app, actor, &chat).await?;
        return Ok(Sent { seq: app.log.append_all(&chat, Vec::from_iter(event)).await?, chat, message });
    }

    budget::disk::require_room(app, &actor.user.id).await?;
    let mut notices = Vec::new();
    let trunk = match trunk::refresh(app, &project, remote::PATIENCE).await {
        Err(Error::Conflict(unreachable)) => {
            notices.push(format!("This chat starts from {} as it was last seen. {unreachable}", project.trunk));
            trunk::known(app, &project).await?
        }
        refreshed => refreshed?,
    };
    notices.extend(projects::settings::surprises(app, &project, &trunk.commit).await?);
    let profile = new.profile.as_deref().filter(|name| trunk.settings.default_profile.as_deref() != Some(name));
    if let Some(name) = profile.filter(|name| !trunk.settings.profiles.contains_key(*name)) {
        return Err(Error::Invalid(format!(
            "{} has no profile \"{name}\". Add it under `profiles`, or leave it out.",
            project.name
        )));
    }

    let row = store::NewChat {
        id: &new_id(),
        role: Role::Chat,
        recipe: None,
        profile,
        project_id: &project.id,
        owner_id: &actor.user.id,
        private: new.private.unwrap_or(false),
        request: Some(&request),
        title: &title,
        agent,
        base: &trunk.commit,
        branch: commits.as_ref().and_then(|commits| commits.branch.as_deref()),
    };
    let spare = if carries || commits.is_some() || profile.is_some() || pause.is_some() {
        None
    } else {
        standby::claim(app, &project, &trunk, &row).await?
    };
    let (chat, mut events) = match (spare, &commits) {
        (Some((chat, catch_up)), _) => (chat, Vec::from_iter(catch_up)),
        (None, Some(commits)) => (row.id.into(), create_from(app, actor, &project, &row, commits).await?),
        (None, None) if carries => {
            let changes =
                create_with(app, &row, async |repo| carry::uncommitted(&project, &trunk.commit, repo).await).await?;
            (row.id.into(), vec![changes])
        }
        (None, None) => {
            repo::create(app, row.id, &project.id)?;
            app.store.add_chat(&row).await?;
            (row.id.into(), Vec::new())
        }
    };
    if let Some(group) = &new.group {
        app.store.set_group(&chat, group).await?;
    }
    let after_message = notices.len() as u64;
    events.extend(pause.map(Event::Paused));
    events.extend(event.into_iter().chain(notices.into_iter().map(Event::notice)));
    Ok(Sent { seq: app.log.append_all(&chat, events).await? - after_message, chat, message })
}

/// A chat with no message yet, whose one change is a new file at the top of the tree.
pub async fn start_with_file(
    app: &App,
    actor: &Actor,
    project: &Project,
    title: &str,
    name: &str,
    text: &str,
) -> Result<String> {
    let base = trunk::known(app, project).await?.commit;
    let row = store::NewChat {
        id: &new_id(),
        role: Role::Chat,
        recipe: None,
        profile: None,
        project_id: &project.id,
        owner_id: &actor.user.id,
        private: false,
        request: None,
        title,
        agent: &agents::default_for(app, &actor.user.id)?,
        base: &base,
        branch: None,
    };
    let add_file = async |repo: &Repo| {
        let blob = repo.git(["hash-object", "-w", "--stdin"]).input(text).text().await?;
        let entries =
            [repo.git(["ls-tree", "-z", &base]).bytes().await?, format!("100644 blob {blob}\t{name}\0").into()];
        Ok(repo.git(["mktree", "-z"]).input(entries.concat()).text().await?)
    };
    app.log.append(row.id, create_with(app, &row, add_file).await?).await?;
    Ok(row.id.into())
}

/// Creates a chat that starts with the tree that `make_tree` puts in its repository. Returns its first checkpoint.
async fn create_with(
    app: &App,
    chat: &store::NewChat<'_>,
    make_tree: impl AsyncFnOnce(&Repo) -> Result<String>,
) -> Result<Event> {
    repo::create(app, chat.id, chat.project_id)?;
    let repo = repo::open(app, chat.id);
    let tree = make_tree(&repo).await.inspect_err(|_| _ = std::fs::remove_dir_all(repo.dir()))?;
    Ok(Event::Checkpoint { turn: None, checkpoint: add(app, chat, tree, None).await? })
}

/// Creates a chat that goes on from `commits`. Returns its first events.
async fn create_from(
    app: &App,
    actor: &Actor,
    project: &Project,
    chat: &store::NewChat<'_>,
    commits: &Commits,
) -> Result<Vec<Event>> {
    repo::create(app, chat.id, chat.project_id)?;
    let repo = repo::open(app, chat.id);
    let fetched = commits.fetch(app, actor, project, &repo, chat.base).await;
    let (head, base) = fetched.inspect_err(|_| _ = std::fs::remove_dir_all(repo.dir()))?;
    // A fork's author must not choose what is fetched with anybody's credentials.
    let wanted = if commits.branch.is_some() { &head } else { &base };
    let missing = parts::fetch(app, project, &repo, wanted, Some(&actor.user.id)).await;
    let checkpoint =
        add(app, &store::NewChat { base: &base, ..*chat }, repo.tree_of(&head).await?, Some(&head)).await?;
    let branch = Branch { name: chat.branch(), head, work: checkpoint.commit.clone() };
    let taken_in = Event::BranchTakenIn { branch, pull: commits.pull.clone(), conflicts: Vec::new(), onto: None };
    Ok([Event::Checkpoint { turn: None, checkpoint }, taken_in]
        .into_iter()
        .chain(missing.into_iter().map(Event::notice))
        .collect())
}

/// Stores `chat`, whose repository has `tree`. The agent's branch starts at `head`, if not at the base.
async fn add(app: &App, chat: &store::NewChat<'_>, tree: String, head: Option<&str>) -> Result<Checkpoint> {
    let repo = repo::open(app, chat.id);
    let parents: Vec<_> = [chat.base].into_iter().chain(head.filter(|head| *head != chat.base)).collect();
    let commit = repo.timeless_commit(&tree, &parents).await?;
    repo.git(["update-ref", &format!("refs/checkpoints/{commit}"), &commit]).run().await?;
    let changes = diff::count(&repo, chat.base, &commit).await?;
    app.store.add_chat(chat).await?;
    Ok(Checkpoint { commit, tree, base: chat.base.into(), extras: None, changes })
}
