//! The repository's commit hooks. They are the project's code, so they run in a worker, and they are the trunk's, so
//! that a chat cannot take them away.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use toyon_git::{Repo, is_object_id};
use toyon_proto::event::{Event, LandingStep, Obstacle};
use toyon_proto::link::exec_output::Kind as Output;

use super::attempt::Onto;
use super::author::Author;
use super::fresh::Fresh;
use super::{Entry, Failure, findings};
use crate::chats::{headline, shown};
use crate::error::Result;
use crate::projects::checkout::Checkout;
use crate::projects::trunk::Trunk;
use crate::workers::Running;

const NAMES: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];
const LEFTHOOK: [&str; 4] = ["lefthook.yml", ".lefthook.yml", "lefthook.yaml", "lefthook.toml"];
const PRE_COMMIT: &str = ".pre-commit-config.yaml";
const FOLDERS: [&str; 2] = [".husky", ".githooks"];
/// A script is passed as one argument, which Linux limits to 128 KB.
const MAX_SCRIPT_BYTES: u64 = 100 << 10;
const MAX_PACK_BYTES: usize = 64 << 20;

pub struct Commit {
    pub tree: String,
    pub message: String,
}

/// Returns the commit as the hooks leave it.
pub async fn run(
    entry: &Entry,
    trunk: &Trunk,
    author: &Author,
    onto: &Onto,
    wanted: Commit,
) -> Result<Commit, Failure> {
    let hooks = if trunk.settings.land.hooks { find(entry, trunk, author).await? } else { Vec::new() };
    if hooks.is_empty() {
        return Ok(wanted);
    }
    entry.log(Event::LandingProgress { step: LandingStep::Hooks, ahead: onto.ahead }).await?;
    let (repo, Commit { tree, message }) = (entry.repo(), &wanted);
    let fresh = Fresh::start(entry, trunk, tree, &onto.commit).await?;
    let refused = |reason: &str, log| Failure { log, ..Failure::new(Obstacle::Hook, reason) };
    if let Some(failed) = fresh.prepare().await? {
        return Err(refused(&format!("`{}` failed before the commit hooks.", failed.command), Some(failed.log)));
    }

    let mut command = vec!["/bin/sh", "-c", include_str!("hooks.sh"), "hooks", tree, message];
    command.extend(hooks.iter().flat_map(|(name, script)| [*name, script]));
    let label = format!("git commit ({})", hooks.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "));
    let limit = trunk.settings.timeouts.commit;
    if let Some(failed) = shown::run(&entry.app, &entry.chat.id, fresh.worker(), &label, &command, limit).await? {
        let reason = format!("A commit hook refused \"{}\". Land again when that is fixed.", headline(message));
        return Err(refused(&reason, Some(failed.log)));
    }
    let made = tokio::time::timeout(limit, collect(&fresh, &repo, tree, &onto.commit)).await;
    let made = made.context("it took too long").flatten().context("The hooks' commit could not be read")?;
    let made = Commit { tree: repo.tree_of(&made).await?, message: repo.message_of(&made).await? };
    if made.tree != *tree {
        let own: HashSet<_> = repo.changes(&onto.commit, tree).await?.into_iter().map(|change| change.path).collect();
        let changed = repo.changes(tree, &made.tree).await?;
        let names: Vec<_> = changed.iter().take(20).map(|change| String::from_utf8_lossy(&change.path)).collect();
        let names = names.join(", ");
        let is_tidying = changed.iter().all(|change| own.contains(&change.path))
            && findings::between(&repo, tree, &made.tree).await?.is_plain();
        if !is_tidying {
            let reason = format!(
                "A commit hook changed more than can land unseen: {names}. Make those changes in the chat, then land again."
            );
            return Err(refused(&reason, None));
        }
        entry.log(Event::notice(format!("The commit hooks changed {names}."))).await?;
    }
    Ok(made)
}

pub fn is_hook(path: &str) -> bool {
    let is_in_folder = path.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder));
    is_in_folder
        || path == PRE_COMMIT
        || LEFTHOOK.contains(&path)
        || path.rsplit('/').next().is_some_and(|name| NAMES.contains(&name))
}

