//! The text being written: its line endings, its indentation and its columns of trailing comments.

const INDENT: &str = "  ";

/// A comment after code wider than this takes no part in a column, which it would push off screen.
const WIDEST_ALIGNED: usize = 60;

/// The place just before a comment that ends a line of code.
struct Trailer {
    offset: usize,
    line: usize,
    level: usize,
    width: usize,
}

pub(super) struct Page {
    text: String,
    ending: &'static str,
    /// Line breaks made so far, which leaves out those inside strings and comments.
    line: usize,
    line_start: usize,
    level: usize,
    trailers: Vec<Trailer>,
}

impl Page {
    /// An empty page with the byte-order mark and the line ending of `source`.
    pub(super) fn like(source: &str) -> Self {
        let content = source.trim_start_matches('\u{feff}').trim_start().as_bytes();
        let ending = match memchr::memchr2(b'\r', b'\n', content).map(|at| &content[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let mut text = String::with_capacity(source.len() + source.len() / 8);
        text.extend(source.starts_with('\u{feff}').then_some('\u{feff}'));
        Self { line_start: text.len(), text, ending, line: 0, level: 0, trailers: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.line == 0 && self.text.len() == self.line_start
    }

    pub(super) fn write(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Ends the line `breaks` times, and indents the next.
    pub(super) fn new_line(&mut self, breaks: usize, level: usize) {
        self.text.extend(std::iter::repeat_n(self.ending, breaks));
        (self.line, self.line_start, self.level) = (self.line + breaks, self.text.len(), level);
        self.indent();
    }

    fn indent(&mut self) {
        self.text.extend(std::iter::repeat_n(INDENT, self.level));
    }

    /// Says that a comment ends this line, to line up with those on the lines around it.
    pub(super) fn align_here(&mut self) {
        let width = self.text[self.line_start..].chars().take(WIDEST_ALIGNED + 1).count();
        if width <= WIDEST_ALIGNED {
            let (offset, line, level) = (self.text.len(), self.line, self.level);
            self.trailers.push(Trailer { offset, line, level, width });
        }
    }

    /// Writes a comment. The margin of stars in a `/** ... */` moves with its first line.
    pub(super) fn comment(&mut self, comment: &str) {
        let mut lines = comment.trim_end_matches([' ', '\t']).split_inclusive('\n');
        self.text.extend(lines.next());
        let has_margin = lines.clone().all(|line| line.trim_start().starts_with('*'));
        for line in lines {
            if has_margin {
                self.indent();
                self.text.extend([" ", line.trim_start()]);
            } else {
                self.text.push_str(line);
            }
        }
    }

    pub(super) fn finish(mut self) -> String {
        if !self.is_empty() {
            self.text.push_str(self.ending);
        }
        let (mut aligned, mut copied) = (String::with_capacity(self.text.len()), 0);
        for column in self.trailers.chunk_by(|a, b| a.line + 1 == b.line && a.level == b.level) {
            let widest = column.iter().map(|trailer| trailer.width).max().unwrap_or_default();
            for trailer in column {
                aligned.push_str(&self.text[copied..trailer.offset]);
                aligned.extend(std::iter::repeat_n(' ', widest - trailer.width));
                copied = trailer.offset;
            }
        }
        aligned + &self.text[copied..]
    }
}
