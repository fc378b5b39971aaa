//! The grammar of expressions.

use std::iter::Peekable;

use chumsky::prelude::*;

use super::ahead::{Ahead, compound_operator};
use super::item::{body, property, trait_use};
use super::rules::*;
use crate::ast::{
    BinaryOp, Body, Expr, ExprKind, Function, Item, ItemKind, Link, LinkKind, UnaryOp,
};
use crate::token::TokenKind::*;
use crate::token::{Keyword, Token};
use crate::{Quantity, Span, strings};

/// The levels of expression that statements use.
pub(super) struct Expressions<'a> {
    pub(super) whole: Shared<'a, Expr>,
    /// A literal, a name or something in brackets.
    pub(super) atom: Shared<'a, Expr>,
    pub(super) annotation: Shared<'a, Expr>,
}

pub(super) fn expressions<'a>(file: &'a File<'a>, item: Shared<'a, Item>) -> Expressions<'a> {
    let mut parts = None;
    let whole = recursive(|whole| {
        let expression = branch(|next| next.is_lone_literal(), literal(file), whole).boxed();
        let atom = atom(file, expression.clone(), item.clone());
        let annotation = annotation(file);
        let function = function(file, expression.clone(), annotation.clone(), item);
        let operand =
            operand(file, atom.clone(), link(file, expression.clone(), annotation.clone()));
        parts = Some((atom, annotation));
        branch(|next| next.is_function(), function, assignment(file, binary(operand), expression))
    });
    let (atom, annotation) = parts.expect("`recursive` calls its closure");
    Expressions {
        whole: branch(|next| next.is_lone_literal(), literal(file), whole).boxed(),
        atom,
        annotation,
    }
}

fn spanned<'a>(rule: impl Rule<'a, ExprKind>) -> impl Rule<'a, Expr> {
    rule.map_with(|kind, extra| Expr { kind, span: span_of(extra.slice()) })
}

/// One token, or a minus sign and a number: `-4°F` must be negated before it is converted.
pub(super) fn literal<'a>(file: &'a File<'a>) -> impl Rule<'a, Expr> {
    custom(move |input: &mut Reader<'a, '_>| {
        let next = ahead(input);
        let first = next.get(0);
        let length = if is_negative_number(next) { 2 } else { 1 };
        let text = file.text(first.span.to(next.get(length - 1).span));
        let kind = match (next.kind(length - 1), first.keyword) {
            (Number, _) => {
                ExprKind::Number(Quantity::parse(text).ok_or_else(|| expected(next, "a number"))?)
            }
            (String, _) => ExprKind::String(strings::unquote(text)),
            (Hash, _) => ExprKind::Color(text.into()),
            (_, Some(Keyword::True)) => ExprKind::Bool(true),
            (_, Some(Keyword::False)) => ExprKind::Bool(false),
            (_, Some(Keyword::Null)) => ExprKind::Null,
            (Word, _) => ExprKind::Name(text.into()),
            _ => return Err(expected(next, "a value")),
        };
        Ok(Expr { kind, span: advance(input, length) })
    })
}

fn is_negative_number(next: Ahead) -> bool {
    next.is(Minus)
        && next.kind(1) == Number
        && next.get(1).joined
        && !matches!(next.kind(2), Dot | StarStar)
}

/// An argument of a call or a command: an expression, or `key: value`.
pub(super) fn argument<'a>(file: &'a File<'a>, expression: Shared<'a, Expr>) -> Shared<'a, Expr> {
    let named = spanned(
        property(file, expression.clone()).map(|property| ExprKind::Named(Box::new(property))),
    );
    branch(|next| next.key_length().is_some(), named, expression).boxed()
}

/// Elements in brackets, parted by commas or line breaks.
fn elements<'a>(element: Shared<'a, Expr>, separator: &'static str) -> impl Rule<'a, Vec<Expr>> {
    let parting = custom(move |input: &mut Reader<'a, '_>| {
        let next = ahead(input);
        match next.kind(0) {
            Comma => input.skip(),
            kind if kind.is_closer() || next.get(0).starts_line || next.key_length().is_some() => {}
            _ => return Err(expected(next, separator)),
        }
        Ok(())
    });
    each(|next| !next.kind(0).is_closer(), element.then_ignore(parting))
        .delimited_by(seen(), seen())
}

