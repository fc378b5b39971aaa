//! Blackboards: one hub writes each, and the nodes in its scope hold read-only handles to it.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::rc::Rc;

use holoscript_scene::glam::DVec3;
use holoscript_scene::{Map, NodeId, OrderedMap, Scene, Value};
use smol_str::SmolStr;

/// What a hub writes. Its fields are those of the hub's [`BoardSchema`](holoscript_scene::BoardSchema).
pub trait Board: Any {
    /// The name that consumers and handlers know it by.
    fn name() -> &'static str
    where
        Self: Sized;

    /// A field, by its index in the schema, at a place in the world, or with none at the scope's origin.
    fn field(&self, index: usize, position: Option<DVec3>) -> Value;

    /// Whether every place has the same values in this tick.
    fn is_uniform(&self) -> bool {
        true
    }

    /// Calls one of the schema's methods. An error is shown to the world's author.
    fn call(&self, method: &str, _arguments: &[Value]) -> Result<Value, String> {
        Err(format!("there is no method `{method}`"))
    }
}

pub(crate) type Shared = Rc<RefCell<dyn Board>>;

/// The blackboard that serves one scope. It follows hubs as they attach and detach.
pub(crate) type Link = Rc<RefCell<Option<Shared>>>;

/// A consumer's handle, resolved when it attaches.
pub struct Reader<B> {
    link: Link,
    board: PhantomData<B>,
}

impl<B: Board + Default> Reader<B> {
    pub(crate) fn new(link: Link) -> Self {
        Self { link, board: PhantomData }
    }

    /// Looks at what the hub wrote in this tick, or at the defaults if there is no hub.
    pub fn read<R>(&self, look: impl FnOnce(&B) -> R) -> R {
        let link = self.link.borrow();
        let board = link.as_ref().map(|board| board.borrow());
        match board.as_deref().and_then(|board| (board as &dyn Any).downcast_ref()) {
            Some(board) => look(board),
            None => look(&B::default()),
        }
    }
}

/// A hub's handle: the only one that writes.
pub struct Writer<B>(pub(crate) Rc<RefCell<B>>);

impl<B> Writer<B> {
    /// The blackboard, to look at.
    pub fn get(&self) -> std::cell::Ref<'_, B> {
        self.0.borrow()
    }

    /// The blackboard, to change.
    pub fn get_mut(&mut self) -> RefMut<'_, B> {
        self.0.borrow_mut()
    }
}

/// A node's scope, then each one around that.
fn scopes_around(scene: &Scene, node: NodeId) -> impl Iterator<Item = NodeId> {
    let outer = |&scope: &NodeId| Some(scene.node(scene.node(scope).parent?).scope);
    std::iter::successors(Some(scene.node(node).scope), outer)
}

/// Every blackboard of a running file, each under its scope and its name.
#[derive(Default)]
pub(crate) struct Boards {
    /// `None` once its hub has detached: the scope then has the defaults, not the outer scope's values.
    written: OrderedMap<(NodeId, SmolStr), Option<Shared>>,
    /// By name, and then by scope.
    links: OrderedMap<SmolStr, OrderedMap<NodeId, Link>>,
    /// Each scope, with each scope that has a link and is it or lies inside it.
    linked: BTreeSet<(NodeId, NodeId)>,
    /// Goes up whenever a blackboard may have changed.
    pub(crate) revision: u64,
}

impl Boards {
    /// The nearest scope around a node in which a hub has written this blackboard.
    pub(crate) fn scope_serving(
        &self,
        scene: &Scene,
        node: NodeId,
        name: &SmolStr,
    ) -> Option<NodeId> {
        scopes_around(scene, node).find(|&scope| self.written.contains_key(&(scope, name.clone())))
    }

    pub(crate) fn resolve(&self, scene: &Scene, node: NodeId, name: &SmolStr) -> Option<Shared> {
        self.written[&(self.scope_serving(scene, node, name)?, name.clone())].clone()
    }

    pub(crate) fn link(&mut self, scene: &Scene, node: NodeId, name: &SmolStr) -> Link {
        let board = self.resolve(scene, node, name);
        self.linked.extend(scopes_around(scene, node).map(|outer| (outer, scene.node(node).scope)));
        let link = self.links.entry(name.clone()).or_default().entry(scene.node(node).scope);
        Rc::clone(link.or_insert_with(|| Rc::new(RefCell::new(board))))
    }

    /// Gives a scope a blackboard, or takes it away.
    pub(crate) fn write(
        &mut self,
        scene: &Scene,
        scope: NodeId,
        name: &SmolStr,
        board: Option<Shared>,
    ) {
        self.written.insert((scope, name.clone()), board);
        self.revision += 1;
        for &(_, inner) in self.linked.range((scope, NodeId(0))..=(scope, NodeId(u32::MAX))) {
            if let Some(link) = self.links.get(name).and_then(|links| links.get(&inner)) {
                *link.borrow_mut() = self.resolve(scene, inner, name);
            }
        }
    }

    /// Drops all that belongs to a scope that is gone.
    pub(crate) fn forget(&mut self, scene: &Scene, scope: NodeId) {
        scopes_around(scene, scope).for_each(|outer| _ = self.linked.remove(&(outer, scope)));
        self.links.values_mut().for_each(|links| _ = links.swap_remove(&scope));
        for board in scene.registry.boards() {
            self.written.swap_remove(&(scope, board.name.clone()));
        }
    }

    /// Each blackboard whose hub is attached, with its scope and its name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (NodeId, &SmolStr, &Shared)> {
        self.written
            .iter()
            .filter_map(|((scope, name), board)| Some((*scope, name, board.as_ref()?)))
    }
}

/// Every field of a blackboard at a place, or with no blackboard, their defaults.
pub(crate) fn fields(
    scene: &Scene,
    name: &str,
    board: Option<&Shared>,
    position: Option<DVec3>,
) -> Map {
    let keys = scene.registry.board(name).into_iter().flat_map(|board| &board.fields).enumerate();
    keys.map(|(index, key)| {
        (
            &*key.name,
            board
                .map_or_else(|| key.default.clone(), |board| board.borrow().field(index, position)),
        )
    })
    .collect()
}
