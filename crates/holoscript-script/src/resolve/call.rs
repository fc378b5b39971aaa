//! Names, the chains that start with them, and the several spellings of a call.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{self, BinaryOp, ExprKind as Syntax, HeaderPart, ItemKind, UnaryOp};

use super::expression::is_map;
use super::{FunctionBody, Resolver};
use crate::builtins::{self, BUILTINS};
use crate::tree::{Assert, Expr, ExprKind, Link, LinkKind, Target, Variable, deeper};
use crate::{CallSite, Use, codes};

/// Words that join the arguments of a command, as in `emit "open" to "Door"`.
const PREPOSITIONS: [&str; 5] = ["to", "from", "at", "with", "using"];

fn call_site(first: Option<&Expr>) -> CallSite {
    let first_string = first.and_then(|first| match &first.kind {
        ExprKind::Text(text) => Some(ast::Name { text: text.clone(), span: first.span }),
        _ => None,
    });
    CallSite { first_string }
}

fn text(word: &ast::Name) -> Expr {
    Expr::plain(ExprKind::Text(word.text.clone()), word.span)
}

/// A short wording of an operand, for the message of a failed `assert`.
fn wording(expr: &ast::Expr) -> String {
    match &expr.kind {
        Syntax::Name(name) => name.to_string(),
        Syntax::String(text) => format!("{text:?}"),
        Syntax::Number(quantity) => quantity.value.to_string(),
        Syntax::Chain(head, links) => links.iter().fold(wording(head), |path, link| {
            path + &match &link.kind {
                ast::LinkKind::Member(name) => format!(".{}", name.text),
                ast::LinkKind::Index(index) => format!("[{}]", wording(index)),
                ast::LinkKind::Call(arguments) => {
                    format!("({})", arguments.iter().map(wording).collect::<Vec<_>>().join(", "))
                }
                ast::LinkKind::TypeArguments(_) => String::new(),
            }
        }),
        Syntax::Binary(first, rest) => rest.iter().fold(wording(first), |text, (op, operand)| {
            let sign = match op {
                BinaryOp::Add => "+",
                BinaryOp::Subtract => "-",
                BinaryOp::Multiply => "*",
                BinaryOp::Divide => "/",
                _ => "...",
            };
            format!("{text} {sign} {}", wording(operand))
        }),
        Syntax::List(parts) => {
            format!("[{}]", parts.iter().map(wording).collect::<Vec<_>>().join(", "))
        }
        Syntax::Parentheses(parts) if parts.len() == 1 => format!("({})", wording(&parts[0])),
        _ => "...".into(),
    }
}

impl Resolver {
    /// A value and the members, indexes and calls after it, of which there may be none.
    pub(super) fn chain(
        &mut self,
        head: &ast::Expr,
        links: &[ast::Link],
        written: bool,
        span: Span,
    ) -> Expr {
        let links = || links.iter().filter(|l| !matches!(l.kind, ast::LinkKind::TypeArguments(_)));
        let Syntax::Name(name) = &head.kind else {
            let head = self.expr(head);
            return joined(head, links().filter_map(|link| self.link(link)).collect(), span);
        };
        let name = ast::Name { text: name.clone(), span: head.span };
        if let [ast::Link { kind: ast::LinkKind::Call(arguments), .. }] =
            &links().take(2).collect::<Vec<_>>()[..]
            && let Some(assertion) = self.assertion(&name, arguments, span)
        {
            return assertion;
        }
        let members = links().map_while(|link| match &link.kind {
            ast::LinkKind::Member(member) => Some(member.clone()),
            _ => None,
        });
        let members = members.collect();
        let links = links().filter_map(|link| self.link(link)).collect();
        self.path(name, members, links, written, span)
    }

    /// If this tests the name that was last used against a string, tells its use so.
    pub(super) fn note_comparison(&mut self, expr: &ast::Expr) {
        use BinaryOp::*;
        let Syntax::Binary(first, rest) = &expr.kind else { return };
        let [(Equal | NotEqual | StrictEqual | StrictNotEqual, second)] = &rest[..] else { return };
        for (path, literal) in [(&**first, second), (second, first)] {
            if let (Syntax::String(text), Some(used)) =
                (&literal.kind, self.analysis.uses.last_mut())
                && used.members.last().is_some_and(|last| used.name.span.to(last.span) == path.span)
            {
                used.compared =
                    Some(Box::new(ast::Name { text: text.clone(), span: literal.span }));
            }
        }
    }

    fn link(&mut self, link: &ast::Link) -> Option<Link> {
        let kind = match &link.kind {
            ast::LinkKind::Member(name) => LinkKind::Member(name.text.clone()),
            ast::LinkKind::Index(index) => LinkKind::Index(self.expr(index)),
            ast::LinkKind::Call(arguments) => LinkKind::Call(self.arguments(arguments, &[])),
            ast::LinkKind::TypeArguments(_) => return None,
        };
        Some(Link { kind, optional: link.optional, span: link.span })
    }

