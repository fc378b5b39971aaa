//! How a world stands, as data: the digest of its state, and the JSON of `run --json` and `--trace`.

use std::hash::Hasher;

use holoscript_scene::{Map, NodeId, OrderedMap, Plain, Role, Transform};
use holoscript_script::Record;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use smol_str::SmolStr;
use xxhash_rust::xxh3::Xxh3;

use crate::board::fields;
use crate::schedule::{Actor, Slot};
use crate::{Event, World};

impl World {
    /// A digest of all simulated state. It is the same on every machine.
    pub fn digest(&self) -> String {
        let mut hasher = Xxh3::new();
        hasher.update(&self.clock.flicks().to_le_bytes());
        let mut text = Vec::new();
        let mut add_json = |hasher: &mut Xxh3, map: &Map| {
            text.clear();
            if !map.is_empty() && serde_json::to_writer(&mut text, map).is_ok() {
                hasher.update(&text);
            }
        };
        self.blackboards().for_each(|(_, _, fields)| add_json(&mut hasher, &fields));
        for (id, node) in self.nodes() {
            let Transform { position, rotation, scale } = node.transform;
            let numbers =
                [position, rotation, scale].map(|vector| vector.to_array().map(f64::to_le_bytes));
            hasher.update(numbers.as_flattened().as_flattened());
            add_json(&mut hasher, &self.state(id));
            self.simulation
                .script_data(&self.machine.heap, id)
                .for_each(|data| add_json(&mut hasher, &data));
            self.simulation
                .schedule
                .natives(id)
                .for_each(|(_, instance)| instance.digest(&mut hasher));
        }
        format!("{:016x}", hasher.finish())
    }

    /// Each blackboard: its scope, its name, and its fields at the scope's origin.
    pub fn blackboards(&self) -> impl Iterator<Item = (NodeId, &SmolStr, Map)> {
        self.boards
            .iter()
            .map(|(scope, name, board)| (scope, name, fields(&self.scene, name, Some(board), None)))
    }

    /// What each simulated trait of a node says of itself.
    pub fn summaries(&self, node: NodeId) -> OrderedMap<SmolStr, serde_json::Value> {
        let summary = |(_, slot): (_, &Slot)| match &slot.actor {
            Actor::Native(schema, instance) => Some((schema.name.clone(), instance.summary())),
            Actor::Script(script) => {
                let name = script.schema.as_ref()?.name.clone();
                let state = script.context.records[Record::State as usize];
                Some((name, self.machine.heap.export(state, &self.simulation)))
            }
            Actor::Resource(_) => None,
        };
        self.simulation.schedule.of_node(node).filter_map(summary).collect()
    }

    /// The whole report.
    pub fn report(&self) -> Report<'_> {
        Report { world: self, resumed_from: None, since: None }
    }
}

/// A view of a world that serializes as its report.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    world: &'a World,
    resumed_from: Option<f64>,
    since: Option<(u64, u64)>,
}

impl Report<'_> {
    /// Says that the world was resumed from a save, at this many seconds.
    pub fn resumed_from(self, resumed_from: Option<f64>) -> Self {
        Self { resumed_from, ..self }
    }

    /// Makes it one line of a trace: only what changes, and only the lines of the log and the events
    /// that came after their totals were these.
    pub fn since(self, log: u64, events: u64) -> Self {
        Self { since: Some((log, events)), ..self }
    }

    fn event(&self, event: &Event) -> serde_json::Value {
        let data = if event.data == Default::default() { json!({}) } else { json!(event.data) };
        let source =
            event.source_path.clone().unwrap_or_else(|| self.world.scene.path(event.source).into());
        json!({ "clock": event.clock.seconds(), "name": event.name, "source": source, "data": data })
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (world, mut map) = (self.world, serializer.serialize_map(None)?);
        map.serialize_entry("ticks", &world.ticks)?;
        map.serialize_entry("clock", &world.clock.seconds())?;
        if self.since.is_none() {
            map.serialize_entry("resumed_from", &self.resumed_from)?;
            map.serialize_entry("hash", &world.digest())?;
        }
        let mut boards = OrderedMap::<&str, OrderedMap<String, Map>>::default();
        for (scope, name, fields) in world.blackboards() {
            boards.entry(name).or_default().insert(world.scene.path(scope), fields);
        }
        map.serialize_entry("weather", &boards.shift_remove("weather").unwrap_or_default())?;
        if !boards.is_empty() {
            map.serialize_entry("blackboards", &boards)?;
        }
        map.serialize_entry("objects", &Objects(world))?;
        let (log, events) = self.since.unwrap_or_default();
        map.serialize_entry("log", &world.log.since(log).collect::<Vec<_>>())?;
        map.serialize_entry(
            "events",
            &world.events.since(events).map(|event| self.event(event)).collect::<Vec<_>>(),
        )?;
        if self.since.is_none() {
            map.serialize_entry(
                "dropped",
                &json!({ "log": world.log.dropped(), "events": world.events.dropped() }),
            )?;
            map.serialize_entry("not_simulated", &world.scene.not_simulated)?;
        }
        map.end()
    }
}

struct Objects<'a>(&'a World);

#[derive(serde::Serialize)]
struct Object {
    position: [Plain; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[Plain; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[Plain; 3]>,
    state: Map,
    traits: OrderedMap<SmolStr, serde_json::Value>,
}

impl Serialize for Objects<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let world = self.0;
        let origin = Transform::default();
        let objects = world.nodes().filter_map(|(id, node)| {
            let (Transform { position, rotation, scale }, state, mut traits) =
                (node.transform, world.state(id), world.summaries(id));
            traits.retain(|name, _| {
                world.scene.registry.get(name).is_none_or(|schema| schema.writes.is_none())
            });
            let is_shown = !matches!(node.role, Role::World | Role::Zone)
                || !state.is_empty()
                || !traits.is_empty();
            let object = Object {
                position: position.to_array().map(Plain),
                rotation: (rotation != origin.rotation).then(|| rotation.to_array().map(Plain)),
                scale: (scale != origin.scale).then(|| scale.to_array().map(Plain)),
                state,
                traits,
            };
            is_shown.then(|| (world.scene.path(id), object))
        });
        serializer.collect_map(objects)
    }
}
