//! `@god_rays`: shafts of sunlight as plain data for a renderer.

use std::hash::Hasher;

use holoscript_runtime::{Context, Reader, Trait};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Color, TraitSchema, config};
use serde_json::json;

use crate::weather::Weather;

config! {
    /// Shafts of light from the sun. Cloud dims them, and at night there are none.
    pub struct GodRaysConfig {
        /// Their strength under a high sun and no cloud.
        intensity: f64 = 1.0 => .range(0, 100);
        /// The share of its light that a shaft keeps at each step away from the sun.
        decay: f64 = 0.96 => .range(0, 1);
        /// A factor on each sample.
        weight: f64 = 0.5 => .range(0, 10);
        /// A factor on their sum.
        exposure: f64 = 0.3 => .range(0, 10);
        /// The samples along a shaft.
        samples: u32 = 32 => .range(1, 256);
        /// Their tint.
        color: Color = Color([255, 240, 214, 255]);
    }
}

/// `@god_rays`.
pub struct GodRays {
    /// Its keys.
    pub config: GodRaysConfig,
    /// Their strength now.
    pub intensity: f64,
    /// The direction of the sun.
    pub sun: DVec3,
    weather: Reader<Weather>,
}

impl Trait for GodRays {
    type Config = GodRaysConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<GodRaysConfig>("god_rays")
            .reads("weather", &["sun_position", "sun_intensity", "cloud_density", "is_night"])
    }

    fn attach(config: GodRaysConfig, cx: &mut Context) -> Result<Self, String> {
        let mut rays = Self { config, intensity: 0.0, sun: DVec3::Y, weather: cx.reader()? };
        rays.update(cx);
        Ok(rays)
    }

    fn update(&mut self, cx: &mut Context) {
        let here = self.weather.read(|weather| weather.at(cx.pose(cx.id()).position));
        // Shafts are plainest under a low sun, so they reach most of their strength soon after dawn.
        let daylight = if here.is_night {
            0.0
        } else {
            ((here.sun_intensity - 0.1) / 0.9).max(0.0).sqrt().sqrt()
        };
        self.intensity = self.config.intensity * daylight * (1.0 - 0.9 * here.cloud_density);
        self.sun = here.sun_position.into();
    }

    fn summary(&self) -> serde_json::Value {
        json!({ "intensity": self.intensity })
    }

    fn digest(&self, hasher: &mut dyn Hasher) {
        hasher.write(&self.intensity.to_le_bytes());
    }
}
