//! The seven kinds of weather, and the table of what each is like.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::blend::Mix;

/// A kind of weather.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum Kind {
    /// A few clouds and a breeze.
    #[default]
    Clear,
    /// Overcast and dry.
    Cloudy,
    /// Steady rain.
    Rain,
    /// Heavy rain and a gale, with a front.
    Storm,
    /// Snow, and the frost that it needs.
    Snow,
    /// Thick fog in still air.
    Fog,
    /// A hot, dry gale full of sand.
    Sandstorm,
}

/// What a kind does to the air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conditions {
    /// From 0 to 1.
    pub(crate) precipitation: f64,
    /// From 0 to 1.
    pub(crate) humidity: f64,
    /// From 0 to 1.
    pub(crate) cloud_density: f64,
    /// Metres.
    pub(crate) cloud_altitude: f64,
    /// From 0 to 1.
    pub(crate) fog_density: f64,
    /// Wind speed, as a multiple of the clear wind.
    pub(crate) wind: f64,
    /// °C added to the clear temperature.
    pub(crate) warmth: f64,
}

/// How a kind is drawn in full daylight. Colours are linear RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// The colour of the sky overhead.
    pub sky_tint: [f32; 3],
    /// The colour of fog, and so of the horizon.
    pub fog_tint: [f32; 3],
    /// From 0 for white cloud to 1 for black.
    pub cloud_darkness: f32,
    /// The share of direct sunlight that reaches the ground.
    pub sunlight: f32,
    /// Sand in the air, from 0 to 1.
    pub sand: f32,
}

const fn row(air: [f64; 7], tints: [[f32; 3]; 2], light: [f32; 3]) -> (Conditions, Look) {
    let [precipitation, humidity, cloud_density, cloud_altitude, fog_density, wind, warmth] = air;
    let ([sky_tint, fog_tint], [cloud_darkness, sunlight, sand]) = (tints, light);
    (
        Conditions {
            precipitation,
            humidity,
            cloud_density,
            cloud_altitude,
            fog_density,
            wind,
            warmth,
        },
        Look { sky_tint, fog_tint, cloud_darkness, sunlight, sand },
    )
}

/// A storm's wind is five times the clear wind even in the lulls of the default turbulence.
#[rustfmt::skip]
const TABLE: [(Conditions, Look); 7] = [
    //   rain humid cloud height  fog   wind warmth   sky                 fog                   dark  sun   sand
    row([0.0, 0.50, 0.30, 2000.0, 0.00, 1.0,  0.0], [[0.16, 0.36, 0.80], [0.62, 0.74, 0.88]], [0.00, 1.00, 0.0]),
    row([0.0, 0.65, 0.75, 1600.0, 0.05, 1.5, -2.0], [[0.33, 0.42, 0.57], [0.58, 0.63, 0.69]], [0.25, 0.55, 0.0]),
    row([0.7, 0.90, 0.90, 1100.0, 0.20, 2.5, -5.0], [[0.22, 0.26, 0.32], [0.35, 0.39, 0.44]], [0.55, 0.25, 0.0]),
    row([0.8, 0.95, 0.95, 1200.0, 0.10, 6.5, -7.0], [[0.11, 0.14, 0.20], [0.23, 0.27, 0.33]], [0.80, 0.18, 0.0]),
    row([0.5, 0.80, 0.85, 1000.0, 0.35, 1.5, -8.0], [[0.55, 0.60, 0.68], [0.76, 0.79, 0.84]], [0.15, 0.35, 0.0]),
    row([0.0, 1.00, 0.60,  400.0, 1.00, 0.3, -4.0], [[0.56, 0.59, 0.62], [0.66, 0.68, 0.70]], [0.10, 0.30, 0.0]),
    row([0.0, 0.10, 0.20, 2500.0, 0.95, 8.0,  8.0], [[0.52, 0.33, 0.15], [0.66, 0.44, 0.21]], [0.30, 0.40, 1.0]),
];

impl Kind {
    /// Every kind, in the order of its byte.
    pub const ALL: [Kind; 7] = [
        Kind::Clear,
        Kind::Cloudy,
        Kind::Rain,
        Kind::Storm,
        Kind::Snow,
        Kind::Fog,
        Kind::Sandstorm,
    ];
    /// The names of [`Kind::ALL`].
    pub const NAMES: [&'static str; 7] =
        ["clear", "cloudy", "rain", "storm", "snow", "fog", "sandstorm"];

    /// The name, in lower case.
    pub const fn name(self) -> &'static str {
        Kind::NAMES[self as usize]
    }

    /// What it does to the air.
    pub(crate) const fn conditions(self) -> Conditions {
        TABLE[self as usize].0
    }

    /// How it is drawn.
    pub const fn look(self) -> Look {
        TABLE[self as usize].1
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is not one of [`Kind::NAMES`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a kind of weather: the kinds are {kinds}", kinds = Kind::NAMES.join(", "))]
pub struct UnknownKind(pub String);

/// Reads a name in any letter case.
impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Kind, UnknownKind> {
        let found = Kind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownKind(name.to_owned()))
    }
}

impl Default for Look {
    fn default() -> Look {
        Kind::Clear.look()
    }
}

impl Mix for Look {
    fn mix(self, other: Look, weight: f64) -> Look {
        Look {
            sky_tint: self.sky_tint.mix(other.sky_tint, weight),
            fog_tint: self.fog_tint.mix(other.fog_tint, weight),
            cloud_darkness: self.cloud_darkness.mix(other.cloud_darkness, weight),
            sunlight: self.sunlight.mix(other.sunlight, weight),
            sand: self.sand.mix(other.sand, weight),
        }
    }
}
