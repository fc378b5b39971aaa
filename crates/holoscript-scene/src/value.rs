//! The data of a scene: values that remember where they were written.

use std::fmt;
use std::sync::Arc;

use holoscript_syntax::{Quantity, Span};
use serde::ser::{Serialize, Serializer};
use smol_str::SmolStr;

use crate::OrderedMap;
use crate::spelling::spelt;

/// A value and its place. Two are equal if their data is, wherever they were written.
#[derive(Clone, Debug, Default)]
pub struct Value {
    /// What it is.
    pub data: Data,
    /// Where it was written. It is empty for a default.
    pub span: Span,
}

/// The kinds of value.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number, with what its unit measures.
    Number(Quantity),
    /// A string, a bare word or a colour.
    Text(SmolStr),
    /// A list or a tuple.
    List(Arc<[Value]>),
    /// Keys and values.
    Map(Map),
    /// The source of an expression that has no value before the world runs.
    Source(SmolStr),
}

impl Value {
    /// The number, in the base unit of whatever it measures.
    pub fn as_number(&self) -> Option<f64> {
        if let Data::Number(number) = self.data { Some(number.value) } else { None }
    }

    /// The truth value.
    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(truth) = self.data { Some(truth) } else { None }
    }

    /// The text.
    pub fn as_text(&self) -> Option<&SmolStr> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// The elements.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Data::List(list) = &self.data { Some(list) } else { None }
    }

    /// The entries.
    pub fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    /// `a number`, `text` and so on, for messages.
    pub fn noun(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "true or false",
            Data::Number(_) => "a number",
            Data::Text(_) => "text",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
            Data::Source(_) => "an expression that has no value before the world runs",
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, span: Span::default() }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Data::Number(Quantity::bare(number)).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Data::Text(text.into()).into()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Self {
        Data::List(elements.into_iter().collect()).into()
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::default(),
            Json::Bool(truth) => Data::Bool(*truth).into(),
            Json::Number(number) => number.as_f64().unwrap_or_default().into(),
            Json::String(text) => text.as_str().into(),
            Json::Array(list) => list.iter().map(Self::from).collect(),
            Json::Object(map) => {
                Data::Map(map.iter().map(|(key, value)| (key.as_str(), value.into())).collect())
                    .into()
            }
        }
    }
}

/// A number that is written to JSON without `.0` when it is whole.
#[derive(Clone, Copy, Debug)]
pub struct Plain(pub f64);

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.0.fract() == 0.0 && self.0.abs() < 9e15;
        if is_whole {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::Null => serializer.serialize_unit(),
            Data::Bool(truth) => truth.serialize(serializer),
            Data::Number(number) => Plain(number.value).serialize(serializer),
            Data::Text(text) => text.serialize(serializer),
            Data::List(list) => list.serialize(serializer),
            Data::Map(map) => map.serialize(serializer),
            Data::Source(source) => serializer.collect_map([("source", source)]),
        }
    }
}

/// As it could be written in a world.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.data {
            Data::Null => f.write_str("null"),
            Data::Bool(truth) => truth.fmt(f),
            Data::Number(number) => number.value.fmt(f),
            Data::Text(text) => write!(f, "{text:?}"),
            Data::Source(source) => source.fmt(f),
            Data::List(list) => {
                write!(f, "[{}]", list.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Data::Map(map) => {
                let entries: Vec<_> =
                    map.iter().map(|(key, entry)| format!("{key}: {}", entry.value)).collect();
                write!(f, "{{ {} }}", entries.join(", "))
            }
        }
    }
}

/// A value in a map, and the place of its key.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where the key was written.
    pub key_span: Span,
    /// The value.
    pub value: Value,
}

/// Keys as they were written, in order. A copy shares its entries until it is changed, so the
/// instances of a template cost little.
#[derive(Clone, Debug, Default)]
pub struct Map(Option<Arc<OrderedMap<SmolStr, Entry>>>);

impl Map {
    /// An empty map with room for just so many entries.
    pub(crate) fn with_room(entries: usize) -> Self {
        Self(
            (entries > 0).then(|| {
                Arc::new(OrderedMap::with_capacity_and_hasher(entries, Default::default()))
            }),
        )
    }

    /// The entries.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&SmolStr, &Entry)> + Clone {
        self.0.as_deref().map_or(indexmap::map::Slice::new(), OrderedMap::as_slice).iter()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |entries| entries.len())
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entry of a key spelt just so.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.as_ref()?.get(key)
    }

    /// The value of a key spelt just so.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value of a key in any letter case. `key` is in snake case.
    pub fn find(&self, key: &str) -> Option<&Value> {
        self.iter().rev().find(|(written, _)| spelt(written) == key).map(|(_, entry)| &entry.value)
    }

    /// Sets a key, and gives the entry that it had.
    pub fn insert(&mut self, key: SmolStr, entry: Entry) -> Option<Entry> {
        Arc::make_mut(self.0.get_or_insert_default()).insert(key, entry)
    }

    /// Sets a key that has no place in the source.
    pub fn set(&mut self, key: &str, value: Value) {
        let (entries, entry) =
            (Arc::make_mut(self.0.get_or_insert_default()), Entry { key_span: value.span, value });
        match entries.get_mut(key) {
            Some(known) => *known = entry,
            None => _ = entries.insert(key.into(), entry),
        }
    }

    /// Adds the entries of `over` at the end, in place of any with their keys.
    pub fn merge(&mut self, over: &Self) {
        if self.is_empty() {
            self.clone_from(over);
        } else if !over.is_empty() {
            if over.iter().any(|(key, _)| self.entry(key).is_some()) {
                self.retain(|key, _| over.entry(key).is_none());
            }
            over.iter().for_each(|(key, entry)| drop(self.insert(key.clone(), entry.clone())));
        }
    }

    /// Keeps only the entries for which `keep` holds.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&SmolStr, &Entry) -> bool) {
        if let Some(entries) = &mut self.0 {
            Arc::make_mut(entries).retain(|key, entry| keep(key, entry));
        }
        if self.is_empty() {
            self.0 = None;
        }
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.iter()
            .map(|(key, entry)| (key, &entry.value))
            .eq(other.iter().map(|(key, entry)| (key, &entry.value)))
    }
}

impl<'a> FromIterator<(&'a str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (&'a str, Value)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.set(key, value));
        map
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(key, entry)| (key, &entry.value)))
    }
}
