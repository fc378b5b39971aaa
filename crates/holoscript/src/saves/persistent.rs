//! The fields of a `@persistent` node, and which of them have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use holoscript_scene::{Data, Entry, Map, Setting, Transform};
use holoscript_store::{Digest, Field, Key, Save, Written};

use holoscript_syntax::{Quantity, Unit};

use crate::glam::DVec3;
use crate::{Clock, NodeId, Scene, Value, World};

/// One `@persistent` node.
pub(super) struct Kept {
    pub(super) node: NodeId,
    /// Each field depends on its own value in the source, so an edit to one resets no other.
    source: BTreeMap<Field, Digest>,
    /// A save has no units, so a number gets back that of its key in the source.
    state: Map,
    /// The value that each field was last known to have.
    seen: BTreeMap<Field, Written>,
}

fn fields(transform: &Transform, state: &Map) -> BTreeMap<Field, Arc<str>> {
    let json = |value: &Value| Arc::from(serde_json::to_string(value).unwrap_or_default());
    let Transform { position, rotation, scale } = transform;
    let place = [(Field::Position, position), (Field::Rotation, rotation), (Field::Scale, scale)];
    let state = state.iter().map(|(key, entry)| (Field::State((**key).into()), json(&entry.value)));
    place
        .map(|(field, vector)| (field, json(&vector.to_value())))
        .into_iter()
        .chain(state)
        .collect()
}

impl Kept {
    pub(super) fn new(scene: &Scene, node: NodeId) -> Self {
        let own = scene.node(node);
        let state = own.behaviour.as_ref().map(|own| own.state.clone()).unwrap_or_default();
        let fields = fields(&own.transform, &state);
        let source = fields.iter().map(|(field, json)| (field.clone(), Digest::of(json))).collect();
        let seen =
            fields.into_iter().map(|(field, json)| (field, Written { at: Clock::MIN, json }));
        Self { node, source, state, seen: seen.collect() }
    }

    fn digest(&self, field: &Field) -> Digest {
        self.source.get(field).copied().unwrap_or_else(|| Digest::of(""))
    }

    /// The value of a saved entry, if it matches the source and is later than what the node has.
    pub(super) fn accept(&mut self, key: &Key, field: &Field, written: &Written) -> Option<Value> {
        if key.digest != self.digest(field) || self.seen.get(field) >= Some(written) {
            return None;
        }
        self.seen.insert(field.clone(), written.clone());
        let value = Value::from(&written.json.parse::<serde_json::Value>().ok()?);
        Some(match field {
            Field::State(key) if let Some(declared) = self.state.get(key) => {
                with_units(value, declared)
            }
            _ => value,
        })
    }

    /// Adds to `save` the fields that have changed. A key that was deleted becomes null.
    pub(super) fn capture(&mut self, path: &Arc<str>, world: &World, save: &mut Save) {
        let mut now = fields(&world.scene().node(self.node).transform, &world.state(self.node));
        for field in self.seen.keys() {
            now.entry(field.clone()).or_insert_with(|| "null".into());
        }
        for (field, json) in now {
            let last = self.seen.get(&field);
            if last.is_none_or(|last| last.json != json) {
                // A write beats the value that it replaces, even if the clock has started over since.
                let at = world.clock().max(last.map_or(Clock::MIN, |last| last.at) + Clock::FLICK);
                let (key, written) =
                    (Key { path: path.clone(), digest: self.digest(&field) }, Written { at, json });
                save.add_value(key, field.clone(), &written);
                self.seen.insert(field, written);
            }
        }
    }
}

/// Gives a number the time or the angle that its declaration measures. So for those in a map.
fn with_units(value: Value, declared: &Value) -> Value {
    match (&value.data, &declared.data) {
        (Data::Number(number), Data::Number(Quantity { unit: unit @ Unit::Known(_), .. })) => {
            Data::Number(Quantity { value: number.value, unit: *unit }).into()
        }
        (Data::Map(map), Data::Map(keys)) => {
            let entries = map.iter().map(|(key, Entry { value, .. })| {
                (&**key, keys.get(key).map_or(value.clone(), |key| with_units(value.clone(), key)))
            });
            Data::Map(entries.collect()).into()
        }
        _ => value,
    }
}

fn with_part(mut transform: Transform, field: &Field, value: &Value) -> Transform {
    match (field, DVec3::from_value(value)) {
        (Field::Position, Some(vector)) => transform.position = vector,
        (Field::Rotation, Some(vector)) => transform.rotation = vector,
        (Field::Scale, Some(vector)) => transform.scale = vector,
        _ => {}
    }
    transform
}

/// Sets a field before the world starts, so that every trait and handler attaches to the saved value.
pub(super) fn preset(scene: &mut Scene, node: NodeId, field: &Field, value: Value) {
    let node = &mut scene.nodes[node.index()];
    match field {
        Field::State(key) => {
            Arc::make_mut(node.behaviour.get_or_insert_default()).state.set(key, value)
        }
        _ => node.transform = with_part(node.transform, field, &value),
    }
}

/// Sets a field in a running world.
pub(super) fn set(world: &mut World, node: NodeId, field: &Field, value: &Value) {
    match field {
        Field::State(key) => world.set_state(node, key, value),
        _ => world.set_transform(node, with_part(world.scene().node(node).transform, field, value)),
    }
}
