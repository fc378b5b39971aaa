//! A running file: attaching, ticking and detaching.

use std::any::Any;
use std::cmp::Reverse;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::rc::Rc;

use holoscript_scene::{
    Data, Map, NodeId, Order, Scene, Site, TraitUse, Transform, Value, snake_case,
};
use holoscript_syntax::Diagnostic;
use holoscript_weather::{Clock, FLICKS_PER_SECOND};
use rayon::prelude::*;
use smol_str::SmolStr;

use crate::event::Audience;
use crate::schedule::{Actor, Schedule, Slot, SlotId};
use crate::{Context, Engine, Event, Stage, Trait, codes};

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
    pub(crate) stage: Stage,
    pub(crate) schedule: Schedule,
    engine: Engine,
    is_stopped: bool,
}

impl Deref for World {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl World {
    /// Attaches everything in a scene that `engine` has checked without errors.
    pub fn new(engine: &Engine, scene: Scene, options: Options) -> Self {
        let steps: Vec<_> = scene
            .schedule()
            .into_iter()
            .map(|step| (step.order, step.node, step.used.cloned()))
            .collect();
        let mut world = Self {
            stage: Stage::new(scene, options),
            schedule: Schedule::default(),
            engine: engine.clone(),
            is_stopped: false,
        };
        for (order, node, used) in steps {
            used.iter().for_each(|used| world.attach(order, node, used));
        }
        world
    }

    fn attach(&mut self, order: Order, node: NodeId, used: &TraitUse) {
        if self.stage.options.skip.contains(&used.name) {
            *self.stage.scene.not_simulated.entry(used.name.clone()).or_default() += 1;
            return;
        }
        let (Some(schema), Some(attach)) = (&used.schema, self.engine.attach(&used.name)) else {
            return;
        };
        let mut cx = Context::new(&mut self.stage, node, Some(schema));
        match attach(&used.keys, &mut cx) {
            Ok(instance) => {
                let obeyed = schema
                    .events
                    .iter()
                    .filter(|event| event.is_incoming)
                    .map(|event| event.name.clone());
                let updates = instance.updates();
                self.schedule.add(
                    Slot { order, node, actor: Actor::Native(schema.clone(), instance) },
                    updates,
                    obeyed.chain(cx.wanted),
                );
            }
            Err(cause) => self.stage.fail(
                codes::TRAIT_FAILED
                    .at(used.span, format!("`@{}` could not attach: {cause}", used.name)),
            ),
        }
        for (node, resource) in self.stage.new_resources.drain(..) {
            let order =
                Order { priority: Reverse(resource.borrow().priority()), rank: u32::MAX, depth: 0 };
            self.schedule.add(Slot { order, node, actor: Actor::Resource(resource) }, true, []);
        }
    }

    /// Moves the clock on by one step, delivers the events of the last, and updates everything.
    pub fn tick(&mut self) {
        if self.is_stopped {
            return;
        }
        self.stage.ticks += 1;
        self.stage.clock = self.stage.options.clock_after(self.stage.ticks);
        for event in std::mem::take(&mut self.stage.queue) {
            self.deliver(&event);
        }
        let mut with_jobs = Vec::new();
        for index in 0..self.schedule.updates.len() {
            let id = self.schedule.updates[index];
            if with_jobs.first().is_some_and(|&first: &SlotId| {
                self.schedule.slots[first].order.priority != self.schedule.slots[id].order.priority
            }) {
                self.run_jobs(&mut with_jobs);
            }
            let Slot { node, actor, .. } = &mut self.schedule.slots[id];
            match actor {
                Actor::Native(schema, instance) => {
                    instance.update(&mut Context::new(&mut self.stage, *node, Some(schema)));
                    with_jobs.extend(instance.job().map(|_| id));
                }
                Actor::Resource(resource) => {
                    resource.borrow_mut().update(&mut Context::new(&mut self.stage, *node, None))
                }
            }
        }
        self.run_jobs(&mut with_jobs);
    }

    /// Ticks until at least this much time has passed.
    pub fn advance(&mut self, length: Clock) {
        (0..self.stage.options.ticks_in(length)).for_each(|_| self.tick());
    }

    fn run_jobs(&mut self, ids: &mut Vec<SlotId>) {
        if ids.is_empty() {
            return;
        }
        ids.sort_unstable();
        let (mut slots, mut next) = (self.schedule.slots.iter_mut(), 0);
        let jobs = ids.drain(..).filter_map(|id| {
            match &mut slots.nth(id - std::mem::replace(&mut next, id + 1))?.actor {
                Actor::Native(_, instance) => instance.job(),
                Actor::Resource(_) => None,
            }
        });
        let dt = self.stage.dt();
        jobs.collect::<Vec<_>>().into_par_iter().for_each(|job| job.run(dt));
    }

