//! Nodes as they come and go, and room for spawned ones.

use std::collections::{BTreeSet, VecDeque};

use holoscript_scene::{MAX_NODES, Node, NodeId, OrderedMap, Role, Scene, Scope, indexed_name};
use holoscript_script::Failure;
use holoscript_syntax::limits::MAX_NESTING;
use smol_str::SmolStr;

use crate::Stage;
use crate::stage::{Life, Status};

/// The ticks after which no event or change that names a destroyed node can still be waiting.
const COOLING: u64 = 2;

pub(crate) struct Population {
    /// How many nodes the source declares. Spawned ones follow them, each with all inside it.
    declared: usize,
    /// The nodes that are not gone.
    count: usize,
    /// How many times anything has been spawned.
    spawns: usize,
    /// For each scope, what was spawned in it, with the number of each spawn.
    spawned: OrderedMap<NodeId, OrderedMap<NodeId, usize>>,
    /// For each number of nodes, the runs of ids that are free, with the tick from which each is.
    free: OrderedMap<usize, VecDeque<(u64, NodeId)>>,
    /// Each living camera under its world.
    cameras: BTreeSet<(NodeId, NodeId)>,
}

impl Population {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (declared, (spawned, free)) = (scene.nodes.len(), Default::default());
        let cameras = scene.iter().filter(|(_, node)| node.role == Role::Camera);
        let cameras = cameras.map(|(id, _)| (scene.root(id), id)).collect();
        Self { declared, count: declared, spawns: 0, spawned, free, cameras }
    }

    pub(crate) fn is_spawned(&self, node: NodeId) -> bool {
        node.index() >= self.declared
    }
}

impl Stage {
    /// The first living camera in the world of a node. Those of the source come before spawned ones.
    pub fn camera(&self, node: NodeId) -> Option<NodeId> {
        let world = self.root(node);
        let mut cameras =
            self.population.cameras.range((world, NodeId(0))..=(world, NodeId(u32::MAX)));
        cameras.next().map(|found| found.1)
    }

    /// The living nodes directly inside one: those of the source, then those spawned, oldest first.
    pub(crate) fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        let mut spawned: Vec<_> =
            self.population.spawned.get(&parent).into_iter().flatten().collect();
        spawned.sort_unstable_by_key(|&(_, number)| number);
        let all = self.scene.children(Some(parent)).chain(spawned.into_iter().map(|(id, _)| *id));
        all.filter(|id| self.status[id.index()].life == Life::Alive)
    }

    /// A node and those that were declared inside it.
    pub(crate) fn extent(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + use<> {
        (node.0..=node.0 + self.scene.node(node).descendants).map(NodeId)
    }

    /// A node and all inside it that are not gone, each before its descendants.
    pub(crate) fn subtree(&self, node: NodeId) -> Vec<NodeId> {
        let (mut all, mut roots) = (Vec::new(), vec![node]);
        while let Some(root) = roots.pop() {
            for id in self.extent(root).filter(|id| self.status[id.index()].life != Life::Gone) {
                all.push(id);
                roots.extend(
                    self.population.spawned.get(&id).into_iter().flat_map(OrderedMap::keys),
                );
            }
        }
        all
    }

    /// Puts the nodes of a template in a scope, where they wait to [`enter`](Self::enter) the world.
    pub(crate) fn spawn(
        &mut self,
        mut nodes: Vec<Node>,
        scope: NodeId,
        name: Option<&str>,
    ) -> Result<NodeId, Failure> {
        let (population, scene, size) = (&mut self.population, &mut self.scene, nodes.len());
        if population.count + size > MAX_NODES || scene.nodes.len() + size > 2 * MAX_NODES {
            let message = format!("this takes the world past the limit of {MAX_NODES} nodes");
            return Err(Failure::limit(message).help("`destroy` those that are no longer needed"));
        }
        if scene.ancestors(scope).count() >= MAX_NESTING {
            return Err(Failure::limit(format!("nodes would nest more than {MAX_NESTING} deep")));
        }
        let free = population
            .free
            .get_mut(&size)
            .and_then(|free| free.pop_front_if(|run| run.0 <= self.ticks));
        let root = free.map_or(NodeId(scene.nodes.len() as u32), |run| run.1);
        (population.count, population.spawns) = (population.count + size, population.spawns + 1);
        population.spawned.entry(scope).or_default().insert(root, population.spawns);
        nodes[0].name =
            name.map_or_else(|| indexed_name(&nodes[0].name, population.spawns), SmolStr::from);
        for (id, mut node) in (root.0..).map(NodeId).zip(nodes) {
            let parent = node.parent.map_or(scope, |parent| NodeId(root.0 + parent.0));
            let outer = scene.node(parent).scope;
            (node.parent, node.scope) =
                (Some(parent), if node.role.is_scope() { id } else { outer });
            if node.role.is_scope() {
                let depth = scene.scopes[&outer].depth + 1;
                scene.scopes.insert(id, Scope { outer: Some(outer), depth, ..Scope::default() });
            }
            let generation =
                self.status.get(id.index()).map_or(0, |old| old.generation.wrapping_add(1));
            let status = Status { life: Life::Pending, generation, ..Status::default() };
            if free.is_some() {
                (scene.nodes[id.index()], self.status[id.index()]) = (node, status);
            } else {
                scene.nodes.push(node);
                self.status.push(status);
            }
        }
        Ok(root)
    }

    /// Makes spawned nodes a part of the world, and gives them.
    pub(crate) fn enter(&mut self, root: NodeId) -> Vec<NodeId> {
        while let Node { name, parent: Some(scope), .. } = self.scene.node(root)
            && self.child(*scope, name).is_some()
        {
            self.scene.nodes[root.index()].name =
                indexed_name(name, self.population.spawned[scope][&root]);
        }
        let entered: Vec<_> =
            self.extent(root).filter(|id| self.status[id.index()].life == Life::Pending).collect();
        for &id in &entered {
            self.status[id.index()].life = Life::Alive;
            self.index_name(id);
            if self.scene.node(id).role == Role::Camera {
                self.population.cameras.insert((self.root(id), id));
            }
        }
        entered
    }

    /// Takes a node out of the world. It stays in the scene until a later one takes its id.
    pub(crate) fn bury(&mut self, id: NodeId) {
        if self.status[id.index()].life == Life::Alive {
            self.forget_name(id);
        }
        let (population, node, status) =
            (&mut self.population, self.scene.node(id), &mut self.status[id.index()]);
        if node.role == Role::Camera {
            population.cameras.remove(&(self.scene.root(id), id));
        }
        *status = Status { life: Life::Gone, generation: status.generation, ..Status::default() };
        population.count -= 1;
        let siblings = node.parent.and_then(|parent| population.spawned.get_mut(&parent));
        if siblings.and_then(|siblings| siblings.swap_remove(&id)).is_some() {
            let free = population.free.entry(node.descendants as usize + 1).or_default();
            free.push_back((self.ticks + COOLING + 1, id));
        }
        if node.role.is_scope() {
            self.boards.forget(&self.scene, id);
            self.scene.scopes.swap_remove(&id);
        }
    }
}
