//! Time as an integer, so that ticking to an instant and jumping to it agree exactly.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use serde::{Deserialize, Serialize};

/// Flicks in a second. Every common tick and frame rate divides it.
pub const FLICKS_PER_SECOND: i64 = 705_600_000;

/// An instant of a world's time, or a length of it, in flicks.
///
/// It spans about 414 years each side of zero, and its arithmetic saturates.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Clock(i64);

impl Clock {
    /// The start of a world's time.
    pub const ZERO: Clock = Clock(0);
    /// The earliest instant.
    pub const MIN: Clock = Clock(i64::MIN);
    /// The latest instant.
    pub const MAX: Clock = Clock(i64::MAX);
    /// The shortest length.
    pub const FLICK: Clock = Clock(1);
    /// One second.
    pub const SECOND: Clock = Clock(FLICKS_PER_SECOND);

    /// The clock that reads `flicks`.
    #[inline]
    pub const fn from_flicks(flicks: i64) -> Clock {
        Clock(flicks)
    }

    /// The reading in flicks.
    #[inline]
    pub const fn flicks(self) -> i64 {
        self.0
    }

    /// The clock nearest to `seconds`. Values out of range saturate, and NaN gives zero.
    pub fn from_seconds(seconds: f64) -> Clock {
        // Whole seconds are scaled as integers: in floating point, Unix time would lose flicks.
        let whole = seconds as i64;
        let fraction = (seconds - whole as f64).clamp(-1.0, 1.0);
        Clock::SECOND * whole + Clock(libm::round(fraction * FLICKS_PER_SECOND as f64) as i64)
    }

    /// The reading in seconds.
    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / FLICKS_PER_SECOND as f64
    }
}

impl Add for Clock {
    type Output = Clock;

    #[inline]
    fn add(self, other: Clock) -> Clock {
        Clock(self.0.saturating_add(other.0))
    }
}

impl Sub for Clock {
    type Output = Clock;

    #[inline]
    fn sub(self, other: Clock) -> Clock {
        Clock(self.0.saturating_sub(other.0))
    }
}

impl Mul<i64> for Clock {
    type Output = Clock;

    #[inline]
    fn mul(self, times: i64) -> Clock {
        Clock(self.0.saturating_mul(times))
    }
}

impl AddAssign for Clock {
    #[inline]
    fn add_assign(&mut self, other: Clock) {
        *self = *self + other;
    }
}

impl SubAssign for Clock {
    #[inline]
    fn sub_assign(&mut self, other: Clock) {
        *self = *self - other;
    }
}

/// Writes `1h 02min 03.5s`: to the millisecond, from the largest unit that is not zero.
impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MILLISECOND: u64 = FLICKS_PER_SECOND as u64 / 1000;
        let millis = (self.0.unsigned_abs() + MILLISECOND / 2) / MILLISECOND;
        let total = millis / 1000;
        let (days, hours) = (total / 86_400, total / 3600 % 24);
        let (minutes, seconds) = (total / 60 % 60, total % 60);
        let whole = match total {
            ..60 => format!("{seconds}"),
            60..3600 => format!("{minutes}min {seconds:02}"),
            3600..86_400 => format!("{hours}h {minutes:02}min {seconds:02}"),
            _ => format!("{days}d {hours:02}h {minutes:02}min {seconds:02}"),
        };
        let sign = if self.0 < 0 && millis > 0 { "-" } else { "" };
        let fraction = format!(".{:03}", millis % 1000);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        f.pad(&format!("{sign}{whole}{fraction}s"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_reads_as_people_write_it() {
        let text = |seconds| Clock::from_seconds(seconds).to_string();
        assert_eq!(text(0.0), "0s");
        assert_eq!(text(-0.25), "-0.25s");
        assert_eq!(text(59.9999), "1min 00s");
        assert_eq!(text(3723.5), "1h 02min 03.5s");
        assert_eq!(text(864_010.0), "10d 00h 00min 10s");
        assert!(Clock::MIN.to_string().starts_with("-151292d"));
    }

    #[test]
    fn unix_time_converts_without_losing_a_flick() {
        let clock = Clock::from_seconds(1_798_885_441.5);
        assert_eq!(clock.flicks(), 3_597_770_883 * (FLICKS_PER_SECOND / 2));
    }

    #[test]
    fn arithmetic_saturates() {
        assert_eq!(Clock::from_seconds(f64::INFINITY), Clock::MAX);
        assert_eq!(Clock::from_seconds(-1e300), Clock::MIN);
        assert_eq!(Clock::from_seconds(f64::NAN), Clock::ZERO);
        assert_eq!(Clock::MAX + Clock::SECOND, Clock::MAX);
        assert_eq!(Clock::MIN - Clock::SECOND, Clock::MIN);
        assert_eq!(Clock::SECOND * i64::MAX, Clock::MAX);
    }
}
