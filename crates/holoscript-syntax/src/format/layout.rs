//! Walks the tree in source order, and tells the printer what tokens alone cannot: where an item
//! begins, which `-` is a sign, which `[` is an index. The printer spaces all else as usual.

use super::printer::Printer;
use super::spacing::{Gap, is_bare_word};
use crate::ast::*;
use crate::parser::ahead::{Ahead, REACH};
use crate::token::{Keyword, Token, TokenKind};

pub(super) fn items(out: &mut Printer, items: &[Item]) {
    for (index, current) in items.iter().enumerate() {
        out.up_to(current.span.start);
        let runs_on = index > 0
            && !out.next().starts_line
            && !matches!(out.last_kind(), Some(TokenKind::Comma | TokenKind::Semicolon));
        // With a space, the list of `log a++[1]` would become an argument of the item before it.
        if runs_on && out.next().kind == TokenKind::SquareOpen {
            out.gap(Gap::AsWritten);
        }
        match &current.kind {
            ItemKind::Expression(expr) if runs_on => attribute(out, expr),
            _ => item(out, current),
        }
    }
}

fn item(out: &mut Printer, whole: &Item) {
    out.group(whole.span, |out| match &whole.kind {
        ItemKind::Trait(used) => trait_use(out, used),
        ItemKind::Property(pair) => property(out, pair),
        ItemKind::Block(block) => {
            block.header.iter().for_each(|part| header_part(out, block, part));
            branch(out, &block.body);
        }
        ItemKind::Command(command) => command.arguments.iter().for_each(|a| attribute(out, a)),
        ItemKind::Expression(expr) => value(out, expr),
        ItemKind::Let(declaration) => {
            for Binding { pattern, annotation, value } in &declaration.bindings {
                expressions(out, [pattern].into_iter().chain(annotation).chain(value));
            }
        }
        ItemKind::If(conditional) => {
            for (index, (condition, then)) in conditional.branches.iter().enumerate() {
                if index > 0 {
                    next_clause(out);
                }
                expression(out, condition);
                branch(out, then);
            }
            clauses(out, &conditional.otherwise);
        }
        ItemKind::For(counted) => {
            counted.start.iter().for_each(|start| item(out, start));
            expressions(out, counted.condition.iter().chain(&counted.step));
            branch(out, &counted.body);
        }
        ItemKind::ForEach(each) => {
            expressions(out, [&each.pattern, &each.source]);
            branch(out, &each.body);
        }
        ItemKind::While(repeat) if repeat.body_first => {
            branch(out, &repeat.body);
            next_clause(out);
            expression(out, &repeat.condition);
        }
        ItemKind::While(repeat) => {
            expression(out, &repeat.condition);
            branch(out, &repeat.body);
        }
        ItemKind::Switch(choice) => switch(out, choice),
        ItemKind::Try(attempt) => {
            branch(out, &attempt.body);
            clauses(out, attempt.catch.iter().chain(&attempt.finally));
        }
        ItemKind::Throw(expr) | ItemKind::Return(Some(expr)) => expression(out, expr),
        ItemKind::Export(inner) => item(out, inner),
        ItemKind::Return(None)
        | ItemKind::Break
        | ItemKind::Continue
        | ItemKind::Import(_)
        | ItemKind::Error => {}
    });
}

fn body(out: &mut Printer, body: &Body) {
    items(out, &body.items);
    out.up_to(body.span.end);
}

/// The body of a block or a statement. Its braces line up with the start of that, however many
/// lines the header took.
fn branch(out: &mut Printer, braces: &Body) {
    out.up_to(braces.span.start);
    if out.next().kind == TokenKind::BraceOpen {
        out.outdent();
    }
    body(out, braces);
}

/// Lines up the `else`, `catch`, `finally` or `while` that comes next.
fn next_clause(out: &mut Printer) {
    skip(out, TokenKind::Semicolon);
    out.outdent();
}

fn clauses<'a>(out: &mut Printer, bodies: impl IntoIterator<Item = &'a Body>) {
    for braces in bodies {
        next_clause(out);
        branch(out, braces);
    }
}

