//! What consumers read: the weather at one place and instant.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Kind;

/// Visibility in clear air, in metres.
const CLEAR_VISIBILITY: f64 = 10_000.0;
/// The share of visibility that the thickest fog takes away.
const FOG_LOSS: f64 = 0.9;

/// What is falling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum Precipitation {
    /// Nothing.
    #[default]
    None,
    /// Above 0 °C.
    Rain,
    /// At or below 0 °C.
    Snow,
    /// In the core of a storm cell.
    Hail,
}

impl Precipitation {
    /// The names, in the order of their bytes.
    pub const NAMES: [&'static str; 4] = ["none", "rain", "snow", "hail"];

    /// The name, in lower case.
    pub const fn name(self) -> &'static str {
        Precipitation::NAMES[self as usize]
    }

    pub(crate) fn falling(intensity: f64, temperature: f64) -> Precipitation {
        match (intensity > 0.0, temperature > 0.0) {
            (false, _) => Precipitation::None,
            (true, true) => Precipitation::Rain,
            (true, false) => Precipitation::Snow,
        }
    }
}

impl fmt::Display for Precipitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The weather at one place and instant. The default is what a consumer with no hub reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Blackboard {
    /// The kind in force. It changes as a blend starts.
    pub kind: Kind,
    /// Metres a second, with gusts and `wind_physics_scale`.
    pub wind_vector: [f64; 3],
    /// From 0 to 1.
    pub precipitation: f64,
    /// What is falling.
    pub precipitation_type: Precipitation,
    /// °C.
    pub temperature: f64,
    /// From 0 to 1.
    pub humidity: f64,
    /// The direction of the sun. East is −Z and north is −X.
    pub sun_position: [f64; 3],
    /// From 0 at night to 1 at noon.
    pub sun_intensity: f64,
    /// From 0 to 1.
    pub cloud_density: f64,
    /// Metres.
    pub cloud_altitude: f64,
    /// From 0 to 1.
    pub fog_density: f64,
    /// Hours, from 0 up to 24.
    pub time_of_day: f64,
    /// Whether `sun_intensity` is under 0.1.
    pub is_night: bool,
    /// From 0 to 1.
    pub surface_wetness: f64,
    /// The length of `wind_vector`.
    pub wind_speed: f64,
    /// Metres.
    pub visibility_range: f64,
    /// Midnights since clock 0.
    pub day: u64,
}

impl Default for Blackboard {
    fn default() -> Blackboard {
        Blackboard {
            kind: Kind::Clear,
            wind_vector: [0.0; 3],
            precipitation: 0.0,
            precipitation_type: Precipitation::None,
            temperature: 20.0,
            humidity: 0.5,
            sun_position: [0.5, 0.87, 0.0],
            sun_intensity: 1.0,
            cloud_density: 0.3,
            cloud_altitude: 2000.0,
            fog_density: 0.0,
            time_of_day: 12.0,
            is_night: false,
            surface_wetness: 0.0,
            wind_speed: 0.0,
            visibility_range: CLEAR_VISIBILITY,
            day: 0,
        }
    }
}

/// How far one sees, in metres, outside a front.
pub(crate) fn visibility(fog: f64, precipitation: f64) -> f64 {
    CLEAR_VISIBILITY * (1.0 - FOG_LOSS * fog) * (1.0 - 0.5 * precipitation)
}

/// The fog that comes nearest to giving a visibility of `range`.
pub(crate) fn fog_for(range: f64, precipitation: f64) -> f64 {
    ((1.0 - range / visibility(0.0, precipitation)) / FOG_LOSS).clamp(0.0, 1.0)
}
