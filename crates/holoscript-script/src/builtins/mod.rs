//! The functions and methods that the language itself provides.

mod call;
mod json;
mod list;
mod map;
mod numeric;
mod table;
mod text;
mod walk;

use std::sync::LazyLock;

use foldhash::HashSet;

pub(crate) use self::call::Call;
pub use self::table::BUILTINS;
use crate::heap::Flavour;
use crate::number::Circular;
use crate::value::Tag;
use crate::{Heap, Result, Value};

/// A function or a constant that all code can use.
#[derive(Debug)]
pub struct Builtin {
    /// `Math.sin` or `clamp`.
    pub name: &'static str,
    /// `clamp(x, low, high)`, or just the name of a constant.
    pub signature: &'static str,
    /// What it gives, in a sentence.
    pub doc: &'static str,
    pub(crate) body: Body,
}

pub(crate) type Native = fn(&mut Call) -> Result<Value>;

/// A function of numbers alone is compiled to one instruction.
#[derive(Debug)]
pub(crate) enum Body {
    Constant(f64),
    Unary(fn(f64) -> f64),
    /// Takes radians.
    OfAngle(Circular),
    Binary(fn(f64, f64) -> f64),
    Ternary(fn(f64, f64, f64) -> f64),
    /// Takes any number of arguments, and gives the first field for none.
    Fold(f64, fn(f64, f64) -> f64),
    Native(Native),
}

impl Builtin {
    /// How many of its first arguments lend their unit to its result.
    pub(crate) fn measured(&self) -> u8 {
        match self.name.trim_start_matches("Math.") {
            "abs" | "ceil" | "floor" | "round" | "trunc" | "min" | "max" | "clamp" => u8::MAX,
            "lerp" => 2,
            _ => 0,
        }
    }

    pub(crate) fn run(&self, call: &mut Call) -> Result<Value> {
        let number = match self.body {
            Body::Constant(number) => number,
            Body::Unary(function) => function(call.number(0)?),
            Body::OfAngle(kind) => kind.function()(call.heap().argument(call.argument(0), true)?),
            Body::Binary(function) => function(call.number(0)?, call.number(1)?),
            Body::Ternary(function) => {
                let operands = [0, 1, 2].map(|index| call.argument(index));
                return call.heap_mut().ternary(function, operands, self.measured());
            }
            Body::Fold(start, function) => (0..call.arguments.len())
                .try_fold(start, |total, index| Ok(function(total, call.number(index)?)))?,
            Body::Native(function) => return function(call),
        };
        Ok(call.heap().like(number, call.rest(0), self.measured()))
    }
}

/// What one method name means for each kind of value, which is looked up when code is compiled.
#[derive(Clone, Copy)]
pub(crate) struct Methods {
    list: Option<Native>,
    text: Option<Native>,
    number: Option<Native>,
    /// Of a `Map` or a `Set`.
    collection: Option<Native>,
    any: Option<Native>,
}

impl Methods {
    pub(crate) fn named(name: &str) -> Self {
        let any: Option<Native> = match name {
            "toString" => Some(|call| call.with(|realm, receiver| realm.text_value(receiver))),
            "hasOwnProperty" => Some(map::has),
            _ => None,
        };
        let list = list::method(name).or_else(|| walk::method(name));
        let (text, number) = (text::method(name), numeric::method(name));
        Self { list, text, number, collection: map::method(name), any }
    }

    #[inline]
    pub(crate) fn of(&self, heap: &Heap, receiver: Value) -> Option<Native> {
        let own = match heap.table(receiver).map(|table| table.flavour) {
            Some(Flavour::Map | Flavour::Set) => self.collection,
            _ if receiver.is(Tag::List) => self.list,
            _ if receiver.is_text() => self.text,
            _ if heap.number(receiver).is_some() => self.number,
            _ if receiver == Value::NULL => return None,
            _ => None,
        };
        own.or(self.any)
    }
}

/// Whether `word` is a built-in, or like `Math` holds some.
pub(crate) fn is_provided(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        BUILTINS.iter().filter_map(|builtin| builtin.name.split('.').next()).collect()
    });
    WORDS.contains(word)
}

/// The index and the last name of each built-in under `space`.
pub(crate) fn members(space: &str) -> impl Iterator<Item = (usize, &'static str)> {
    BUILTINS.iter().enumerate().filter_map(move |(index, builtin)| {
        Some((index, builtin.name.strip_prefix(space)?.strip_prefix('.')?))
    })
}