fn skip(out: &mut Printer, kind: TokenKind) {
    if out.next().kind == kind {
        out.token();
    }
}

fn switch(out: &mut Printer, switch: &Switch) {
    expression(out, &switch.subject);
    skip(out, TokenKind::ParenClose);
    out.outdent();
    for case in &switch.cases {
        out.group(case.span, |out| {
            expressions(out, &case.value);
            items(out, &case.items);
        });
    }
}

fn header_part(out: &mut Printer, block: &Block, part: &HeaderPart) {
    match part {
        HeaderPart::Trait(used) => out.group(used.span, |out| trait_use(out, used)),
        HeaderPart::Parentheses(parameters) => {
            out.up_to(parameters.span.start);
            let is_signature = block.kind.text.starts_with("on") || block.function_name().is_some();
            // `on_update(dt)` is written as a call, but `panel at (0, 3, 0)` need not be.
            if out.last_kind() == Some(TokenKind::Word) {
                out.gap(if is_signature { Gap::Tight } else { Gap::AsWritten });
            }
            body(out, parameters);
        }
        HeaderPart::Type(annotation) => expression(out, annotation),
        // Closed up, the block `a. b: {}` would become a property.
        HeaderPart::Dot(dot) => {
            out.up_to(dot.start);
            out.gap(Gap::AsWritten);
            out.token();
            out.gap(Gap::AsWritten);
        }
        HeaderPart::Word(_) | HeaderPart::String(_) | HeaderPart::Id(_) | HeaderPart::Arrow(_) => {}
    }
}

fn trait_use(out: &mut Printer, used: &Trait) {
    out.up_to(used.name.span.end);
    if let Some(arguments) = &used.arguments {
        out.gap(Gap::Tight);
        body(out, arguments);
    }
    used.values.iter().for_each(|expr| value(out, expr));
    used.body.iter().for_each(|keys| branch(out, keys));
}

fn property(out: &mut Printer, property: &Property) {
    out.verbatim(property.key.span);
    out.gap(Gap::Tight);
    value(out, &property.value);
}

/// One of a run of words, as in `mesh: disc radius=2m height=1m`, where an `=` may stay tight.
fn attribute(out: &mut Printer, expr: &Expr) {
    out.group(expr.span, |out| match &expr.kind {
        ExprKind::Assign(None, sides) => {
            expression(out, &sides[0]);
            let gap = if out.next().joined { Gap::Tight } else { Gap::Space };
            out.gap(gap);
            out.token();
            out.gap(gap);
            value(out, &sides[1]);
        }
        _ => value(out, expr),
    });
}

/// An expression where data may stand. A bare word there means its text, so it gains no spaces.
fn value(out: &mut Printer, expr: &Expr) {
    out.up_to(expr.span.start);
    match &expr.kind {
        _ if is_bare_word(out.before(expr.span.end)) => out.verbatim(expr.span),
        ExprKind::Binary(first, rest)
            if matches!(rest[..], [(BinaryOp::BitOr | BinaryOp::MapsTo, _), ..]) =>
        {
            value(out, first);
            rest.iter().for_each(|(_, operand)| value(out, operand));
        }
        _ => expression(out, expr),
    }
}

fn expressions<'a>(out: &mut Printer, all: impl IntoIterator<Item = &'a Expr>) {
    all.into_iter().for_each(|expr| expression(out, expr));
}

fn elements(out: &mut Printer, all: &[Expr], element: fn(&mut Printer, &Expr)) {
    all.iter().for_each(|expr| out.group(expr.span, |out| element(out, expr)));
}