    /// Resolves the name at the head of `links`, of which `members` are the first, and records its use.
    fn path(
        &mut self,
        name: ast::Name,
        members: Vec<ast::Name>,
        mut links: Vec<Link>,
        written: bool,
        span: Span,
    ) -> Expr {
        let local = self.scopes.find(&name.text);
        let head = match local {
            Some(variable) => self.local(variable, &name),
            None if builtins::is_provided(&name.text) => {
                let (builtin, has_member) = self.builtin(&name, members.first());
                links.drain(..usize::from(has_member));
                return joined(builtin, links, span);
            }
            None => Expr::plain(ExprKind::Global(name.text.clone()), name.span),
        };
        if local.is_none() || local == self.event {
            let call = links.get(members.len()).and_then(|link| match &link.kind {
                LinkKind::Call(arguments) => Some(call_site(arguments.first())),
                _ => None,
            });
            let written = written && links.iter().all(|l| !matches!(l.kind, LinkKind::Call(_)));
            let is_parameter = local.is_some();
            self.analysis.uses.push(Use {
                name,
                is_parameter,
                members,
                written,
                call,
                compared: None,
            });
        }
        joined(head, links, span)
    }

    fn local(&mut self, variable: Variable, name: &ast::Name) -> Expr {
        let is_own = self.scopes.is_own(variable);
        let declaration = self.scopes.touch(variable);
        if is_own && !declaration.ready {
            let mistake = codes::USED_BEFORE_DECLARATION
                .at(name.span, format!("`{}` is used before it is declared", name.text))
                .related(declaration.span, "declared here")
                .help("move the declaration above this line");
            return self.fail(mistake);
        }
        Expr::plain(ExprKind::Local(variable), name.span)
    }

    /// `Math.sin` or `clamp`, and whether `member` is a part of it.
    fn builtin(&mut self, name: &ast::Name, member: Option<&ast::Name>) -> (Expr, bool) {
        let space = &*name.text;
        let mut members = builtins::members(space).peekable();
        let Some(member) = member.filter(|_| members.peek().is_some()) else {
            let expr = match BUILTINS.iter().position(|builtin| builtin.name == space) {
                Some(index) => Expr::plain(ExprKind::Builtin(index), name.span),
                None => {
                    let example = members.next().map_or("", |(_, member)| member);
                    let mistake = codes::UNKNOWN_BUILTIN
                        .at(name.span, format!("`{space}` is not a value or a function here"))
                        .help(format!("use one of its members, such as `{space}.{example}`"));
                    self.fail(mistake)
                }
            };
            return (expr, false);
        };
        let span = name.span.to(member.span);
        if let Some((index, _)) = members.find(|(_, known)| *known == member.text) {
            return (Expr::plain(ExprKind::Builtin(index), span), true);
        }
        let all: Vec<&str> = builtins::members(space).map(|(_, known)| known).collect();
        let mut mistake = codes::UNKNOWN_BUILTIN
            .at(member.span, format!("`{space}` has no `{}`", member.text))
            .help(format!("it has {}", all.join(", ")));
        for known in all.into_iter().filter(|known| {
            known.len().abs_diff(member.text.len()) <= 1
                && (known.eq_ignore_ascii_case(&member.text)
                    || strsim::osa_distance(known, &member.text) == 1)
        }) {
            mistake = mistake.fix(format!("write `{known}`"), member.span, known);
            mistake = mistake.help(format!("did you mean `{space}.{known}`?"));
        }
        (self.fail(mistake), true)
    }

    /// Neighbouring `key: value` arguments become one map, and any of `words` a string.
    fn arguments(&mut self, arguments: &[ast::Expr], words: &[&str]) -> Vec<Expr> {
        let named = |argument: &ast::Expr| matches!(argument.kind, Syntax::Named(_));
        let argument = |run: &[ast::Expr]| match &run[0].kind {
            Syntax::Named(_) => {
                self.noting_assignments(run[0].span.to(run[run.len() - 1].span), |this| {
                    let entries = run.iter().filter_map(|argument| match &argument.kind {
                        Syntax::Named(property) => Some(this.entry(property)),
                        _ => None,
                    });
                    ExprKind::Map(entries.collect())
                })
            }
            Syntax::Name(word) if words.contains(&&**word) && self.scopes.find(word).is_none() => {
                Expr::plain(ExprKind::Text(word.clone()), run[0].span)
            }
            _ => self.element(&run[0]),
        };
        arguments.chunk_by(|a, b| named(a) && named(b)).map(argument).collect()
    }

