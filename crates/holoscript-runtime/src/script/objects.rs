//! What code keeps for each node, and for each trait on one.

use std::sync::Arc;

use holoscript_scene::{Behaviour, OrderedMap, TraitSchema};
use holoscript_script::{Context, Heap, Node, Record, Value};
use holoscript_weather::Roll;

use super::convert::import_map;
use super::{FIRST_TRAIT_OWNER, node_id};

/// A node has none until code needs it.
pub(super) struct Object {
    pub(super) context: Context,
    pub(super) schema: Option<Arc<TraitSchema>>,
    /// The stream of `Math.random`, and the draws taken from it.
    pub(super) random: Option<(Roll, u64)>,
    /// How many parts of its set-up have run.
    pub(super) parts_set_up: usize,
    /// Its timers up to this number do not fire.
    pub(super) cancelled_timers: u64,
    /// The key and the value that last changed how it is drawn. Code often sets the same in every tick.
    pub(super) last_drawn: [Value; 2],
}

impl Object {
    pub(super) fn new(
        heap: &mut Heap,
        behaviour: Option<&Behaviour>,
        mut context: Context,
    ) -> Self {
        let none = Behaviour::default();
        let Behaviour { state, variables, functions, .. } = behaviour.unwrap_or(&none);
        let has_locals = !variables.is_empty() || !functions.is_empty();
        context.records[Record::State as usize] = import_map(heap, state);
        context.records[Record::Locals as usize] =
            if has_locals { import_map(heap, variables) } else { Value::NULL };
        Self {
            context,
            schema: None,
            random: None,
            parts_set_up: 0,
            cancelled_timers: 0,
            last_drawn: [Value::NULL; 2],
        }
    }

    /// The map that its `state` is in, or else its variables and functions.
    #[inline]
    pub(super) fn holder(&self, in_state: bool) -> Value {
        self.record(if in_state { Record::State } else { Record::Locals })
    }

    #[inline]
    pub(super) fn record(&self, record: Record) -> Value {
        self.context.records[record as usize]
    }
}

/// By [`Context::owner`]. A node's is found without hashing, since code reaches for those all the time.
#[derive(Default)]
pub(super) struct Objects {
    all: Vec<Object>,
    /// For each node's id, the index of its object. It is stale if that has another owner.
    of_nodes: Vec<u32>,
    of_traits: OrderedMap<u64, u32>,
}

impl Objects {
    #[inline]
    fn index(&self, owner: u64) -> Option<usize> {
        let index = match owner {
            FIRST_TRAIT_OWNER.. => self.of_traits.get(&owner),
            _ => self.of_nodes.get(node_id(Node(owner)).index()),
        };
        Some(*index? as usize).filter(|&index| {
            self.all.get(index).is_some_and(|object| object.context.owner == owner)
        })
    }

    fn note_index(&mut self, owner: u64, index: usize) {
        if owner >= FIRST_TRAIT_OWNER {
            self.of_traits.insert(owner, index as u32);
            return;
        }
        let node = node_id(Node(owner)).index();
        self.of_nodes.resize(self.of_nodes.len().max(node + 1), u32::MAX);
        self.of_nodes[node] = index as u32;
    }

    #[inline]
    pub(super) fn get(&self, owner: u64) -> Option<&Object> {
        Some(&self.all[self.index(owner)?])
    }

    pub(super) fn get_mut(&mut self, owner: u64) -> Option<&mut Object> {
        self.index(owner).map(|index| &mut self.all[index])
    }

    #[inline]
    pub(super) fn get_or_add(&mut self, owner: u64, make: impl FnOnce() -> Object) -> &Object {
        let index = self.index(owner).unwrap_or_else(|| {
            self.note_index(owner, self.all.len());
            self.all.push(make());
            self.all.len() - 1
        });
        &self.all[index]
    }

    pub(super) fn remove(&mut self, owner: u64) {
        let Some(index) = self.index(owner) else { return };
        self.of_traits.swap_remove(&owner);
        self.all.swap_remove(index);
        if let Some(moved) = self.all.get(index) {
            self.note_index(moved.context.owner, index);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Object> {
        self.all.iter()
    }
}
