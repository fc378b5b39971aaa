//! Everything that runs, in the order that it runs.

use std::cell::RefCell;
use std::collections::BTreeSet;

use std::rc::Rc;
use std::sync::Arc;

use holoscript_scene::{NodeId, Order, OrderedMap, TraitSchema};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::Resource;
use crate::native::Instance;
use crate::plan::{Call, Place, Plan};
use crate::script::Script;

pub(crate) enum Actor {
    Native(Arc<TraitSchema>, Box<dyn Instance>),
    Resource(Rc<RefCell<dyn Resource>>),
    Script(Box<Script>),
}

impl Actor {
    /// The trait that it is, unless it is a resource or a node's own handlers.
    pub(crate) fn schema(&self) -> Option<&Arc<TraitSchema>> {
        match self {
            Self::Native(schema, _) => Some(schema),
            Self::Script(script) => script.schema.as_ref(),
            Self::Resource(_) => None,
        }
    }
}

pub(crate) struct Slot {
    pub(crate) order: Order,
    pub(crate) node: NodeId,
    pub(crate) actor: Actor,
    /// Those that it handles.
    events: Vec<SmolStr>,
    /// Where in the plan each of its updates is, with the handler.
    updates: SmallVec<[(Place, usize); 1]>,
}

impl Slot {
    pub(crate) fn new(order: Order, node: NodeId, actor: Actor, events: Vec<SmolStr>) -> Self {
        Self { order, node, actor, events, updates: SmallVec::new() }
    }
}

/// Counts the slots as they are added, and so settles ties of order.
pub(crate) type SlotId = u64;

/// An event's listeners in order, under the root of their world or the scope of their hub.
pub(crate) type Route = OrderedMap<NodeId, Rc<Vec<SlotId>>>;

#[derive(Default)]
pub(crate) struct Schedule {
    pub(crate) slots: OrderedMap<SlotId, Slot>,
    pub(crate) plan: Plan,
    /// Who hears what, by the event and then by the blackboard of the hub that sends it. An event then
    /// costs only as much as it has hearers.
    pub(crate) routes: OrderedMap<SmolStr, OrderedMap<Option<SmolStr>, Route>>,
    added: SlotId,
    by_node: OrderedMap<NodeId, SmallVec<[SlotId; 2]>>,
    /// For each event, those that handle it.
    listeners: OrderedMap<SmolStr, BTreeSet<(Order, SlotId)>>,
}

impl Schedule {
    /// Adds a slot with its work in a tick: a `None` for a native's, and a script's calls.
    pub(crate) fn add(
        &mut self,
        mut slot: Slot,
        work: impl IntoIterator<Item = Option<Call>>,
    ) -> SlotId {
        let (id, order) = (self.added, slot.order);
        self.added += 1;
        self.forget_routes(&slot);
        for event in &slot.events {
            self.listeners.entry(event.clone()).or_default().insert((order, id));
        }
        let beside = self.by_node.entry(slot.node).or_default();
        for call in work {
            let others = beside.iter().flat_map(|other| &self.slots[other].updates);
            let earlier = others.chain(&slot.updates).rev().map(|update| update.0);
            let place = self.plan.add(order, id, call, earlier);
            slot.updates.push((place, call.map_or(0, |call| call.handler)));
        }
        beside.push(id);
        self.slots.insert(id, slot);
        id
    }

    pub(crate) fn remove(&mut self, id: SlotId) -> Option<Slot> {
        let slot = self.slots.swap_remove(&id)?;
        self.forget_routes(&slot);
        self.by_node[&slot.node].retain(|other| *other != id);
        if self.by_node[&slot.node].is_empty() {
            self.by_node.swap_remove(&slot.node);
        }
        slot.events.iter().for_each(|event| _ = self.listeners[event].remove(&(slot.order, id)));
        slot.updates.iter().for_each(|&(place, handler)| self.plan.end(place, (id, handler)));
        Some(slot)
    }

    /// Drops the routes that change as a slot comes or goes.
    fn forget_routes(&mut self, slot: &Slot) {
        if slot.actor.schema().is_some_and(|schema| schema.writes.is_some()) {
            self.routes = OrderedMap::default();
        }
        slot.events.iter().for_each(|event| _ = self.routes.swap_remove(event));
    }

    /// Takes a handler out of later ticks, if it is an `on_update`.
    pub(crate) fn end_update(&mut self, id: SlotId, handler: usize) {
        if let Some(update) = self.slots[&id].updates.iter().find(|update| update.1 == handler) {
            self.plan.end(update.0, (id, handler));
        }
    }

    /// Those that handle an event, in order.
    pub(crate) fn listeners(&self, event: &str) -> impl Iterator<Item = SlotId> {
        self.listeners.get(event).into_iter().flatten().map(|&(_, id)| id)
    }

    /// Those of one node that handle an event, in order.
    pub(crate) fn listeners_on(&self, node: NodeId, event: &str) -> Vec<SlotId> {
        let all = self.listeners.get(event);
        let own = self
            .of_node(node)
            .filter(|&(id, slot)| all.is_some_and(|all| all.contains(&(slot.order, id))));
        self.sorted(own.map(|(id, _)| id))
    }

    pub(crate) fn of_node(&self, node: NodeId) -> impl Iterator<Item = (SlotId, &Slot)> {
        self.by_node.get(&node).into_iter().flatten().map(|id| (*id, &self.slots[id]))
    }

    /// Puts slots in the order that they run.
    pub(crate) fn sorted(&self, ids: impl Iterator<Item = SlotId>) -> Vec<SlotId> {
        let mut ids: Vec<_> = ids.collect();
        ids.sort_by_cached_key(|id| (self.slots[id].order, *id));
        ids
    }

    /// The traits written in Rust that a node has.
    pub(crate) fn natives(
        &self,
        node: NodeId,
    ) -> impl Iterator<Item = (&TraitSchema, &dyn Instance)> {
        self.of_node(node).filter_map(|(_, slot)| match &slot.actor {
            Actor::Native(schema, instance) => Some((&**schema, &**instance)),
            _ => None,
        })
    }

    /// Hands each of them to `act`, until that gives something.
    pub(crate) fn find_native<R>(
        &mut self,
        node: NodeId,
        mut act: impl FnMut(&TraitSchema, &mut dyn Instance) -> Option<R>,
    ) -> Option<R> {
        self.by_node.get(&node)?.iter().find_map(|id| match &mut self.slots[id].actor {
            Actor::Native(schema, instance) => act(schema, &mut **instance),
            _ => None,
        })
    }
}
