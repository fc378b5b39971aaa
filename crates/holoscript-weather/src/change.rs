//! Changes forced on a sky from outside, and the checks on their values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::settings::{COLDEST, FASTEST_WIND, HOTTEST};
use crate::{Clock, Kind, wind};

/// Something done to the sky. Changes are ordered by value, so a set of them has one order.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Blends to a kind, which holds until the first boundary of the cycle that is at least
    /// `cycle_min_duration` away.
    Set {
        /// The kind to blend to.
        kind: Kind,
    },
    /// As [`Change::Set`], with no blend.
    SetImmediate {
        /// The kind to switch to.
        kind: Kind,
    },
    /// Fixes the wind until it is replaced, whatever the kind.
    Wind {
        /// Where it blows to. Any length but zero will do.
        direction: Option<[f64; 3]>,
        /// Metres a second, before gusts and `wind_physics_scale`.
        speed: Option<f64>,
    },
    /// Sets the hour. The day goes on from there.
    Time {
        /// From 0 to 24.
        time: f64,
    },
    /// Fixes the temperature until it is replaced.
    Temperature {
        /// °C.
        temperature: f64,
    },
    /// Forgets every earlier change, dries the ground, and rolls a kind and a wind.
    Round {
        /// The number that the roll is hashed from.
        round: u64,
    },
    /// Blends to measured weather.
    Observation(Observation),
}

/// Measured weather. Each value holds until a later observation gives another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    /// The kind, which stops the cycle.
    pub kind: Option<Kind>,
    /// Where the wind blows to: see [`crate::wind_from_compass`].
    pub wind_direction: Option<[f64; 3]>,
    /// Metres a second.
    pub wind_speed: Option<f64>,
    /// °C.
    pub temperature: Option<f64>,
    /// From 0 to 1.
    pub humidity: Option<f64>,
    /// Cloud cover, from 0 to 1.
    pub cloud: Option<f64>,
    /// Metres. The sky takes the fog that comes nearest to it.
    pub visibility: Option<f64>,
}

/// A change and the instant at which it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Forced {
    /// When it takes effect.
    pub at: Clock,
    /// What it does.
    pub change: Change,
}

/// Why a change was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ChangeError {
    /// A number is NaN or outside its range.
    #[error("the {what} must be from {low} to {high}, not {value}")]
    OutOfRange {
        /// The quantity.
        what: &'static str,
        /// What was given.
        value: f64,
        /// The least that it may be.
        low: f64,
        /// The most that it may be.
        high: f64,
    },
    /// A direction is zero or not finite.
    #[error("the wind direction must be finite and not zero, not {0:?}")]
    Direction([f64; 3]),
    /// A change of wind gives nothing to change.
    #[error("a change of wind needs a direction or a speed")]
    EmptyWind,
    /// The clock is negative.
    #[error("the weather cannot change at {0}, before the world starts")]
    BeforeStart(Clock),
}

/// Adding zero turns −0 into 0, so that equal changes have equal bits.
fn within(what: &'static str, value: f64, low: f64, high: f64) -> Result<f64, ChangeError> {
    let refusal = ChangeError::OutOfRange { what, value, low, high };
    (low..=high).contains(&value).then_some(value + 0.0).ok_or(refusal)
}

fn check_direction(direction: [f64; 3]) -> Result<[f64; 3], ChangeError> {
    let tidy = direction.map(|part| part + 0.0);
    wind::is_direction(direction).then_some(tidy).ok_or(ChangeError::Direction(direction))
}

fn check_speed(speed: f64) -> Result<f64, ChangeError> {
    within("wind speed", speed, 0.0, FASTEST_WIND)
}

fn check_temperature(temperature: f64) -> Result<f64, ChangeError> {
    within("temperature", temperature, COLDEST, HOTTEST)
}

impl Change {
    pub(crate) fn checked(self) -> Result<Change, ChangeError> {
        let optional = |what, value: Option<f64>, high| {
            value.map(|value| within(what, value, 0.0, high)).transpose()
        };
        Ok(match self {
            Change::Set { .. } | Change::SetImmediate { .. } | Change::Round { .. } => self,
            Change::Wind { direction: None, speed: None } => return Err(ChangeError::EmptyWind),
            Change::Wind { direction, speed } => Change::Wind {
                direction: direction.map(check_direction).transpose()?,
                speed: speed.map(check_speed).transpose()?,
            },
            Change::Time { time } => Change::Time { time: within("time", time, 0.0, 24.0)? },
            Change::Temperature { temperature } => {
                Change::Temperature { temperature: check_temperature(temperature)? }
            }
            Change::Observation(seen) => Change::Observation(Observation {
                kind: seen.kind,
                wind_direction: seen.wind_direction.map(check_direction).transpose()?,
                wind_speed: seen.wind_speed.map(check_speed).transpose()?,
                temperature: seen.temperature.map(check_temperature).transpose()?,
                humidity: optional("humidity", seen.humidity, 1.0)?,
                cloud: optional("cloud cover", seen.cloud, 1.0)?,
                visibility: optional("visibility", seen.visibility, 1e9)?,
            }),
        })
    }

    /// The variant and every value as integers, which have a total order.
    fn key(&self) -> (u8, Option<u64>, [Option<u64>; 8]) {
        let byte = |kind: Kind| kind as u64;
        let none = Observation::default();
        let (variant, whole, values) = match *self {
            Change::Set { kind } => (0, Some(byte(kind)), none),
            Change::SetImmediate { kind } => (1, Some(byte(kind)), none),
            Change::Wind { direction: wind_direction, speed: wind_speed } => {
                (2, None, Observation { wind_direction, wind_speed, ..none })
            }
            Change::Time { time } => (3, Some((time + 0.0).to_bits()), none),
            Change::Temperature { temperature } => (4, Some((temperature + 0.0).to_bits()), none),
            Change::Round { round } => (5, Some(round), none),
            Change::Observation(seen) => (6, seen.kind.map(byte), seen),
        };
        let [x, y, z] = values.wind_direction.map_or([None; 3], |direction| direction.map(Some));
        let Observation { wind_speed, temperature, humidity, cloud, visibility, .. } = values;
        let numbers = [x, y, z, wind_speed, temperature, humidity, cloud, visibility];
        (variant, whole, numbers.map(|number| number.map(|value| (value + 0.0).to_bits())))
    }
}

impl PartialEq for Change {
    fn eq(&self, other: &Change) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Change {}

impl PartialOrd for Change {
    fn partial_cmp(&self, other: &Change) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Change {
    fn cmp(&self, other: &Change) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Change {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
