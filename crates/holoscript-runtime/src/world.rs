//! A running file, as its host sees it.

use std::any::Any;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::rc::Rc;

use holoscript_scene::{Map, NodeId, Scene, Transform, Value};
use holoscript_script::Machine;
use holoscript_weather::{Clock, FLICKS_PER_SECOND};
use smol_str::SmolStr;

use crate::event::Audience;
use crate::schedule::Actor;
use crate::simulation::Simulation;
use crate::{Context, Engine, Event, Stage, Trait};

/// How a world is started.
#[derive(Clone)]
pub struct Options {
    /// The clock at the start. The sky jumps there, and everything else starts fresh.
    pub start: Clock,
    /// Ticks a second.
    pub tick_rate: NonZeroU32,
    /// Takes the place of every hub's `seed`, and seeds all else that is random.
    pub seed: Option<u64>,
    /// Traits to leave out, by their own names.
    pub skip: Vec<SmolStr>,
    /// Values that the host hands to traits, each found by its type with [`Options::input`].
    pub inputs: Vec<Rc<dyn Any>>,
}

impl Default for Options {
    fn default() -> Self {
        const SIXTY: NonZeroU32 = NonZeroU32::new(60).unwrap();
        Self {
            start: Clock::ZERO,
            tick_rate: SIXTY,
            seed: None,
            skip: Vec::new(),
            inputs: Vec::new(),
        }
    }
}

impl Options {
    /// The input of this type.
    pub fn input<T: Any>(&self) -> Option<&T> {
        self.inputs.iter().find_map(|input| input.downcast_ref())
    }

    /// The ticks that it takes for at least this much time to pass.
    pub fn ticks_in(&self, length: Clock) -> u64 {
        let flicks = u128::try_from(length.flicks()).unwrap_or(0);
        (flicks * u128::from(self.tick_rate.get())).div_ceil(FLICKS_PER_SECOND as u128) as u64
    }

    /// The clock after so many ticks. It is worked out afresh, so no rounding builds up at any rate.
    pub fn clock_after(&self, ticks: u64) -> Clock {
        let rate = u64::from(self.tick_rate.get());
        let part = (ticks % rate) as i64 * FLICKS_PER_SECOND / rate as i64;
        self.start + Clock::SECOND * (ticks / rate) as i64 + Clock::from_flicks(part)
    }
}

/// The worlds of one file, running side by side on one clock.
pub struct World {
    pub(crate) simulation: Simulation,
    /// Kept apart from the simulation, which is its host.
    pub(crate) machine: Machine,
}

impl Deref for World {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.simulation.stage
    }
}

impl World {
    /// Attaches everything in a scene that `engine` has checked without errors.
    pub fn new(engine: &Engine, scene: Scene, options: Options) -> Self {
        let mut machine = Machine::default();
        let simulation = Simulation::new(engine, scene, options, &mut machine.heap);
        let mut world = Self { simulation, machine };
        world.simulation.start(&mut world.machine);
        world
    }

    /// Moves the clock on by one step, delivers the events of the last, and updates everything.
    pub fn tick(&mut self) {
        self.simulation.tick(&mut self.machine);
    }

    /// Ticks until at least this much time has passed.
    pub fn advance(&mut self, length: Clock) {
        (0..self.options.ticks_in(length)).for_each(|_| self.tick());
    }

    /// Sends an event to every world of the file. One that a hub obeys goes to the outermost hubs.
    pub fn emit(&mut self, name: &str, data: &Value) {
        for root in self.scene.children(None).collect::<Vec<_>>() {
            self.send(root, Audience::FromHost, name, data);
        }
    }

    /// Whether any handler or trait now takes the events of this name.
    pub fn is_handled(&self, name: &str) -> bool {
        self.simulation.schedule.listeners(&holoscript_scene::snake_case(name)).next().is_some()
    }

    /// Sends an event to one node.
    pub fn emit_to(&mut self, node: NodeId, name: &str, data: &Value) {
        self.send(node, Audience::Node(node), name, data);
    }

    fn send(&mut self, source: NodeId, audience: Audience, name: &str, data: &Value) {
        let event = Event::new(name, data.clone(), self.clock, source, audience);
        // Its handlers were counted among those that nothing can fire.
        self.simulation.stage.scene.not_simulated.shift_remove(&*format!("on_{}", event.name));
        self.simulation.stage.send_or_fail(event);
        self.simulation.record_events(&self.machine.heap);
    }

    /// Detaches everything, in the reverse order of the schedule. Later ticks do nothing, and the
    /// report still tells how things stood. Dropping a world stops it too.
    pub fn stop(&mut self) {
        self.simulation.stop(&mut self.machine);
    }

    /// The first node with this name, or whose path ends in these names.
    pub fn find(&self, path: &str) -> Option<NodeId> {
        self.scene.children(None).find_map(|world| self.search(path, world))
    }

    /// Moves a node.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        *self.simulation.stage.transform_mut(node) = transform;
    }

    /// The trait of this type on a node.
    pub fn get<T: Trait>(&self, node: NodeId) -> Option<&T> {
        let mut natives = self.simulation.schedule.natives(node);
        natives.find_map(|(_, instance)| (instance as &dyn Any).downcast_ref())
    }

    /// Every trait of this type, with its node.
    pub fn all<T: Trait>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.simulation.schedule.slots.values().filter_map(|slot| match &slot.actor {
            Actor::Native(_, instance) => {
                Some((slot.node, (&**instance as &dyn Any).downcast_ref()?))
            }
            _ => None,
        })
    }

    /// Lets the host act on the trait of this type on a node, as the trait's own calls can.
    pub fn with<T: Trait, R>(
        &mut self,
        node: NodeId,
        act: impl FnOnce(&mut T, &mut Context) -> R,
    ) -> Option<R> {
        let (Simulation { schedule, stage, .. }, mut act) = (&mut self.simulation, Some(act));
        let outcome = schedule.find_native(node, |schema, instance| {
            let found = (instance as &mut dyn Any).downcast_mut()?;
            Some(act.take()?(found, &mut Context::new(stage, node, Some(schema))))
        });
        self.simulation.record_events(&self.machine.heap);
        outcome
    }

    /// A node's `state` as it is now.
    pub fn state(&self, node: NodeId) -> Map {
        self.simulation.state(&self.machine.heap, node)
    }

    /// The same with each time, angle, `Set` and `Map` under a [tag](holoscript_script::tags), so that
    /// [`set_state`](Self::set_state) gives it back as it was.
    pub fn exact_state(&self, node: NodeId) -> Map {
        self.simulation.exact_state(&self.machine.heap, node)
    }

    /// Sets one key of a node's `state`.
    pub fn set_state(&mut self, node: NodeId, key: &str, value: &Value) {
        if let Err(failure) = self.simulation.set_state(&mut self.machine, node, key, value) {
            self.simulation.report(failure, node);
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // A trait that has panicked may panic again, which would abort.
        if !std::thread::panicking() {
            self.stop();
        }
    }
}
