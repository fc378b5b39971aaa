//! The many spellings of handlers and functions.

use std::sync::Arc;

use holoscript_script::Code;
use holoscript_syntax::ast::{
    Block, Body, Expr, ExprKind, HeaderPart, Item, ItemKind, LinkKind, Name, Parameter, Property,
    Trait,
};
use holoscript_syntax::{Element, Span};
use smol_str::SmolStr;

use crate::{lifecycle, snake_case};

/// A handler or a function as it is written.
pub(super) struct Written {
    pub(super) name: Name,
    pub(super) is_handler: bool,
    pub(super) code: Code,
}

/// The event that `on_sunset` or `onSunset` handles.
fn event_of(word: &str) -> Option<SmolStr> {
    let rest = word
        .strip_prefix("on")
        .or_else(|| word.strip_prefix("On"))
        .or_else(|| word.strip_prefix("ON_"))?;
    let is_handler = rest.starts_with('_') || rest.starts_with(char::is_uppercase);
    Some(snake_case(rest.trim_start_matches('_'))).filter(|event| is_handler && !event.is_empty())
}

/// A handler that names no parameter may still say `event`, or in `on_update`, `dt`.
fn handler(
    event: &str,
    name_span: Span,
    parameters: Option<&Body>,
    body: Arc<[Item]>,
    span: Span,
) -> Written {
    let event = snake_case(event);
    let text = match &*event {
        "init" => lifecycle::ATTACH.into(),
        "collision_enter" => "collision".into(),
        _ => event,
    };
    let implied = || {
        let (word, span) =
            (if text == lifecycle::UPDATE { "dt" } else { "event" }, Span::at(name_span.end));
        let name = Expr { kind: ExprKind::Name(word.into()), span };
        Body { items: [Item { kind: ItemKind::Expression(name), span }].into(), span }
    };
    let parameters = parameters
        .filter(|given| Parameter::list(given).next().is_some())
        .cloned()
        .unwrap_or_else(implied);
    Written {
        name: Name { text, span: name_span },
        is_handler: true,
        code: Code { parameters: Some(parameters), body, span },
    }
}

/// Statements that run once, as a node starts.
pub(super) fn set_up(statements: Vec<Item>) -> Option<Written> {
    let span = statements.first()?.span.to(statements.last()?.span);
    let name = Name { text: lifecycle::ATTACH.into(), span: statements[0].span };
    Some(Written {
        name,
        is_handler: true,
        code: Code { parameters: None, body: statements.into(), span },
    })
}

/// The parameters and the statements of a function value.
fn function_value(value: &Expr) -> Option<(&Body, Arc<[Item]>)> {
    let ExprKind::Function(function) = &value.kind else { return None };
    let body = match &function.body.kind {
        ExprKind::Body(body) => body.items.clone(),
        _ => Arc::from([Item {
            kind: ItemKind::Return(Some(function.body.clone())),
            span: function.body.span,
        }]),
    };
    Some((&function.parameters, body))
}

fn function(name: &Name, parameters: Option<&Body>, body: Arc<[Item]>, span: Span) -> Written {
    Written {
        name: name.clone(),
        is_handler: false,
        code: Code { parameters: parameters.cloned(), body, span },
    }
}

/// `on_x(e) {}`, `on x(e) {}`, `on_event("x", e) {}`, `function f() {}` and `f() {}`. An event of
/// something else, as in `on Door.opened {}` or `on(Door, "opened") {}`, is named `door.opened`.
pub(super) fn of_block(block: &Block, span: Span) -> Option<Written> {
    let (kind, body) = (&block.kind, || block.body.items.clone());
    if let Some(name) = block.function_name() {
        return Some(function(name, block.parentheses(), body(), span));
    }
    let event = event_of(&kind.text);
    if !(kind.text == "on" || event.as_deref() == Some("event")) {
        return match (event, &block.header[..]) {
            (Some(event), _) => Some(handler(&event, kind.span, block.parentheses(), body(), span)),
            (
                None,
                [HeaderPart::Parentheses(given)]
                | [HeaderPart::Parentheses(given), HeaderPart::Type(_)],
            ) => Some(function(kind, Some(given), body(), span)),
            _ => None,
        };
    }
    let (mut words, mut parameters): (Vec<Name>, _) = (Vec::new(), None);
    for (index, part) in block.header.iter().enumerate() {
        let is_joined = index == 0 || matches!(block.header[index - 1], HeaderPart::Dot(_));
        match part {
            HeaderPart::Word(word) | HeaderPart::String(word) if is_joined => {
                words.push(word.clone())
            }
            HeaderPart::Parentheses(given) if index == 0 => {
                let is_string = |item: &Item| {
                    matches!(
                        &item.kind,
                        ItemKind::Expression(Expr { kind: ExprKind::String(_), .. })
                    )
                };
                let (named, rest) =
                    given.items.split_at(given.items.iter().position(is_string)? + 1);
                words.extend(named.iter().filter_map(|item| match &item.kind {
                    ItemKind::Expression(expr) => word_of(expr),
                    _ => None,
                }));
                parameters = Some(Body { items: rest.into(), span: given.span });
            }
            HeaderPart::Parentheses(given) => parameters = Some(given.clone()),
            _ => {}
        }
    }
    let event = words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(".");
    Some(handler(
        &event,
        words.first()?.span.to(words.last()?.span),
        parameters.as_ref(),
        body(),
        span,
    ))
}

