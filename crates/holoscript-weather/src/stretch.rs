//! What stays fixed between one change or boundary and the next, and the blends that run meanwhile.

use std::ops::Range;

use crate::blackboard::fog_for;
use crate::blend::{Mix, ease};
use crate::cycle::Draw;
use crate::front::{Front, Storm};
use crate::sun::Dial;
use crate::timeline::{Source, Timeline, Track};
use crate::{Clock, Kind, Look, Settings, wind};

/// The most phases that are mixed at once, which bounds the cost of a flood of changes.
const MOST_PHASES: usize = 8;
/// The warmest that the snow kind can be, in °C.
const FROST: f64 = -2.0;

/// The quantities that blend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Air {
    pub(crate) precipitation: f64,
    pub(crate) humidity: f64,
    pub(crate) cloud_density: f64,
    pub(crate) cloud_altitude: f64,
    pub(crate) fog_density: f64,
    /// Of unit length, but shorter during a turn: a wind that reverses drops first.
    pub(crate) heading: [f64; 3],
    pub(crate) wind_speed: f64,
    pub(crate) noon_temperature: f64,
    pub(crate) temperature_swing: f64,
}

impl Mix for Air {
    fn mix(self, to: Air, weight: f64) -> Air {
        Air {
            precipitation: self.precipitation.mix(to.precipitation, weight),
            humidity: self.humidity.mix(to.humidity, weight),
            cloud_density: self.cloud_density.mix(to.cloud_density, weight),
            cloud_altitude: self.cloud_altitude.mix(to.cloud_altitude, weight),
            fog_density: self.fog_density.mix(to.fog_density, weight),
            heading: self.heading.mix(to.heading, weight),
            wind_speed: self.wind_speed.mix(to.wind_speed, weight),
            noon_temperature: self.noon_temperature.mix(to.noon_temperature, weight),
            temperature_swing: self.temperature_swing.mix(to.temperature_swing, weight),
        }
    }
}

/// The weather that the sky blends towards from `start` on.
#[derive(Clone, Copy, Debug)]
struct Phase {
    start: Clock,
    /// Whether it is at full strength from its start.
    abrupt: bool,
    kind: Kind,
    air: Air,
    storm: Option<Storm>,
}

impl Phase {
    fn at(settings: &Settings, timeline: &Timeline, clock: Clock) -> Phase {
        let cycle = &timeline.cycle;
        let index = cycle.index_at(clock);
        let turn = timeline.turns.last(clock).unwrap_or_default();
        let start = cycle.boundary(index).max(timeline.last_head(clock).unwrap_or_default());
        let start = start.max(turn.0);

        let (spell, source) = timeline.spell(start);
        let draw = match timeline.rounds.last(start) {
            Some((at, round)) if start < cycle.release(at) => Draw::Round(round),
            _ => Draw::Spell(index),
        };
        // A kind that was asked for hides what was observed before it.
        let since = if source == Source::Held { spell.start } else { timeline.epoch(start) };
        let seen = |track: &Track<f64>| track.last_since(since, start).map(|(_, value)| value);
        let seen_heading = timeline.observed.direction.last_since(since, start);
        let seen_temperature = seen(&timeline.observed.temperature);

        let row = spell.kind.conditions();
        let warmest = if spell.kind == Kind::Snow { FROST } else { f64::INFINITY };
        let air = Air {
            precipitation: row.precipitation,
            humidity: seen(&timeline.humidity).unwrap_or(row.humidity),
            cloud_density: seen(&timeline.cloud).unwrap_or(row.cloud_density),
            cloud_altitude: row.cloud_altitude,
            fog_density: seen(&timeline.visibility)
                .map_or(row.fog_density, |range| fog_for(range, row.precipitation)),
            heading: seen_heading.map_or_else(
                || wind::veer(wind::unit(settings.wind_direction), cycle.veer(draw)),
                |(_, heading)| heading,
            ),
            wind_speed: seen(&timeline.observed.speed).unwrap_or(settings.wind_speed * row.wind),
            noon_temperature: seen_temperature
                .unwrap_or((settings.temperature + row.warmth).min(warmest)),
            temperature_swing: seen_temperature.map_or(settings.temperature_swing, |_| 0.0),
        };
        Phase {
            start,
            abrupt: start == Clock::ZERO || turn == (start, true),
            kind: spell.kind,
            air,
            storm: Storm::of(settings, timeline, spell, source),
        }
    }
}

