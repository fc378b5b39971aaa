//! Between the data of a scene and the values of running code.

use holoscript_scene::{self as scene, Data, Map};
use holoscript_script::{Failure, Heap, Result, Value, tags};
use holoscript_syntax::{Dimension, Unit};
use holoscript_weather::Clock;

use crate::simulation::Simulation;

/// An expression that has no value before the world runs reads as its text.
pub(super) fn import(heap: &mut Heap, value: &scene::Value) -> Value {
    match &value.data {
        Data::Null => Value::NULL,
        Data::Bool(truth) => (*truth).into(),
        Data::Number(quantity) => heap.new_quantity(*quantity),
        Data::Text(text) | Data::Source(text) => heap.new_text(text),
        Data::List(items) => {
            let items = items.iter().map(|item| import(heap, item)).collect();
            heap.new_list(items)
        }
        Data::Map(entries) => {
            let map = import_map(heap, entries);
            let only =
                entries.iter().next().filter(|(tag, _)| entries.len() == 1 && tag.starts_with('('));
            let content = only.and_then(|_| heap.entries(map)?.next());
            only.zip(content)
                .and_then(|((tag, _), (_, content))| heap.untag(tag, content))
                .unwrap_or(map)
        }
    }
}

pub(super) fn import_map(heap: &mut Heap, entries: &Map) -> Value {
    let map = heap.new_map(entries.len());
    fill(heap, map, entries)
}

/// A map whose keys can be read in camelCase too.
pub(super) fn import_lenient(heap: &mut Heap, entries: &Map) -> Value {
    let map = heap.new_lenient_map(entries.len());
    fill(heap, map, entries)
}

fn fill(heap: &mut Heap, map: Value, entries: &Map) -> Value {
    for (key, entry) in entries.iter() {
        let (key, value) = (heap.symbol(key), import(heap, &entry.value));
        // Only code is held to the limit on a map's size, and the entry is set either way.
        heap.insert(map, key, value).ok();
    }
    map
}

/// The data of an event from a trait or the host. With none, handlers get an empty map.
pub(crate) fn import_event(heap: &mut Heap, data: &scene::Value) -> Value {
    match &data.data {
        Data::Null => heap.new_map(0),
        Data::Map(entries) => import_lenient(heap, entries),
        _ => import(heap, data),
    }
}

/// A time, with anything negative as zero. A bare number counts units of `bare` seconds.
pub(crate) fn length_of_time(heap: &Heap, value: Value, bare: f64) -> Result<Clock> {
    let seconds = heap.quantity(value).and_then(|time| match time.unit {
        Unit::Bare => Some(time.value * bare),
        _ => time.in_base_unit(Some(Dimension::Time)),
    });
    match seconds.filter(|seconds| !seconds.is_nan()) {
        Some(seconds) => Ok(Clock::from_seconds(seconds.max(0.0))),
        None => Err(Failure::new("a length of time is needed here")
            .help("write one such as `2s` or `500ms`")),
    }
}

impl Simulation {
    /// A node becomes its name, and a function is left out. A number keeps its unit, also as an entry
    /// of a map that is the whole value. The running call pays.
    pub(super) fn export_paying(&self, heap: &Heap, value: Value) -> Result<scene::Value> {
        let entry = |value| {
            heap.spend(2 + heap.text(value).map_or(0, |text| text.len() / 16))?;
            plain(heap, value).map_or_else(|| Ok((&heap.to_json(value, self)?).into()), Ok)
        };
        if heap.entries(value).is_none() {
            return entry(value);
        }
        let entries = named(heap, value)
            .map(|(key, value)| heap.spend(key.len() / 16).and(Ok((key, entry(value)?))));
        Ok(Data::Map(entries.collect::<Result<_>>()?).into())
    }

    /// The same outside any call, where what is too large becomes `"..."`.
    pub(crate) fn export(&self, heap: &Heap, value: Value) -> scene::Value {
        match heap.entries(value) {
            Some(_) => Data::Map(self.export_map(heap, value)).into(),
            None => self.export_entry(heap, value),
        }
    }

    pub(super) fn export_map(&self, heap: &Heap, map: Value) -> Map {
        named(heap, map).map(|(key, value)| (key, self.export_entry(heap, value))).collect()
    }

    /// A map in the form that [`import`] gives back exactly.
    pub(super) fn export_tagged(&self, heap: &Heap, map: Value) -> Map {
        named(heap, map)
            .map(|(key, value)| (key, (&heap.export_tagged(value, self)).into()))
            .collect()
    }

    fn export_entry(&self, heap: &Heap, value: Value) -> scene::Value {
        plain(heap, value).unwrap_or_else(|| (&heap.export(value, self)).into())
    }
}

/// A `state` of the source as [`World::exact_state`](crate::World::exact_state) would give it.
pub fn tagged(state: &Map) -> Map {
    state.iter().map(|(key, entry)| (&**key, tagged_value(&entry.value))).collect()
}

fn tagged_value(value: &scene::Value) -> scene::Value {
    match &value.data {
        Data::Number(number) if let Some((tag, number)) = tags::of_quantity(*number) => {
            Data::Map(Map::from_iter([(tag, number.into())])).into()
        }
        Data::List(items) => items.iter().map(tagged_value).collect(),
        Data::Map(map) => Data::Map(tagged(map)).into(),
        _ => value.clone(),
    }
}

/// A string, or a finite number with its unit.
fn plain(heap: &Heap, value: Value) -> Option<scene::Value> {
    let number = heap.quantity(value).filter(|quantity| quantity.value.is_finite());
    number
        .map(|quantity| Data::Number(quantity).into())
        .or_else(|| heap.text(value).map(Into::into))
}

/// The entries of a map, but for its functions.
fn named(heap: &Heap, map: Value) -> impl Iterator<Item = (&str, Value)> {
    let entries = heap.entries(map).into_iter().flatten().filter(|(_, value)| !value.is_function());
    entries.filter_map(|(key, value)| Some((heap.text(key)?, value)))
}
