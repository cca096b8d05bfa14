//! Only the commits that are pinned, and their history, reach the repository that workers read.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

use toyon_git::{Repo, records};

use super::{Fetched, RETRY_AFTER};
use crate::app::App;
use crate::credentials::Acting;
use crate::error::{Error, Result};
use crate::projects::remote::{self, Remote};
use crate::projects::{create_bare, mirror, trust};
use crate::store::Project;

/// Nested ones too.
const MAX_SUBMODULES: usize = 200;

pub struct Missing {
    pub path: String,
    pub reason: String,
}

pub struct Pinned {
    /// From the top of the project.
    path: String,
    commit: String,
    url: Option<String>,
}

impl Pinned {
    /// One with no URL can come only from that folder of a checkout.
    pub fn address(&self) -> &str {
        self.url.as_ref().unwrap_or(&self.path)
    }
}

fn store(app: &App, project: &Project) -> Repo {
    Repo::bare(app.home.parts(&project.id).join("submodules.git"))
}

async fn at_the_top(app: &App, project: &Project, repo: &Repo, commit: &str) -> Result<VecDeque<Pinned>> {
    if repo.files(commit, &[".gitmodules"]).await?.is_empty() {
        return Ok(VecDeque::new());
    }
    let own_url = Remote::of(app, project, Acting::Reader(None)).await.map_or(project.location.clone(), |own| own.url);
    Ok(list(repo, commit, "", &own_url).await?.into())
}

async fn inside(store: &Repo, Pinned { path, commit, url }: &Pinned) -> Result<Vec<Pinned>> {
    list(store, commit, &format!("{path}/"), url.as_deref().unwrap_or_default()).await
}

/// Those of one of the trunk's commits, with the nested ones of any that has been fetched.
pub async fn known(app: &App, project: &Project, commit: &str) -> Result<Vec<Pinned>> {
    let (mut waiting, mut found) = (at_the_top(app, project, &mirror(app, project), commit).await?, Vec::new());
    while let Some(pinned) = waiting.pop_front().filter(|_| found.len() < MAX_SUBMODULES) {
        waiting.extend(inside(&store(app, project), &pinned).await.unwrap_or_default());
        found.push(pinned);
    }
    Ok(found)
}

/// `asker` is who wants a commit that is not the trunk's.
pub async fn fetch(
    app: &App,
    project: &Project,
    repo: &Repo,
    commit: &str,
    asker: Option<&str>,
) -> Result<Vec<Missing>> {
    let (mut waiting, mut missing) = (at_the_top(app, project, repo, commit).await?, Vec::new());
    if waiting.is_empty() {
        return Ok(missing);
    }
    let store = store(app, project);
    if !store.dir().join("HEAD").exists() {
        create_bare(store.dir())?;
    }
    let mut trust = trust::of(app, project).await?;
    for count in 1.. {
        let Some(pinned) = waiting.pop_front() else { break };
        if count > MAX_SUBMODULES {
            missing.push(Missing { path: pinned.path, reason: "Only the first 200 are fetched.".into() });
            break;
        }
        let is_trusted = trust.has(pinned.address());
        match obtain_once(app, project, &store, &pinned, is_trusted, asker).await {
            Ok(()) => {
                let nested = inside(&store, &pinned).await?;
                if is_trusted && !nested.is_empty() {
                    // Only now can it be seen what was vouched for in there.
                    trust = trust::of(app, project).await?;
                }
                waiting.extend(nested);
            }
            Err(error) => {
                let advice =
                    if is_trusted { "" } else { " Nobody has vouched for its address: see `toyon project vouch`." };
                let reason = format!("Its commit {:.7} could not be fetched. {error}{advice}", pinned.commit);
                missing.push(Missing { path: pinned.path, reason });
            }
        }
    }
    Ok(missing)
}

async fn list(repo: &Repo, commit: &str, prefix: &str, parent_url: &str) -> Result<Vec<Pinned>> {
    let file = format!("--blob={commit}:.gitmodules");
    let listing = repo.git(["config", "-z", "--no-includes", &file, "--list"]).output().await?.stdout;
    let settings: Vec<_> = records(&listing).filter_map(|line| str::from_utf8(line).ok()?.split_once('\n')).collect();
    let url_of = |path: &str| {
        let name = settings.iter().find_map(|(key, value)| key.strip_suffix(".path").filter(|_| *value == path))?;
        settings.iter().find(|(key, _)| key.strip_suffix(".url") == Some(name)).map(|(_, url)| resolve(parent_url, url))
    };
    let pinned = repo.submodules(commit).await?.into_iter().map(|link| {
        let path = String::from_utf8_lossy(&link.path);
        Pinned { path: format!("{prefix}{path}"), commit: link.id, url: url_of(&path) }
    });
    Ok(pinned.collect())
}

