//! Compiled code: the instructions of a register machine.

use std::cell::{Cell, OnceCell};
use std::ops::{Index, Range};

use holoscript_syntax::Span;
use holoscript_syntax::ast::{BinaryOp, UnaryOp};

use crate::builtins::Methods;
use crate::lanes::Plan;
use crate::number::Circular;
use crate::tree::Walk;
use crate::{Channel, Failure, Heap, Record, Result, Value};

/// A place in the running function's window of the stack.
pub(crate) type Register = u16;

/// The index of an instruction.
pub(crate) type Address = u32;

/// Where in its map an instruction last found its key.
pub(crate) type Hint = Cell<u16>;

/// An instruction puts its result in `to`, and does so only after it has read its operands.
#[derive(Clone)]
#[repr(u8)]
#[rustfmt::skip]
pub(crate) enum Op {
    Constant { to: Register, value: Value },
    Move { to: Register, from: Register },
    This { to: Register },
    Record { to: Register, record: Record },

    Add { to: Register, a: Register, b: Register },
    Subtract { to: Register, a: Register, b: Register },
    Multiply { to: Register, a: Register, b: Register },
    Divide { to: Register, a: Register, b: Register },
    Remainder { to: Register, a: Register, b: Register },
    AddConstant { to: Register, a: Register, b: Value },
    SubtractConstant { to: Register, a: Register, b: Value },
    MultiplyConstant { to: Register, a: Register, b: Value },
    DivideConstant { to: Register, a: Register, b: Value },
    RemainderConstant { to: Register, a: Register, b: Value },
    Binary { op: BinaryOp, to: Register, a: Register, b: Register },
    Unary { op: UnaryOp, to: Register, a: Register },
    /// `measured` is that of [`Builtin::measured`](crate::Builtin::measured).
    Math1 { circular: Option<Circular>, measured: u8, to: Register, a: Register, function: fn(f64) -> f64 },
    Math2 { measured: u8, to: Register, a: Register, b: Register, function: fn(f64, f64) -> f64 },
    /// Its three operands lie side by side.
    Math3 { measured: u8, to: Register, first: Register, function: fn(f64, f64, f64) -> f64 },
    Concatenate { to: Register, first: Register, count: u16 },

    Jump { target: Address },
    /// Jumps if the truth of `a` is `when`.
    JumpIf { when: bool, a: Register, target: Address },
    JumpIfNull { when: bool, a: Register, target: Address },
    Branch { test: Test, a: Register, b: Register, target: Address },
    BranchConstant { test: Test, a: Register, target: Address, b: Value },
    /// The only jump backwards, which pays for the round that it ends.
    Loop { steps: u32, target: Address },
    Sequence { walk: Walk, to: Register, source: Register },
    /// Takes the next element of `list`, whose counter is in the register after it, or else jumps.
    Next { to: Register, list: Register, target: Address },
    /// Runs a `finally` block, whose `Resume` comes back through `link`.
    Detour { link: Register, target: Address },
    Resume { link: Register },

    NewCell { to: Register, from: Register },
    GetCell { to: Register, cell: Register },
    SetCell { cell: Register, from: Register },
    NewClosure { to: Register, function: u32 },
    NewList { to: Register, first: Register, count: u16 },
    Push { list: Register, from: Register },
    Extend { list: Register, from: Register },
    NewMap { to: Register, capacity: u16 },
    Define { map: Register, from: Register, key: Value },
    Merge { map: Register, from: Register },

    GetField { record: Record, to: Register, hint: Hint, key: Value },
    SetField { record: Record, from: Register, hint: Hint, key: Value },
    GetMember { to: Register, object: Register, hint: Hint, key: Value },
    SetMember { object: Register, from: Register, hint: Hint, key: Value },
    GetIndex { to: Register, object: Register, key: Register },
    SetIndex { object: Register, key: Register, from: Register },
    Delete { object: Register, key: Register },
    /// `this.position.y`.
    GetOwnAxis { channel: Channel, axis: u8, to: Register },
    SetOwnAxis { channel: Channel, axis: u8, from: Register },
    /// `object.position.y`, which makes no vector if the object is a node. `key` is `"position"`.
    GetAxis { channel: Channel, axis: u8, to: Register, object: Register, key: Value },
    Load { to: Register, slot: u32 },
    Store { from: Register, slot: u32 },

    /// It `is_named` if the callee was read straight from a slot or from [`Record::Locals`].
    Call { is_named: bool, to: Register, callee: Register, arguments: Arguments },
    /// Calls the method of that number in [`Function::methods`].
    Invoke { to: Register, receiver: Register, arguments: Arguments, method: u32 },
    Return { from: Register },
    ReturnNull,
    Throw { from: Register },
    /// Fails with the one of that number in [`Function::failures`].
    Fail { failure: u32 },
    /// The message is in `first`, and the operands of [`Function::assertions`] follow it.
    FailAssertion { first: Register, assertion: u32 },
}

