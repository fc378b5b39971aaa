//! `test` blocks, whose code moves the clock.

use holoscript_scene::{Scene, Test};
use holoscript_script::run_codes::ASSERTION_FAILED;
use holoscript_script::{Context, Failure, Heap, Machine, Result, Value};
use holoscript_syntax::{Diagnostic, Dimension};
use holoscript_weather::Clock;

use crate::script::length_of_time;
use crate::simulation::Simulation;
use crate::{Engine, Options, World};

/// What one `advance` costs its test, so that an endless loop of them ends soon.
const ADVANCE_STEPS: usize = 100;

/// How a test went.
#[derive(Clone, Debug)]
pub struct TestOutcome {
    /// Its own failure, and that of any handler meanwhile. It passed if there is none.
    pub failures: Vec<Diagnostic>,
    /// What it and the handlers printed.
    pub log: Vec<String>,
}

/// Runs one of a scene's tests in a fresh world.
pub fn run_test(engine: &Engine, scene: &Scene, test: &Test, options: Options) -> TestOutcome {
    let mut world = World::new(engine, scene.clone(), options);
    let World { simulation, machine } = &mut world;
    simulation.scripts.can_advance = true;
    if let Err(failure) = simulation.run_routine(machine, test.node, &test.routine) {
        simulation.stage.fail(failure.into_diagnostic());
    }
    simulation.scripts.can_advance = false;
    world.stop();
    TestOutcome { failures: world.failures().to_vec(), log: world.log().iter().cloned().collect() }
}

impl Simulation {
    /// Ticks for a length of time, or until `condition` holds. Gives the seconds that passed.
    pub(crate) fn advance(
        &mut self,
        machine: &mut Machine,
        context: &Context,
        condition: Option<Value>,
        length: Value,
    ) -> Result<Value> {
        let length = time_to_advance(&machine.heap, length)?;
        if !std::mem::replace(&mut self.scripts.can_advance, false) {
            return Err(Failure::new("only the code of a `test` block can move the clock"));
        }
        let (start, mut ticks) = (self.stage.clock, self.stage.options.ticks_in(length));
        let outcome = loop {
            let holds =
                condition.map(|condition| machine.call_value(self, condition, context, &[]));
            match holds.transpose() {
                Err(failure) => break Err(failure),
                Ok(Some(truth)) if machine.heap.is_truthy(truth) => break Ok(()),
                Ok(None) if ticks == 0 => break Ok(()),
                Ok(Some(_)) if ticks == 0 => {
                    let clock = self.stage.clock.seconds();
                    let message = format!(
                        "the condition still does not hold after {length}, at clock {clock}s"
                    );
                    break Err(Failure::of(&ASSERTION_FAILED, message));
                }
                Ok(_) => machine.metered(|machine| self.tick(machine)),
            }
            ticks -= 1;
        };
        self.scripts.can_advance = true;
        outcome.map(|()| (self.stage.clock - start).seconds().into())
    }
}

fn time_to_advance(heap: &Heap, length: Value) -> Result<Clock> {
    heap.spend(ADVANCE_STEPS)?;
    let seconds =
        heap.quantity(length).and_then(|length| length.in_base_unit(Some(Dimension::Time)));
    if seconds.is_some_and(|seconds| seconds < 0.0 || seconds.is_infinite()) {
        return Err(Failure::new("the clock can only move forward, by a finite time"));
    }
    length_of_time(heap, length, 1.0)
}
