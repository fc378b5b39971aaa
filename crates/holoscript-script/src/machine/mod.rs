//! The interpreter: its stack, its calls, and the way of a failure out of them.

mod each;
mod execute;
mod quick;

use std::ops::Range;

use holoscript_syntax::Span;
use smallvec::SmallVec;

use self::execute::step;
use crate::builtins::{BUILTINS, Call, Native};
use crate::bytecode::{Address, Arguments, Function, Method, Op, Program, Register};
use crate::heap::Closure;
use crate::lanes::Batch;
use crate::limits::{MAX_DEPTH, MAX_STEPS};
use crate::operations::Realm;
use crate::value::Tag;
use crate::{Code, Context, Failure, Heap, Host, Linker, Result, Value};

/// What it costs to catch a failure.
const CATCH_STEPS: usize = 16;

/// A frame sees every register that an instruction can name, so none needs a check of its bounds.
const WINDOW: usize = 1 << Register::BITS;
type Registers = [Value; WINDOW];

/// Code that a [`Machine`] has compiled, and can run for any node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Compiled(u32);

/// Compiles and runs the code of one world.
pub struct Machine {
    /// Its values.
    pub heap: Heap,
    program: Program,
    /// A callee's registers begin at its arguments, which are the caller's topmost.
    pub(crate) stack: Vec<Value>,
    /// The stack from here up is free.
    top: usize,
    frames: Vec<Frame>,
    /// The frames that belong to earlier calls from the host, which the depth limit leaves out.
    outer_frames: usize,
    batch: Batch,
}

struct Frame {
    function: u32,
    /// The next instruction.
    at: Address,
    base: usize,
    /// Where the caller wants the result, and its `top`.
    result: Register,
    caller_top: usize,
    context: Context,
}

impl Frame {
    #[inline(always)]
    fn window(stack: &mut [Value], base: usize) -> &mut Registers {
        &mut stack[base..].as_chunks_mut().0[0]
    }
}

impl Default for Machine {
    fn default() -> Self {
        let (program, stack, frames, batch) = Default::default();
        Self { heap: Heap::new(), program, stack, top: 0, frames, outer_frames: 0, batch }
    }
}

impl Machine {
    /// Compiling never fails: what cannot run fails when it is reached.
    pub fn compile(&mut self, code: &Code, linker: &mut dyn Linker) -> Compiled {
        let (unit, fuel) = (crate::resolve::resolve(code).0, self.heap.fuel.get());
        let function = crate::compile::compile(&unit, linker, &mut self.heap, &mut self.program);
        self.heap.fuel.set(fuel);
        Compiled(function)
    }

    /// Runs code, with limits of its own even if other code is running.
    pub fn call(
        &mut self,
        host: &mut dyn Host,
        code: Compiled,
        context: &Context,
        arguments: &[Value],
    ) -> Result<Value> {
        self.metered(|this| {
            let arguments = this.keep(arguments);
            this.push_frame(code.0, *context, arguments, 0)?;
            this.run(host)
        })
    }

    /// The same for a function that code has handed over. A closure has its own context, and
    /// `context` serves any other kind of function.
    pub fn call_value(
        &mut self,
        host: &mut dyn Host,
        function: Value,
        context: &Context,
        arguments: &[Value],
    ) -> Result<Value> {
        self.metered(|this| this.call_back(host, function, context, arguments))
    }

