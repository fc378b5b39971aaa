//! What happens in a sky, and when: changes of kind, sunrise, sunset and lightning.

use serde::Serialize;

use crate::sky::LAST;
use crate::sun::Dial;
use crate::{Change, ChangeError, Clock, Flashes, Kind, Sky, Strike, StrikeKind};

/// Something that happens at an instant. Those of one instant come in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkyEvent {
    /// The kind changed, and a blend may have begun.
    WeatherChanged {
        /// The kind until now.
        from: Kind,
        /// The kind from now on.
        to: Kind,
    },
    /// The sun came above the horizon, at 6:00 or because the hour was set.
    Sunrise,
    /// The sun went below the horizon, at 18:00 or because the hour was set.
    Sunset,
    /// Lightning struck.
    Strike(Strike),
}

/// A past change of kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Transition {
    /// When it began.
    pub at: Clock,
    /// The kind before.
    pub from: Kind,
    /// The kind after.
    pub to: Kind,
}

/// The state whose changes are events.
#[derive(Clone, Copy)]
struct Outlook {
    kind: Kind,
    sun_is_up: bool,
}

impl Outlook {
    fn changes_to(self, next: Outlook) -> impl Iterator<Item = SkyEvent> {
        let weather = SkyEvent::WeatherChanged { from: self.kind, to: next.kind };
        let sun = if next.sun_is_up { SkyEvent::Sunrise } else { SkyEvent::Sunset };
        let weather = (self.kind != next.kind).then_some(weather);
        weather.into_iter().chain((self.sun_is_up != next.sun_is_up).then_some(sun))
    }
}

impl Sky {
    /// What happens later than `after` and no later than `up_to`, in order. Ranges that meet end to
    /// end give each event exactly once, whatever their length.
    ///
    /// That includes a change forced at `up_to` before this call. For one forced after it, see
    /// [`Sky::force_now`].
    pub fn events(&self, after: Clock, up_to: Clock) -> impl Iterator<Item = (Clock, SkyEvent)> {
        let (mut clock, up_to) = (after, up_to.min(LAST));
        let mut pending = Vec::new().into_iter();
        std::iter::from_fn(move || {
            loop {
                if let Some(event) = pending.next() {
                    return Some((clock, event));
                }
                let next = (clock < up_to).then(|| self.next_instant(clock));
                clock = next.filter(|&next| next <= up_to)?;
                pending = self.events_at(clock).into_iter();
            }
        })
    }

    /// [`Sky::force`] for a caller that has already taken the events up to `now`. It gives the events
    /// that the change causes at once, which no later range will hold.
    pub fn force_now(&mut self, now: Clock, change: Change) -> Result<Vec<SkyEvent>, ChangeError> {
        let before = self.outlook(now);
        self.force(now, change)?;
        Ok(before.changes_to(self.outlook(now)).collect())
    }

    /// The last `count` changes of kind up to `up_to`, oldest first.
    pub fn history(&self, up_to: Clock, count: usize) -> Vec<Transition> {
        let mut found = Vec::new();
        let mut clock = up_to.min(LAST);
        while clock >= Clock::ZERO && found.len() < count {
            let at = self.timeline.last_chance(clock);
            let (from, to) = (self.timeline.kind_before(at), self.timeline.spell(at).0.kind);
            if from != to {
                found.push(Transition { at, from, to });
            }
            clock = at - Clock::FLICK;
        }
        found.reverse();
        found
    }

    /// The first ground bolt later than `after`, or `None` if no storm can come.
    pub fn next_strike_at(&self, after: Clock) -> Option<Strike> {
        if !self.settings.front.enabled {
            return None;
        }
        let mut clock = after;
        loop {
            let at = self.lightning[StrikeKind::Ground as usize].next(clock);
            if at > LAST {
                return None;
            }
            clock = at;
            if self.timeline.spell(at).0.kind != Kind::Storm {
                clock = self.timeline.next_chance(at, |kind| kind == Kind::Storm) - Clock::FLICK;
            } else if let Some(strike) = self.strike(StrikeKind::Ground, at) {
                return Some(strike);
            }
        }
    }

    /// The lightning that is alight at `clock`.
    pub fn flashes(&self, clock: Clock) -> Flashes {
        let cells = self.front(clock).map_or(0, |front| front.cells().len());
        let mut flashes = Flashes { cell_glow: vec![0.0; cells], ..Flashes::default() };
        for (_, event) in self.events(clock - Strike::FLASH, clock) {
            if let SkyEvent::Strike(strike) = event {
                flashes.add(strike, clock);
            }
        }
        flashes
    }

    /// The first instant after `clock` at which something may happen.
    fn next_instant(&self, clock: Clock) -> Clock {
        let quiet = self.memo().quiet.clone();
        if quiet.contains(&clock) {
            return quiet.end;
        }
        if clock < Clock::ZERO {
            return Clock::ZERO;
        }
        let timeline = &self.timeline;
        let kind = timeline.spell(clock).0.kind;
        let mut next = (timeline.next_chance(clock, |other| other != kind))
            .min(Dial::at(&self.settings, timeline, clock).next_horizon(clock))
            .min(timeline.hours.next(clock))
            .min(timeline.rounds.next(clock));
        if kind == Kind::Storm && self.settings.front.enabled {
            next = self.lightning.iter().fold(next, |next, slots| next.min(slots.next(clock)));
        }
        self.memo().quiet = clock..next;
        next
    }

    fn events_at(&self, clock: Clock) -> Vec<SkyEvent> {
        let before = self.outlook(clock - Clock::FLICK);
        let before = Outlook { kind: self.timeline.kind_before(clock), ..before };
        let strikes = StrikeKind::ALL.into_iter().filter_map(|kind| self.strike(kind, clock));
        before.changes_to(self.outlook(clock)).chain(strikes.map(SkyEvent::Strike)).collect()
    }

    fn outlook(&self, clock: Clock) -> Outlook {
        let clock = clock.clamp(Clock::ZERO, LAST);
        Outlook {
            kind: self.timeline.spell(clock).0.kind,
            sun_is_up: Dial::at(&self.settings, &self.timeline, clock).sun_is_up(clock),
        }
    }

    fn strike(&self, kind: StrikeKind, at: Clock) -> Option<Strike> {
        let storm = self.with_stretch(at, |stretch, _| stretch.storm())?;
        self.lightning[kind as usize].strike(&storm.front(&self.settings.front, at), at)
    }
}
