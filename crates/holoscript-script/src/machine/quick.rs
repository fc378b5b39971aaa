//! The inner loop: the common cases of the common instructions. It neither makes values nor fails, which
//! leaves it so little to keep that all of it stays in the processor's registers.

use holoscript_syntax::ast::UnaryOp;

use super::{Frame, Machine, Registers, WINDOW};
use crate::bytecode::{Address, Arguments, Op, Register, Test};
use crate::heap::{Entry, Table, symbols};
use crate::limits::MAX_DEPTH;
use crate::value::Tag;
use crate::{Context, Heap, Host, Record, Value, number};

impl Machine {
    /// Runs the topmost frame, through plain calls and their returns, up to an instruction that it cannot
    /// do. That is then the one before the frame's next. The frame at `lowest` does not return.
    #[inline(never)]
    pub(super) fn run_quickly(&mut self, host: &mut dyn Host, lowest: usize) {
        let Self { heap, program, stack, top, frames, outer_frames, .. } = self;
        loop {
            let index = frames.len() - 1;
            let frame = &mut frames[index];
            let (ops, base) = (program.ops(&program[frame.function]), frame.base);
            let registers = Frame::window(stack, base);
            let at = run(ops, frame.at as usize, registers, heap, host, &frame.context);
            frame.at = at as Address + 1;
            let result = match ops[at] {
                Op::Return { from } if index > lowest => registers[usize::from(from)],
                Op::ReturnNull if index > lowest => Value::NULL,
                Op::Call { to, callee, arguments: Arguments::Count(count), .. } => {
                    let Some(closure) = heap.closure(registers[usize::from(callee)]) else {
                        return;
                    };
                    let (function, base) =
                        (&program[closure.function], base + usize::from(callee) + 1);
                    let fuel = heap.fuel.get() - function.steps as i64;
                    let is_plain = usize::from(count) >= function.parameters
                        && !function.has_rest
                        && closure.captures.is_empty();
                    if !is_plain
                        || fuel < 0
                        || index + 1 - *outer_frames >= MAX_DEPTH
                        || stack.len() < base + WINDOW
                    {
                        return;
                    }
                    heap.fuel.set(fuel);
                    let caller_top = std::mem::replace(top, base + function.registers);
                    let (function, context) = (closure.function, closure.context);
                    frames.push(Frame { function, at: 0, base, result: to, caller_top, context });
                    continue;
                }
                _ => return,
            };
            let to = usize::from(frame.result);
            *top = frame.caller_top;
            frames.truncate(index);
            stack[frames[index - 1].base + to] = result;
        }
    }
}

