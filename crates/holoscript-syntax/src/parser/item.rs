//! The grammar of items: traits, properties, blocks and commands, and recovery from a mistake in one.

use chumsky::prelude::*;

use super::ahead::{Ahead, Start};
use super::expression::{Expressions, argument, expressions, literal};
use super::rules::*;
use super::shares::{LONG_LIST, long_list};
use super::statement::statements;
use crate::ast::{self, Block, Body, Command, Expr, HeaderPart, Item, ItemKind, Name, Property};
use crate::token::TokenKind::*;

pub(super) fn item<'a>(file: &'a File<'a>) -> Shared<'a, Item> {
    recursive(|item| {
        let item = item.boxed();
        let expressions = expressions(file, item.clone());
        let expression = expressions.whole.clone();
        let a_trait = trait_item(file, expression.clone(), item.clone());
        let property = property(file, expression.clone());
        let command = command(file, expression.clone());
        let (part, braces) =
            (header_part(file, &expressions, item.clone()), body(file, item.clone()));
        let statement = statements(file, &expressions, item);
        let kind = custom(move |input: &mut Reader<'a, '_>| match ahead(input).item() {
            Start::Property => input.parse(&property).map(ItemKind::Property),
            Start::Trait => input.parse(&a_trait),
            Start::Block(length) => block(file, input, length, &part, &braces),
            Start::Statement(keyword) => input.parse(statement(keyword)),
            Start::Command => input.parse(&command),
            Start::Expression => input.parse(&expression).map(ItemKind::Expression),
        });
        kind.map_with(|kind, extra| Item { kind, span: span_of(extra.slice()) })
    })
    .boxed()
}

/// Items, up to a closing bracket or to where `is_end` holds. One that fails is reported and
/// becomes an [`ItemKind::Error`], so this rule itself never fails.
pub(super) fn items<'a, L: FromIterator<Item> + 'a>(
    file: &'a File<'a>,
    item: Shared<'a, Item>,
    is_end: impl Fn(Ahead) -> bool + Clone + 'a,
) -> impl Rule<'a, L> {
    let all = Pile::default();
    custom(move |input: &mut Reader<'a, '_>| {
        let first = all.len();
        loop {
            let next = ahead(input);
            match next.kind(0) {
                Comma | Semicolon => input.skip(),
                kind if kind.is_closer() || is_end(next) => return Ok(all.take_from(first)),
                _ if file.is_past_mending() => {
                    let mut length = 0;
                    while !next.kind(length).is_closer() {
                        length = next.after(length);
                    }
                    all.push(Item { kind: ItemKind::Error, span: advance(input, length) })
                }
                _ => {
                    let start = input.cursor();
                    match input.parse(&item) {
                        Ok(item) => all.push(item),
                        Err(failure) => {
                            let read = input.slice_since(&start..).len();
                            all.push(recover(file, input, next, read, failure));
                        }
                    }
                }
            }
        }
    })
}

/// Passes over the rest of a broken item, `read` tokens of which lie behind: up to the next line or
/// separator outside its brackets.
#[cold]
fn recover<'a>(
    file: &File,
    input: &mut Reader<'a, '_>,
    item: Ahead,
    read: usize,
    failure: Failure,
) -> Item {
    input.emit(failure);
    file.count_error();
    let gives_up = !matches!(failure.problem, Problem::Expected(_));
    let mut length = item.after(0);
    while !item.kind(length).is_closer() {
        let token = item.get(length);
        if length >= read
            && !gives_up
            && (token.starts_line || matches!(token.kind, Comma | Semicolon))
        {
            break;
        }
        length = item.after(length);
    }
    advance(input, length.saturating_sub(read));
    Item { kind: ItemKind::Error, span: span_of(&item.0[..length]) }
}

/// Items in braces or parentheses, whichever comes next.
pub(super) fn body<'a>(file: &'a File<'a>, item: Shared<'a, Item>) -> Shared<'a, Body> {
    let opening = token_if("`{`", |token| matches!(token.kind, BraceOpen | ParenOpen));
    let long = long_list(file, item.clone()).map(Into::into).delimited_by(opening.clone(), seen());
    let short = items(file, item, |_| false).delimited_by(opening, seen());
    branch(|next| next.after(0) > LONG_LIST, long, short)
        .map_with(|items, extra| Body { items, span: span_of(extra.slice()) })
        .boxed()
}

pub(super) fn property<'a>(
    file: &'a File<'a>,
    expression: Shared<'a, Expr>,
) -> impl Rule<'a, Property> {
    let key = custom(move |input: &mut Reader<'a, '_>| {
        let next = ahead(input);
        let length = next.key_length().ok_or_else(|| expected(next, "a key"))?;
        let span = span_of(&next.0[..length]);
        let key = if length == 1 {
            file.name(next.get(0))
        } else {
            Name { text: file.text(span).into(), span }
        };
        let value = length + if next.kind(length) == Question { 2 } else { 1 };
        advance(input, value);
        if next.get(value).starts_line && next.skip(value).key_length().is_some() {
            return Err(expected(next.skip(value), "a value"));
        }
        Ok(key)
    });
    let value = branch(|next| next.is_word_before_key(), literal(file), expression);
    key.then(value).map(|(key, value)| Property { key, value })
}

