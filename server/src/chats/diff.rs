//! What a checkpoint changes.

use std::io::Cursor;

use anyhow::{Context, Result};
use toyon_git::{Git, Repo};
use toyon_proto::api::{FileChange, FileDiff};
use toyon_proto::event::Changes;

const MAX_PATCH_BYTES: usize = 256 << 10;
const MAX_TOTAL_BYTES: usize = 16 << 20;
const HEADER: &str = "diff --git ";

fn diff_tree(repo: &Repo, format: &[&str], base: &str, commit: &str) -> Git {
    repo.git(["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv"])
        .args(format)
        .args([base, commit])
        // Larger files count as binary, so that no diff takes long.
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "core.bigFileThreshold")
        .env("GIT_CONFIG_VALUE_0", "2m")
}

pub async fn count(repo: &Repo, base: &str, commit: &str) -> Result<Changes> {
    let sum = |total: Changes, (file, _): (FileDiff, usize)| Changes {
        files: total.files + 1,
        added: total.added + file.added,
        removed: total.removed + file.removed,
    };
    Ok(list(repo, base, commit).await?.into_iter().fold(Changes::default(), sum))
}

pub async fn files(repo: &Repo, base: &str, commit: &str) -> Result<Vec<FileDiff>> {
    let mut buffer = vec![0; MAX_TOTAL_BYTES];
    let mut output = Cursor::new(buffer.as_mut_slice());
    let read_patches = diff_tree(repo, &["--patch"], base, commit).stream(tokio::io::empty(), &mut output);
    let (listed, finished) = tokio::join!(list(repo, base, commit), read_patches);
    let length = output.position() as usize;
    let overflowed = length == MAX_TOTAL_BYTES;
    if !overflowed {
        finished?;
    }

    // Every line of content starts with a sign or a space, so only headers can match.
    let text = String::from_utf8_lossy(&buffer[..length]);
    let separator = format!("\n{HEADER}");
    let mut sections: Vec<_> = text.split(&separator).collect();
    sections.truncate(sections.len() - usize::from(overflowed));
    let mut sections = sections.into_iter();
    let with_patch = |(file, parts): (FileDiff, usize)| {
        let hunks: Vec<_> =
            sections.by_ref().take(parts).map(|part| part.find("\n@@").map_or("", |at| &part[at + 1..])).collect();
        let patch = (hunks.len() == parts).then(|| hunks.join("\n").trim_end_matches('\n').to_owned());
        FileDiff { patch: patch.filter(|patch| patch.len() <= MAX_PATCH_BYTES), ..file }
    };
    Ok(listed?.into_iter().map(with_patch).collect())
}

/// Each file, and how many sections its patch has: two if its type changed, such as to a symbolic link.
async fn list(repo: &Repo, base: &str, commit: &str) -> Result<Vec<(FileDiff, usize)>> {
    let output = diff_tree(repo, &["-z", "--raw", "--numstat"], base, commit).bytes().await?;
    let mut fields = toyon_git::records(&output).map(|field| String::from_utf8_lossy(field).into_owned()).peekable();
    let mut files = Vec::new();
    while let Some(header) = fields.next_if(|field| field.starts_with(':')) {
        let (change, parts) = match header.rsplit(' ').next().and_then(|status| status.chars().next()) {
            Some('A') => (FileChange::Added, 1),
            Some('D') => (FileChange::Deleted, 1),
            Some('R') => (FileChange::Renamed, 1),
            Some('T') => (FileChange::Modified, 2),
            _ => (FileChange::Modified, 1),
        };
        let old_path = if change == FileChange::Renamed { fields.next() } else { None };
        let path = fields.next().context("git named no file")?;
        files.push((FileDiff { path, old_path, change, binary: false, added: 0, removed: 0, patch: None }, parts));
    }
    for (file, _) in &mut files {
        let counts = fields.next().context("git gave no counts")?;
        let mut numbers = counts.split('\t').map(|number| number.parse().ok());
        let (added, removed) = (numbers.next().flatten(), numbers.next().flatten());
        (file.binary, file.added, file.removed) = (added.is_none(), added.unwrap_or(0), removed.unwrap_or(0));
        if file.old_path.is_some() {
            fields.nth(1);
        }
    }
    Ok(files)
}
