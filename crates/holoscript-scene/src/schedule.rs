//! The order in which traits and handlers run.

use std::cmp::Reverse;

use smol_str::SmolStr;

use crate::{Behaviour, NodeId, OrderedMap, Registry, Scene, TraitSchema, TraitUse, priority};

/// What decides the order of two things in a tick, before their order in the source does. The lesser runs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Order {
    /// The highest first.
    pub priority: Reverse<i32>,
    /// The longest chain of hubs of the same priority that it depends on.
    pub rank: u32,
    /// The depth of its scope.
    pub depth: u32,
}

/// Works out the [`Order`] of traits and handlers.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// The priority and the rank of each blackboard's hub. A hub on a cycle is not here.
    boards: OrderedMap<SmolStr, (i32, u32)>,
}

impl Ranks {
    /// Ranks the hubs of a registry, each after all that it reads.
    pub fn new(registry: &Registry) -> Self {
        let mut ranks = Self { boards: OrderedMap::default() };
        let hubs =
            registry.boards().filter_map(|board| Some((&board.name, registry.hub(&board.name)?)));
        let mut readers = OrderedMap::<&str, Vec<_>>::default();
        let mut waiting = OrderedMap::<&str, usize>::default();
        for (board, hub) in hubs.clone() {
            let known = hub.reads.iter().filter(|read| registry.hub(&read.board).is_some());
            known
                .clone()
                .for_each(|read| readers.entry(&read.board).or_default().push((board, hub)));
            waiting.insert(board, known.count());
        }
        let mut ready: Vec<_> = hubs.filter(|(board, _)| waiting[board.as_str()] == 0).collect();
        while let Some((board, hub)) = ready.pop() {
            ranks.boards.insert(board.clone(), (hub.priority, ranks.of_trait(hub, 0).rank));
            for &(reader, hub) in readers.get(board.as_str()).into_iter().flatten() {
                waiting[reader.as_str()] -= 1;
                ready.extend((waiting[reader.as_str()] == 0).then_some((reader, hub)));
            }
        }
        ranks
    }

    /// Whether a blackboard's hub depends, through others, on a cycle of hubs.
    pub(crate) fn is_stuck(&self, board: &str) -> bool {
        !self.boards.contains_key(board)
    }

    /// The order of a trait in a scope of this depth.
    pub fn of_trait(&self, schema: &TraitSchema, depth: u32) -> Order {
        self.order(schema.priority, schema.reads.iter().map(|read| &read.board), depth)
    }

    /// The order of a node's own handlers in a scope of this depth.
    fn of_handlers(&self, behaviour: &Behaviour, depth: u32) -> Order {
        self.order(priority::HANDLER, self.boards_read(behaviour), depth)
    }

    /// The blackboards that code names, once for each time that it does.
    pub(crate) fn boards_read<'a>(
        &self,
        behaviour: &'a Behaviour,
    ) -> impl Iterator<Item = &'a SmolStr> {
        let names = behaviour
            .routines()
            .flat_map(|routine| &routine.uses)
            .filter(|used| !used.is_parameter);
        names.map(|used| &used.name.text).filter(|name| self.boards.contains_key(*name))
    }

    fn order<'a>(
        &self,
        priority: i32,
        reads: impl Iterator<Item = &'a SmolStr>,
        depth: u32,
    ) -> Order {
        let peers =
            reads.filter_map(|board| self.boards.get(board)).filter(|hub| hub.0 == priority);
        Order {
            priority: Reverse(priority),
            rank: peers.map(|hub| hub.1 + 1).max().unwrap_or(0),
            depth,
        }
    }
}

/// One thing that runs in a tick.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its place.
    pub order: Order,
    /// Its node.
    pub node: NodeId,
    /// The trait, or `None` for the node's own handlers.
    pub used: Option<&'a TraitUse>,
}

impl Scene {
    /// The simulated traits and the handlers of every node, in the order that they run.
    pub fn schedule(&self) -> Vec<Step<'_>> {
        self.steps(&Ranks::new(&self.registry), self.iter().map(|(id, _)| id))
    }

    /// The part of the schedule that these nodes make up.
    pub fn steps(&self, ranks: &Ranks, nodes: impl Iterator<Item = NodeId>) -> Vec<Step<'_>> {
        let (nodes, mut steps) = (nodes.map(|id| (id, self.node(id))), Vec::new());
        for (id, node) in
            nodes.filter(|(_, node)| node.behaviour.is_some() || !node.traits.is_empty())
        {
            let depth = self.scopes[&node.scope].depth;
            for used in &node.traits {
                steps.extend(used.schema.iter().map(|schema| Step {
                    order: ranks.of_trait(schema, depth),
                    node: id,
                    used: Some(used),
                }));
            }
            let behaviour =
                node.behaviour.iter().filter(|behaviour| !behaviour.handlers.is_empty());
            steps.extend(behaviour.map(|behaviour| Step {
                order: ranks.of_handlers(behaviour, depth),
                node: id,
                used: None,
            }));
        }
        steps.sort_by_key(|step| step.order);
        steps
    }
}
