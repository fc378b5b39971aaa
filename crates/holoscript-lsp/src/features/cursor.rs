//! What lies before the cursor. The tree says which body it is in. The item that is being typed
//! seldom parses, so that is read from its tokens.

use holoscript_syntax::ast::{Body, Item};
use holoscript_syntax::{Element, Span, Token, TokenKind, tokenize};

use super::is_word_letter;
use crate::analysis::{Analysis, Locals, Place, Step};

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) place: Place<'a>,
    pub(super) locals: Locals<'a>,
    /// The items of the body that it is in.
    pub(super) siblings: &'a [Item],
    /// What has been typed of a name, or of the inside of a string.
    pub(super) word: Span,
    pub(super) is_quoted: bool,
    /// The tokens before that word, from the start of an item.
    pub(super) tokens: Vec<Token>,
}

/// A bracket that is open at the cursor.
#[derive(Clone, Copy)]
pub(super) struct Open {
    /// Its place in [`Cursor::tokens`].
    pub(super) index: usize,
    pub(super) commas: usize,
}

impl<'a> Cursor<'a> {
    /// `None` in a comment, and in the text between backticks.
    pub(super) fn new(analysis: &'a Analysis, offset: u32) -> Option<Self> {
        let (text, comments) = (analysis.text(), &analysis.parsed.comments);
        let comment = comments[..comments.partition_point(|one| one.start < offset)].last();
        if comment.is_some_and(|one| {
            offset < one.end || offset == one.end && !text[one.range()].ends_with("*/")
        }) {
            return None;
        }
        let before = &text[..offset as usize];
        let anchor = before.trim_end().len() as u32;
        let (mut place, mut locals) = (analysis.top(), Locals::default());
        let (mut siblings, mut start) = (&analysis.parsed.items[..], 0);
        analysis.walk(Span::at(anchor), &mut |visit| match visit.element {
            Element::Body(body) if encloses(text, body, anchor, visit.inner.is_code) => {
                (place, locals) = (visit.inner, visit.locals.clone());
                (siblings, start) = (&body.items, body.span.start + 1);
            }
            // A loop and an arrow function declare locals with no braces around them.
            _ if place.is_code && !visit.locals.is_unchanged() => locals = visit.locals.clone(),
            _ => {}
        });

        let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at as u32 + 1);
        let last = siblings[..siblings.partition_point(|item| item.span.start < offset)].last();
        let start = match last.filter(|item| item.span.end >= line_start) {
            Some(item) => item.span.start,
            None => start.max(line_start),
        };
        let mut tokens = tokenize(&before[start as usize..], start).tokens;
        tokens.retain(|token| token.span.start < token.span.end && token.kind != TokenKind::End);

        let is_open_string = |token: &&Token| {
            let written = &text[token.span.range()];
            token.kind == TokenKind::String && !written[1..].ends_with(&written[..1])
        };
        let quote = tokens.iter().rfind(is_open_string).filter(|one| one.span.start >= line_start);
        let word_start = match quote {
            Some(string) => string.span.start + 1,
            None => before.trim_end_matches(is_word_letter).len() as u32,
        };
        let is_quoted = quote.is_some();
        let is_template_text =
            |last: &Token| matches!(last.kind, TokenKind::TemplateOpen | TokenKind::TemplateText);
        if tokens.last().is_some_and(is_template_text) {
            return None;
        }
        tokens.retain(|token| token.span.end <= word_start - u32::from(is_quoted));
        let word = Span::new(word_start, offset);
        Some(Self { text, place, locals, siblings, word, is_quoted, tokens })
    }

    /// The text of the token that is `back` before the one at `index`, or nothing.
    pub(super) fn before(&self, index: usize, back: usize) -> &'a str {
        let token = index.checked_sub(back).and_then(|index| self.tokens.get(index));
        token.map_or("", |token| &self.text[token.span.range()])
    }

    /// The text of the token that is `back` before the word.
    pub(super) fn previous(&self, back: usize) -> &'a str {
        self.before(self.tokens.len(), back)
    }

    pub(super) fn follows_at_sign(&self) -> bool {
        !self.is_quoted && self.text[..self.word.start as usize].ends_with('@')
    }

    /// Whether nothing but a line break, a separator or a finished item comes before the word.
    pub(super) fn starts_item(&self) -> bool {
        self.open().is_empty()
            && self.tokens.last().is_none_or(|last| {
                self.text[last.span.end as usize..self.word.start as usize].contains(['\n', '\r'])
                    || matches!(self.previous(1), "," | ";" | "}" | ")" | "]")
                    || last.kind == TokenKind::Trait
            })
    }

    /// The open brackets, innermost last.
    pub(super) fn open(&self) -> Vec<Open> {
        let mut open: Vec<Open> = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            if token.kind.closer().is_some() {
                open.push(Open { index, commas: 0 });
            } else if token.kind.is_closer() {
                open.pop();
            } else if let (TokenKind::Comma, Some(innermost)) = (token.kind, open.last_mut()) {
                innermost.commas += 1;
            }
        }
        open
    }

    /// The path, such as `find("Door").state`, that ends just before the token at `end`. If it
    /// starts with something that has no name, its first step is empty.
    pub(super) fn path_before(&self, mut end: usize) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        loop {
            let mut argument = None;
            if self.before(end, 1) == ")" && self.before(end, 3) == "(" {
                argument = Some(self.before(end, 2).trim_matches(['"', '\'']));
                end -= 3;
            }
            let is_word = end > 0 && self.tokens[end - 1].kind == TokenKind::Word;
            steps.push(Step { name: if is_word { self.before(end, 1) } else { "" }, argument });
            if !is_word || !matches!(self.before(end, 2), "." | "?.") {
                steps.reverse();
                return steps;
            }
            end -= 2;
        }
    }
}

/// Whether a cursor whose last token ends at `anchor` is in a body. A body whose closer is missing
/// holds all that follows it. A handler's parentheses count as part of its header.
fn encloses(text: &str, body: &Body, anchor: u32, is_code: bool) -> bool {
    let written = &text[body.span.range()];
    let is_closed = written.ends_with(['}', ')', '>'])
        && body.items.last().is_none_or(|last| last.span.end < body.span.end);
    (written.starts_with('{') || written.starts_with('(') && !is_code)
        && body.span.start < anchor
        && (anchor < body.span.end || !is_closed)
}
