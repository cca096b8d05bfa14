//! Digests of the parts of a commit that something depends on.

use anyhow::Result;
use toyon_git::{EMPTY_TREE, Repo, records};
use toyon_proto::settings::{Settings, is_install_input};

use crate::app::App;
use crate::ids::digest;

/// Stands for the `prepare` commands, the manifests and lockfiles, and any file that a command names. Empty if
/// there is nothing to prepare.
pub async fn prepare_key(app: &App, repo: &Repo, commit: &str, settings: &Settings) -> Result<String> {
    let (commands, _) = settings.stages();
    if commands.is_empty() {
        return Ok(String::new());
    }
    let work_out = async {
        let words = commands.iter().flat_map(|command| command.split([' ', '"', '\'', '=', ';']));
        let named: Vec<_> = words.map(|word| word.trim_start_matches("./")).collect();
        let listing = repo.git(["ls-tree", "-r", "-z", commit]).bytes().await?;
        let is_input = |entry: &&[u8]| {
            let path = str::from_utf8(entry).ok().and_then(|entry| Some(entry.split_once('\t')?.1));
            path.is_some_and(|path| is_install_input(path) || named.contains(&path))
        };
        Ok(digest(
            [format!("{commands:?}").into_bytes(), records(&listing).filter(is_input).collect::<Vec<_>>().concat()]
                .concat(),
        ))
    };
    app.known.digests.or(&format!("{commit} prepare {commands:?}"), work_out).await
}

/// Changes when a file that `globs` match does. With no globs, when any does.
pub async fn revision(app: &App, repo: &Repo, commit: &str, globs: &[String]) -> Result<String> {
    let work_out = async {
        Ok(digest(repo.git(["diff-tree", "-r", EMPTY_TREE, commit, "--"]).args(globs).with_globs().bytes().await?))
    };
    app.known.digests.or(&format!("{commit} revision {globs:?}"), work_out).await
}
