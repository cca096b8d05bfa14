//! What changed between two commits.

use anyhow::{Context, Result};
use toyon_git::{Git, Repo};
use toyon_proto::api::{FileChange, FileDiff};
use toyon_proto::event::Changes;

const MAX_PATCH_BYTES: usize = 256 << 10;
const MAX_TOTAL_BYTES: u64 = 16 << 20;
const HEADER: &str = "diff --git ";

pub struct Range<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// All files, if empty.
    pub paths: &'a [&'a str],
}

pub fn diff_tree(repo: &Repo, format: &[&str], range: &Range) -> Git {
    repo.git(["diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv"])
        .args(format)
        .args([range.from, range.to, "--"])
        .args(range.paths)
        // Larger files count as binary, so that no diff takes long.
        .config("core.bigFileThreshold", "2m")
}

pub async fn count(repo: &Repo, from: &str, to: &str) -> Result<Changes> {
    let sum = |total: Changes, file: FileDiff| Changes {
        files: total.files + 1,
        added: total.added + file.added,
        removed: total.removed + file.removed,
    };
    Ok(without_patches(repo, &Range { from, to, paths: &[] }).await?.into_iter().fold(Changes::default(), sum))
}

pub async fn without_patches(repo: &Repo, range: &Range<'_>) -> Result<Vec<FileDiff>> {
    Ok(list(repo, range).await?.into_iter().map(|(file, _)| file).collect())
}

/// `context` is the number of unchanged lines around each change.
pub async fn files(repo: &Repo, range: &Range<'_>, context: u32) -> Result<Vec<FileDiff>> {
    let patches = diff_tree(repo, &["--patch", &format!("--unified={context}")], range).head(MAX_TOTAL_BYTES);
    let (listed, (patches, overflowed)) = tokio::try_join!(list(repo, range), patches)?;
    // A file that is asked for by name is shown however long it is.
    let max_patch_bytes = if range.paths.is_empty() { MAX_PATCH_BYTES } else { usize::MAX };

    // Every line of content starts with a sign or a space, so only headers can match.
    let text = String::from_utf8_lossy(&patches);
    let separator = format!("\n{HEADER}");
    let mut sections: Vec<_> = text.split(&separator).collect();
    sections.truncate(sections.len() - usize::from(overflowed));
    let mut sections = sections.into_iter();
    let with_patch = |(file, parts): (FileDiff, usize)| {
        let hunks: Vec<_> =
            sections.by_ref().take(parts).map(|part| part.find("\n@@").map_or("", |at| &part[at + 1..])).collect();
        let patch = (hunks.len() == parts).then(|| hunks.join("\n").trim_end_matches('\n').to_owned());
        FileDiff { patch: patch.filter(|patch| patch.len() <= max_patch_bytes), ..file }
    };
    Ok(listed.into_iter().map(with_patch).collect())
}

/// Each file, and how many sections its patch has: two if its type changed, such as to a symbolic link.
async fn list(repo: &Repo, range: &Range<'_>) -> Result<Vec<(FileDiff, usize)>> {
    let output = diff_tree(repo, &["-z", "--raw", "--numstat"], range).bytes().await?;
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
        let [old, new] = [header.get(1..7), header.get(8..14)].map(|mode| mode.unwrap_or_default().to_owned());
        let modes = (old != new && matches!(change, FileChange::Modified | FileChange::Renamed)).then_some([old, new]);
        let old_path = if change == FileChange::Renamed { fields.next() } else { None };
        let path = fields.next().context("git named no file")?;
        files.push((
            FileDiff { path, old_path, change, modes, binary: false, added: 0, removed: 0, patch: None },
            parts,
        ));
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
