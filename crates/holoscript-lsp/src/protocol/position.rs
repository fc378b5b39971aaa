//! Between byte offsets and the protocol's lines and columns.

use lsp_types::{Position, Range, TextDocumentContentChangeEvent};
use ropey::Rope;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    /// The characters before a position. One past the end of its line or of the text is that end,
    /// and one inside a character is the character's start.
    fn letters_before(self, text: &Rope, position: Position) -> usize {
        let (row, column) = (position.line as usize, position.character as usize);
        let Some(line) = text.get_line(row) else { return text.len_chars() };
        let letters = match self {
            Self::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Self::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        let backward = line.chars_at(line.len_chars()).reversed();
        let ending = backward.take_while(|letter| matches!(letter, '\r' | '\n')).count();
        text.line_to_char(row) + letters.min(line.len_chars() - ending)
    }

    pub(super) fn offset(self, text: &Rope, position: Position) -> usize {
        text.char_to_byte(self.letters_before(text, position))
    }

    pub(super) fn apply(self, text: &mut Rope, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else { return *text = Rope::from_str(&change.text) };
        let [start, end] = [range.start, range.end].map(|at| self.letters_before(text, at));
        text.remove(start.min(end)..start.max(end));
        text.insert(start.min(end), &change.text);
    }
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
    [0].into_iter().chain(breaks.map(|at| at + 1))
}

/// Finds the position of any offset in one text by bisection, however long its lines are.
pub(super) struct Lines {
    starts: Vec<usize>,
    /// The end of each character that has more bytes than columns, and the excess up to there.
    excess: Vec<(usize, usize)>,
}

impl Lines {
    pub(super) fn new(text: &str, encoding: Encoding) -> Self {
        let (mut excess, mut total) = (Vec::new(), 0);
        if encoding == Encoding::Utf16 && !text.is_ascii() {
            for (at, letter) in text.char_indices().filter(|(_, letter)| !letter.is_ascii()) {
                total += letter.len_utf8() - letter.len_utf16();
                excess.push((at + letter.len_utf8(), total));
            }
        }
        Self { starts: line_starts(text).collect(), excess }
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let columns = |offset: usize| {
            let before = &self.excess[..self.excess.partition_point(|wide| wide.0 <= offset)];
            offset - before.last().map_or(0, |wide| wide.1)
        };
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, (columns(offset) - columns(self.starts[line])) as u32)
    }

    pub(super) fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}a\r\n天😀x\ry\n";

    #[test]
    fn every_offset_comes_back_from_its_position() {
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            let lines = Lines::new(TEXT, encoding);
            for (offset, _) in TEXT.char_indices().filter(|&(at, _)| !TEXT[..at].ends_with("a\r")) {
                assert_eq!(encoding.offset(&TEXT.into(), lines.position(offset)), offset);
            }
        }
    }

    #[test]
    fn a_position_that_is_not_in_the_text_moves_back_to_one_that_is() {
        let after = |line, column| {
            &TEXT[Encoding::Utf16.offset(&TEXT.into(), Position::new(line, column))..]
        };
        assert_eq!(after(1, 2), "😀x\ry\n");
        assert_eq!(after(1, 3), "x\ry\n");
        assert_eq!(after(1, u32::MAX), "\ry\n");
        assert_eq!(after(u32::MAX, 0), "");
    }
}
