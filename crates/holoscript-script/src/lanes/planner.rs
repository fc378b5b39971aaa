//! Decides whether a function can run in lanes, and restates it for them. A call of a declared function
//! becomes that function's own steps.

use std::cell::Cell;

use holoscript_syntax::ast::BinaryOp;

use super::plan::{Condition, Field, Fields, Formula, Plan, Site, Source, Step, Variable};
use crate::bytecode::{Arguments, Function, Op, Program, Register};
use crate::{Record, Value};

/// Each instruction and each register takes a column, and these still fit the processor's second cache.
const MAX_COLUMNS: usize = 256;

struct Planner<'a, 's> {
    plan: Plan,
    program: &'a Program,
    site: &'a mut Site<'s>,
    /// The columns that the functions so far need. This is also what ends a recursion.
    columns: usize,
}

/// One function as it is laid into a plan.
#[derive(Clone, Copy)]
struct Frame {
    /// The variable of its first register.
    base: Variable,
    /// The variable that holds it, if it belongs to an outer node.
    outer: Option<Variable>,
    /// Where its caller wants the result.
    result: Option<Variable>,
}

impl Plan {
    pub(crate) fn of(function: &Function, program: &Program, site: &mut Site) -> Option<Self> {
        let mut planner = Planner { plan: Self::default(), program, site, columns: 0 };
        let base = planner.registers(function)?;
        for at in 0..function.parameters {
            planner.plan.sources[at] = Source::Argument(at);
        }
        planner.lay_out(function, Frame { base, outer: None, result: None })?;
        let mut plan = planner.plan;
        let is_called = |variable| plan.callees.iter().any(|callee| callee.0 == variable);
        if plan.steps.iter().any(|step| matches!(*step, Step::Set(to, _) if is_called(to))) {
            return None;
        }
        for record in [Record::State, Record::Config, Record::Properties, Record::Locals] {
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

    /// The step of an instruction. A jump still has the address of its target.
    fn step(&mut self, op: &Op, Frame { base, outer, .. }: Frame) -> Option<Step> {
        use BinaryOp::*;
        let v = |register: Register| base + Variable::from(register);
        let set = |to: Register, formula| Step::Set(v(to), formula);
        let binary = |op, to, a: Register, b| set(to, Formula::Binary(op, v(a), b));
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

            Op::Load { to, slot } => set(to, Formula::Copy(input(Source::Slot(outer, slot)))),
            Op::GetField { record, to, key, .. } => {
                let source = outer.map_or(Source::Field(record, key), |outer| {
                    Source::OuterField(outer, record, key)
                });
                set(to, Formula::Copy(input(source)))
            }
            Op::SetField { .. } | Op::SetOwnAxis { .. } | Op::GetOwnAxis { .. }
                if outer.is_some() =>
            {
                return None;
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

impl Planner<'_, '_> {
    /// Makes a variable for each register of a function, and gives the first.
    fn registers(&mut self, function: &Function) -> Option<Variable> {
        self.columns += function.ops.len() + function.registers;
        let base = self.plan.sources.len();
        (self.columns <= MAX_COLUMNS && !function.has_rest && function.guards.is_empty()).then(
            || {
                self.plan.sources.resize(base + function.registers, Source::Nothing);
                base
            },
        )
    }

    fn lay_out(&mut self, function: &Function, frame: Frame) -> Option<()> {
        let v = |register: Register| frame.base + Variable::from(register);
        // The first step of each instruction, and the steps that jump.
        let (mut starts, mut jumps) = (Vec::new(), Vec::new());
        for op in self.program.ops(function) {
            starts.push(self.plan.steps.len());
            let step = match *op {
                Op::Call { is_named: true, to, callee, arguments: Arguments::Count(count) } => {
                    self.call(v(to), v(callee), count.into(), frame)?;
                    continue;
                }
                Op::Return { .. } | Op::ReturnNull => {
                    let from = if let Op::Return { from } = *op { v(from) } else { self.null() };
                    self.plan
                        .steps
                        .extend(frame.result.map(|to| Step::Set(to, Formula::Copy(from))));
                    Step::Jump(Condition::Always, function.ops.len())
                }
                _ => self.plan.step(op, frame)?,
            };
            jumps.extend(matches!(step, Step::Jump(..)).then_some(self.plan.steps.len()));
            self.plan.steps.push(step);
        }
        starts.push(self.plan.steps.len());
        for jump in jumps {
            if let Step::Jump(_, target) = &mut self.plan.steps[jump] {
                *target = starts[*target];
            }
        }
        Some(())
    }

    fn null(&mut self) -> Variable {
        self.plan.variable(Source::Constant(Value::NULL))
    }

    /// The arguments follow `register`, which was last set to the function.
    fn call(
        &mut self,
        to: Variable,
        register: Variable,
        count: usize,
        caller: Frame,
    ) -> Option<()> {
        let mut steps = self.plan.steps.iter().rev();
        let &Step::Set(_, Formula::Copy(variable)) =
            steps.find(|step| matches!(step, Step::Set(set, _) if *set == register))?
        else {
            return None;
        };
        let index = self.plan.callee(variable, self.site)?;
        let function = &self.program[index];
        self.plan.callees.push((variable, index));
        let base = self.registers(function)?;
        for at in 0..function.parameters {
            let from = if at < count { register + 1 + at } else { self.null() };
            self.plan.steps.push(Step::Set(base + at, Formula::Copy(from)));
        }
        let outer = if let Source::Slot(..) = self.plan.sources[variable] {
            Some(variable)
        } else {
            caller.outer
        };
        self.lay_out(function, Frame { base, outer, result: Some(to) })
    }
}
