//! Runs a [`Plan`]: gathers the nodes' values into columns, computes, and scatters what changed.

use holoscript_syntax::ast::BinaryOp;

use super::plan::{Condition, Formula, Plan, Source, Step, Variable};
use super::{Column, LANES, Mask, lanes};
use crate::bytecode::Test;
use crate::{Context, Heap, Host, Value, number};

/// Working space, which is kept from one run to the next.
#[derive(Default)]
pub(crate) struct Batch {
    /// One for each variable's first value, then one for each step's result.
    columns: Vec<Column>,
    /// The column that holds each variable now, so that a copy copies nothing.
    current: Vec<usize>,
    /// For each variable, the lanes that have set it.
    changed: Vec<Mask>,
    /// For each step, the lanes that have jumped to it.
    waiting: Vec<Mask>,
}

fn mask(test: impl Fn(usize) -> bool) -> Mask {
    (0..LANES).fold(0, |mask, lane| mask | Mask::from(test(lane)) << lane)
}

impl Batch {
    /// Fills in what is the same for all nodes. Gives `None` if the host says that something is not.
    pub(crate) fn prepare(
        &mut self,
        plan: &Plan,
        heap: &mut Heap,
        host: &mut dyn Host,
        context: &Context,
        arguments: &[Value],
    ) -> Option<()> {
        let columns = self.columns.len().max(plan.sources.len() + plan.steps.len());
        self.columns.resize(columns, [Value::NULL; LANES]);
        for (source, column) in plan.sources.iter().zip(&mut self.columns) {
            column.fill(match *source {
                Source::Argument(index) => arguments.get(index).copied().unwrap_or_default(),
                Source::Constant(value) => value,
                Source::Slot(slot) => host.load_shared(heap, context, slot)?,
                Source::Nothing | Source::Field(..) | Source::Axis(..) => continue,
            });
        }
        Some(())
    }

    /// Makes the calls for up to [`LANES`] contexts, and gives the lanes whose calls are still to make.
    pub(crate) fn run(
        &mut self,
        plan: &Plan,
        heap: &mut Heap,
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
        let mut alive = all & !self.gather(plan, heap, host, contexts);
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
        self.scatter(plan, heap, host, contexts, alive);
        all & !alive
    }

    /// Gives the lanes that lack a field.
    fn gather(
        &mut self,
        plan: &Plan,
        heap: &mut Heap,
        host: &dyn Host,
        contexts: &[Context],
    ) -> Mask {
        let mut lacking = 0;
        for fields in &plan.records {
            for (lane, context) in contexts.iter().take(LANES).enumerate() {
                let found =
                    heap.table_mut(context.records[fields.record as usize]).and_then(|table| {
                        fields.all.iter().try_for_each(|field| {
                            self.columns[field.variable][lane] =
                                *table.member(field.key, &field.hint)?;
                            Some(())
                        })
                    });
                if found.is_none() {
                    lacking |= 1 << lane;
                }
            }
        }
        for &variable in &plan.read_axes {
            if let Source::Axis(channel, axis) = plan.sources[variable] {
                host.read_axes(contexts, channel, axis, &mut self.columns[variable]);
            }
        }
        lacking
    }

