//! Nodes as they come and go: room for spawned ones, and the index of names.

use std::cell::OnceCell;
use std::collections::VecDeque;

use holoscript_scene::{MAX_NODES, Node, NodeId, OrderedMap, Scene, Scope, indexed_name};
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
    /// Made when it is first needed.
    names: OnceCell<Names>,
}

/// For each name, a ring of the nodes that have it, in the order that they entered the world.
#[derive(Default)]
struct Names {
    first: OrderedMap<SmolStr, NodeId>,
    /// For each node, the one before it and the one after it.
    neighbours: Vec<[NodeId; 2]>,
}

impl Names {
    fn add(&mut self, id: NodeId, name: &SmolStr) {
        self.neighbours.resize(self.neighbours.len().max(id.index() + 1), [id; 2]);
        self.neighbours[id.index()] = [id; 2];
        let first = *self.first.entry(name.clone()).or_insert(id);
        let last = std::mem::replace(&mut self.neighbours[first.index()][0], id);
        self.neighbours[last.index()][1] = id;
        self.neighbours[id.index()] = [last, first];
    }

    fn remove(&mut self, id: NodeId, name: &SmolStr) {
        let [before, after] = self.neighbours[id.index()];
        (self.neighbours[before.index()][1], self.neighbours[after.index()][0]) = (after, before);
        if after == id {
            self.first.swap_remove(name);
        } else if self.first[name] == id {
            self.first[name] = after;
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = NodeId> + use<'_> {
        let first = self.first.get(name).copied();
        let next = move |id: &NodeId| {
            Some(self.neighbours[id.index()][1]).filter(|&next| Some(next) != first)
        };
        std::iter::successors(first, next)
    }
}

impl Population {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (declared, (spawned, free, names)) = (scene.nodes.len(), Default::default());
        Self { declared, count: declared, spawns: 0, spawned, free, names }
    }

    pub(crate) fn is_spawned(&self, node: NodeId) -> bool {
        node.index() >= self.declared
    }
}

impl Stage {
    fn names(&self) -> &Names {
        self.population.names.get_or_init(|| {
            let mut names = Names::default();
            self.nodes().for_each(|(id, node)| names.add(id, &node.name));
            names
        })
    }

    /// The first node with this name, or whose path ends in these names, in one world or in any.
    pub(crate) fn search(&self, path: &str, world: Option<NodeId>) -> Option<NodeId> {
        let is_in_world = |id: &NodeId| world.is_none_or(|root| self.root(*id) == root);
        let named = |name| self.names().named(name).filter(is_in_world);
        named(path).next().or_else(|| {
            let (folder, last) = path.rsplit_once('/')?;
            let ends_in_path = |id: &NodeId| {
                let mut names = self.scene.ancestors(*id).map(|id| &self.scene.node(id).name);
                path.rsplit('/').all(|part| names.next().is_some_and(|name| name == part))
            };
            // Each instance of a template has a part of the same name, so go by the instance's.
            let parent = folder.rsplit('/').next()?;
            if named(last).nth(8).is_some() && named(parent).nth(8).is_none() {
                return named(parent).flat_map(|parent| self.children(parent)).find(ends_in_path);
            }
            named(last).find(ends_in_path)
        })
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
        let Node { name, parent, .. } = self.scene.node(root);
        if self.names().named(name).any(|other| self.scene.node(other).parent == *parent) {
            let number = parent.map_or(0, |scope| self.population.spawned[&scope][&root]);
            self.scene.nodes[root.index()].name = indexed_name(name, number);
        }
        let entered: Vec<_> =
            self.extent(root).filter(|id| self.status[id.index()].life == Life::Pending).collect();
        for &id in &entered {
            self.status[id.index()].life = Life::Alive;
            self.population
                .names
                .get_mut()
                .into_iter()
                .for_each(|names| names.add(id, &self.scene.node(id).name));
        }
        entered
    }

    /// Takes a node out of the world. It stays in the scene until a later one takes its id.
    pub(crate) fn bury(&mut self, id: NodeId) {
        let (population, node, status) =
            (&mut self.population, self.scene.node(id), &mut self.status[id.index()]);
        if let Some(names) = population.names.get_mut().filter(|_| status.life == Life::Alive) {
            names.remove(id, &node.name);
        }
        if status.is_moved {
            self.moved.retain(|&moved| moved != id);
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
