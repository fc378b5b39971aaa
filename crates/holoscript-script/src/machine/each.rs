//! Calls of one handler for many nodes.

use super::{Compiled, Machine};
use crate::lanes::{LANES, Plan, Site, lanes};
use crate::{Context, Failure, Host, Value};

/// Fewer calls than this are quicker one by one.
const FEWEST: usize = 8;

impl Machine {
    /// Whether the code, with the functions that it calls in this context, has no loop and touches only its
    /// own node's records and transform. [`Machine::call_each`] is then several times faster than a loop of calls.
    pub fn is_self_contained(
        &mut self,
        host: &mut dyn Host,
        code: Compiled,
        context: &Context,
    ) -> bool {
        let (program, mut site) = (&self.program, Site { heap: &mut self.heap, host, context });
        let function = &program[code.0];
        let plan =
            function.plan.get_or_init(|| Plan::of(function, program, &mut site).map(Box::new));
        plan.as_ref().is_some_and(|plan| plan.holds(&mut site))
    }

    /// Has the effect of [`Machine::call`] for each context in turn, and gives the failures with the
    /// indexes of their contexts. No two contexts may share a node, a state or properties, and the host
    /// must keep the arguments and the records alive.
    pub fn call_each(
        &mut self,
        host: &mut dyn Host,
        code: Compiled,
        contexts: &[Context],
        arguments: &[Value],
    ) -> Vec<(usize, Failure)> {
        let fuel = self.heap.fuel.get();
        let (mut failures, mut is_prepared) = (Vec::new(), false);
        let mut in_lanes =
            contexts.len() >= FEWEST && self.is_self_contained(host, code, &contexts[0]);
        for (index, chunk) in contexts.chunks(LANES).enumerate() {
            let mut left = u64::MAX >> (LANES - chunk.len());
            let plan = self.program[code.0].plan.get().and_then(Option::as_deref);
            if let Some(plan) = plan.filter(|_| in_lanes && !self.heap.is_collection_due()) {
                let Self { batch, heap, .. } = self;
                let site = &mut Site { heap, host, context: &chunk[0] };
                in_lanes = is_prepared || batch.prepare(plan, site, arguments).is_some();
                if in_lanes {
                    let all = std::mem::replace(&mut left, batch.run(plan, heap, host, chunk));
                    in_lanes = left != all;
                }
            }
            // An ordinary call may free what the batch was prepared with.
            is_prepared = left == 0;
            for lane in lanes(left) {
                if let Err(failure) = self.call(host, code, &chunk[lane], arguments) {
                    failures.push((index * LANES + lane, failure));
                }
            }
        }
        self.heap.fuel.set(fuel);
        failures
    }
}
