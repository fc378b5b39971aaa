//! Forced changes, indexed by what they affect, and laid over the cycle to say which kind rules when.
//!
//! Nothing here depends on the order of insertion, and no change alters anything before its clock.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use serde::Serialize;

use crate::cycle::{Cycle, Draw};
use crate::{Change, Clock, Forced, Kind, wind};

/// A time during which one kind rules. The next spell may be of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spell {
    /// Its first instant.
    pub start: Clock,
    /// The first instant after it.
    pub end: Clock,
    /// Its kind.
    pub kind: Kind,
}

/// Why a spell has its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// The cycle's spell of this index.
    Cycle(u64),
    /// An event, the schedule or a round.
    Held,
    Observed,
}

/// A demand for a kind. Of several at one clock, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Order {
    rank: Rank,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Rank {
    Observed,
    Round(u64),
    Blended,
    Immediate,
}

/// The values that one quantity was given. Of several at one clock, the greatest wins.
#[derive(Clone, Debug)]
pub(crate) struct Track<T>(BTreeMap<Clock, T>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Track(BTreeMap::new())
    }
}

impl<T: Copy + PartialOrd> Track<T> {
    fn set(&mut self, at: Clock, value: impl Into<Option<T>>) {
        let Some(value) = value.into() else { return };
        let kept = self.0.entry(at).or_insert(value);
        if value > *kept {
            *kept = value;
        }
    }

    /// The last entry at or before `clock`.
    pub(crate) fn last(&self, clock: Clock) -> Option<(Clock, T)> {
        self.0.range(..=clock).next_back().map(|(&at, &value)| (at, value))
    }

    /// The last entry from `since` to `clock`.
    pub(crate) fn last_since(&self, since: Clock, clock: Clock) -> Option<(Clock, T)> {
        self.last(clock).filter(|&(at, _)| at >= since)
    }

    /// The clock of the first entry after `clock`, or [`Clock::MAX`].
    pub(crate) fn next(&self, clock: Clock) -> Clock {
        self.0.range((Excluded(clock), Unbounded)).next().map_or(Clock::MAX, |(&at, _)| at)
    }
}

/// The quantities that both events and observations can set.
#[derive(Clone, Debug, Default)]
pub(crate) struct AirTracks {
    pub(crate) direction: Track<[f64; 3]>,
    pub(crate) speed: Track<f64>,
    pub(crate) temperature: Track<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub(crate) cycle: Cycle,
    orders: Track<Order>,
    /// The orders that start a spell. The rest only prolong one, so a handler that asks for rain in
    /// every tick gets one blend and one spell.
    heads: BTreeSet<Clock>,
    /// The orders for any kind but a storm.
    calms: Track<()>,
    /// Every clock that has a change.
    pub(crate) marks: Track<()>,
    /// Where observations start a blend (false), and where a change cuts blends short (true).
    pub(crate) turns: Track<bool>,
    pub(crate) rounds: Track<u64>,
    pub(crate) hours: Track<f64>,
    pub(crate) fixed: AirTracks,
    pub(crate) observed: AirTracks,
    observed_kind: Track<Kind>,
    pub(crate) humidity: Track<f64>,
    pub(crate) cloud: Track<f64>,
    pub(crate) visibility: Track<f64>,
}

impl Timeline {
    pub(crate) fn new(cycle: Cycle) -> Timeline {
        Timeline {
            cycle,
            orders: Track::default(),
            heads: BTreeSet::new(),
            calms: Track::default(),
            marks: Track::default(),
            turns: Track::default(),
            rounds: Track::default(),
            hours: Track::default(),
            fixed: AirTracks::default(),
            observed: AirTracks::default(),
            observed_kind: Track::default(),
            humidity: Track::default(),
            cloud: Track::default(),
            visibility: Track::default(),
        }
    }

    /// Takes a change whose values have been checked.
    pub(crate) fn insert(&mut self, Forced { at, change }: Forced) {
        self.marks.set(at, ());
        match change {
            Change::Set { kind } => self.order(at, Rank::Blended, kind),
            Change::SetImmediate { kind } => {
                self.turns.set(at, true);
                self.order(at, Rank::Immediate, kind);
            }
            Change::Wind { direction, speed } => {
                self.fixed.direction.set(at, direction.map(wind::unit));
                self.fixed.speed.set(at, speed);
            }
            Change::Time { time } => self.hours.set(at, time),
            Change::Temperature { temperature } => self.fixed.temperature.set(at, temperature),
            Change::Round { round } => {
                self.turns.set(at, true);
                self.rounds.set(at, round);
                self.order(at, Rank::Round(round), self.cycle.kind(Draw::Round(round)));
            }
            Change::Observation(seen) => {
                self.turns.set(at, false);
                self.observed.direction.set(at, seen.wind_direction.map(wind::unit));
                self.observed.speed.set(at, seen.wind_speed);
                self.observed.temperature.set(at, seen.temperature);
                self.humidity.set(at, seen.humidity);
                self.cloud.set(at, seen.cloud);
                self.visibility.set(at, seen.visibility);
                if let Some(kind) = seen.kind {
                    self.observed_kind.set(at, kind);
                    self.order(at, Rank::Observed, kind);
                }
            }
        }
    }

