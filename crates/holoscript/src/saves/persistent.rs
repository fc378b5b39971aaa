//! The fields of a `@persistent` node, and which of them have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use holoscript_runtime::tagged;
use holoscript_scene::{Declared, Map, Purpose, Setting, Transform};
use holoscript_store::{Digest, Field, Key, Save, Written};

use crate::glam::DVec3;
use crate::{Clock, NodeId, Scene, Value, World};

/// One `@persistent` node.
pub(super) struct Kept {
    pub(super) node: NodeId,
    /// Each field depends on its own value in the source, so an edit to one resets no other.
    source: BTreeMap<Field, Digest>,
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

/// For each expression in a node's `state`: its key, and the source's values of the variables that it uses.
fn formula_inputs(scene: &Scene, node: NodeId) -> impl Iterator<Item = (&str, String)> {
    let written = move |name: &str| {
        let mut behaviours =
            scene.ancestors(node).filter_map(|id| scene.node(id).behaviour.as_ref());
        behaviours.find_map(|own| match own.declares(name)? {
            Declared::Variable(_) => own.variables.get(name).map(Value::to_string),
            Declared::State(_) => own.state.get(name).map(Value::to_string),
            Declared::Function(_) => Some(String::new()),
        })
    };
    let set_up = scene.node(node).behaviour.iter().flat_map(|own| &own.set_up);
    set_up.filter_map(move |part| {
        let Purpose::State(key) = &part.purpose else { return None };
        let inputs = part.routine.uses.iter().filter_map(|used| written(&used.name.text));
        Some((&**key, inputs.map(|value| format!(" {value}")).collect()))
    })
}

impl Kept {
    pub(super) fn new(scene: &Scene, node: NodeId) -> Self {
        let own = scene.node(node);
        let state = own.behaviour.as_ref().map(|own| own.state.clone()).unwrap_or_default();
        let mut source = fields(&own.transform, &state);
        for (key, inputs) in formula_inputs(scene, node) {
            source
                .entry(Field::State(key.into()))
                .and_modify(|json| *json = format!("{json}{inputs}").into());
        }
        let source = source.into_iter().map(|(field, json)| (field, Digest::of(&json))).collect();
        let fields = fields(&own.transform, &tagged(&state));
        let seen =
            fields.into_iter().map(|(field, json)| (field, Written { at: Clock::MIN, json }));
        Self { node, source, seen: seen.collect() }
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
        written.json.parse::<serde_json::Value>().ok().as_ref().map(Value::from)
    }

    /// Adds to `save` the fields that have changed. A key that was deleted becomes null.
    pub(super) fn capture(&mut self, path: &Arc<str>, world: &World, save: &mut Save) {
        let mut now =
            fields(&world.scene().node(self.node).transform, &world.exact_state(self.node));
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
