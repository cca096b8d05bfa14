//! A chat's files and processes. Paths are from the top of the working tree, and lines count from 1.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// The commit before the changes.
    pub from: String,
    /// The commit after them.
    pub checkpoint: String,
    pub files: Vec<FileDiff>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    pub path: String,
    /// Where a renamed file was.
    pub old_path: Option<String>,
    pub change: FileChange,
    /// Git's modes before and after, such as `100644` and `100755`, if the file stays and they differ.
    pub modes: Option<[String; 2]>,
    pub binary: bool,
    pub added: u64,
    pub removed: u64,
    /// Unified hunks, from the first `@@` on. Null if the file or the whole diff is too large to show.
    pub patch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Exec {
    /// A program and its arguments. No shell is involved.
    pub command: Vec<String>,
}

/// One line of an `exec` response. Output is base64.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExecOutput {
    Stdout(String),
    Stderr(String),
    Exit(i32),
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FileList {
    pub checkpoint: String,
    pub paths: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FileContent {
    /// The commit that it was read from.
    pub checkpoint: String,
    /// Git's id for the content.
    pub blob: String,
    pub size: u64,
    /// Exactly as stored, line ends and any byte-order mark too. Null unless it is UTF-8 of up to 1 MB, and no link.
    pub text: Option<String>,
    /// Where it points, if it is a symbolic link.
    pub link: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SaveFile {
    pub path: String,
    pub text: String,
    /// The `checkpoint` that the file was read from. Saving is refused if the file has changed since.
    pub seen: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Revert {
    /// Files. Name both paths of a renamed one.
    pub paths: Vec<String>,
    /// The `checkpoint` of the diff that the person saw. It is refused if one of the files has changed since.
    pub seen: String,
    /// The commit to take them from, if not the trunk. An earlier request's `seen` undoes that request.
    pub to: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Checkpointed {
    pub checkpoint: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Matches {
    pub matches: Vec<Match>,
    /// There were more.
    pub truncated: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Match {
    pub path: String,
    pub line: u32,
    /// The line, or the part of a long one around the match.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    pub author: String,
    /// Milliseconds since 1970.
    pub at: i64,
    /// Otherwise the agent made it in this chat.
    pub on_trunk: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TurnSummary {
    pub turn: u32,
    /// The first line of its message.
    pub title: String,
    /// Milliseconds since 1970.
    pub at: i64,
    /// Its `turn_started` event.
    pub seq: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Design {
    /// Each declaration of a CSS custom property, so a name may repeat.
    pub tokens: Vec<DesignToken>,
    pub components: Vec<Component>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DesignToken {
    /// With its two dashes.
    pub name: String,
    pub value: String,
    pub path: String,
    pub line: u32,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Component {
    pub name: String,
    pub path: String,
    pub line: u32,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Terminal {
    pub id: String,
    pub kind: TerminalKind,
    /// A dev server's name, or a shell's number.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TerminalKind {
    Shell,
    /// A dev server's output. It takes no input.
    Log,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TerminalSize {
    pub cols: u16,
    pub rows: u16,
}

/// A text message from a terminal's WebSocket.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalNews {
    /// What came before was scrollback, whose queries must not be answered.
    Live,
    /// The shell has ended, and the terminal is gone.
    Exit,
}
