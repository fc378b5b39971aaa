//! Blocks, branches, loops, and the ways out of them.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{BinaryOp, UnaryOp};

use super::{Compiler, Jumps, steps};
use crate::Value;
use crate::bytecode::{Address, Guard, Op, Register, Test};
use crate::tree::{Block, Each, Expr, ExprKind, Loop, Statement, Try};

/// Something that `break`, `continue` or `return` may have to leave.
pub(super) enum Enclosure {
    /// A `switch` has no `continues`.
    Breakable { breaks: Jumps, continues: Option<Jumps> },
    /// A `try` with a `finally`. `pending` holds what is being returned or thrown meanwhile.
    Finally { link: Register, pending: Register, detours: Jumps },
}

impl Compiler<'_> {
    pub(super) fn block(&mut self, block: &Block, span: Span) {
        self.scoped(|this| {
            for &variable in &block.variables {
                let to = this.house(variable);
                if this.captured[variable.0] {
                    this.emit(Op::Constant { to, value: Value::NULL }, span);
                    this.emit(Op::NewCell { to, from: to }, span);
                }
            }
            this.statements(&block.statements, span);
        });
    }

    fn statements(&mut self, statements: &[Statement], span: Span) {
        statements.iter().for_each(|statement| self.scoped(|this| this.statement(statement, span)));
    }

    /// `span` is that of what encloses the statement, for instructions that have no better one.
    fn statement(&mut self, statement: &Statement, span: Span) {
        match statement {
            Statement::Expr(expr) => self.effect(expr),
            Statement::Block(block) => self.block(block, span),
            Statement::If(branches, otherwise) => {
                let mut ends = Jumps::new();
                for (index, (condition, block)) in branches.iter().enumerate() {
                    let skips = self.condition(condition, false);
                    self.block(block, span);
                    if index + 1 < branches.len() || !otherwise.statements.is_empty() {
                        ends.push(self.jump(span));
                    }
                    self.land(skips);
                }
                self.block(otherwise, span);
                self.land(ends);
            }
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Each(each) => self.each(each),
            Statement::Switch(subject, cases) => self.switch(subject, cases),
            Statement::Try(attempt) => self.attempt(attempt, span),
            Statement::Throw(value) => {
                let from = self.operand(value);
                self.emit(Op::Throw { from }, value.span);
            }
            Statement::Return(value) => self.leave_function(value),
            Statement::Break => self.leave_loop(true, span),
            Statement::Continue => self.leave_loop(false, span),
        }
    }

    /// Compiles the inside of a loop or a switch, lands its `continue`s, and gives its `break`s.
    fn breakable(&mut self, is_loop: bool, inside: impl FnOnce(&mut Self)) -> Jumps {
        let continues = is_loop.then(Jumps::new);
        self.open.enclosures.push(Enclosure::Breakable { breaks: Jumps::new(), continues });
        inside(self);
        let Some(Enclosure::Breakable { breaks, continues }) = self.open.enclosures.pop() else {
            return Jumps::new();
        };
        self.land(continues.into_iter().flatten());
        breaks
    }

    fn close_loop(&mut self, target: Address, span: Span) {
        let steps = steps(&self.open.ops[target as usize..]) as u32;
        self.emit(Op::Loop { steps, target }, span);
    }

    fn repeat(&mut self, repeat: &Loop) {
        let Loop { condition, body_first, body, counters, step, span } = repeat;
        let exits = |this: &mut Self, now: bool| match condition {
            Some(condition) if now => this.condition(condition, false),
            _ => Jumps::new(),
        };
        let start = self.here();
        let mut ends = exits(self, !body_first);
        ends.extend(self.breakable(true, |this| this.block(body, *span)));
        for counter in counters.iter().filter(|counter| self.captured[counter.0]) {
            let to = self.open.homes[counter];
            self.emit(Op::GetCell { to, cell: to }, *span);
            self.emit(Op::NewCell { to, from: to }, *span);
        }
        step.iter().for_each(|step| self.effect(step));
        ends.extend(exits(self, *body_first));
        self.close_loop(start, *span);
        self.land(ends);
    }

    fn each(&mut self, each: &Each) {
        let Each { source, walk, element, body, span } = each;
        let range = match &source.kind {
            ExprKind::Binary(low, rest) if let [(BinaryOp::Range, high)] = &rest[..] => {
                Some([&**low, high])
            }
            _ => None,
        };
        let (start, end);
        if let (Some(bounds), Some(test)) = (range, Test::new(BinaryOp::Less, false)) {
            let [a, b] = bounds.map(|bound| {
                let to = self.fresh(bound);
                self.emit(Op::Unary { op: UnaryOp::Plus, to, a: to }, bound.span);
                to
            });
            let to = self.house(*element);
            start = self.here();
            end = self.emit(Op::Branch { test, a, b, target: 0 }, *span);
            self.copy(to, a, *span);
            self.emit(Op::AddConstant { to: a, a, b: 1.0.into() }, *span);
        } else {
            let list = self.fresh(source);
            self.emit(Op::Sequence { walk: *walk, to: list, source: list }, source.span);
            self.constant(0.0.into(), *span);
            let to = self.house(*element);
            start = self.here();
            end = self.emit(Op::Next { to, list, target: 0 }, *span);
        }
        let breaks = self.breakable(true, |this| this.block(body, *span));
        self.close_loop(start, *span);
        self.land(breaks.into_iter().chain([end]));
    }

    fn switch(&mut self, subject: &Expr, cases: &[(Option<Expr>, Vec<Statement>)]) {
        let (span, a) = (subject.span, self.fresh(subject));
        let matches = Test::new(BinaryOp::StrictEqual, true);
        let entries = cases.iter().map(|(value, _)| {
            let (value, test) = value.as_ref().zip(matches)?;
            Some(self.scoped(|this| this.branch(test, a, value, value.span)))
        });
        let entries: Vec<Option<usize>> = entries.collect();
        let mut unmatched = Some(self.jump(span));
        let breaks = self.breakable(false, |this| {
            for (entry, (_, body)) in entries.into_iter().zip(cases) {
                this.land(entry.or_else(|| unmatched.take()));
                this.statements(body, span);
            }
        });
        self.land(breaks.into_iter().chain(unmatched));
    }

    fn attempt(&mut self, attempt: &Try, span: Span) {
        let Some(finally) = &attempt.finally else { return self.catching(attempt, span) };
        let (link, pending) = (self.temporary(), self.temporary());
        self.open.floor = self.open.top;
        self.open.enclosures.push(Enclosure::Finally { link, pending, detours: Jumps::new() });
        let start = self.here();
        self.scoped(|this| this.catching(attempt, span));
        let Some(Enclosure::Finally { mut detours, .. }) = self.open.enclosures.pop() else {
            return;
        };
        let range = start..self.here();
        detours.push(self.emit(Op::Detour { link, target: 0 }, span));
        let end = self.jump(span);
        let guard = Guard { range, target: self.here(), error: pending, is_finally: true };
        self.open.function.guards.push(guard);
        detours.push(self.emit(Op::Detour { link, target: 0 }, span));
        self.emit(Op::Throw { from: pending }, span);
        self.land(detours);
        self.block(finally, span);
        self.emit(Op::Resume { link }, span);
        self.land([end]);
    }

    fn catching(&mut self, attempt: &Try, span: Span) {
        let start = self.here();
        self.block(&attempt.body, span);
        let Some((error, handler)) = &attempt.catch else { return };
        let range = start..self.here();
        let end = self.jump(span);
        let guard =
            Guard { range, target: self.here(), error: self.house(*error), is_finally: false };
        self.open.function.guards.push(guard);
        self.block(handler, span);
        self.land([end]);
    }

    /// Runs the `finally` of the enclosure at `index`, if it is one.
    fn detour(&mut self, index: usize, span: Span) {
        let at = self.here() as usize;
        if let Enclosure::Finally { link, detours, .. } = &mut self.open.enclosures[index] {
            detours.push(at);
            let link = *link;
            self.emit(Op::Detour { link, target: 0 }, span);
        }
    }

    fn leave_loop(&mut self, is_break: bool, span: Span) {
        for index in (0..self.open.enclosures.len()).rev() {
            let at = self.here() as usize;
            match &mut self.open.enclosures[index] {
                Enclosure::Breakable { breaks, .. } if is_break => breaks.push(at),
                Enclosure::Breakable { continues: Some(continues), .. } => continues.push(at),
                _ => {
                    self.detour(index, span);
                    continue;
                }
            }
            self.jump(span);
            return;
        }
    }

    fn leave_function(&mut self, value: &Expr) {
        let kept = self.open.enclosures.iter().find_map(|enclosure| match enclosure {
            Enclosure::Finally { pending, .. } => Some(*pending),
            Enclosure::Breakable { .. } => None,
        });
        let mut from = self.operand(value);
        if let Some(pending) = kept {
            self.copy(pending, from, value.span);
            from = pending;
            (0..self.open.enclosures.len()).rev().for_each(|index| self.detour(index, value.span));
        }
        self.emit(Op::Return { from }, value.span);
    }
}
