//! A value in 64 bits. A number is itself, and everything else is a NaN that no arithmetic makes.
//! So an operation can treat its operands as numbers, and look at them only if the result is NaN.

use std::fmt;

use crate::Node;

/// Anything that code can hold. A string, list, map or closure is a handle into a
/// [`Heap`](crate::Heap), which lasts while running code or [`Host::trace`](crate::Host::trace)
/// reaches it. `==` compares the bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u64);

/// What a value is, if it is not a number or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Tag {
    Null = FIRST_TAG,
    Bool,
    /// A number that keeps its unit.
    Quantity,
    /// A string that is the only one with its text.
    Symbol,
    /// A long string, which is not interned unless it is used as a key.
    Text,
    List,
    Table,
    Closure,
    Builtin,
    HostFunction,
    /// The box of a captured variable. Code never sees this one or the next.
    Cell,
    /// A failure that waits for a `finally` to end.
    Failure,
}

const FIRST_TAG: u32 = 0xfffc_0000;
const NODE: u64 = 0xffff << 48;

/// A value, taken apart.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Number,
    Node,
    Tagged(Tag, usize),
}

impl Value {
    /// `null`, which is also `undefined`.
    pub const NULL: Self = Self::tagged(Tag::Null, 0);

    /// Fills a place that has no value: a deleted entry, or an operand that was not evaluated.
    pub(crate) const GAP: Self = Self::tagged(Tag::Null, 1);

    pub(crate) const fn tagged(tag: Tag, index: usize) -> Self {
        Self((tag as u64) << 32 | index as u32 as u64)
    }

    /// The function that [`Host::call`](crate::Host::call) knows by this number.
    pub const fn host_function(function: u32) -> Self {
        Self::tagged(Tag::HostFunction, function as usize)
    }

    /// A float that is known not to be NaN.
    #[inline(always)]
    pub(crate) fn from_float(number: f64) -> Self {
        Self(number.to_bits())
    }

    /// The number, or some NaN if it is anything else.
    #[inline(always)]
    pub(crate) fn float(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// The number, if it is one with no unit.
    #[inline(always)]
    pub(crate) fn as_float(self) -> Option<f64> {
        (self.0 >> 32 < u64::from(FIRST_TAG)).then(|| self.float())
    }

    /// The number, if it is a small whole one with no unit.
    #[inline(always)]
    pub(crate) fn as_index(self) -> Option<usize> {
        let index = self.float() as u32;
        (f64::from(index) == self.float()).then_some(index as usize)
    }

    /// The boolean, if it is one.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        self.index(Tag::Bool).map(|bit| bit != 0)
    }

    /// The node, if it is one.
    #[inline]
    pub fn as_node(self) -> Option<Node> {
        (self.0 >= NODE).then_some(Node(self.0 & !NODE))
    }

    /// Whether it is null, a boolean or a number with no unit, none of which lives in a heap.
    pub fn is_plain(self) -> bool {
        self.as_float().is_some() || self.is(Tag::Bool) || self.is(Tag::Null)
    }

    /// Whether it can be called.
    pub fn is_function(self) -> bool {
        self.is(Tag::Closure) || self.is(Tag::Builtin) || self.is(Tag::HostFunction)
    }

    #[inline(always)]
    pub(crate) fn is(self, tag: Tag) -> bool {
        self.0 >> 32 == tag as u64
    }

    #[inline(always)]
    pub(crate) fn index(self, tag: Tag) -> Option<usize> {
        self.is(tag).then_some(self.0 as u32 as usize)
    }

    #[inline]
    pub(crate) fn text_index(self) -> Option<usize> {
        self.index(Tag::Symbol).or(self.index(Tag::Text))
    }

    pub(crate) fn is_text(self) -> bool {
        self.text_index().is_some()
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        use Tag::*;
        const TAGS: [Tag; 12] = [
            Null,
            Bool,
            Quantity,
            Symbol,
            Text,
            List,
            Table,
            Closure,
            Builtin,
            HostFunction,
            Cell,
            Failure,
        ];
        match (self.as_float(), self.as_node()) {
            (Some(_), _) => Kind::Number,
            (_, Some(_)) => Kind::Node,
            _ => {
                let tag = TAGS[((self.0 >> 32) as u32 - FIRST_TAG) as usize];
                Kind::Tagged(tag, self.0 as u32 as usize)
            }
        }
    }

    /// `a number`, `null` and so on, for a message.
    pub fn noun(self) -> &'static str {
        match self.kind() {
            Kind::Number | Kind::Tagged(Tag::Quantity, _) => "a number",
            Kind::Node => "a node",
            Kind::Tagged(Tag::Bool, _) => "a boolean",
            Kind::Tagged(Tag::Symbol | Tag::Text, _) => "a string",
            Kind::Tagged(Tag::List, _) => "a list",
            Kind::Tagged(Tag::Table, _) => "a map",
            Kind::Tagged(Tag::Closure | Tag::Builtin | Tag::HostFunction, _) => "a function",
            Kind::Tagged(Tag::Null | Tag::Cell | Tag::Failure, _) => "null",
        }
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NULL
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(number: f64) -> Self {
        // Processors differ in which NaN they make, so one stands for all.
        if number.is_nan() { Self(0x7ff8 << 48) } else { Self::from_float(number) }
    }
}

impl From<usize> for Value {
    #[inline]
    fn from(count: usize) -> Self {
        Self::from_float(count as f64)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Self {
        Self::tagged(Tag::Bool, usize::from(truth))
    }
}

impl From<Node> for Value {
    #[inline]
    fn from(node: Node) -> Self {
        Self(NODE | node.0)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_float() {
            Some(number) => number.fmt(f),
            None => self.kind().fmt(f),
        }
    }
}
