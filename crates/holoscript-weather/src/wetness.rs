//! Surface wetness, worked out on a fixed grid of times from a bounded stretch of the past.
//!
//! At each step the ground is as wet as the last 20 s of rain make it, or as it was less a step's
//! drying, whichever is more. In integers that forgets exactly, so a replay of the last few minutes
//! gives the bits that stepping from clock 0 gives.

use crate::blend::Mix;
use crate::{Clock, FLICKS_PER_SECOND};

const STEP: i64 = 2 * FLICKS_PER_SECOND;
const SOAKING_STEPS: usize = 10;
/// Nine minutes, which leaves time for the rain to blend out within ten.
const DRYING_STEPS: u32 = 270;
const MEMORY: i64 = DRYING_STEPS as i64 + SOAKING_STEPS as i64 + 1;

const DRYING: u32 = 10_000;
const SOAKED: u32 = DRYING * DRYING_STEPS;
/// What one step of full precipitation adds: 0.7 soaks the ground in 20 s.
const SOAKING: f64 = SOAKED as f64 * 1.43 / SOAKING_STEPS as f64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wetness {
    /// When the ground was last made dry.
    epoch: Clock,
    /// The last step whose rain has been counted.
    step: i64,
    rain: [u32; SOAKING_STEPS],
    /// The level at `step`, and at the step after it.
    levels: [u32; 2],
}

impl Wetness {
    /// The wetness at `clock`. It goes on from `memo` if that is near, and leaves it at `clock`.
    pub(crate) fn at(
        memo: &mut Option<Wetness>,
        epoch: Clock,
        clock: Clock,
        mut precipitation: impl FnMut(Clock) -> f64,
    ) -> f64 {
        let step = clock.flicks() / STEP;
        memo.take_if(|kept| kept.epoch != epoch || !(0..=MEMORY).contains(&(step - kept.step)));
        let state = memo.get_or_insert_with(|| {
            let before_epoch = (epoch.flicks() - 1).div_euclid(STEP);
            let step = before_epoch.max(step - MEMORY);
            Wetness { epoch, step, rain: [0; SOAKING_STEPS], levels: [0; 2] }
        });
        while state.step < step {
            state.step += 1;
            let rain = precipitation(Clock::from_flicks(state.step * STEP));
            state.rain[state.step as usize % SOAKING_STEPS] = (rain * SOAKING) as u32;
            let soaked = state.rain.iter().sum::<u32>().min(SOAKED);
            let level = state.levels[1];
            state.levels = [level, soaked.max(level.saturating_sub(DRYING))];
        }
        let [from, to] = state.levels.map(f64::from);
        from.mix(to, (clock.flicks() % STEP) as f64 / STEP as f64) / f64::from(SOAKED)
    }

    /// Whether a change at `at` comes too late to alter what has been counted.
    pub(crate) fn is_before(&self, at: Clock) -> bool {
        self.step * STEP < at.flicks()
    }
}
