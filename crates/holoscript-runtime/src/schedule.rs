//! Everything that runs, in the order that it runs.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use holoscript_scene::{NodeId, Order, OrderedMap, TraitSchema};
use holoscript_script::{Compiled, Context};
use smol_str::SmolStr;

use crate::Resource;
use crate::native::Instance;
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
    pub(crate) events: Vec<SmolStr>,
}

/// Counts the slots as they are added, and so settles ties of order.
pub(crate) type SlotId = u64;

/// One `on_update`.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// Its index among its script's handlers.
    pub(crate) handler: usize,
    pub(crate) code: Compiled,
    pub(crate) context: Context,
    /// Present if the code is self-contained and its node is a leaf. No other node's self-contained
    /// code can then tell whether it ran before or after.
    pub(crate) leaf_of: Option<NodeId>,
}

struct Update {
    order: Order,
    slot: SlotId,
    call: Option<Call>,
}

/// A stretch of a tick.
pub(crate) enum Turn {
    /// A trait written in Rust, or a resource.
    Native(SlotId),
    /// One piece of code for a range of [`Plan::contexts`], which may all run at once if `together`.
    Calls { code: Compiled, range: Range<usize>, together: bool },
}

/// The updates of a tick, laid out to be run.
#[derive(Default)]
pub(crate) struct Plan {
    /// Each with its priority.
    pub(crate) turns: Vec<(i32, Turn)>,
    pub(crate) contexts: Vec<Context>,
    /// The slot and the handler of each context.
    pub(crate) callers: Vec<(SlotId, usize)>,
}

#[derive(Default)]
pub(crate) struct Schedule {
    pub(crate) slots: OrderedMap<SlotId, Slot>,
    added: SlotId,
    by_node: OrderedMap<NodeId, Vec<SlotId>>,
    /// For each event, those that handle it.
    listeners: OrderedMap<SmolStr, BTreeSet<(Order, SlotId)>>,
    /// Goes up whenever a slot comes or goes.
    pub(crate) revision: u64,
    updates: Vec<Update>,
    /// Updates to take out: all of a slot's, or that of one handler.
    ended: OrderedMap<(SlotId, Option<usize>), ()>,
    plan: Option<Rc<Plan>>,
}

impl Schedule {
    /// Adds a slot with its work in a tick: a `None` for a native's, and a script's calls.
    pub(crate) fn add(
        &mut self,
        slot: Slot,
        work: impl IntoIterator<Item = Option<Call>>,
    ) -> SlotId {
        let (id, order) = (self.added, slot.order);
        (self.added, self.revision) = (id + 1, self.revision + 1);
        self.by_node.entry(slot.node).or_default().push(id);
        for event in &slot.events {
            self.listeners.entry(event.clone()).or_default().insert((order, id));
        }
        self.slots.insert(id, slot);
        for call in work {
            self.updates.push(Update { order, slot: id, call });
            self.plan = None;
        }
        id
    }

    pub(crate) fn remove(&mut self, id: SlotId) -> Option<Slot> {
        let slot = self.slots.swap_remove(&id)?;
        self.revision += 1;
        self.by_node[&slot.node].retain(|&other| other != id);
        if self.by_node[&slot.node].is_empty() {
            self.by_node.swap_remove(&slot.node);
        }
        slot.events.iter().for_each(|event| _ = self.listeners[event].remove(&(slot.order, id)));
        self.end_updates(id, None);
        Some(slot)
    }

    /// Takes a slot's updates out of later ticks, or only that of one handler.
    pub(crate) fn end_updates(&mut self, id: SlotId, handler: Option<usize>) {
        self.ended.insert((id, handler), ());
        self.plan = None;
    }

    /// Those that handle an event, in order.
    pub(crate) fn listeners(&self, event: &str) -> impl Iterator<Item = SlotId> {
        self.listeners.get(event).into_iter().flatten().map(|&(_, id)| id)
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

    /// The plan of a tick, which is made anew only after a change.
    pub(crate) fn plan(&mut self) -> Rc<Plan> {
        let Self { plan, updates, ended, .. } = self;
        Rc::clone(plan.get_or_insert_with(|| {
            let is_ended = |update: &Update| {
                let handler = update.call.map(|call| call.handler);
                [None, handler].iter().any(|&handler| ended.contains_key(&(update.slot, handler)))
            };
            updates.retain(|update| !is_ended(update));
            ended.clear();
            updates.sort_by_key(|update| update.order);
            let mut plan = Plan::default();
            let is_leaf = |update: &Update| update.call.is_some_and(|call| call.leaf_of.is_some());
            for stretch in updates.chunk_by(|a, b| a.order == b.order && is_leaf(a) == is_leaf(b)) {
                plan.add(stretch, is_leaf(&stretch[0]));
            }
            Rc::new(plan)
        }))
    }
}

impl Plan {
    /// Adds updates of one order. Those of leaves are regrouped by their code, which keeps the order
    /// within each node.
    fn add(&mut self, stretch: &[Update], together: bool) {
        let priority = stretch[0].order.priority.0;
        let mut earlier = OrderedMap::<u64, u32>::default();
        let mut keyed: Vec<_> = (stretch.iter())
            .map(|update| {
                let key = update.call.map(|call| {
                    let round = together.then(|| earlier.entry(call.context.node.0).or_default());
                    (
                        round.map(|round| std::mem::replace(round, *round + 1)),
                        call.leaf_of,
                        call.code,
                    )
                });
                (key, update)
            })
            .collect();
        if together {
            keyed.sort_by_key(|&(key, _)| key);
        }
        for run in keyed.chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
            let start = self.contexts.len();
            for (slot, call) in
                run.iter().filter_map(|(_, update)| Some((update.slot, update.call?)))
            {
                self.contexts.push(call.context);
                self.callers.push((slot, call.handler));
            }
            let range = start..self.contexts.len();
            let turn = run[0].0.map(|(.., code)| Turn::Calls { code, range, together });
            self.turns.push((priority, turn.unwrap_or(Turn::Native(run[0].1.slot))));
        }
    }
}
