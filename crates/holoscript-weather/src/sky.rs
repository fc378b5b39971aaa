//! The sky: settings and forced changes in, the weather of any instant out.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::blackboard::visibility;
use crate::cycle::Cycle;
use crate::lightning::Slots;
use crate::stretch::Stretch;
use crate::sun::Sun;
use crate::timeline::Timeline;
use crate::wetness::Wetness;
use crate::wind::{self, Gust};
use crate::{
    Blackboard, Change, ChangeError, Clock, Forced, Front, Look, Moment, Precipitation, Roll,
    Settings, Spell, StrikeKind,
};

/// The last instant that has weather of its own, which leaves [`Clock::MAX`] to mean "never".
pub(crate) const LAST: Clock = Clock::from_flicks(i64::MAX - 1);

/// The weather of one scope, at every instant. Before clock 0 it is as it is at 0.
///
/// No answer depends on what was asked before. Instants asked in order are only answered faster.
#[derive(Debug)]
pub struct Sky {
    pub(crate) settings: Settings,
    pub(crate) timeline: Timeline,
    pub(crate) lightning: [Slots; 3],
    forced: BTreeSet<Forced>,
    gusts: Roll,
    memo: Mutex<Memo>,
}

/// Work kept from the last question.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memo {
    stretch: Option<Stretch>,
    wetness: Option<Wetness>,
    /// No event lies strictly between its ends.
    pub(crate) quiet: Range<Clock>,
}

impl Clone for Sky {
    fn clone(&self) -> Sky {
        Sky {
            settings: self.settings.clone(),
            timeline: self.timeline.clone(),
            lightning: self.lightning,
            forced: self.forced.clone(),
            gusts: self.gusts,
            memo: Mutex::new(self.memo().clone()),
        }
    }
}

impl Sky {
    /// The most spells that [`Sky::forecast`] gives.
    pub const FORECAST_LIMIT: usize = 1_000_000;

    /// A sky with nothing forced on it.
    pub fn new(settings: Settings) -> Sky {
        let settings = settings.clamped();
        let mut timeline = Timeline::new(Cycle::new(&settings));
        for &(at, kind) in &settings.schedule {
            timeline.insert(Forced { at: at.max(Clock::ZERO), change: Change::Set { kind } });
        }
        Sky {
            timeline,
            lightning: StrikeKind::ALL.map(|kind| Slots::new(&settings, kind)),
            forced: BTreeSet::new(),
            gusts: Roll::new(settings.seed, "gust"),
            memo: Mutex::default(),
            settings,
        }
    }

    /// The settings, as they were moved into range.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Makes `change` at `at`, and says whether it is new. The order of calls does not matter.
    ///
    /// If [`Sky::events`] have already been taken up to `at`, use [`Sky::force_now`].
    pub fn force(&mut self, at: Clock, change: Change) -> Result<bool, ChangeError> {
        if at < Clock::ZERO {
            return Err(ChangeError::BeforeStart(at));
        }
        let forced = Forced { at, change: change.checked()? };
        let is_new = self.forced.insert(forced);
        if is_new {
            self.timeline.insert(forced);
            let mut memo = self.memo();
            let wetness = memo.wetness.filter(|wetness| wetness.is_before(at));
            *memo = Memo { wetness, ..Memo::default() };
        }
        Ok(is_new)
    }

    /// Every forced change, in order of time. With the settings, they make the same sky again.
    pub fn forced(&self) -> impl DoubleEndedIterator<Item = &Forced> + ExactSizeIterator {
        self.forced.iter()
    }

    /// The weather at the scope's origin.
    pub fn at(&self, clock: Clock) -> Blackboard {
        self.moment(clock).blackboard
    }

