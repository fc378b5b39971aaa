//! `@particle_system`: an emitter, or what falls from the sky.

use std::f64::consts::{PI, TAU};
use std::hash::{Hash, Hasher};

use holoscript_runtime::{Context, Event, Job, Reader, Trait};
use holoscript_scene::glam::{DVec3, Vec3};
use holoscript_scene::{
    Color, Config, Conflict, Load, Map, NumberOrVector, TraitSchema, choices, config,
};
use holoscript_sim::particles::{
    Downfall, EmissionShape, Emitter, EmitterSettings, Precipitation, PrecipitationKind,
    PrecipitationSettings,
};
use holoscript_syntax::Dimension::{Angle, Length, Speed, Time};
use holoscript_weather::{Blackboard, Kind};
use serde_json::json;

use crate::weather::Weather;

choices! {
    /// Where particles come from.
    pub enum Source { Emitter = "emitter", Weather = "weather" }
}

choices! {
    /// Where an emitter's particles appear.
    pub enum Emission { Point = "point", Sphere = "sphere", Disc = "disc", Box = "box" }
}

choices! {
    /// How particles are drawn over what is behind them.
    pub enum Blend { Alpha = "alpha", Additive = "additive" }
}

config! {
    /// Particles that the wind carries. With `type: "weather"` they are the rain, snow, hail or sand of
    /// the blackboard, in a box of the node's `scale` around the node, or 40 × 25 × 40 m if it has none.
    pub struct ParticleConfig {
        /// An ordinary emitter, or the weather's precipitation.
        r#type: Source = Source::Emitter =>
            .synonym(&["precipitation"], "weather").stand_in(&["rain", "snow", "hail", "sand"], "weather")
            .stand_in(&["fire", "smoke", "sparks", "dust", "magic", "explosion", "gpu", "cpu"], "emitter");
        /// The most that are alive at once. Without it, 20,000 for weather, and for an emitter what `rate` needs.
        max_count: Option<u32> = None => .alias("count").alias("max_particles").alias("particle_count").range(0, 10_000_000);
        /// Particles a second. Without it, enough to keep `max_count` alive, or 10.
        rate: Option<f64> = None => .alias("emission_rate").range(0, 1e9);
        /// Particles let out at once at the start.
        burst: u32 = 0 => .alias("burst_count").range(0, 10_000_000);
        /// How long each lives: one time, or `[min, max]`.
        lifetime: f64 = 2.0 => .unit(Time).range(0.001, 1e6).ends("lifetime_min", "lifetime_max");
        /// The shortest life, in place of `lifetime`.
        lifetime_min: Option<f64> = None => .unit(Time).range(0.001, 1e6);
        /// The longest life, in place of `lifetime`.
        lifetime_max: Option<f64> = None => .unit(Time).range(0.001, 1e6);
        /// At birth: a vector, or a speed along `direction`.
        velocity: NumberOrVector = NumberOrVector::Number(1.0) => .unit(Speed).range(-1e4, 1e4);
        /// At birth, in place of that of `velocity`: one speed, or `[min, max]`.
        speed: Option<f64> = None => .unit(Speed).range(-1e4, 1e4).ends("speed_min", "speed_max");
        /// The lowest speed at birth, in place of that of `velocity`.
        speed_min: Option<f64> = None => .unit(Speed).range(0, 1e4);
        /// The highest speed at birth, in place of that of `velocity`.
        speed_max: Option<f64> = None => .unit(Speed).range(0, 1e4);
        /// The axis of the cone that they leave in.
        direction: DVec3 = DVec3::Y;
        /// The whole opening of that cone. 360 is every way. A number under π with no unit is in radians: for a thin jet, write `2°`.
        spread: f64 = 30.0 => .alias("cone_angle").unit(Angle).range(0, 360).bare(degrees);
        /// Up to this much is added to or taken from each part of the velocity at birth.
        velocity_spread: f64 = 0.0 => .alias("velocity_variance").unit(Speed).range(0, 1e4);
        /// Where they appear, in a shape of the node's `scale`.
        emission_shape: Emission = Emission::Point =>
            .alias("emitter").synonym(&["cone"], "point").synonym(&["plane", "circle", "ring"], "disc").synonym(&["cube"], "box")
            .stand_in(&["hemisphere", "mesh", "cylinder", "line", "edge"], "sphere");
        /// Their acceleration in m/s²: a vector, or one number along Y.
        gravity: NumberOrVector = NumberOrVector::Number(0.0) => .range(-1e4, 1e4);
        /// How quickly they take on the wind's velocity, in 1/s.
        drag: f64 = 0.5 => .range(0, 1000);
        /// A factor on the wind that they feel.
        wind_sensitivity: f64 = 1.0 => .range(0, 100).needs("weather");
        /// An event that lets out a burst.
        trigger_event: Option<String> = None;
        /// The particles in that burst.
        trigger_rate: u32 = 10 => .range(0, 10_000_000);
        /// Across, at birth: one size, or `[min, max]`, of which all take the middle.
        size: f64 = 0.05 => .alias("size_start").unit(Length).range(0, 1e4).ends("size_min", "size_max");
        /// The low end of that range.
        size_min: Option<f64> = None => .unit(Length).range(0, 1e4);
        /// The high end of that range.
        size_max: Option<f64> = None => .unit(Length).range(0, 1e4);
        /// Across, at death. Without it, `size`.
        size_end: Option<f64> = None => .unit(Length).range(0, 1e4);
        /// At birth.
        color: Color = Color([255; 4]) => .alias("color_start");
        /// At death. Without it, `color`.
        color_end: Option<Color> = None;
        /// A factor on the alpha of both colours.
        opacity: f64 = 1.0 => .range(0, 1);
        /// How they are drawn over what is behind them.
        blend_mode: Blend = Blend::Alpha => .alias("blend").synonym(&["normal"], "alpha").synonym(&["add"], "additive")
            .stand_in(&["multiply", "premultiplied", "opaque", "screen"], "alpha");
    }
}

