//! What the grammar is built from: its input and error types, and combinators that choose by looking
//! ahead. A rule that has been chosen must succeed, so a failure is always a mistake in the file.

use std::cell::{Cell, RefCell};

use chumsky::error::{Error, LabelError};
use chumsky::input::InputRef;
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use smol_str::SmolStr;

use super::ahead::Ahead;
use crate::ast::Name;
use crate::limits::{MAX_CHAIN, MAX_NESTING, MAX_SYNTAX_ERRORS};
use crate::token::{Token, TokenKind};
use crate::{Span, strings};

pub(super) type Extra = extra::Err<Failure>;
pub(super) type Reader<'a, 'p> = InputRef<'a, 'p, &'a [Token], Extra>;
pub(super) type Shared<'a, O> = Boxed<'a, 'a, &'a [Token], O, Extra>;

pub(super) trait Rule<'a, O>: Parser<'a, &'a [Token], O, Extra> + Clone + 'a {}
impl<'a, O, P: Parser<'a, &'a [Token], O, Extra> + Clone + 'a> Rule<'a, O> for P {}

#[derive(Clone, Copy, Debug)]
pub(super) enum Problem {
    Expected(&'static str),
    TooDeep,
    TooLong,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    /// How many tokens were left unread.
    pub(super) left: usize,
    pub(super) problem: Problem,
}

impl<'a> Error<'a, &'a [Token]> for Failure {
    fn merge(self, other: Self) -> Self {
        if other.left < self.left { other } else { self }
    }
}

impl<'a, L> LabelError<'a, &'a [Token], L> for Failure {
    fn expected_found<E: IntoIterator<Item = L>>(
        _: E,
        _: Option<MaybeRef<'a, Token>>,
        _: SimpleSpan,
    ) -> Self {
        Self { left: 1, problem: Problem::Expected("more") }
    }
}

#[inline]
pub(super) fn ahead<'a>(input: &mut Reader<'a, '_>) -> Ahead<'a> {
    let here = input.cursor();
    Ahead(input.slice_from(&here..))
}

pub(super) fn expected(ahead: Ahead, what: &'static str) -> Failure {
    Failure { left: ahead.0.len(), problem: Problem::Expected(what) }
}

/// Reads `count` tokens, and gives the span of them all.
#[inline]
pub(super) fn advance(input: &mut Reader, count: usize) -> Span {
    let tokens = ahead(input);
    (0..count).for_each(|_| input.skip());
    tokens.get(0).span.to(tokens.get(count.saturating_sub(1)).span)
}

#[inline]
pub(super) fn span_of(tokens: &[Token]) -> Span {
    tokens
        .first()
        .zip(tokens.last())
        .map_or_else(Span::default, |(first, last)| first.span.to(last.span))
}

/// One token that passes `test`.
pub(super) fn token_if<'a>(
    what: &'static str,
    test: impl Fn(&Token) -> bool + Clone + 'a,
) -> impl Rule<'a, &'a Token> {
    custom(move |input: &mut Reader<'a, '_>| {
        let next = ahead(input);
        if !test(next.get(0)) {
            return Err(expected(next, what));
        }
        input.skip();
        Ok(next.get(0))
    })
}

/// One token of this kind.
pub(super) fn token<'a>(kind: TokenKind, what: &'static str) -> impl Rule<'a, &'a Token> {
    token_if(what, move |token| token.kind == kind)
}

/// The token that looking ahead has already seen.
pub(super) fn seen<'a>() -> impl Rule<'a, &'a Token> {
    token_if("more", |token| token.kind != TokenKind::End)
}

/// `rule`, if `test` holds.
pub(super) fn when<'a, O: 'a>(
    test: impl Fn(Ahead) -> bool + Clone + 'a,
    rule: impl Rule<'a, O>,
) -> impl Rule<'a, Option<O>> {
    custom(
        move |input: &mut Reader<'a, '_>| {
            if test(ahead(input)) { input.parse(&rule).map(Some) } else { Ok(None) }
        },
    )
}

/// `rule`, if a token of this kind comes first.
pub(super) fn after<'a, O: 'a>(
    kind: TokenKind,
    rule: impl Rule<'a, O>,
) -> impl Rule<'a, Option<O>> {
    when(move |next| next.is(kind), seen().ignore_then(rule))
}

/// `yes` if `test` holds, and otherwise `no`.
pub(super) fn branch<'a, O: 'a>(
    test: impl Fn(Ahead) -> bool + Clone + 'a,
    yes: impl Rule<'a, O>,
    no: impl Rule<'a, O>,
) -> impl Rule<'a, O> {
    custom(
        move |input: &mut Reader<'a, '_>| {
            if test(ahead(input)) { input.parse(&yes) } else { input.parse(&no) }
        },
    )
}

