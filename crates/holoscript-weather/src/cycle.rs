//! The weather that comes unforced: spells on a jittered grid, each with a kind and a wind bearing.

use std::f64::consts::FRAC_PI_2;

use crate::{Clock, Kind, Roll, Settings};

/// `storm_chance` counts in steps of one in this many, so a search for the next storm, or for the
/// next calm, is either short or known to be hopeless.
const ODDS: u64 = 10_000;

/// Which roll of kind and wind is meant.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Draw {
    Spell(u64),
    Round(u64),
}

/// Boundary `i` lies within `jitter` of `i · period`, so any spell is found without its forebears.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    running: bool,
    shortest: Clock,
    period: u64,
    jitter: u64,
    initial: Kind,
    calm: Vec<Kind>,
    storm_odds: u64,
    boundaries: Roll,
    kinds: Roll,
    bearings: Roll,
}

impl Cycle {
    pub(crate) fn new(settings: &Settings) -> Cycle {
        let shortest = Clock::from_seconds(settings.cycle_min_duration);
        let spread = (Clock::from_seconds(settings.cycle_max_duration) - shortest).flicks() as u64;
        let listed = |kind| match settings.cycle.as_slice() {
            [] => kind == settings.initial_weather,
            cycle => cycle.contains(&kind),
        };
        let calm: Vec<Kind> =
            Kind::ALL.into_iter().filter(|&kind| kind != Kind::Storm && listed(kind)).collect();
        let storm_odds = match (listed(Kind::Storm), calm.is_empty()) {
            (false, _) => 0,
            (true, true) => ODDS,
            (true, false) => libm::round(settings.storm_chance * ODDS as f64) as u64,
        };
        Cycle {
            running: settings.auto_cycle,
            shortest,
            period: shortest.flicks() as u64 + spread / 2,
            jitter: spread / 4,
            initial: settings.initial_weather,
            calm,
            storm_odds,
            boundaries: Roll::new(settings.seed, "weather boundary"),
            kinds: Roll::new(settings.seed, "weather kind"),
            bearings: Roll::new(settings.seed, "wind bearing"),
        }
    }

    /// The start of spell `index`, or [`Clock::MAX`] if it never starts.
    pub(crate) fn boundary(&self, index: u64) -> Clock {
        match index {
            0 => Clock::ZERO,
            _ if !self.running => Clock::MAX,
            _ => {
                let shift = self.boundaries.below(index, 2 * self.jitter + 1);
                let flicks = index.saturating_mul(self.period).saturating_add(shift) - self.jitter;
                Clock::from_flicks(flicks.try_into().unwrap_or(i64::MAX))
            }
        }
    }

    /// The spell that holds at `clock`, which is not negative.
    pub(crate) fn index_at(&self, clock: Clock) -> u64 {
        if !self.running {
            return 0;
        }
        let nearest = (clock.flicks() as u64 + self.period / 2) / self.period;
        nearest - u64::from(clock < self.boundary(nearest))
    }

    /// When a kind that was forced at `at` gives way.
    pub(crate) fn release(&self, at: Clock) -> Clock {
        self.boundary(self.index_at(at + self.shortest - Clock::FLICK) + 1)
    }

    /// One draw settles the kind. Its two halves are read apart, so that `storm_chance` decides
    /// which spells are storms and leaves the others as they were.
    pub(crate) fn kind(&self, draw: Draw) -> Kind {
        let Some(bits) = bits(self.kinds, draw) else { return self.initial };
        let pick = |half: u64, choices: u64| (half * choices) >> 32;
        if pick(bits >> 32, ODDS) < self.storm_odds {
            return Kind::Storm;
        }
        self.calm[pick(bits & 0xffff_ffff, self.calm.len() as u64) as usize]
    }

    /// How far the wind has turned from its prevailing direction, in radians.
    pub(crate) fn veer(&self, draw: Draw) -> f64 {
        bits(self.bearings, draw)
            .map_or(0.0, |bits| bits as i64 as f64 / i64::MAX as f64 * FRAC_PI_2)
    }

    /// Whether a spell after the first can be of a kind that `wanted` accepts.
    pub(crate) fn can_bring(&self, wanted: impl Fn(Kind) -> bool) -> bool {
        let storm = self.storm_odds > 0 && wanted(Kind::Storm);
        let calm = self.storm_odds < ODDS && self.calm.iter().any(|&kind| wanted(kind));
        self.running && (storm || calm)
    }
}

/// The first spell is the one that the settings describe, and takes no draw.
fn bits(roll: Roll, draw: Draw) -> Option<u64> {
    match draw {
        Draw::Spell(0) => None,
        Draw::Spell(index) => Some(roll.bits(index)),
        Draw::Round(round) => Some(roll.branch(0).bits(round)),
    }
}
