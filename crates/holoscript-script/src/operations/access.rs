//! Reading, writing and listing what is inside a value.

use super::Realm;
use crate::heap::{Flavour, symbols};
use crate::tree::Walk;
use crate::value::Tag;
use crate::{Channel, Failure, Heap, Node, Result, Value};

/// What to list of a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Keys,
    Values,
    /// `[key, value]` pairs.
    Entries,
}

impl Part {
    pub(crate) fn choose(self, heap: &mut Heap, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => heap.new_list(vec![key, value]),
        }
    }
}

impl Heap {
    /// The position in a list or a string that `key` names: a whole number, or its digits.
    fn position(&self, key: Value) -> Option<usize> {
        let number = self.number(key).or_else(|| {
            let digits = self.text(key).filter(|digits| digits.len() < 10)?;
            digits.parse::<u32>().ok().map(f64::from)
        })?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
    }

    /// The same for a list, whose first three elements are also its `x`, `y` and `z`.
    fn element(&self, key: Value) -> Option<usize> {
        symbols::axis(key).or_else(|| self.position(key))
    }

    fn lenient_entry(&self, map: Value, key: Value) -> Option<Value> {
        let table = self.table(map).filter(|table| table.flavour == Flavour::Lenient)?;
        self.spend(table.len()).ok()?;
        let letters = |key| {
            let bytes = self.text(key).unwrap_or_default().bytes().take(256);
            bytes.filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        };
        table.iter().find(|&(known, _)| letters(known).eq(letters(key))).map(|(_, value)| value)
    }

    /// How many characters a string has.
    pub(crate) fn characters(&self, value: Value) -> Result<usize> {
        let text = self.text(value).unwrap_or_default();
        if self.is_ascii(value) {
            return Ok(text.len());
        }
        self.spend_bytes(text.len()).map(|()| text.chars().count())
    }

    /// The byte at which a string's character number `index` starts, or else its length.
    pub(crate) fn offset(&self, value: Value, index: usize) -> Result<usize> {
        let text = self.text(value).unwrap_or_default();
        if self.is_ascii(value) {
            return Ok(index.min(text.len()));
        }
        self.spend(index.min(text.len()) / 16)?;
        Ok(text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset))
    }

    pub(crate) fn character(&self, value: Value, index: usize) -> Result<Option<char>> {
        let offset = self.offset(value, index)?;
        Ok(self.text(value).and_then(|text| text[offset..].chars().next()))
    }

    pub(crate) fn new_character(&mut self, character: char) -> Value {
        self.symbol(character.encode_utf8(&mut [0; 4]))
    }
}

