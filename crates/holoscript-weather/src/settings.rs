//! The keys of `@weather` and `@storm_front`, their defaults, and the ranges that a sky keeps them in.

use crate::{Clock, Kind, wind};

/// The longest length that a setting can give, in seconds: about 32 years.
const LONGEST: f64 = 1e9;
pub(crate) const FASTEST_WIND: f64 = 1000.0;
pub(crate) const COLDEST: f64 = -273.15;
pub(crate) const HOTTEST: f64 = 1000.0;

/// The keys of `@weather`. Lengths are in seconds, up to 10⁹.
///
/// A sky moves a value that is out of range to the nearest in range, and takes the default for NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Seconds in a day, at least 1. At 0 or less the sun stands still.
    pub day_length_seconds: f64,
    /// The hour at clock 0, from 0 to 24.
    pub start_time: f64,
    /// The kind of the first spell.
    pub initial_weather: Kind,
    /// Whether one spell follows another.
    pub auto_cycle: bool,
    /// The shortest spell, at least 1.
    pub cycle_min_duration: f64,
    /// The longest spell, at least `cycle_min_duration`.
    pub cycle_max_duration: f64,
    /// Multiplies the wind, from 0 to 1,000.
    pub wind_physics_scale: f64,
    /// Multiplies the friction of wet contacts, from 0 to 1,000. Only consumers use it.
    pub wetness_friction_modifier: f64,
    /// Whether the world is saved. Only the host uses it.
    pub persist_to_crdt: bool,
    /// Chooses every roll.
    pub seed: u64,
    /// Degrees, from −90 to 90.
    pub latitude: f64,
    /// How long a change takes to blend in.
    pub transition_duration: f64,
    /// Where the prevailing wind blows to. Any length but zero will do.
    pub wind_direction: [f64; 3],
    /// Metres a second in clear weather, from 0 to 1,000.
    pub wind_speed: f64,
    /// The share of the wind that gusts add or take away, from 0 to 1.
    pub turbulence: f64,
    /// °C at noon in clear weather, from −273.15 to 1,000.
    pub temperature: f64,
    /// Noon's temperature less midnight's, from 0 to 1,000.
    pub temperature_swing: f64,
    /// The share of spells that are storms, if `cycle` has them. It counts to four decimals.
    pub storm_chance: f64,
    /// The kinds that spells are drawn from. If it is empty, the cycle is off.
    pub cycle: Vec<Kind>,
    /// Blended changes that the source asks for. They are not among [`crate::Sky::forced`].
    pub schedule: Vec<(Clock, Kind)>,
    /// The front that each storm brings.
    pub front: FrontSettings,
}

/// The keys of `@storm_front`. Distances are in metres, from 10 to 1,000,000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrontSettings {
    /// Whether storms bring a front, and with it lightning.
    pub enabled: bool,
    /// From one end of the line to the other.
    pub length: f64,
    /// From the leading edge to the trailing edge.
    pub depth: f64,
    /// Thunderheads in the line, from 1 to 64.
    pub cells: u32,
    /// Metres a second, from 0.1 to 1,000. With `None` a crossing takes as long as its spell, or
    /// goes at [`FrontSettings::MARCH`] if the spell has no end.
    pub speed: Option<f64>,
    /// How far before the origin the front's centre starts, and how far past it it ends.
    pub range: f64,
    /// Blocks of cloud, from 50 to 100,000.
    pub blocks: u32,
    /// The mean number of seconds between ground bolts, at least 0.5.
    pub ground_strike_interval: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            day_length_seconds: 1200.0,
            start_time: 12.0,
            initial_weather: Kind::Clear,
            auto_cycle: true,
            cycle_min_duration: 120.0,
            cycle_max_duration: 600.0,
            wind_physics_scale: 1.0,
            wetness_friction_modifier: 0.7,
            persist_to_crdt: true,
            seed: 0,
            latitude: 30.0,
            transition_duration: 10.0,
            wind_direction: [1.0, 0.0, 0.3],
            wind_speed: 2.0,
            turbulence: 0.2,
            temperature: 20.0,
            temperature_swing: 8.0,
            storm_chance: 0.22,
            cycle: vec![Kind::Clear, Kind::Cloudy, Kind::Rain, Kind::Fog, Kind::Storm],
            schedule: Vec::new(),
            front: FrontSettings::default(),
        }
    }
}

impl Default for FrontSettings {
    fn default() -> FrontSettings {
        FrontSettings {
            enabled: true,
            length: 5000.0,
            depth: 1400.0,
            cells: 5,
            speed: None,
            range: 2000.0,
            blocks: 2000,
            ground_strike_interval: 12.0,
        }
    }
}

/// Clamps each named field of `$value`, and gives it the field of `$default` in place of NaN.
macro_rules! clamp_fields {
    ($value:ident, $default:ident, $($field:ident: $low:expr, $high:expr;)+) => {$(
        let given = if $value.$field.is_nan() { $default.$field } else { $value.$field };
        $value.$field = given.clamp($low, $high);
    )+};
}

impl Settings {
    pub(crate) fn clamped(mut self) -> Settings {
        let default = Settings::default();
        let shortest_day = if self.day_length_seconds > 0.0 { 1.0 } else { 0.0 };
        clamp_fields! { self, default,
            day_length_seconds: shortest_day, LONGEST;
            start_time: 0.0, 24.0;
            cycle_min_duration: 1.0, LONGEST;
            cycle_max_duration: self.cycle_min_duration, LONGEST;
            wind_physics_scale: 0.0, 1000.0;
            wetness_friction_modifier: 0.0, 1000.0;
            latitude: -90.0, 90.0;
            transition_duration: 0.0, LONGEST;
            wind_speed: 0.0, FASTEST_WIND;
            turbulence: 0.0, 1.0;
            temperature: COLDEST, HOTTEST;
            temperature_swing: 0.0, HOTTEST;
            storm_chance: 0.0, 1.0;
        }
        if !wind::is_direction(self.wind_direction) {
            self.wind_direction = default.wind_direction;
        }
        self.auto_cycle &= !self.cycle.is_empty();
        self.front = self.front.clamped();
        self
    }
}

impl FrontSettings {
    /// The speed of a front whose storm has no end, in metres a second.
    pub const MARCH: f64 = 20.0;

    fn clamped(mut self) -> FrontSettings {
        let default = FrontSettings::default();
        clamp_fields! { self, default,
            length: 10.0, 1e6;
            depth: 10.0, 1e6;
            range: 10.0, 1e6;
            ground_strike_interval: 0.5, LONGEST;
        }
        self.cells = self.cells.clamp(1, 64);
        self.blocks = self.blocks.clamp(50, 100_000);
        self.speed = self.speed.filter(|speed| !speed.is_nan()).map(|v| v.clamp(0.1, FASTEST_WIND));
        self
    }
}
