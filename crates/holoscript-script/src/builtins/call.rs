//! One call of a built-in: its arguments, read as what they must be, and its way back into code.

use std::ops::Range;

use crate::heap::check_length;
use crate::operations::Realm;
use crate::{Context, Failure, Heap, Host, Machine, Result, Value};

/// Values are collected only while [`Call::call_back`] runs. Whatever a built-in makes before then
/// and needs afterwards, it must [`Call::keep`].
pub(crate) struct Call<'a> {
    pub machine: &'a mut Machine,
    pub host: &'a mut dyn Host,
    pub context: &'a Context,
    pub receiver: Value,
    /// Where they lie on the stack.
    pub arguments: Range<usize>,
}

impl Call<'_> {
    pub(super) fn heap(&self) -> &Heap {
        &self.machine.heap
    }

    pub(super) fn heap_mut(&mut self) -> &mut Heap {
        &mut self.machine.heap
    }

    /// Does something to the receiver that may need the host.
    pub(super) fn with<T>(&mut self, operation: impl FnOnce(&mut Realm, Value) -> T) -> T {
        operation(&mut Realm { heap: &mut self.machine.heap, host: self.host }, self.receiver)
    }

    /// The arguments from `first` on.
    pub(super) fn rest(&self, first: usize) -> &[Value] {
        self.machine.stack[self.arguments.clone()].get(first..).unwrap_or_default()
    }

    pub(super) fn argument(&self, index: usize) -> Value {
        self.rest(index).first().copied().unwrap_or_default()
    }

    pub(super) fn number(&self, index: usize) -> Result<f64> {
        self.heap().to_number(self.argument(index))
    }

    /// An argument without its fraction, or `default` if it is null.
    pub(super) fn integer(&self, index: usize, default: i64) -> Result<i64> {
        Ok(if self.argument(index) == Value::NULL { default } else { self.number(index)? as i64 })
    }

    /// An argument as a count, of which anything negative is 0.
    pub(super) fn count(&self, index: usize, default: i64) -> Result<usize> {
        Ok(self.integer(index, default)?.max(0) as usize)
    }

    /// An argument as a place among `length` elements. A negative one counts from the end.
    pub(super) fn place(&self, index: usize, default: usize, length: usize) -> Result<usize> {
        let place = self.integer(index, default as i64)?;
        Ok(if place < 0 { (place + length as i64).max(0) } else { place.min(length as i64) }
            as usize)
    }

    /// The range that a start and an end give, at `first` and after it among the arguments.
    pub(super) fn range(&self, first: usize, length: usize) -> Result<Range<usize>> {
        let start = self.place(first, 0, length)?;
        Ok(start..self.place(first + 1, length, length)?.max(start))
    }

    /// The index that `at` means by its argument.
    pub(super) fn index_at(&self, length: usize) -> Result<usize> {
        let index = self.integer(0, 0)?;
        Ok(usize::try_from(if index < 0 { index + length as i64 } else { index }).unwrap_or(length))
    }

    pub(super) fn text_value(&mut self, index: usize) -> Result<Value> {
        let value = self.argument(index);
        self.with(|realm, _| realm.text_value(value))
    }

    pub(super) fn string(&self, index: usize) -> Result<String> {
        let mut text = String::new();
        self.heap().write_text(self.argument(index), self.host, &mut text).map(|()| text)
    }

    pub(super) fn function(&self, index: usize) -> Result<Value> {
        match self.argument(index) {
            function if function.is_function() => Ok(function),
            other => Err(Failure::new(format!("a function is needed here, not {}", other.noun()))),
        }
    }

    pub(super) fn new_list(&mut self, items: Vec<Value>) -> Result<Value> {
        check_length(items.len())?;
        Ok(self.heap_mut().new_list(items))
    }

    pub(super) fn keep(&mut self, value: Value) -> Value {
        self.machine.keep(&[value]);
        value
    }

    pub(super) fn call_back(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        self.machine.call_back(self.host, function, self.context, arguments)
    }

    /// `assert` when it is passed around as a value, and so has no operands to show.
    pub(super) fn assert(&mut self) -> Result<Value> {
        let message = self.argument(1);
        match self.heap().is_truthy(self.argument(0)) {
            true => Ok(Value::NULL),
            false => Err(self.with(|realm, _| realm.failed_assertion(message, &[], &[]))),
        }
    }
}
