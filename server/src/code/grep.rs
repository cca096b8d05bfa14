use std::time::Duration;

use toyon_proto::api::{Match, Matches};
use toyon_proto::text::excerpt;

use super::Files;
use crate::error::{Error, Result};

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_MATCHES: usize = 500;
const MAX_LINE_BYTES: usize = 240;

pub struct Line {
    pub path: String,
    pub number: u32,
    /// Where the first match starts, in bytes.
    column: usize,
    pub text: String,
}

/// Whole matching lines of the text files that fit `globs`, and whether there were more.
pub async fn lines(files: &Files, options: &[&str], pattern: &str, globs: &[&str]) -> Result<(Vec<Line>, bool)> {
    let grep = files.repo.git(["grep", "-z", "-I", "--line-number", "--column", "--no-color", "--no-textconv"]);
    // Otherwise git ignores case for ASCII alone.
    let grep =
        grep.env("LC_ALL", "C.UTF-8").args(options).args(["-e", pattern, &files.commit, "--"]).args(globs).with_globs();
    let (output, is_cut) = tokio::time::timeout(TIME_LIMIT, grep.head(MAX_OUTPUT_BYTES))
        .await
        .map_err(|_| Error::Invalid("The search took over 10 seconds. Narrow it down.".into()))?
        .map_err(|error| Error::Invalid(format!("That cannot be searched for: {error}")))?;

    let output = String::from_utf8_lossy(&output);
    let mut rest = &*output;
    // A path may hold a line end, so the output is not split into lines first.
    let next = || {
        let [name, number, column, tail] = rest.splitn(4, '\0').collect::<Vec<_>>()[..] else { return None };
        let text;
        (text, rest) = tail.split_once('\n')?;
        let (path, column) = (name.split_once(':')?.1.into(), column.parse::<usize>().ok()?.saturating_sub(1));
        Some(Line { path, number: number.parse().ok()?, column, text: text.into() })
    };
    Ok((std::iter::from_fn(next).collect(), is_cut))
}

pub async fn search(files: &Files, pattern: &str, is_regex: bool, matches_case: bool) -> Result<Matches> {
    if pattern.is_empty() || pattern.len() > 500 || pattern.contains(['\0', '\n']) {
        return Err(Error::Invalid("Search for one line of 1 to 500 bytes.".into()));
    }
    let syntax = if is_regex { "--perl-regexp" } else { "--fixed-strings" };
    let case = if matches_case { "--no-ignore-case" } else { "--ignore-case" };
    let (found, is_cut) = lines(files, &[syntax, case], pattern, &[]).await?;
    let shorten = |line: Line| Match {
        text: excerpt(&line.text, line.column, MAX_LINE_BYTES),
        path: line.path,
        line: line.number,
    };
    Ok(Matches {
        truncated: is_cut || found.len() > MAX_MATCHES,
        matches: found.into_iter().take(MAX_MATCHES).map(shorten).collect(),
    })
}