/// `@name(arguments)`, then a body if `takes_body` holds.
pub(super) fn trait_use<'a>(
    file: &'a File<'a>,
    item: Shared<'a, Item>,
    takes_body: fn(Ahead) -> bool,
) -> Shared<'a, ast::Trait> {
    let body = body(file, item);
    seen()
        .then(when(|next| next.continues_with(ParenOpen), body.clone()))
        .then(when(takes_body, body))
        .map_with(|((name, arguments), body), extra| ast::Trait {
            name: file.name(name),
            arguments,
            values: Vec::new(),
            body,
            span: span_of(extra.slice()),
        })
        .boxed()
}

/// A trait as an item may also have literals after it, or a `:` and a value.
fn trait_item<'a>(
    file: &'a File<'a>,
    expression: Shared<'a, Expr>,
    item: Shared<'a, Item>,
) -> Shared<'a, ItemKind> {
    let is_value = |next: Ahead| {
        let token = next.get(0);
        let is_literal = matches!(token.kind, String | Number | Hash | SquareOpen)
            && next.key_length().is_none();
        !token.starts_line && (is_literal || token.kind == Colon && next.kind(1) != BraceOpen)
    };
    trait_use(file, item.clone(), |_| false)
        .then(each(is_value, after(Colon, empty()).ignore_then(expression)))
        .then_ignore(after(Colon, empty()))
        .then(when(|next| next.is(BraceOpen), body(file, item)))
        .map_with(|((used, values), body), extra| {
            ItemKind::Trait(Box::new(ast::Trait {
                values,
                body,
                span: span_of(extra.slice()),
                ..used
            }))
        })
        .boxed()
}

fn header_part<'a>(
    file: &'a File<'a>,
    expressions: &Expressions<'a>,
    item: Shared<'a, Item>,
) -> Shared<'a, HeaderPart> {
    let a_trait = trait_use(file, item.clone(), |_| false).map(Box::new).map(HeaderPart::Trait);
    let parentheses = body(file, item).map(HeaderPart::Parentheses);
    let annotation =
        seen().ignore_then(expressions.annotation.clone()).map(Box::new).map(HeaderPart::Type);
    let single = seen().map(|token| match token.kind {
        String => HeaderPart::String(file.name(token)),
        Hash => HeaderPart::Id(file.name(token)),
        Dot => HeaderPart::Dot(token.span),
        ThinArrow | FatArrow | Colon => HeaderPart::Arrow(token.span),
        _ => HeaderPart::Word(file.name(token)),
    });
    custom(move |input: &mut Reader<'a, '_>| match ahead(input) {
        next if next.is(Trait) => input.parse(&a_trait),
        next if next.is(ParenOpen) => input.parse(&parentheses),
        next if next.is(Colon) && next.kind(1) != BraceOpen => input.parse(&annotation),
        _ => input.parse(&single),
    })
    .boxed()
}

/// A block whose body opens `length` tokens on.
fn block<'a>(
    file: &File,
    input: &mut Reader<'a, '_>,
    length: usize,
    part: &Shared<'a, HeaderPart>,
    body: &Shared<'a, Body>,
) -> Result<ItemKind, Failure> {
    let start = ahead(input);
    let in_header = |next: Ahead| start.0.len() - next.0.len() < length;
    input.skip();
    let mut header = Vec::with_capacity((length - 1).min(4));
    while in_header(ahead(input)) {
        let mut part = input.parse(part)?;
        if let HeaderPart::Trait(used) = &mut part
            && ahead(input).is(BraceOpen)
            && in_header(ahead(input))
        {
            let keys = input.parse(body)?;
            (used.span, used.body) = (used.span.to(keys.span), Some(keys));
        }
        header.push(part);
    }
    Ok(ItemKind::Block(Box::new(Block {
        kind: file.name(start.get(0)),
        header,
        body: input.parse(body)?,
    })))
}

fn command<'a>(file: &'a File<'a>, expression: Shared<'a, Expr>) -> Shared<'a, ItemKind> {
    let is_argument = |next: Ahead| {
        next.is_argument()
            || next.is(Comma)
                && next.skip(1).is_argument_after_comma()
                && matches!(next.skip(1).item(), Start::Expression)
    };
    let arguments =
        chain(is_argument, after(Comma, empty()).ignore_then(argument(file, expression)));
    seen()
        .then(arguments)
        .map(|(name, arguments)| {
            ItemKind::Command(Box::new(Command { name: file.name(name), arguments }))
        })
        .boxed()
}
