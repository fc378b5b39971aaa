//! Mark and sweep over one arena for each kind of object. Nothing here recurses, so no value is too
//! deep or too cyclic to free.

use std::ops::{Index, IndexMut};

use super::{Heap, MIN_COLLECTION};
use crate::limits::MAX_HEAP_BYTES;
use crate::value::{Kind, Tag};
use crate::{Failure, Result, Value};

/// What the allocator is taken to add to each object.
const OVERHEAD: usize = 16;

/// A freed slot holds the default, so a stale handle in a dead register is harmless.
#[derive(Default)]
pub(crate) struct Arena<T> {
    slots: Vec<T>,
    marks: Vec<bool>,
    free: Vec<u32>,
}

impl<T: Default> Arena<T> {
    pub(super) fn add(&mut self, object: T) -> usize {
        let Some(index) = self.free.pop() else {
            self.slots.push(object);
            self.marks.push(false);
            return self.slots.len() - 1;
        };
        self.slots[index as usize] = object;
        index as usize
    }

    /// Marks an object, and gives it unless it was marked already.
    fn mark(&mut self, index: usize) -> Option<&T> {
        let was_marked = std::mem::replace(self.marks.get_mut(index)?, true);
        (!was_marked).then(|| &self.slots[index])
    }

    /// Frees what is not marked, and gives the bytes that remain.
    fn sweep(&mut self, bytes: impl Fn(&T) -> usize) -> usize {
        let used = self.marks.iter().rposition(|&marked| marked).map_or(0, |last| last + 1);
        self.slots.truncate(used);
        self.marks.truncate(used);
        self.slots.shrink_to(2 * used + (1 << 16));
        self.free.clear();
        let mut total = used * size_of::<T>();
        // The lowest slots are reused first, which lets the arena shrink.
        for (index, (slot, mark)) in self.slots.iter_mut().zip(&mut self.marks).enumerate().rev() {
            if std::mem::take(mark) {
                total += bytes(slot) + OVERHEAD;
            } else {
                *slot = T::default();
                self.free.push(index as u32);
            }
        }
        total
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.slots[index]
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.slots[index]
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn is_collection_due(&self) -> bool {
        self.bytes.get() > self.next_collection
    }

    /// Frees all that `pending` does not reach. Fails if what remains is over the limit.
    pub(crate) fn collect(&mut self, mut pending: Vec<Value>) -> Result<()> {
        pending.extend(&self.pinned);
        while let Some(value) = pending.pop() {
            self.mark(value, &mut pending);
        }
        self.symbols.retain(|index| self.texts.marks[*index as usize]);
        let bytes = self.texts.sweep(|text| text.bytes.capacity())
            + self.lists.sweep(super::List::bytes)
            + self.tables.sweep(super::Table::bytes)
            + self.closures.sweep(|closure| size_of_val(&*closure.captures))
            + self.cells.sweep(|_| 0)
            + self.quantities.get_mut().sweep(|_| 0)
            + self.failures.sweep(|_| 0);
        self.bytes.set(bytes);
        self.next_collection = bytes + bytes.clamp(MIN_COLLECTION, MAX_HEAP_BYTES / 4);
        if bytes > MAX_HEAP_BYTES {
            let message = format!("the world's values take over {} MB", MAX_HEAP_BYTES >> 20);
            return Err(Failure::limit(message).help("look for a list or a map that only grows"));
        }
        Ok(())
    }

    fn mark(&mut self, value: Value, pending: &mut Vec<Value>) -> Option<()> {
        let Kind::Tagged(tag, index) = value.kind() else { return None };
        let is_handle = |value: &Value| value.as_float().is_none() && *value != Value::NULL;
        match tag {
            Tag::Symbol | Tag::Text => {
                let buffer = self.texts.mark(index)?.buffer?;
                self.texts.mark(buffer as usize);
            }
            Tag::List => pending.extend(self.lists.mark(index)?.iter().copied().filter(is_handle)),
            Tag::Table => {
                let entries = self.tables.mark(index)?.iter();
                pending.extend(entries.flat_map(<[Value; 2]>::from).filter(is_handle));
            }
            Tag::Closure => {
                let closure = self.closures.mark(index)?;
                pending.extend(closure.captures.iter().chain(&closure.context.records));
            }
            Tag::Cell => pending.push(self.cells.mark(index)?.get()),
            Tag::Quantity => drop(self.quantities.get_mut().mark(index)),
            Tag::Failure => pending.extend(self.failures.mark(index)?.as_ref()?.thrown()),
            Tag::Null | Tag::Bool | Tag::Builtin | Tag::HostFunction => {}
        }
        Some(())
    }
}