    fn order(&mut self, at: Clock, rank: Rank, kind: Kind) {
        self.orders.set(at, Order { rank, kind });
        self.calms.set(at, (kind != Kind::Storm).then_some(()));
        for at in [at, self.orders.next(at)] {
            match self.orders.0.get(&at) {
                Some(&order) if !self.prolongs(at, order) => self.heads.insert(at),
                _ => self.heads.remove(&at),
            };
        }
    }

    fn prolongs(&self, at: Clock, order: Order) -> bool {
        self.orders.last(at - Clock::FLICK).is_some_and(|(earlier_at, earlier)| {
            earlier.kind == order.kind
                && (earlier.rank == Rank::Observed) == (order.rank == Rank::Observed)
                && at < self.release(earlier_at, earlier)
                && !self.rounds.0.contains_key(&at)
        })
    }

    fn release(&self, at: Clock, order: Order) -> Clock {
        if order.rank == Rank::Observed { Clock::MAX } else { self.cycle.release(at) }
    }

    /// The start of the round that holds at `clock`. Nothing before it counts.
    pub(crate) fn epoch(&self, clock: Clock) -> Clock {
        self.rounds.last(clock).map_or(Clock::ZERO, |(at, _)| at)
    }

    /// The start of the last forced spell to have begun by `clock`.
    pub(crate) fn last_head(&self, clock: Clock) -> Option<Clock> {
        self.heads.range(..=clock).next_back().copied()
    }

    fn next_head(&self, clock: Clock) -> Clock {
        self.heads.range((Excluded(clock), Unbounded)).next().copied().unwrap_or(Clock::MAX)
    }

    /// The spell at `clock`, which is from 0 to just under [`Clock::MAX`].
    pub(crate) fn spell(&self, clock: Clock) -> (Spell, Source) {
        let next_head = self.next_head(clock);
        let forced = self.last_head(clock).zip(self.orders.last(next_head - Clock::FLICK));
        if let Some((start, (at, order))) = forced {
            let release = self.release(at, order);
            if clock < release {
                let observed = order.rank == Rank::Observed;
                let spell = Spell { start, end: release.min(next_head), kind: order.kind };
                return (spell, if observed { Source::Observed } else { Source::Held });
            }
            if let Some((_, kind)) = self.observed_kind.last_since(self.epoch(clock), clock) {
                return (Spell { start: release, end: next_head, kind }, Source::Observed);
            }
        }
        let index = self.cycle.index_at(clock);
        let (start, end) = (self.cycle.boundary(index), self.cycle.boundary(index + 1));
        let kind = self.cycle.kind(Draw::Spell(index));
        (Spell { start, end: end.min(next_head), kind }, Source::Cycle(index))
    }

    /// The spell that raised a storm's front. A storm that is asked for, or observed, during another
    /// keeps that one's.
    pub(crate) fn onset(&self, mut spell: Spell, mut source: Source) -> (Spell, Source) {
        let epoch = self.epoch(spell.start);
        while epoch < spell.start && !matches!(source, Source::Cycle(_)) {
            let last = spell.start - Clock::FLICK;
            if self.spell(last).0.kind != Kind::Storm {
                break;
            }
            (spell, source) = self.spell(self.unbroken_since(epoch, last).min(last));
        }
        (spell, source)
    }

    /// An instant from which a storm has surely ruled until `clock`, since one was observed and nothing
    /// else was ordered. It saves going back through each spell between them.
    fn unbroken_since(&self, epoch: Clock, clock: Clock) -> Clock {
        let calm = self.calms.last_since(epoch, clock).map_or(epoch - Clock::FLICK, |(at, ())| at);
        match self.observed_kind.last_since(epoch, calm) {
            Some((_, Kind::Storm)) => self.spell(calm).0.end,
            _ => self.observed_kind.next(calm),
        }
    }

    /// The kind just before `clock`.
    pub(crate) fn kind_before(&self, clock: Clock) -> Kind {
        match clock > Clock::ZERO {
            true => self.spell(clock - Clock::FLICK).0.kind,
            false => self.cycle.kind(Draw::Spell(0)),
        }
    }

    /// The first instant after `clock` at which a kind that `wanted` accepts may start.
    pub(crate) fn next_chance(&self, clock: Clock, wanted: impl Fn(Kind) -> bool) -> Clock {
        match self.spell(clock) {
            (_, Source::Cycle(_)) if !self.cycle.can_bring(wanted) => self.next_head(clock),
            (spell, _) => spell.end,
        }
    }

    /// The last instant up to `clock` at which the kind may have changed.
    pub(crate) fn last_chance(&self, clock: Clock) -> Clock {
        match self.spell(clock) {
            (spell, Source::Cycle(1..)) if !self.cycle.can_bring(|kind| kind != spell.kind) => {
                let released = self.orders.last(clock).map(|(at, order)| self.release(at, order));
                released.unwrap_or(self.cycle.boundary(1))
            }
            (spell, _) => spell.start,
        }
    }
}
