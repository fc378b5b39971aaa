//! `Object`, `Map`, `Set` and `Error`.

use super::{Call, Native};
use crate::heap::{Flavour, Table, symbols};
use crate::operations::Part;
use crate::{Failure, Result, Value};

/// The methods of a `Map` and a `Set`. A `Set` keeps each element as both key and value.
pub(super) fn method(name: &str) -> Option<Native> {
    Some(match name {
        "get" => |call| keyed(call, |table, key| table.get(key).unwrap_or_default()),
        "has" => has,
        "delete" => |call| keyed(call, |table, key| table.remove(key).into()),
        "set" => |call| put(call, call.receiver, call.argument(0), call.argument(1)),
        "add" => |call| put(call, call.receiver, call.argument(0), call.argument(0)),
        "clear" => |call| {
            keyed(call, |table, _| {
                *table = Table::new(table.flavour, 0);
                Value::NULL
            })
        },
        "keys" => |call| listing(call, call.receiver, Part::Keys),
        "values" => |call| listing(call, call.receiver, Part::Values),
        "entries" => |call| listing(call, call.receiver, Part::Entries),
        "forEach" => |call| {
            let (function, table) = (call.function(0)?, call.receiver);
            let keys = call.with(|realm, _| realm.listing(table, Part::Keys))?;
            call.machine.keep(&keys);
            for key in keys {
                if let Some(value) = call.heap().table(table).and_then(|table| table.get(key)) {
                    call.call_back(function, &[value, key, table])?;
                }
            }
            Ok(Value::NULL)
        },
        _ => return None,
    })
}

fn keyed(call: &mut Call, operation: fn(&mut Table, Value) -> Value) -> Result<Value> {
    let (table, key) = (call.receiver, call.argument(0));
    let key = call.heap_mut().key(key)?;
    Ok(call.heap_mut().table_mut(table).map_or(Value::NULL, |table| operation(table, key)))
}

pub(super) fn has(call: &mut Call) -> Result<Value> {
    let key = call.argument(0);
    call.with(|realm, table| realm.has(table, key)).map(Value::from)
}

fn put(call: &mut Call, table: Value, key: Value, value: Value) -> Result<Value> {
    let key = call.heap_mut().key(key)?;
    call.heap_mut().insert(table, key, value).map(|()| table)
}

pub(super) fn listing(call: &mut Call, source: Value, part: Part) -> Result<Value> {
    if source == Value::NULL {
        return Err(Failure::new("null has no keys"));
    }
    let items = call.with(|realm, _| realm.listing(source, part))?;
    call.new_list(items)
}

/// A `Set` of the argument's elements, or else a table of its pairs.
pub(super) fn construct(call: &mut Call, flavour: Flavour) -> Result<Value> {
    let (table, source) = (call.heap_mut().new_table(flavour, 0), call.argument(0));
    if source == Value::NULL {
        return Ok(table);
    }
    for item in call.with(|realm, _| realm.elements(source))? {
        call.heap().spend(2)?;
        let (mut key, value) = match call.heap().list(item) {
            _ if flavour == Flavour::Set => (item, item),
            Some([key, rest @ ..]) => (*key, rest.first().copied().unwrap_or_default()),
            _ => return Err(Failure::new(format!("{} is not a `[key, value]` pair", item.noun()))),
        };
        if flavour.is_record() {
            key = call.with(|realm, _| realm.member_key(key))?;
        }
        put(call, table, key, value)?;
    }
    Ok(table)
}

pub(super) fn assign(call: &mut Call) -> Result<Value> {
    let (target, sources) = (call.argument(0), call.rest(1).to_vec());
    call.with(|realm, _| sources.into_iter().try_for_each(|source| realm.merge(target, source)))?;
    Ok(target)
}

pub(super) fn error(call: &mut Call, name: &str) -> Result<Value> {
    let message =
        if call.argument(0) == Value::NULL { symbols::EMPTY } else { call.text_value(0)? };
    call.heap_mut().new_error(name, message)
}