    fn scatter(
        &self,
        plan: &Plan,
        heap: &mut Heap,
        host: &mut dyn Host,
        contexts: &[Context],
        alive: Mask,
    ) {
        for fields in plan.records.iter().filter(|fields| !fields.written.is_empty()) {
            for lane in lanes(alive) {
                let Some(table) = heap.table_mut(contexts[lane].records[fields.record as usize])
                else {
                    continue;
                };
                for field in &fields.written {
                    if let Some(value) = table.member(field.key, &field.hint) {
                        *value = self.column(field.variable)[lane];
                    }
                }
            }
        }
        for (variable, source) in plan.sources.iter().enumerate() {
            if let (Source::Axis(channel, axis), chosen @ 1..) =
                (*source, self.changed[variable] & alive)
            {
                host.write_axes(contexts, channel, axis, self.column(variable), chosen);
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
        heap: &mut Heap,
        active: Mask,
    ) -> (usize, Mask) {
        let (earlier, later) = self.columns.split_at_mut(spare);
        let (column, out) = (|variable: Variable| &earlier[self.current[variable]], &mut later[0]);
        let dropped = match formula {
            Formula::Copy(from) => return (self.current[from], 0),
            Formula::Finite(from) => {
                let (values, is_bad) = (column(from), |value: &Value| !value.float().is_finite());
                let any = values.iter().fold(false, |any, value| any | is_bad(value));
                return (
                    self.current[from],
                    if any { active & mask(|lane| is_bad(&values[lane])) } else { 0 },
                );
            }
            Formula::Unary(op, a) => {
                singly(out, active, |lane| heap.unary(op, column(a)[lane]).ok())
            }
            Formula::Binary(op, a, b) => {
                let (a, b) = (column(a), column(b));
                let unsettled = match op {
                    BinaryOp::Add => together(out, a, b, |a, b| a + b),
                    BinaryOp::Subtract => together(out, a, b, |a, b| a - b),
                    BinaryOp::Multiply => together(out, a, b, |a, b| a * b),
                    BinaryOp::Divide => together(out, a, b, |a, b| a / b),
                    BinaryOp::Remainder => together(out, a, b, number::remainder),
                    _ => Mask::MAX,
                };
                singly(out, active & unsettled, |lane| match Test::new(op, true) {
                    Some(_) => heap.compare(op, a[lane], b[lane]).ok().map(Value::from),
                    None => {
                        heap.number(a[lane]).and(heap.number(b[lane]))?;
                        heap.arithmetic(op, a[lane], b[lane]).ok()
                    }
                })
            }
            Formula::Math1 { takes_angle, function, a } => {
                let a = column(a);
                singly(out, active, |lane| {
                    Some(function(heap.argument(a[lane], takes_angle).ok()?).into())
                })
            }
            Formula::Math2(function, operands) => {
                let [a, b] = operands.map(column);
                singly(out, active, |lane| {
                    Some(function(heap.number(a[lane])?, heap.number(b[lane])?).into())
                })
            }
            Formula::Math3(function, operands) => {
                let [a, b, c] = operands.map(column);
                singly(out, active, |lane| {
                    Some(
                        function(
                            heap.number(a[lane])?,
                            heap.number(b[lane])?,
                            heap.number(c[lane])?,
                        )
                        .into(),
                    )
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
        // Most often all lanes go the same way, which is quicker to see than which way each goes.
        let count = |holds: fn(&f64, &f64) -> bool| {
            a.iter().zip(b).map(|(a, b)| u64::from(holds(&a.float(), &b.float()))).sum::<u64>()
        };
        if count(f64::lt) == LANES as u64 || count(f64::gt) == LANES as u64 {
            return (if Test::ordering(a[0], b[0]) & test.jumps != 0 { active } else { 0 }, 0);
        }
        let (mut jumps, mut dropped) = (0, 0);
        for lane in lanes(active) {
            match test.jumps_for(heap, a[lane], b[lane]) {
                Ok(jump) => jumps |= Mask::from(jump) << lane,
                Err(_) => dropped |= 1 << lane,
            }
        }
        (jumps, dropped)
    }
}

/// Computes all lanes as if they held numbers, and gives those for which that did not do.
#[inline(always)]
fn together(out: &mut Column, a: &Column, b: &Column, apply: impl Fn(f64, f64) -> f64) -> Mask {
    let mut unsettled = 0_u64;
    for lane in 0..LANES {
        let result = apply(a[lane].float(), b[lane].float());
        unsettled |= if result.is_nan() { u64::MAX } else { 0 };
        out[lane] = Value::from_float(result);
    }
    if unsettled == 0 { 0 } else { mask(|lane| out[lane].float().is_nan()) }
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
