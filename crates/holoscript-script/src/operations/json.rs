//! Values to and from JSON, or anything else that serde reads.

use std::cell::{Cell, RefCell};
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};
use serde_json::ser::{CompactFormatter, PrettyFormatter};
use serde_json::value::RawValue;

use super::{check_depth, tags};
use crate::heap::{Flavour, check_size};
use crate::limits::MAX_STEPS;
use crate::tree::deeper;
use crate::{Failure, Heap, Host, Result, Value, number};

/// How deep a lenient walk goes, which leaves room around it within the depth that serde_json reads.
const LENIENT_DEPTH: usize = 64;

/// One walk over a value and all that it holds.
struct Walk<'a> {
    heap: &'a Heap,
    host: &'a dyn Host,
    /// Whether to write `"..."` for what is cyclic or too deep, rather than fail.
    is_lenient: bool,
    /// Whether the output is text, in which numbers must read as JavaScript prints them.
    is_text: bool,
    /// Whether what JSON has no form for is written under its [tag](super::tags).
    is_tagged: bool,
    open: RefCell<Vec<Value>>,
    /// The reason behind a serde error, which can carry only a message.
    failure: Cell<Option<Failure>>,
}

struct Visit<'a>(&'a Walk<'a>, Value);

impl<'a> Walk<'a> {
    fn new(heap: &'a Heap, host: &'a dyn Host, is_lenient: bool, is_text: bool) -> Self {
        Self {
            heap,
            host,
            is_lenient,
            is_text,
            is_tagged: false,
            open: RefCell::default(),
            failure: Cell::default(),
        }
    }

    fn check<T, E: ser::Error>(&self, outcome: Result<T>) -> std::result::Result<T, E> {
        outcome.map_err(|failure| {
            self.failure.set(Some(failure));
            E::custom("")
        })
    }

    fn finish<T>(&self, outcome: serde_json::Result<T>) -> Result<T> {
        outcome
            .map_err(|error| self.failure.take().unwrap_or_else(|| Failure::new(error.to_string())))
    }

    fn export(&self, value: Value) -> serde_json::Value {
        let fuel = self.heap.fuel.replace(MAX_STEPS);
        let json = serde_json::to_value(Visit(self, value)).unwrap_or_else(|_| "...".into());
        self.heap.fuel.set(fuel);
        json
    }

    /// Goes inside `value`, or says that it must be left out.
    fn enter(&self, value: Value) -> Result<bool> {
        let mut open = self.open.borrow_mut();
        self.heap.spend(open.len() / 16)?;
        let is_cyclic = open.contains(&value);
        if self.is_lenient && (is_cyclic || open.len() >= LENIENT_DEPTH) {
            return Ok(false);
        }
        if is_cyclic {
            return Err(Failure::new("this value holds itself, which JSON cannot show"));
        }
        check_depth(open.len())?;
        open.push(value);
        Ok(true)
    }

    fn key(&self, key: Value) -> Result<String> {
        let mut text = String::new();
        self.heap.write_text(key, self.host, &mut text).map(|()| text)
    }
}

impl Serialize for Visit<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        use ser::SerializeMap;
        let &Self(walk, value) = self;
        let heap = walk.heap;
        let text = heap.text(value);
        // A tree of JSON takes far more memory than its text.
        let steps = if walk.is_text { 2 } else { 8 };
        walk.check(heap.spend(steps + text.map_or(0, |text| text.len() / 16)))?;
        if let Some(text) = text {
            return out.serialize_str(text);
        }
        if let Some((tag, number)) =
            heap.quantity(value).and_then(tags::of_quantity).filter(|_| walk.is_tagged)
        {
            return out.collect_map([(tag, Visit(walk, number.into()))]);
        }
        if let Some(number) = heap.number(value).filter(|number| number.is_finite()) {
            if number.fract() == 0.0 && number.abs() < 9e15 {
                return out.serialize_i64(number as i64);
            }
            if !walk.is_text {
                return out.serialize_f64(number);
            }
            let mut digits = String::new();
            number::write(number, &mut digits);
            return RawValue::from_string(digits).map_err(ser::Error::custom)?.serialize(out);
        }
        if let Some(node) = value.as_node() {
            return out.serialize_str(&walk.host.name(node));
        }
        let (list, table) = (heap.list(value), heap.table(value));
        if list.is_none() && table.is_none() {
            return value.as_bool().serialize(out);
        }
        if !walk.check(walk.enter(value))? {
            return out.serialize_str("...");
        }
        let written = deeper(|| match table {
            None => out.collect_seq(list.into_iter().flatten().map(|&item| Visit(walk, item))),
            Some(set) if walk.is_tagged && set.flavour == Flavour::Set => out.collect_map([(
                tags::SET,
                Vec::from_iter(set.iter().map(|(item, _)| Visit(walk, item))),
            )]),
            Some(map) if walk.is_tagged && map.flavour == Flavour::Map => {
                let pairs = map.iter().map(|(key, item)| [key, item].map(|part| Visit(walk, part)));
                out.collect_map([(tags::MAP, Vec::from_iter(pairs))])
            }
            Some(set) if set.flavour == Flavour::Set => {
                out.collect_seq(set.iter().map(|(item, _)| Visit(walk, item)))
            }
            Some(table) => {
                walk.check(heap.spend(table.len()))?;
                let mut map = out.serialize_map(None)?;
                for (key, item) in table.iter().filter(|(_, item)| !item.is_function()) {
                    map.serialize_entry(&walk.check(walk.key(key))?, &Visit(walk, item))?;
                }
                map.end()
            }
        });
        walk.open.borrow_mut().pop();
        written
    }
}