    /// Does work that has limits of its own, and that the running call does not pay for.
    #[inline(always)]
    pub fn metered<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        let (top, fuel) = (self.top, self.heap.fuel.replace(MAX_STEPS));
        let outer_frames = std::mem::replace(&mut self.outer_frames, self.frames.len());
        let outcome = call(self);
        (self.top, self.outer_frames) = (top, outer_frames);
        self.heap.fuel.set(fuel);
        outcome
    }

    /// The place of the call that the host is serving.
    pub fn place(&self) -> Span {
        let place =
            |frame: &Frame| self.program[frame.function].spans[frame.at.saturating_sub(1) as usize];
        self.frames.last().map(place).unwrap_or_default()
    }

    /// Calls a function as a part of the running call.
    pub(crate) fn call_back(
        &mut self,
        host: &mut dyn Host,
        function: Value,
        context: &Context,
        arguments: &[Value],
    ) -> Result<Value> {
        let top = self.top;
        let arguments = self.keep(arguments);
        let outcome = crate::tree::deeper(|| {
            match self.begin(host, function, Value::NULL, context, arguments, 0)? {
                Some(result) => Ok(result),
                None => self.run(host),
            }
        });
        self.top = top;
        outcome
    }

    /// Puts values on the stack, where they are safe until the running built-in returns.
    #[inline]
    pub(crate) fn keep(&mut self, values: &[Value]) -> Range<usize> {
        let range = self.top..self.top + values.len();
        self.reserve(range.end);
        self.stack[range.clone()].iter_mut().zip(values).for_each(|(slot, value)| *slot = *value);
        self.top = range.end;
        range
    }

    #[inline(always)]
    fn reserve(&mut self, end: usize) {
        if self.stack.len() < end {
            self.stack.resize(end, Value::NULL);
        }
    }

    /// Frees what nothing reaches, if enough has been allocated since the last time. Running code does
    /// this itself, so only a host that makes values without running any needs to.
    pub fn collect_if_due(&mut self, host: &dyn Host) -> Result<()> {
        if self.heap.is_collection_due() { self.collect(host) } else { Ok(()) }
    }

    #[cold]
    fn collect(&mut self, host: &dyn Host) -> Result<()> {
        let mut roots = self.stack[..self.top].to_vec();
        roots.extend(self.frames.iter().flat_map(|frame| frame.context.records));
        host.trace(&mut |value| roots.push(value));
        self.heap.collect(roots)
    }

    #[inline(always)]
    fn push_frame(
        &mut self,
        function: u32,
        context: Context,
        arguments: Range<usize>,
        result: Register,
    ) -> Result<usize> {
        if self.frames.len() - self.outer_frames >= MAX_DEPTH {
            let failure = Failure::limit(format!("calls are nested over {MAX_DEPTH} deep"));
            return Err(failure.help("look for a recursion that never ends"));
        }
        let Function { registers, parameters, has_rest, steps, .. } = self.program[function];
        self.heap.spend(steps)?;
        let (base, mut filled) = (arguments.start, arguments.start + parameters);
        self.reserve(base + WINDOW);
        if arguments.end < filled {
            self.stack[arguments.end..filled].fill(Value::NULL);
        }
        if has_rest {
            let rest = self.stack[filled..arguments.end.max(filled)].to_vec();
            self.stack[filled] = self.heap.new_list(rest);
            filled += 1;
        }
        let caller_top = std::mem::replace(&mut self.top, base + registers);
        self.frames.push(Frame { function, at: 0, base, result, caller_top, context });
        Ok(filled)
    }

    /// Pushes a closure's frame, or else makes the whole call and gives its result.
    #[inline(always)]
    fn begin(
        &mut self,
        host: &mut dyn Host,
        function: Value,
        receiver: Value,
        context: &Context,
        arguments: Range<usize>,
        result: Register,
    ) -> Result<Option<Value>> {
        if let Some(index) = function.index(Tag::Closure) {
            let Closure { function, context, .. } = self.heap.closures[index];
            let cells = self.push_frame(function, context, arguments, result)?;
            let captures = &self.heap.closures[index].captures;
            self.stack[cells..].iter_mut().zip(captures).for_each(|(slot, cell)| *slot = *cell);
            return Ok(None);
        }
        if let Some(index) = function.index(Tag::Builtin) {
            let builtin = |call: &mut Call| BUILTINS[index].run(call);
            return self.native(host, builtin, receiver, context, arguments).map(Some);
        }
        let Some(function) = function.index(Tag::HostFunction) else {
            return Err(Failure::new(format!("{} is not a function", function.noun())));
        };
        self.heap.spend(4)?;
        let arguments = SmallVec::<[Value; 4]>::from_slice(&self.stack[arguments]);
        host.call(self, context, function as u32, receiver, &arguments).map(Some)
    }

    fn native(
        &mut self,
        host: &mut dyn Host,
        body: impl FnOnce(&mut Call) -> Result<Value>,
        receiver: Value,
        context: &Context,
        arguments: Range<usize>,
    ) -> Result<Value> {
        self.heap.spend(1)?;
        let top = self.top;
        let outcome = body(&mut Call { machine: self, host, context, receiver, arguments });
        self.top = top;
        outcome
    }

    /// Finds the method: a map's own member or a node's first, and then a built-in one.
    fn method(
        &mut self,
        host: &mut dyn Host,
        receiver: Value,
        method: Method,
    ) -> Result<std::result::Result<Native, Value>> {
        let own = self.heap.entry(receiver, method.key);
        if let Some(native) = method.builtin.of(&self.heap, receiver).filter(|_| own.is_none()) {
            return Ok(Ok(native));
        }
        let member = Realm { heap: &mut self.heap, host }.get(receiver, method.key)?;
        if member.is_function() {
            return Ok(Err(member));
        }
        let name = self.heap.text(method.key).unwrap_or_default();
        Err(Failure::new(match (member, receiver.as_node()) {
            (Value::NULL, Some(node)) => format!("`{}` has no function `{name}`", host.name(node)),
            (Value::NULL, None) => format!("{} has no method `{name}`", receiver.noun()),
            _ => format!("`{name}` is {}, not a function", member.noun()),
        }))
    }

    /// Where the arguments after the stack's `callee` lie, once a list of them is laid out.
    #[inline(always)]
    fn lay_out(&mut self, callee: usize, arguments: Arguments) -> Result<Range<usize>> {
        let first = callee + 1;
        if let Arguments::Count(count) = arguments {
            return Ok(first..first + usize::from(count));
        }
        let items = self.heap.list(self.stack[first]).unwrap_or_default().to_vec();
        self.heap.spend(items.len() / 4)?;
        let top = std::mem::replace(&mut self.top, first);
        let range = self.keep(&items);
        self.top = self.top.max(top);
        Ok(range)
    }

    /// Runs the topmost frame until it returns.
    fn run(&mut self, host: &mut dyn Host) -> Result<Value> {
        let below = self.frames.len() - 1;
        loop {
            match self.resume(host, below) {
                Ok(result) => return Ok(result),
                Err(failure) => self.unwind(failure, below)?,
            }
        }
    }

    #[inline(always)]
    fn resume(&mut self, host: &mut dyn Host, below: usize) -> Result<Value> {
        loop {
            self.collect_if_due(host)?;
            self.run_quickly(host, below);
            let index = self.frames.len() - 1;
            let frame = &mut self.frames[index];
            let (function, base) = (&self.program[frame.function], frame.base);
            let (to, first, arguments, method) =
                match self.program.ops(function)[frame.at as usize - 1] {
                    Op::Call { to, callee, arguments, .. } => (to, callee, arguments, None),
                    Op::Invoke { to, receiver, arguments, method } => {
                        (to, receiver, arguments, Some(function.methods[method as usize]))
                    }
                    ref op @ (Op::Return { .. } | Op::ReturnNull) => {
                        self.top = frame.caller_top;
                        self.frames.truncate(index);
                        return Ok(match *op {
                            Op::Return { from } => self.stack[base + usize::from(from)],
                            _ => Value::NULL,
                        });
                    }
                    ref op => {
                        let (registers, realm) = (
                            Frame::window(&mut self.stack, base),
                            &mut Realm { heap: &mut self.heap, host },
                        );
                        step(&self.program, frame, op, registers, realm)?;
                        continue;
                    }
                };
            let (context, first) = (frame.context, base + usize::from(first));
            let (value, arguments) = (self.stack[first], self.lay_out(first, arguments)?);
            let result = match method.map(|method| self.method(host, value, method)).transpose()? {
                None => self.begin(host, value, Value::NULL, &context, arguments, to)?,
                Some(Err(member)) => self.begin(host, member, value, &context, arguments, to)?,
                Some(Ok(native)) => Some(self.native(host, native, value, &context, arguments)?),
            };
            if let Some(result) = result {
                self.stack[base + usize::from(to)] = result;
            }
        }
    }

    /// Pops frames until one catches the failure. Gives it back if none above `below` does.
    #[cold]
    fn unwind(&mut self, mut failure: Failure, below: usize) -> Result<()> {
        let used = self.top;
        while let Some(frame) = self.frames[below..].last_mut() {
            let (function, at) = (&self.program[frame.function], frame.at.saturating_sub(1));
            failure.pass(function.spans[at as usize]);
            let guard = function.guards.iter().find(|guard| guard.range.contains(&at));
            if let Some(guard) = guard.filter(|_| failure.is_catchable()) {
                *self.heap.fuel.get_mut() -= (CATCH_STEPS + function.guards.len() / 16) as i64;
                self.stack[frame.base + usize::from(guard.error)] = match failure.thrown() {
                    _ if guard.is_finally => self.heap.new_failure(failure),
                    Some(thrown) => thrown,
                    None => {
                        let message = self.heap.new_text(failure.message());
                        self.heap.new_error("TypeError", message)?
                    }
                };
                (frame.at, self.top) = (guard.target, frame.base + function.registers);
                return Ok(());
            }
            self.top = frame.caller_top;
            self.frames.pop();
        }
        if !failure.is_catchable() {
            // Dead registers must not keep alive what used up the memory.
            self.stack[self.top..used.max(self.top)].fill(Value::NULL);
        }
        Err(failure)
    }
}

impl Heap {
    /// The [`Context::owner`] that a function of the world's code runs for.
    pub fn owner_of(&self, function: Value) -> Option<u64> {
        self.closure(function).map(|closure| closure.context.owner)
    }

    #[inline]
    pub(crate) fn closure(&self, function: Value) -> Option<&Closure> {
        Some(&self.closures[function.index(Tag::Closure)?])
    }

    /// Compiled code as a function that other code can call.
    pub fn new_function(&mut self, code: Compiled, context: Context) -> Value {
        self.new_closure(Closure { function: code.0, captures: Box::default(), context })
    }
}