/// All that is needed to give the sky at any instant of `span` without a search.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub(crate) span: Range<Clock>,
    pub(crate) dial: Dial,
    transition: Clock,
    /// The current phase, then those that it is still blending out of. Never empty.
    phases: Vec<Phase>,
    heading: Option<[f64; 3]>,
    wind_speed: Option<f64>,
    temperature: Option<f64>,
}

/// The value that an event fixed, unless an observation or a round has come since.
fn fixed<T: Copy + PartialOrd>(by: &Track<T>, seen: &Track<T>, round: Range<Clock>) -> Option<T> {
    let since = seen.last(round.end).map_or(round.start, |(at, _)| at.max(round.start));
    by.last_since(since, round.end).map(|(_, value)| value)
}

impl Stretch {
    pub(crate) fn at(settings: &Settings, timeline: &Timeline, clock: Clock) -> Stretch {
        let transition = Clock::from_seconds(settings.transition_duration);
        let mut oldest = Phase::at(settings, timeline, clock);
        let mut phases = vec![oldest];
        while !oldest.abrupt
            && phases[0].start - oldest.start < transition
            && phases.len() < MOST_PHASES
        {
            oldest = Phase::at(settings, timeline, oldest.start - Clock::FLICK);
            phases.push(oldest);
        }

        let Timeline { cycle, marks, fixed: events, observed, .. } = timeline;
        let start = phases[0].start.max(marks.last(clock).unwrap_or_default().0);
        let end = cycle.boundary(cycle.index_at(clock) + 1).min(marks.next(clock));
        let round = timeline.epoch(clock)..clock;
        Stretch {
            span: start..end,
            dial: Dial::at(settings, timeline, clock),
            transition,
            phases,
            heading: fixed(&events.direction, &observed.direction, round.clone()),
            wind_speed: fixed(&events.speed, &observed.speed, round.clone()),
            temperature: fixed(&events.temperature, &observed.temperature, round),
        }
    }

    /// How far a blend that began at `start` has come.
    fn weight(&self, start: Clock, clock: Clock) -> f64 {
        let elapsed = clock - start;
        if elapsed >= self.transition {
            return 1.0;
        }
        ease(elapsed.flicks() as f64 / self.transition.flicks() as f64)
    }

    /// Each phase blends in from the mix before it, so a blend that is interrupted does not jump.
    fn blend<T: Mix>(&self, clock: Clock, value: impl Fn(&Phase) -> T) -> T {
        let settled = self.phases.iter().position(|phase| clock - phase.start >= self.transition);
        let base = settled.unwrap_or(self.phases.len() - 1);
        self.phases[..base].iter().rfold(value(&self.phases[base]), |mixed, phase| {
            mixed.mix(value(phase), self.weight(phase.start, clock))
        })
    }

    pub(crate) fn kind(&self) -> Kind {
        self.phases[0].kind
    }

    pub(crate) fn air(&self, clock: Clock) -> Air {
        let air = self.blend(clock, |phase| phase.air);
        Air {
            heading: self.heading.unwrap_or(air.heading),
            wind_speed: self.wind_speed.unwrap_or(air.wind_speed),
            noon_temperature: self.temperature.unwrap_or(air.noon_temperature),
            temperature_swing: self.temperature.map_or(air.temperature_swing, |_| 0.0),
            ..air
        }
    }

    pub(crate) fn precipitation(&self, clock: Clock) -> f64 {
        self.blend(clock, |phase| phase.air.precipitation)
    }

    pub(crate) fn look(&self, clock: Clock) -> Look {
        self.blend(clock, |phase| phase.kind.look())
    }

    /// The storm in force, if it has a front.
    pub(crate) fn storm(&self) -> Option<Storm> {
        self.phases[0].storm
    }

    /// The front of the storm in force, or of one that has ended and is still blending out.
    pub(crate) fn front(&self, settings: &Settings, clock: Clock) -> Option<Front> {
        if let Some(storm) = self.storm() {
            return Some(storm.front(&settings.front, clock));
        }
        let (ended, storm) =
            self.phases.windows(2).find_map(|pair| Some((pair[0].start, pair[1].storm?)))?;
        let left = 1.0 - self.weight(ended, clock);
        if left <= 0.0 {
            return None;
        }
        let front = storm.front(&settings.front, clock);
        (front.start < ended).then_some(Front { strength: front.strength * left, ..front })
    }
}
