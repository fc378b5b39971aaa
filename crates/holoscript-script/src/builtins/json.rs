//! `JSON.parse` and `JSON.stringify`.

use super::Call;
use crate::{Failure, Result, Value};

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
