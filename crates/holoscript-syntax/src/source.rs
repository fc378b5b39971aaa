//! The files of one world, and the way from a span back to a file, a line and a column.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::Span;

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// One file's name and text.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: Arc<str>,
    base: u32,
    index: OnceLock<Index>,
}

/// Made when the first position is asked for. Most files never need it.
#[derive(Debug)]
struct Index {
    line_starts: Vec<u32>,
    /// Characters before each stride of bytes, so that a column on a very long line is cheap.
    characters_before: Vec<u32>,
}

const STRIDE: usize = 256;

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Source {
    /// The path that the file was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole text, with its byte-order mark if it has one.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The offset that spans give to this file's first byte.
    pub fn base(&self) -> u32 {
        self.base
    }

    /// The span of the whole text.
    pub fn span(&self) -> Span {
        Span::new(self.base, self.base + self.text.len() as u32)
    }

    /// A span of this file as an index into its text.
    pub fn range(&self, span: Span) -> Range<usize> {
        let local = |offset: u32| (offset.saturating_sub(self.base) as usize).min(self.text.len());
        local(span.start)..local(span.end)
    }

    /// The line and column of an offset. A byte-order mark takes no column.
    pub fn position(&self, offset: u32) -> Position {
        let index = self.index();
        let offset = self.range(Span::at(offset)).start.max(index.line_starts[0] as usize);
        let line = index.line_starts.partition_point(|&start| start as usize <= offset);
        let characters = |end: usize| {
            let stride = end / STRIDE;
            index.characters_before[stride] as usize
                + count_characters(&self.text.as_bytes()[stride * STRIDE..end])
        };
        let line_start = index.line_starts[line - 1] as usize;
        Position { line, column: characters(offset) - characters(line_start) + 1 }
    }

    /// The bytes of a line, counted from 1, without its line ending.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = &self.index().line_starts;
        let start_of = |line: usize| starts.get(line).map_or(self.text.len(), |&s| s as usize);
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let first =
                self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            let counts = bytes.chunks(STRIDE).scan(0, |total, stride| {
                *total += count_characters(stride) as u32;
                Some(*total)
            });
            Index {
                line_starts: [first]
                    .into_iter()
                    .chain(breaks.map(|at| at + 1))
                    .map(|at| at as u32)
                    .collect(),
                characters_before: [0].into_iter().chain(counts).collect(),
            }
        })
    }
}

/// A world's own file, then the files that it imports.
#[derive(Clone, Debug)]
pub struct Sources {
    files: Vec<Arc<Source>>,
}

impl Sources {
    /// Starts with the world's own file, at offset 0.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<Arc<str>>) -> Self {
        let root = Source { path: path.into(), text: text.into(), base: 0, index: OnceLock::new() };
        Self { files: vec![Arc::new(root)] }
    }

    /// Adds an imported file, unless all the files together would pass the 4 GB that spans can name.
    pub fn add(&mut self, path: PathBuf, text: Arc<str>) -> Option<Arc<Source>> {
        let last = self.files.last()?;
        let base = u32::try_from(last.base as usize + last.text.len() + 1).ok()?;
        u32::try_from(base as usize + text.len()).ok()?;
        let source = Arc::new(Source { path, text, base, index: OnceLock::new() });
        self.files.push(Arc::clone(&source));
        Some(source)
    }

    /// The world's own file.
    pub fn root(&self) -> &Arc<Source> {
        &self.files[0]
    }

    /// Every file, the world's own first.
    pub fn files(&self) -> &[Arc<Source>] {
        &self.files
    }

    /// The file that a span is in.
    pub fn file_of(&self, span: Span) -> &Arc<Source> {
        &self.files[self.files.partition_point(|file| file.base <= span.start) - 1]
    }

    /// The text under a span.
    pub fn text(&self, span: Span) -> &str {
        let file = self.file_of(span);
        &file.text[file.range(span)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_ignore_a_byte_order_mark() {
        let text = format!("\u{feff}a\r\n{}x\rz", "天".repeat(300));
        let sources = Sources::new("a.holo", text.as_str());
        let position = |letter| sources.root().position(text.find(letter).unwrap() as u32);
        assert_eq!(position('a'), Position { line: 1, column: 1 });
        assert_eq!(position('x'), Position { line: 2, column: 301 });
        assert_eq!(position('z'), Position { line: 3, column: 1 });
        assert_eq!(&text[sources.root().line_range(1)], "a");
    }

    #[test]
    fn a_span_finds_its_file() {
        let mut sources = Sources::new("a.holo", "one");
        let base = sources.add("b.holo".into(), "two".into()).unwrap().base();
        assert_eq!(sources.text(Span::new(base, base + 2)), "tw");
        assert_eq!(sources.file_of(Span::at(3)).path(), Path::new("a.holo"));
    }
}
