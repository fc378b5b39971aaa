//! Statements, and the hoisting of what they declare.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{self, ExprKind as Syntax, ItemKind, LetKeyword};

use super::pattern::bound_names;
use super::{FunctionBody, Jumps, Resolver};
use crate::codes;
use crate::tree::{Block, Each, Expr, ExprKind, Loop, Statement, Target, Try};
use crate::tree::{Variable, Walk, deeper};

/// The name, parameters and body of a function that is declared by a statement.
fn declared_function(item: &ast::Item) -> Option<(&ast::Name, Option<&ast::Body>, &ast::Body)> {
    match &item.kind {
        ItemKind::Block(block) => Some((block.function_name()?, block.parentheses(), &block.body)),
        ItemKind::Expression(ast::Expr { kind: Syntax::Function(function), .. })
            if let Syntax::Body(body) = &function.body.kind =>
        {
            Some((function.name.as_ref()?, Some(&function.parameters), body))
        }
        _ => None,
    }
}

/// Collects the patterns of every `var` of one function, however deep in its blocks.
fn var_patterns<'a>(items: &'a [ast::Item], found: &mut Vec<&'a ast::Expr>) {
    for item in items {
        match &item.kind {
            ItemKind::Let(declaration) if declaration.keyword == LetKeyword::Var => {
                found.extend(declaration.bindings.iter().map(|binding| &binding.pattern));
            }
            ItemKind::If(choice) => {
                let bodies = choice.branches.iter().map(|(_, body)| body).chain(&choice.otherwise);
                bodies.for_each(|body| var_patterns(&body.items, found));
            }
            ItemKind::For(repeat) => {
                var_patterns(repeat.start.as_slice(), found);
                var_patterns(&repeat.body.items, found);
            }
            ItemKind::ForEach(each) => var_patterns(&each.body.items, found),
            ItemKind::While(repeat) => var_patterns(&repeat.body.items, found),
            ItemKind::Switch(switch) => {
                switch.cases.iter().for_each(|case| var_patterns(&case.items, found));
            }
            ItemKind::Try(attempt) => {
                let bodies = attempt.catch.iter().chain(&attempt.finally).chain([&attempt.body]);
                bodies.for_each(|body| var_patterns(&body.items, found));
            }
            ItemKind::Expression(ast::Expr { kind: Syntax::Body(body), .. }) => {
                var_patterns(&body.items, found);
            }
            _ => {}
        }
    }
}

fn set(variable: Variable, value: Expr) -> Statement {
    let span = value.span;
    let place = Expr::plain(ExprKind::Local(variable), span);
    Statement::Expr(Expr::assign(Target::Place(place), value, span))
}

impl Resolver {
    /// Declares a function's `var`s, which start as null.
    pub(super) fn hoist_vars(&mut self, items: &[ast::Item], span: Span, out: &mut Vec<Statement>) {
        let mut patterns = Vec::new();
        var_patterns(items, &mut patterns);
        for pattern in patterns {
            bound_names(pattern, &mut |name, place| {
                if !self.scopes.find(name).is_some_and(|known| self.scopes.is_own(known)) {
                    let variable = self.scopes.declare(name, place, false);
                    self.scopes.touch(variable).ready = true;
                    out.push(set(variable, Expr::plain(ExprKind::Null, span)));
                }
            });
        }
    }

