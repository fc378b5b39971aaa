//! The functions that the runtime gives to code.

use holoscript_scene::{self as scene, NodeId};
use holoscript_script::{Binding, Context, Failure, Machine, Node, Result, Value};

use super::convert::length_of_time;
use super::spawn::{attach, destroy, detach, spawn};
use crate::Event;
use crate::event::Audience;
use crate::simulation::Simulation;
use crate::timers::Timer;

/// The bytes of a line that the log keeps, and of an event's name.
const MAX_LINE_BYTES: usize = 64 << 10;
/// The bytes in the name of an event or of a spawned node.
pub(super) const MAX_NAME_BYTES: usize = 256;

type Body = fn(&mut Invocation) -> Result<Value>;

/// Those of [`RUNTIME_NAMES`](holoscript_scene::RUNTIME_NAMES), which documents them.
pub(super) static FUNCTIONS: [(&str, Body); 15] = [
    ("log", log),
    ("print", log),
    ("emit", emit),
    ("find", |call| {
        let (stage, path) =
            (&call.simulation.stage, call.text(0, "`find` takes the name of a node")?);
        call.machine.heap.spend(4 + path.len() / 16)?;
        let found = stage.search(path, stage.root(super::node_id(call.context.node)));
        Ok(found.map_or(Value::NULL, |node| call.simulation.handle(node).into()))
    }),
    ("spawn", spawn),
    ("destroy", destroy),
    ("attach", attach),
    ("detach", detach),
    ("setTimeout", |call| set_timer(call, false)),
    ("setInterval", |call| set_timer(call, true)),
    ("clearTimeout", clear_timer),
    ("clearInterval", clear_timer),
    ("surface_at", |call| {
        let heap = &call.machine.heap;
        let [x, _, z] = match *call.arguments {
            [place] => heap.vector(place, [0.0; 3], "surface_at")?,
            _ => [heap.finite(call.argument(0), "x")?, 0.0, heap.finite(call.argument(1), "z")?],
        };
        heap.spend(8)?;
        Ok(call.simulation.stage.surface_at(call.own_node()?, x, z).into())
    }),
    ("advance", |call| call.simulation.advance(call.machine, call.context, None, call.argument(0))),
    ("advance_until", |call| {
        let condition = call.function(
            0,
            "`advance_until` takes a function first, such as `() => weather.is_night`",
        )?;
        call.simulation.advance(call.machine, call.context, Some(condition), call.argument(1))
    }),
];

fn number_of(name: &str) -> Option<u32> {
    FUNCTIONS.iter().position(|function| function.0 == name).map(|index| index as u32)
}

pub(super) fn function_named(name: &str) -> Option<Binding> {
    number_of(name).map(Binding::Function)
}

/// The function that `node.name(...)` calls.
pub(super) fn method_named(name: &str) -> Option<Value> {
    number_of(name)
        .filter(|_| matches!(name, "emit" | "destroy" | "attach" | "detach"))
        .map(Value::host_function)
}

/// One call of such a function.
pub(super) struct Invocation<'a> {
    pub(super) simulation: &'a mut Simulation,
    pub(super) machine: &'a mut Machine,
    pub(super) context: &'a Context,
    /// The node that it was called on.
    pub(super) receiver: Option<Node>,
    pub(super) arguments: &'a [Value],
}

impl Invocation<'_> {
    pub(super) fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).copied().unwrap_or_default()
    }

    /// The node whose code is calling.
    pub(super) fn own_node(&self) -> Result<NodeId> {
        self.simulation.living(self.context.node)
    }

    /// The node to act on, if one is named: the receiver, or a first argument, which is then used up.
    pub(super) fn take_target(&mut self) -> Option<Node> {
        let first = self.argument(0).as_node().filter(|_| self.receiver.is_none());
        self.arguments = &self.arguments[usize::from(first.is_some())..];
        self.receiver.or(first)
    }

    pub(super) fn text(&self, index: usize, usage: &str) -> Result<&str> {
        let argument = self.argument(index);
        self.machine
            .heap
            .text(argument)
            .ok_or_else(|| Failure::new(format!("{usage}, not {}", argument.noun())))
    }

    fn function(&self, index: usize, usage: &str) -> Result<Value> {
        Some(self.argument(index))
            .filter(|value| value.is_function())
            .ok_or_else(|| Failure::new(usage))
    }
}

