//! The state that traits and handlers act on: nodes, the clock, blackboards, and events in flight.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use holoscript_scene::glam::DVec3;
use holoscript_scene::{Node, NodeId, OrderedMap, Pose, Scene, Transform};
use holoscript_syntax::{Diagnostic, Span};
use holoscript_weather::Clock;

use crate::board::Boards;
use crate::{Board, Event, MAX_PENDING, Options, Reader, Recent, Resource, Surface};

const STANDARD_GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

/// What the runtime knows of a node besides what the scene says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Status {
    pub(crate) is_gone: bool,
    /// A trait wants to hear when it is moved.
    pub(crate) is_watched: bool,
    /// It is in [`Stage::moved`].
    pub(crate) is_moved: bool,
}

/// Everything in a running file but its traits and code. A [`World`](crate::World) and a
/// [`Context`](crate::Context) both dereference to it.
pub struct Stage {
    /// Its nodes are the live ones: transforms and looks change in place.
    pub(crate) scene: Scene,
    pub(crate) options: Options,
    pub(crate) status: Vec<Status>,
    pub(crate) moved: Vec<NodeId>,
    pub(crate) ticks: u64,
    pub(crate) clock: Clock,
    pub(crate) boards: Boards,
    pub(crate) resources: OrderedMap<(NodeId, TypeId), Rc<dyn Any>>,
    /// Resources that are not yet in the schedule, each with its world.
    pub(crate) new_resources: Vec<(NodeId, Rc<RefCell<dyn Resource>>)>,
    pub(crate) surfaces: Vec<(NodeId, Weak<RefCell<dyn Surface>>)>,
    pub(crate) queue: Vec<Event>,
    pub(crate) events: Recent<Event>,
    pub(crate) log: Recent<String>,
    pub(crate) failures: Vec<Diagnostic>,
}

impl Stage {
    pub(crate) fn new(scene: Scene, options: Options) -> Self {
        Self {
            status: vec![Status::default(); scene.nodes.len()],
            moved: Vec::new(),
            ticks: 0,
            clock: options.start,
            boards: Boards::default(),
            resources: OrderedMap::default(),
            new_resources: Vec::new(),
            surfaces: Vec::new(),
            queue: Vec::new(),
            events: Recent::default(),
            log: Recent::default(),
            failures: Vec::new(),
            scene,
            options,
        }
    }

    /// The scene, with each node's transform and look as they are now.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What the world was started with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The clock.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The ticks since the start.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The seconds in a tick.
    pub fn dt(&self) -> f64 {
        1.0 / f64::from(self.options.tick_rate.get())
    }

    /// Every node that has not been destroyed.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.scene.iter().filter(|(id, _)| !self.status[id.index()].is_gone)
    }

    /// The world that a node is in.
    pub fn root(&self, node: NodeId) -> NodeId {
        self.scene.ancestors(self.scene.node(node).scope).last().unwrap_or(node)
    }

    /// A node's place in its world.
    pub fn pose(&self, id: NodeId) -> Pose {
        let node = self.scene.node(id);
        let own = node.transform.pose();
        node.parent.map_or(own, |parent| self.pose(parent).then(&own))
    }

    /// The gravity of the nearest `environment` around a node, or the Earth's.
    pub fn gravity(&self, node: NodeId) -> DVec3 {
        self.scene
            .ancestors(node)
            .find_map(|id| self.scene.node(id).gravity())
            .unwrap_or(STANDARD_GRAVITY)
    }

    /// The height of the highest terrain or water at a place in the world of `node`, or else 0.
    pub fn surface_at(&self, node: NodeId, x: f64, z: f64) -> f64 {
        let root = self.root(node);
        let surfaces = self
            .surfaces
            .iter()
            .filter(|surface| surface.0 == root)
            .filter_map(|surface| surface.1.upgrade());
        surfaces
            .filter_map(|surface| surface.borrow().height_at(x, z))
            .reduce(f64::max)
            .unwrap_or(0.0)
    }

    /// Looks at the blackboard that serves a node, or at its defaults if there is no hub.
    pub fn read<B: Board + Default, R>(&self, node: NodeId, look: impl FnOnce(&B) -> R) -> R {
        Reader::new(Rc::new(RefCell::new(self.boards.resolve(
            &self.scene,
            node,
            &B::name().into(),
        ))))
        .read(look)
    }

    /// What handlers have printed.
    pub fn log(&self) -> &Recent<String> {
        &self.log
    }

    /// The events that have been sent.
    pub fn events(&self) -> &Recent<Event> {
        &self.events
    }

    /// What has gone wrong, each once.
    pub fn failures(&self) -> &[Diagnostic] {
        &self.failures
    }

    /// A node's transform, to change. Traits that watch the node are told.
    #[inline]
    pub(crate) fn transform_mut(&mut self, id: NodeId) -> &mut Transform {
        let status = &mut self.status[id.index()];
        if status.is_watched && !std::mem::replace(&mut status.is_moved, true) {
            self.moved.push(id);
        }
        &mut self.scene.nodes[id.index()].transform
    }

    /// Queues an event, unless too many wait. `span` is the place to blame.
    pub(crate) fn send(&mut self, event: Event, span: Span) -> Result<(), Diagnostic> {
        if self.queue.len() >= MAX_PENDING {
            let message = format!("more than the limit of {MAX_PENDING} events are waiting");
            return Err(holoscript_syntax::codes::LIMIT
                .at(span, message)
                .help("look for an event whose handler sends it again"));
        }
        self.events.push(event.clone());
        self.queue.push(event);
        Ok(())
    }

    /// Records a failure, unless one of its kind at its place already is.
    pub(crate) fn fail(&mut self, failure: Diagnostic) {
        if self
            .failures
            .iter()
            .all(|earlier| (earlier.span, earlier.code) != (failure.span, failure.code))
        {
            self.failures.push(failure);
        }
    }
}
