//! Turns the resolved tree into [`bytecode`](crate::bytecode). Registers are handed out like a
//! stack: a block's variables first, and above them what an expression needs for a moment.

mod expression;
mod place;
mod statement;

use foldhash::HashMap;
use holoscript_syntax::Span;

use self::statement::Enclosure;
use crate::bytecode::{Address, Function, Op, Program, Register};
use crate::tree::{self, Unit, Variable};
use crate::{Failure, Heap, Linker, Value};

/// The instructions that one step pays for.
const OPS_PER_STEP: usize = 4;

/// What running through `ops` costs. A function of numbers can take as long as many other instructions.
fn steps(ops: &[Op]) -> usize {
    let is_slow = |op: &&Op| matches!(op, Op::Math1 { .. } | Op::Math2 { .. });
    1 + ops.len() / OPS_PER_STEP + ops.iter().filter(is_slow).count()
}

/// Adds a unit's functions to `program`, and gives the number of the outermost.
pub(crate) fn compile(
    unit: &Unit,
    linker: &mut dyn Linker,
    heap: &mut Heap,
    program: &mut Program,
) -> u32 {
    let mut compiler =
        Compiler { captured: &unit.captured, linker, heap, program, open: Open::default() };
    compiler.function(&unit.function)
}

struct Compiler<'a> {
    captured: &'a [bool],
    linker: &'a mut dyn Linker,
    heap: &'a mut Heap,
    program: &'a mut Program,
    open: Open,
}

/// The function that is being compiled.
#[derive(Default)]
struct Open {
    function: Function,
    ops: Vec<Op>,
    /// A captured variable's register holds its cell.
    homes: HashMap<Variable, Register>,
    /// The first free register.
    top: usize,
    /// The registers below this one may be variables.
    floor: usize,
    enclosures: Vec<Enclosure>,
}

/// Forward jumps that wait to be told where they land.
type Jumps = Vec<usize>;

impl Compiler<'_> {
    fn function(&mut self, source: &tree::Function) -> u32 {
        let captures = source.captures.iter().map(|variable| self.open.homes[variable]).collect();
        let outer = std::mem::take(&mut self.open);
        for &variable in source.parameters.iter().chain(&source.captures) {
            self.house(variable);
        }
        for &variable in source.parameters.iter().filter(|variable| self.captured[variable.0]) {
            let to = self.open.homes[&variable];
            self.emit(Op::NewCell { to, from: to }, source.span);
        }
        self.block(&source.body, source.span);
        self.emit(Op::ReturnNull, source.span);
        let Open { mut function, ops, .. } = std::mem::replace(&mut self.open, outer);
        if function.registers > usize::from(Register::MAX) {
            let message = format!("this code needs over {} variables at once", Register::MAX);
            let (spans, failures) = (vec![source.span], vec![Failure::limit(message)]);
            let refused = Function { spans, failures, ..Function::default() };
            return self.program.add(refused, vec![Op::Fail { failure: 0 }]);
        }
        function.spans.shrink_to_fit();
        let function = Function {
            parameters: source.parameters.len() - usize::from(source.has_rest),
            has_rest: source.has_rest,
            steps: steps(&ops) + function.registers / OPS_PER_STEP,
            captures,
            ..function
        };
        self.program.add(function, ops)
    }

    /// Takes the first free register. Past the last, it wraps, and the function is refused.
    fn temporary(&mut self) -> Register {
        let Open { top, function, .. } = &mut self.open;
        *top += 1;
        function.registers = function.registers.max(*top);
        (*top - 1) as Register
    }

    /// Gives a variable its register.
    fn house(&mut self, variable: Variable) -> Register {
        let home = self.temporary();
        self.open.homes.insert(variable, home);
        self.open.floor = self.open.top;
        home
    }

    /// Frees afterwards whatever registers `compile` takes.
    fn scoped<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let (top, floor) = (self.open.top, self.open.floor);
        let outcome = tree::deeper(|| compile(self));
        (self.open.top, self.open.floor) = (top, floor);
        outcome
    }

    /// A register in which to build what ends up in `to`. A variable will not do, since the rest of
    /// the expression may read it.
    fn scratch(&mut self, to: Register) -> Register {
        if usize::from(to) >= self.open.floor { to } else { self.temporary() }
    }

    fn here(&self) -> Address {
        self.open.ops.len() as Address
    }

    fn emit(&mut self, op: Op, span: Span) -> usize {
        self.open.ops.push(op);
        self.open.function.spans.push(span);
        self.open.ops.len() - 1
    }

    fn jump(&mut self, span: Span) -> usize {
        self.emit(Op::Jump { target: 0 }, span)
    }

    /// Makes `jumps` go to the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Some(target) = self.open.ops[jump].target_mut() {
                *target = here;
            }
        }
    }

    fn copy(&mut self, to: Register, from: Register, span: Span) {
        if to != from {
            self.emit(Op::Move { to, from }, span);
        }
    }

    /// Puts a constant in a new register.
    fn constant(&mut self, value: Value, span: Span) -> Register {
        let to = self.temporary();
        self.emit(Op::Constant { to, value }, span);
        to
    }

    fn fail(&mut self, failure: Failure, span: Span) {
        self.open.function.failures.push(failure);
        let failure = self.open.function.failures.len() as u32 - 1;
        self.emit(Op::Fail { failure }, span);
    }
}
