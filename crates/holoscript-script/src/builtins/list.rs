//! Making lists, and the methods of a list that call no function.

use super::{Call, Native};
use crate::heap::{check_length, symbols};
use crate::operations::{Part, check_depth};
use crate::tree::deeper;
use crate::{Failure, Heap, Result, Value};

pub(super) fn method(name: &str) -> Option<Native> {
    Some(match name {
        "push" => |call| {
            for index in 0..call.arguments.len() {
                let (list, item) = (call.receiver, call.argument(index));
                call.heap_mut().push(list, item)?;
            }
            Ok(call.items().len().into())
        },
        "pop" => |call| call.change(|list| list.pop().unwrap_or_default()),
        "shift" => |call| call.change(|list| list.shift().unwrap_or_default()),
        "unshift" => |call| replace(call, 0, 0, 0).map(|_| call.items().len().into()),
        "splice" => |call| {
            let length = call.items().len();
            let start =
                call.place(0, if call.arguments.is_empty() { length } else { 0 }, length)?;
            let removed = replace(call, start, call.count(1, i64::MAX)?.min(length - start), 2)?;
            call.new_list(removed)
        },
        "slice" => |call| call.new_list(call.items()[call.range(0, call.items().len())?].to_vec()),
        "concat" => |call| {
            let mut items = Vec::new();
            flatten(call.heap(), &[call.receiver], 1, 0, &mut items)?;
            flatten(call.heap(), call.rest(0), 1, 0, &mut items)?;
            call.new_list(items)
        },
        "flat" => |call| {
            let mut items = Vec::new();
            flatten(call.heap(), call.items(), call.count(0, 1)?, 0, &mut items)?;
            call.new_list(items)
        },
        "join" => |call| {
            let separator =
                if call.argument(0) == Value::NULL { ",".into() } else { call.string(0)? };
            let (list, mut text) = (call.receiver, String::new());
            let open = &mut Vec::new();
            call.heap().write_joined(list, call.items(), &separator, call.host, open, &mut text)?;
            call.heap_mut().own_text(text)
        },
        "reverse" => |call| {
            call.heap().spend_bytes(size_of_val(call.items()))?;
            call.change(|list| list.reverse()).map(|()| call.receiver)
        },
        "toReversed" => |call| call.new_list(call.items().iter().rev().copied().collect()),
        "fill" => |call| {
            let (range, value) = (call.range(1, call.items().len())?, call.argument(0));
            call.heap().spend(range.len() / 8)?;
            call.change(|list| list[range].fill(value)).map(|()| call.receiver)
        },
        "at" => |call| {
            Ok(call.items().get(call.index_at(call.items().len())?).copied().unwrap_or_default())
        },
        "indexOf" => |call| search(call, from_argument(call)?).map(position),
        "lastIndexOf" => |call| {
            let (length, last) = (call.items().len() as i64, call.integer(1, i64::MAX)?);
            let end = if last < 0 { length + last + 1 } else { last.saturating_add(1) };
            search(call, (0..end.clamp(0, length) as usize).rev()).map(position)
        },
        "includes" => |call| {
            let is_nan = call.argument(0) == f64::NAN.into();
            let found = search(call, from_argument(call)?)?.is_some();
            Ok((found || (is_nan && call.items().contains(&call.argument(0)))).into())
        },
        "keys" => |call| indexed(call, Part::Keys),
        "values" => |call| indexed(call, Part::Values),
        "entries" => |call| indexed(call, Part::Entries),
        _ => return None,
    })
}

impl Call<'_> {
    /// The elements of the receiver.
    pub(super) fn items(&self) -> &[Value] {
        self.heap().list(self.receiver).unwrap_or_default()
    }

    pub(super) fn change<T: Default>(
        &mut self,
        change: impl FnOnce(&mut crate::heap::List) -> T,
    ) -> Result<T> {
        self.machine.heap.grow(self.receiver, 0, change)
    }
}

/// An index, or -1.
pub(super) fn position(found: Option<usize>) -> Value {
    found.map_or((-1.0).into(), Value::from)
}

fn from_argument(call: &Call) -> Result<std::ops::Range<usize>> {
    let length = call.items().len();
    Ok(call.place(1, 0, length)?..length)
}

fn search(call: &Call, indexes: impl Iterator<Item = usize>) -> Result<Option<usize>> {
    let (heap, items, wanted) = (call.heap(), call.items(), call.argument(0));
    for index in indexes {
        heap.spend(usize::from(index % 8 == 0))?;
        if heap.is_same(items[index], wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Puts the arguments from `first` on in the place of `count` elements, which it gives.
fn replace(call: &mut Call, start: usize, count: usize, first: usize) -> Result<Vec<Value>> {
    let items = call.rest(first).to_vec();
    call.heap().spend_bytes(size_of_val(&call.items()[start..]) / 4)?;
    let added = items.len().saturating_sub(count);
    call.machine.heap.grow(call.receiver, added, |list| list.splice(start..start + count, items))
}

pub(super) fn flatten(
    heap: &Heap,
    items: &[Value],
    levels: usize,
    depth: usize,
    out: &mut Vec<Value>,
) -> Result<()> {
    check_depth(depth)?;
    heap.spend_bytes(size_of_val(items))?;
    for &item in items {
        match heap.list(item).filter(|_| levels > 0) {
            Some(inner) => deeper(|| flatten(heap, inner, levels - 1, depth + 1, out))?,
            None => out.push(item),
        }
        check_length(out.len())?;
    }
    Ok(())
}

fn indexed(call: &mut Call, part: Part) -> Result<Value> {
    let items = call.items().to_vec();
    call.heap().spend(if part == Part::Entries { items.len() * 2 } else { 0 })?;
    let chosen = items.into_iter().enumerate();
    let chosen =
        chosen.map(|(index, item)| part.choose(call.heap_mut(), index.into(), item)).collect();
    call.new_list(chosen)
}

fn nulls(call: &Call, length: f64) -> Result<Vec<Value>> {
    if length < 0.0 || length.fract() != 0.0 {
        return Err(Failure::new("the length of a list is a whole number, 0 or more"));
    }
    check_length(length as usize)?;
    call.heap().spend(length as usize / 16)?;
    Ok(vec![Value::NULL; length as usize])
}

/// `Array(length)`, or `Array(a, b)`.
pub(super) fn construct(call: &mut Call) -> Result<Value> {
    let items = match call.rest(0) {
        &[only] if let Some(length) = call.heap().number(only) => nulls(call, length)?,
        items => items.to_vec(),
    };
    call.new_list(items)
}

pub(super) fn from(call: &mut Call) -> Result<Value> {
    let source = call.argument(0);
    let items = match call.heap().entry(source, symbols::LENGTH) {
        Some(length) => nulls(call, call.heap().to_number(length)?.floor().max(0.0))?,
        None => call.with(|realm, _| realm.elements(source))?,
    };
    let list = call.new_list(items)?;
    call.receiver = call.keep(list);
    if call.argument(1) != Value::NULL {
        for index in 0..call.items().len() {
            let item = call.call_back(call.function(1)?, &[call.items()[index], index.into()])?;
            call.change(|list| list[index] = item)?;
        }
    }
    Ok(list)
}
