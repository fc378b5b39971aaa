//! A function, with those that it calls, as steps over columns.

use std::cell::Cell;

use holoscript_syntax::ast::{BinaryOp, UnaryOp};

use crate::bytecode::Test;
use crate::number::Circular;
use crate::{Channel, Context, Heap, Host, Record, Value};

/// An index into [`Plan::sources`].
pub(super) type Variable = usize;

/// Where a variable gets its first value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A register that is written before it is read.
    Nothing,
    Argument(usize),
    Constant(Value),
    /// As it is for the node, or else for the function of an outer node that a variable holds.
    Slot(Option<Variable>, u32),
    Field(Record, Value),
    /// A field of the outer node whose function a variable holds.
    OuterField(Variable, Record, Value),
    Axis(Channel, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Set(Variable, Formula),
    /// Jumps forward to the step of that number.
    Jump(Condition, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Formula {
    Copy(Variable),
    /// A copy of what must be a finite number.
    Finite(Variable),
    Unary(UnaryOp, Variable),
    Binary(BinaryOp, Variable, Variable),
    Math1 {
        circular: Option<Circular>,
        measured: u8,
        function: fn(f64) -> f64,
        a: Variable,
    },
    Math2(fn(f64, f64) -> f64, [Variable; 2], u8),
    Math3(fn(f64, f64, f64) -> f64, [Variable; 3], u8),
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Always,
    Truth(bool, Variable),
    Null(bool, Variable),
    Test(Test, Variable, Variable),
}

pub(super) struct Field {
    pub variable: Variable,
    pub key: Value,
    /// Its place in the maps of the last batch, if it had the same in all.
    pub position: Cell<Option<usize>>,
}

/// The fields of one record that the code uses.
pub(super) struct Fields {
    pub record: Record,
    pub all: Vec<Field>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) sources: Vec<Source>,
    pub(super) steps: Vec<Step>,
    /// The variables that are called, each with the function whose steps stand in the place of the call.
    pub(super) callees: Vec<(Variable, u32)>,
    pub(super) records: Vec<Fields>,
    /// The axes whose values from before the call are used.
    pub(super) read_axes: Vec<Variable>,
}

/// Where a plan is to run.
pub(crate) struct Site<'a> {
    pub heap: &'a mut Heap,
    pub host: &'a mut dyn Host,
    pub context: &'a Context,
}

impl Plan {
    /// The context of the function that a variable holds, or with none, the site's.
    fn context(&self, of: Option<Variable>, site: &mut Site) -> Option<Context> {
        let Some(variable) = of else { return Some(*site.context) };
        let function = self.value(variable, site)?;
        site.heap.closure(function).map(|closure| closure.context)
    }

    /// The first value of a slot or a field.
    pub(super) fn value(&self, variable: Variable, site: &mut Site) -> Option<Value> {
        let (of, record, key) = match self.sources[variable] {
            Source::Slot(of, slot) => {
                let context = self.context(of, site)?;
                return site.host.load_shared(site.heap, &context, slot);
            }
            Source::Field(record, key) => (None, record, key),
            Source::OuterField(of, record, key) => (Some(of), record, key),
            _ => return None,
        };
        let context = self.context(of, site)?;
        let value = site.heap.entry(context.records[record as usize], key)?;
        // Another node's function could see what a lane has yet to write.
        site.heap.owner_of(value).is_none_or(|owner| owner == context.owner).then_some(value)
    }

    /// The function that a variable holds, unless it has captured any variables.
    pub(super) fn callee(&self, variable: Variable, site: &mut Site) -> Option<u32> {
        let function = self.value(variable, site)?;
        site.heap
            .closure(function)
            .filter(|closure| closure.captures.is_empty())
            .map(|closure| closure.function)
    }

    /// Whether the code calls the same functions here as where it was planned.
    pub(crate) fn holds(&self, site: &mut Site) -> bool {
        self.callees
            .iter()
            .all(|&(variable, function)| self.callee(variable, site) == Some(function))
    }
}
