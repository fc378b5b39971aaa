//! Writes a file's tokens and comments in order, and works out how far each line is indented.
//!
//! A line stands one level inside the innermost bracket or group that is open, counted from the line
//! on which that began. So `emit("x", {` indents once, however many brackets it opens.

use super::page::Page;
use super::spacing::{self, Gap};
use crate::Span;
use crate::token::{Token, TokenKind};

pub(super) struct Printer<'a> {
    text: &'a str,
    /// The tokens not yet written. They always end with [`TokenKind::End`].
    tokens: &'a [Token],
    comments: &'a [Span],
    last: Option<&'a Token>,
    /// How far the source has been written.
    written: u32,
    page: Page,
    /// For each open bracket and group, the level of the line on which it began.
    open: Vec<usize>,
    /// The level that a bracket opened now counts from: the line's, or that of a bracket closed on it.
    level: usize,
    /// What the tree asked for before the next token.
    gap: Option<Gap>,
    /// The next token lines up with the start of its group.
    outdented: bool,
    /// All that lies before the next token has been written.
    arrived: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(text: &'a str, tokens: &'a [Token], comments: &'a [Span]) -> Self {
        Self {
            text,
            tokens,
            comments,
            last: None,
            written: 0,
            page: Page::like(text),
            open: Vec::new(),
            level: 0,
            gap: None,
            outdented: false,
            arrived: false,
        }
    }

    pub(super) fn next(&self) -> &'a Token {
        &self.tokens[0]
    }

    pub(super) fn last_kind(&self) -> Option<TokenKind> {
        self.last.map(|token| token.kind)
    }

    /// The tokens not yet written that start before `offset`.
    pub(super) fn before(&self, offset: u32) -> impl Iterator<Item = &'a Token> + use<'a> {
        let tokens = self.tokens.iter();
        tokens.take_while(move |token| token.span.start < offset && token.kind != TokenKind::End)
    }

    /// Sets the gap before the next token.
    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = Some(gap);
    }

    /// Lines the next token up with the start of its group, as for `else` and the `{` of a block.
    pub(super) fn outdent(&mut self) {
        self.outdented = true;
    }

    /// Writes the tokens that start before `offset`.
    pub(super) fn up_to(&mut self, offset: u32) {
        self.before(offset).for_each(|_| self.token());
    }

    /// Writes the next token.
    pub(super) fn token(&mut self) {
        let token = self.next();
        self.verbatim(token.span);
        if token.kind.closer().is_some() {
            self.open.push(self.level);
        } else if token.kind.is_closer() {
            self.level = self.open.pop().unwrap_or_default();
        }
    }

    /// Writes the source text of `span`, which starts at the next token.
    pub(super) fn verbatim(&mut self, span: Span) {
        self.arrive();
        self.page.write(&self.text[span.range()]);
        let (written, rest) = self.tokens.split_at(self.before(span.end).count());
        let inside = self.comments.iter().take_while(|comment| comment.start < span.end).count();
        (self.last, self.tokens, self.comments) = (written.last(), rest, &self.comments[inside..]);
        (self.written, self.gap, self.outdented, self.arrived) = (span.end, None, false, false);
    }

    /// Writes `span` with the help of `inside`, and indents each of its lines after the first.
    pub(super) fn group(&mut self, span: Span, inside: impl FnOnce(&mut Self)) {
        self.up_to(span.start);
        self.arrive();
        self.open.push(self.level);
        inside(self);
        self.up_to(span.end);
        self.open.pop();
    }

    pub(super) fn finish(mut self) -> String {
        self.up_to(u32::MAX);
        self.comments_before(self.text.len() as u32, 0);
        self.page.finish()
    }

    /// Writes the comments and the white space before the next token.
    fn arrive(&mut self) {
        if std::mem::replace(&mut self.arrived, true) {
            return;
        }
        let (token, outer) = (self.next(), self.open.last().copied().unwrap_or_default());
        let inner = outer + usize::from(!self.open.is_empty() && !self.outdented);
        self.comments_before(token.span.start, inner);
        let breaks = self.breaks(self.written, token.span.start);
        if breaks > 0 && token.kind.is_closer() {
            self.new_line(1, outer);
        } else if breaks > 0 {
            self.new_line(breaks, inner);
        } else if let Some(last) = self.last_if_adjacent() {
            let gap = self.gap.unwrap_or_else(|| spacing::usual(last.kind, token.kind));
            self.page.write(spacing::between(self.text, last, token, gap));
        } else if !self.page.is_empty() {
            let is_tight = spacing::usual(TokenKind::Comment, token.kind) == Gap::Tight;
            self.page.write(if is_tight { "" } else { " " });
        }
        if self.outdented {
            self.level = outer;
        }
    }

    fn comments_before(&mut self, offset: u32, level: usize) {
        while let [comment, rest @ ..] = self.comments
            && comment.start < offset
        {
            let breaks = self.breaks(self.written, comment.start);
            let following = rest.first().map_or(offset, |next| next.start.min(offset));
            let ends_line =
                following as usize == self.text.len() || self.breaks(comment.end, following) > 0;
            let last = self.last_if_adjacent().map(|last| last.kind);
            if breaks > 0 {
                self.new_line(breaks, level);
            } else if ends_line && !self.page.is_empty() {
                self.page.align_here();
                self.page.write(" ");
            } else if !self.page.is_empty()
                && !matches!(last, Some(TokenKind::ParenOpen | TokenKind::SquareOpen))
            {
                self.page.write(" ");
            }
            self.page.comment(&self.text[comment.range()]);
            (self.written, self.comments) = (comment.end, rest);
        }
    }

    /// The last token, unless a comment has been written since.
    fn last_if_adjacent(&self) -> Option<&'a Token> {
        self.last.filter(|last| last.span.end == self.written)
    }

    /// The line breaks in the white space between two offsets.
    fn breaks(&self, start: u32, end: u32) -> usize {
        let space = &self.text.as_bytes()[Span::new(start, end).range()];
        let is_break = |(at, &byte): (usize, &u8)| {
            byte == b'\n' || byte == b'\r' && space.get(at + 1) != Some(&b'\n')
        };
        space.iter().enumerate().filter(|&byte| is_break(byte)).count()
    }

    /// Keeps one blank line, but none at the top of the file or of a bracket.
    fn new_line(&mut self, breaks: usize, level: usize) {
        let follows_opener = self.last_if_adjacent().is_some_and(|last| last.reach > 0);
        if !self.page.is_empty() {
            self.page.new_line(breaks.min(if follows_opener { 1 } else { 2 }), level);
        }
        self.level = level;
    }
}
