//! The loop over one frame's instructions.

use holoscript_syntax::Span;
use holoscript_syntax::ast::BinaryOp;

use super::Frame;
use crate::bytecode::{Address, Arguments, Function, Op, Register};
use crate::heap::{Closure, symbols};
use crate::operations::Realm;
use crate::run_codes::{ASSERTION_FAILED, UNDEFINED_NAME};
use crate::value::Tag;
use crate::{Failure, Heap, Record, Result, Value, number};

/// Why the loop hands back to the machine.
pub(super) enum Exit {
    Return(Value),
    /// `first` holds the function, or the receiver of the method.
    Call {
        to: Register,
        first: Register,
        arguments: Arguments,
        method: Option<u32>,
    },
    Collect,
}

#[inline(always)]
pub(super) fn execute(
    functions: &[Function],
    frame: &mut Frame,
    registers: &mut [Value],
    mut realm: Realm,
) -> Result<Exit> {
    let function = &functions[frame.function as usize];
    let (ops, context) = (&function.ops[..], &frame.context);
    let mut at = frame.at as usize;

    macro_rules! leave {
        ($outcome:expr) => {{
            frame.at = at as Address;
            return $outcome;
        }};
    }
    macro_rules! attempt {
        ($outcome:expr) => {
            match $outcome {
                Ok(value) => value,
                Err(failure) => leave!(Err(failure)),
            }
        };
    }
    macro_rules! r {
        ($register:expr) => {
            registers[usize::from($register)]
        };
    }
    // Ends an instruction that took its general way, which costs a step and may have allocated.
    macro_rules! slowly {
        ($outcome:expr $(=> $to:ident)?) => {{
            attempt!(realm.heap.spend(1));
            $(r!($to) =)? attempt!($outcome);
            if realm.heap.is_collection_due() {
                leave!(Ok(Exit::Collect));
            }
        }};
    }
    macro_rules! numeric {
        ($to:ident = $fast:expr, $slow:expr) => {{
            let result: f64 = $fast;
            if result.is_nan() {
                std::hint::cold_path();
                slowly!($slow => $to)
            } else {
                r!($to) = Value::from_float(result);
            }
        }};
    }
    macro_rules! arithmetic {
        ($op:ident, $apply:expr, $to:ident, $a:ident, $b:expr) => {{
            let (a, b): (Value, Value) = (r!($a), $b);
            numeric!($to = $apply(a.float(), b.float()), realm.binary(BinaryOp::$op, a, b))
        }};
    }
    macro_rules! branch {
        ($test:ident, $a:expr, $b:expr, $target:ident) => {{
            if attempt!($test.jumps_for(realm.heap, $a, $b)) {
                at = $target as usize;
            }
        }};
    }
    macro_rules! member {
        ($object:expr, $key:ident, $hint:ident) => {
            realm.heap.table($object).and_then(|table| table.member($key, $hint))
        };
    }
    let holder = |record: Record| match record {
        Record::Properties => context.node.into(),
        _ => context.records[record as usize],
    };
    let row = |first: Register, count: usize| usize::from(first)..usize::from(first) + count;

    loop {
        use std::ops::{Add, Div, Mul, Sub};
        let op = &ops[at];
        at += 1;
        match *op {
            Op::Constant { to, value } => r!(to) = value,
            Op::Move { to, from } => r!(to) = r!(from),
            Op::This { to } => r!(to) = context.node.into(),
            Op::Record { to, record } => r!(to) = context.records[record as usize],

            Op::Add { to, a, b } => arithmetic!(Add, f64::add, to, a, r!(b)),
            Op::Subtract { to, a, b } => arithmetic!(Subtract, f64::sub, to, a, r!(b)),
            Op::Multiply { to, a, b } => arithmetic!(Multiply, f64::mul, to, a, r!(b)),
            Op::Divide { to, a, b } => arithmetic!(Divide, f64::div, to, a, r!(b)),
            Op::Remainder { to, a, b } => arithmetic!(Remainder, number::remainder, to, a, r!(b)),
            Op::AddConstant { to, a, b } => arithmetic!(Add, f64::add, to, a, b),
            Op::SubtractConstant { to, a, b } => arithmetic!(Subtract, f64::sub, to, a, b),
            Op::MultiplyConstant { to, a, b } => arithmetic!(Multiply, f64::mul, to, a, b),
            Op::DivideConstant { to, a, b } => arithmetic!(Divide, f64::div, to, a, b),
            Op::RemainderConstant { to, a, b } => {
                arithmetic!(Remainder, number::remainder, to, a, b)
            }
            Op::Binary { op, to, a, b } => slowly!(realm.binary(op, r!(a), r!(b)) => to),
            Op::Unary { op, to, a } => slowly!(realm.heap.unary(op, r!(a)) => to),
            Op::Math1 { circular, to, a, function } => {
                r!(to) = function(attempt!(realm.heap.argument(r!(a), circular.is_some()))).into();
            }
            Op::Math2 { to, a, b, function } => {
                let [x, y] = attempt!(numbers(realm.heap, [r!(a), r!(b)]));
                r!(to) = function(x, y).into();
            }
            Op::Math3 { to, first, function } => {
                let [x, y, z] = attempt!(numbers(realm.heap, [0, 1, 2].map(|n| r!(first + n))));
                r!(to) = function(x, y, z).into();
            }
            Op::Concatenate { to, first, count } => {
                slowly!(realm.concatenate(&registers[row(first, count.into())]) => to);
            }

            Op::Jump { target } => at = target as usize,
            Op::JumpIf { when, a, target } => {
                if realm.heap.is_truthy(r!(a)) == when {
                    at = target as usize;
                }
            }
            Op::JumpIfNull { when, a, target } => {
                if (r!(a) == Value::NULL) == when {
                    at = target as usize;
                }
            }
            Op::Branch { test, a, b, target } => branch!(test, r!(a), r!(b), target),
            Op::BranchConstant { test, a, b, target } => branch!(test, r!(a), b, target),
            Op::Loop { steps, target } => {
                attempt!(realm.heap.spend(steps as usize));
                at = target as usize;
            }
            Op::Sequence { walk, to, source } => slowly!(realm.sequence(r!(source), walk) => to),
            Op::Next { to, list, target } => {
                let counter = r!(list + 1).float();
                match realm.heap.list(r!(list)).and_then(|items| items.get(counter as u32 as usize))
                {
                    Some(&item) => {
                        (r!(list + 1), r!(to)) = (Value::from_float(counter + 1.0), item)
                    }
                    None => at = target as usize,
                }
            }
            Op::Detour { link, target } => (r!(link), at) = (at.into(), target as usize),
            Op::Resume { link } => at = r!(link).float() as usize,

            Op::NewCell { to, from } => slowly!(Ok(realm.heap.new_cell(r!(from))) => to),
            Op::GetCell { to, cell } => {
                r!(to) = r!(cell).index(Tag::Cell).map_or(Value::NULL, |at| realm.heap.cells[at]);
            }
            Op::SetCell { cell, from } => {
                if let Some(index) = r!(cell).index(Tag::Cell) {
                    realm.heap.cells[index] = r!(from);
                }
            }
            Op::NewClosure { to, function } => {
                let captures = functions[function as usize].captures.iter();
                let captures = captures.map(|&cell| r!(cell)).collect();
                let closure = Closure { function, captures, context: *context };
                slowly!(Ok(realm.heap.new_closure(closure)) => to);
            }
            Op::NewList { to, first, count } => {
                let items = registers[row(first, count.into())].to_vec();
                slowly!(Ok(realm.heap.new_list(items)) => to);
            }
            Op::Push { list, from } => slowly!(realm.heap.push(r!(list), r!(from))),
            Op::Extend { list, from } => slowly!(realm.extend(r!(list), r!(from))),
            Op::NewMap { to, capacity } => {
                slowly!(Ok(realm.heap.new_map(capacity.into())) => to)
            }
            Op::Define { map, from, key } => slowly!(realm.heap.insert(r!(map), key, r!(from))),
            Op::Merge { map, from } => slowly!(realm.merge(r!(map), r!(from))),

            Op::GetField { record, to, ref hint, key } => {
                match member!(context.records[record as usize], key, hint) {
                    Some(value) => r!(to) = value.get(),
                    None => slowly!(realm.get(holder(record), key) => to),
                }
            }
            Op::SetField { record, from, ref hint, key } => {
                match member!(context.records[record as usize], key, hint) {
                    Some(value) => value.set(r!(from)),
                    None => slowly!(realm.set(holder(record), key, r!(from))),
                }
            }
            Op::GetMember { to, object, ref hint, key } => match member!(r!(object), key, hint) {
                Some(value) => r!(to) = value.get(),
                None => match realm.heap.list(r!(object)) {
                    Some(items) if key == symbols::LENGTH => r!(to) = items.len().into(),
                    _ => slowly!(realm.get(r!(object), key) => to),
                },
            },
            Op::SetMember { object, from, ref hint, key } => match member!(r!(object), key, hint) {
                Some(value) => value.set(r!(from)),
                None => slowly!(realm.set(r!(object), key, r!(from))),
            },
            Op::GetIndex { to, object, key } => {
                match realm.heap.list(r!(object)).and_then(|items| items.get(whole(r!(key))?)) {
                    Some(&item) => r!(to) = item,
                    None => slowly!(realm.get(r!(object), r!(key)) => to),
                }
            }
            Op::SetIndex { object, key, from } => {
                let list = realm.heap.list_mut(r!(object)).filter(|list| list.source.is_none());
                match list.and_then(|list| list.get_mut(whole(r!(key))?)) {
                    Some(item) => *item = r!(from),
                    None => slowly!(realm.set(r!(object), r!(key), r!(from))),
                }
            }
            Op::Delete { object, key } => slowly!(realm.delete(r!(object), r!(key))),
            Op::GetOwnAxis { channel, axis, to } => {
                r!(to) = attempt!(realm.host.axis(context.node, channel, axis.into())).into();
            }
            Op::SetOwnAxis { channel, axis, from } => {
                attempt!(realm.set_axis(context.node, channel, axis.into(), r!(from)));
            }
            Op::GetAxis { channel, axis, to, object, key } => match r!(object).as_node() {
                Some(node) => r!(to) = attempt!(realm.host.axis(node, channel, axis.into())).into(),
                None => {
                    let vector = attempt!(realm.get(r!(object), key));
                    slowly!(realm.get(vector, symbols::AXES[usize::from(axis)]) => to);
                }
            },
            Op::Load { or_null, to, slot } => {
                slowly!(match realm.host.load(realm.heap, context, slot) {
                    Err(failure) if or_null && failure.is(&UNDEFINED_NAME) => Ok(Value::NULL),
                    outcome => outcome,
                } => to);
            }
            Op::Store { from, slot } => {
                slowly!(realm.host.store(realm.heap, context, slot, r!(from)))
            }

            Op::Call { to, callee, arguments } => {
                leave!(Ok(Exit::Call { to, first: callee, arguments, method: None }));
            }
            Op::Invoke { to, receiver, arguments, method } => {
                leave!(Ok(Exit::Call { to, first: receiver, arguments, method: Some(method) }));
            }
            Op::Return { from } => return Ok(Exit::Return(r!(from))),
            Op::ReturnNull => return Ok(Exit::Return(Value::NULL)),
            Op::Throw { from } => leave!(Err(realm.thrown(r!(from)))),
            Op::Fail { failure } => leave!(Err(function.failures[failure as usize].clone())),
            Op::FailAssertion { first, assertion } => {
                let operands = &function.assertions[assertion as usize];
                let values = &registers[row(first + 1, operands.len())];
                leave!(Err(realm.failed_assertion(r!(first), operands, values)));
            }
        }
    }
}

#[inline(always)]
fn whole(value: Value) -> Option<usize> {
    let index = value.float() as u32;
    (f64::from(index) == value.float()).then_some(index as usize)
}

#[inline(always)]
fn numbers<const N: usize>(heap: &Heap, values: [Value; N]) -> Result<[f64; N]> {
    let mut numbers = values.map(Value::float);
    for (number, value) in numbers.iter_mut().zip(values) {
        if number.is_nan() {
            *number = heap.to_number(value)?;
        }
    }
    Ok(numbers)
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
        let failure = Failure::of(&ASSERTION_FAILED, message);
        evaluated.into_iter().fold(failure, |failure, (_, at, value)| failure.related(at, value))
    }
}
