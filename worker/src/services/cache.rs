//! Build output that a landing's check hands on to later copies.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use toyon_proto::layout;
use toyon_proto::link::{Cache, Services};

use crate::process;
use crate::tree::toyon_git;

const TOOL_LIMIT: Duration = Duration::from_secs(30);

fn receipt() -> PathBuf {
    Path::new(layout::STATE).join("cache-restored")
}

pub fn is_waiting(wanted: &Services) -> bool {
    wanted.cache.is_some() && Path::new(layout::CACHE).exists() && !receipt().exists()
}

/// Once in a copy's life. No file that is already there is replaced.
pub async fn restore(wanted: &Services) -> Result<()> {
    let Some(cache) = wanted.cache.as_ref().filter(|_| is_waiting(wanted)) else { return Ok(()) };
    std::fs::write(receipt(), "")?;
    let kept = Path::new(layout::CACHE).join(fingerprint(cache).await?);
    if kept.exists() {
        // Some versions of `cp` count a file that they skip as a failure.
        process::command("cp").arg("-an").arg(kept.join(".")).arg(".").output().await?;
    }
    Ok(())
}

pub async fn keep(cache: &Cache) -> Result<()> {
    let kept = Path::new(layout::STATE).join(fingerprint(cache).await?);
    for path in cache.paths.iter().map(Path::new).filter(|path| Path::new(layout::TREE).join(path).exists()) {
        let destination = kept.join(path);
        std::fs::create_dir_all(destination.parent().context("an empty path")?)?;
        let copied = process::command("cp").args(["-aT", "--"]).arg(path).arg(destination).output().await?;
        ensure!(copied.status.success(), "{}", String::from_utf8_lossy(&copied.stderr).trim());
    }
    Ok(())
}

/// Equal where a cache fits: the same paths, key files and tool versions.
async fn fingerprint(cache: &Cache) -> Result<String> {
    let git = toyon_git();
    let mut facts = format!("{cache:?}").into_bytes();
    if !cache.key.is_empty() {
        facts.extend(git.git(["ls-files", "--stage", "--"]).args(&cache.key).with_globs().bytes().await?);
    }
    for tool in &cache.tools {
        let output = tokio::time::timeout(TOOL_LIMIT, process::shell(tool).kill_on_drop(true).output()).await;
        let output = output.with_context(|| format!("`{tool}` did not finish"))??;
        facts.extend([output.stdout, output.stderr].concat());
    }
    git.git(["hash-object", "--stdin"]).input(facts).text().await
}
