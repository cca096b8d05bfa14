//! What a person should see before a change lands, and what keeps it from landing. One reading of its patch gives all.

use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, BufReader};
use toyon_git::{Git, Pointer, Repo, is_object_id};
use toyon_proto::event::{Checkpoint, Obstacle, Warning, WarningKind};
use toyon_proto::settings::{FILES, Method};

use super::{Entry, Failure, hooks, secrets};
use crate::app::App;
use crate::code::diff::{self, Range};
use crate::error::Result;
use crate::projects::parts::{lfs, submodules};
use crate::projects::trunk::Trunk;

const MAX_LISTED: usize = 50;

#[derive(Default)]
pub struct Findings {
    pub warnings: Vec<Warning>,
    /// The files with a sync's conflict markers.
    marked: Vec<String>,
    /// Those that it pins to another commit.
    submodules: Vec<String>,
    has_pointers: bool,
}

impl Findings {
    pub fn is_plain(&self) -> bool {
        self.warnings.is_empty() && self.marked.is_empty() && self.submodules.is_empty() && !self.has_pointers
    }

    /// Once for each file and kind. Each kind has its own room, so that none can hide another.
    fn warn(&mut self, kind: WarningKind, path: &str, line: Option<u32>, text: String) {
        let same_kind = || self.warnings.iter().filter(|other| other.kind == kind);
        if same_kind().count() < MAX_LISTED && same_kind().all(|other| other.path != path) {
            self.warnings.push(Warning { kind, path: path.into(), line, text });
        }
    }

    /// Reads a line of `--raw`.
    fn note_file(&mut self, line: &str) {
        let mut fields = line.split('\t').map(|field| field.trim_matches('"'));
        let header = fields.next().unwrap_or_default();
        let mut path = "";
        for named in fields {
            path = named;
            let what = match path {
                ".gitmodules" => "It changes where submodules are fetched from.",
                ".lfsconfig" => "It changes where LFS files are sent.",
                _ if FILES.contains(&path.replace(".local.json", ".json").as_str()) => {
                    "It changes the project's settings, for every chat and landing."
                }
                _ if hooks::is_hook(path) => "It changes a git hook.",
                _ => continue,
            };
            self.warn(WarningKind::Settings, path, None, what.into());
        }
        if header.starts_with(":000000") && secrets::is_kept_in(path) {
            self.warn(WarningKind::Secret, path, None, "Such a file usually holds secrets.".into());
        }
        if header.get(8..14) == Some("160000") {
            self.submodules.push(path.into());
        }
    }

    fn note_added(&mut self, path: &str, number: u32, line: &str) {
        let marker = line.strip_prefix("<<<<<<< ").or_else(|| line.strip_prefix(">>>>>>> "));
        if marker.and_then(|label| label.get(..40)).is_some_and(is_object_id)
            && self.marked.len() < MAX_LISTED
            && self.marked.last().is_none_or(|last| last != path)
        {
            self.marked.push(path.into());
        }
        self.has_pointers |= line.starts_with("oid sha256:");
        if let Some(secret) = secrets::in_line(line) {
            self.warn(WarningKind::Secret, path, Some(number), format!("It has what looks like {secret}."));
        }
    }
}

/// `git` prints `--raw` lines and patches with no context. They need not fit in memory.
async fn read(git: Git) -> Result<Findings> {
    let (writer, reader) = tokio::io::duplex(256 << 10);
    let scan = async {
        let (mut lines, mut findings) = (BufReader::new(reader).split(b'\n'), Findings::default());
        let (mut path, mut number) = (String::new(), None);
        while let Some(line) = lines.next_segment().await? {
            let line = String::from_utf8_lossy(&line);
            match (line.as_bytes().first(), &mut number) {
                (Some(b':'), _) => findings.note_file(&line),
                (Some(b'd'), _) => number = None,
                (Some(b'@'), _) => {
                    number = line.split('+').nth(1).and_then(|new| new.split([',', ' ']).next()?.parse().ok())
                }
                (Some(b'+'), None) => {
                    let named = line.trim_start_matches("+++ ").trim_end_matches('\t').trim_matches('"');
                    path = named.strip_prefix("b/").unwrap_or(named).into();
                }
                (Some(b'+'), Some(number)) => {
                    findings.note_added(&path, *number, &line[1..]);
                    *number += 1;
                }
                _ => {}
            }
        }
        anyhow::Ok(findings)
    };
    let git = git.config("core.quotePath", "false").stream(tokio::io::empty(), writer);
    Ok(tokio::try_join!(git, scan)?.1)
}

