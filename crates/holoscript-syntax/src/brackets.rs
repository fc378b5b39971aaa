//! Pairs each bracket with its closer, so that the parser can look past one in a step. Where they do
//! not balance, indentation says which was forgotten, and the parser reads the file as if mended.

use crate::lexer::Tokens;
use crate::limits::{MAX_NESTING, MAX_SYNTAX_ERRORS};
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Edit, Fix, Span, codes};

enum Fault {
    Unbalanced,
    TooDeep(Span),
}

pub(crate) fn pair(file: &mut Tokens, text: &str, base: u32) {
    let mut outcome = link(&mut file.tokens);
    if let Err(Fault::Unbalanced) = outcome {
        let mut mender = Mender::new(&file.tokens, text, base);
        // Text with no end may have swallowed the very closers that seem to be missing.
        let has_endless_text = mender.missing[BACKTICKS] > 0
            || file.diagnostics.iter().any(|error| error.code == &codes::UNTERMINATED);
        outcome = file.tokens.iter().try_for_each(|&token| mender.take(token));
        if has_endless_text {
            mender.diagnostics.iter_mut().for_each(|error| error.fixes.clear());
        }
        file.diagnostics.append(&mut mender.diagnostics);
        file.tokens = mender.tokens;
        outcome = outcome.and_then(|()| link(&mut file.tokens));
    }
    if let Err(Fault::TooDeep(span)) = outcome {
        file.diagnostics.push(too_deep(span));
        let end = Token {
            kind: TokenKind::End,
            keyword: None,
            starts_line: true,
            joined: false,
            reach: 0,
            span,
        };
        file.tokens = vec![end];
    }
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this is nested deeper than the limit of {MAX_NESTING} levels");
    codes::LIMIT
        .at(span, message)
        .help("move the inner part into a template, a function or a variable")
}

fn link(tokens: &mut [Token]) -> Result<(), Fault> {
    let mut open: Vec<(usize, TokenKind)> = Vec::with_capacity(16);
    for index in 0..tokens.len() {
        let Token { kind, span, .. } = tokens[index];
        if let Some(closer) = kind.closer() {
            if open.len() == MAX_NESTING {
                // Many unclosed brackets look like deep nesting, and are as far past mending.
                return Err(Fault::TooDeep(span));
            }
            open.push((index, closer));
        } else if kind.is_closer() {
            match open.pop() {
                Some((opener, closer)) if closer == kind => {
                    tokens[opener].reach = (index - opener) as u32
                }
                None if kind == TokenKind::End => {}
                _ => return Err(Fault::Unbalanced),
            }
        }
    }
    Ok(())
}

const CLOSERS: [(TokenKind, &str); 4] = [
    (TokenKind::BraceClose, "}"),
    (TokenKind::ParenClose, ")"),
    (TokenKind::SquareClose, "]"),
    (TokenKind::TemplateClose, "`"),
];

/// The [`family`] of a template's ends.
const BACKTICKS: usize = 3;

/// A bracket's place in [`CLOSERS`].
fn family(kind: TokenKind) -> Option<usize> {
    CLOSERS.iter().position(|closer| closer.0 == kind.closer().unwrap_or(kind))
}

struct Open<'a> {
    span: Span,
    family: usize,
    /// The white space before the line that it is on.
    indent: &'a str,
    /// Something after it is on its line or indented further, so a line that is not has left it.
    has_content: bool,
}

struct Mender<'a> {
    text: &'a str,
    base: u32,
    tokens: Vec<Token>,
    diagnostics: Vec<Diagnostic>,
    open: Vec<Open<'a>>,
    /// For each family, its openers less its closers. Only so many are mended on the word of
    /// indentation, so that untidy lines elsewhere raise nothing.
    missing: [isize; 4],
    indent: &'a str,
}

impl<'a> Mender<'a> {
    fn new(tokens: &[Token], text: &'a str, base: u32) -> Self {
        let mut missing = [0; 4];
        for token in tokens {
            if let Some(family) = family(token.kind) {
                missing[family] += if token.kind.is_closer() { -1 } else { 1 };
            }
        }
        Self {
            text,
            base,
            tokens: Vec::new(),
            diagnostics: Vec::new(),
            open: Vec::new(),
            missing,
            indent: "",
        }
    }

    fn take(&mut self, token: Token) -> Result<(), Fault> {
        if token.starts_line {
            let before = &self.text[..(token.span.start - self.base) as usize];
            self.indent = &before[before.trim_end_matches([' ', '\t']).len()..];
        }
        while self.open.last().is_some_and(|open| self.has_left(open, token)) {
            self.close_innermost();
        }
        if let Some(open) = self.open.last_mut() {
            open.has_content |= !token.starts_line || self.indent.len() > open.indent.len();
        }
        match family(token.kind) {
            Some(family) if token.kind.is_closer() => self.take_closer(token, family),
            Some(_) if self.open.len() == MAX_NESTING => return Err(Fault::TooDeep(token.span)),
            Some(family) => {
                self.open.push(Open {
                    span: token.span,
                    family,
                    indent: self.indent,
                    has_content: false,
                });
                self.tokens.push(token);
            }
            None => self.tokens.push(token),
        }
        Ok(())
    }

