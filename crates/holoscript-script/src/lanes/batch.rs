//! Runs a [`Plan`]: gathers the nodes' values into columns, computes, and scatters what changed.

use fearless_simd::Level;

use super::plan::{Condition, Formula, Plan, Site, Source, Step, Variable};
use super::records::Rows;
use super::vector;
use super::{Column, LANES, Mask, lanes};
use crate::bytecode::Test;
use crate::number::Circular;
use crate::{Context, Heap, Host, Value};

/// Working space, which is kept from one run to the next.
pub(crate) struct Batch {
    /// The vector instructions that this processor has.
    level: Level,
    /// One for each variable's first value, then one for each step's result.
    columns: Vec<Column>,
    /// The column that holds each variable now, so that a copy copies nothing.
    current: Vec<usize>,
    /// For each variable, the lanes that have set it.
    changed: Vec<Mask>,
    /// For each step, the lanes that have jumped to it.
    waiting: Vec<Mask>,
}

impl Default for Batch {
    fn default() -> Self {
        let (columns, current, changed, waiting) = Default::default();
        Self { level: Level::new(), columns, current, changed, waiting }
    }
}

impl Batch {
    /// Fills in what is the same for all nodes. Gives `None` if the host says that something is not.
    pub(crate) fn prepare(
        &mut self,
        plan: &Plan,
        site: &mut Site,
        arguments: &[Value],
    ) -> Option<()> {
        plan.holds(site).then_some(())?;
        let columns = self.columns.len().max(plan.sources.len() + plan.steps.len());
        self.columns.resize(columns, [Value::NULL; LANES]);
        for (variable, (source, column)) in plan.sources.iter().zip(&mut self.columns).enumerate() {
            column.fill(match *source {
                Source::Argument(index) => arguments.get(index).copied().unwrap_or_default(),
                Source::Constant(value) => value,
                Source::Slot(..) | Source::OuterField(..) => plan.value(variable, site)?,
                Source::Nothing | Source::Field(..) | Source::Axis(..) => continue,
            });
        }
        Some(())
    }

    /// Makes the calls for up to [`LANES`] contexts, and gives the lanes whose calls are still to make.
    pub(crate) fn run(
        &mut self,
        plan: &Plan,
        heap: &Heap,
        host: &mut dyn Host,
        contexts: &[Context],
    ) -> Mask {
        let all = Mask::MAX >> (LANES - contexts.len());
        heap.refuel();
        self.current.clear();
        self.current.extend(0..plan.sources.len());
        for (masks, count) in
            [(&mut self.changed, plan.sources.len()), (&mut self.waiting, plan.steps.len() + 1)]
        {
            masks.clear();
            masks.resize(count, 0);
        }
        let mut records = [None, None, None, None];
        for (rows, fields) in records.iter_mut().zip(&plan.records) {
            rows.insert(Rows::EMPTY).fill(heap, contexts, fields.record);
        }
        let mut alive = all & !self.gather(plan, &records, host, contexts);
        alive &= !self.other_callees(plan, heap, contexts, alive);
        let mut active = alive;
        for (index, step) in plan.steps.iter().enumerate() {
            active |= self.waiting[index];
            let dropped = match *step {
                _ if active == 0 => continue,
                Step::Set(to, formula) => {
                    let column = plan.sources.len() + index;
                    let (result, dropped) = self.evaluate(formula, column, heap, active);
                    self.assign(to, result, column, active, alive);
                    dropped
                }
                Step::Jump(condition, target) => {
                    let (jumps, dropped) = self.decide(condition, heap, active);
                    self.waiting[target] |= jumps & active;
                    active &= !jumps;
                    dropped
                }
            };
            (active, alive) = (active & !dropped, alive & !dropped);
        }
        self.scatter(plan, &records, host, contexts, alive);
        all & !alive
    }

    /// Gives the lanes that lack a field.
    fn gather(
        &mut self,
        plan: &Plan,
        records: &[Option<Rows>],
        host: &dyn Host,
        contexts: &[Context],
    ) -> Mask {
        let mut lacking = 0;
        for (fields, rows) in plan.records.iter().zip(records.iter().flatten()) {
            for field in &fields.all {
                lacking |= rows.read(field, &mut self.columns[field.variable][..contexts.len()]);
            }
        }
        for &variable in &plan.read_axes {
            if let Source::Axis(channel, axis) = plan.sources[variable] {
                host.read_axes(contexts, channel, axis, &mut self.columns[variable]);
            }
        }
        lacking
    }

    /// The lanes in which a function of the node's own is not the one that the plan took in.
    fn other_callees(&self, plan: &Plan, heap: &Heap, contexts: &[Context], alive: Mask) -> Mask {
        let own = plan
            .callees
            .iter()
            .filter(|callee| matches!(plan.sources[callee.0], Source::Field(..)));
        own.fold(0, |others, &(variable, function)| {
            lanes(alive).fold(others, |others, lane| {
                let found = heap
                    .closure(self.columns[variable][lane])
                    .map(|found| (found.function, found.context.owner));
                others | Mask::from(found != Some((function, contexts[lane].owner))) << lane
            })
        })
    }

    fn scatter(
        &self,
        plan: &Plan,
        records: &[Option<Rows>],
        host: &mut dyn Host,
        contexts: &[Context],
        alive: Mask,
    ) {
        for (fields, rows) in plan.records.iter().zip(records.iter().flatten()) {
            for field in &fields.all {
                rows.write(
                    field,
                    self.column(field.variable),
                    self.changed[field.variable] & alive,
                );
            }
        }
        for (variable, source) in plan.sources.iter().enumerate() {
            let (Source::Axis(channel, axis), mut chosen @ 1..) =
                (*source, self.changed[variable] & alive)
            else {
                continue;
            };
            let values = self.column(variable).map(Value::float);
            while chosen != 0 {
                let start = chosen.trailing_zeros();
                let end = start + (chosen >> start).trailing_ones();
                let run = start as usize..end as usize;
                host.write_axes(&contexts[run.clone()], channel, axis, &values[run]);
                chosen &= Mask::MAX.unbounded_shl(end);
            }
        }
    }