/// The lists that a rule is in the middle of, one on top of another. Each is moved off when it is
/// whole, so it is allocated once and has no spare room, which halves the size of a tree.
pub(super) struct Pile<O>(RefCell<Vec<O>>);

impl<O> Default for Pile<O> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

/// Rules are copied only while the grammar is built, when every pile is empty.
impl<O> Clone for Pile<O> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<O> Pile<O> {
    pub(super) fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub(super) fn push(&self, one: O) {
        self.0.borrow_mut().push(one);
    }

    pub(super) fn take_from<L: FromIterator<O>>(&self, first: usize) -> L {
        self.0.borrow_mut().drain(first..).collect()
    }
}

/// `rule` for as long as `test` holds, and at most `limit` times.
fn up_to<'a, O: 'a>(
    limit: usize,
    test: impl Fn(Ahead) -> bool + Clone + 'a,
    rule: impl Rule<'a, O>,
) -> impl Rule<'a, Vec<O>> {
    let all = Pile::default();
    custom(move |input: &mut Reader<'a, '_>| {
        if !test(ahead(input)) {
            return Ok(Vec::new());
        }
        let first = all.len();
        let outcome = loop {
            if all.len() - first == limit {
                break Err(Failure { left: ahead(input).0.len(), problem: Problem::TooLong });
            }
            match input.parse(&rule) {
                Ok(one) => all.push(one),
                Err(failure) => break Err(failure),
            }
            if !test(ahead(input)) {
                break Ok(());
            }
        };
        let taken = all.take_from(first);
        outcome.map(|()| taken)
    })
}

/// `rule` for as long as `test` holds.
pub(super) fn each<'a, O: 'a>(
    test: impl Fn(Ahead) -> bool + Clone + 'a,
    rule: impl Rule<'a, O>,
) -> impl Rule<'a, Vec<O>> {
    up_to(usize::MAX, test, rule)
}

/// Like [`each`], for the links of a chain, whose length is limited.
pub(super) fn chain<'a, O: 'a>(
    test: impl Fn(Ahead) -> bool + Clone + 'a,
    rule: impl Rule<'a, O>,
) -> impl Rule<'a, Vec<O>> {
    up_to(MAX_CHAIN, test, rule)
}

/// The text being parsed, and the counts that the limits are kept by.
pub(super) struct File<'a> {
    text: &'a str,
    base: u32,
    depth: Cell<usize>,
    errors: Cell<usize>,
    is_share: bool,
}

impl<'a> File<'a> {
    pub(super) fn new(text: &'a str, base: u32) -> Self {
        Self { text, base, depth: Cell::new(0), errors: Cell::new(0), is_share: false }
    }

    /// What makes a file for each share of the list being read. A share is not shared out again.
    pub(super) fn for_shares(&self) -> Option<impl Fn() -> Self + Sync + use<'a>> {
        let (text, base, depth) = (self.text, self.base, self.depth.get());
        let new = move || Self { depth: depth.into(), is_share: true, ..Self::new(text, base) };
        (!self.is_share).then_some(new)
    }

    /// Counts the errors of a share, unless they would end the reading of the file.
    pub(super) fn admits_errors(&self, errors: usize) -> bool {
        let all = Some(self.errors.get() + errors).filter(|all| *all < MAX_SYNTAX_ERRORS);
        all.inspect(|all| self.errors.set(*all)).is_some()
    }

    #[inline]
    pub(super) fn text(&self, span: Span) -> &'a str {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    /// A word as written, the value of a string, or a trait or an id without its sign.
    #[inline]
    pub(super) fn name(&self, token: &Token) -> Name {
        let text = self.text(token.span);
        let text = match token.kind {
            TokenKind::String => strings::unquote(text),
            TokenKind::Trait | TokenKind::Hash => SmolStr::new(&text[1..]),
            _ => SmolStr::new(text),
        };
        Name { text, span: token.span }
    }

    pub(super) fn count_error(&self) {
        self.errors.set(self.errors.get() + 1);
    }

    /// Whether so many errors have been met that the rest is not read.
    #[inline]
    pub(super) fn is_past_mending(&self) -> bool {
        self.errors.get() >= MAX_SYNTAX_ERRORS
    }

    /// `rule`, where it recurs without a bracket, whose depth is limited before parsing starts.
    pub(super) fn nested<O: 'a>(&'a self, rule: impl Rule<'a, O>) -> impl Rule<'a, O> {
        custom(move |input: &mut Reader<'a, '_>| {
            let depth = self.depth.get();
            if depth == MAX_NESTING {
                return Err(Failure { left: ahead(input).0.len(), problem: Problem::TooDeep });
            }
            self.depth.set(depth + 1);
            let outcome = input.parse(&rule);
            self.depth.set(depth);
            outcome
        })
    }
}
