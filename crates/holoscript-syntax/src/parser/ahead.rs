//! What the coming tokens begin. The grammar chooses by these tests, and so never parses twice.

use crate::ast::{BinaryOp, UnaryOp};
use crate::token::TokenKind::*;
use crate::token::{Keyword, Token, TokenKind};

/// The most parts that a header or a type is searched for, which keeps looking ahead linear.
pub(crate) const REACH: usize = 512;

/// The tokens not yet read. They always end with [`TokenKind::End`].
#[derive(Clone, Copy)]
pub(crate) struct Ahead<'a>(pub(crate) &'a [Token]);

/// The kinds of item.
pub(super) enum Start {
    Trait,
    Property,
    /// Its body opens this many tokens on.
    Block(usize),
    Statement(Keyword),
    Command,
    Expression,
}

impl<'a> Ahead<'a> {
    #[inline]
    pub(super) fn get(self, index: usize) -> &'a Token {
        &self.0[index.min(self.0.len() - 1)]
    }

    #[inline]
    pub(super) fn kind(self, index: usize) -> TokenKind {
        self.get(index).kind
    }

    #[inline]
    pub(super) fn is(self, kind: TokenKind) -> bool {
        self.kind(0) == kind
    }

    /// Whether the next token is of this kind and on the line of the last.
    #[inline]
    pub(super) fn continues_with(self, kind: TokenKind) -> bool {
        self.is(kind) && !self.get(0).starts_line
    }

    /// Whether the next token is this keyword, and not a key of that name.
    pub(super) fn is_keyword(self, keyword: Keyword) -> bool {
        self.get(0).keyword == Some(keyword) && self.kind(1) != Colon
    }

    #[inline]
    pub(super) fn skip(self, count: usize) -> Self {
        Self(&self.0[count.min(self.0.len() - 1)..])
    }

    /// The index after the token at `index`, or after its closer if it opens a bracket.
    #[inline]
    pub(super) fn after(self, index: usize) -> usize {
        index + self.get(index).reach as usize + 1
    }

    /// The tokens in the key of a property, if one starts here.
    #[inline]
    pub(crate) fn key_length(self) -> Option<usize> {
        let mut length = match self.kind(0) {
            Word | Number | String => 1,
            Minus if self.kind(1) == Number => 2,
            _ => return None,
        };
        loop {
            let token = self.get(length);
            match token.kind {
                Colon => return Some(length),
                Question if self.kind(length + 1) == Colon => return Some(length),
                Dot | Minus | Word | Number if token.joined && length < REACH => length += 1,
                _ => return None,
            }
        }
    }

    #[inline]
    pub(super) fn item(self) -> Start {
        if self.key_length().is_some() {
            return Start::Property;
        }
        match self.kind(0) {
            Trait => return Start::Trait,
            Word => {}
            _ => return Start::Expression,
        }
        if let Some(keyword) = self.get(0).keyword.filter(|&keyword| self.is_statement(keyword)) {
            Start::Statement(keyword)
        } else if let Some(body) = self.header_length() {
            Start::Block(body)
        } else if (self.prefix_operator().is_none() || self.is_word_before_key())
            && !self.is_function()
            && self.skip(1).is_argument()
        {
            Start::Command
        } else {
            Start::Expression
        }
    }

    /// No word is reserved as a block's kind, so `switch "Lamp" { }` is not a statement.
    fn is_statement(self, keyword: Keyword) -> bool {
        use Keyword::*;
        let (next, beyond) = (self.get(1), self.get(self.after(1)));
        match keyword {
            Let | Const | Var => match next.kind {
                Word => self.kind(2) != BraceOpen,
                BraceOpen | SquareOpen => matches!(beyond.kind, Equal | Colon),
                _ => false,
            },
            If | While | Throw => self.skip(1).is_operand() && next.kind != BraceOpen,
            For => next.kind == ParenOpen || matches!(beyond.keyword, Some(In | Of)),
            Do => next.kind == BraceOpen && beyond.keyword == Some(While),
            Try => next.kind == BraceOpen && matches!(beyond.keyword, Some(Catch | Finally)),
            Switch => {
                let labelled = |body| matches!(self.get(body + 1).keyword, Some(Case | Default));
                next.kind == ParenOpen || self.header_length().is_some_and(labelled)
            }
            Return => !matches!(next.kind, FatArrow | ThinArrow | Equal | Dot),
            Break | Continue => {
                next.starts_line || !matches!(next.kind, BraceOpen | String | ParenOpen | FatArrow)
            }
            Import => {
                next.kind == Star
                    || beyond.keyword == Some(From)
                    || next.kind == String && beyond.kind != BraceOpen
            }
            Export => next.kind == Word && !next.starts_line && self.kind(2) != BraceOpen,
            _ => false,
        }
    }

    /// The tokens before a block's body, if this word begins a block. A trait in the header takes a
    /// `{}` only if the header goes on to another.
    fn header_length(self) -> Option<usize> {
        let (mut index, mut body, mut in_trait, mut wrapped) = (1, None, false, false);
        for _ in 0..REACH {
            let token = self.get(index);
            match token.kind {
                BraceOpen if !in_trait => return Some(index),
                BraceOpen => body = Some(index),
                Trait if token.starts_line && index > 1 && (wrapped || body.is_none()) => {
                    wrapped = true
                }
                _ if token.starts_line => break,
                Trait | ParenOpen => {}
                Word if body.is_some() && self.kind(index + 1) == Colon => break,
                _ if body.is_some() => break,
                Word | String | Number | Hash | Dot | ThinArrow | FatArrow => {}
                Colon if index > 1 => {
                    return self.type_length(index + 1).filter(|&end| self.kind(end) == BraceOpen);
                }
                _ => break,
            }
            in_trait = token.kind == Trait || in_trait && token.kind == ParenOpen;
            index = self.after(index);
        }
        body
    }

    /// The index after a type such as `Promise<A> | B[]` that starts at `index`. It may be empty.
    fn type_length(self, mut index: usize) -> Option<usize> {
        if self.kind(index) == BraceOpen {
            return Some(index);
        }
        for _ in 0..REACH {
            (self.kind(index) == Word).then_some(())?;
            index += 1 + self.skip(index + 1).type_arguments_length().unwrap_or(0);
            while self.kind(index) == SquareOpen && self.kind(index + 1) == SquareClose {
                index += 2;
            }
            if self.kind(index) != Bar {
                return Some(index).filter(|&end| !self.get(end).starts_line);
            }
            index += 1;
        }
        None
    }

    /// The tokens in `<a, b<c>>`, if what follows cannot make it two comparisons.
    pub(super) fn type_arguments_length(self) -> Option<usize> {
        (self.is(Less) && self.get(0).joined).then_some(())?;
        let mut depth = 0;
        for index in 0..REACH {
            match self.kind(index) {
                Less => depth += 1,
                Greater if depth > 1 => depth -= 1,
                Greater => {
                    let next = self.skip(index + 1);
                    let is_comparison = next.is_operand()
                        && !matches!(next.kind(0), ParenOpen | BraceOpen | SquareOpen);
                    return (!is_comparison
                        || next.get(0).starts_line
                        || next.key_length().is_some())
                    .then_some(index + 1);
                }
                Word | Trait | String | Number | Comma | Bar => {}
                SquareOpen if self.kind(index + 1) == SquareClose => {}
                SquareClose if self.kind(index - 1) == SquareOpen => {}
                _ => break,
            }
        }
        None
    }

    /// Whether an expression can start here.
    pub(super) fn is_operand(self) -> bool {
        matches!(
            self.kind(0),
            Word | Number
                | String
                | Hash
                | Trait
                | TemplateOpen
                | ParenOpen
                | SquareOpen
                | BraceOpen
        ) || self.prefix_operator().is_some()
    }

    /// Whether a command's next argument starts here.
    pub(super) fn is_argument(self) -> bool {
        // Against what stands before it, a `[` is an index.
        self.is_argument_after_comma() && !(self.is(SquareOpen) && self.get(0).joined)
    }

    /// The same where a comma has ended the last, so that spacing makes no difference.
    pub(super) fn is_argument_after_comma(self) -> bool {
        let token = self.get(0);
        !token.starts_line
            && match token.kind {
                Word => self.infix_operator().is_none() && token.keyword != Some(Keyword::Else),
                Number | String | Hash | Trait | TemplateOpen | BraceOpen => true,
                SquareOpen => self.kind(self.after(0)) != Equal,
                _ => false,
            }
    }

    pub(super) fn is_function(self) -> bool {
        let first = self.get(0);
        match (first.kind, first.keyword) {
            (_, Some(Keyword::Async)) if self.get(1).keyword != first.keyword => {
                self.skip(1).is_function()
            }
            (_, Some(Keyword::Function)) => {
                self.kind(1) == ParenOpen || self.kind(1) == Word && self.kind(2) == ParenOpen
            }
            (Word, _) => self.kind(1) == FatArrow,
            (ParenOpen, _) => match self.kind(self.after(0)) {
                FatArrow => true,
                Colon => self
                    .type_length(self.after(0) + 1)
                    .is_some_and(|end| self.kind(end) == FatArrow),
                _ => false,
            },
            _ => false,
        }
    }

    #[inline]
    pub(super) fn prefix_operator(self) -> Option<UnaryOp> {
        let token = self.get(0);
        let word = match token.kind {
            Minus => return Some(UnaryOp::Negate),
            Plus => return Some(UnaryOp::Plus),
            Bang => return Some(UnaryOp::Not),
            Tilde => return Some(UnaryOp::BitNot),
            Ellipsis => return Some(UnaryOp::Spread),
            PlusPlus => return Some(UnaryOp::PreIncrement),
            MinusMinus => return Some(UnaryOp::PreDecrement),
            _ => match token.keyword? {
                Keyword::Not => UnaryOp::Not,
                Keyword::Typeof => UnaryOp::Typeof,
                Keyword::Delete => UnaryOp::Delete,
                Keyword::Await => UnaryOp::Await,
                Keyword::New => UnaryOp::New,
                _ => return None,
            },
        };
        let next = self.skip(1);
        let has_operand = matches!(
            next.kind(0),
            Word | Number
                | String
                | ParenOpen
                | SquareOpen
                | BraceOpen
                | TemplateOpen
                | Bang
                | Minus
        );
        (has_operand && !next.get(0).starts_line).then_some(word)
    }

    /// Whether this is an operator's word that a key follows, as in `mode: new size: 3`. Where a key
    /// can follow, it is then only a word.
    #[inline]
    pub(super) fn is_word_before_key(self) -> bool {
        self.get(0).keyword.is_some()
            && self.prefix_operator().is_some()
            && self.skip(1).key_length().is_some()
    }

    /// The binary operator here, and its length in tokens.
    #[inline]
    pub(super) fn infix_operator(self) -> Option<(BinaryOp, usize)> {
        let token = self.get(0);
        let is_joined_greater = |index| self.kind(index) == Greater && self.get(index).joined;
        let operator = match token.kind {
            Word => match token.keyword.filter(|_| self.skip(1).is_operand())? {
                Keyword::And => BinaryOp::And,
                Keyword::Or => BinaryOp::Or,
                _ if token.starts_line => return None,
                Keyword::In => BinaryOp::In,
                Keyword::As => BinaryOp::As,
                Keyword::Instanceof => BinaryOp::Instanceof,
                _ => return None,
            },
            Greater if is_joined_greater(1) && is_joined_greater(2) => {
                return Some((BinaryOp::ShiftRightUnsigned, 3));
            }
            Greater if is_joined_greater(1) => return Some((BinaryOp::ShiftRight, 2)),
            Minus if token.starts_line && self.key_length().is_some() => return None,
            kind => binary_operator(kind)?,
        };
        Some((operator, 1))
    }

    /// Whether a member, an index, a call or type arguments follow.
    #[inline]
    pub(super) fn is_link(self) -> bool {
        match self.kind(0) {
            Dot | QuestionDot => true,
            ParenOpen => !self.get(0).starts_line,
            SquareOpen => self.get(0).joined,
            Less => self.type_arguments_length().is_some(),
            _ => false,
        }
    }

    /// Whether the next token is the whole of an expression: the common case, which skips the
    /// levels of precedence.
    #[inline]
    pub(super) fn is_lone_literal(self) -> bool {
        let next = self.get(1);
        matches!(self.kind(0), Number | String | Word | Hash)
            && match next.kind {
                Comma | Semicolon | BraceClose | SquareClose | ParenClose => true,
                Word => next.starts_line && next.keyword.is_none(),
                Trait => next.starts_line,
                _ => false,
            }
    }
}

