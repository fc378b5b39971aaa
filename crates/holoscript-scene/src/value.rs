//! The data of a scene: values that remember where they were written.

use std::fmt;
use std::sync::Arc;

use holoscript_syntax::{Quantity, Span};
use serde::ser::{Serialize, Serializer};
use smol_str::SmolStr;

use crate::Map;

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
