//! Decides whether a function can run in lanes, and restates it for them.

use std::cell::Cell;

use holoscript_syntax::ast::{BinaryOp, UnaryOp};

use crate::bytecode::{Function, Op, Register, Test};
use crate::number::Circular;
use crate::{Channel, Record, Value};

/// Each instruction takes a column, and these still fit the processor's second cache.
const MAX_OPS: usize = 256;

/// An index into [`Plan::sources`]. The first ones are the function's registers.
pub(super) type Variable = usize;

/// Where a variable gets its first value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A register that is written before it is read.
    Nothing,
    Argument(usize),
    Constant(Value),
    Slot(u32),
    Field(Record, Value),
    Axis(Channel, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Set(Variable, Formula),
    /// Jumps forward to the step of that number.
    Jump(Condition, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Copy(Variable),
    /// A copy of what must be a finite number.
    Finite(Variable),
    Unary(UnaryOp, Variable),
    Binary(BinaryOp, Variable, Variable),
    Math1 {
        circular: Option<Circular>,
        measured: u8,
        function: fn(f64) -> f64,
        a: Variable,
    },
    Math2(fn(f64, f64) -> f64, [Variable; 2], u8),
    Math3(fn(f64, f64, f64) -> f64, [Variable; 3], u8),
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Always,
    Truth(bool, Variable),
    Null(bool, Variable),
    Test(Test, Variable, Variable),
}

pub(super) struct Field {
    pub variable: Variable,
    pub key: Value,
    /// Its place in the maps of the last batch, if it had the same in all.
    pub position: Cell<Option<usize>>,
}

/// The fields of one record that the code uses.
pub(super) struct Fields {
    pub record: Record,
    pub all: Vec<Field>,
}

pub(crate) struct Plan {
    pub(super) sources: Vec<Source>,
    /// One for each instruction.
    pub(super) steps: Vec<Step>,
    pub(super) records: Vec<Fields>,
    /// The axes whose values from before the call are used.
    pub(super) read_axes: Vec<Variable>,
}

impl Plan {
    pub(crate) fn of(function: &Function) -> Option<Self> {
        if function.ops.len() + function.registers > MAX_OPS
            || function.has_rest
            || !function.guards.is_empty()
        {
            return None;
        }
        let source =
            |at| if at < function.parameters { Source::Argument(at) } else { Source::Nothing };
        let sources = (0..function.registers).map(source).collect();
        let mut plan =
            Self { sources, steps: Vec::new(), records: Vec::new(), read_axes: Vec::new() };
        plan.steps = function
            .ops
            .iter()
            .map(|op| plan.step(op, function.ops.len()))
            .collect::<Option<_>>()?;
        for record in [Record::State, Record::Config, Record::Properties] {
            let all =
                plan.sources.iter().enumerate().filter_map(|(variable, source)| match *source {
                    Source::Field(of, key) if of == record => {
                        Some(Field { variable, key, position: Cell::default() })
                    }
                    _ => None,
                });
            let fields = Fields { record, all: all.collect() };
            plan.records.extend((!fields.all.is_empty()).then_some(fields));
        }
        Some(plan)
    }

    fn variable(&mut self, source: Source) -> Variable {
        self.sources.iter().position(|known| *known == source).unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        })
    }

    fn step(&mut self, op: &Op, end: usize) -> Option<Step> {
        use BinaryOp::*;
        let v = Variable::from;
        let set = |to: Register, formula| Step::Set(to.into(), formula);
        let binary = |op, to, a: Register, b| set(to, Formula::Binary(op, a.into(), b));
        let mut input = |source| self.variable(source);
        Some(match *op {
            Op::Constant { to, value } => set(to, Formula::Copy(input(Source::Constant(value)))),
            Op::Move { to, from } => set(to, Formula::Copy(v(from))),
            Op::Add { to, a, b } => binary(Add, to, a, v(b)),
            Op::Subtract { to, a, b } => binary(Subtract, to, a, v(b)),
            Op::Multiply { to, a, b } => binary(Multiply, to, a, v(b)),
            Op::Divide { to, a, b } => binary(Divide, to, a, v(b)),
            Op::Remainder { to, a, b } => binary(Remainder, to, a, v(b)),
            Op::AddConstant { to, a, b } => binary(Add, to, a, input(Source::Constant(b))),
            Op::SubtractConstant { to, a, b } => {
                binary(Subtract, to, a, input(Source::Constant(b)))
            }
            Op::MultiplyConstant { to, a, b } => {
                binary(Multiply, to, a, input(Source::Constant(b)))
            }
            Op::DivideConstant { to, a, b } => binary(Divide, to, a, input(Source::Constant(b))),
            Op::RemainderConstant { to, a, b } => {
                binary(Remainder, to, a, input(Source::Constant(b)))
            }
            Op::Binary { op: In | Instanceof | Range, .. } => return None,
            Op::Binary { op, to, a, b } => binary(op, to, a, v(b)),
            Op::Unary { op, to, a } => set(to, Formula::Unary(op, v(a))),
            Op::Math1 { circular, measured, to, a, function } => {
                set(to, Formula::Math1 { circular, measured, function, a: v(a) })
            }
            Op::Math2 { measured, to, a, b, function } => {
                set(to, Formula::Math2(function, [v(a), v(b)], measured))
            }
            Op::Math3 { measured, to, first, function } => {
                set(to, Formula::Math3(function, [0, 1, 2].map(|n| v(first) + n), measured))
            }
            Op::Jump { target } => Step::Jump(Condition::Always, target as usize),
            Op::JumpIf { when, a, target } => {
                Step::Jump(Condition::Truth(when, v(a)), target as usize)
            }
            Op::JumpIfNull { when, a, target } => {
                Step::Jump(Condition::Null(when, v(a)), target as usize)
            }
            Op::Branch { test, a, b, target } => {
                Step::Jump(Condition::Test(test, v(a), v(b)), target as usize)
            }
            Op::BranchConstant { test, a, b, target } => {
                Step::Jump(Condition::Test(test, v(a), input(Source::Constant(b))), target as usize)
            }
            Op::Return { .. } | Op::ReturnNull => Step::Jump(Condition::Always, end),
            Op::Load { to, slot } => set(to, Formula::Copy(input(Source::Slot(slot)))),
            Op::GetField { record, to, key, .. } => {
                set(to, Formula::Copy(input(Source::Field(record, key))))
            }
            // Nodes may share one config.
            Op::SetField { record: Record::Config, .. } => return None,
            Op::SetField { record, from, key, .. } => {
                Step::Set(input(Source::Field(record, key)), Formula::Copy(v(from)))
            }
            Op::SetOwnAxis { channel, axis, from } => {
                Step::Set(input(Source::Axis(channel, axis.into())), Formula::Finite(v(from)))
            }
            Op::GetOwnAxis { channel, axis, to } => {
                let variable = input(Source::Axis(channel, axis.into()));
                self.read_axes.extend((!self.read_axes.contains(&variable)).then_some(variable));
                set(to, Formula::Copy(variable))
            }
            _ => return None,
        })
    }
}