fn expression(out: &mut Printer, expr: &Expr) {
    out.up_to(expr.span.start);
    match &expr.kind {
        ExprKind::Null
        | ExprKind::Bool(_)
        | ExprKind::Number(_)
        | ExprKind::String(_)
        | ExprKind::Color(_)
        | ExprKind::Template(_)
        | ExprKind::Name(_) => out.verbatim(expr.span),
        ExprKind::List(all) => elements(out, all, value),
        ExprKind::Body(braces) => body(out, braces),
        // The parentheses already set a wrapped sum apart, so its lines stay level.
        ExprKind::Parentheses(all) if all.len() == 1 => expression(out, &all[0]),
        ExprKind::Parentheses(all) => elements(out, all, value),
        ExprKind::Trait(used) => out.group(expr.span, |out| trait_use(out, used)),
        ExprKind::Named(pair) => property(out, pair),
        ExprKind::Function(closure) => out.group(expr.span, |out| function(out, closure)),
        ExprKind::Chain(_, links) if would_become_key(out, expr, links) => out.verbatim(expr.span),
        ExprKind::Chain(head, links) => out.group(expr.span, |out| {
            expression(out, head);
            links.iter().for_each(|step| link(out, step));
        }),
        ExprKind::Unary(UnaryOp::PostIncrement | UnaryOp::PostDecrement, operand) => {
            expression(out, operand);
            out.gap(Gap::Tight);
        }
        ExprKind::Unary(_, operand) => {
            let operator = out.next().kind;
            out.token();
            out.gap(match (operator, out.next().kind) {
                (TokenKind::Word, _) => Gap::Space,
                // `- 4°F` negates a temperature that `-4°F` does not.
                (TokenKind::Minus, TokenKind::Number) => Gap::AsWritten,
                _ => Gap::Tight,
            });
            expression(out, operand);
        }
        ExprKind::Binary(first, rest) => {
            expression(out, first);
            expressions(out, rest.iter().map(|(_, operand)| operand));
        }
        ExprKind::Conditional(parts) => out.group(expr.span, |out| conditional(out, parts)),
        ExprKind::Assign(_, sides) => expressions(out, &**sides),
    }
    out.up_to(expr.span.end);
}

/// Whether closing up a chain such as `a . b` would make it the key of a property.
fn would_become_key(out: &Printer, chain: &Expr, links: &[Link]) -> bool {
    let is_closed_up = |token: &Token| token.span.start < chain.span.end && !token.starts_line;
    let changes = links.iter().all(|link| matches!(link.kind, LinkKind::Member(_)))
        && out.before(chain.span.end).take(REACH).skip(1).any(|token| !token.joined);
    changes && {
        let tokens = out.before(u32::MAX).take(REACH + 2);
        let tight =
            tokens.map(|token| Token { joined: token.joined || is_closed_up(token), ..*token });
        Ahead(&Vec::from_iter(tight)).key_length().is_some()
    }
}

/// `a ? b : c ? d : e` is one ladder, whose rungs stay level.
fn conditional(out: &mut Printer, [condition, yes, no]: &[Expr; 3]) {
    expressions(out, [condition, yes]);
    out.gap(Gap::Space);
    match &no.kind {
        ExprKind::Conditional(parts) => conditional(out, parts),
        _ => expression(out, no),
    }
}

fn function(out: &mut Printer, function: &Function) {
    let keywords = out.before(function.parameters.span.start);
    let is_arrow = keywords.last().is_none_or(|word| word.keyword == Some(Keyword::Async));
    out.up_to(function.parameters.span.start);
    if !is_arrow {
        out.gap(Gap::Tight);
    }
    body(out, &function.parameters);
    expressions(out, &function.annotation);
    match &function.body.kind {
        ExprKind::Body(braces) => branch(out, braces),
        _ => expression(out, &function.body),
    }
}

fn link(out: &mut Printer, link: &Link) {
    // In a header, `List <a>` and `List<a>` are read differently.
    out.gap(if out.next().kind == TokenKind::Less { Gap::AsWritten } else { Gap::Tight });
    match &link.kind {
        LinkKind::Member(_) => {}
        LinkKind::Index(index) => expression(out, index),
        LinkKind::Call(arguments) => elements(out, arguments, expression),
        LinkKind::TypeArguments(arguments) => {
            out.token();
            out.gap(Gap::Tight);
            expressions(out, arguments);
            out.gap(Gap::Tight);
        }
    }
    out.up_to(link.span.end);
}