/// Worlds write a cone's opening both ways, and hardly one means less than π degrees.
fn degrees(opening: f64) -> f64 {
    if opening < PI { opening.to_degrees() } else { opening }
}

/// The ends of a range of which either may be left out.
fn between(least: Option<f64>, most: Option<f64>, usual: f64) -> [f64; 2] {
    [
        least.unwrap_or(most.map_or(usual, |most| usual.min(most))),
        most.unwrap_or(least.map_or(usual, |least| usual.max(least))),
    ]
}

impl ParticleConfig {
    fn lifetimes(&self) -> [f64; 2] {
        between(self.lifetime_min, self.lifetime_max, self.lifetime)
    }

    fn rate(&self) -> f64 {
        let [shortest, longest] = self.lifetimes();
        let steady =
            self.max_count.map_or(10.0, |count| 2.0 * f64::from(count) / (shortest + longest));
        self.rate.unwrap_or(if self.burst > 0 { 0.0 } else { steady })
    }

    fn capacity(&self) -> u64 {
        let needed = match self.r#type {
            Source::Weather => PrecipitationSettings::default().max_count as u64,
            Source::Emitter => {
                (self.rate() * self.lifetimes()[1]).ceil() as u64
                    + u64::from(self.burst)
                    + 10 * u64::from(self.trigger_rate)
            }
        };
        self.max_count.map_or(needed, u64::from)
    }

    fn emitter(&self, cx: &Context) -> EmitterSettings {
        let pose = cx.pose(cx.id());
        let (axis, size) = (self.direction.normalize_or(DVec3::Y), pose.scale.abs().as_vec3());
        let velocity = self.velocity.along(axis);
        let velocity = self.speed.map_or(velocity, |speed| velocity.normalize_or(axis) * speed);
        EmitterSettings {
            seed: cx.seed(),
            rate: self.rate() as f32,
            burst: self.burst as usize,
            max_count: self.capacity() as usize,
            lifetime: self.lifetimes().map(|seconds| seconds as f32),
            speed: between(self.speed_min, self.speed_max, velocity.length())
                .map(|speed| speed as f32),
            direction: (pose.orientation * velocity.normalize_or(self.direction)).as_vec3().into(),
            cone: (self.spread / 360.0 * TAU / 2.0) as f32,
            jitter: self.velocity_spread as f32,
            shape: match self.emission_shape {
                Emission::Point => EmissionShape::Point,
                Emission::Sphere => EmissionShape::Sphere { radius: size.x / 2.0 },
                Emission::Disc => EmissionShape::Disc { radius: size.x / 2.0 },
                Emission::Box => EmissionShape::Box { size: size.into() },
            },
            gravity: self.gravity.along(DVec3::Y).as_vec3().into(),
            drag: self.drag as f32,
        }
    }
}

fn conflicts(keys: &Map) -> Vec<Conflict> {
    let is_reversed = |pair: &[&str; 2]| matches!(pair.map(|key| keys.get(key)?.as_number()), [Some(least), Some(most)] if least > most);
    let reversed =
        [["lifetime_min", "lifetime_max"], ["speed_min", "speed_max"], ["size_min", "size_max"]]
            .into_iter()
            .filter(is_reversed);
    reversed
        .map(|pair| {
            Conflict::new(&pair, format!("`{}` is above `{}`", pair[0], pair[1]), "swap them")
        })
        .collect()
}