    fn deliver(&mut self, event: &Event) {
        for id in self.schedule.listeners.get(&event.name).cloned().unwrap_or_default() {
            let Slot { node, actor, .. } = &mut self.schedule.slots[id];
            let is_reached = match &event.audience {
                Audience::World => self.stage.root(*node) == self.stage.root(event.source),
                Audience::Node(target) => target == node,
                Audience::Served(board) => {
                    self.stage.boards.scope_serving(&self.stage.scene, *node, board)
                        == Some(event.source)
                }
            };
            let (true, Actor::Native(schema, instance)) = (is_reached, actor) else { continue };
            let own = self.stage.scene.node(*node);
            let span = event
                .span
                .or(own.trait_named(&schema.name).map(|used| used.span))
                .unwrap_or(own.span);
            let (mut checked, mut site) = (event.clone(), Site::new(&self.stage.scene.sources));
            if let Some(obeyed) = schema.events.iter().find(|known| known.name == event.name) {
                checked.data = Data::Map(obeyed.check(
                    event.data.as_map().unwrap_or(&Map::default()),
                    span,
                    &mut site,
                ))
                .into();
            }
            let outcome = match site.diagnostics.into_iter().find(Diagnostic::is_error) {
                Some(refusal) => Err([Some(refusal.message), refusal.help]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("; ")),
                None => instance
                    .event(&checked, &mut Context::new(&mut self.stage, *node, Some(schema))),
            };
            if let Err(cause) = outcome {
                self.stage.fail(
                    codes::TRAIT_FAILED.at(
                        span,
                        format!("`@{}` cannot obey `{}`: {cause}", schema.name, event.name),
                    ),
                );
            }
        }
    }

    /// Sends an event to every world of the file, as if its root had emitted it.
    pub fn emit(&mut self, name: &str, data: &Value) {
        for root in self
            .stage
            .scene
            .scopes
            .iter()
            .filter(|scope| scope.1.outer.is_none())
            .map(|scope| *scope.0)
            .collect::<Vec<_>>()
        {
            self.send(root, Audience::World, name, data);
        }
    }

    /// Sends an event to one node.
    pub fn emit_to(&mut self, node: NodeId, name: &str, data: &Value) {
        self.send(node, Audience::Node(node), name, data);
    }

    fn send(&mut self, source: NodeId, audience: Audience, name: &str, data: &Value) {
        let event = Event {
            name: snake_case(name),
            data: data.clone(),
            clock: self.stage.clock,
            source,
            span: None,
            audience,
        };
        if let Err(failure) = self.stage.send(event, self.stage.scene.node(source).span) {
            self.stage.fail(failure);
        }
    }

    /// Detaches everything, in the reverse order of the schedule. Later ticks do nothing, and the
    /// report still tells how things stood. Dropping a world stops it too.
    pub fn stop(&mut self) {
        if std::mem::replace(&mut self.is_stopped, true) {
            return;
        }
        let mut slots: Vec<_> = self.schedule.slots.iter_mut().collect();
        slots.sort_by_key(|slot| slot.order);
        for Slot { node, actor, .. } in slots.into_iter().rev() {
            if let Actor::Native(schema, instance) = actor {
                instance.detach(&mut Context::new(&mut self.stage, *node, Some(schema)));
            }
        }
    }

    /// The first node with this name, or whose path ends in these names.
    pub fn find(&self, path: &str) -> Option<NodeId> {
        let scene = &self.stage.scene;
        let ends_in_path = |id| {
            let mut names = scene.ancestors(id).map(|id| &scene.node(id).name);
            path.rsplit('/').all(|part| names.next().is_some_and(|name| name == part))
        };
        self.nodes().find(|&(id, node)| node.name == path || ends_in_path(id)).map(|found| found.0)
    }

    /// Moves a node.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        *self.stage.transform_mut(node) = transform;
    }

    /// The trait of this type on a node.
    pub fn get<T: Trait>(&self, node: NodeId) -> Option<&T> {
        self.schedule.natives(node).find_map(|(_, instance)| (instance as &dyn Any).downcast_ref())
    }

    /// Every trait of this type, with its node.
    pub fn all<T: Trait>(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.schedule.slots.iter().filter_map(|slot| match &slot.actor {
            Actor::Native(_, instance) => {
                Some((slot.node, (&**instance as &dyn Any).downcast_ref()?))
            }
            Actor::Resource(_) => None,
        })
    }

    /// Lets the host act on the trait of this type on a node, as the trait's own calls can.
    pub fn with<T: Trait, R>(
        &mut self,
        node: NodeId,
        act: impl FnOnce(&mut T, &mut Context) -> R,
    ) -> Option<R> {
        for &id in self.schedule.by_node.get(&node)? {
            if let Actor::Native(schema, instance) = &mut self.schedule.slots[id].actor
                && let Some(found) = (&mut **instance as &mut dyn Any).downcast_mut()
            {
                return Some(act(found, &mut Context::new(&mut self.stage, node, Some(schema))));
            }
        }
        None
    }

    /// A node's `state` as it is now.
    pub fn state(&self, node: NodeId) -> Map {
        self.stage
            .scene
            .node(node)
            .behaviour
            .as_ref()
            .map(|own| own.state.clone())
            .unwrap_or_default()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.stop();
    }
}
