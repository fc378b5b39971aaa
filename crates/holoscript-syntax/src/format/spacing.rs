//! What goes between two tokens on one line.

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
        (b'+', b'+', _) | (b'-', b'-', _) | (b'.', b'.', _) if !right.joined => " ",
        (.., Gap::Tight) => "",
        (.., Gap::AsWritten) if right.joined => "",
        _ => " ",
    }
}

/// Whether these tokens are one unquoted word, such as `pbr-holographic` or `textures/a.png`.
pub(super) fn is_bare_word<'a>(tokens: impl Iterator<Item = &'a Token>) -> bool {
    tokens.enumerate().all(|(index, token)| {
        (index == 0 || token.joined)
            && matches!(token.kind, Word | Number | Trait | Hash | Dot | DotDot | Minus | Slash)
    })
}