fn atom<'a>(
    file: &'a File<'a>,
    expression: Shared<'a, Expr>,
    item: Shared<'a, Item>,
) -> Shared<'a, Expr> {
    let list = spanned(elements(expression.clone(), "`,` or `]`").map(ExprKind::List));
    let parentheses =
        spanned(elements(expression.clone(), "`,` or `)`").map(ExprKind::Parentheses));
    let map =
        body(file, item.clone()).map(|body| Expr { span: body.span, kind: ExprKind::Body(body) });
    let text = seen().map(|token| ExprKind::String(strings::unescape(file.text(token.span))));
    let hole = expression.clone().delimited_by(seen(), token(BraceClose, "`}`"));
    let piece = branch(|next| next.is(TemplateText), spanned(text), hole);
    let pieces = each(|next| !next.kind(0).is_closer(), piece).delimited_by(seen(), seen());
    let template = spanned(pieces.map(ExprKind::Template)).boxed();
    let a_trait = trait_use(file, item, |next| next.continues_with(BraceOpen));
    let a_trait = spanned(a_trait.map(|used| ExprKind::Trait(Box::new(used)))).boxed();
    let literal = literal(file);
    custom(move |input: &mut Reader<'a, '_>| match ahead(input).kind(0) {
        SquareOpen => input.parse(&list),
        BraceOpen => input.parse(&map),
        ParenOpen => input.parse(&parentheses),
        TemplateOpen => input.parse(&template),
        Trait => input.parse(&a_trait),
        _ => input.parse(&literal),
    })
    .boxed()
}

/// A type: names with arguments, joined by `|`.
fn annotation<'a>(file: &'a File<'a>) -> Shared<'a, Expr> {
    recursive(|annotation| {
        let arguments = type_arguments(file, annotation.boxed());
        let arguments = arguments.map_with(|kind, extra| Link {
            kind,
            optional: false,
            span: span_of(extra.slice()),
        });
        let links = chain(|next| next.is(Less) || is_empty_index(next), arguments);
        let a_trait = seen().map(|token| Expr {
            kind: ExprKind::Name(file.text(token.span).into()),
            span: token.span,
        });
        let one =
            branch(|next| next.is(Trait), a_trait, literal(file)).then(links).map(linked).boxed();
        let others = chain(|next| next.is(Bar), seen().to(BinaryOp::BitOr).then(one.clone()));
        one.then(others).map(|(first, rest)| climb(first, &mut rest.into_iter().peekable(), 0))
    })
    .boxed()
}

fn is_empty_index(next: Ahead) -> bool {
    next.is(SquareOpen) && next.kind(1) == SquareClose && next.get(0).joined
}

fn type_arguments<'a>(file: &'a File<'a>, annotation: Shared<'a, Expr>) -> Shared<'a, LinkKind> {
    let argument = file.nested(annotation).then_ignore(after(Comma, empty()));
    let arguments = each(|next| !matches!(next.kind(0), Greater | SquareClose), argument);
    arguments.delimited_by(seen(), seen()).map(LinkKind::TypeArguments).boxed()
}

fn link<'a>(
    file: &'a File<'a>,
    expression: Shared<'a, Expr>,
    annotation: Shared<'a, Expr>,
) -> Shared<'a, Link> {
    let member = token(Word, "a name").map(|word| LinkKind::Member(file.name(word)));
    let index =
        expression.clone().delimited_by(seen(), token(SquareClose, "`]`")).map(LinkKind::Index);
    let call = elements(argument(file, expression), "`,` or `)`").map(LinkKind::Call);
    let types = type_arguments(file, annotation);
    let kind = custom(move |input: &mut Reader<'a, '_>| match ahead(input) {
        next if next.is(ParenOpen) => input.parse(&call),
        next if next.is(Less) || is_empty_index(next) => input.parse(&types),
        next if next.is(SquareOpen) => input.parse(&index),
        _ => input.parse(&member),
    });
    when(|next| matches!(next.kind(0), Dot | QuestionDot), seen())
        .then(kind)
        .map_with(|(dot, kind), extra| {
            let optional = dot.is_some_and(|dot| dot.kind == QuestionDot);
            Link { kind, optional, span: span_of(extra.slice()) }
        })
        .boxed()
}

#[inline]
fn linked((head, links): (Expr, Vec<Link>)) -> Expr {
    match links.last() {
        Some(last) => {
            Expr { span: head.span.to(last.span), kind: ExprKind::Chain(Box::new(head), links) }
        }
        None => head,
    }
}

fn unary(operator: UnaryOp, operand: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Unary(operator, Box::new(operand)), span }
}

fn operand<'a>(
    file: &'a File<'a>,
    atom: Shared<'a, Expr>,
    link: Shared<'a, Link>,
) -> Shared<'a, Expr> {
    let step =
        when(|next| next.continues_with(PlusPlus) || next.continues_with(MinusMinus), seen());
    let postfix = atom.then(chain(|next| next.is_link(), link)).map(linked).then(step).map(
        |(value, step)| {
            let Some(step) = step else { return value };
            let operator =
                if step.kind == PlusPlus { UnaryOp::PostIncrement } else { UnaryOp::PostDecrement };
            let span = value.span.to(step.span);
            unary(operator, value, span)
        },
    );
    let is_prefixed = |next: Ahead| next.prefix_operator().is_some() && !is_negative_number(next);
    let postfix = postfix.boxed();
    let prefixed = recursive(|prefixed| {
        let operator = custom(|input: &mut Reader<'a, '_>| {
            let next = ahead(input);
            input.skip();
            next.prefix_operator().ok_or_else(|| expected(next, "an operator"))
        });
        operator
            .then(branch(is_prefixed, file.nested(prefixed), postfix.clone()))
            .map_with(|(operator, operand), extra| unary(operator, operand, span_of(extra.slice())))
    });
    branch(is_prefixed, prefixed, postfix).boxed()
}

