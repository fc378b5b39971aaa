//! Finding living nodes by name or by path. Each index is made when it is first needed.

use std::cell::OnceCell;

use holoscript_scene::{NodeId, OrderedMap};
use indexmap::Equivalent;
use smol_str::SmolStr;

use crate::Stage;

#[derive(Default)]
pub(crate) struct Names {
    rings: OnceCell<Rings>,
    /// Each node under its parent and its name, which no sibling shares.
    children: OnceCell<OrderedMap<(NodeId, SmolStr), NodeId>>,
}

/// Finds a `(NodeId, SmolStr)` without a copy of the name.
#[derive(Hash)]
struct Under<'a>(NodeId, &'a str);

impl Equivalent<(NodeId, SmolStr)> for Under<'_> {
    fn equivalent(&self, key: &(NodeId, SmolStr)) -> bool {
        self.0 == key.0 && key.1 == self.1
    }
}

/// For each world and name, a ring of the nodes that have it, in the order that they entered.
#[derive(Default)]
struct Rings {
    /// The first of each ring, and how many it has.
    heads: OrderedMap<(NodeId, SmolStr), (NodeId, u32)>,
    /// For each node, the one before it and the one after it.
    neighbours: Vec<[NodeId; 2]>,
}

impl Rings {
    fn add(&mut self, id: NodeId, key: (NodeId, SmolStr)) {
        self.neighbours.resize(self.neighbours.len().max(id.index() + 1), [id; 2]);
        self.neighbours[id.index()] = [id; 2];
        let (first, count) = self.heads.entry(key).or_insert((id, 0));
        *count += 1;
        let last = std::mem::replace(&mut self.neighbours[first.index()][0], id);
        self.neighbours[last.index()][1] = id;
        self.neighbours[id.index()] = [last, *first];
    }

    fn remove(&mut self, id: NodeId, key: &(NodeId, SmolStr)) {
        let [before, after] = self.neighbours[id.index()];
        (self.neighbours[before.index()][1], self.neighbours[after.index()][0]) = (after, before);
        match &mut self.heads[key] {
            (_, 1) => _ = self.heads.swap_remove(key),
            (first, count) => {
                (*first, *count) = (if *first == id { after } else { *first }, *count - 1)
            }
        }
    }

    fn head(&self, world: NodeId, name: &str) -> Option<(NodeId, u32)> {
        self.heads.get(&Under(world, name)).copied()
    }

    fn members(&self, (first, count): (NodeId, u32)) -> impl Iterator<Item = NodeId> {
        let next = |id: &NodeId| Some(self.neighbours[id.index()][1]);
        std::iter::successors(Some(first), next).take(count as usize)
    }
}

impl Stage {
    fn rings(&self) -> &Rings {
        self.names.rings.get_or_init(|| {
            let mut rings = Rings::default();
            self.nodes().for_each(|(id, node)| rings.add(id, (self.root(id), node.name.clone())));
            rings
        })
    }

    /// The living node of this name directly inside another.
    pub(crate) fn child(&self, parent: NodeId, name: &str) -> Option<NodeId> {
        let children = self.names.children.get_or_init(|| {
            let all = self.nodes();
            all.filter_map(|(id, node)| Some(((node.parent?, node.name.clone()), id))).collect()
        });
        children.get(&Under(parent, name)).copied()
    }

    /// The first node of a world with this name, or whose path ends in these names.
    pub(crate) fn search(&self, path: &str, world: NodeId) -> Option<NodeId> {
        let rings = self.rings();
        if let Some((first, _)) = rings.head(world, path) {
            return Some(first);
        }
        // Each instance of a template has parts of the same names, so start from the rarest.
        let parts: Vec<_> = path.split('/').collect();
        let heads = parts.iter().map(|part| rings.head(world, part)).collect::<Option<Vec<_>>>()?;
        let (rarest, &head) = heads.iter().enumerate().min_by_key(|(_, head)| head.1)?;
        let (above, below) = parts.split_at(rarest + 1);
        let ends_in = |id: &NodeId| {
            let mut names = self.scene.ancestors(*id).map(|id| &self.scene.node(id).name);
            above.iter().rev().all(|part| names.next().is_some_and(|name| name == part))
        };
        let descend = |id| below.iter().try_fold(id, |id, part| self.child(id, part));
        rings.members(head).filter(ends_in).find_map(descend)
    }

    /// Lets a node that has entered the world be found.
    pub(crate) fn index_name(&mut self, id: NodeId) {
        let (world, node) = (self.root(id), self.scene.node(id));
        if let Some(rings) = self.names.rings.get_mut() {
            rings.add(id, (world, node.name.clone()));
        }
        if let Some((children, parent)) = self.names.children.get_mut().zip(node.parent) {
            children.insert((parent, node.name.clone()), id);
        }
    }

    /// Undoes [`index_name`](Self::index_name).
    pub(crate) fn forget_name(&mut self, id: NodeId) {
        let (world, node) = (self.root(id), self.scene.node(id));
        if let Some(rings) = self.names.rings.get_mut() {
            rings.remove(id, &(world, node.name.clone()));
        }
        if let Some((children, parent)) = self.names.children.get_mut().zip(node.parent) {
            children.swap_remove(&(parent, node.name.clone()));
        }
    }
}
