use std::collections::VecDeque;

const KEPT_BYTES: usize = 256 << 10;
const PIECE_BYTES: usize = 32 << 10;

/// The end of a terminal's output. Positions count every byte that there ever was.
#[derive(Default)]
pub struct Scrollback {
    dropped: u64,
    kept: VecDeque<u8>,
}

impl Scrollback {
    pub fn push(&mut self, output: &[u8]) {
        self.kept.extend(output);
        let excess = self.kept.len().saturating_sub(KEPT_BYTES);
        if excess > 0 {
            // Up to a line's end, so that it does not start inside a character or an escape sequence.
            let rest_of_line = self.kept.range(excess..).take(4096).position(|byte| *byte == b'\n');
            let excess = excess + rest_of_line.map_or(0, |at| at + 1);
            self.kept.drain(..excess);
            self.dropped += excess as u64;
        }
    }

    pub fn end(&self) -> u64 {
        self.dropped + self.kept.len() as u64
    }

    /// The next piece from `position`, which it moves on. A slow reader skips what is gone.
    pub fn read(&self, position: &mut u64) -> Vec<u8> {
        let start = (*position).max(self.dropped);
        let piece: Vec<u8> = self.kept.range((start - self.dropped) as usize..).take(PIECE_BYTES).copied().collect();
        *position = start + piece.len() as u64;
        piece
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_reader_gets_the_latest_whole_lines() {
        let mut scrollback = Scrollback::default();
        (0..100_000).for_each(|line| scrollback.push(format!("é {line}\n").as_bytes()));
        let mut position = 0;
        let pieces = std::iter::from_fn(|| Some(scrollback.read(&mut position)).filter(|piece| !piece.is_empty()));
        let text = String::from_utf8(pieces.flatten().collect()).unwrap();
        assert!(text.starts_with("é ") && text.ends_with("é 99999\n"));
        assert!((KEPT_BYTES - 20..=KEPT_BYTES).contains(&text.len()));
        assert_eq!(position, scrollback.end());
    }
}
