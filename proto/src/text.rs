//! Keeping output to a size that fits in an event.

/// `text`, with its middle left out if it is longer than `limit` bytes.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(limit / 2);
    let tail = text.ceil_char_boundary(text.len() - limit / 2);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

/// On one line, and cut to `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() { line + "…" } else { line }
}

/// About `limit` bytes of `text`, from a little before the byte `at`.
pub fn excerpt(text: &str, at: usize, limit: usize) -> String {
    let start = if text.len() <= limit { 0 } else { text.floor_char_boundary(at.saturating_sub(limit / 5)) };
    let end = text.floor_char_boundary(start + limit);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), text[start..end].trim(), dots(end < text.len()))
}

/// 24, of `v24.16.0`.
pub fn major_version(version: &str) -> Option<u32> {
    version.trim_start_matches('v').split('.').next()?.parse().ok()
}

/// The end of a stream of output.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    const BYTES: usize = 8 << 10;

    pub fn push(&mut self, output: &[u8]) {
        self.0.extend_from_slice(output);
        if self.0.len() > 2 * Self::BYTES {
            self.0.drain(..self.0.len() - Self::BYTES);
        }
    }

    /// Without terminal colours.
    pub fn text(&self) -> String {
        let end = &self.0[self.0.len().saturating_sub(Self::BYTES)..];
        String::from_utf8_lossy(&strip_ansi_escapes::strip(end)).trim().to_owned()
    }
}

/// In a fence that nothing in `text` can close, so that none of it passes for its reader's own words.
pub fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    #[test]
    fn quoted_text_cannot_leave_its_fence() {
        assert_eq!(super::fenced("a\n````\nb\n"), "`````\na\n````\nb\n`````");
    }
}
