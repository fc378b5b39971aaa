//! Text to tokens. Strings, comments and the inside of backticks are scanned here, not by pattern.

use logos::{Lexer, Logos};

use crate::limits::{MAX_FILE_BYTES, MAX_SYNTAX_ERRORS};
use crate::token::{Keyword, Token, TokenKind};
use crate::{Diagnostic, Span, brackets, codes};

/// A file's tokens. Their brackets always balance, and the last is [`TokenKind::End`].
#[derive(Clone, Debug)]
pub struct Tokens {
    /// All but comments and white space.
    pub tokens: Vec<Token>,
    /// The comments, with their markers.
    pub comments: Vec<Span>,
    /// What was wrong.
    pub diagnostics: Vec<Diagnostic>,
}

/// What the callbacks of the patterns remember.
#[derive(Default)]
pub struct Scanner {
    /// The string or comment just read had no end.
    unterminated: bool,
    /// The search for a string's end has failed up to here. Not searching again keeps lexing linear.
    searched_to: usize,
}

pub(crate) fn rest_of_line(lexer: &mut Lexer<TokenKind>) {
    lexer.bump(line_length(lexer.remainder()));
}

/// Anything else after a `#`, as in `#{name}`, is more likely a mistake than a comment.
pub(crate) fn hash_comment(lexer: &mut Lexer<TokenKind>) -> bool {
    let next = lexer.remainder().chars().next();
    let is_comment = next.is_none_or(|next| next.is_whitespace() || "#!-=".contains(next));
    if is_comment {
        rest_of_line(lexer);
    }
    is_comment
}