    /// `play_audio "x.ogg"`.
    pub(super) fn command(&mut self, command: &ast::Command, span: Span) -> Expr {
        if let Some(assertion) = self.assertion(&command.name, &command.arguments, span) {
            return assertion;
        }
        let mut words = PREPOSITIONS.to_vec();
        if let ("emit", Some(ast::Expr { kind: Syntax::Name(event), .. })) =
            (&*command.name.text, command.arguments.first())
        {
            words.push(event);
        }
        let arguments = self.arguments(&command.arguments, &words);
        self.call(&command.name, arguments, span)
    }

    /// `emit "name" { k: v }`. The body is the last argument: a map, or else a function.
    pub(super) fn block_call(&mut self, block: &ast::Block, span: Span) -> Expr {
        let mut arguments = Vec::new();
        for part in &block.header {
            match part {
                HeaderPart::Word(word) | HeaderPart::String(word) | HeaderPart::Id(word) => {
                    arguments.push(text(word));
                }
                HeaderPart::Trait(found) => {
                    arguments.push(self.noting_assignments(found.span, |this| {
                        ExprKind::Map(vec![this.trait_entry(found)])
                    }))
                }
                HeaderPart::Parentheses(list) if list.items.iter().any(is_property) => {
                    arguments.push(self.map(list));
                }
                HeaderPart::Parentheses(list) => {
                    arguments.extend(list.items.iter().map(|item| match &item.kind {
                        ItemKind::Expression(argument) => self.element(argument),
                        _ => self.not_code(item.span, "this is not an argument", "write a value"),
                    }));
                }
                HeaderPart::Type(_) | HeaderPart::Dot(_) | HeaderPart::Arrow(_) => {}
            }
        }
        arguments.push(match is_map(&block.body) {
            true => self.map(&block.body),
            false => self.closure(None, FunctionBody::Statements(&block.body.items), span),
        });
        self.call(&block.kind, arguments, span)
    }

    fn call(&mut self, name: &ast::Name, arguments: Vec<Expr>, span: Span) -> Expr {
        let call = Link { kind: LinkKind::Call(arguments), optional: false, span };
        self.path(name.clone(), Vec::new(), vec![call], false, span)
    }

    fn assertion(&mut self, name: &ast::Name, arguments: &[ast::Expr], at: Span) -> Option<Expr> {
        if name.text != "assert" || self.scopes.find("assert").is_some() {
            return None;
        }
        if let condition @ ast::Expr { kind: Syntax::Function(_), .. } = arguments.first()? {
            let message = "a function is always true, so this `assert` could never fail";
            return Some(self.not_code(condition.span, message, "write the condition itself"));
        }
        let mut operands = Vec::new();
        let condition = self.watched(arguments.first()?, &mut operands);
        let message = arguments.get(1).map(|message| self.expr(message));
        let kind = ExprKind::Assert(Box::new(Assert { condition, message, operands }));
        Some(Expr { kind, span: at, assigns: true })
    }

    /// Resolves a condition so that it keeps the operands of its comparisons and connectives.
    fn watched(&mut self, expr: &ast::Expr, kept: &mut Vec<(Variable, String, Span)>) -> Expr {
        use BinaryOp::*;
        let decides = |op: BinaryOp| {
            matches!(op, And | Or | Equal | NotEqual | StrictEqual | StrictNotEqual)
                || matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual | In)
        };
        let kind = deeper(|| match &expr.kind {
            Syntax::Parentheses(parts) if parts.len() == 1 => self.watched(&parts[0], kept).kind,
            Syntax::Unary(UnaryOp::Not, inner) => {
                ExprKind::Unary(UnaryOp::Not, Box::new(self.watched(inner, kept)))
            }
            Syntax::Binary(first, rest) if rest.iter().all(|(op, _)| decides(*op)) => {
                let first = Box::new(self.watched(first, kept));
                let rest = rest.iter().map(|(op, operand)| (*op, self.watched(operand, kept)));
                let kind = ExprKind::Binary(first, rest.collect());
                self.note_comparison(expr);
                kind
            }
            _ => match self.expr(expr) {
                Expr { kind: kind @ (ExprKind::Null | ExprKind::Bool(_)), .. }
                | Expr { kind: kind @ (ExprKind::Number(_) | ExprKind::Text(_)), .. } => kind,
                operand => {
                    let variable = self.scopes.unnamed();
                    kept.push((variable, wording(expr), expr.span));
                    let place = Expr::plain(ExprKind::Local(variable), expr.span);
                    Expr::assign(Target::Place(place), operand, expr.span).kind
                }
            },
        });
        Expr { kind, span: expr.span, assigns: true }
    }
}

fn is_property(item: &ast::Item) -> bool {
    matches!(item.kind, ItemKind::Property(_))
}

fn joined(head: Expr, links: Vec<Link>, span: Span) -> Expr {
    if links.is_empty() || matches!(head.kind, ExprKind::Fail(_)) {
        return head;
    }
    Expr { kind: ExprKind::Chain(Box::new(head), links), span, assigns: true }
}
