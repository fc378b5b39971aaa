//! The general way of each instruction, for all that the [quick](super::quick) loop leaves undone.

use holoscript_syntax::Span;
use holoscript_syntax::ast::{BinaryOp, UnaryOp};

use super::{Frame, Registers};
use crate::bytecode::{Address, Op, Program, Register};
use crate::heap::{Closure, symbols};
use crate::operations::Realm;
use crate::run_codes::ASSERTION_FAILED;
use crate::value::Tag;
use crate::{Failure, Record, Result, Value};

/// Does one instruction in its general way, which costs a step.
#[inline(never)]
pub(super) fn step(
    program: &Program,
    frame: &mut Frame,
    op: &Op,
    registers: &mut Registers,
    realm: &mut Realm,
) -> Result<()> {
    use BinaryOp::*;
    macro_rules! r {
        ($register:expr) => {
            registers[usize::from($register)]
        };
    }
    let (function, context) = (&program[frame.function], &frame.context);
    let holder = |record: Record| match record {
        Record::Properties => context.node.into(),
        _ => context.records[record as usize],
    };
    let row = |first: Register, count: usize| usize::from(first)..usize::from(first) + count;
    realm.heap.spend(1)?;
    match *op {
        Op::Add { to, a, b } => r!(to) = realm.binary(Add, r!(a), r!(b))?,
        Op::Subtract { to, a, b } => r!(to) = realm.binary(Subtract, r!(a), r!(b))?,
        Op::Multiply { to, a, b } => r!(to) = realm.binary(Multiply, r!(a), r!(b))?,
        Op::Divide { to, a, b } => r!(to) = realm.binary(Divide, r!(a), r!(b))?,
        Op::Remainder { to, a, b } => r!(to) = realm.binary(Remainder, r!(a), r!(b))?,
        Op::AddConstant { to, a, b } => r!(to) = realm.binary(Add, r!(a), b)?,
        Op::SubtractConstant { to, a, b } => r!(to) = realm.binary(Subtract, r!(a), b)?,
        Op::MultiplyConstant { to, a, b } => r!(to) = realm.binary(Multiply, r!(a), b)?,
        Op::DivideConstant { to, a, b } => r!(to) = realm.binary(Divide, r!(a), b)?,
        Op::RemainderConstant { to, a, b } => r!(to) = realm.binary(Remainder, r!(a), b)?,
        Op::Binary { op, to, a, b } => r!(to) = realm.binary(op, r!(a), r!(b))?,
        Op::Unary { op: UnaryOp::Negate, to, a } if realm.heap.list(r!(a)).is_some() => {
            r!(to) = realm.binary(Multiply, r!(a), (-1.0).into())?
        }
        Op::Unary { op, to, a } => r!(to) = realm.heap.unary(op, r!(a))?,
        Op::Math1 { circular, measured, to, a, function } => {
            let number = function(realm.heap.argument(r!(a), circular.is_some())?);
            r!(to) = realm.heap.like(number, &[r!(a)], measured);
        }
        Op::Math2 { measured, to, a, b, function } => {
            let number = function(realm.heap.to_number(r!(a))?, realm.heap.to_number(r!(b))?);
            r!(to) = realm.heap.like(number, &[r!(a), r!(b)], measured);
        }
        Op::Math3 { measured, to, first, function } => {
            let operands = [0, 1, 2].map(|offset| r!(first + offset));
            r!(to) = realm.heap.ternary(function, operands, measured)?;
        }
        Op::Concatenate { to, first, count } => {
            r!(to) = realm.concatenate(&registers[row(first, count.into())])?
        }

        Op::Branch { test, a, b, target } if test.jumps_for(realm.heap, r!(a), r!(b))? => {
            frame.at = target
        }
        Op::BranchConstant { test, a, b, target } if test.jumps_for(realm.heap, r!(a), b)? => {
            frame.at = target
        }
        Op::Loop { steps, target } => {
            realm.heap.spend(steps as usize)?;
            frame.at = target;
        }
        Op::Sequence { walk, to, source } => r!(to) = realm.sequence(r!(source), walk)?,
        Op::Detour { link, target } => (r!(link), frame.at) = (f64::from(frame.at).into(), target),
        Op::Resume { link } => frame.at = r!(link).float() as Address,

        Op::NewCell { to, from } => r!(to) = realm.heap.new_cell(r!(from)),
        Op::NewClosure { to, function } => {
            let captures = program[function].captures.iter().map(|&cell| r!(cell)).collect();
            r!(to) = realm.heap.new_closure(Closure { function, captures, context: *context });
        }
        Op::NewList { to, first, count } => {
            r!(to) = realm.heap.new_list(registers[row(first, count.into())].to_vec())
        }
        Op::Push { list, from } => realm.heap.push(r!(list), r!(from))?,
        Op::Extend { list, from } => realm.extend(r!(list), r!(from))?,
        Op::NewMap { to, capacity } => r!(to) = realm.heap.new_map(capacity.into()),
        Op::Define { map, from, key } => realm.heap.insert(r!(map), key, r!(from))?,
        Op::Merge { map, from } => realm.merge(r!(map), r!(from))?,

        Op::GetField { record, to, key, .. } => r!(to) = realm.get(holder(record), key)?,
        Op::SetField { record, from, key, .. } => realm.set(holder(record), key, r!(from))?,
        Op::GetMember { to, object, key, .. } => r!(to) = realm.get(r!(object), key)?,
        Op::SetMember { object, from, key, .. } => realm.set(r!(object), key, r!(from))?,
        Op::GetIndex { to, object, key } => r!(to) = realm.get(r!(object), r!(key))?,
        Op::SetIndex { object, key, from } => {
            let list = realm.heap.list_mut(r!(object)).filter(|list| list.source.is_none());
            match list.and_then(|list| list.get_mut(r!(key).as_index()?)) {
                Some(item) => *item = r!(from),
                None => realm.set(r!(object), r!(key), r!(from))?,
            }
        }
        Op::Delete { object, key } => realm.delete(r!(object), r!(key))?,
        Op::GetOwnAxis { channel, axis, to } => {
            r!(to) = realm.host.axis(context.node, channel, axis.into())?.into()
        }
        Op::SetOwnAxis { channel, axis, from } => {
            realm.set_axis(context.node, channel, axis.into(), r!(from))?
        }
        Op::GetAxis { axis, to, object, key, .. } => {
            let vector = realm.get(r!(object), key)?;
            r!(to) = realm.get(vector, symbols::AXES[usize::from(axis)])?;
        }
        Op::Load { to, slot } => r!(to) = realm.host.load(realm.heap, context, slot)?,
        Op::Store { from, slot } => realm.host.store(realm.heap, context, slot, r!(from))?,

        Op::Throw { from } => return Err(realm.thrown(r!(from))),
        Op::Fail { failure } => return Err(function.failures[failure as usize].clone()),
        Op::FailAssertion { first, assertion } => {
            let operands = &function.assertions[assertion as usize];
            return Err(realm.failed_assertion(
                r!(first),
                operands,
                &registers[row(first + 1, operands.len())],
            ));
        }
        // A branch that is not taken. The quick loop does the whole of each other instruction.
        _ => {}
    }
    Ok(())
}

