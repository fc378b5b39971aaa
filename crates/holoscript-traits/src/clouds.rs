//! `@volumetric_clouds`: a layer of cloud as plain data for a renderer.

use std::hash::Hasher;

use holoscript_runtime::{Context, Reader, Trait};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Color, TraitSchema, config};
use holoscript_sim::clouds::{CloudField, Cover};
use holoscript_syntax::Dimension::{Length, Speed};
use holoscript_weather::Blackboard;
use serde_json::json;

use crate::weather::Weather;

config! {
    /// A seeded field of cloud, drawn by ray marching. The weather sets its cover, height and drift.
    pub struct CloudConfig {
        /// The share of the sky that it covers in clear weather. Other kinds cover more.
        coverage: f64 = Blackboard::default().cloud_density => .range(0, 1);
        /// Of its base in clear weather. Other kinds lower it.
        altitude: f64 = Blackboard::default().cloud_altitude => .unit(Length).range(0, 1e5);
        /// From base to top.
        thickness: f64 = 900.0 => .unit(Length).range(1, 1e5);
        /// The light that a metre of it takes away.
        density: f64 = 0.02 => .range(0, 10);
        /// A drift of its own, added to the weather's.
        wind: DVec3 = DVec3::ZERO => .unit(Speed).range(-1000, 1000);
        /// How strongly it scatters light forward.
        phase_g: f64 = 0.35 => .range(-0.99, 0.99);
        /// The most samples along a ray.
        max_steps: u32 = 12 => .range(1, 256);
        /// Where the sun reaches it.
        lit_color: Color = Color([255; 4]) => .alias("base_color");
        /// Where it shades itself.
        shadow_color: Color = Color([168, 180, 200, 255]);
    }
}

/// How a layer of cloud stands in one tick.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The density above which there is cloud, and the share of the sky that this hides.
    pub cover: Cover,
    /// Of its base, in metres.
    pub altitude: f64,
    /// How far it has drifted since clock 0, in metres.
    pub drift: DVec3,
    /// The direction of the sun.
    pub sun: DVec3,
}

impl Layer {
    /// The layer that these keys give under this weather.
    pub fn new(
        config: &CloudConfig,
        field: &CloudField,
        weather: &Weather,
        position: DVec3,
        clock: holoscript_weather::Clock,
    ) -> Self {
        let (here, clear) = (weather.at(position), Blackboard::default());
        let wanted = if here.cloud_density < clear.cloud_density {
            config.coverage * here.cloud_density / clear.cloud_density
        } else {
            1.0 - (1.0 - config.coverage) * (1.0 - here.cloud_density) / (1.0 - clear.cloud_density)
        };
        Self {
            cover: field.cover(wanted as f32),
            altitude: config.altitude * here.cloud_altitude / clear.cloud_altitude,
            drift: weather.sky().map_or(DVec3::ZERO, |sky| sky.cloud_drift(clock).into())
                + config.wind * clock.seconds(),
            sun: here.sun_position.into(),
        }
    }
}

/// The field of cloud that belongs to a sky.
pub fn field(weather: &Weather) -> CloudField {
    CloudField::new(weather.sky().map_or(0, |sky| sky.settings().seed))
}

/// `@volumetric_clouds`.
pub struct VolumetricClouds {
    /// Its keys.
    pub config: CloudConfig,
    /// The density, which repeats in every direction.
    pub field: CloudField,
    /// How it stands now.
    pub layer: Layer,
    weather: Reader<Weather>,
}

impl Trait for VolumetricClouds {
    type Config = CloudConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<CloudConfig>("volumetric_clouds")
            .reads("weather", &["cloud_density", "cloud_altitude", "sun_position"])
    }

    fn attach(config: CloudConfig, cx: &mut Context) -> Result<Self, String> {
        let weather = cx.reader::<Weather>()?;
        let field = weather.read(field);
        let layer = weather.read(|weather| {
            Layer::new(&config, &field, weather, cx.pose(cx.id()).position, cx.clock())
        });
        Ok(Self { config, field, layer, weather })
    }

    fn update(&mut self, cx: &mut Context) {
        self.layer = self.weather.read(|weather| {
            Layer::new(&self.config, &self.field, weather, cx.pose(cx.id()).position, cx.clock())
        });
    }

    fn summary(&self) -> serde_json::Value {
        json!({ "coverage": crate::shown(self.layer.cover.coverage), "altitude": self.layer.altitude })
    }

    fn digest(&self, hasher: &mut dyn Hasher) {
        let Layer { cover, altitude, drift, .. } = self.layer;
        [cover.threshold.into(), altitude, drift.x, drift.z]
            .iter()
            .for_each(|number: &f64| hasher.write(&number.to_le_bytes()));
    }
}
