//! Literals, operators and functions.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{self, BinaryOp, ExprKind as Syntax, ItemKind, UnaryOp};
use smol_str::{SmolStr, format_smolstr};

use super::{FunctionBody, Resolver};
use crate::tree::{Block, Expr, ExprKind, Function, Link, LinkKind, Statement, Target, deeper};

type Entry = (Option<SmolStr>, Expr);

/// Whether a body reads as a map rather than as statements.
pub(super) fn is_map(body: &ast::Body) -> bool {
    body.items.iter().all(|item| match &item.kind {
        ItemKind::Property(_) | ItemKind::Trait(_) => true,
        ItemKind::Block(block) => block.header.is_empty() && is_map(&block.body),
        ItemKind::Expression(expr) => {
            matches!(expr.kind, Syntax::Name(_) | Syntax::Unary(UnaryOp::Spread, _))
        }
        _ => false,
    })
}

impl Resolver {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        self.noting_assignments(expr.span, |resolver| deeper(|| resolver.expr_kind(expr)))
    }

    pub(super) fn noting_assignments(
        &mut self,
        span: Span,
        resolve: impl FnOnce(&mut Self) -> ExprKind,
    ) -> Expr {
        let before = self.assignments;
        let kind = resolve(self);
        Expr { kind, span, assigns: self.assignments != before }
    }

    fn exprs(&mut self, list: &[ast::Expr]) -> Vec<Expr> {
        list.iter().map(|expr| self.expr(expr)).collect()
    }

    /// An element of a list or an argument, which may be spread.
    pub(super) fn element(&mut self, expr: &ast::Expr) -> Expr {
        match &expr.kind {
            Syntax::Unary(UnaryOp::Spread, inner) => self
                .noting_assignments(expr.span, |this| ExprKind::Spread(Box::new(this.expr(inner)))),
            _ => self.expr(expr),
        }
    }

    fn expr_kind(&mut self, expr: &ast::Expr) -> ExprKind {
        let span = expr.span;
        match &expr.kind {
            Syntax::Null => ExprKind::Null,
            Syntax::Bool(value) => ExprKind::Bool(*value),
            Syntax::Number(quantity) => ExprKind::Number(*quantity),
            Syntax::String(text) | Syntax::Color(text) => ExprKind::Text(text.clone()),
            Syntax::Template(parts) => ExprKind::Template(self.exprs(parts)),
            Syntax::Name(_) => self.chain(expr, &[], false, span).kind,
            Syntax::Chain(head, links) => self.chain(head, links, false, span).kind,
            Syntax::List(parts) => ExprKind::List(parts.iter().map(|e| self.element(e)).collect()),
            Syntax::Body(body) => self.map(body).kind,
            Syntax::Parentheses(parts) => match &parts[..] {
                [] => ExprKind::Null,
                [only] => self.expr(only).kind,
                // `(0, 0.9, 0)` is how some worlds write a vector.
                _ if parts.iter().all(|part| !matches!(part.kind, Syntax::Assign(..))) => {
                    ExprKind::List(self.exprs(parts))
                }
                _ => ExprKind::Sequence(self.exprs(parts)),
            },
            Syntax::Trait(found) => ExprKind::Map(vec![self.trait_entry(found)]),
            Syntax::Named(property) => ExprKind::Map(vec![self.entry(property)]),
            Syntax::Function(function) => self.function_value(function, span),
            Syntax::Unary(op, operand) => self.unary(*op, operand, span),
            Syntax::Binary(first, rest) => {
                let kind = self.binary(first, rest, span);
                self.note_comparison(expr);
                kind
            }
            Syntax::Conditional(parts) => {
                ExprKind::Conditional(Box::new(parts.each_ref().map(|part| self.expr(part))))
            }
            Syntax::Assign(None, sides) => {
                let target = self.target(&sides[0], false);
                ExprKind::Assign(Box::new(target), Box::new(self.expr(&sides[1])))
            }
            Syntax::Assign(Some(op), sides) => {
                ExprKind::Modify(*op, Box::new([self.place(&sides[0]), self.expr(&sides[1])]))
            }
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &ast::Expr, span: Span) -> ExprKind {
        use UnaryOp::*;
        match (op, &operand.kind) {
            (Await | New, _) => self.expr(operand).kind,
            (Negate, &Syntax::Number(mut quantity)) => {
                quantity.value = -quantity.value;
                ExprKind::Number(quantity)
            }
            (Spread, _) => {
                let help = "`...` belongs in a list, a map or a call";
                self.not_code(span, "there is nothing to spread this into", help).kind
            }
            (Delete | PreIncrement | PreDecrement | PostIncrement | PostDecrement, _) => {
                ExprKind::Unary(op, Box::new(self.place(operand)))
            }
            _ => ExprKind::Unary(op, Box::new(self.expr(operand))),
        }
    }

    fn binary(&mut self, first: &ast::Expr, rest: &[(BinaryOp, ast::Expr)], at: Span) -> ExprKind {
        if rest.iter().any(|(op, _)| *op == BinaryOp::MapsTo) {
            let help = "a function is written `(a) => b`";
            return self.not_code(at, "an arrow between values is data, not code", help).kind;
        }
        let first = self.expr(first);
        let rest: Vec<_> = (rest.iter().filter(|(op, _)| *op != BinaryOp::As))
            .map(|(op, operand)| match (op, &operand.kind) {
                (BinaryOp::Instanceof, Syntax::Name(kind)) => {
                    (*op, Expr::plain(ExprKind::Text(kind.clone()), operand.span))
                }
                _ => (*op, self.expr(operand)),
            })
            .collect();
        if rest.is_empty() { first.kind } else { ExprKind::Binary(Box::new(first), rest) }
    }

    fn function_value(&mut self, function: &ast::Function, span: Span) -> ExprKind {
        let body = match &function.body.kind {
            Syntax::Body(body) => FunctionBody::Statements(&body.items),
            _ => FunctionBody::Value(&function.body),
        };
        let Some(name) = &function.name else {
            return self.closure(Some(&function.parameters), body, span).kind;
        };
        // Only the function itself sees its name: it is `(() => { let f; return f = ... })()`.
        self.scopes.enter_function();
        self.scopes.enter();
        let variable = self.scopes.declare_parameter(&name.text, name.span);
        let place = Target::Place(Expr::plain(ExprKind::Local(variable), span));
        let value = self.closure(Some(&function.parameters), body, span);
        let body: Block =
            self.scopes.leave(vec![Statement::Return(Expr::assign(place, value, span))]);
        let captures = self.scopes.leave_function();
        let maker = Function { parameters: Vec::new(), has_rest: false, captures, body, span };
        let call = Link { kind: LinkKind::Call(Vec::new()), optional: false, span };
        let maker = Expr::plain(ExprKind::Function(Box::new(maker)), span);
        ExprKind::Chain(Box::new(maker), vec![call])
    }

    pub(super) fn map(&mut self, body: &ast::Body) -> Expr {
        self.noting_assignments(body.span, |this| ExprKind::Map(this.entries(&body.items)))
    }

    pub(super) fn entry(&mut self, property: &ast::Property) -> Entry {
        (Some(property.key.text.clone()), self.expr(&property.value))
    }

    /// `@glow(color: "red")` is the entry `"@glow": { color: "red" }`.
    pub(super) fn trait_entry(&mut self, found: &ast::Trait) -> Entry {
        let config = self.noting_assignments(found.span, |this| {
            let bodies = found.arguments.iter().chain(&found.body);
            ExprKind::Map(bodies.flat_map(|body| this.entries(&body.items)).collect())
        });
        (Some(format_smolstr!("@{}", found.name.text)), config)
    }

    fn entries(&mut self, items: &[ast::Item]) -> Vec<Entry> {
        let entry = |item: &ast::Item| match &item.kind {
            ItemKind::Property(property) => self.entry(property),
            ItemKind::Trait(found) => self.trait_entry(found),
            ItemKind::Expression(expr) if let Syntax::Name(name) = &expr.kind => {
                (Some(name.clone()), self.expr(expr))
            }
            ItemKind::Expression(ast::Expr {
                kind: Syntax::Unary(UnaryOp::Spread, inner), ..
            }) => (None, self.expr(inner)),
            ItemKind::Block(block) if block.header.is_empty() => {
                (Some(block.kind.text.clone()), deeper(|| self.map(&block.body)))
            }
            ItemKind::Block(block) if block.parentheses().is_some() => {
                let name = block.function_name().unwrap_or(&block.kind);
                let body = FunctionBody::Statements(&block.body.items);
                (Some(name.text.clone()), self.closure(block.parentheses(), body, item.span))
            }
            _ => (
                None,
                self.not_code(item.span, "this is not an entry of a map", "write `key: value`"),
            ),
        };
        items.iter().map(entry).collect()
    }
}
