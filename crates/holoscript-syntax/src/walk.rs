//! Visits every part of a syntax tree.

use crate::Span;
use crate::ast::*;

/// A part of the tree that has others inside it.
#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    /// An item.
    Item(&'a Item),
    /// An expression.
    Expr(&'a Expr),
    /// A trait, whether it is an item, a value or part of a header.
    Trait(&'a Trait),
    /// Items in brackets.
    Body(&'a Body),
}

impl<'a> Element<'a> {
    /// Its place.
    pub fn span(self) -> Span {
        match self {
            Self::Item(item) => item.span,
            Self::Expr(expr) => expr.span,
            Self::Trait(used) => used.span,
            Self::Body(body) => body.span,
        }
    }

    /// Visits this element and, in source order, all inside each one for which `visit` says true.
    pub fn walk(self, visit: &mut dyn FnMut(Element<'a>) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// Gives each element directly inside this one, in source order.
    pub fn children(self, each: &mut dyn FnMut(Element<'a>)) {
        match self {
            Self::Item(item) => item_children(item, each),
            Self::Expr(expr) => expr_children(expr, each),
            Self::Body(body) => body.items.iter().map(Self::Item).for_each(each),
            Self::Trait(used) => (used.arguments.iter().map(Self::Body))
                .chain(used.values.iter().map(Self::Expr))
                .chain(used.body.iter().map(Self::Body))
                .for_each(each),
        }
    }
}

fn item_children<'a>(item: &'a Item, each: &mut dyn FnMut(Element<'a>)) {
    use Element::{Body, Expr, Item};
    match &item.kind {
        ItemKind::Trait(used) => each(Element::Trait(used)),
        ItemKind::Property(Property { value, .. })
        | ItemKind::Expression(value)
        | ItemKind::Throw(value) => each(Expr(value)),
        ItemKind::Block(block) => {
            for part in &block.header {
                match part {
                    HeaderPart::Trait(used) => each(Element::Trait(used)),
                    HeaderPart::Parentheses(body) => each(Body(body)),
                    HeaderPart::Type(annotation) => each(Expr(annotation)),
                    _ => {}
                }
            }
            each(Body(&block.body));
        }
        ItemKind::Command(command) => command.arguments.iter().map(Expr).for_each(each),
        ItemKind::Let(declaration) => (declaration.bindings.iter())
            .flat_map(|binding| {
                [&binding.pattern].into_iter().chain(&binding.annotation).chain(&binding.value)
            })
            .map(Expr)
            .for_each(each),
        ItemKind::If(choice) => (choice.branches.iter())
            .flat_map(|(condition, body)| [Expr(condition), Body(body)])
            .chain(choice.otherwise.iter().map(Body))
            .for_each(each),
        ItemKind::For(counted) => (counted.start.iter().map(Item))
            .chain(counted.condition.iter().chain(&counted.step).map(Expr))
            .chain([Body(&counted.body)])
            .for_each(each),
        ItemKind::ForEach(over) => {
            [Expr(&over.pattern), Expr(&over.source), Body(&over.body)].into_iter().for_each(each)
        }
        ItemKind::While(repeat) => {
            let mut parts = [Expr(&repeat.condition), Body(&repeat.body)];
            parts.sort_by_key(|part| part.span());
            parts.into_iter().for_each(each);
        }
        ItemKind::Switch(switch) => {
            each(Expr(&switch.subject));
            let cases = switch.cases.iter();
            cases
                .flat_map(|case| case.value.iter().map(Expr).chain(case.items.iter().map(Item)))
                .for_each(each);
        }
        ItemKind::Try(attempt) => {
            [&attempt.body]
                .into_iter()
                .chain(&attempt.catch)
                .chain(&attempt.finally)
                .map(Body)
                .for_each(each);
        }
        ItemKind::Return(value) => value.iter().map(Expr).for_each(each),
        ItemKind::Export(inner) => each(Item(inner)),
        ItemKind::Break | ItemKind::Continue | ItemKind::Import(_) | ItemKind::Error => {}
    }
}

fn expr_children<'a>(expr: &'a Expr, each: &mut dyn FnMut(Element<'a>)) {
    let mut all = |exprs: &'a [Expr]| exprs.iter().for_each(|expr| each(Element::Expr(expr)));
    let one = std::slice::from_ref;
    match &expr.kind {
        ExprKind::Template(exprs) | ExprKind::List(exprs) | ExprKind::Parentheses(exprs) => {
            all(exprs)
        }
        ExprKind::Conditional(exprs) => all(&**exprs),
        ExprKind::Assign(_, exprs) => all(&**exprs),
        ExprKind::Named(property) => all(one(&property.value)),
        ExprKind::Unary(_, operand) => all(one(operand)),
        ExprKind::Binary(first, rest) => {
            all(one(first));
            rest.iter().for_each(|(_, operand)| all(one(operand)));
        }
        ExprKind::Chain(head, links) => {
            all(one(head));
            for link in links {
                match &link.kind {
                    LinkKind::Member(_) => {}
                    LinkKind::Index(index) => all(one(index)),
                    LinkKind::Call(exprs) | LinkKind::TypeArguments(exprs) => all(exprs),
                }
            }
        }
        ExprKind::Body(body) => each(Element::Body(body)),
        ExprKind::Trait(used) => each(Element::Trait(used)),
        ExprKind::Function(function) => {
            each(Element::Body(&function.parameters));
            function.annotation.iter().chain([&function.body]).map(Element::Expr).for_each(each);
        }
        ExprKind::Null
        | ExprKind::Bool(_)
        | ExprKind::Number(_)
        | ExprKind::String(_)
        | ExprKind::Color(_)
        | ExprKind::Name(_) => {}
    }
}
