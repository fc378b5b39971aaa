//! The hour of the day, and where it puts the sun.

use std::f64::consts::PI;

use crate::timeline::Timeline;
use crate::{Clock, Settings};

/// A running day, counted in flicks so that it never drifts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dial {
    /// Flicks in a day: a multiple of 24.
    length: u64,
    running: bool,
    /// When the dial was last set.
    since: Clock,
    /// Flicks from the first midnight, at `since`.
    reading: u64,
}

impl Dial {
    /// The dial in force at `clock`. Setting the hour keeps the day that the settings alone give.
    pub(crate) fn at(settings: &Settings, timeline: &Timeline, clock: Clock) -> Dial {
        let running = settings.day_length_seconds > 0.0;
        let seconds = if running { settings.day_length_seconds } else { 86_400.0 };
        let length = Clock::from_seconds(seconds).flicks() as u64 / 24 * 24;
        let flicks = |hour: f64| libm::round(hour * (length / 24) as f64) as u64 % length;
        let reading = flicks(settings.start_time);
        let unforced = Dial { length, running, since: Clock::ZERO, reading };
        match timeline.hours.last_since(timeline.epoch(clock), clock) {
            Some((since, hour)) => {
                Dial { since, reading: unforced.read(since).0 * length + flicks(hour), ..unforced }
            }
            None => unforced,
        }
    }

    /// The day, and flicks since its midnight.
    fn read(&self, clock: Clock) -> (u64, u64) {
        let elapsed = if self.running { (clock - self.since).flicks() as u64 } else { 0 };
        let reading = self.reading + elapsed;
        (reading / self.length, reading % self.length)
    }

    /// The day and the hour.
    pub(crate) fn time(&self, clock: Clock) -> (u64, f64) {
        let (day, flicks) = self.read(clock);
        (day, (flicks as f64 / (self.length / 24) as f64).min(24f64.next_down()))
    }

    pub(crate) fn sun_is_up(&self, clock: Clock) -> bool {
        (self.length / 4..self.length / 4 * 3).contains(&self.read(clock).1)
    }

    /// The next sunrise or sunset after `clock`, unless the dial is set again first.
    pub(crate) fn next_horizon(&self, clock: Clock) -> Clock {
        let half = self.length / 2;
        let since_last = (self.read(clock).1 + half / 2) % half;
        if self.running {
            clock + Clock::from_flicks((half - since_last) as i64)
        } else {
            Clock::MAX
        }
    }
}

pub(crate) struct Sun {
    pub(crate) position: [f64; 3],
    /// The cosine of the hour angle: 1 at noon, −1 at midnight.
    pub(crate) height: f64,
}

impl Sun {
    pub(crate) fn at(hour: f64, latitude: f64) -> Sun {
        let (sin_hour, height) = libm::sincos((hour - 12.0) * (PI / 12.0));
        let (up, level) = libm::sincos(height * (90.0 - latitude.abs()).to_radians());
        Sun { position: [height * level, up, sin_hour * level], height }
    }
}