/// Operands and operators are read as one flat run, and grouped afterwards by [`climb`].
fn binary<'a>(operand: Shared<'a, Expr>) -> impl Rule<'a, Expr> {
    let operator = custom(|input: &mut Reader<'a, '_>| {
        let next = ahead(input);
        let (operator, length) =
            next.infix_operator().ok_or_else(|| expected(next, "an operator"))?;
        advance(input, length);
        Ok(operator)
    });
    let rest = chain(|next| next.infix_operator().is_some(), operator.then(operand.clone()));
    custom(move |input: &mut Reader<'a, '_>| {
        let (left, first) = (ahead(input).0.len(), input.parse(&operand)?);
        let rest = input.parse(&rest)?;
        if rest.is_empty() {
            Ok(first)
        } else if rest.iter().filter(|step| step.0 == BinaryOp::Power).count()
            > crate::limits::MAX_NESTING
        {
            Err(Failure { left, problem: Problem::TooDeep })
        } else {
            Ok(climb(first, &mut rest.into_iter().peekable(), 0))
        }
    })
}

/// Groups the operators of at least `floor` precedence that follow `first`.
fn climb(
    mut first: Expr,
    rest: &mut Peekable<impl Iterator<Item = (BinaryOp, Expr)>>,
    floor: u8,
) -> Expr {
    while let Some(level) =
        rest.peek().map(|step| step.0.precedence()).filter(|&level| level >= floor)
    {
        let (mut run, mut span) = (Vec::new(), first.span);
        while let Some((operator, operand)) = rest.next_if(|step| step.0.precedence() == level) {
            let operand = climb(operand, rest, level + u8::from(operator != BinaryOp::Power));
            span = span.to(operand.span);
            run.push((operator, operand));
        }
        first = Expr { kind: ExprKind::Binary(Box::new(first), run), span };
    }
    first
}

/// `a ? b : c` and `a = b`, which nest to the right.
fn assignment<'a>(
    file: &'a File<'a>,
    binary: impl Rule<'a, Expr>,
    expression: Shared<'a, Expr>,
) -> impl Rule<'a, Expr> {
    let value = seen().ignore_then(file.nested(expression.clone())).boxed();
    let arms = value.clone().then_ignore(token(Colon, "`:`")).then(file.nested(expression)).boxed();
    custom(move |input: &mut Reader<'a, '_>| {
        let first = input.parse(&binary)?;
        let (next, start) = (ahead(input).get(0), first.span);
        let (end, kind) = match next.kind {
            Question => {
                let (yes, no) = input.parse(&arms)?;
                (no.span, ExprKind::Conditional(Box::new([first, yes, no])))
            }
            Equal | OperatorEqual => {
                let value = input.parse(&value)?;
                (
                    value.span,
                    ExprKind::Assign(
                        compound_operator(file.text(next.span)),
                        Box::new([first, value]),
                    ),
                )
            }
            _ => return Ok(first),
        };
        Ok(Expr { kind, span: start.to(end) })
    })
}

fn function<'a>(
    file: &'a File<'a>,
    expression: Shared<'a, Expr>,
    annotation: Shared<'a, Expr>,
    item: Shared<'a, Item>,
) -> Shared<'a, Expr> {
    let is_word = |keyword| {
        move |next: Ahead| next.get(0).keyword == Some(keyword) && next.kind(1) != FatArrow
    };
    let name = when(|next| next.is(Word), seen().map(|word| file.name(word)));
    let lone = seen().map(|&Token { span, .. }| {
        let name = Expr { kind: ExprKind::Name(file.text(span).into()), span };
        Body { items: [Item { kind: ItemKind::Expression(name), span }].into(), span }
    });
    let parameters = branch(|next| next.is(Word), lone, body(file, item.clone()));
    let statements =
        body(file, item).map(|body| Expr { span: body.span, kind: ExprKind::Body(body) });
    let result = branch(
        |next| next.is(BraceOpen),
        statements,
        token(FatArrow, "`{`").ignore_then(file.nested(expression)),
    );
    let function = when(is_word(Keyword::Async), seen())
        .ignore_then(when(is_word(Keyword::Function), seen().ignore_then(name)))
        .then(parameters)
        .then(after(Colon, annotation))
        .then_ignore(when(|next| next.is(FatArrow) && next.kind(1) == BraceOpen, seen()))
        .then(result)
        .map(|(((name, parameters), annotation), body)| {
            ExprKind::Function(Box::new(Function {
                name: name.flatten(),
                parameters,
                annotation,
                body,
            }))
        });
    spanned(function).boxed()
}
