//! What a trait written in Rust can see and do.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use holoscript_scene::{Node, NodeId, TraitSchema, Transform, Value, snake_case};
use holoscript_weather::Clock;
use smol_str::SmolStr;

use crate::event::Audience;
use crate::{Board, Event, Reader, Resource, Stage, Surface, Writer};

/// A trait's view of its world, for the length of one call.
pub struct Context<'a> {
    pub(crate) stage: &'a mut Stage,
    pub(crate) id: NodeId,
    /// `None` for a resource.
    pub(crate) schema: Option<&'a TraitSchema>,
    /// The events that it has asked for in this call.
    pub(crate) wanted: Vec<SmolStr>,
}

impl Deref for Context<'_> {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        self.stage
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(stage: &'a mut Stage, id: NodeId, schema: Option<&'a TraitSchema>) -> Self {
        stage.boards.revision += 1;
        Self { stage, id, schema, wanted: Vec::new() }
    }

    /// The trait's node.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// That node, as it is now.
    pub fn node(&self) -> &Node {
        self.scene.node(self.id)
    }

    /// A seed of this trait's own, from the world's seed and the node's path.
    pub fn seed(&self) -> u64 {
        self.roll(self.id, self.schema.map_or("", |schema| &schema.name)).bits(0)
    }

    /// A handle to the blackboard that serves this node. The schema must declare that it reads it.
    pub fn reader<B: Board + Default>(&mut self) -> Result<Reader<B>, String> {
        if self.schema.is_some_and(|schema| schema.reads.iter().all(|read| read.board != B::name()))
        {
            return Err(format!("its schema does not declare that it reads `{}`", B::name()));
        }
        Ok(Reader::new(self.stage.boards.link(&self.stage.scene, self.id, &B::name().into())))
    }

    /// Gives this node's scope a blackboard, until this trait detaches. The schema must declare it.
    pub fn writer<B: Board>(&mut self, board: B) -> Result<Writer<B>, String> {
        let name = self.written().filter(|name| *name == B::name());
        let name = name
            .ok_or_else(|| format!("its schema does not declare that it writes `{}`", B::name()))?;
        let (board, scope) = (Rc::new(RefCell::new(board)), self.node().scope);
        self.stage.boards.write(&self.stage.scene, scope, name, Some(board.clone()));
        Ok(Writer(board))
    }

    fn written(&self) -> Option<&'a SmolStr> {
        Some(&self.schema?.writes.as_ref()?.name)
    }

    /// Whether this trait is the hub whose blackboard a node reads.
    pub fn serves(&self, node: NodeId) -> bool {
        self.written().and_then(|name| self.boards.scope_serving(&self.scene, node, name))
            == Some(self.node().scope)
    }

    /// The one value of this type in this node's world, which `make` makes if there is none yet.
    pub fn resource<R: Resource>(&mut self, make: impl FnOnce(&mut Self) -> R) -> Rc<RefCell<R>> {
        let key = (self.root(self.id), TypeId::of::<R>());
        if let Some(found) =
            self.resources.get(&key).and_then(|found| Rc::clone(found).downcast().ok())
        {
            return found;
        }
        let resource = Rc::new(RefCell::new(make(self)));
        self.stage.resources.insert(key, resource.clone() as Rc<dyn Any>);
        self.stage.new_resources.push((key.0, resource.clone()));
        resource
    }

    /// Lets something answer `surface_at` in this node's world, for as long as it lives. Call it again
    /// whenever its [`reach`](Surface::reach) has changed.
    pub fn add_surface(&mut self, surface: &Rc<RefCell<impl Surface + 'static>>) {
        let surface: Rc<RefCell<dyn Surface>> = surface.clone();
        self.stage.surfaces.entry(self.root(self.id)).or_default().add(&surface);
    }

    /// While detaching, leaves a value for the host, or for the trait that attaches in this one's place.
    /// Nothing is kept for a spawned node, of which there can be no end.
    pub fn leave<T: Any>(&mut self, value: T) {
        if !self.population.is_spawned(self.id) {
            self.stage.left.insert((self.id, TypeId::of::<T>()), Box::new(value));
        }
    }

    /// Sets a node's transform. Traits that watch the node are not told.
    pub fn place(&mut self, node: NodeId, transform: Transform) {
        self.stage.scene.nodes[node.index()].transform = transform;
    }

    /// Asks for [`take_moved`](Self::take_moved) to list a node whenever code or the host moves it.
    pub fn watch(&mut self, node: NodeId) {
        self.stage.status[node.index()].is_watched = true;
    }

    /// The watched nodes of this world that have been moved since the last call.
    pub fn take_moved(&mut self) -> Vec<NodeId> {
        let Stage { scene, status, moved, moved_by_world, .. } = &mut *self.stage;
        moved
            .drain(..)
            .for_each(|node| moved_by_world.entry(scene.root(node)).or_default().push(node));
        let world = scene.root(self.id);
        let mut here = moved_by_world.swap_remove(&world).unwrap_or_default();
        // One that has been destroyed since is no longer marked, and its id may be another's by now.
        here.retain(|&node| {
            scene.root(node) == world && std::mem::take(&mut status[node.index()].is_moved)
        });
        here
    }

    /// While attaching, asks for the events of this name.
    pub fn listen(&mut self, event: &str) {
        self.wanted.push(snake_case(event));
    }

    /// Sends an event that happened at `clock`. A hub's reaches the nodes that it serves, and any
    /// other trait's its whole world.
    pub fn emit(&mut self, name: &str, data: Value, clock: Clock) {
        let (source, audience) = Audience::of_trait(&self.scene, self.id, self.schema);
        self.stage.send_or_fail(Event::new(name, data, clock, source, audience));
    }

    /// Sends an event to one node, as from that node.
    pub fn emit_to(&mut self, node: NodeId, name: &str, data: Value) {
        self.stage.send_or_fail(Event::new(name, data, self.clock, node, Audience::Node(node)));
    }
}
