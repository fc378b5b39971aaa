//! The state that traits and handlers act on: nodes, the clock, blackboards, and events in flight.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use holoscript_scene::glam::DVec3;
use holoscript_scene::{Node, NodeId, OrderedMap, Pose, Scene, Transform};
use holoscript_script::Failure;
use holoscript_syntax::{Diagnostic, Span};
use holoscript_weather::{Clock, Roll};

use crate::board::Boards;
use crate::names::Names;
use crate::population::Population;
use crate::surfaces::Surfaces;
use crate::timers::Timers;
use crate::{Board, Event, MAX_PENDING, Options, Reader, Recent, Resource};

const STANDARD_GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Life {
    /// Spawned in this tick. Only code that holds it can see it.
    Pending,
    #[default]
    Alive,
    Gone,
}

/// What the runtime knows of a node besides what the scene says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Status {
    pub(crate) life: Life,
    /// How many nodes have had this id before.
    pub(crate) generation: u32,
    /// A trait wants to hear when it is moved.
    pub(crate) is_watched: bool,
    /// It has been moved since a trait was last told so.
    pub(crate) is_moved: bool,
}

impl Status {
    #[inline]
    fn note_move(&mut self, id: NodeId, moved: &mut Vec<NodeId>) {
        if self.is_watched && !std::mem::replace(&mut self.is_moved, true) {
            std::hint::cold_path();
            moved.push(id);
        }
    }
}

/// Everything in a running file but its traits and code. A [`World`](crate::World) and a
/// [`Context`](crate::Context) both dereference to it.
pub struct Stage {
    /// Its nodes are the live ones: transforms and looks change in place.
    pub(crate) scene: Scene,
    pub(crate) options: Options,
    pub(crate) status: Vec<Status>,
    /// Watched nodes that have been moved, until they are sorted into `moved_by_world`.
    pub(crate) moved: Vec<NodeId>,
    pub(crate) moved_by_world: OrderedMap<NodeId, Vec<NodeId>>,
    pub(crate) ticks: u64,
    pub(crate) clock: Clock,
    pub(crate) boards: Boards,
    pub(crate) resources: OrderedMap<(NodeId, TypeId), Rc<dyn Any>>,
    /// Resources that are not yet in the schedule, each with its world.
    pub(crate) new_resources: Vec<(NodeId, Rc<RefCell<dyn Resource>>)>,
    /// What traits on the source's nodes left behind when they detached.
    pub(crate) left: OrderedMap<(NodeId, TypeId), Box<dyn Any>>,
    /// Those of each world.
    pub(crate) surfaces: OrderedMap<NodeId, Surfaces>,
    pub(crate) names: Names,
    pub(crate) population: Population,
    pub(crate) queue: VecDeque<Event>,
    /// How many at the back of the queue are not yet in `events`.
    pub(crate) unrecorded: usize,
    pub(crate) timers: Timers,
    pub(crate) events: Recent<Event>,
    pub(crate) log: Recent<String>,
    failures: Vec<Diagnostic>,
    failed_places: OrderedMap<(Span, &'static str), ()>,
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
            left: OrderedMap::default(),
            surfaces: OrderedMap::default(),
            names: Names::default(),
            moved_by_world: OrderedMap::default(),
            population: Population::new(&scene),
            queue: VecDeque::new(),
            unrecorded: 0,
            timers: Timers::default(),
            failed_places: OrderedMap::default(),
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
        self.scene.iter().filter(|(id, _)| self.status[id.index()].life == Life::Alive)
    }

    /// The world that a node is in.
    pub fn root(&self, node: NodeId) -> NodeId {
        self.scene.root(node)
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
        self.surfaces.get(&self.root(node)).and_then(|all| all.height_at(x, z)).unwrap_or(0.0)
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

    /// What a trait on a node has left behind: see [`Context::leave`](crate::Context::leave).
    pub fn left<T: Any>(&self, node: NodeId) -> Option<&T> {
        self.left.get(&(node, TypeId::of::<T>()))?.downcast_ref()
    }

    /// Whether a node has been destroyed.
    pub fn is_gone(&self, node: NodeId) -> bool {
        self.status[node.index()].life == Life::Gone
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
        self.status[id.index()].note_move(id, &mut self.moved);
        &mut self.scene.nodes[id.index()].transform
    }

    /// The same for many nodes, each with a number.
    #[inline]
    pub(crate) fn transform_each(
        &mut self,
        nodes: impl Iterator<Item = (NodeId, f64)>,
        change: impl Fn(&mut Transform, f64),
    ) {
        let (all, status) = (&mut self.scene.nodes[..], &mut self.status[..]);
        for (id, number) in nodes {
            status[id.index()].note_move(id, &mut self.moved);
            change(&mut all[id.index()].transform, number);
        }
    }

    /// A stream of random numbers for one purpose of one node.
    pub(crate) fn roll(&self, node: NodeId, purpose: &str) -> Roll {
        Roll::new(self.options.seed.unwrap_or(0), &[purpose, &self.scene.path(node)].join(" "))
    }

    /// Refuses one more event or timer if too many wait.
    pub(crate) fn check_pending(&self) -> Result<(), Failure> {
        if self.queue.len() + self.timers.len() < MAX_PENDING {
            return Ok(());
        }
        let message = format!("more than the limit of {MAX_PENDING} events and timers are waiting");
        Err(Failure::limit(message).help("look for an event or a timer that sends itself again"))
    }

    pub(crate) fn send(&mut self, event: Event) -> Result<(), Failure> {
        self.check_pending()?;
        self.queue.push_back(event);
        self.unrecorded += 1;
        Ok(())
    }

    /// For a sender that cannot be told of a failure, whose node is blamed.
    pub(crate) fn send_or_fail(&mut self, event: Event) {
        let span = self.scene.node(event.source).span;
        if let Err(failure) = self.send(event) {
            self.fail(Diagnostic { span, ..failure.into_diagnostic() });
        }
    }

    /// Records a failure, unless one of its kind at its place already is.
    pub(crate) fn fail(&mut self, failure: Diagnostic) {
        if self.failed_places.insert((failure.span, failure.code.name), ()).is_none() {
            self.failures.push(failure);
        }
    }
}
