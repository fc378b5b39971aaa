//! Strings. Short ones are interned, so that comparing them or using them as keys compares bits. Long
//! ones share a buffer with what they were appended to, so that building one takes linear time.

use std::hash::BuildHasher;

use super::{Heap, check_size};
use crate::value::Tag;
use crate::{Result, Value};

/// The bytes up to which every string is interned.
const SHORT: usize = 40;

#[derive(Default)]
pub(super) struct Text {
    pub bytes: String,
    /// The string in whose `bytes` this one lies, if not in its own.
    pub buffer: Option<u32>,
    length: u32,
    is_ascii: bool,
}

/// The members that the machine itself knows, which every heap interns first.
pub(crate) mod symbols {
    use super::{Tag, Value};

    pub(in crate::heap) const NAMES: [&str; 14] = [
        "x",
        "y",
        "z",
        "length",
        "size",
        "name",
        "message",
        "",
        "number",
        "undefined",
        "boolean",
        "string",
        "function",
        "object",
    ];
    pub(crate) const AXES: [Value; 3] = [at(0), at(1), at(2)];
    pub(crate) const LENGTH: Value = at(3);
    pub(crate) const SIZE: Value = at(4);
    pub(crate) const NAME: Value = at(5);
    pub(crate) const MESSAGE: Value = at(6);
    pub(crate) const EMPTY: Value = at(7);
    /// What `typeof` gives.
    pub(crate) const TYPES: [Value; 6] = [at(8), at(9), at(10), at(11), at(12), at(13)];

    /// The place in a list of `x`, `y` or `z`.
    #[inline]
    pub(crate) fn axis(key: Value) -> Option<usize> {
        key.index(Tag::Symbol).filter(|&index| index < AXES.len())
    }

    const fn at(index: usize) -> Value {
        Value::tagged(Tag::Symbol, index)
    }
}

impl Heap {
    /// The text of a string.
    #[inline]
    pub fn text(&self, value: Value) -> Option<&str> {
        let index = value.text_index()?;
        let text = &self.texts[index];
        let bytes = &self.texts[text.buffer.map_or(index, |buffer| buffer as usize)].bytes;
        Some(&bytes[..text.length as usize])
    }

    /// Whether each character of a string is one byte.
    pub(crate) fn is_ascii(&self, value: Value) -> bool {
        value.text_index().is_some_and(|index| self.texts[index].is_ascii)
    }

    /// Makes a string.
    pub fn new_text(&mut self, text: &str) -> Value {
        if text.len() <= SHORT { self.symbol(text) } else { self.long_text(text.into()) }
    }

    /// Makes a string out of one that code has built.
    pub(crate) fn own_text(&mut self, text: String) -> Result<Value> {
        check_size("string", text.len())?;
        Ok(if text.len() <= SHORT { self.symbol(&text) } else { self.long_text(text) })
    }

    fn long_text(&mut self, bytes: String) -> Value {
        Value::tagged(Tag::Text, self.add_text(bytes))
    }

    fn add_text(&mut self, bytes: String) -> usize {
        self.account(size_of::<Text>() + bytes.capacity());
        let (length, is_ascii) = (bytes.len() as u32, bytes.is_ascii());
        self.texts.add(Text { bytes, buffer: None, length, is_ascii })
    }

    /// The one interned string with this text, which is what a map's key must be.
    pub fn symbol(&mut self, text: &str) -> Value {
        let hash = self.hasher.hash_one(text);
        let found = self.symbols.find(hash, |&index| self.texts[index as usize].bytes == text);
        let index = found.map(|&index| index as usize).unwrap_or_else(|| {
            let index = self.add_text(text.into());
            let rehash = |&index: &u32| self.hasher.hash_one(&*self.texts[index as usize].bytes);
            self.symbols.insert_unique(hash, index as u32, rehash);
            index
        });
        Value::tagged(Tag::Symbol, index)
    }

    /// The string `left` followed by `right`.
    pub(crate) fn append(&mut self, left: Value, right: &str) -> Result<Value> {
        let length = self.text(left).map_or(0, str::len);
        check_size("string", length + right.len())?;
        if let Some(index) = left.index(Tag::Text) {
            let Text { buffer, is_ascii, .. } = self.texts[index];
            let buffer = buffer.unwrap_or(index as u32);
            let bytes = &mut self.texts[buffer as usize].bytes;
            if bytes.len() == length {
                let before = bytes.capacity();
                bytes.push_str(right);
                let (grown, length) = (bytes.capacity() - before, bytes.len() as u32);
                self.account(size_of::<Text>() + grown);
                let is_ascii = is_ascii && right.is_ascii();
                let text = Text { bytes: String::new(), buffer: Some(buffer), length, is_ascii };
                return Ok(Value::tagged(Tag::Text, self.texts.add(text)));
            }
        }
        self.own_text([self.text(left).unwrap_or_default(), right].concat())
    }
}