/// A URL that starts with `./` or `../` is relative to the repository that names it.
fn resolve(parent: &str, mut url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    let (mut base, mut separator) = (parent.trim_end_matches('/'), "/");
    loop {
        if let Some(rest) = url.strip_prefix("./") {
            url = rest;
        } else if let Some((rest, cut)) = url.strip_prefix("../").zip(base.rfind(['/', ':'])) {
            (url, base, separator) = (rest, &base[..cut], &base[cut..=cut]);
        } else {
            return format!("{base}{separator}{url}");
        }
    }
}

/// A failure is not waited for again with each new trunk, nor while it is being tried again.
async fn obtain_once(
    app: &App,
    project: &Project,
    store: &Repo,
    pinned: &Pinned,
    is_trusted: bool,
    asker: Option<&str>,
) -> Result<()> {
    let is_asked = asker.is_some();
    let (key, failures) = (format!("{} {:?} {}", project.id, pinned.url, pinned.commit), &app.known.parts);
    if let Some(Fetched { at, problems }) = failures.get(&key).filter(|known| !is_asked && !known.problems.is_empty()) {
        if at.elapsed() < RETRY_AFTER {
            return Err(Error::Conflict(problems.concat()));
        }
        failures.set(&key, Fetched { at: Instant::now(), problems });
    }
    let _only_one = app.locks.lock("submodule", &key).await;
    let obtained = obtain(app, project, store, pinned, is_trusted, asker).await;
    if obtained.is_ok() || !is_asked {
        failures.set(
            &key,
            Fetched { at: Instant::now(), problems: Vec::from_iter(obtained.as_ref().err().map(Error::to_string)) },
        );
    }
    obtained
}

async fn obtain(
    app: &App,
    project: &Project,
    store: &Repo,
    Pinned { path, commit, url }: &Pinned,
    is_trusted: bool,
    asker: Option<&str>,
) -> Result<()> {
    let reference = format!("refs/pinned/{commit}");
    if store.resolve(&reference).await?.is_some() {
        return Ok(());
    }
    // The newer protocol serves any commit by its id.
    let by_id = |source: &Path| store.fetch(source, &format!("{commit}:{reference}")).config("protocol.version", "2");
    let checked_out = Path::new(&project.location).join(path);
    let may_read_files = is_trusted && !project.fenced;
    if project.local && may_read_files && checked_out.join(".git").exists() && by_id(&checked_out).run().await.is_ok() {
        return Ok(());
    }
    let url = url.as_deref().ok_or_else(|| Error::Invalid(".gitmodules gives no URL for it.".into()))?;
    let (url, secret) = match url.strip_prefix("file://").or(Some(url).filter(|url| url.starts_with('/'))) {
        Some(folder) if may_read_files && is_open_to(app, project, folder) => (folder.into(), None),
        Some(_) => return Err(Error::Invalid("Its URL is a path on the server.".into())),
        None => remote::parse(url)?,
    };
    let acting = if is_trusted { Acting::Reader(None) } else { Acting::Alone(asker) };
    let mut remote = Remote::at(app, project, acting, &url).await?;
    remote.secret = remote.secret.or(secret);
    remote.is_fenced |= !is_trusted;
    // A host that does not answer would otherwise take the whole of a clone's limit.
    remote.run(Repo::at("/").git(["ls-remote", "--", &url, "HEAD"]), remote::PATIENCE).await?;
    if remote.run(by_id(url.as_ref()), remote::CLONE_LIMIT).await.is_ok() {
        return Ok(());
    }
    // Some servers give out only their branches.
    let scratch = tempfile::tempdir_in(app.home.root())?;
    create_bare(scratch.path())?;
    remote.run(Repo::bare(scratch.path()).fetch(&url, "refs/heads/*:refs/heads/*"), remote::CLONE_LIMIT).await?;
    by_id(scratch.path()).run().await.map_err(|_| Error::Conflict(format!("{url} does not have it. Push it there.")))
}

/// Only a project that is itself a path may name one, and never one of Toyon's own repositories.
fn is_open_to(app: &App, project: &Project, folder: &str) -> bool {
    let is_outside = Path::new(folder).canonicalize().is_ok_and(|real| !real.starts_with(app.home.root()));
    project.location.starts_with('/') && is_outside
}

#[cfg(test)]
mod tests {
    #[test]
    fn relative_urls_resolve_as_in_git() {
        for (parent, url, whole) in [
            ("https://git.example/team/app.git", "../lib.git", "https://git.example/team/lib.git"),
            ("git@git.example:team/app.git", "../../other/lib", "git@git.example:other/lib"),
            ("/srv/app/", "./lib", "/srv/app/lib"),
            ("/srv/app", "https://git.example/lib", "https://git.example/lib"),
        ] {
            assert_eq!(super::resolve(parent, url), whole);
        }
    }
}
