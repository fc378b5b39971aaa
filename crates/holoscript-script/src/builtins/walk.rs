//! The methods of a list that call a function for its elements. That function may change the list.

use super::list::{flatten, position};
use super::{Call, Native};
use crate::{Failure, Result, Value};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forwards,
    Backwards,
}
use Direction::*;

pub(super) fn method(name: &str) -> Option<Native> {
    Some(match name {
        "forEach" => |call| visit(call, Forwards, |_, _, _| Ok(false)).map(|_| Value::NULL),
        "map" => |call| gather(call, |call, out, _, result| call.heap_mut().push(out, result)),
        "filter" => |call| {
            gather(call, |call, out, item, result| match call.heap().is_truthy(result) {
                true => call.heap_mut().push(out, item),
                false => Ok(()),
            })
        },
        "flatMap" => |call| {
            gather(call, |call, out, _, result| {
                let mut items = Vec::new();
                flatten(call.heap(), &[result], 1, 0, &mut items)?;
                items.into_iter().try_for_each(|item| call.heap_mut().push(out, item))
            })
        },
        "find" => |call| Ok(first(call, Forwards, true)?.unwrap_or_default().1),
        "findLast" => |call| Ok(first(call, Backwards, true)?.unwrap_or_default().1),
        "findIndex" => |call| Ok(position(first(call, Forwards, true)?.map(|found| found.0))),
        "findLastIndex" => |call| Ok(position(first(call, Backwards, true)?.map(|found| found.0))),
        "some" => |call| Ok(first(call, Forwards, true)?.is_some().into()),
        "every" => |call| Ok(first(call, Forwards, false)?.is_none().into()),
        "reduce" => |call| reduce(call, Forwards),
        "reduceRight" => |call| reduce(call, Backwards),
        "sort" => |call| {
            let items = sorted(call)?;
            let length = call.items().len();
            let added = items.len().saturating_sub(length);
            call.machine.heap.grow(call.receiver, added, |list| list.splice(0..length, items))?;
            Ok(call.receiver)
        },
        "toSorted" => |call| sorted(call).and_then(|items| call.new_list(items)),
        _ => return None,
    })
}

fn indexes(call: &Call, direction: Direction) -> impl Iterator<Item = usize> + use<> {
    let length = call.items().len();
    (0..length).map(move |step| if direction == Forwards { step } else { length - 1 - step })
}

/// Hands each element and the function's result to `stops`, and gives the one at which that says so.
fn visit(
    call: &mut Call,
    direction: Direction,
    mut stops: impl FnMut(&mut Call, Value, Value) -> Result<bool>,
) -> Result<Option<(usize, Value)>> {
    let (function, held) = (call.function(0)?, call.machine.keep(&[Value::NULL]).start);
    for index in indexes(call, direction) {
        let Some(&item) = call.items().get(index) else { continue };
        call.machine.stack[held] = item;
        let result = call.call_back(function, &[item, index.into(), call.receiver])?;
        if stops(call, item, result)? {
            return Ok(Some((index, item)));
        }
    }
    Ok(None)
}

fn first(call: &mut Call, direction: Direction, truth: bool) -> Result<Option<(usize, Value)>> {
    visit(call, direction, |call, _, result| Ok(call.heap().is_truthy(result) == truth))
}

/// Builds a list: `add` gets it, an element, and the function's result for that element.
fn gather(call: &mut Call, add: fn(&mut Call, Value, Value, Value) -> Result<()>) -> Result<Value> {
    let out = call.new_list(Vec::new())?;
    call.keep(out);
    visit(call, Forwards, |call, item, result| add(call, out, item, result).map(|()| false))?;
    Ok(out)
}

fn reduce(call: &mut Call, direction: Direction) -> Result<Value> {
    let (function, mut total) = (call.function(0)?, call.rest(1).first().copied());
    for index in indexes(call, direction) {
        let Some(&item) = call.items().get(index) else { continue };
        total = Some(match total {
            Some(total) => call.call_back(function, &[total, item, index.into(), call.receiver])?,
            None => item,
        });
    }
    total.ok_or_else(|| Failure::new("an empty list cannot be reduced without a starting value"))
}

/// A stable merge sort, since the library's sorts neither stop at a failure nor accept an order
/// that contradicts itself. Without a function, elements are in the order of their strings.
fn sorted(call: &mut Call) -> Result<Vec<Value>> {
    let function = (call.argument(0) != Value::NULL).then(|| call.function(0)).transpose()?;
    let copy = call.new_list(call.items().to_vec())?;
    call.keep(copy);
    let mut pairs: Vec<_> = call.items().iter().map(|&item| (item, item)).collect();
    for (key, item) in pairs.iter_mut().filter(|_| function.is_none()) {
        *key = call.with(|realm, _| realm.text_value(*item))?;
    }
    let mut is_after = |a: Value, b: Value| match function {
        Some(function) => {
            call.call_back(function, &[a, b]).and_then(|r| Ok(call.heap().to_number(r)? > 0.0))
        }
        None => Ok(call.heap().order(a, b)?.is_some_and(|order| order.is_gt())),
    };
    let (mut merged, mut width) = (Vec::with_capacity(pairs.len()), 1);
    while width < pairs.len() {
        for run in pairs.chunks(2 * width) {
            let (mut left, mut right) = run.split_at(width.min(run.len()));
            while let (Some(a), Some(b)) = (left.first(), right.first()) {
                let side = if is_after(a.0, b.0)? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut pairs, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(pairs.into_iter().map(|(_, item)| item).collect())
}