fn log(call: &mut Invocation) -> Result<Value> {
    let (heap, mut line) = (&call.machine.heap, String::new());
    heap.spend(8)?;
    for (index, &argument) in call.arguments.iter().enumerate() {
        line += if index > 0 { " " } else { "" };
        heap.display(argument, call.simulation, &mut line)?;
    }
    if line.len() > MAX_LINE_BYTES {
        line = format!("{}...", &line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
    }
    let bytes = line.len();
    call.simulation.stage.log.push(line, bytes);
    Ok(Value::NULL)
}

/// `emit(name, data)`, `node.emit(name, data)`, `emit(node, name, data)` and `emit name to Node { }`.
fn emit(call: &mut Invocation) -> Result<Value> {
    let (node, mut target) = (call.own_node()?, call.take_target());
    let (mut data, stage) = (call.argument(1), &call.simulation.stage);
    let name = call.text(0, "`emit` takes the name of an event")?;
    if name.len() > MAX_NAME_BYTES {
        return Err(Failure::limit(format!(
            "the name of an event is at most {MAX_NAME_BYTES} bytes long"
        )));
    }
    if call.arguments.len() > 2 && call.machine.heap.text(data) == Some("to") {
        target = Some(call.argument(2).as_node().map_or_else(
            || {
                let path = call.text(2, "an event goes to a node")?;
                let found = stage.search(path, stage.root(node));
                found
                    .map(|node| call.simulation.handle(node))
                    .ok_or_else(|| Failure::new(format!("no node is named `{path:.80}`")))
            },
            Ok,
        )?);
        data = call.argument(3);
    }
    let schema = call
        .simulation
        .scripts
        .objects
        .get(call.context.owner)
        .and_then(|own| own.schema.as_deref());
    let (source, audience) = match target {
        Some(target) => (node, Audience::Node(call.simulation.living(target)?)),
        None => Audience::of_trait(&stage.scene, node, schema),
    };
    let event = Event::new(name, scene::Value::default(), stage.clock, source, audience);
    let payload = (data != Value::NULL)
        .then(|| call.machine.heap.snapshot(data, call.simulation))
        .transpose()?;
    call.simulation.stage.send(Event { payload, span: Some(call.machine.place()), ..event })?;
    Ok(Value::NULL)
}

fn set_timer(call: &mut Invocation, repeats: bool) -> Result<Value> {
    let function =
        call.function(0, "a timer takes a function first, such as `() => emit(\"open\")`")?;
    let delay = Some(call.argument(1)).filter(|&delay| delay != Value::NULL).unwrap_or(0.0.into());
    let (delay, stage) =
        (length_of_time(&call.machine.heap, delay, 0.001)?, &mut call.simulation.stage);
    stage.check_pending()?;
    let arguments = call.arguments.get(2..).unwrap_or_default();
    if arguments.len() > 16 {
        return Err(Failure::limit("a timer passes on at most 16 arguments"));
    }
    let (context, span, due) = (*call.context, call.machine.place(), stage.clock + delay);
    let timer = Timer {
        function,
        arguments: arguments.into(),
        context,
        period: repeats.then_some(delay),
        span,
        due,
    };
    Ok((stage.timers.set(timer) as f64).into())
}

fn clear_timer(call: &mut Invocation) -> Result<Value> {
    if let Some(number) = call.machine.heap.number(call.argument(0)) {
        call.simulation.stage.timers.clear(number as u64);
    }
    Ok(Value::NULL)
}
