//! A value as a boolean, a number, a vector or a string.

use super::Realm;
use crate::heap::{Flavour, check_size, symbols};
use crate::limits::MAX_DEPTH;
use crate::tree::deeper;
use crate::value::{Kind, Tag};
use crate::{Failure, Heap, Host, Result, Value, number};

/// The characters of a value that a message shows.
const PREVIEW: usize = 200;

impl Heap {
    /// Whether `if (value)` would take its branch.
    #[inline]
    pub fn is_truthy(&self, value: Value) -> bool {
        value.as_bool().unwrap_or_else(|| match self.number(value) {
            Some(number) => number.abs() > 0.0,
            None => value != Value::NULL && value != symbols::EMPTY,
        })
    }

    /// `Number(value)`.
    #[inline]
    pub(crate) fn to_number(&self, value: Value) -> Result<f64> {
        if let Some(number) = self.number(value) {
            return Ok(number);
        }
        if let Some(text) = self.text(value) {
            self.spend(1 + text.len() / 8)?;
            return Ok(number::parse(text));
        }
        Ok(match value.kind() {
            Kind::Tagged(Tag::Null, _) => 0.0,
            Kind::Tagged(Tag::Bool, bit) => bit as f64,
            _ => f64::NAN,
        })
    }

    /// A finite number, which is all that `place` can hold.
    pub fn finite(&self, value: Value, place: &str) -> Result<f64> {
        match self.number(value) {
            Some(number) if number.is_finite() => Ok(number),
            Some(number) => {
                let number = ryu_js::Buffer::new().format(number).to_owned();
                Err(Failure::new(format!("`{place}` cannot be {number}"))
                    .help("look for a division by zero, or arithmetic on what is not a number"))
            }
            None => Err(Failure::new(format!("`{place}` needs a number, not {}", value.noun()))),
        }
    }

    /// The vector that `[x, y, z]` or `{ x, y, z }` gives `place`. What a map leaves out is as in `old`.
    pub fn vector(&self, value: Value, old: [f64; 3], place: &str) -> Result<[f64; 3]> {
        let parts = match self.list(value) {
            Some(&[x, y, z]) => [x, y, z].map(Some),
            _ => symbols::AXES.map(|axis| self.entry(value, axis)),
        };
        if parts == [None; 3] {
            let message = format!("`{place}` needs three numbers");
            return Err(Failure::new(message).help("write `[x, y, z]` or `{ x, y, z }`"));
        }
        let part = |axis: usize| parts[axis].map_or(Ok(old[axis]), |part| self.finite(part, place));
        Ok([part(0)?, part(1)?, part(2)?])
    }

    /// Appends `String(value)`.
    pub(crate) fn write_text(&self, value: Value, host: &dyn Host, out: &mut String) -> Result<()> {
        self.write_within(value, host, &mut Vec::new(), out)
    }

    /// `open` holds the lists and errors that are being written, which write as nothing inside themselves.
    fn write_within(
        &self,
        value: Value,
        host: &dyn Host,
        open: &mut Vec<Value>,
        out: &mut String,
    ) -> Result<()> {
        let before = out.len();
        if let Some(text) = self.text(value) {
            out.push_str(text);
        } else if let Some(number) = self.number(value) {
            number::write(number, out);
        } else if let Some(items) = self.list(value) {
            return self.write_joined(value, items, ",", host, open, out);
        } else if let Some(table) = self.table(value) {
            out.push_str(match table.flavour {
                Flavour::Record | Flavour::Lenient => "[object Object]",
                Flavour::Map => "[object Map]",
                Flavour::Set => "[object Set]",
                Flavour::Error => {
                    let parts = [symbols::NAME, symbols::MESSAGE].map(|key| table.get(key));
                    let parts: Vec<_> = parts
                        .into_iter()
                        .flatten()
                        .filter(|&part| part != symbols::EMPTY)
                        .collect();
                    return self.write_joined(value, &parts, ": ", host, open, out);
                }
            });
        } else if let Some(node) = value.as_node() {
            out.push_str(&host.name(node));
        } else {
            out.push_str(match value.as_bool() {
                Some(true) => "true",
                Some(false) => "false",
                None if value.is_function() => "function",
                None => "null",
            });
        }
        check_size("string", out.len())?;
        self.spend_bytes(out.len() - before)
    }

    pub(crate) fn write_joined(
        &self,
        list: Value,
        items: &[Value],
        separator: &str,
        host: &dyn Host,
        open: &mut Vec<Value>,
        out: &mut String,
    ) -> Result<()> {
        self.spend(1 + open.len() / 16)?;
        if open.contains(&list) {
            return Ok(());
        }
        check_depth(open.len())?;
        open.push(list);
        for (index, &item) in items.iter().enumerate() {
            out.push_str(if index > 0 { separator } else { "" });
            check_size("string", out.len())?;
            self.spend_bytes(separator.len())?;
            if item != Value::NULL {
                deeper(|| self.write_within(item, host, open, out))?;
            }
        }
        open.pop();
        Ok(())
    }

    /// Appends the value as `log` shows it: a string as it is, and a list or a map as JSON.
    pub fn display(&self, value: Value, host: &dyn Host, out: &mut String) -> Result<()> {
        let is_error = self.table(value).is_some_and(|table| table.flavour == Flavour::Error);
        if is_error || !(value.is(Tag::List) || value.is(Tag::Table)) {
            return self.write_text(value, host, out);
        }
        out.push_str(&self.json_text(value, host, "", true)?);
        check_size("string", out.len())
    }

    /// The start of [`Heap::display`], for a message.
    pub(crate) fn preview(&self, value: Value, host: &dyn Host) -> String {
        let mut text = String::new();
        if self.display(value, host, &mut text).is_err() {
            return value.noun().into();
        }
        match text.char_indices().nth(PREVIEW) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }
}

/// Refuses to go inside a value that lies within `depth` others, if that is too many.
pub(crate) fn check_depth(depth: usize) -> Result<()> {
    if depth < MAX_DEPTH {
        return Ok(());
    }
    Err(Failure::limit(format!("this value nests more than {MAX_DEPTH} deep")))
}

impl Realm<'_> {
    /// `String(value)`.
    pub(crate) fn text_value(&mut self, value: Value) -> Result<Value> {
        if value.is_text() { Ok(value) } else { self.concatenate(&[symbols::EMPTY, value]) }
    }

    /// The strings of `parts`, end to end.
    pub(crate) fn concatenate(&mut self, parts: &[Value]) -> Result<Value> {
        let (first, rest) = match parts {
            [first, rest @ ..] if first.is(Tag::Text) => (Some(*first), rest),
            _ => (None, parts),
        };
        let mut text = String::with_capacity(40);
        rest.iter().try_for_each(|&part| self.heap.write_text(part, self.host, &mut text))?;
        match first {
            Some(first) => self.heap.append(first, &text),
            None => self.heap.own_text(text),
        }
    }

    /// The key under which a map keeps `map[value]`.
    pub(crate) fn member_key(&mut self, value: Value) -> Result<Value> {
        let text = self.text_value(value)?;
        self.heap.key(text)
    }
}
