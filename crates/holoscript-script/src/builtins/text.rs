//! The methods of a string. Lengths and indexes count code points.

use std::ops::Range;

use super::list::position;
use super::{Call, Native};
use crate::heap::{check_size, symbols};
use crate::{Failure, Result, Value};

pub(super) fn method(name: &str) -> Option<Native> {
    Some(match name {
        "charAt" => {
            |call| Ok(character(call, call.integer(0, 0)? as usize)?.unwrap_or(symbols::EMPTY))
        }
        "at" => |call| Ok(character(call, call.index_at(call.length()?)?)?.unwrap_or_default()),
        "charCodeAt" | "codePointAt" => |call| {
            let found = call.heap().character(call.receiver, call.integer(0, 0)? as usize)?;
            Ok(found.map_or(f64::NAN, |found| u32::from(found).into()).into())
        },
        "indexOf" => |call| find(call).map(position),
        "includes" => |call| Ok(find(call)?.is_some().into()),
        "lastIndexOf" => |call| {
            let (text, wanted, last) =
                (call.scanned()?, call.string(0)?, call.offset(1, i64::MAX)?);
            let found = text[..text.floor_char_boundary(last + wanted.len())].rfind(&wanted);
            Ok(position(found.map(|offset| call.text()[..offset].chars().count())))
        },
        "startsWith" => {
            |call| Ok(call.text()[call.offset(1, 0)?..].starts_with(&call.string(0)?).into())
        }
        "endsWith" => {
            |call| Ok(call.text()[..call.offset(1, i64::MAX)?].ends_with(&call.string(0)?).into())
        }
        "slice" => |call| part(call, call.range(0, call.length()?)?),
        "substring" => |call| {
            let (start, end) = (call.count(0, 0)?, call.count(1, i64::MAX)?);
            part(call, start.min(end)..start.max(end))
        },
        "substr" => |call| {
            let start = call.place(0, 0, call.length()?)?;
            part(call, start..start + call.count(1, i64::MAX)?)
        },
        "toUpperCase" => |call| rewrite(call, str::to_uppercase),
        "toLowerCase" => |call| rewrite(call, str::to_lowercase),
        "trim" => |call| rewrite(call, |text| text.trim().into()),
        "trimStart" => |call| rewrite(call, |text| text.trim_start().into()),
        "trimEnd" => |call| rewrite(call, |text| text.trim_end().into()),
        "repeat" => |call| {
            let Ok(times) = usize::try_from(call.integer(0, 0)?) else {
                return Err(Failure::new("a string cannot be repeated a negative number of times"));
            };
            check_size("string", call.text().len().saturating_mul(times))?;
            let text = call.text().repeat(times);
            call.heap_mut().own_text(text)
        },
        "padStart" => |call| pad(call, |text, padding| [padding, text].concat()),
        "padEnd" => |call| pad(call, |text, padding| [text, padding].concat()),
        "concat" => |call| {
            let parts = [&[call.receiver], call.rest(0)].concat();
            call.with(|realm, _| realm.concatenate(&parts))
        },
        "split" => split,
        "replace" => |call| replace(call, 1),
        "replaceAll" => |call| replace(call, usize::MAX),
        "localeCompare" => |call| {
            let (text, other) = (call.scanned()?, call.string(0)?);
            let order =
                text.to_lowercase().cmp(&other.to_lowercase()).then_with(|| (*other).cmp(text));
            Ok(f64::from(order as i8).into())
        },
        _ => return None,
    })
}

impl Call<'_> {
    fn text(&self) -> &str {
        self.heap().text(self.receiver).unwrap_or_default()
    }

    /// The receiver's text, after paying to go through all of it.
    fn scanned(&self) -> Result<&str> {
        let per_step = if self.heap().is_ascii(self.receiver) { 32 } else { 4 };
        self.heap().spend(self.text().len() / per_step).map(|()| self.text())
    }

    fn length(&self) -> Result<usize> {
        self.heap().characters(self.receiver)
    }

    /// The byte of the receiver at which the character that an argument numbers starts.
    fn offset(&self, argument: usize, default: i64) -> Result<usize> {
        self.heap().offset(self.receiver, self.count(argument, default)?)
    }
}

fn character(call: &mut Call, index: usize) -> Result<Option<Value>> {
    let found = call.heap().character(call.receiver, index)?;
    Ok(found.map(|found| call.heap_mut().new_character(found)))
}

fn find(call: &Call) -> Result<Option<usize>> {
    let (text, start) = (call.text(), call.offset(1, 0)?);
    let found = text[start..].find(&call.string(0)?);
    call.heap().spend(found.unwrap_or(text.len() - start) / 32)?;
    Ok(found.map(|distance| match call.heap().is_ascii(call.receiver) {
        true => start + distance,
        false => text[..start + distance].chars().count(),
    }))
}

fn part(call: &mut Call, characters: Range<usize>) -> Result<Value> {
    let [start, end] =
        [characters.start, characters.end].map(|at| call.heap().offset(call.receiver, at));
    let text = call.text()[start?..end?].to_owned();
    call.heap_mut().own_text(text)
}

fn rewrite(call: &mut Call, change: fn(&str) -> String) -> Result<Value> {
    let text = change(call.scanned()?);
    call.heap_mut().own_text(text)
}

fn pad(call: &mut Call, join: fn(&str, &str) -> String) -> Result<Value> {
    let missing = call.count(0, 0)?.saturating_sub(call.length()?);
    let filler = if call.argument(1) == Value::NULL { " ".into() } else { call.string(1)? };
    check_size("string", missing)?;
    call.heap().spend(missing / 16)?;
    let text = join(call.text(), &filler.chars().cycle().take(missing).collect::<String>());
    call.heap_mut().own_text(text)
}

fn split(call: &mut Call) -> Result<Value> {
    if call.argument(0) == Value::NULL {
        return call.new_list(vec![call.receiver]);
    }
    let (separator, limit) = (call.string(0)?, call.count(1, i64::MAX)?);
    let (text, mut parts) = (call.scanned()?.to_owned(), Vec::new());
    // Rust finds the empty string at both ends too.
    for part in
        text.split(&separator).filter(|part| !separator.is_empty() || !part.is_empty()).take(limit)
    {
        call.heap().spend(2)?;
        parts.push(call.heap_mut().new_text(part));
    }
    call.new_list(parts)
}

fn replace(call: &mut Call, limit: usize) -> Result<Value> {
    let (text, pattern, replacement) =
        (call.scanned()?.to_owned(), call.string(0)?, call.argument(1));
    let (mut out, mut done) = (String::new(), 0);
    for (offset, found) in text.match_indices(&pattern).take(limit) {
        out += &text[std::mem::replace(&mut done, offset + found.len())..offset];
        let value = match replacement.is_function() {
            true => call.call_back(replacement, &[call.argument(0)])?,
            false => replacement,
        };
        call.heap().write_text(value, call.host, &mut out)?;
    }
    call.heap_mut().own_text(out + &text[done..])
}

pub(super) fn from_codes(call: &mut Call) -> Result<Value> {
    let character = |index| {
        let code = call.number(index)? as u32;
        Ok(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    };
    let text = (0..call.arguments.len()).map(character).collect::<Result<String>>()?;
    call.heap_mut().own_text(text)
}