/// Each hook's name and script.
async fn find(entry: &Entry, trunk: &Trunk, author: &Author) -> Result<Vec<(&'static str, String)>> {
    // Any other setting is somebody's own, for all of their repositories, or Husky's, whose files are not tracked.
    let is_plain = |path: &&str| {
        path.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
            && !path.contains("..")
            && !path.starts_with('/')
    };
    let named = author.checkout.get("core.hookspath").map(|path| path.trim_start_matches("./").trim_end_matches('/'));
    let folders: Vec<_> = named.filter(is_plain).into_iter().chain(FOLDERS).collect();
    let mut paths: Vec<_> = folders.iter().flat_map(|folder| NAMES.map(|name| format!("{folder}/{name}"))).collect();
    paths.extend(LEFTHOOK.into_iter().chain([PRE_COMMIT]).map(String::from));
    let look = async {
        let found = entry.repo().files(&trunk.commit, &paths.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        let runs = |blob: &toyon_git::Blob| {
            blob.mode != "100644" || !blob.path.contains('/') || blob.path.starts_with(".husky/")
        };
        anyhow::Ok(found.into_iter().filter(runs).map(|blob| blob.path).collect::<Vec<_>>().join("\n"))
    };
    let tracked = entry.app.known.digests.or(&format!("{} hooks {folders:?}", trunk.commit), look).await?;
    let has = |path: &str| tracked.lines().any(|found| found == path);
    let installed = match entry.project.local && named.is_none() {
        true => Some(Checkout::of(&entry.project).git_dir().await?.join("hooks")),
        false => None,
    };

    let through = |tool: &str, arguments: &str| {
        format!(
            "command -v {tool} >/dev/null && exec {tool} {arguments}\necho '{tool} is not installed here, so its hooks did not run.'"
        )
    };
    let script = |name: &'static str| {
        if let Some(own) = installed.as_ref().and_then(|folder| read_installed(&folder.join(name))) {
            return Some((name, own));
        }
        let body = match folders.iter().map(|folder| format!("{folder}/{name}")).find(|path| has(path)) {
            // As Husky runs them, less the line that loads its older versions.
            Some(path) if path.starts_with(".husky/") => {
                format!(r#"exec sh -ec "$(grep -v _/husky.sh "$TOYON_ROOT/{path}")" {path} "$@""#)
            }
            // A shell script often finds the repository from its own name.
            Some(path) => format!(
                r#"file=$TOYON_ROOT/{path}; first=$(head -n 1 "$file")
                case $first in '#!'*[/\ ]sh* | '#!'*bash*) exec ${{first#??}} -c "$(cat "$file")" {path} "$@" ;; esac
                exec "$file" "$@""#
            ),
            None if name == "prepare-commit-msg" => return None,
            None if LEFTHOOK.into_iter().any(has) => {
                let file = LEFTHOOK.into_iter().find(|file| has(file))?;
                format!(
                    "export LEFTHOOK_CONFIG=$TOYON_ROOT/{file}\n{}",
                    through("lefthook", &format!(r#"run {name} "$@""#))
                )
            }
            None if has(PRE_COMMIT) && name == "pre-commit" => {
                through("pre-commit", &format!(r#"run --config "$TOYON_ROOT/{PRE_COMMIT}""#))
            }
            None => return None,
        };
        Some((name, format!("#!/bin/sh\n{body}")))
    };
    Ok(NAMES.into_iter().filter_map(script).collect())
}

/// Not one that a hook manager wrote: that only finds the manager on the person's own machine.
fn read_installed(file: &Path) -> Option<String> {
    file.metadata().ok().filter(|found| found.permissions().mode() & 0o100 != 0 && found.len() <= MAX_SCRIPT_BYTES)?;
    let is_shim =
        |script: &String| ["generated by pre-commit", "lefthook", "husky"].iter().any(|mark| script.contains(mark));
    std::fs::read_to_string(file).ok().filter(|script| !is_shim(script))
}

/// Brings the worker's commit into `repo`.
async fn collect(fresh: &Fresh, repo: &Repo, tree: &str, parent: &str) -> anyhow::Result<String> {
    let script =
        format!(r"git rev-parse HEAD && printf 'HEAD\n^{tree}\n^{parent}\n' | git pack-objects -q --revs --stdout");
    let mut running = Running::start(fresh.worker().clone(), vec!["/bin/sh".into(), "-c".into(), script]).await?;
    let mut output = Vec::new();
    loop {
        match running.next().await? {
            Output::Stdout(bytes) => output.extend(bytes),
            Output::Stderr(_) => {}
            Output::Exit(0) => break,
            Output::Exit(code) => bail!("git exited with status {code}"),
        }
        ensure!(output.len() <= MAX_PACK_BYTES, "it changes more than 64 MB");
    }
    let (line, pack) = output.split_at_checked(41).context("there is none")?;
    let commit = str::from_utf8(&line[..40]).ok().filter(|id| is_object_id(id)).context("there is none")?;
    repo.git(["index-pack", "--stdin", "--strict"]).input(pack).run().await?;
    ensure!(repo.has_commit(commit).await?, "there is none");
    Ok(commit.into())
}
