//! What code needs from the world around it.

use crate::{Heap, Machine, Result, Value};

/// The host's handle of a node. Only its low 48 bits may be set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node(pub u64);

/// One of a node's vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// In metres.
    Position,
    /// In degrees.
    Rotation,
    /// A factor along each axis.
    Scale,
    /// In metres a second.
    Velocity,
}

impl Channel {
    /// The member of a node that holds it.
    pub fn name(self) -> &'static str {
        ["position", "rotation", "scale", "velocity"][self as usize]
    }

    /// The channel of that name that every node has.
    pub fn of_transform(name: &str) -> Option<Self> {
        [Self::Position, Self::Rotation, Self::Scale].into_iter().find(|c| c.name() == name)
    }
}

/// One of the maps that a call brings with it, whose entries code reaches without asking the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Record {
    /// `state`.
    State,
    /// `config`.
    Config,
    /// The node's other properties. A key that is not there goes to [`Host::get`] or [`Host::set`].
    Properties,
    /// The functions and variables that the code's own node or trait declares.
    Locals,
}

/// For whom code runs. A closure keeps the context in which it was made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context {
    /// `this`.
    pub node: Node,
    /// Whatever else the host needs to know, such as which trait the code belongs to.
    pub owner: u64,
    /// A map, or null, for each [`Record`] in order.
    pub records: [Value; 4],
}

/// What a name from outside means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The context's node.
    This,
    /// One of that node's vectors, other than its velocity.
    Vector(Channel),
    /// One of the context's maps.
    Record(Record),
    /// The entry of that map whose key is the last word of the name.
    Field(Record),
    /// What [`Host::load`] and [`Host::store`] know by this number.
    Slot(u32),
    /// What [`Host::call`] knows by this number.
    Function(u32),
}

/// Says, as code is compiled, what its names mean.
pub trait Linker {
    /// The meaning of `name.member`, or of `name` alone. If the first has none, the second is asked
    /// for. Code fails if it reaches a name that has neither.
    fn link(&mut self, name: &str, member: Option<&str>) -> Option<Binding>;
}

/// The world, as running code sees it.
pub trait Host {
    /// Reads a [`Binding::Slot`].
    fn load(&mut self, heap: &mut Heap, context: &Context, slot: u32) -> Result<Value>;

    /// What [`Host::load`] would give, if that is at hand.
    fn peek(&self, _heap: &Heap, _context: &Context, _slot: u32) -> Option<Value> {
        None
    }

    /// Reads a slot for all the contexts of a [`Machine::call_each`], of which this is one. Gives `None`
    /// unless the value is the same for them all wherever they move, and is not a list or a map.
    /// A function must belong to none of them.
    fn load_shared(&mut self, _heap: &mut Heap, _context: &Context, _slot: u32) -> Option<Value> {
        None
    }

    /// Writes a [`Binding::Slot`].
    fn store(&mut self, heap: &mut Heap, context: &Context, slot: u32, value: Value) -> Result<()>;

    /// Calls a [`Binding::Function`] or a [`Value::host_function`]. `receiver` is the node that it was
    /// called on, or null. It may run other code on `machine`.
    fn call(
        &mut self,
        machine: &mut Machine,
        context: &Context,
        function: u32,
        receiver: Value,
        arguments: &[Value],
    ) -> Result<Value>;

    /// `node[key]`, where the key is an interned string.
    fn get(&mut self, heap: &mut Heap, node: Node, key: Value) -> Result<Value>;

    /// What [`Host::get`] would give, if that is at hand.
    fn peek_member(&self, _heap: &Heap, _node: Node, _key: Value) -> Option<Value> {
        None
    }

    /// `node[key] = value`.
    fn set(&mut self, heap: &mut Heap, node: Node, key: Value, value: Value) -> Result<()>;

    /// One component of a node's vector.
    fn axis(&self, node: Node, channel: Channel, axis: usize) -> Result<f64>;

    /// Sets one component of a node's vector to a finite number.
    fn set_axis(&mut self, node: Node, channel: Channel, axis: usize, value: f64) -> Result<()>;

    /// [`Host::axis`] for the node of each context, for which it does not fail.
    fn read_axes(&self, contexts: &[Context], channel: Channel, axis: usize, out: &mut [Value]) {
        for (context, value) in contexts.iter().zip(out) {
            *value = self.axis(context.node, channel, axis).unwrap_or(f64::NAN).into();
        }
    }

    /// [`Host::set_axis`] for the node of each context, for which it does not fail.
    fn write_axes(&mut self, contexts: &[Context], channel: Channel, axis: usize, values: &[f64]) {
        for (context, &value) in contexts.iter().zip(values) {
            self.set_axis(context.node, channel, axis, value).ok();
        }
    }

    /// How a node reads in a string.
    fn name(&self, node: Node) -> String;

    /// The next draw of `Math.random`.
    fn random(&mut self, context: &Context) -> f64;

    /// The world's clock.
    fn seconds(&self) -> f64;

    /// Visits every value that the host keeps. The others may be freed whenever code runs.
    fn trace(&self, visit: &mut dyn FnMut(Value));
}
