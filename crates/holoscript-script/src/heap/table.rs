//! The insertion-ordered table behind a map, a `Map` and a `Set`.

use std::cell::Cell;
use std::hash::BuildHasher;

use hashbrown::HashTable;

use crate::Value;

/// A table up to this size is searched from end to end.
const SMALL: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flavour {
    /// `{ a: 1 }`: its keys are strings, and are its members.
    #[default]
    Record,
    /// A record whose snake_case keys can also be read in camelCase.
    Lenient,
    /// A record that prints as `name: message`.
    Error,
    Map,
    Set,
}

impl Flavour {
    #[inline]
    pub(crate) fn is_record(self) -> bool {
        matches!(self, Self::Record | Self::Lenient | Self::Error)
    }
}

/// A key and its value, which can be set while other tables are in hand.
pub(crate) type Entry = (Value, Cell<Value>);

/// Keys are compared by their bits, so they come from [`Heap::key`](super::Heap::key).
#[derive(Default)]
pub(crate) struct Table {
    /// A deleted entry stays for a while, with [`Value::GAP`] for its key.
    entries: Vec<Entry>,
    index: Option<Box<HashTable<u32>>>,
    gaps: u32,
    pub flavour: Flavour,
}

fn hash(key: Value) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}

impl Table {
    pub(crate) fn new(flavour: Flavour, capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), flavour, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len() - self.gaps as usize
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        self.entries
            .iter()
            .map(|(key, value)| (*key, value.get()))
            .filter(|&(key, _)| key != Value::GAP)
    }

    pub(super) fn bytes(&self) -> usize {
        let index = self.index.as_ref().map_or(0, |index| 64 + index.capacity() * 6);
        self.entries.capacity() * size_of::<Entry>() + index
    }

    fn position(&self, key: Value) -> Option<usize> {
        match &self.index {
            None => self.entries.iter().position(|entry| entry.0 == key),
            Some(index) => {
                let found = index.find(hash(key), |&at| self.entries[at as usize].0 == key);
                found.map(|&at| at as usize)
            }
        }
    }

    pub(crate) fn get(&self, key: Value) -> Option<Value> {
        self.position(key).map(|at| self.entries[at].1.get())
    }

    /// Finds a record's member, trying first where the same instruction found it last time.
    #[inline(always)]
    pub(crate) fn member(&self, key: Value, hint: &Cell<u16>) -> Option<&Cell<Value>> {
        let entry = match self.entries.get(usize::from(hint.get())) {
            Some(entry) if entry.0 == key => entry,
            _ => self.search(key, hint)?,
        };
        self.flavour.is_record().then_some(&entry.1)
    }

    #[cold]
    fn search(&self, key: Value, hint: &Cell<u16>) -> Option<&Entry> {
        self.position(key).inspect(|&at| hint.set(at as u16)).map(|at| &self.entries[at])
    }

    /// The entries with their gaps.
    #[inline]
    pub(crate) fn slots(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn insert(&mut self, key: Value, value: Value) {
        if let Some(at) = self.position(key) {
            self.entries[at].1.set(value);
            return;
        }
        self.entries.push((key, value.into()));
        let entries = &self.entries;
        match &mut self.index {
            Some(index) => {
                let at = entries.len() as u32 - 1;
                index.insert_unique(hash(key), at, |&at| hash(entries[at as usize].0));
            }
            None if entries.len() > SMALL => self.rebuild(),
            None => {}
        }
    }

    pub(crate) fn remove(&mut self, key: Value) -> bool {
        let Some(at) = self.position(key) else { return false };
        if let Some(index) = &mut self.index
            && let Ok(entry) = index.find_entry(hash(key), |&known| known as usize == at)
        {
            entry.remove();
        }
        self.entries[at] = (Value::GAP, Cell::default());
        self.gaps += 1;
        if self.gaps as usize > self.len() {
            self.rebuild();
        }
        true
    }

    /// Closes the gaps and makes the index anew.
    fn rebuild(&mut self) {
        self.entries.retain(|entry| entry.0 != Value::GAP);
        self.gaps = 0;
        let entries = &self.entries;
        self.index = (entries.len() > SMALL).then(|| {
            let mut index = HashTable::with_capacity(entries.len());
            for (at, entry) in entries.iter().enumerate() {
                index.insert_unique(hash(entry.0), at as u32, |&at| hash(entries[at as usize].0));
            }
            Box::new(index)
        });
    }
}