impl Realm<'_> {
    #[cold]
    fn thrown(&mut self, value: Value) -> Failure {
        let waiting = value.index(Tag::Failure).and_then(|index| self.heap.failures[index].take());
        waiting.unwrap_or_else(|| {
            Failure::throwing(value, format!("uncaught {}", self.heap.preview(value, self.host)))
        })
    }

    #[cold]
    pub(crate) fn failed_assertion(
        &self,
        message: Value,
        operands: &[(String, Span)],
        values: &[Value],
    ) -> Failure {
        let show = |value: Value| match self.heap.preview(value, self.host) {
            text if value.is_text() => format!("{text:?}"),
            text => text,
        };
        let evaluated = operands.iter().zip(values).filter(|(_, value)| **value != Value::GAP);
        let evaluated: Vec<_> =
            evaluated.map(|((text, at), &value)| (text, *at, show(value))).collect();
        let mut facts = Vec::new();
        facts.extend((message != Value::NULL).then(|| self.heap.preview(message, self.host)));
        facts.extend(evaluated.iter().map(|(text, _, value)| format!("`{text}` is {value}")));
        facts.dedup();
        let clock = (self.host.seconds() * 1000.0).round() / 1000.0;
        let colon = if facts.is_empty() { "" } else { ": " };
        let message = format!("assertion failed at clock {clock}s{colon}{}", facts.join("; "));
        let mut failure = Failure::of(&ASSERTION_FAILED, message);
        if matches!(&evaluated[..], [a, b] if a.2 == b.2 && a.2.starts_with(['[', '{'])) {
            failure = failure.help("a list or a map equals only itself: compare its parts");
        }
        evaluated.into_iter().fold(failure, |failure, (_, at, value)| failure.related(at, value))
    }
}
