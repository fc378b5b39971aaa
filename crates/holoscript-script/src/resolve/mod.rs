//! Turns syntax into the resolved [`tree`](crate::tree). The checker and the compiler both start
//! here, so they cannot disagree about what a name means.

mod call;
mod expression;
mod pattern;
mod scope;
mod statement;

use holoscript_syntax::ast::{self, Parameter, Pattern};
use holoscript_syntax::{Diagnostic, Span};

use self::scope::Scopes;
use crate::tree::{Expr, ExprKind, Function, Statement, Target, Unit, Variable};
use crate::{Analysis, Code, codes};

pub(crate) fn resolve(code: &Code) -> (Unit, Analysis) {
    let mut resolver = Resolver::default();
    let body = FunctionBody::Statements(&code.body);
    let function = resolver.function(code.parameters.as_ref(), body, code.span);
    (Unit { function, captured: resolver.scopes.captured() }, resolver.analysis)
}

#[derive(Default)]
struct Resolver {
    scopes: Scopes,
    analysis: Analysis,
    /// The first parameter of the outermost function: a handler's event.
    event: Option<Variable>,
    /// The assignments met so far, from which an expression learns whether it holds one.
    assignments: usize,
    jumps: Jumps,
}

/// Which jumps have somewhere to go.
#[derive(Clone, Copy, Default)]
struct Jumps {
    can_break: bool,
    can_continue: bool,
}

#[derive(Clone, Copy)]
enum FunctionBody<'a> {
    Statements(&'a [ast::Item]),
    Value(&'a ast::Expr),
}

impl Resolver {
    fn function(&mut self, list: Option<&ast::Body>, body: FunctionBody, span: Span) -> Function {
        let outer_jumps = std::mem::take(&mut self.jumps);
        let is_outermost = self.scopes.enter_function();
        let written: Vec<Parameter> = list.into_iter().flat_map(Parameter::list).collect();
        let parameters: Vec<Variable> = written
            .iter()
            .map(|parameter| match parameter.pattern {
                Pattern::Name(name, span) => self.scopes.declare_parameter(name, span),
                Pattern::Destructure(_) => self.scopes.unnamed(),
            })
            .collect();
        if is_outermost {
            self.event = parameters.first().copied();
        }
        self.scopes.enter();
        let mut statements = Vec::new();
        for (parameter, &variable) in written.iter().zip(&parameters) {
            let argument = || Expr::plain(ExprKind::Local(variable), span);
            let target = match parameter.pattern {
                Pattern::Name(..) if parameter.default.is_none() => continue,
                Pattern::Name(..) => Target::Place(argument()),
                Pattern::Destructure(pattern) => {
                    self.declare_pattern(pattern, ast::LetKeyword::Let);
                    self.target(pattern, true)
                }
            };
            let target = self.with_default(target, parameter.default);
            statements.push(Statement::Expr(Expr::assign(target, argument(), span)));
        }
        match body {
            FunctionBody::Statements(items) => {
                self.hoist_vars(items, span, &mut statements);
                self.statements(items, &mut statements);
            }
            FunctionBody::Value(value) => statements.push(Statement::Return(self.expr(value))),
        }
        let body = self.scopes.leave(statements);
        self.jumps = outer_jumps;
        let has_rest = written.last().is_some_and(|parameter| parameter.rest);
        Function { parameters, has_rest, captures: self.scopes.leave_function(), body, span }
    }

    fn closure(&mut self, list: Option<&ast::Body>, body: FunctionBody, span: Span) -> Expr {
        Expr::plain(ExprKind::Function(Box::new(self.function(list, body, span))), span)
    }

    /// Reports a mistake, and gives code that fails with it.
    fn fail(&mut self, diagnostic: Diagnostic) -> Expr {
        self.analysis.diagnostics.push(diagnostic.clone());
        let span = diagnostic.span;
        Expr::plain(ExprKind::Fail(Box::new(diagnostic)), span)
    }

    fn not_code(&mut self, span: Span, message: &str, help: &str) -> Expr {
        self.fail(codes::NOT_CODE.at(span, message).help(help))
    }
}