/// The arguments of a call, which follow the callee's register.
#[derive(Clone, Copy)]
pub(crate) enum Arguments {
    Count(u16),
    /// One list holds them.
    Spread,
}

/// A comparison, and the outcome on which to jump.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub op: BinaryOp,
    pub when: bool,
    /// The orders of two numbers for which it jumps, as the bits below.
    pub jumps: u8,
}

impl Test {
    pub(crate) const LESS: u8 = 0b001;
    pub(crate) const EQUAL: u8 = 0b010;
    pub(crate) const GREATER: u8 = 0b100;

    /// Gives `None` if `op` does not compare.
    pub(crate) fn new(op: BinaryOp, when: bool) -> Option<Self> {
        let holds = match op {
            BinaryOp::Less => Self::LESS,
            BinaryOp::LessOrEqual => Self::LESS | Self::EQUAL,
            BinaryOp::Equal | BinaryOp::StrictEqual => Self::EQUAL,
            BinaryOp::NotEqual | BinaryOp::StrictNotEqual => Self::LESS | Self::GREATER,
            BinaryOp::GreaterOrEqual => Self::GREATER | Self::EQUAL,
            BinaryOp::Greater => Self::GREATER,
            _ => return None,
        };
        Some(Self { op, when, jumps: if when { holds } else { holds ^ 0b111 } })
    }

    #[inline(always)]
    pub(crate) fn is_equality(self) -> bool {
        self.jumps == Self::EQUAL || self.jumps == Self::LESS | Self::GREATER
    }

    pub(crate) fn jumps_for(self, heap: &Heap, a: Value, b: Value) -> Result<bool> {
        Ok(heap.compare(self.op, a, b)? == self.when)
    }
}

impl Op {
    /// Where a forward jump goes.
    pub(crate) fn target_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::Jump { target }
            | Self::JumpIf { target, .. }
            | Self::JumpIfNull { target, .. }
            | Self::Branch { target, .. }
            | Self::BranchConstant { target, .. }
            | Self::Next { target, .. }
            | Self::Detour { target, .. } => Some(target),
            _ => None,
        }
    }
}

/// All the functions of a world, by their numbers.
#[derive(Default)]
pub(crate) struct Program {
    functions: Vec<Function>,
    /// End to end, in the order of compiling. A tick runs handlers in much that order, so the
    /// processor fetches each one ahead of its call.
    ops: Vec<Op>,
}

impl Program {
    /// Gives the function its instructions and its number.
    pub(crate) fn add(&mut self, function: Function, mut ops: Vec<Op>) -> u32 {
        let first = self.ops.len();
        self.ops.append(&mut ops);
        self.functions.push(Function { ops: first..self.ops.len(), ..function });
        self.functions.len() as u32 - 1
    }

    #[inline(always)]
    pub(crate) fn ops(&self, function: &Function) -> &[Op] {
        &self.ops[function.ops.clone()]
    }
}

impl Index<u32> for Program {
    type Output = Function;

    #[inline(always)]
    fn index(&self, number: u32) -> &Function {
        &self.functions[number as usize]
    }
}

/// Its registers hold its parameters, then the cells that it captured, then all else.
#[derive(Default)]
pub(crate) struct Function {
    /// Among the [`Program`]'s.
    pub ops: Range<usize>,
    pub registers: usize,
    /// Not counting one that takes the rest.
    pub parameters: usize,
    pub has_rest: bool,
    /// What one call costs, apart from its loops.
    pub steps: usize,
    /// The source of each instruction.
    pub spans: Vec<Span>,
    /// The registers of the enclosing function that hold the cells which it captures.
    pub captures: Vec<Register>,
    /// Innermost first.
    pub guards: Vec<Guard>,
    /// How it runs for many nodes at once, if it can.
    pub plan: OnceCell<Option<Box<Plan>>>,
    pub methods: Vec<Method>,
    pub failures: Vec<Failure>,
    /// The wording and the place of each operand of each `assert`.
    pub assertions: Vec<Vec<(String, Span)>>,
}

/// Where a failure inside `range` goes.
pub(crate) struct Guard {
    pub range: Range<Address>,
    pub target: Address,
    pub error: Register,
    /// A `finally` gets the failure itself, to raise again. A `catch` gets what was thrown.
    pub is_finally: bool,
}

/// A method's name, and what it means for each kind of built-in value.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub key: Value,
    pub builtin: Methods,
}