fn line_length(text: &str) -> usize {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

/// Takes in everything up to and including `end`.
fn through(lexer: &mut Lexer<TokenKind>, end: &str) {
    let found = memchr::memmem::find(lexer.remainder().as_bytes(), end.as_bytes());
    lexer.extras.unterminated = found.is_none();
    lexer.bump(found.map_or(lexer.remainder().len(), |at| at + end.len()));
}

pub(crate) fn block_comment(lexer: &mut Lexer<TokenKind>) {
    through(lexer, "*/");
}

/// Takes in the unit after a number. `%` is one only where it cannot be the remainder operator.
pub(crate) fn unit(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    let word =
        |text: &str| text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
    let length = match rest.as_bytes() {
        [b'%', next, ..] if next.is_ascii_alphanumeric() || b"(_$=".contains(next) => 0,
        [b'%', b' ', next, ..] if next.is_ascii_digit() || *next == b'(' => 0,
        [b'%', ..] => 1,
        [0xC2, 0xB0, ..] => '°'.len_utf8() + word(&rest['°'.len_utf8()..]),
        [b'm', b'/', b's', ..] if word(&rest[2..]) == 1 => 3,
        [b'k', b'm', b'/', b'h', ..] if word(&rest[3..]) == 1 => 4,
        _ => word(rest),
    };
    lexer.bump(length);
}

/// A quoted string runs over line breaks only if its closing quote ends a value, so that a forgotten
/// quote is reported on its own line.
pub(crate) fn string(lexer: &mut Lexer<TokenKind>) {
    let quote = lexer.slice().as_bytes()[0];
    let rest = lexer.remainder();
    let bytes = rest.as_bytes();
    if bytes.starts_with(&[quote, quote]) {
        lexer.bump(2);
        return through(lexer, if quote == b'"' { r#"""""# } else { "'''" });
    }
    let is_searched = lexer.span().end < lexer.extras.searched_to;
    let (mut at, mut has_break) = (0, false);
    let end = loop {
        let Some(step) = bytes.get(at..).and_then(|b| memchr::memchr3(quote, b'\\', b'\n', b))
        else {
            at = bytes.len();
            break None;
        };
        // From one byte back, to see a line break that a backslash has escaped.
        let passed = at.saturating_sub(1)..=at + step;
        at += step + 1;
        if is_searched && memchr::memchr2(b'\n', b'\r', &bytes[passed]).is_some() {
            break None;
        }
        match bytes[at - 1] {
            b'\\' => at += 1,
            b'\n' => has_break = true,
            _ => break Some(at),
        }
    };
    let ends_value = |end: &usize| {
        let after = rest[*end..].trim_start_matches([' ', '\t']);
        after.is_empty() || after.starts_with([',', ';', ')', ']', '}', '\r', '\n'])
    };
    match end.filter(|end| !has_break || ends_value(end)) {
        Some(end) => lexer.bump(end),
        None => {
            lexer.extras.searched_to = lexer.extras.searched_to.max(lexer.span().end + at - 1);
            lexer.extras.unterminated = true;
            let line = &rest[..line_length(rest)];
            lexer.bump(line.trim_end_matches([' ', '\t', ',', ';', ')', ']', '{', '}']).len());
        }
    }
}

struct Writer<'a> {
    lexer: Lexer<'a, TokenKind>,
    base: u32,
    out: Tokens,
    starts_line: bool,
    last_end: u32,
    /// For each `${` that is open, the braces open inside it.
    holes: Vec<u32>,
}

impl Writer<'_> {
    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u32, self.base + end as u32)
    }

    /// The span of all that the lexer has just read.
    #[inline]
    fn token_span(&self) -> Span {
        self.span(self.lexer.span().start, self.lexer.span().end)
    }

    #[inline]
    fn push(&mut self, kind: TokenKind, keyword: Option<Keyword>, span: Span) {
        let (starts_line, joined) = (self.starts_line, span.start == self.last_end);
        self.out.tokens.push(Token { kind, keyword, starts_line, joined, reach: 0, span });
        (self.starts_line, self.last_end) = (false, span.end);
    }

    fn run(&mut self) {
        while let Some(kind) = self.lexer.next() {
            let span = self.token_span();
            match kind {
                Ok(TokenKind::LineBreak) => self.starts_line = true,
                Ok(TokenKind::Word) if self.is_qualified(span) => self.qualified_name(),
                Ok(TokenKind::Word) => {
                    self.push(TokenKind::Word, Keyword::of(self.lexer.slice()), span)
                }
                Ok(TokenKind::Comment) => {
                    self.starts_line |=
                        self.lexer.slice().starts_with("/*") && self.lexer.slice().contains('\n');
                    self.out.comments.push(span);
                    self.check_end(span, "comment");
                }
                Ok(TokenKind::String) => {
                    self.push(TokenKind::String, None, span);
                    self.check_end(span, "string");
                }
                Ok(kind) => {
                    self.push(kind, None, span);
                    self.follow_templates(kind);
                }
                Err(()) => self.stray_character(span),
            }
            if self.out.diagnostics.len() >= MAX_SYNTAX_ERRORS {
                break;
            }
        }
    }

    /// Whether this word is a key's value and has a `:` right after it, as in `scope: zone:Gallery`.
    #[inline]
    fn is_qualified(&self, word: Span) -> bool {
        use TokenKind::*;
        self.lexer.remainder().starts_with(':')
            && !self.starts_line
            && word.start != self.last_end
            && match &self.out.tokens[..] {
                [before @ .., key, colon] if (key.kind, colon.kind) == (Word, Colon) => {
                    let opens = |last: &Token| {
                        matches!(last.kind, BraceOpen | ParenOpen | Comma | Semicolon)
                    };
                    colon.joined && (key.starts_line || before.last().is_some_and(opens))
                }
                _ => false,
            }
    }

    /// Takes each `:word` that follows into the word just read.
    #[cold]
    fn qualified_name(&mut self) {
        while let Some(rest) = self.lexer.remainder().strip_prefix(':') {
            let mut part = TokenKind::lexer(rest);
            if !rest.starts_with(char::is_alphabetic) || part.next() != Some(Ok(TokenKind::Word)) {
                break;
            }
            self.lexer.bump(1 + part.span().end);
        }
        let whole = self.token_span();
        self.push(TokenKind::Word, Keyword::of(self.lexer.slice()), whole);
    }

    fn check_end(&mut self, span: Span, what: &str) {
        if std::mem::take(&mut self.lexer.extras.unterminated) {
            let opening = Span::new(span.start, span.start + 1);
            let error = codes::UNTERMINATED.at(opening, format!("this {what} is never closed"));
            self.out.diagnostics.push(error.help(format!("end the {what} as it was begun")));
        }
    }

    #[inline]
    fn follow_templates(&mut self, kind: TokenKind) {
        match (kind, self.holes.last_mut()) {
            (TokenKind::TemplateOpen, _) => self.template_text(),
            (TokenKind::BraceOpen, Some(braces)) => *braces += 1,
            (TokenKind::BraceClose, Some(0)) => {
                self.holes.pop();
                self.template_text();
            }
            (TokenKind::BraceClose, Some(braces)) => *braces -= 1,
            _ => {}
        }
    }

    /// Reads the text of a template up to its next `${` or its end. An end that is missing is left
    /// for the pairing of brackets to report.
    fn template_text(&mut self) {
        let (start, bytes) = (self.lexer.span().end, self.lexer.remainder().as_bytes());
        let mut at = 0;
        let stop = loop {
            let Some(step) = bytes.get(at..).and_then(|b| memchr::memchr3(b'`', b'\\', b'$', b))
            else {
                at = bytes.len();
                break None;
            };
            at += step;
            match bytes[at..] {
                [b'`', ..] => break Some((TokenKind::TemplateClose, 1)),
                [b'$', b'{', ..] => break Some((TokenKind::HoleOpen, 2)),
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        };
        if at > 0 {
            self.push(TokenKind::TemplateText, None, self.span(start, start + at));
        }
        if let Some((kind, length)) = stop {
            self.push(kind, None, self.span(start + at, start + at + length));
            self.holes.extend((kind == TokenKind::HoleOpen).then_some(0));
            at += length;
        }
        self.lexer.bump(at);
    }

    /// Reports the character, and goes on as if its plain twin had been typed, where it has one.
    #[cold]
    fn stray_character(&mut self, span: Span) {
        let found = self.lexer.slice().chars().next().unwrap_or_default();
        let shown =
            if found == '\\' { found.to_string() } else { found.escape_debug().to_string() };
        let error = codes::STRAY_CHARACTER
            .at(span, format!("`{shown}` has no meaning here"))
            .help("remove it, or put it inside a string");
        let rest = self.lexer.remainder();
        let error = if let Some((length, closing)) = closing_quote(found, rest) {
            self.lexer.bump(length + closing.len_utf8());
            let whole = self.token_span();
            self.push(TokenKind::String, None, whole);
            let straight = format!("\"{}\"", rest[..length].replace('"', "\\\""));
            error.help("strings go in straight quotes").fix("use straight quotes", whole, straight)
        } else if let Some((kind, text)) = plain_twin(found) {
            self.push(kind, None, span);
            error.help(format!("write `{text}`")).fix(format!("write `{text}`"), span, text)
        } else if found == '#' {
            error.help("a comment has a space after its `#`, and a colour has its digits")
        } else {
            error
        };
        self.out.diagnostics.push(error);
    }
}

