//! Events, and the bounded records of what has happened.

use std::collections::VecDeque;

use holoscript_scene::{Data, NodeId, Scene, TraitSchema, Value, snake_case};
use holoscript_syntax::Span;
use holoscript_weather::Clock;
use smol_str::SmolStr;

/// The events and timers that may wait at once.
pub const MAX_PENDING: usize = 1_000_000;

/// The lines of the log, and the events, that a report keeps.
pub(crate) const KEPT: usize = 10_000;

/// The bytes that either may take, past which fewer are kept.
pub(crate) const KEPT_BYTES: usize = 32 << 20;

/// Something that happened. It is delivered at the start of the next tick.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its name, in snake case.
    pub name: SmolStr,
    /// What it carries.
    pub data: Value,
    /// When it happened.
    pub clock: Clock,
    /// The node that sent it. For a hub's event, the hub's scope.
    pub source: NodeId,
    /// Where in the source it was sent, if code sent it.
    pub(crate) span: Option<Span>,
    pub(crate) audience: Audience,
    /// While an event from code waits, this stands for its `data`, since it can also hold nodes.
    pub(crate) payload: Option<holoscript_script::Value>,
    /// In the record, the path of a source whose id a later node may take.
    pub(crate) source_path: Option<SmolStr>,
}

impl Event {
    pub(crate) fn new(
        name: &str,
        data: Value,
        clock: Clock,
        source: NodeId,
        audience: Audience,
    ) -> Self {
        let name = snake_case(name);
        Self { name, data, clock, source, span: None, audience, payload: None, source_path: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Audience {
    /// Every node in the world of its source.
    World,
    /// The same, where the source only names the world.
    FromHost,
    Node(NodeId),
    /// The nodes that read this blackboard of its source.
    Served(SmolStr),
}

impl Audience {
    /// The source and the audience of what a node, or a trait on it, sends.
    pub(crate) fn of_trait(
        scene: &Scene,
        node: NodeId,
        schema: Option<&TraitSchema>,
    ) -> (NodeId, Self) {
        match schema.and_then(|schema| schema.writes.as_ref()) {
            Some(board) => (scene.node(node).scope, Self::Served(board.name.clone())),
            None => (node, Self::World),
        }
    }
}

/// About the bytes that a value takes.
pub(crate) fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match &value.data {
            Data::Text(text) | Data::Source(text) => text.len(),
            Data::List(items) => items.iter().map(weight).sum(),
            Data::Map(map) => {
                map.iter().map(|(key, entry)| 64 + key.len() + weight(&entry.value)).sum()
            }
            Data::Null | Data::Bool(_) | Data::Number(_) => 0,
        }
}

/// The last 10,000 of something, and a count of all.
#[derive(Clone, Debug)]
pub struct Recent<T> {
    /// Each with its bytes.
    kept: VecDeque<(T, usize)>,
    bytes: usize,
    total: u64,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { kept: VecDeque::new(), bytes: 0, total: 0 }
    }
}

impl<T> Recent<T> {
    pub(crate) fn push(&mut self, entry: T, bytes: usize) {
        self.bytes += bytes;
        while (self.kept.len() >= KEPT || self.bytes > KEPT_BYTES)
            && let Some((_, freed)) = self.kept.pop_front()
        {
            self.bytes -= freed;
        }
        self.kept.push_back((entry, bytes));
        self.total += 1;
    }

    /// Counts entries that those about to be pushed would drive out anyway.
    pub(crate) fn pass_over(&mut self, count: usize) {
        if count > 0 {
            *self = Self { total: self.total + count as u64, ..Self::default() };
        }
    }

    /// Those that are kept, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.kept.iter().map(|(entry, _)| entry)
    }

    /// How many there have been.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// How many are no longer kept.
    pub fn dropped(&self) -> u64 {
        self.total - self.kept.len() as u64
    }

    /// Those that came after [`total`](Self::total) was `seen`.
    pub fn since(&self, seen: u64) -> impl Iterator<Item = &T> {
        self.kept.iter().skip(seen.saturating_sub(self.dropped()) as usize).map(|(entry, _)| entry)
    }
}
