//! Events, and the bounded records of what has happened.

use std::collections::VecDeque;

use holoscript_scene::{NodeId, Value};
use holoscript_syntax::Span;
use holoscript_weather::Clock;
use smol_str::SmolStr;

/// The events and timers that may wait at once.
pub const MAX_PENDING: usize = 1_000_000;

/// The lines of the log, and the events, that a report keeps.
const KEPT: usize = 10_000;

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
}

#[derive(Clone, Debug)]
pub(crate) enum Audience {
    /// Every node in the world of its source.
    World,
    Node(NodeId),
    /// The nodes that read this blackboard of its source.
    Served(SmolStr),
}

/// The last 10,000 of something, and a count of all.
#[derive(Clone, Debug)]
pub struct Recent<T> {
    kept: VecDeque<T>,
    total: u64,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { kept: VecDeque::new(), total: 0 }
    }
}

impl<T> Recent<T> {
    pub(crate) fn push(&mut self, entry: T) {
        if self.kept.len() == KEPT {
            self.kept.pop_front();
        }
        self.kept.push_back(entry);
        self.total += 1;
    }

    /// Those that are kept, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.kept.iter()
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
        self.kept.iter().skip(seen.saturating_sub(self.dropped()) as usize)
    }
}
