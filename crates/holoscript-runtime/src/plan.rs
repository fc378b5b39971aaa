//! The updates of a tick, laid out to be run. An update that comes or goes changes only its own turn.

use std::collections::BTreeMap;

use holoscript_scene::{NodeId, Order, OrderedMap};
use holoscript_script::{Compiled, Context};
use smallvec::SmallVec;

use crate::schedule::SlotId;

/// One `on_update`.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// Its index among its script's handlers.
    pub(crate) handler: usize,
    pub(crate) code: Compiled,
    pub(crate) context: Context,
    /// Its node's parent, if the code is self-contained and the node is a leaf. No other node's
    /// self-contained code can then tell whether it ran before or after.
    pub(crate) leaf_of: Option<NodeId>,
}

/// A turn's place in a tick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) order: Order,
    /// Counts up within an order. Updates of leaves that were added one after another share a
    /// stretch, within which they are regrouped by their code.
    stretch: u64,
    /// How many updates of the same node come before it in its stretch.
    round: u32,
    leaf_of: Option<NodeId>,
    /// `None` for a trait written in Rust, or a resource.
    pub(crate) code: Option<Compiled>,
}

impl Place {
    /// Whether its calls may all run at once.
    pub(crate) fn is_batch(&self) -> bool {
        self.leaf_of.is_some()
    }
}

/// One native update, or one piece of code for many nodes.
#[derive(Default)]
pub(crate) struct Turn {
    /// Each slot with its handler, in ascending order.
    pub(crate) callers: SmallVec<[(SlotId, usize); 1]>,
    /// One for each caller.
    pub(crate) contexts: SmallVec<[Context; 1]>,
}

#[derive(Default)]
pub(crate) struct Plan {
    turns: BTreeMap<Place, Turn>,
    /// Where the latest update of each order went.
    latest: OrderedMap<Order, Place>,
    /// The callers that are yet to be taken out of each turn.
    ended: OrderedMap<Place, Vec<(SlotId, usize)>>,
}

impl Plan {
    /// Adds a call, or with none a native's update, after all others of its order. `earlier` are the
    /// places of its node's other updates, the latest first.
    pub(crate) fn add(
        &mut self,
        order: Order,
        slot: SlotId,
        call: Option<Call>,
        mut earlier: impl Iterator<Item = Place>,
    ) -> Place {
        let (code, leaf_of) = (call.map(|call| call.code), call.and_then(|call| call.leaf_of));
        let stretch = self.latest.get(&order).map_or(0, |latest| {
            let goes_on = match leaf_of {
                Some(_) => latest.is_batch(),
                None => !latest.is_batch() && code.is_some() && code == latest.code,
            };
            latest.stretch + u64::from(!goes_on)
        });
        let before = earlier.find(|place| place.order == order);
        let before = before.filter(|place| place.is_batch() && place.stretch == stretch);
        let round = before.map_or(0, |place| place.round + 1);
        let place = Place { order, stretch, round, leaf_of, code };
        self.latest.insert(order, place);
        let turn = self.turns.entry(place).or_default();
        turn.callers.push((slot, call.map_or(0, |call| call.handler)));
        turn.contexts.push(call.map(|call| call.context).unwrap_or_default());
        place
    }

    /// Takes an update out of later ticks.
    pub(crate) fn end(&mut self, place: Place, caller: (SlotId, usize)) {
        self.ended.entry(place).or_default().push(caller);
    }

    /// Lends out the turns, for the length of a tick. None may be added meanwhile.
    pub(crate) fn take_turns(&mut self) -> BTreeMap<Place, Turn> {
        for (place, mut ended) in self.ended.drain(..) {
            let Some(turn) = self.turns.get_mut(&place) else { continue };
            ended.sort_unstable();
            ended.dedup();
            let gaps: Vec<_> =
                ended.iter().filter_map(|caller| turn.callers.binary_search(caller).ok()).collect();
            close_gaps(&mut turn.callers, &gaps);
            close_gaps(&mut turn.contexts, &gaps);
            if turn.callers.is_empty() {
                self.turns.remove(&place);
            }
        }
        std::mem::take(&mut self.turns)
    }

    pub(crate) fn return_turns(&mut self, turns: BTreeMap<Place, Turn>) {
        self.turns = turns;
    }
}

/// Removes the items at these ascending indexes, and moves the rest in whole runs.
fn close_gaps<T: Copy>(items: &mut SmallVec<[T; 1]>, gaps: &[usize]) {
    for (closed, &gap) in gaps.iter().enumerate() {
        let end = gaps.get(closed + 1).copied().unwrap_or(items.len());
        items.copy_within(gap + 1..end, gap - closed);
    }
    items.truncate(items.len() - gaps.len());
}
