//! The keys of `@weather`, and the data of its events.

use holoscript_scene::glam::DVec3;
use holoscript_scene::{Config, Conflict, Data, Map, Setting, Type, Value, config};
use holoscript_syntax::Dimension::{Angle, Length, Speed, Temperature, Time};
use holoscript_weather::{Clock, FrontSettings, Kind, Settings};

/// The largest whole number that a world can write exactly.
pub(crate) const LARGEST_SEED: f64 = 9_007_199_254_740_991.0;

/// A kind of weather, as the value of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KindKey(pub Kind);

impl Setting for KindKey {
    fn kind() -> Type {
        Type::Choice(Kind::NAMES.to_vec())
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.as_text()?.parse().ok().map(Self)
    }

    fn to_value(&self) -> Value {
        self.0.name().into()
    }
}

config! {
    /// A change of kind that the source asks for.
    pub struct Scheduled {
        /// When it begins.
        at: f64 = 0.0 => .unit(Time).range(0, 1e10).required();
        /// The kind to blend to.
        r#type: KindKey = KindKey(Kind::Clear) => .required();
    }
}

impl Setting for Scheduled {
    fn kind() -> Type {
        Type::Record(Self::keys())
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.as_map().map(Self::from_keys)
    }

    fn to_value(&self) -> Value {
        Data::Map([("at", self.at.into()), ("type", self.r#type.to_value())].into_iter().collect())
            .into()
    }
}

fn usual() -> Settings {
    Settings::default()
}

config! {
    /// The sky of the nearest `world` or `zone` around it: sun, wind, cloud, rain and storms, as a pure
    /// function of its keys and the clock. In a zone it takes the outer hub's value for each key that
    /// it leaves out.
    pub struct WeatherConfig {
        /// The length of a day. At 0 the sun stands still.
        day_length_seconds: f64 = usual().day_length_seconds => .unit(Time).range(0, 1e9);
        /// The hour at clock 0.
        start_time: f64 = usual().start_time => .range(0, 24);
        /// The kind of the first spell.
        initial_weather: KindKey = KindKey(usual().initial_weather) => .alias("type");
        /// Whether one spell follows another.
        auto_cycle: bool = usual().auto_cycle;
        /// The shortest spell.
        cycle_min_duration: f64 = usual().cycle_min_duration => .unit(Time).range(1, 1e9);
        /// The longest spell.
        cycle_max_duration: f64 = usual().cycle_max_duration => .unit(Time).range(1, 1e9);
        /// A factor on the wind that consumers feel.
        wind_physics_scale: f64 = usual().wind_physics_scale => .range(0, 1000);
        /// A factor on the friction of a wet contact.
        wetness_friction_modifier: f64 = usual().wetness_friction_modifier => .range(0, 10);
        /// Whether the world is saved, and resumed by the next run.
        persist_to_crdt: bool = usual().persist_to_crdt;
        /// Chooses every roll of the sky.
        seed: i64 = 0 => .range(-LARGEST_SEED, LARGEST_SEED);
        /// Sets how high the sun climbs.
        latitude: f64 = usual().latitude => .unit(Angle).range(-90, 90);
        /// How long a change of kind takes to blend in.
        transition_duration: f64 = usual().transition_duration => .unit(Time).range(0, 1e9);
        /// Where the prevailing wind blows to.
        wind_direction: DVec3 = usual().wind_direction.into() => .range(-1e9, 1e9);
        /// The wind in clear weather.
        wind_speed: f64 = usual().wind_speed => .unit(Speed).range(0, 1000);
        /// The share of the wind that gusts add or take away.
        turbulence: f64 = usual().turbulence => .range(0, 1);
        /// At noon in clear weather.
        temperature: f64 = usual().temperature => .unit(Temperature).range(-273.15, 1000);
        /// Noon's temperature less midnight's, in °C.
        temperature_swing: f64 = usual().temperature_swing => .range(0, 1000);
        /// The share of spells that are storms, if `cycle` has them.
        storm_chance: f64 = usual().storm_chance => .range(0, 1);
        /// The kinds that spells are drawn from.
        cycle: Vec<KindKey> = usual().cycle.into_iter().map(KindKey).collect();
        /// Changes at set times: `[{ at: 10min, type: "rain" }]`.
        schedule: Vec<Scheduled> = Vec::new();
    }
}

impl WeatherConfig {
    /// The sky's settings, with `seed` in place of the key if there is one.
    pub fn settings(&self, front: FrontSettings, seed: Option<u64>) -> Settings {
        Settings {
            day_length_seconds: self.day_length_seconds,
            start_time: self.start_time,
            initial_weather: self.initial_weather.0,
            auto_cycle: self.auto_cycle,
            cycle_min_duration: self.cycle_min_duration,
            cycle_max_duration: self.cycle_max_duration,
            wind_physics_scale: self.wind_physics_scale,
            wetness_friction_modifier: self.wetness_friction_modifier,
            persist_to_crdt: self.persist_to_crdt,
            seed: seed.unwrap_or(self.seed.cast_unsigned()),
            latitude: self.latitude,
            transition_duration: self.transition_duration,
            wind_direction: self.wind_direction.into(),
            wind_speed: self.wind_speed,
            turbulence: self.turbulence,
            temperature: self.temperature,
            temperature_swing: self.temperature_swing,
            storm_chance: self.storm_chance,
            cycle: self.cycle.iter().map(|kind| kind.0).collect(),
            schedule: self
                .schedule
                .iter()
                .map(|change| (Clock::from_seconds(change.at), change.r#type.0))
                .collect(),
            front,
        }
    }
}

pub(super) fn conflicts(keys: &Map) -> Vec<Conflict> {
    let config = WeatherConfig::from_keys(keys);
    let (shortest, longest) = (config.cycle_min_duration, config.cycle_max_duration);
    let mut found = Vec::new();
    if shortest > longest {
        let message = format!(
            "`cycle_min_duration` is {shortest} s, which is above `cycle_max_duration`, {longest} s"
        );
        found.push(Conflict::new(
            &["cycle_min_duration", "cycle_max_duration"],
            message,
            "set both, the minimum no higher than the maximum",
        ));
    }
    if config.cycle.is_empty() {
        found.push(Conflict::new(
            &["cycle"],
            "`cycle` has no kind to draw from",
            "list at least one; `auto_cycle: false` stops the cycle",
        ));
    }
    if config.wind_direction == DVec3::ZERO {
        found.push(Conflict::new(
            &["wind_direction"],
            "`wind_direction` points nowhere",
            "for still air, write `wind_speed: 0`",
        ));
    }
    found
}

config! {
    /// Changes the kind of the sender's weather: blended, or for `weather_set_immediate`, at once.
    pub(super) struct SetKind {
        /// The new kind.
        r#type: KindKey = KindKey(Kind::Clear) => .alias("kind").required();
    }
}

config! {
    /// Fixes the sender's wind until it is set again.
    pub(super) struct SetWind {
        /// Where it blows to.
        direction: Option<DVec3> = None;
        /// Before gusts and `wind_physics_scale`.
        speed: Option<f64> = None => .unit(Speed).range(0, 1000);
    }
}

config! {
    /// Sets the sender's hour of the day.
    pub(super) struct SetTime {
        /// The hour.
        time: f64 = 0.0 => .range(0, 24).required();
    }
}

config! {
    /// Fixes the sender's temperature until it is set again.
    pub(super) struct SetTemperature {
        /// The new temperature.
        temperature: f64 = 0.0 => .unit(Temperature).range(-273.15, 1000).required();
    }
}

config! {
    /// Has every hub roll its weather and wind from its seed and the round's number.
    pub(super) struct RoundStart {
        /// The number.
        round: i64 = 0 => .range(0, LARGEST_SEED).required();
    }
}

/// The data of the events that the hub sends. Only their keys are used.
pub(super) mod sent {
    use super::*;

    config! {
        /// The kind has changed, and a blend may have begun.
        pub(crate) struct Changed {
            /// The kind until now.
            from: Option<KindKey> = None;
            /// The kind from now on.
            to: Option<KindKey> = None;
        }
    }

    config! {
        /// The sun has crossed the horizon.
        pub(crate) struct Horizon {}
    }

    config! {
        /// Lightning has struck.
        pub(crate) struct Lightning {
            /// `glow`, `arc` or `ground`.
            kind: Option<String> = None;
            /// Where it ends. For a ground bolt, that is on the surface.
            position: Option<DVec3> = None => .unit(Length);
        }
    }

    config! {
        /// The sound of a strike has reached the world's first camera, or else the scope's origin.
        pub(crate) struct Thunder {
            /// How far it came.
            distance: Option<f64> = None => .unit(Length);
        }
    }
}
