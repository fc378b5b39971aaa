//! Everything that runs, in the order that it runs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use holoscript_scene::{NodeId, Order, OrderedMap, TraitSchema};
use smol_str::SmolStr;

use crate::Resource;
use crate::native::Instance;

pub(crate) enum Actor {
    Native(Arc<TraitSchema>, Box<dyn Instance>),
    Resource(Rc<RefCell<dyn Resource>>),
}

pub(crate) struct Slot {
    pub(crate) order: Order,
    pub(crate) node: NodeId,
    pub(crate) actor: Actor,
}

/// An index into [`Schedule::slots`].
pub(crate) type SlotId = usize;

#[derive(Default)]
pub(crate) struct Schedule {
    /// In the order that they attached, which settles ties.
    pub(crate) slots: Vec<Slot>,
    /// Those with work in every tick, in order.
    pub(crate) updates: Vec<SlotId>,
    /// For each event, those that handle it, in order.
    pub(crate) listeners: OrderedMap<SmolStr, Vec<SlotId>>,
    pub(crate) by_node: OrderedMap<NodeId, Vec<SlotId>>,
}

impl Schedule {
    pub(crate) fn add(
        &mut self,
        slot: Slot,
        updates: bool,
        events: impl IntoIterator<Item = SmolStr>,
    ) {
        let (id, order) = (self.slots.len(), slot.order);
        self.by_node.entry(slot.node).or_default().push(id);
        self.slots.push(slot);
        let slots = &self.slots;
        let insert = |list: &mut Vec<SlotId>| {
            list.insert(list.partition_point(|&other| slots[other].order <= order), id)
        };
        if updates {
            insert(&mut self.updates);
        }
        events.into_iter().for_each(|event| insert(self.listeners.entry(event).or_default()));
    }

    /// The traits written in Rust that a node has.
    pub(crate) fn natives(
        &self,
        node: NodeId,
    ) -> impl Iterator<Item = (&TraitSchema, &dyn Instance)> {
        self.by_node.get(&node).into_iter().flatten().filter_map(|&id| {
            match &self.slots[id].actor {
                Actor::Native(schema, instance) => Some((&**schema, &**instance)),
                Actor::Resource(_) => None,
            }
        })
    }
}
