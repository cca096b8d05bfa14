//! A person's own checkout. Toyon reads it, and moves its trunk forward only as a careful `git pull` would.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toyon_git::{Repo, records};

use crate::error::{Error, Result};
use crate::store::Project;

pub struct Checkout {
    pub repo: Repo,
    trunk: String,
}

/// Returns the top folder of the repository that holds `path`, and whether it is bare.
pub async fn find_repository(path: &Path) -> Result<(String, bool)> {
    let invalid = |problem: &str| Error::Invalid(format!("{} {problem}", path.display()));
    if !path.is_dir() {
        return Err(invalid("is not a folder on the server. Check the path, or give a git URL."));
    }
    let repo = Repo::at(path);
    let questions = ["rev-parse", "--is-bare-repository", "--is-shallow-repository", "--show-object-format"];
    let facts = repo.git(questions).text().await.map_err(|error| match error.to_string() {
        error if error.contains("not a git repository") => {
            invalid("is not a git repository. Run `git init` and commit there first, or try `toyon demo`.")
        }
        error => invalid(&format!("cannot be read. {error}")),
    })?;
    let is_bare = match facts.lines().collect::<Vec<_>>()[..] {
        [bare, "false", "sha1"] => bare == "true",
        [_, "true", _] => {
            return Err(invalid("is a shallow clone. Run `git fetch --unshallow` there, then add it again."));
        }
        _ => return Err(invalid("uses SHA-256 object names. Toyon needs a SHA-1 repository.")),
    };
    let top = repo.git(["rev-parse", if is_bare { "--absolute-git-dir" } else { "--show-toplevel" }]).text().await?;
    Ok((top, is_bare))
}

impl Checkout {
    pub fn of(project: &Project) -> Self {
        let Self { repo, trunk } = Self::at(&project.location, &project.trunk);
        // The server account's filters, such as git-lfs's, would fetch whatever a member's files name.
        let unset =
            [("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")].into_iter().filter(|_| project.fenced);
        Self { repo: unset.fold(repo, |repo, (name, value)| repo.with_env(name, value)), trunk }
    }

    pub fn at(folder: &str, trunk: &str) -> Self {
        Self { repo: Repo::at(folder), trunk: trunk.into() }
    }

    fn trunk_ref(&self) -> String {
        format!("refs/heads/{}", self.trunk)
    }

    /// The remote's default if it is here, else the branch that is out if it has a trunk's name, else one that
    /// has, else the branch that is out.
    pub async fn default_branch(&self) -> Result<String> {
        const USUAL: [&str; 3] = ["main", "master", "trunk"];
        let target = async |name, prefix| {
            let target = self.repo.git(["symbolic-ref", "--quiet", name]).text().await.ok()?;
            target.strip_prefix(prefix).map(String::from)
        };
        let remote = target("refs/remotes/origin/HEAD", "refs/remotes/origin/").await;
        let current = target("HEAD", "refs/heads/").await;
        let usual_current = current.clone().filter(|name| USUAL.contains(&name.as_str()));
        for name in remote.into_iter().chain(usual_current).chain(USUAL.map(String::from)).chain(current.clone()) {
            if self.repo.resolve(&format!("refs/heads/{name}")).await?.is_some() {
                return Ok(name);
            }
        }
        let problem = match current {
            Some(_) => "has no commits yet. Commit something, then add it again.",
            None => "is on no branch. Name the trunk with --trunk.",
        };
        Err(Error::Invalid(format!("{} {problem}", self.repo.dir().display())))
    }

    pub async fn tip(&self) -> Result<String> {
        let tip = self.repo.resolve(&self.trunk_ref()).await.ok().flatten();
        let folder = self.repo.dir().display();
        tip.ok_or_else(|| {
            Error::Invalid(format!("{folder} is gone, or has no branch {}. Put it back, then try again.", self.trunk))
        })
    }

    /// Git's settings there, by key. Sections and names are in lower case.
    pub async fn settings(&self) -> Result<HashMap<String, String>> {
        let listing = self.repo.git(["config", "--list", "--show-scope", "-z"]).bytes().await?;
        let (mut fields, mut settings) = (records(&listing).map(String::from_utf8_lossy), HashMap::new());
        while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
            let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
            // Those are Toyon's own.
            if scope != "command" {
                settings.insert(key.into(), value.into());
            }
        }
        Ok(settings)
    }

    /// The name and the URL of the remote that the trunk is pushed to.
    pub async fn remote(&self) -> Result<(String, String)> {
        let mut settings = self.settings().await?;
        let configured = settings.remove(&format!("branch.{}.remote", self.trunk));
        let name = configured.filter(|name| name != ".").unwrap_or_else(|| "origin".into());
        let url = settings.remove(&format!("remote.{name}.url")).ok_or_else(|| {
            let folder = self.repo.dir().display();
            Error::Invalid(format!(
                "land.route needs a remote, and {folder} has none named {name}. Add it, or use the route merge."
            ))
        })?;
        Ok((name, url))
    }

    /// The `.git` that its working trees share. A bare repository is its own.
    pub async fn git_dir(&self) -> Result<PathBuf> {
        let usual = self.repo.dir().join(".git");
        if usual.is_dir() {
            return Ok(usual);
        }
        Ok(self.repo.git(["rev-parse", "--path-format=absolute", "--git-common-dir"]).text().await?.into())
    }

    /// Copies the objects of `commit` from one of Toyon's repositories.
    pub async fn receive(&self, from: &Repo, commit: &str) -> Result<()> {
        // The newer protocol serves any commit by its id.
        Ok(self.repo.fetch(from.dir(), commit).config("protocol.version", "2").run().await?)
    }

    /// Fails if moving the trunk to `commit` would touch uncommitted work.
    pub async fn rehearse(&self, commit: &str) -> Result<()> {
        let Some(tree) = self.working_tree().await? else { return Ok(()) };
        tree.git(["update-index", "-q", "--refresh"]).output().await?;
        let rehearsal = tree.git(["read-tree", "--dry-run", "-m", "-u", "HEAD", commit]).run().await;
        rehearsal.map_err(|error| in_the_way(&tree, &error))
    }

    /// Moves the trunk to `commit`, which must descend from it. If uncommitted work is in the way, nothing changes.
    pub async fn fast_forward(&self, commit: &str) -> Result<()> {
        let Some(tree) = self.working_tree().await? else {
            // Unlike `update-ref`, this refuses a branch that is being rebased.
            let update = format!("{commit}:{}", self.trunk_ref());
            return Ok(self.repo.fetch(".", &update).run().await?);
        };
        let careful = ["--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-verify-signatures"];
        let merge = tree.git(["merge", "--quiet"]).args(careful).args([commit]).run().await;
        merge.map_err(|error| in_the_way(&tree, &error))
    }

    /// The working tree that has the trunk out, if any does.
    async fn working_tree(&self) -> Result<Option<Repo>> {
        let listing = self.repo.git(["worktree", "list", "--porcelain", "-z"]).bytes().await?;
        let wanted = format!("branch {}", self.trunk_ref());
        let mut folder = PathBuf::new();
        for field in records(&listing).map(String::from_utf8_lossy) {
            if let Some(path) = field.strip_prefix("worktree ") {
                folder = path.into();
            } else if field == wanted {
                return Ok(Some(Repo::at(folder)));
            }
        }
        Ok(None)
    }
}

fn in_the_way(tree: &Repo, error: &anyhow::Error) -> Error {
    let folder = tree.dir().display();
    Error::Conflict(format!(
        "Uncommitted work in {folder} is in the way, and was left as it is. Commit or move it, then try again.\n{error}"
    ))
}