/// A bare word, a string or a trait's name.
pub(super) fn word_of(expr: &Expr) -> Option<Name> {
    match &expr.kind {
        ExprKind::Name(text) | ExprKind::String(text) => {
            Some(Name { text: text.clone(), span: expr.span })
        }
        ExprKind::Trait(used) => Some(used.name.clone()),
        _ => None,
    }
}

/// `on_x: { statements }`, `on_x: (e) => ...` and `f: function (a) {}`. A body of nothing but keys is data.
pub(super) fn of_property(Property { key, value }: &Property, span: Span) -> Option<Written> {
    match (&value.kind, function_value(value)) {
        (_, Some((parameters, body))) => Some(match event_of(&key.text) {
            Some(event) => handler(&event, key.span, Some(parameters), body, span),
            None => function(key, Some(parameters), body, span),
        }),
        (ExprKind::Body(body), _) => {
            let event = event_of(&key.text)?;
            let is_code = body.items.iter().any(|item| !matches!(item.kind, ItemKind::Property(_)));
            is_code.then(|| handler(&event, key.span, None, body.items.clone(), span))
        }
        _ => None,
    }
}

/// `const f = (a) => ...`.
pub(super) fn of_binding(name: &Name, value: &Expr, span: Span) -> Option<Written> {
    function_value(value).map(|(parameters, body)| function(name, Some(parameters), body, span))
}

/// `@on_x { statements }`.
pub(super) fn of_trait(used: &Trait) -> Option<Written> {
    let body = used
        .body
        .as_ref()
        .filter(|body| body.items.iter().any(|item| !matches!(item.kind, ItemKind::Property(_))))?;
    Some(handler(
        &event_of(&used.name.text)?,
        used.name.span,
        used.arguments.as_ref(),
        body.items.clone(),
        used.span,
    ))
}

/// `on("x", (e) => {})`.
pub(super) fn of_call(expr: &Expr) -> Option<Written> {
    let ExprKind::Chain(head, links) = &expr.kind else { return None };
    let (ExprKind::Name(callee), [link]) = (&head.kind, &links[..]) else { return None };
    let LinkKind::Call(arguments) = &link.kind else { return None };
    let [Expr { kind: ExprKind::String(event), span }, listener] = &arguments[..] else {
        return None;
    };
    let (parameters, body) = function_value(listener).filter(|_| callee == "on")?;
    Some(handler(event, *span, Some(parameters), body, expr.span))
}

/// If this sends an event: the expression that names it, and the one that gives its data.
pub fn emitted(element: Element<'_>) -> Option<(Option<Name>, Option<&Expr>)> {
    let literal = |expr: &Expr| word_of(expr).filter(|_| matches!(expr.kind, ExprKind::String(_)));
    match element {
        Element::Expr(Expr { kind: ExprKind::Chain(head, links), .. }) => {
            let mut is_emit = matches!(&head.kind, ExprKind::Name(name) if name == "emit");
            links.iter().find_map(|link| match &link.kind {
                LinkKind::Call(arguments) if is_emit => {
                    Some((arguments.first().and_then(literal), arguments.get(1)))
                }
                kind => {
                    is_emit = matches!(kind, LinkKind::Member(member) if member.text == "emit");
                    None
                }
            })
        }
        Element::Item(Item { kind: ItemKind::Command(command), .. })
            if command.name.text == "emit" =>
        {
            Some((command.arguments.first().and_then(word_of), None))
        }
        Element::Item(Item { kind: ItemKind::Block(block), .. }) if block.kind.text == "emit" => {
            match block.header.first() {
                Some(HeaderPart::Word(name) | HeaderPart::String(name)) => {
                    Some((Some(name.clone()), None))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// The arguments of a call of `spawn`.
pub(super) fn spawn_arguments(element: Element<'_>) -> Option<&[Expr]> {
    let Element::Expr(Expr { kind: ExprKind::Chain(head, links), .. }) = element else {
        return None;
    };
    match (&head.kind, &links.first()?.kind) {
        (ExprKind::Name(callee), LinkKind::Call(arguments)) if callee == "spawn" => Some(arguments),
        _ => None,
    }
}