/// What falls in this weather, and how much of it from 0 to 1.
pub fn downfall(weather: &Blackboard) -> (PrecipitationKind, f64) {
    use holoscript_weather::Precipitation as Falling;
    match weather.precipitation_type {
        Falling::None if weather.kind == Kind::Sandstorm => {
            (PrecipitationKind::Sand, weather.fog_density)
        }
        Falling::None | Falling::Rain => (PrecipitationKind::Rain, weather.precipitation),
        Falling::Snow => (PrecipitationKind::Snow, weather.precipitation),
        Falling::Hail => (PrecipitationKind::Hail, weather.precipitation),
    }
}

/// The particles of one system. Their positions are in the world.
#[derive(Hash)]
pub enum Particles {
    /// Those of an ordinary emitter.
    Emitted(Emitter),
    /// Those of the weather.
    Falling(Precipitation),
}

/// `@particle_system`.
pub struct ParticleSystem {
    config: ParticleConfig,
    swarm: Swarm,
    weather: Reader<Weather>,
}

struct Swarm {
    particles: Particles,
    air: Downfall,
}

impl Job for Swarm {
    fn run(&mut self, dt: f64) {
        match &mut self.particles {
            Particles::Emitted(emitter) => emitter.step(dt as f32, self.air.centre, self.air.wind),
            Particles::Falling(precipitation) => precipitation.step(dt as f32, &self.air),
        }
    }
}

impl ParticleSystem {
    /// Its keys.
    pub fn config(&self) -> &ParticleConfig {
        &self.config
    }

    /// Its particles.
    pub fn particles(&self) -> &Particles {
        &self.swarm.particles
    }
}

impl Trait for ParticleSystem {
    type Config = ParticleConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<ParticleConfig>("particle_system")
            .alias("particle")
            .reads(
                "weather",
                &["precipitation", "precipitation_type", "wind_vector", "kind", "fog_density"],
            )
            .conflicts(conflicts)
            .load(|keys| Some(Load::Particles(ParticleConfig::from_keys(keys).capacity())))
    }

    fn attach(mut config: ParticleConfig, cx: &mut Context) -> Result<Self, String> {
        let [smallest, largest] = between(config.size_min, config.size_max, config.size);
        config.size = smallest.midpoint(largest);
        let particles = match config.r#type {
            Source::Emitter => {
                Particles::Emitted(Emitter::new(&config.emitter(cx), crate::width(cx)))
            }
            Source::Weather => {
                let own = if cx.node().transform.scale == DVec3::ONE {
                    PrecipitationSettings::default().size.into()
                } else {
                    Vec3::ONE
                };
                let size = (own * cx.pose(cx.id()).scale.abs().as_vec3()).into();
                let settings = PrecipitationSettings {
                    seed: cx.seed(),
                    max_count: config.capacity() as usize,
                    size,
                };
                Particles::Falling(Precipitation::new(&settings, crate::width(cx)))
            }
        };
        config.trigger_event.iter().for_each(|event| cx.listen(event));
        let air = Downfall {
            kind: PrecipitationKind::Rain,
            intensity: 0.0,
            wind: [0.0; 3],
            centre: [0.0; 3],
        };
        Ok(Self { config, swarm: Swarm { particles, air }, weather: cx.reader()? })
    }

    fn update(&mut self, cx: &mut Context) {
        let position = cx.pose(cx.id()).position;
        let here = self.weather.read(|weather| weather.at(position));
        let ((kind, intensity), wind) =
            (downfall(&here), DVec3::from(here.wind_vector) * self.config.wind_sensitivity);
        self.swarm.air = Downfall {
            kind,
            intensity: intensity as f32,
            wind: wind.as_vec3().into(),
            centre: position.as_vec3().into(),
        };
    }

    fn job(&mut self) -> Option<&mut dyn Job> {
        Some(&mut self.swarm)
    }

    fn event(&mut self, _: &Event, _: &mut Context) -> Result<(), String> {
        if let Particles::Emitted(emitter) = &mut self.swarm.particles {
            emitter.burst(self.config.trigger_rate as usize);
        }
        Ok(())
    }

    fn summary(&self) -> serde_json::Value {
        let (alive, kind) = match self.particles() {
            Particles::Emitted(emitter) => (emitter.len(), "emitter"),
            Particles::Falling(falling) => {
                let kind =
                    falling.kind().filter(|_| !falling.is_empty()).map_or(
                        "none",
                        |kind| match kind {
                            PrecipitationKind::Rain => "rain",
                            PrecipitationKind::Snow => "snow",
                            PrecipitationKind::Hail => "hail",
                            PrecipitationKind::Sand => "sand",
                        },
                    );
                (falling.len(), kind)
            }
        };
        json!({ "alive": alive, "kind": kind })
    }

    fn digest(&self, mut hasher: &mut dyn Hasher) {
        self.particles().hash(&mut hasher);
    }
}
