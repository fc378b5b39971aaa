//! The built-in traits: `@weather`, and all that reads it. Each file has a trait's keys and its handlers.

pub mod cloth;
pub mod clouds;
pub mod erosion;
pub mod fluid;
pub mod god_rays;
pub mod particles;
pub mod persistent;
pub mod physics;
pub mod storm_front;
pub mod terrain;
pub mod weather;
pub mod weather_sync;

use holoscript_runtime::{Context, Engine};
use holoscript_sim::Width;

/// An engine with every built-in trait.
pub fn engine() -> Engine {
    Engine::default()
        .with::<weather::WeatherHub>()
        .with::<storm_front::StormFront>()
        .with::<cloth::Cloth>()
        .with::<fluid::Fluid>()
        .with::<particles::ParticleSystem>()
        .with::<physics::Physics>()
        .with::<physics::Collidable>()
        .with::<physics::Static>()
        .with::<physics::Kinematic>()
        .with::<physics::Trigger>()
        .with::<terrain::Terrain>()
        .with::<erosion::Erosion>()
        .with::<clouds::VolumetricClouds>()
        .with::<god_rays::GodRays>()
        .with::<weather_sync::WeatherSync>()
        .with::<persistent::Persistent>()
}

/// The vector instructions that solvers use: the best that the machine has, unless the host gives a
/// [`Width`] as an input.
fn width(cx: &Context) -> Width {
    cx.options().input().copied().unwrap_or_else(Width::best)
}

/// A solver's number as a report shows it: with the digits that single precision has, and no more.
fn shown(number: f32) -> f64 {
    number.to_string().parse::<f64>().unwrap_or_default() + 0.0
}
