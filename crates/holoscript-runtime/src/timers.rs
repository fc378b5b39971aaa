//! `setTimeout` and `setInterval`.

use std::collections::BTreeSet;

use holoscript_scene::OrderedMap;
use holoscript_script::run_codes::HANDLER_LIMIT;
use holoscript_script::{Context, Machine, Value};
use holoscript_syntax::{Diagnostic, Span};
use holoscript_weather::Clock;

use crate::script::node_id;
use crate::simulation::Simulation;

pub(crate) struct Timer {
    pub(crate) function: Value,
    pub(crate) arguments: Box<[Value]>,
    /// That of the code which set it. The timer ends with its node or its trait.
    pub(crate) context: Context,
    pub(crate) period: Option<Clock>,
    pub(crate) span: Span,
    pub(crate) due: Clock,
}

/// Timers are numbered from 1, in the order that they were set.
#[derive(Default)]
pub(crate) struct Timers {
    all: OrderedMap<u64, Timer>,
    /// Each one's time and number.
    agenda: BTreeSet<(Clock, u64)>,
    last: u64,
    /// How many there may be before those of destroyed nodes are looked for.
    next_sweep: usize,
}

impl Timers {
    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn set(&mut self, timer: Timer) -> u64 {
        self.last += 1;
        self.agenda.insert((timer.due, self.last));
        self.all.insert(self.last, timer);
        self.last
    }

    pub(crate) fn clear(&mut self, number: u64) {
        if let Some(timer) = self.all.swap_remove(&number) {
            self.agenda.remove(&(timer.due, number));
        }
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = Value> {
        self.all.values().flat_map(|timer| timer.arguments.iter().copied().chain([timer.function]))
    }
}

impl Simulation {
    /// Fires those that are due, each once. One that they set waits for the next tick.
    pub(crate) fn fire_timers(&mut self, machine: &mut Machine) {
        let (now, timers) = (self.stage.clock, &mut self.stage.timers);
        if timers.len() > timers.next_sweep {
            timers
                .all
                .retain(|&number, timer| self.scripts.keeps_timer(timer.context.owner, number));
            timers.agenda.retain(|(_, number)| timers.all.contains_key(number));
            timers.next_sweep = 2 * timers.len() + 64;
        }
        let due: Vec<u64> =
            timers.agenda.range(..=(now, u64::MAX)).map(|(_, number)| *number).collect();
        for number in due {
            let timers = &mut self.stage.timers;
            let Some(timer) = timers.all.get_mut(&number) else { continue };
            let Timer { function, context, span, .. } = *timer;
            let (arguments, has_owner) =
                (timer.arguments.clone(), self.scripts.keeps_timer(context.owner, number));
            match timer.period.filter(|_| has_owner) {
                Some(period) => {
                    timers.agenda.remove(&(timer.due, number));
                    timer.due = (timer.due + period).max(now);
                    timers.agenda.insert((timer.due, number));
                }
                None => timers.clear(number),
            }
            if has_owner
                && let Err(failure) = machine.call_value(self, function, &context, &arguments)
            {
                self.stage.timers.clear(number);
                let failure = failure.into_diagnostic();
                // Timers that set timers without end would otherwise go on failing, one by one.
                if failure.code == &HANDLER_LIMIT {
                    self.scripts.cancel_timers(context.owner, self.stage.timers.last);
                }
                // A built-in function has no place of its own.
                let span = if failure.span == Span::default() { span } else { failure.span };
                self.report_diagnostic(Diagnostic { span, ..failure }, node_id(context.node));
            }
            self.settle_loans(&machine.heap);
        }
    }
}
