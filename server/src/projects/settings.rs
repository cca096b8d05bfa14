//! Reads project settings from commits, never from a folder that a worker can write.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
use rustix::io::Errno;
use toyon_git::Repo;
use toyon_proto::jsonc::{self, Invalid};
use toyon_proto::layout;
use toyon_proto::settings::{FILES, File, Settings, local_name};

use super::trunk;
use crate::app::App;
use crate::chats;
use crate::error::Result;
use crate::store::{Chat, Project};

/// The settings committed at `commit`, or else the confirmed ones, with the person's local ones on top.
pub async fn at(app: &App, repo: &Repo, project: &Project, commit: &str) -> Result<Settings> {
    let confirmed =
        project.settings.clone().map(|text| File { name: "the confirmed settings".into(), bytes: text.into() });
    let committed = committed(app, repo, commit).await?;
    Ok(Settings::from_files(committed.as_deref().or(confirmed.as_ref()).into_iter().chain(&local(project)?))?)
}

/// The trunk's, with what the chat's latest checkpoint may change. Adds what its people should know to `notices`.
pub async fn of_chat(app: &App, project: &Project, chat: &Chat, notices: &mut Vec<String>) -> Result<Settings> {
    let trunk = trunk::known(app, project).await?;
    let own = at(app, &chats::repo::open(app, &chat.id), project, &chats::settled_checkpoint(chat).commit).await?;
    let unknown: Vec<_> = own.unknown_keys().take(10).collect();
    if !unknown.is_empty() {
        notices.push(format!("Toyon does not act on these project settings: {}.", unknown.join(", ")));
    }
    if let Some(image) = trunk.withheld_image.as_ref().filter(|_| app.runtime.has_images()) {
        notices.push(format!("The image {image} is not used until an admin allows it, with `toyon project vouch`."));
    }
    if trunk.named_image().is_some() && !app.runtime.has_images() {
        let runtime = app.runtime.name();
        notices.push(format!("The project's `image` is not used, because {runtime} runs the server's own programs."));
    }
    let mut settings = trunk.settings.for_chat(own);
    settings.default_profile = chat.profile.clone().or(settings.default_profile);
    Ok(settings)
}

/// For every command that runs in the copy `id`, which is empty on the trunk.
pub fn environment(settings: &Settings, id: &str) -> BTreeMap<String, String> {
    settings.profile().into_iter().flat_map(|profile| profile.env.clone()).chain(place_variables(id)).collect()
}

pub fn place_variables(id: &str) -> BTreeMap<String, String> {
    [("TOYON_WORKTREE".into(), id.into()), ("TOYON_ROOT".into(), layout::ROOT.into())].into()
}

/// Why a new chat may not look as its person expects.
pub async fn surprises(app: &App, project: &Project, trunk_commit: &str) -> Result<Vec<String>> {
    let mut surprises = Vec::new();
    if project.local {
        let (mirror, Project { location, trunk, .. }) = (super::mirror(app, project), project);
        if let Some(tip) = trunk::checkout_tip(app, project)
            && tip != trunk_commit
            && !Repo::at(location).is_ancestor(&tip, trunk_commit).await.unwrap_or(false)
        {
            surprises.push(format!(
                "This chat starts from the remote's {trunk}, without the unpushed commits in {location}."
            ));
        }
        if let Some(name) = FILES.iter().find(|name| Path::new(location).join(name).exists())
            && project.settings.is_none()
            && committed(app, &mirror, trunk_commit).await?.is_none()
        {
            surprises.push(format!(
                "{name} is not committed on {trunk}, so it does not apply. Commit it, or confirm it with `toyon project settings --confirm`."
            ));
        }
    }
    Ok(surprises)
}

pub async fn committed(app: &App, repo: &Repo, commit: &str) -> Result<Option<Arc<File>>> {
    app.known.settings.or(commit, async { Ok(read_committed(repo, commit).await?.map(Arc::new)) }).await
}

async fn read_committed(repo: &Repo, commit: &str) -> Result<Option<File>> {
    match repo.files(commit, &FILES).await?.first() {
        None => Ok(None),
        Some(blob) if blob.size > jsonc::MAX_BYTES => Err(jsonc::too_large(&blob.path).into()),
        Some(blob) => Ok(Some(File { name: blob.path.clone(), bytes: repo.read(blob).await? })),
    }
}

fn local(project: &Project) -> Result<Vec<File>, Invalid> {
    FILES.into_iter().rev().filter_map(|name| in_checkout(project, local_name(name))).collect()
}

/// Never through a link, which a chat could have landed to name any file of the server's.
pub fn in_checkout(project: &Project, name: String) -> Option<Result<File, Invalid>> {
    let folder = Some(Path::new(&project.location)).filter(|folder| project.local && folder.join(&name).is_file())?;
    let read = || {
        let (flags, resolve) = (OFlags::RDONLY | OFlags::CLOEXEC, ResolveFlags::NO_SYMLINKS);
        jsonc::read(std::fs::File::from(openat2(std::fs::File::open(folder)?, &name, flags, Mode::empty(), resolve)?))
    };
    Some(match read() {
        Ok(bytes) => Ok(File { name, bytes }),
        Err(error) if Errno::from_io_error(&error) == Some(Errno::LOOP) => {
            Err(Invalid(format!("{name} is behind a symbolic link, and must be a plain file")))
        }
        Err(error) => Err(Invalid(format!("{name} cannot be read: {error}"))),
    })
}