fn binary_operator(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        ThinArrow | FatArrow => BinaryOp::MapsTo,
        Coalesce => BinaryOp::Coalesce,
        BarBar => BinaryOp::Or,
        AndAnd => BinaryOp::And,
        Bar => BinaryOp::BitOr,
        Caret => BinaryOp::BitXor,
        Ampersand => BinaryOp::BitAnd,
        EqualEqual => BinaryOp::Equal,
        BangEqual => BinaryOp::NotEqual,
        EqualEqualEqual => BinaryOp::StrictEqual,
        BangEqualEqual => BinaryOp::StrictNotEqual,
        Less => BinaryOp::Less,
        LessEqual => BinaryOp::LessOrEqual,
        Greater => BinaryOp::Greater,
        GreaterEqual => BinaryOp::GreaterOrEqual,
        DotDot => BinaryOp::Range,
        LessLess => BinaryOp::ShiftLeft,
        Plus => BinaryOp::Add,
        Minus => BinaryOp::Subtract,
        Star => BinaryOp::Multiply,
        Slash => BinaryOp::Divide,
        Percent => BinaryOp::Remainder,
        StarStar => BinaryOp::Power,
        _ => return None,
    })
}

/// The operator of `+=` and its kin.
pub(super) fn compound_operator(text: &str) -> Option<BinaryOp> {
    match text.strip_suffix('=')? {
        ">>" => Some(BinaryOp::ShiftRight),
        ">>>" => Some(BinaryOp::ShiftRightUnsigned),
        operator => binary_operator(<TokenKind as logos::Logos>::lexer(operator).next()?.ok()?),
    }
}
