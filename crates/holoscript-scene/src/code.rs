//! The code that a node or a trait carries, and the names that the runtime gives it.

use std::sync::Arc;

use holoscript_script::{Code, Use};
use holoscript_syntax::Span;
use smol_str::SmolStr;

use crate::{Map, OrderedMap};

/// A handler, a function or a test. The instances of a template share one.
#[derive(Debug)]
pub struct Routine {
    /// A handler's event in snake case, or the name of a function or a test as it was written.
    pub name: SmolStr,
    /// Where that name was written.
    pub name_span: Span,
    /// It handles an event. Otherwise it is a function or a test.
    pub is_handler: bool,
    /// Its parameters and statements.
    pub code: Code,
    /// The names that it uses and does not define.
    pub uses: Vec<Use>,
}

/// The events of a node's own life.
pub mod lifecycle {
    /// Once, when it enters the world.
    pub const ATTACH: &str = "attach";
    /// In every tick.
    pub const UPDATE: &str = "update";
    /// Once, when it leaves the world.
    pub const DETACH: &str = "detach";
    /// When it is clicked in the viewer.
    pub const CLICK: &str = "click";
    /// All of them.
    pub const ALL: [&str; 4] = [ATTACH, UPDATE, DETACH, CLICK];
}

/// Code in a body that runs once, before any `on_attach`.
#[derive(Clone, Debug)]
pub struct SetUp {
    /// The code.
    pub routine: Arc<Routine>,
    /// What it is for.
    pub purpose: Purpose,
}

/// What a [`SetUp`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Runs the statements of the body.
    Statements,
    /// Gives the `let` or `const` whose name is written here its value.
    Variable(Span),
    /// Works out an expression under this key of `state`, unless something has taken its place.
    State(SmolStr),
}

/// What a node, or a trait defined in a world, remembers and does.
#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    /// The starting values of its `state`.
    pub state: Map,
    /// The starting values of each `let` and `const` in its body.
    pub variables: Map,
    /// In source order, after that of its templates and its imports.
    pub set_up: Vec<SetUp>,
    /// Its handlers, in source order.
    pub handlers: Vec<Arc<Routine>>,
    /// Its functions, by the name that they are called by.
    pub functions: OrderedMap<SmolStr, Arc<Routine>>,
    /// By the offset of a file and a name in its code: the function or variable that is meant, where
    /// that is kept under another name. Only a world has any.
    pub(crate) renamed: Option<Arc<OrderedMap<(u32, SmolStr), SmolStr>>>,
}

/// What a bare name in code can stand for, besides a local and a name of the runtime.
#[derive(Clone, Copy, Debug)]
pub enum Declared<'a> {
    /// A function.
    Function(&'a Arc<Routine>),
    /// A `let` or `const` of the body, written here.
    Variable(Span),
    /// A key of `state`, written here.
    State(Span),
}

impl Declared<'_> {
    /// Where its name is written.
    pub fn span(self) -> Span {
        match self {
            Self::Function(routine) => routine.name_span,
            Self::Variable(span) | Self::State(span) => span,
        }
    }
}

impl Behaviour {
    /// What it declares under `name`. Code looks in its trait, then its node, then each ancestor.
    pub fn declares(&self, name: &str) -> Option<Declared<'_>> {
        (self.functions.get(name).map(Declared::Function))
            .or_else(|| self.variables.entry(name).map(|entry| Declared::Variable(entry.key_span)))
            .or_else(|| self.state.entry(name).map(|entry| Declared::State(entry.key_span)))
    }

    /// The name under which it keeps what the code of the file at this offset calls `name`.
    pub fn own_name(&self, file: u32, name: &str) -> SmolStr {
        let key = (file, SmolStr::from(name));
        self.renamed.as_ref().and_then(|renamed| renamed.get(&key).cloned()).unwrap_or(key.1)
    }

    /// Its set-up, its handlers and its functions.
    pub fn routines(&self) -> impl Iterator<Item = &Arc<Routine>> {
        let set_up = self.set_up.iter().map(|part| &part.routine);
        set_up.chain(&self.handlers).chain(self.functions.values())
    }
}

/// A name that the runtime gives to code.
#[derive(Clone, Copy, Debug)]
pub struct RuntimeName {
    /// The name.
    pub name: &'static str,
    /// How it is written in use.
    pub signature: &'static str,
    /// What it is or does.
    pub doc: &'static str,
    /// Only a `test` block has it.
    pub is_for_tests: bool,
}

macro_rules! runtime_names {
    ($($name:literal $arguments:literal $is_for_tests:literal $doc:literal;)+) => {
        /// Every name that the runtime gives to code, besides the blackboards.
        pub static RUNTIME_NAMES: &[RuntimeName] = &[$(
            RuntimeName { name: $name, signature: concat!($name, $arguments), doc: $doc, is_for_tests: $is_for_tests }
        ),+];
    };
}

runtime_names! {
    "this" "" false "The node: its `position`, `rotation`, `scale`, `velocity`, `name`, `parent`, `state` and properties.";
    "self" "" false "Another name for `this`.";
    "parent" "" false "The node around this one.";
    "state" "" false "The variables of the `state` block.";
    "config" "" false "In a trait, the keys that this use of it was given.";
    "clock" "" false "The world's clock, in seconds.";
    "log" "(...values)" false "Adds a line to the report's log.";
    "print" "(...values)" false "Another name for `log`.";
    "console" ".log(...values)" false "Another name for `log`.";
    "emit" "(name, data)" false "Sends an event to every handler of that name in this world, in the next tick.";
    "find" "(name)" false "The node of this name or path, or null.";
    "spawn" "(template, properties)" false "Adds a copy of a template at the end of the tick, and gives the new node.";
    "destroy" "(node)" false "Removes a node, or this one, at the end of the tick.";
    "attach" "(trait, keys)" false "Adds a trait to this node at the end of the tick.";
    "detach" "(trait)" false "Removes a trait from this node at the end of the tick.";
    "setTimeout" "(function, delay)" false "Calls a function once, later. A bare number is in milliseconds.";
    "setInterval" "(function, period)" false "Calls a function again and again. A bare number is in milliseconds.";
    "clearTimeout" "(timer)" false "Cancels a timer.";
    "clearInterval" "(timer)" false "Cancels a timer.";
    "surface_at" "(x, z)" false "The height of the terrain or the water there, or 0.";
    "advance" "(time)" true "Runs the world for this long.";
    "advance_until" "(condition, limit)" true "Runs the world until a function gives true, and fails if `limit` passes first.";
    "assert" "(condition, message)" false "Fails, showing the operands and the clock, unless the condition holds.";
}
