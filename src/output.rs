//! Printing. Text from users and agents never reaches a terminal as anything but text.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` as JSON, or what `describe` makes of it.
    pub fn report<T: Serialize>(self, value: &T, describe: impl FnOnce(&T) -> String) -> Result<()> {
        let text = if self.json { json(value) } else { as_text(&describe(value)) };
        if !text.is_empty() {
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(())
    }
}

/// JSON escapes the first 32 control characters, but terminals obey others too.
pub fn json(value: &impl Serialize) -> String {
    let mut escaped = String::new();
    for c in serde_json::to_string(value).expect("plain data").chars() {
        if c.is_control() { escaped += &format!("\\u{:04x}", u32::from(c)) } else { escaped.push(c) }
    }
    escaped
}

pub fn as_text(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// For people, and so not part of a command's result.
pub fn remark(text: &str) {
    eprintln!("{}", as_text(text));
}

pub fn qr_code(url: &str) -> Result<()> {
    // Its own colours, since a camera needs dark on light whatever the terminal's theme.
    for line in QrCode::new(url)?.render::<Dense1x2>().build().lines() {
        eprintln!("\x1b[30;107m{line}\x1b[0m");
    }
    Ok(())
}

/// No, if there is nobody to ask.
pub fn confirm(question: &str) -> bool {
    if !io::stdin().is_terminal() {
        return false;
    }
    remark(&format!("{question} [y/N]"));
    reads_yes()
}

pub fn reads_yes() -> bool {
    io::stdin().lines().next().and_then(Result::ok).is_some_and(|answer| answer.trim().to_lowercase().starts_with('y'))
}

/// From standard input. Other users of this machine could read an argument.
pub fn ask_secret(prompt: &str) -> io::Result<String> {
    if io::stdin().is_terminal() { rpassword::prompt_password(prompt) } else { io::read_to_string(io::stdin()) }
}

/// Aligned columns under `titles`. The last column can be any width.
pub fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = [titles.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<_> =
            row.iter().zip(widths).map(|(cell, width)| format!("{:width$}", cell.replace('\n', " "))).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// To the second, in UTC.
pub fn time(milliseconds: i64) -> String {
    let since = Duration::from_millis(milliseconds.try_into().unwrap_or(0));
    humantime::format_rfc3339_seconds(UNIX_EPOCH + since).to_string()
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
