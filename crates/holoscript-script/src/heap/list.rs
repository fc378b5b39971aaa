//! A list, which is also how code holds a vector.

use std::ops::{Deref, DerefMut, Range};

use crate::{Channel, Node, Value};

#[derive(Default)]
pub(crate) struct List {
    items: Vec<Value>,
    /// How many items `shift` has taken from the front, so that a queue costs no more than a stack.
    start: usize,
    /// The node's vector that this is a reading of. Setting a component sets the node's too.
    pub source: Option<(Node, Channel)>,
}

impl List {
    pub(super) fn new(items: Vec<Value>) -> Self {
        Self { items, start: 0, source: None }
    }

    pub(super) fn bytes(&self) -> usize {
        self.items.capacity() * size_of::<Value>()
    }

    pub(crate) fn push(&mut self, value: Value) {
        self.items.push(value);
    }

    pub(crate) fn pop(&mut self) -> Option<Value> {
        if self.is_empty() { None } else { self.items.pop() }
    }

    pub(crate) fn shift(&mut self) -> Option<Value> {
        let first = *self.first()?;
        self.start += 1;
        if self.start > self.len() {
            self.items.drain(..std::mem::take(&mut self.start));
        }
        Some(first)
    }

    pub(crate) fn resize(&mut self, length: usize) {
        self.items.resize(self.start + length, Value::NULL);
    }

    pub(crate) fn splice(&mut self, range: Range<usize>, items: Vec<Value>) -> Vec<Value> {
        self.items.splice(self.start + range.start..self.start + range.end, items).collect()
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.items[self.start..]
    }
}

impl DerefMut for List {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Value] {
        &mut self.items[self.start..]
    }
}