    fn has_left(&self, open: &Open, token: Token) -> bool {
        let (here, there) = (self.indent.len(), open.indent.len());
        let is_outside =
            if token.kind.is_closer() { here < there } else { here <= there && open.has_content };
        token.kind == TokenKind::End
            || token.starts_line && self.missing[open.family] > 0 && is_outside
    }

    fn take_closer(&mut self, token: Token, family: usize) {
        let is_spare = self.missing[family] < 0;
        let written = CLOSERS[family].1;
        while let Some(open) = self.open.last() {
            let (kind, wanted) = CLOSERS[open.family];
            if open.family == family {
                if is_spare && token.starts_line && self.indent.len() > open.indent.len() {
                    break;
                }
            } else if is_spare && self.missing[open.family] > 0 {
                let error = codes::UNBALANCED_BRACKET
                    .at(token.span, format!("expected `{wanted}`, found `{written}`"))
                    .related(open.span, "to close this")
                    .help(format!("write `{wanted}`"))
                    .fix(format!("write `{wanted}`"), token.span, wanted);
                self.missing[open.family] -= 1;
                self.missing[family] += 1;
                self.report(error);
            } else if is_spare || self.open.iter().all(|open| open.family != family) {
                break;
            } else {
                self.close_innermost();
                continue;
            }
            self.open.pop();
            return self.tokens.push(Token { kind, ..token });
        }
        self.missing[family] += 1;
        let error =
            codes::UNBALANCED_BRACKET.at(token.span, format!("this `{written}` closes nothing"));
        self.report(error.help("remove it, or add the bracket that it was meant to close"));
    }

    fn close_innermost(&mut self) {
        let (Some(open), Some(last)) = (self.open.pop(), self.tokens.last()) else { return };
        let (kind, closer) = CLOSERS[open.family];
        let end = Span::at(last.span.end);
        let opener = &self.text_from(open.span.start)[..open.span.range().len()];
        let (place, text) = self.closing_edit(&open, end.start);
        let error = codes::UNBALANCED_BRACKET
            .at(open.span, format!("this `{opener}` is never closed"))
            .related(Span::new(last.span.start, end.end), format!("`{closer}` belongs after this"))
            .help(format!("add the missing `{closer}`"))
            .fix(format!("add `{closer}`"), place, text);
        self.missing[open.family] -= 1;
        self.report(error);
        self.tokens.push(Token {
            kind,
            keyword: None,
            starts_line: false,
            joined: true,
            reach: 0,
            span: end,
        });
    }

    /// Where to write the closer of a bracket whose content stops at `end`, and what to write. After
    /// several lines it gets a line of its own.
    fn closing_edit(&self, open: &Open, end: u32) -> (Span, String) {
        let closer = CLOSERS[open.family].1;
        let inside = &self.text_from(open.span.end)[..(end - open.span.end) as usize];
        if !inside.contains('\n') {
            let is_brace = self.text_from(open.span.start).starts_with('{');
            return (Span::at(end), if is_brace { " }" } else { closer }.to_owned());
        }
        let rest = self.text_from(end);
        let length = rest.bytes().take(1024).take_while(|byte| !b"\r\n".contains(byte)).count();
        let trailer = rest.trim_start_matches([' ', '\t', ',', ';']);
        let is_comment = trailer.starts_with("//") || trailer.starts_with("# ");
        let comment = if is_comment && rest.is_char_boundary(length) { length as u32 } else { 0 };
        let line_break = if inside.contains("\r\n") { "\r\n" } else { "\n" };
        (Span::at(end + comment), [line_break, open.indent, closer].concat())
    }

    fn text_from(&self, offset: u32) -> &'a str {
        &self.text[(offset - self.base) as usize..]
    }

    fn report(&mut self, error: Diagnostic) {
        if self.diagnostics.len() < MAX_SYNTAX_ERRORS {
            self.diagnostics.push(error);
        }
    }
}

/// For a file that opens as `world < ... >` does: turns its angle brackets into braces, and gives
/// the error whose fix does the same to the text.
pub(crate) fn angles_to_braces(tokens: &mut Vec<Token>) -> Option<Diagnostic> {
    use TokenKind::*;
    let first = tokens.iter().position(|token| !matches!(token.kind, Word | String | Trait))?;
    if first == 0 || tokens[first].kind != Less {
        return None;
    }
    let (mut braced, mut edits) = (tokens.clone(), Vec::new());
    for token in braced.iter_mut().filter(|token| matches!(token.kind, Less | Greater)) {
        let (kind, text) = if token.kind == Less { (BraceOpen, "{") } else { (BraceClose, "}") };
        token.kind = kind;
        edits.push(Edit { span: token.span, text: text.to_owned() });
    }
    link(&mut braced).ok()?;
    *tokens = braced;
    let mut error = codes::ANGLE_BRACKETS
        .at(tokens[first].span, "blocks go in braces, not in angle brackets")
        .help("write `{` for each `<`, and `}` for each `>`");
    error.fixes.push(Fix { title: "use braces".to_owned(), edits });
    Some(error)
}
