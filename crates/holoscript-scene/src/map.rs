//! The keys of a node, a trait or a block, with their values.

use std::sync::Arc;

use foldhash::HashMap;
use holoscript_syntax::Span;
use serde::ser::{Serialize, Serializer};
use smol_str::SmolStr;

use crate::Value;
use crate::spelling::is_spelling_of;

/// Up to this many keys, as nearly every map has, a search is quicker than a table and far smaller.
const FEW: usize = 12;

/// A value in a map, and the place of its key.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where the key was written.
    pub key_span: Span,
    /// The value.
    pub value: Value,
}

#[derive(Clone, Debug, Default)]
struct Entries {
    list: Vec<(SmolStr, Entry)>,
    /// The place of each key, if there are more than [`FEW`].
    places: Option<Box<HashMap<SmolStr, usize>>>,
}

impl Entries {
    fn place(&self, key: &str) -> Option<usize> {
        match &self.places {
            Some(places) => places.get(key).copied(),
            None => self.list.iter().position(|(known, _)| known == key),
        }
    }

    /// Adds to the table what the list has gained.
    fn index(&mut self) {
        if self.list.len() > FEW {
            let places = self.places.get_or_insert_default();
            let new = self.list.iter().enumerate().skip(places.len());
            places.extend(new.map(|(place, (key, _))| (key.clone(), place)));
        }
    }
}

/// Keys as they were written, in order. A copy shares its entries until it is changed, so the
/// instances of a template cost little.
#[derive(Clone, Debug, Default)]
pub struct Map(Option<Arc<Entries>>);

impl Map {
    /// An empty map with room for just so many entries.
    pub(crate) fn with_room(entries: usize) -> Self {
        let room = || Entries { list: Vec::with_capacity(entries), places: None };
        Self((entries > 0).then(room).map(Arc::new))
    }

    fn list(&self) -> &[(SmolStr, Entry)] {
        self.0.as_ref().map_or(&[], |entries| &entries.list)
    }

    /// The entries.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&SmolStr, &Entry)> + Clone {
        self.list().iter().map(|(key, entry)| (key, entry))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.list().len()
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entry of a key spelt just so.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.0.as_ref()?;
        Some(&entries.list[entries.place(key)?].1)
    }

    /// The value of a key spelt just so.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value of a key in any letter case. `key` is in snake case.
    pub fn find(&self, key: &str) -> Option<&Value> {
        self.iter()
            .rev()
            .find(|(written, _)| is_spelling_of(written, key))
            .map(|(_, entry)| &entry.value)
    }

    /// Sets a key, and gives the entry that it had.
    pub fn insert(&mut self, key: SmolStr, entry: Entry) -> Option<Entry> {
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        if let Some(place) = entries.place(&key) {
            return Some(std::mem::replace(&mut entries.list[place].1, entry));
        }
        entries.list.push((key, entry));
        entries.index();
        None
    }

    /// Sets a key that has no place in the source.
    pub fn set(&mut self, key: &str, value: Value) {
        self.insert(key.into(), Entry { key_span: value.span, value });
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
        if let Some(entries) = self.0.as_mut().map(Arc::make_mut) {
            entries.list.retain(|(key, entry)| keep(key, entry));
            entries.places = None;
            entries.index();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_order_and_are_found_at_every_size() {
        for size in [1, FEW, FEW + 1, 3 * FEW] {
            let names: Vec<_> = (0..size).map(|index| format!("key{index}")).collect();
            let mut map: Map = names.iter().map(|name| (&**name, 0.0.into())).collect();
            map.merge(&Map::from_iter([("key0", 1.0.into()), ("last", 2.0.into())]));
            map.set("key0", 3.0.into());
            let order: Vec<_> = map.iter().map(|(key, _)| key.as_str()).collect();
            assert_eq!(order[..size - 1], names[1..]);
            assert_eq!(order[size - 1..], ["key0", "last"]);
            let found = ["key0", "last", "none"].map(|key| map.get(key)?.as_number());
            assert_eq!(found, [Some(3.0), Some(2.0), None]);
            assert!(names[1..].iter().all(|name| map.get(name) == Some(&0.0.into())));
        }
    }
}
