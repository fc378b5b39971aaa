//! What goes between two tokens on one line.

use logos::Logos;

use crate::token::TokenKind::*;
use crate::token::{Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Tight,
    Space,
    /// A space, if the author left any.
    AsWritten,
}

/// The gap where the tree does not ask for another.
pub(super) fn usual(left: TokenKind, right: TokenKind) -> Gap {
    match (left, right) {
        (BraceOpen, BraceClose) => Gap::Tight,
        (BraceOpen, _) => Gap::Space,
        (ParenOpen | SquareOpen | Dot | QuestionDot | DotDot, _)
        | (_, ParenClose | SquareClose | Comma | Semicolon | Colon | DotDot) => Gap::Tight,
        // `>>`, `orb#id` and `1.0.0` are each two tokens.
        (Greater, Greater) | (Word | Number, Word | Number | Hash) => Gap::AsWritten,
        _ => Gap::Space,
    }
}

/// The white space for a gap, widened where the two tokens would otherwise be read differently.
pub(super) fn between(text: &str, left: &Token, right: &Token, gap: Gap) -> &'static str {
    let bytes = text.as_bytes();
    match (bytes[left.span.end as usize - 1], bytes[right.span.start as usize], gap) {
        // With less than two spaces, the unit of `50%  2` would become the remainder operator.
        (b'%', b'0'..=b'9' | b'(', _) if left.kind == Number => "  ",
        (.., Gap::Tight) if !right.joined && would_fuse(text, left, right) => " ",
        (.., Gap::Tight) => "",
        (.., Gap::AsWritten) if right.joined => "",
        _ => " ",
    }
}

/// Whether `left` would grow if `right` came straight after it, as in `- -a` and `a. 1`.
fn would_fuse(text: &str, left: &Token, right: &Token) -> bool {
    let (left, right) = (&text[left.span.range()], &text[right.span.range()]);
    let both = [left, right].concat();
    let mut lexer = TokenKind::lexer(&both);
    lexer.next();
    lexer.span().end > left.len()
}

/// Whether these tokens are one unquoted word, such as `pbr-holographic` or `textures/a.png`.
pub(super) fn is_bare_word<'a>(tokens: impl Iterator<Item = &'a Token>) -> bool {
    tokens.enumerate().all(|(index, token)| {
        (index == 0 || token.joined)
            && matches!(token.kind, Word | Number | Trait | Hash | Dot | DotDot | Minus | Slash)
    })
}