const FORMAT: [&str; 3] = ["--raw", "--patch", "--unified=0"];

pub async fn between(repo: &Repo, from: &str, to: &str) -> Result<Findings> {
    read(diff::diff_tree(repo, &FORMAT, &Range { from, to, paths: &[] })).await
}

pub async fn of(app: &App, repo: &Repo, work: &Checkpoint, method: Method) -> Result<Arc<Findings>> {
    let find = async {
        let (mut findings, edited) =
            tokio::try_join!(between(repo, &work.base, &work.commit), edited_submodules(repo, work))?;
        // The files of a commit that the server has yet to fetch are kept too.
        let edited: Vec<_> = edited.into_iter().filter(|path| !findings.submodules.contains(path)).collect();
        for path in edited {
            let text = "Changes inside this submodule do not land. Commit and push them in its own repository.";
            findings.warn(WarningKind::LeftOut, &path, None, text.into());
        }
        // The agent's own commits land too, with whatever a later one took out.
        if method != Method::Squash
            && let Some(head) = repo.resolve(&format!("{}^2", work.commit)).await?
        {
            let log = repo.git(["log", "--first-parent", "--format=", "--no-ext-diff", "--no-textconv"]).args(FORMAT);
            let earlier =
                read(log.args([format!("{}..{head}", work.base)]).config("core.bigFileThreshold", "2m")).await?;
            findings.has_pointers |= earlier.has_pointers;
            for Warning { kind, path, text, .. } in
                earlier.warnings.into_iter().filter(|old| old.kind == WarningKind::Secret)
            {
                findings.warn(kind, &path, None, format!("{text} That is in one of the agent's commits."));
            }
        }
        Ok(Arc::new(findings))
    };
    app.findings.or(&format!("{} {:?} {method:?}", work.commit, work.extras), find).await
}

async fn edited_submodules(repo: &Repo, work: &Checkpoint) -> Result<Vec<String>> {
    let mut edited = Vec::new();
    if let Some(extras) = &work.extras
        && let Some(kept) = repo.resolve(&format!("{extras}:submodules")).await?
    {
        for submodule in repo.submodules(&work.commit).await? {
            let path = String::from_utf8_lossy(&submodule.path);
            edited.extend(repo.resolve(&format!("{kept}:{path}")).await?.map(|_| path.into_owned()));
        }
    }
    Ok(edited)
}

/// Refuses what would break the trunk whatever the check says. Returns the LFS files that are new.
pub async fn require_whole(entry: &Entry, trunk: &Trunk) -> Result<Vec<Pointer>, Failure> {
    let (Entry { app, project, chat, landing }, repo) = (entry, entry.repo());
    let (work, refuse) = (&landing.checkpoint, |reason: String| Err(Failure::new(Obstacle::Other, reason)));
    let findings = of(app, &repo, work, trunk.settings.land.method).await?;
    // Some conflicts have no markers, such as those in binary files.
    let unresolved = if chat.status.conflicts.is_empty() { &findings.marked } else { &chat.status.conflicts };
    if !unresolved.is_empty() {
        return refuse(format!(
            "Conflicts remain in {}. Ask the agent to resolve them, then land again.",
            unresolved.join(", ")
        ));
    }
    if !findings.submodules.is_empty() {
        let missing = submodules::fetch(app, project, &repo, &work.commit, Some(&landing.by.id)).await?;
        if let Some(missing) = missing.iter().find(|missing| findings.submodules.contains(&missing.path)) {
            return refuse(format!("Nobody else could check out the submodule {}. {}", missing.path, missing.reason));
        }
    }
    // A pull request's files were sent with its branch.
    if !findings.has_pointers || landing.pull.is_some() || !lfs::is_used(&repo, &work.commit).await? {
        return Ok(Vec::new());
    }
    let (mut files, needed) = (Vec::new(), repo.lfs_pointers(&work.commit).await?);
    for pointer in repo.new_lfs_pointers(&work.commit, &work.base).await? {
        if lfs::take_from(app, project, &repo, work.extras.as_deref(), &pointer).await {
            files.push(pointer);
        } else if needed.contains(&pointer) {
            return refuse(format!(
                "A file is only an LFS pointer, to {:.10}, and its content is not here. Put the file itself in its place.",
                pointer.oid
            ));
        }
    }
    Ok(files)
}