/// Output that stops at the size of the longest string.
struct Bounded<'a>(&'a Walk<'a>, Vec<u8>);

impl io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let fits = check_size("string", self.1.len() + bytes.len());
        self.0.check::<_, serde_json::Error>(fits)?;
        self.1.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Heap {
    pub(crate) fn json_text(
        &self,
        value: Value,
        host: &dyn Host,
        indent: &str,
        is_lenient: bool,
    ) -> Result<String> {
        use serde_json::Serializer as Json;
        let walk = Walk::new(self, host, is_lenient, true);
        let (visit, mut out) = (Visit(&walk, value), Bounded(&walk, Vec::new()));
        walk.finish(if indent.is_empty() {
            visit.serialize(&mut Json::with_formatter(&mut out, CompactFormatter))
        } else {
            let formatter = PrettyFormatter::with_indent(indent.as_bytes());
            visit.serialize(&mut Json::with_formatter(&mut out, formatter))
        })?;
        self.spend(out.1.len() / 16)?;
        String::from_utf8(out.1).map_err(|error| Failure::new(error.to_string()))
    }

    /// The value as JSON, at the cost of the running call. A node becomes its name, a `Set` a list,
    /// and whatever holds itself or lies very deep the string `"..."`.
    pub fn to_json(&self, value: Value, host: &dyn Host) -> Result<serde_json::Value> {
        let walk = Walk::new(self, host, true, false);
        walk.finish(serde_json::to_value(Visit(&walk, value)))
    }

    /// [`Heap::to_json`] outside any call. A value that is too large for it becomes `"..."`.
    pub fn export(&self, value: Value, host: &dyn Host) -> serde_json::Value {
        Walk::new(self, host, true, false).export(value)
    }

    /// The same, with each unit, `Set` and `Map` under a [tag](super::tags) for [`Heap::untag`].
    pub fn export_tagged(&self, value: Value, host: &dyn Host) -> serde_json::Value {
        Walk { is_tagged: true, ..Walk::new(self, host, true, false) }.export(value)
    }

    /// Makes the value that `data` describes, such as a `&serde_json::Value`.
    pub fn import<'de>(&mut self, data: impl Deserializer<'de>) -> Result<Value> {
        let mut failure = None;
        let outcome = Builder { heap: self, failure: &mut failure }.deserialize(data);
        outcome
            .map_err(|error| failure.unwrap_or_else(|| Failure::new(format!("bad JSON: {error}"))))
    }
}

struct Builder<'a> {
    heap: &'a mut Heap,
    failure: &'a mut Option<Failure>,
}

impl Builder<'_> {
    fn inner(&mut self) -> Builder<'_> {
        Builder { heap: self.heap, failure: self.failure }
    }

    fn check<T, E: de::Error>(&mut self, outcome: Result<T>) -> std::result::Result<T, E> {
        outcome.map_err(|failure| {
            *self.failure = Some(failure);
            E::custom("")
        })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, data: D) -> std::result::Result<Value, D::Error> {
        deeper(|| data.deserialize_any(self))
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, truth: bool) -> std::result::Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> std::result::Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_u64<E>(self, number: u64) -> std::result::Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Value, E> {
        Ok(self.heap.new_text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(
        mut self,
        mut items: A,
    ) -> std::result::Result<Value, A::Error> {
        let list = self.heap.new_list(Vec::with_capacity(items.size_hint().unwrap_or(0)));
        while let Some(item) = items.next_element_seed(self.inner())? {
            let pushed = self.heap.push(list, item);
            self.check(pushed)?;
        }
        Ok(list)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut data: A) -> std::result::Result<Value, A::Error> {
        let map = self.heap.new_map(data.size_hint().unwrap_or(0));
        while let Some(key) = data.next_key::<String>()? {
            let (key, value) = (self.heap.symbol(&key), data.next_value_seed(self.inner())?);
            let inserted = self.heap.insert(map, key, value);
            self.check(inserted)?;
        }
        Ok(map)
    }
}
