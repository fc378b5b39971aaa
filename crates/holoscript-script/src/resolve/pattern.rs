//! The left side of a declaration or an assignment.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{self, ExprKind as Syntax, ItemKind, LetKeyword, UnaryOp};

use super::Resolver;
use crate::codes;
use crate::tree::{Expr, ExprKind, Target, deeper};

/// Visits each name that a pattern binds.
pub(super) fn bound_names<'a>(pattern: &'a ast::Expr, visit: &mut impl FnMut(&'a str, Span)) {
    match &pattern.kind {
        Syntax::Name(name) => visit(name, pattern.span),
        Syntax::Assign(None, sides) => bound_names(&sides[0], visit),
        Syntax::Unary(UnaryOp::Spread, inner) => bound_names(inner, visit),
        Syntax::List(parts) | Syntax::Parentheses(parts) => {
            parts.iter().for_each(|part| bound_names(part, visit));
        }
        Syntax::Body(body) => {
            for item in body.items.iter() {
                match &item.kind {
                    ItemKind::Property(property) => bound_names(&property.value, visit),
                    ItemKind::Expression(part) => bound_names(part, visit),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

impl Resolver {
    pub(super) fn declare_pattern(&mut self, pattern: &ast::Expr, keyword: LetKeyword) {
        bound_names(pattern, &mut |name, span| {
            self.scopes.declare(name, span, keyword == LetKeyword::Const);
        });
    }

    /// `declaring` says that this is where the pattern's variables get their first values.
    pub(super) fn target(&mut self, pattern: &ast::Expr, declaring: bool) -> Target {
        deeper(|| match &pattern.kind {
            Syntax::Name(name) if declaring => {
                let known = self.scopes.find(name);
                let variable =
                    known.unwrap_or_else(|| self.scopes.declare(name, pattern.span, false));
                self.scopes.touch(variable).ready = true;
                Target::Place(Expr::plain(ExprKind::Local(variable), pattern.span))
            }
            Syntax::Assign(None, sides) => {
                let target = self.target(&sides[0], declaring);
                self.with_default(target, Some(&sides[1]))
            }
            Syntax::Parentheses(parts) if parts.len() == 1 => self.target(&parts[0], declaring),
            Syntax::List(parts) | Syntax::Parentheses(parts) => {
                let (mut targets, mut rest) = (Vec::new(), None);
                for part in parts {
                    match &part.kind {
                        Syntax::Unary(UnaryOp::Spread, inner) => {
                            rest = Some(Box::new(self.target(inner, declaring)));
                        }
                        _ => targets.push(self.target(part, declaring)),
                    }
                }
                Target::List(targets, rest)
            }
            Syntax::Body(body) => self.map_target(body, declaring),
            _ => Target::Place(self.place(pattern)),
        })
    }

    fn map_target(&mut self, body: &ast::Body, declaring: bool) -> Target {
        let (mut targets, mut rest) = (Vec::new(), None);
        for item in body.items.iter() {
            let (key, part) = match &item.kind {
                ItemKind::Property(property) => (&property.key.text, &property.value),
                ItemKind::Expression(part) => match &part.kind {
                    Syntax::Name(key) => (key, part),
                    Syntax::Assign(None, sides) if let Syntax::Name(key) = &sides[0].kind => {
                        (key, part)
                    }
                    Syntax::Unary(UnaryOp::Spread, inner) => {
                        rest = Some(Box::new(self.target(inner, declaring)));
                        continue;
                    }
                    _ => return Target::Place(self.not_a_place(item.span)),
                },
                _ => return Target::Place(self.not_a_place(item.span)),
            };
            targets.push((key.clone(), self.target(part, declaring)));
        }
        Target::Map(targets, rest)
    }

    pub(super) fn with_default(&mut self, target: Target, default: Option<&ast::Expr>) -> Target {
        match default {
            Some(default) => Target::Default(Box::new(target), self.expr(default)),
            None => target,
        }
    }

    /// One variable, member or element that is about to be changed.
    pub(super) fn place(&mut self, place: &ast::Expr) -> Expr {
        self.assignments += 1;
        let (head, links) = match &place.kind {
            Syntax::Parentheses(parts) if parts.len() == 1 => return self.place(&parts[0]),
            Syntax::Name(name) => {
                let declaration = self.scopes.find(name).map(|v| self.scopes.touch(v));
                if let Some(&mut super::scope::Declaration { constant: true, span, .. }) =
                    declaration
                {
                    let mistake = codes::ASSIGNMENT_TO_CONSTANT
                        .at(place.span, format!("`{name}` is a constant"))
                        .related(span, "declared here")
                        .help("declare it with `let`");
                    return self.fail(mistake);
                }
                (place, &[][..])
            }
            Syntax::Chain(head, links) => (&**head, &links[..]),
            _ => return self.not_a_place(place.span),
        };
        let resolved = self.chain(head, links, true, place.span);
        match &resolved.kind {
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Fail(_) => resolved,
            ExprKind::Chain(_, links)
                if links.iter().all(|link| !link.optional)
                    && !matches!(links[links.len() - 1].kind, crate::tree::LinkKind::Call(_)) =>
            {
                Expr { assigns: true, ..resolved }
            }
            _ => self.not_a_place(place.span),
        }
    }

    fn not_a_place(&mut self, span: Span) -> Expr {
        self.not_code(span, "this cannot be assigned to", "assign to a variable, `a.b` or `a[i]`")
    }
}