    /// The weather everywhere.
    pub fn moment(&self, clock: Clock) -> Moment {
        let (clock, settings) = (clock.clamp(Clock::ZERO, LAST), &self.settings);
        let Memo { stretch, wetness, .. } = &mut *self.memo();
        let surface_wetness = Wetness::at(wetness, self.timeline.epoch(clock), clock, |then| {
            self.recall(stretch, then).precipitation(then)
        });
        let stretch = self.recall(stretch, clock);
        let air = stretch.air(clock);
        let (day, time_of_day) = stretch.dial.time(clock);
        let sun = Sun::at(time_of_day, settings.latitude);
        let temperature = air.noon_temperature - air.temperature_swing * (1.0 - sun.height) / 2.0;
        let steady = air.heading.map(|part| part * air.wind_speed * settings.wind_physics_scale);
        let gust = Gust::at(self.gusts, clock, settings.turbulence);
        let wind_vector = gust.blow(steady, 1.0);
        let ambient = Blackboard {
            kind: stretch.kind(),
            wind_vector,
            precipitation: air.precipitation,
            precipitation_type: Precipitation::falling(air.precipitation, temperature),
            temperature,
            humidity: air.humidity,
            sun_position: sun.position,
            sun_intensity: sun.height.max(0.0),
            cloud_density: air.cloud_density,
            cloud_altitude: air.cloud_altitude,
            fog_density: air.fog_density,
            time_of_day,
            is_night: sun.height < 0.1,
            surface_wetness,
            wind_speed: wind::length(wind_vector),
            visibility_range: visibility(air.fog_density, air.precipitation),
            day,
        };
        Moment::new(ambient, steady, gust, stretch.front(settings, clock))
    }

    /// The front that is crossing, if any. It outlasts its storm by a blend at most.
    pub fn front(&self, clock: Clock) -> Option<Front> {
        self.with_stretch(clock, |stretch, clock| stretch.front(&self.settings, clock))
    }

    /// How the sky is drawn, blended as the weather is.
    pub fn look(&self, clock: Clock) -> Look {
        self.with_stretch(clock, Stretch::look)
    }

    /// How far cloud has drifted since clock 0, in metres: the configured wind times the clock.
    pub fn cloud_drift(&self, clock: Clock) -> [f64; 3] {
        let distance = self.settings.wind_speed * clock.max(Clock::ZERO).seconds();
        wind::unit(self.settings.wind_direction).map(|part| part * distance)
    }

    /// The spell that holds at `from`, and all that follow. The last one ends at [`Clock::MAX`].
    pub fn spells(&self, from: Clock) -> impl Iterator<Item = Spell> + '_ {
        let spell = |clock: Clock| (clock <= LAST).then(|| self.timeline.spell(clock).0);
        std::iter::successors(spell(from.clamp(Clock::ZERO, LAST)), move |last| spell(last.end))
    }

    /// The spells that hold during the `length` after `from`, up to [`Sky::FORECAST_LIMIT`] of them.
    /// Each has its true start and end, but one that never ends is cut where the forecast ends.
    pub fn forecast(&self, from: Clock, length: Clock) -> Vec<Spell> {
        let from = from.clamp(Clock::ZERO, LAST);
        let horizon = from + length.max(Clock::ZERO);
        self.spells(from)
            .take_while(|spell| spell.start <= from || spell.start < horizon)
            .map(
                |spell| {
                    if spell.end == Clock::MAX { Spell { end: horizon, ..spell } } else { spell }
                },
            )
            .take(Sky::FORECAST_LIMIT)
            .collect()
    }

    pub(crate) fn memo(&self) -> MutexGuard<'_, Memo> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the stretch around `clock`. `read` also gets `clock`, moved into the sky's range.
    pub(crate) fn with_stretch<T>(
        &self,
        clock: Clock,
        read: impl FnOnce(&Stretch, Clock) -> T,
    ) -> T {
        let clock = clock.clamp(Clock::ZERO, LAST);
        read(self.recall(&mut self.memo().stretch, clock), clock)
    }

    fn recall<'a>(&self, kept: &'a mut Option<Stretch>, clock: Clock) -> &'a Stretch {
        if kept.as_ref().is_some_and(|stretch| !stretch.span.contains(&clock)) {
            *kept = None;
        }
        kept.get_or_insert_with(|| Stretch::at(&self.settings, &self.timeline, clock))
    }
}