impl Realm<'_> {
    fn refusal(&self, verb: &str, key: Value, object: Value) -> Failure {
        let key = self.heap.preview(key, self.host);
        let failure = Failure::new(format!("cannot {verb} `{key}` of {}", object.noun()));
        match object {
            Value::NULL => failure.help("test for null first, or read with `?.`"),
            _ => failure,
        }
    }

    /// `object[key]`.
    pub(crate) fn get(&mut self, object: Value, key: Value) -> Result<Value> {
        let found = if let Some(table) = self.heap.table(object) {
            if table.flavour.is_record() {
                let key = self.member_key(key)?;
                self.heap.entry(object, key).or_else(|| self.heap.lenient_entry(object, key))
            } else {
                (key == symbols::SIZE).then(|| table.len().into())
            }
        } else if let Some(items) = self.heap.list(object) {
            match key {
                symbols::LENGTH => Some(items.len().into()),
                _ => self.heap.element(key).and_then(|index| items.get(index).copied()),
            }
        } else if let Some(node) = object.as_node() {
            let key = self.member_key(key)?;
            Some(self.host.get(self.heap, node, key)?)
        } else if object.is_text() && key == symbols::LENGTH {
            Some(self.heap.characters(object)?.into())
        } else if let Some(index) = self.heap.position(key).filter(|_| object.is_text()) {
            self.heap.character(object, index)?.map(|found| self.heap.new_character(found))
        } else if object == Value::NULL {
            return Err(self.refusal("read", key, object));
        } else {
            None
        };
        Ok(found.unwrap_or_default())
    }

    /// `object[key] = value`.
    pub(crate) fn set(&mut self, object: Value, key: Value, value: Value) -> Result<()> {
        if self.heap.table(object).is_some_and(|table| table.flavour.is_record()) {
            let key = self.member_key(key)?;
            return self.heap.insert(object, key, value);
        }
        if let Some(node) = object.as_node() {
            let key = self.member_key(key)?;
            return self.host.set(self.heap, node, key, value);
        }
        let Some((length, source)) =
            self.heap.list_mut(object).map(|list| (list.len(), list.source))
        else {
            return Err(self.refusal("set", key, object));
        };
        if let Some(new) = self.heap.position(value).filter(|_| key == symbols::LENGTH) {
            self.heap.spend(new.saturating_sub(length).min(1 << 24) / 16)?;
            return self.heap.grow(object, new.saturating_sub(length), |list| list.resize(new));
        }
        let index = self.heap.element(key).ok_or_else(|| self.refusal("set", key, object))?;
        if let Some((node, channel)) = source.filter(|_| index < 3) {
            self.set_axis(node, channel, index, value)?;
        }
        let added = index.saturating_add(1).saturating_sub(length);
        self.heap.grow(object, added, |list| {
            list.resize(length + added);
            list[index] = value;
        })?;
        self.heap.spend(added / 16)
    }

    #[inline]
    pub(crate) fn set_axis(
        &mut self,
        node: Node,
        channel: Channel,
        axis: usize,
        value: Value,
    ) -> Result<()> {
        let number = match value.float() {
            number if number.is_finite() => number,
            _ => self.heap.finite(value, channel.name())?,
        };
        self.host.set_axis(node, channel, axis, number)
    }

    /// `delete object[key]`.
    pub(crate) fn delete(&mut self, object: Value, key: Value) -> Result<()> {
        if !self.heap.table(object).is_some_and(|table| table.flavour.is_record()) {
            return self.set(object, key, Value::NULL);
        }
        let key = self.member_key(key)?;
        self.heap.remove(object, key);
        Ok(())
    }

    /// The keys, values or entries of a map, a list or a string. Anything else has none.
    pub(crate) fn listing(&mut self, source: Value, part: Part) -> Result<Vec<Value>> {
        let pairs: Vec<(Value, Value)> = if let Some(table) = self.heap.table(source) {
            self.heap.spend(table.len() / 2)?;
            table.iter().collect()
        } else if source.is(Tag::List) || source.is_text() {
            let items = self.elements(source)?;
            let mut pairs = Vec::with_capacity(items.len());
            for (index, item) in items.into_iter().enumerate() {
                self.heap.spend(1)?;
                let key = if part == Part::Values { item } else { self.text_value(index.into())? };
                pairs.push((key, item));
            }
            pairs
        } else {
            Vec::new()
        };
        self.heap.spend(if part == Part::Entries { pairs.len() * 2 } else { 0 })?;
        Ok(pairs.into_iter().map(|(key, value)| part.choose(self.heap, key, value)).collect())
    }

    /// What `[...source]` holds.
    pub(crate) fn elements(&mut self, source: Value) -> Result<Vec<Value>> {
        if let Some(items) = self.heap.list(source) {
            self.heap.spend_bytes(size_of_val(items))?;
            return Ok(items.to_vec());
        }
        if let Some(text) = self.heap.text(source) {
            self.heap.spend(2 * text.len())?;
            let text = text.to_owned();
            return Ok(text.chars().map(|character| self.heap.new_character(character)).collect());
        }
        match self.heap.table(source).map(|table| table.flavour) {
            Some(Flavour::Map) => self.listing(source, Part::Entries),
            Some(Flavour::Set) => self.listing(source, Part::Keys),
            Some(_) => Err(Failure::new("a map has no elements to go through")
                .help("use `Object.keys`, `Object.values` or `Object.entries`")),
            None => Err(Failure::new(format!("{} has no elements to go through", source.noun()))),
        }
    }

    /// The list that a loop goes through. A list is not copied, so the loop sees what is pushed to it.
    pub(crate) fn sequence(&mut self, source: Value, walk: Walk) -> Result<Value> {
        let is_record = self.heap.table(source).is_some_and(|table| table.flavour.is_record());
        let items = if walk == Walk::Keys || (walk == Walk::Either && is_record) {
            self.listing(source, Part::Keys)?
        } else if source.is(Tag::List) {
            return Ok(source);
        } else {
            self.elements(source)?
        };
        Ok(self.heap.new_list(items))
    }

    /// `[...list, ...source]`, in place.
    pub(crate) fn extend(&mut self, list: Value, source: Value) -> Result<()> {
        let items = self.elements(source)?;
        self.heap.grow(list, items.len(), |list| drop(list.splice(list.len()..list.len(), items)))
    }

    /// `Object.assign(target, source)`. A list of three gives its `x`, `y` and `z`.
    pub(crate) fn merge(&mut self, target: Value, source: Value) -> Result<()> {
        let entries: Vec<(Value, Value)> = match self.heap.list(source) {
            Some(parts @ [_, _, _]) => {
                symbols::AXES.into_iter().zip(parts.iter().copied()).collect()
            }
            Some(items) => items.iter().enumerate().map(|(at, &item)| (at.into(), item)).collect(),
            None => self.heap.entries(source).into_iter().flatten().collect(),
        };
        entries.into_iter().try_for_each(|(key, value)| {
            self.heap.spend(2)?;
            self.set(target, key, value)
        })
    }
}