    /// Declares the variables of a block, and defines its functions, ahead of its statements.
    fn hoist<'a>(&mut self, items: impl Iterator<Item = &'a ast::Item>, out: &mut Vec<Statement>) {
        let mut functions = Vec::new();
        for item in items {
            if let Some((name, parameters, body)) = declared_function(item) {
                let variable = self.scopes.declare(&name.text, name.span, false);
                self.scopes.touch(variable).ready = true;
                functions.push((variable, parameters, body, item.span));
            } else if let ItemKind::Let(declaration) = &item.kind
                && declaration.keyword != LetKeyword::Var
            {
                for binding in &declaration.bindings {
                    self.declare_pattern(&binding.pattern, declaration.keyword);
                }
            }
        }
        for (variable, parameters, body, span) in functions {
            let body = FunctionBody::Statements(&body.items);
            out.push(set(variable, self.closure(parameters, body, span)));
        }
    }

    /// Resolves `items` in the block that is open.
    pub(super) fn statements(&mut self, items: &[ast::Item], out: &mut Vec<Statement>) {
        self.hoist(items.iter(), out);
        items.iter().for_each(|item| deeper(|| self.statement(item, out)));
    }

    fn block(&mut self, body: &ast::Body) -> Block {
        self.scopes.enter();
        let mut statements = Vec::new();
        self.statements(&body.items, &mut statements);
        self.scopes.leave(statements)
    }

    fn loop_body(&mut self, body: &ast::Body) -> Block {
        let inside = Jumps { can_break: true, can_continue: true };
        let outside = std::mem::replace(&mut self.jumps, inside);
        let block = self.block(body);
        self.jumps = outside;
        block
    }

    fn statement(&mut self, item: &ast::Item, out: &mut Vec<Statement>) {
        if declared_function(item).is_some() {
            return;
        }
        let span = item.span;
        let null = || Expr::plain(ExprKind::Null, span);
        let statement = match &item.kind {
            ItemKind::Expression(ast::Expr { kind: Syntax::Body(body), .. }) => {
                Statement::Block(self.block(body))
            }
            ItemKind::Expression(expr) => Statement::Expr(self.expr(expr)),
            ItemKind::Command(command) => Statement::Expr(self.command(command, span)),
            ItemKind::Block(block) => Statement::Expr(self.block_call(block, span)),
            ItemKind::Let(declaration) => {
                for binding in &declaration.bindings {
                    if binding.value.is_some() || declaration.keyword != LetKeyword::Var {
                        let value = binding.value.as_ref().map_or_else(null, |v| self.expr(v));
                        let target = self.target(&binding.pattern, true);
                        out.push(Statement::Expr(Expr::assign(target, value, span)));
                    }
                }
                return;
            }
            ItemKind::If(choice) => {
                let branches = choice.branches.iter();
                let branches = branches.map(|(test, body)| (self.expr(test), self.block(body)));
                let branches = branches.collect();
                let otherwise = choice.otherwise.as_ref().map(|body| self.block(body));
                Statement::If(branches, otherwise.unwrap_or_default())
            }
            ItemKind::For(repeat) => self.counted_loop(repeat, span),
            ItemKind::While(repeat) => Statement::Loop(Box::new(Loop {
                condition: Some(self.expr(&repeat.condition)),
                body_first: repeat.body_first,
                body: self.loop_body(&repeat.body),
                counters: Vec::new(),
                step: Vec::new(),
                span,
            })),
            ItemKind::ForEach(each) => self.each(each, span),
            ItemKind::Switch(switch) => self.switch(switch, span),
            ItemKind::Try(attempt) => self.attempt(attempt),
            ItemKind::Throw(value) => Statement::Throw(Expr { span, ..self.expr(value) }),
            ItemKind::Return(value) => {
                Statement::Return(value.as_ref().map_or_else(null, |value| self.expr(value)))
            }
            ItemKind::Break if self.jumps.can_break => Statement::Break,
            ItemKind::Continue if self.jumps.can_continue => Statement::Continue,
            ItemKind::Break | ItemKind::Continue => {
                let word = if item.kind == ItemKind::Break { "break" } else { "continue" };
                let mistake = codes::JUMP_OUTSIDE_LOOP
                    .at(span, format!("this `{word}` is not inside a loop"))
                    .help("to leave a handler or a function, write `return`");
                Statement::Expr(self.fail(mistake))
            }
            ItemKind::Property(property) => {
                let key = &property.key.text;
                let message = format!("`{key}: ...` is data, where code is expected");
                let help = format!("to set a property, write `this.{key} = ...`");
                Statement::Expr(self.not_code(property.key.span, &message, &help))
            }
            ItemKind::Trait(found) => {
                let help = format!("to add it, write `attach(\"{}\")`", found.name.text);
                Statement::Expr(self.not_code(found.name.span, "a trait is not code", &help))
            }
            ItemKind::Import(_) | ItemKind::Export(_) => {
                let message = "code cannot import or export";
                Statement::Expr(self.not_code(span, message, "move this to the top of the file"))
            }
            // The parser has reported it already.
            ItemKind::Error => {
                let mistake = codes::NOT_CODE.at(span, "this could not be read");
                Statement::Expr(Expr::plain(ExprKind::Fail(Box::new(mistake)), span))
            }
        };
        out.push(statement);
    }

    fn counted_loop(&mut self, repeat: &ast::For, span: Span) -> Statement {
        self.scopes.enter();
        let mut statements = Vec::new();
        self.statements(repeat.start.as_slice(), &mut statements);
        statements.push(Statement::Loop(Box::new(Loop {
            counters: self.scopes.innermost().to_vec(),
            condition: repeat.condition.as_ref().map(|condition| self.expr(condition)),
            body_first: false,
            step: repeat.step.iter().map(|step| self.expr(step)).collect(),
            body: self.loop_body(&repeat.body),
            span,
        })));
        Statement::Block(self.scopes.leave(statements))
    }

    fn each(&mut self, each: &ast::ForEach, span: Span) -> Statement {
        let source = self.expr(&each.source);
        let walk = match (each.is_in, each.keyword) {
            (false, _) => Walk::Values,
            (true, Some(_)) => Walk::Keys,
            (true, None) => Walk::Either,
        };
        let element = self.scopes.unnamed();
        self.scopes.enter();
        self.declare_pattern(&each.pattern, each.keyword.unwrap_or(LetKeyword::Let));
        let value = Expr::plain(ExprKind::Local(element), each.pattern.span);
        let bind = Expr::assign(self.target(&each.pattern, true), value, each.pattern.span);
        let statements = vec![Statement::Expr(bind), Statement::Block(self.loop_body(&each.body))];
        let body = self.scopes.leave(statements);
        Statement::Each(Box::new(Each { source, walk, element, body, span }))
    }

    fn switch(&mut self, switch: &ast::Switch, span: Span) -> Statement {
        let subject = self.expr(&switch.subject);
        self.scopes.enter();
        let mut functions = Vec::new();
        self.hoist(switch.cases.iter().flat_map(|case| &case.items), &mut functions);
        // A case can be entered past the declaration of a variable that it uses.
        let clear = |&variable| set(variable, Expr::plain(ExprKind::Null, span));
        let mut statements: Vec<_> = self.scopes.innermost().iter().map(clear).collect();
        statements.append(&mut functions);
        let could_break = std::mem::replace(&mut self.jumps.can_break, true);
        let cases = switch.cases.iter().map(|case| {
            let value = case.value.as_ref().map(|value| self.expr(value));
            let mut body = Vec::new();
            case.items.iter().for_each(|item| deeper(|| self.statement(item, &mut body)));
            (value, body)
        });
        statements.push(Statement::Switch(subject, cases.collect()));
        self.jumps.can_break = could_break;
        Statement::Block(self.scopes.leave(statements))
    }

    fn attempt(&mut self, attempt: &ast::Try) -> Statement {
        let body = self.block(&attempt.body);
        let catch = attempt.catch.as_ref().map(|handler| {
            let error = self.scopes.unnamed();
            self.scopes.enter();
            let mut statements = Vec::new();
            if let Some(name) = &attempt.error {
                let variable = self.scopes.declare_parameter(&name.text, name.span);
                statements.push(set(variable, Expr::plain(ExprKind::Local(error), name.span)));
            }
            statements.push(Statement::Block(self.block(handler)));
            (error, self.scopes.leave(statements))
        });
        let finally = attempt.finally.as_ref().map(|body| self.block(body));
        Statement::Try(Box::new(Try { body, catch, finally }))
    }
}
