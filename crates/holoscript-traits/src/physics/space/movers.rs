//! The dynamic bodies, sorted into those that a tick looks at and those that cost it nothing.

use std::collections::{BTreeMap, BTreeSet};

use holoscript_scene::NodeId;
use rapier3d::prelude::RigidBodyHandle;

/// The little that a tick needs to know of a dynamic body.
pub(super) struct Mover {
    pub(super) body: RigidBodyHandle,
    pub(super) scope: NodeId,
    /// Its node lies inside one that forces move.
    pub(super) is_nested: bool,
    /// [`Body::waking_wind`](super::Body::waking_wind), as of when it was last awake.
    pub(super) waking_wind: f64,
}

impl Mover {
    /// The bits of numbers without a sign are in the order of the numbers.
    fn key(&self, node: NodeId) -> (NodeId, u64, NodeId) {
        (self.scope, self.waking_wind.abs().to_bits(), node)
    }
}

#[derive(Default)]
pub(super) struct Movers {
    /// All that are awake, and some that have just gone to sleep.
    pub(super) stirring: BTreeMap<NodeId, Mover>,
    resting: BTreeMap<NodeId, Mover>,
    /// Those that rest, by their scope and then by the wind that wakes them.
    by_wind: BTreeSet<(NodeId, u64, NodeId)>,
}

impl Movers {
    pub(super) fn is_empty(&self) -> bool {
        self.stirring.is_empty() && self.resting.is_empty()
    }

    pub(super) fn contains(&self, node: NodeId) -> bool {
        self.stirring.contains_key(&node) || self.resting.contains_key(&node)
    }

    pub(super) fn remove(&mut self, node: NodeId) {
        self.rouse(node);
        self.stirring.remove(&node);
    }

    /// Has ticks look at a body again, if it rests.
    pub(super) fn rouse(&mut self, node: NodeId) {
        if let Some(mover) = self.resting.remove(&node) {
            self.by_wind.remove(&mover.key(node));
            self.stirring.insert(node, mover);
        }
    }

    /// Visits all that stir, and sets aside those of which `rests` holds.
    pub(super) fn settle(&mut self, mut rests: impl FnMut(NodeId, &Mover) -> bool) {
        for (node, mover) in self.stirring.extract_if(.., |&node, mover| rests(node, mover)) {
            self.by_wind.insert(mover.key(node));
            self.resting.insert(node, mover);
        }
    }

    /// Those that rest in a scope, from the one that the least wind wakes.
    pub(super) fn resting_in(&self, scope: NodeId) -> impl Iterator<Item = (NodeId, &Mover)> {
        let all = self.by_wind.range((scope, 0, NodeId(0))..).take_while(move |key| key.0 == scope);
        all.map(|&(.., node)| (node, &self.resting[&node]))
    }
}
