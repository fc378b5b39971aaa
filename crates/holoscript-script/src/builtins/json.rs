//! `JSON.parse`, `JSON.stringify` and `structuredClone`.

use foldhash::HashMap;

use super::Call;
use crate::{Failure, Heap, Result, Value};

pub(super) fn parse(call: &mut Call) -> Result<Value> {
    let text = call.string(0)?;
    call.heap().spend(text.len() / 2)?;
    let mut reader = serde_json::Deserializer::from_str(&text);
    let value = call.heap_mut().import(&mut reader)?;
    reader.end().map_err(|error| Failure::new(format!("bad JSON: {error}")))?;
    Ok(value)
}

pub(super) fn stringify(call: &mut Call) -> Result<Value> {
    if call.argument(1) != Value::NULL {
        return Err(Failure::new("`JSON.stringify` takes no replacer").help("pass null for it"));
    }
    let indent = match call.heap().text(call.argument(2)) {
        Some(text) => text.chars().take(10).collect(),
        None => " ".repeat(call.count(2, 0)?.min(10)),
    };
    let text = call.heap().json_text(call.argument(0), call.host, &indent, false)?;
    call.heap_mut().own_text(text)
}

/// The copies that have been made, and those of them that are still empty.
#[derive(Default)]
struct Copies {
    made: HashMap<Value, Value>,
    unfilled: Vec<(Value, Value)>,
}

impl Copies {
    fn of(&mut self, heap: &mut Heap, value: Value) -> Result<Value> {
        heap.spend(1)?;
        let copy = match (heap.list(value), heap.table(value)) {
            (None, None) => return Ok(value),
            _ if let Some(&copy) = self.made.get(&value) => return Ok(copy),
            (_, Some(table)) => heap.new_table(table.flavour, 0),
            _ => heap.new_list(Vec::new()),
        };
        self.made.insert(value, copy);
        self.unfilled.push((value, copy));
        Ok(copy)
    }
}

pub(super) fn deep_copy(call: &mut Call) -> Result<Value> {
    let (value, heap, mut copies) = (call.argument(0), call.heap_mut(), Copies::default());
    let whole = copies.of(heap, value)?;
    while let Some((original, copy)) = copies.unfilled.pop() {
        for item in heap.list(original).unwrap_or_default().to_vec() {
            let item = copies.of(heap, item)?;
            heap.push(copy, item)?;
        }
        let entries: Vec<_> =
            heap.table(original).into_iter().flat_map(|table| table.iter()).collect();
        for (key, item) in entries {
            let (key, item) = (copies.of(heap, key)?, copies.of(heap, item)?);
            heap.insert(copy, key, item)?;
        }
    }
    Ok(whole)
}
