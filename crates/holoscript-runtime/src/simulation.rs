//! The tick.

use holoscript_scene::{Loads, NodeId, OrderedMap, Ranks, Scene};
use holoscript_script::{Heap, Machine};
use rayon::prelude::*;

use crate::lifecycle::Change;
use crate::plan::Turn;
use crate::schedule::{Actor, Schedule, Slot, SlotId};
use crate::script::Scripts;
use crate::{Context, Engine, Options, Stage};

/// All of a [`World`](crate::World) but the machine that runs its code. A test's code runs whole
/// ticks, so whatever may run code takes the machine as an argument.
pub(crate) struct Simulation {
    pub(crate) stage: Stage,
    pub(crate) schedule: Schedule,
    pub(crate) scripts: Scripts,

    pub(crate) engine: Engine,
    pub(crate) ranks: Ranks,
    /// What the traits of each world take of its limits.
    pub(crate) loads: OrderedMap<NodeId, Loads>,
    /// What takes effect at the end of the tick.
    pub(crate) changes: Vec<Change>,
    pub(crate) is_stopped: bool,
}

impl Simulation {
    pub(crate) fn new(engine: &Engine, scene: Scene, options: Options, heap: &mut Heap) -> Self {
        Self {
            ranks: Ranks::new(&scene.registry),
            stage: Stage::new(scene, options),
            schedule: Schedule::default(),
            scripts: Scripts::new(heap),

            engine: engine.clone(),
            loads: OrderedMap::default(),
            changes: Vec::new(),
            is_stopped: false,
        }
    }

    pub(crate) fn tick(&mut self, machine: &mut Machine) {
        if self.is_stopped {
            return;
        }
        self.settle_loans(&machine.heap);
        self.record_events(&machine.heap);
        self.stage.ticks += 1;
        self.stage.clock = self.stage.options.clock_after(self.stage.ticks);
        self.deliver_events(machine);
        self.fire_timers(machine);
        self.update(machine);
        self.apply_changes(machine);
    }

    fn update(&mut self, machine: &mut Machine) {
        let (turns, dt) = (self.schedule.plan.take_turns(), [self.stage.dt().into()]);
        let (mut with_jobs, mut priority) = (Vec::new(), None);
        for (place, Turn { callers, contexts }) in &turns {
            if priority.replace(place.order.priority) != Some(place.order.priority) {
                self.run_jobs(&mut with_jobs);
            }
            match place.code {
                None => with_jobs.extend(self.update_native(callers[0].0)),
                Some(code) if place.is_batch() => {
                    for (index, failure) in machine.call_each(self, code, contexts, &dt) {
                        self.switch_off(callers[index], failure);
                    }
                    self.settle_loans(&machine.heap);
                }
                Some(code) => {
                    for (context, &caller) in contexts.iter().zip(callers) {
                        if let Err(failure) = machine.call(self, code, context, &dt) {
                            self.switch_off(caller, failure);
                        }
                        self.settle_loans(&machine.heap);
                    }
                }
            }
        }
        self.run_jobs(&mut with_jobs);
        self.schedule.plan.return_turns(turns);
    }

    /// Gives the slot's index if it has a job to do.
    fn update_native(&mut self, id: SlotId) -> Option<usize> {
        let (index, _, Slot { node, actor, .. }) = self.schedule.slots.get_full_mut(&id)?;
        match actor {
            Actor::Native(schema, instance) => {
                instance.update(&mut Context::new(&mut self.stage, *node, Some(schema)));
                return instance.job().map(|_| index);
            }
            Actor::Resource(resource) => {
                resource.borrow_mut().update(&mut Context::new(&mut self.stage, *node, None));
            }
            Actor::Script(_) => {}
        }
        None
    }

    fn run_jobs(&mut self, indexes: &mut Vec<usize>) {
        if indexes.is_empty() {
            return;
        }
        indexes.sort_unstable();
        let (mut slots, mut next) = (self.schedule.slots.values_mut(), 0);
        let jobs = indexes.drain(..).filter_map(|index| {
            match &mut slots.nth(index - std::mem::replace(&mut next, index + 1))?.actor {
                Actor::Native(_, instance) => instance.job(),
                _ => None,
            }
        });
        let dt = self.stage.dt();
        jobs.collect::<Vec<_>>().into_par_iter().for_each(|job| job.run(dt));
    }
}