/// Runs from the instruction at `start`, and gives the address of the first that it cannot do.
#[inline(always)]
fn run(
    ops: &[Op],
    start: usize,
    registers: &mut Registers,
    heap: &Heap,
    host: &mut dyn Host,
    context: &Context,
) -> usize {
    let state: &[Entry] =
        heap.table(context.records[Record::State as usize]).map_or(&[], Table::slots);
    let mut rest = ops[start..].iter();

    macro_rules! r {
        ($register:expr) => {
            registers[usize::from($register)]
        };
    }
    macro_rules! or_leave {
        ($option:expr) => {
            match $option {
                Some(value) => value,
                None => break,
            }
        };
    }
    macro_rules! numeric {
        ($to:ident = $result:expr) => {{
            let result: f64 = $result;
            r!($to) = or_leave!((!result.is_nan()).then(|| Value::from_float(result)));
        }};
    }
    macro_rules! jump_if {
        ($condition:expr, $target:ident) => {
            if $condition {
                rest = ops[$target as usize..].iter();
            }
        };
    }
    macro_rules! field {
        ($record:ident, $key:ident, $hint:ident) => {
            match state.get(usize::from($hint.get())) {
                Some(entry) if entry.0 == $key && $record == Record::State => &entry.1,
                _ => member!(context.records[$record as usize], $key, $hint),
            }
        };
    }
    macro_rules! member {
        ($object:expr, $key:ident, $hint:ident) => {
            or_leave!(heap.table($object).and_then(|table| table.member($key, $hint)))
        };
    }

    while let Some(op) = rest.next() {
        match *op {
            Op::Constant { to, value } => r!(to) = value,
            Op::Move { to, from } => r!(to) = r!(from),
            Op::This { to } => r!(to) = context.node.into(),
            Op::Record { to, record } => r!(to) = context.records[record as usize],

            Op::Add { to, a, b } => numeric!(to = r!(a).float() + r!(b).float()),
            Op::Subtract { to, a, b } => numeric!(to = r!(a).float() - r!(b).float()),
            Op::Multiply { to, a, b } => numeric!(to = r!(a).float() * r!(b).float()),
            Op::Divide { to, a, b } => numeric!(to = r!(a).float() / r!(b).float()),
            Op::Remainder { to, a, b } => {
                numeric!(to = number::remainder(r!(a).float(), r!(b).float()))
            }
            Op::AddConstant { to, a, b } => numeric!(to = r!(a).float() + b.float()),
            Op::SubtractConstant { to, a, b } => numeric!(to = r!(a).float() - b.float()),
            Op::MultiplyConstant { to, a, b } => numeric!(to = r!(a).float() * b.float()),
            Op::DivideConstant { to, a, b } => numeric!(to = r!(a).float() / b.float()),
            Op::RemainderConstant { to, a, b } => {
                numeric!(to = number::remainder(r!(a).float(), b.float()))
            }
            Op::Math1 { to, a, function, .. } => {
                r!(to) = function(or_leave!(r!(a).as_float())).into()
            }
            Op::Math2 { to, a, b, function, .. } => {
                r!(to) = function(or_leave!(r!(a).as_float()), or_leave!(r!(b).as_float())).into();
            }

            Op::Math3 { to, first, function, .. } => {
                let number = |offset: Register| r!(first + offset).as_float();
                r!(to) = function(or_leave!(number(0)), or_leave!(number(1)), or_leave!(number(2)))
                    .into();
            }
            Op::Unary { op: UnaryOp::Negate, to, a } => numeric!(to = -r!(a).float()),
            Op::Unary { op: UnaryOp::Plus, to, a } => numeric!(to = r!(a).float()),

            Op::Jump { target } => jump_if!(true, target),
            Op::JumpIf { when, a, target } => jump_if!(heap.is_truthy(r!(a)) == when, target),
            Op::JumpIfNull { when, a, target } => jump_if!((r!(a) == Value::NULL) == when, target),
            Op::Branch { test, a, b, target } => {
                jump_if!(or_leave!(jumps(test, r!(a), r!(b))), target)
            }
            Op::BranchConstant { test, a, b, target } => {
                jump_if!(or_leave!(jumps(test, r!(a), b)), target)
            }
            Op::Loop { steps, target } => {
                heap.fuel.set(or_leave!(
                    Some(heap.fuel.get() - i64::from(steps)).filter(|left| *left >= 0)
                ));
                jump_if!(true, target);
            }
            Op::Next { to, list, target } => {
                let counter = r!(list + 1).float();
                match heap.list(r!(list)).and_then(|items| items.get(counter as u32 as usize)) {
                    Some(&item) => {
                        (r!(list + 1), r!(to)) = (Value::from_float(counter + 1.0), item)
                    }
                    None => jump_if!(true, target),
                }
            }

            Op::GetCell { to, cell } => {
                r!(to) = heap.cells[or_leave!(r!(cell).index(Tag::Cell))].get()
            }
            Op::SetCell { cell, from } => {
                heap.cells[or_leave!(r!(cell).index(Tag::Cell))].set(r!(from))
            }
            Op::GetField { record, to, ref hint, key } => r!(to) = field!(record, key, hint).get(),
            Op::SetField { record, from, ref hint, key } => field!(record, key, hint).set(r!(from)),
            Op::GetMember { to, object, ref hint, key } => {
                r!(to) = match heap.list(r!(object)) {
                    None if let Some(node) = r!(object).as_node() => {
                        or_leave!(host.peek_member(heap, node, key))
                    }
                    None => member!(r!(object), key, hint).get(),
                    Some(items) if key == symbols::LENGTH => items.len().into(),
                    Some(items) => *or_leave!(symbols::axis(key).and_then(|axis| items.get(axis))),
                };
            }
            Op::SetMember { object, from, ref hint, key } => {
                member!(r!(object), key, hint).set(r!(from))
            }
            Op::GetIndex { to, object, key } => {
                r!(to) = *or_leave!(
                    heap.list(r!(object)).and_then(|items| items.get(r!(key).as_index()?))
                );
            }
            Op::GetOwnAxis { channel, axis, to } => {
                r!(to) = or_leave!(host.axis(context.node, channel, axis.into()).ok()).into();
            }
            Op::SetOwnAxis { channel, axis, from } => {
                let value = or_leave!(Some(r!(from).float()).filter(|value| value.is_finite()));
                or_leave!(host.set_axis(context.node, channel, axis.into(), value).ok());
            }
            Op::GetAxis { channel, axis, to, object, .. } => {
                r!(to) = or_leave!(
                    host.axis(or_leave!(r!(object).as_node()), channel, axis.into()).ok()
                )
                .into();
            }
            Op::Load { to, slot } => r!(to) = or_leave!(host.peek(heap, context, slot)),
            _ => break,
        }
    }
    ops.len() - rest.len() - 1
}

/// Gives `None` unless both are numbers or both are interned strings that are tested for equality.
#[inline(always)]
fn jumps(test: Test, a: Value, b: Value) -> Option<bool> {
    let (x, y) = (a.float(), b.float());
    let bit = if x < y {
        Test::LESS
    } else if x > y {
        Test::GREATER
    } else if x == y {
        Test::EQUAL
    } else if test.is_equality() && a.is(Tag::Symbol) && b.is(Tag::Symbol) {
        if a == b { Test::EQUAL } else { Test::LESS }
    } else {
        return None;
    };
    Some(test.jumps & bit != 0)
}