    #[inline]
    fn column(&self, variable: Variable) -> &Column {
        &self.columns[self.current[variable]]
    }

    /// Makes the column `result` the active lanes' value of `to`. `spare` is this step's own column.
    fn assign(&mut self, to: Variable, result: usize, spare: usize, active: Mask, alive: Mask) {
        self.changed[to] |= active;
        if active == alive {
            self.current[to] = result;
            return;
        }
        self.columns.copy_within(result..=result, spare);
        let (earlier, merged) = self.columns.split_at_mut(spare);
        let old = &earlier[std::mem::replace(&mut self.current[to], spare)];
        lanes(alive & !active).for_each(|lane| merged[0][lane] = old[lane]);
    }

    /// Gives the column that has the result, which is `spare` or an earlier one, and the lanes to drop.
    fn evaluate(
        &mut self,
        formula: Formula,
        spare: usize,
        heap: &Heap,
        active: Mask,
    ) -> (usize, Mask) {
        let (earlier, later) = self.columns.split_at_mut(spare);
        let (column, out) = (|variable: Variable| &earlier[self.current[variable]], &mut later[0]);
        let dropped = match formula {
            Formula::Copy(from) => return (self.current[from], 0),
            Formula::Finite(from) => {
                let unsettled = active & vector::not_finite(self.level, column(from));
                if unsettled == 0 {
                    return (self.current[from], 0);
                }
                *out = *column(from);
                singly(out, unsettled, |lane| {
                    heap.number(column(from)[lane])
                        .filter(|number| number.is_finite())
                        .map(Value::from)
                })
            }
            Formula::Unary(op, a) => {
                let operand = |lane: usize| {
                    Some(column(a)[lane]).filter(|&operand| heap.list(operand).is_none())
                };
                singly(out, active, |lane| heap.unary(op, operand(lane)?).ok())
            }
            Formula::Binary(op, a, b) => {
                let (a, b) = (column(a), column(b));
                let unsettled = vector::arithmetic(self.level, op, out, a, b);
                singly(out, active & unsettled, |lane| match Test::new(op, true) {
                    Some(_) => heap.compare(op, a[lane], b[lane]).ok().map(Value::from),
                    None => {
                        heap.number(a[lane]).and(heap.number(b[lane]))?;
                        heap.arithmetic(op, a[lane], b[lane]).ok()
                    }
                })
            }
            Formula::Math1 { circular, measured, function, a } => {
                let a = column(a);
                let unsettled = match circular {
                    Some(Circular::Sine) => vector::waves(self.level, out, a, 0),
                    Some(Circular::Cosine) => vector::waves(self.level, out, a, 1),
                    _ => Mask::MAX,
                };
                singly(out, active & unsettled, |lane| {
                    let number = function(heap.argument(a[lane], circular.is_some()).ok()?);
                    Some(heap.like(number, &[a[lane]], measured))
                })
            }
            Formula::Math2(function, operands, measured) => {
                let operands = operands.map(column);
                singly(out, active, |lane| {
                    let values @ [a, b] = operands.map(|operand| operand[lane]);
                    Some(heap.like(function(heap.number(a)?, heap.number(b)?), &values, measured))
                })
            }
            Formula::Math3(function, operands, measured) => {
                let operands = operands.map(column);
                singly(out, active, |lane| {
                    let values = operands.map(|operand| operand[lane]);
                    let [a, b, c] = values.map(|value| heap.number(value));
                    Some(heap.like(function(a?, b?, c?), &values, measured))
                })
            }
        };
        (spare, dropped)
    }

    /// Gives the lanes that jump, and the lanes to drop.
    fn decide(&self, condition: Condition, heap: &Heap, active: Mask) -> (Mask, Mask) {
        let of_active = |holds: &dyn Fn(usize) -> bool| {
            lanes(active).fold(0, |mask, lane| mask | Mask::from(holds(lane)) << lane)
        };
        let (test, a, b) = match condition {
            Condition::Always => return (active, 0),
            Condition::Truth(when, a) => {
                return (of_active(&|lane| heap.is_truthy(self.column(a)[lane]) == when), 0);
            }
            Condition::Null(when, a) => {
                return (of_active(&|lane| (self.column(a)[lane] == Value::NULL) == when), 0);
            }
            Condition::Test(test, a, b) => (test, self.column(a), self.column(b)),
        };
        let [less, equal, greater] = vector::orderings(self.level, a, b);
        let when = |bit: u8, lanes: Mask| if test.jumps & bit != 0 { lanes } else { 0 };
        let (mut jumps, mut dropped) =
            (when(Test::LESS, less) | when(Test::EQUAL, equal) | when(Test::GREATER, greater), 0);
        for lane in lanes(active & !(less | equal | greater)) {
            match test.jumps_for(heap, a[lane], b[lane]) {
                Ok(jump) => jumps |= Mask::from(jump) << lane,
                Err(_) => dropped |= 1 << lane,
            }
        }
        (jumps, dropped)
    }
}

/// Computes the chosen lanes one by one, and gives those that have no result.
#[inline(always)]
fn singly(out: &mut Column, chosen: Mask, mut compute: impl FnMut(usize) -> Option<Value>) -> Mask {
    let mut dropped = 0;
    for lane in lanes(chosen) {
        match compute(lane) {
            Some(value) => out[lane] = value,
            None => dropped |= 1 << lane,
        }
    }
    dropped
}
