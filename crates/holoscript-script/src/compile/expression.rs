//! Expressions, compiled for their value, their effect or their truth.

use holoscript_syntax::ast::{BinaryOp, UnaryOp};
use holoscript_syntax::{Quantity, Span};

use super::place::Place;
use super::{Compiler, Jumps};
use crate::builtins::{BUILTINS, Body};
use crate::bytecode::{Op, Register, Test};
use crate::tree::{Assert, Expr, ExprKind, Target};
use crate::value::Tag;
use crate::{Failure, Value};

/// The elements of a list that are put in registers and taken at once. Others are pushed singly.
const LIST_HEAD: usize = 16;

impl Compiler<'_> {
    /// The value of a literal.
    pub(super) fn literal(&mut self, expr: &Expr) -> Option<Value> {
        Some(match &expr.kind {
            ExprKind::Null => Value::NULL,
            ExprKind::Bool(truth) => (*truth).into(),
            ExprKind::Number(quantity) => {
                let value = self.heap.new_quantity(*quantity);
                self.heap.pin(value)
            }
            ExprKind::Text(text) => self.heap.constant(text),
            ExprKind::Builtin(index) => match BUILTINS[*index].body {
                Body::Constant(number) => number.into(),
                _ => Value::tagged(Tag::Builtin, *index),
            },
            _ => return None,
        })
    }

    /// The register of a variable that is kept in one.
    fn home(&self, expr: &Expr) -> Option<Register> {
        match expr.kind {
            ExprKind::Local(variable) if !self.captured[variable.0] => {
                Some(self.open.homes[&variable])
            }
            _ => None,
        }
    }

    /// Evaluates into a new register.
    pub(super) fn fresh(&mut self, expr: &Expr) -> Register {
        let to = self.temporary();
        self.value(expr, to);
        to
    }

    /// A register with the value, which may be a variable's own.
    pub(super) fn operand(&mut self, expr: &Expr) -> Register {
        self.home(expr).unwrap_or_else(|| self.fresh(expr))
    }

    /// The same, for a value that must outlast the evaluation of `later`.
    pub(super) fn operand_before(&mut self, expr: &Expr, later: &Expr) -> Register {
        if later.assigns { self.fresh(expr) } else { self.operand(expr) }
    }

    /// Evaluates into new registers that lie side by side, and gives the first.
    pub(super) fn row(&mut self, list: &[Expr]) -> Register {
        let first = self.open.top as Register;
        for expr in list {
            self.fresh(expr);
        }
        first
    }

    pub(super) fn effect(&mut self, expr: &Expr) {
        self.scoped(|this| this.evaluate(expr, None));
    }

    pub(super) fn value(&mut self, expr: &Expr, to: Register) {
        self.scoped(|this| this.evaluate(expr, Some(to)));
    }

    /// Compiles the expressions that change something, for which an unwanted value saves work.
    fn evaluate(&mut self, expr: &Expr, to: Option<Register>) {
        use UnaryOp::*;
        let span = expr.span;
        let result = match &expr.kind {
            ExprKind::Assign(target, value) => self.assignment(target, value),
            ExprKind::Modify(op, sides) => self.modify(*op, &sides[0], &sides[1], span),
            ExprKind::Unary(
                op @ (PreIncrement | PostIncrement | PreDecrement | PostDecrement),
                a,
            ) => {
                let change = if matches!(op, PreIncrement | PostIncrement) { -1.0 } else { 1.0 };
                let gives_old = to.is_some() && matches!(op, PostIncrement | PostDecrement);
                self.count(a, change, gives_old, span)
            }
            _ => {
                let to = to.unwrap_or_else(|| self.temporary());
                return self.compute(expr, to);
            }
        };
        if let Some(to) = to {
            self.copy(to, result, span);
        }
    }

    fn compute(&mut self, expr: &Expr, to: Register) {
        let span = expr.span;
        let op = match &expr.kind {
            _ if let Some(value) = self.literal(expr) => Op::Constant { to, value },
            ExprKind::Template(parts) => {
                Op::Concatenate { to, first: self.row(parts), count: parts.len() as u16 }
            }
            ExprKind::List(items) => return self.list(items, to, span),
            ExprKind::Map(entries) => {
                let map = self.scratch(to);
                self.emit(Op::NewMap { to: map, capacity: entries.len() as u16 }, span);
                for (key, value) in entries {
                    let from = self.scoped(|this| this.operand(value));
                    let key = key.as_ref().map(|key| self.heap.constant(key));
                    let op =
                        key.map_or(Op::Merge { map, from }, |key| Op::Define { map, from, key });
                    self.emit(op, value.span);
                }
                return self.copy(to, map, span);
            }
            ExprKind::Function(function) => {
                Op::NewClosure { to, function: self.function(function) }
            }
            ExprKind::Unary(UnaryOp::Delete, place) => {
                self.delete(place);
                Op::Constant { to, value: true.into() }
            }
            ExprKind::Unary(UnaryOp::Typeof, name) if matches!(name.kind, ExprKind::Global(_)) => {
                Op::Unary { op: UnaryOp::Typeof, to, a: self.global_or_null(name) }
            }
            ExprKind::Unary(op, a) => Op::Unary { op: *op, to, a: self.operand(a) },
            ExprKind::Binary(first, rest) => return self.binary(first, rest, to),
            ExprKind::Conditional(parts) => {
                let skips = self.condition(&parts[0], false);
                self.value(&parts[1], to);
                let end = self.jump(span);
                self.land(skips);
                self.value(&parts[2], to);
                return self.land([end]);
            }
            ExprKind::Sequence(parts) => {
                let from = self.scratch(to);
                parts.iter().for_each(|part| self.value(part, from));
                return self.copy(to, from, span);
            }
            ExprKind::Assert(assert) => {
                self.assert(assert, span);
                Op::Constant { to, value: Value::NULL }
            }
            ExprKind::Fail(mistake) => return self.fail(Failure::reached(mistake), mistake.span),
            ExprKind::Spread(inner) => return self.value(inner, to),
            _ => return self.read_chain(expr, to),
        };
        self.emit(op, span);
    }

    pub(super) fn list(&mut self, items: &[Expr], to: Register, span: Span) {
        let is_spread = |item: &Expr| matches!(item.kind, ExprKind::Spread(_));
        let count = items.iter().take(LIST_HEAD).take_while(|item| !is_spread(item)).count();
        let list = if count == items.len() { to } else { self.scratch(to) };
        let first = self.scoped(|this| this.row(&items[..count]));
        self.emit(Op::NewList { to: list, first, count: count as u16 }, span);
        for item in &items[count..] {
            let from = self.scoped(|this| this.operand(item));
            let op =
                if is_spread(item) { Op::Extend { list, from } } else { Op::Push { list, from } };
            self.emit(op, item.span);
        }
        self.copy(to, list, span);
    }

    fn binary(&mut self, first: &Expr, rest: &[(BinaryOp, Expr)], to: Register) {
        let span = |last: &Expr| first.span.to(last.span);
        let Some((op, second)) = rest.first() else { return self.value(first, to) };
        if short_circuit(*op, to).is_some() {
            let a = self.scratch(to);
            self.value(first, a);
            let mut ends = Jumps::new();
            for (op, operand) in rest {
                ends.extend(short_circuit(*op, a).map(|jump| self.emit(jump, span(operand))));
                self.value(operand, a);
            }
            self.land(ends);
            return self.copy(to, a, first.span);
        }
        // With its constant second, `2 * x` is one instruction.
        let swaps = *op == BinaryOp::Multiply
            && matches!(first.kind, ExprKind::Number(quantity) if quantity == Quantity::bare(quantity.value));
        let (left, right) = if swaps { (second, first) } else { (first, second) };
        let running = if rest.len() > 1 { self.scratch(to) } else { to };
        let mut a = self.operand_before(left, right);
        for (index, (op, operand)) in rest.iter().enumerate() {
            let into = if index + 1 == rest.len() { to } else { running };
            self.apply(*op, into, a, if index == 0 { right } else { operand }, span(operand));
            a = running;
        }
    }

    /// `to = a op right`.
    fn apply(&mut self, op: BinaryOp, to: Register, a: Register, right: &Expr, span: Span) {
        use BinaryOp::*;
        let op = self.scoped(|this| match (op, this.literal(right)) {
            (Add, Some(b)) => Op::AddConstant { to, a, b },
            (Subtract, Some(b)) => Op::SubtractConstant { to, a, b },
            (Multiply, Some(b)) => Op::MultiplyConstant { to, a, b },
            (Divide, Some(b)) => Op::DivideConstant { to, a, b },
            (Remainder, Some(b)) => Op::RemainderConstant { to, a, b },
            _ => match (op, this.operand(right)) {
                (Add, b) => Op::Add { to, a, b },
                (Subtract, b) => Op::Subtract { to, a, b },
                (Multiply, b) => Op::Multiply { to, a, b },
                (Divide, b) => Op::Divide { to, a, b },
                (Remainder, b) => Op::Remainder { to, a, b },
                (Power, b) => Op::Math2 { measured: 0, to, a, b, function: crate::number::power },
                (op, b) => Op::Binary { op, to, a, b },
            },
        });
        self.emit(op, span);
    }

    /// Gives the jumps that are taken if the truth of `expr` is `when`.
    pub(super) fn condition(&mut self, expr: &Expr, when: bool) -> Jumps {
        self.scoped(|this| match &expr.kind {
            ExprKind::Bool(truth) => {
                (*truth == when).then(|| this.jump(expr.span)).into_iter().collect()
            }
            ExprKind::Unary(UnaryOp::Not, inner) => this.condition(inner, !when),
            ExprKind::Binary(first, rest)
                if let [(op, second)] = &rest[..]
                    && let Some(test) = Test::new(*op, when) =>
            {
                let a = this.operand_before(first, second);
                vec![this.branch(test, a, second, expr.span)]
            }
            ExprKind::Binary(first, rest)
                if let Some((op @ (BinaryOp::And | BinaryOp::Or), _)) = rest.first() =>
            {
                let decisive = *op == BinaryOp::Or;
                let (mut early, mut last) = (Jumps::new(), &**first);
                for (_, next) in rest {
                    early.extend(this.condition(std::mem::replace(&mut last, next), decisive));
                }
                let mut jumps = this.condition(last, when);
                if decisive == when {
                    jumps.extend(early)
                } else {
                    this.land(early)
                }
                jumps
            }
            _ => {
                let a = this.operand(expr);
                vec![this.emit(Op::JumpIf { when, a, target: 0 }, expr.span)]
            }
        })
    }

    pub(super) fn branch(&mut self, test: Test, a: Register, right: &Expr, span: Span) -> usize {
        let op = match self.literal(right) {
            Some(b) => Op::BranchConstant { test, a, b, target: 0 },
            None => Op::Branch { test, a, b: self.operand(right), target: 0 },
        };
        self.emit(op, span)
    }

    /// Gives a register that holds what was assigned, as do the next two.
    fn assignment(&mut self, target: &Target, value: &Expr) -> Register {
        let Target::Place(target) = target else {
            let from = self.fresh(value);
            self.unpack(target, from, value.span);
            return from;
        };
        if let Some(home) = self.home(target) {
            self.value(value, home);
            return home;
        }
        let place = self.place(target, value.assigns);
        let from = self.operand(value);
        self.write(place, from, target.span);
        from
    }

    fn modify(&mut self, op: BinaryOp, target: &Expr, value: &Expr, span: Span) -> Register {
        let (place, a) = self.read_for_change(target, value.assigns);
        let skip = short_circuit(op, a).map(|jump| self.emit(jump, span));
        match skip {
            Some(_) => self.value(value, a),
            None => self.apply(op, a, a, value, span),
        }
        self.write(place, a, target.span);
        self.land(skip);
        a
    }

    /// `target -= change`. Subtraction, unlike addition, reads a string as a number.
    fn count(&mut self, target: &Expr, change: f64, gives_old: bool, span: Span) -> Register {
        let (place, a) = self.read_for_change(target, false);
        let mut result = a;
        if gives_old {
            result = self.temporary();
            self.emit(Op::Unary { op: UnaryOp::Plus, to: result, a }, span);
        }
        self.emit(Op::SubtractConstant { to: a, a, b: change.into() }, span);
        self.write(place, a, target.span);
        result
    }

    /// A place, and a register with its value in which to work out the new one.
    fn read_for_change(&mut self, target: &Expr, is_disturbed: bool) -> (Place, Register) {
        let place = self.place(target, is_disturbed);
        let register = self.home(target).filter(|_| !is_disturbed).unwrap_or_else(|| {
            let to = self.temporary();
            self.read(place, to, target.span);
            to
        });
        (place, register)
    }

    fn assert(&mut self, assert: &Assert, span: Span) {
        let first = self.constant(Value::NULL, span);
        for (variable, ..) in &assert.operands {
            let to = self.house(*variable);
            self.emit(Op::Constant { to, value: Value::GAP }, span);
        }
        let holds = self.condition(&assert.condition, true);
        if let Some(message) = &assert.message {
            self.value(message, first);
        }
        let assertions = &mut self.open.function.assertions;
        assertions.push(assert.operands.iter().map(|(_, text, at)| (text.clone(), *at)).collect());
        let assertion = assertions.len() as u32 - 1;
        self.emit(Op::FailAssertion { first, assertion }, span);
        self.land(holds);
    }
}

/// The jump by which `a && b`, `a || b` or `a ?? b` skips `b`.
fn short_circuit(op: BinaryOp, a: Register) -> Option<Op> {
    match op {
        BinaryOp::And | BinaryOp::Or => Some(Op::JumpIf { when: op == BinaryOp::Or, a, target: 0 }),
        BinaryOp::Coalesce => Some(Op::JumpIfNull { when: false, a, target: 0 }),
        _ => None,
    }
}