/// The quote on this line of `rest` that closes a typographic `opening` one, and its offset.
fn closing_quote(opening: char, rest: &str) -> Option<(usize, char)> {
    let closers = match opening {
        '“' | '”' | '„' => "“”\"",
        '‘' | '’' => "‘’'",
        _ => return None,
    };
    let is_apostrophe = |at: usize, quote: char| {
        "’'".contains(quote) && rest[at + quote.len_utf8()..].starts_with(char::is_alphanumeric)
    };
    let mut line = rest.char_indices().take(1024).take_while(|c| !matches!(c.1, '\r' | '\n'));
    line.find(|&(at, found)| closers.contains(found) && !is_apostrophe(at, found))
}

/// The token and the text of the ASCII punctuation that `found` is the full-width form of.
fn plain_twin(found: char) -> Option<(TokenKind, String)> {
    const FULL_WIDTH_SHIFT: u32 = 0xFEE0;
    let plain = char::from_u32(u32::from(found).checked_sub(FULL_WIDTH_SHIFT)?)?;
    let text = "{}()[],;:=".contains(plain).then(|| plain.to_string())?;
    Some((TokenKind::lexer(&text).next()?.ok()?, text))
}

/// Why a file is not read at all.
fn refusal(text: &str, start: Span) -> Option<Diagnostic> {
    if text.len() > MAX_FILE_BYTES {
        let message = format!("this file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
        return Some(codes::LIMIT.at(start, message).help("split it, and `import` the parts"));
    }
    text.bytes().take(2).any(|byte| byte == 0).then(|| {
        let error = codes::STRAY_CHARACTER.at(start, "this file starts with a NUL, as UTF-16 does");
        error.help("save it as UTF-8")
    })
}

/// Splits a file that starts at offset `base` into tokens. Past a limit, there are none.
pub fn tokenize(text: &str, base: u32) -> Tokens {
    let refusal = refusal(text, Span::at(base));
    let text = if refusal.is_some() { "" } else { text };
    let out = Tokens {
        tokens: Vec::with_capacity(text.len() / 6 + 1),
        comments: Vec::new(),
        diagnostics: Vec::new(),
    };
    let mut writer = Writer {
        lexer: TokenKind::lexer(text),
        base,
        out,
        starts_line: true,
        last_end: u32::MAX,
        holes: Vec::new(),
    };
    writer.run();
    writer.starts_line = true;
    writer.push(
        TokenKind::End,
        None,
        Span::at(writer.out.tokens.last().map_or(base, |last| last.span.end)),
    );
    let mut out = writer.out;
    out.diagnostics.extend(refusal);
    brackets::pair(&mut out, text, base);
    out
}
