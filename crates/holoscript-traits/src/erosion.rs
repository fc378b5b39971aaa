//! `@erosion`.

use std::cell::Ref;
use std::hash::{Hash, Hasher};

use holoscript_runtime::{Context, Reader, Trait};
use holoscript_scene::glam::DVec3;
use holoscript_scene::{Config, Load, Map, TraitSchema, config};
use holoscript_sim::erosion::{self as solver, ErosionSettings, MisfitChange};
use holoscript_syntax::Dimension::Angle;
use holoscript_weather::{Clock, Precipitation};
use serde_json::json;

use crate::terrain::{Claim, Ground, Land, TerrainConfig};
use crate::weather::Weather;

/// The places along a side at which a passing front's rain is sampled.
const RAIN_SAMPLES: usize = 8;

config! {
    /// Wears the node's `@terrain`, which it implies: rain runs off and cuts channels, steep slopes
    /// crumble, and wind shifts loose ground. Mass is conserved, and saves keep the change. Its `eroded` and
    /// `deposited` are the m³ that the ground now lies below and above where it began.
    pub struct ErosionConfig {
        /// Seconds of erosion in each second of the world. Cost grows in proportion.
        time_scale: f64 = 60.0 => .range(0, 10_000);
        /// A factor on what running water takes away.
        water: f64 = 1.0 => .range(0, 10);
        /// A factor on what wind takes away.
        wind: f64 = 1.0 => .range(0, 10);
        /// The steepest slope that does not crumble.
        repose: f64 = 40.0 => .unit(Angle).range(1, 90);
    }
}

/// What erosion has done to a ground. A detached `@erosion` leaves one on its node.
#[derive(Clone, Debug)]
pub struct Wear {
    /// The [identity](TerrainConfig::identity) of the ground.
    pub ground: String,
    /// How far each height is from the one that the seed gave.
    pub change: Vec<f32>,
    /// How long it has eroded, over all runs.
    pub simulated: Clock,
}

/// `@erosion`.
pub struct Erosion {
    claim: Claim,
    weather: Reader<Weather>,
    simulated: Clock,
    /// The clock of the last update.
    updated: Clock,
}

impl Erosion {
    /// Its ground.
    pub fn ground(&self) -> Ref<'_, Ground> {
        self.claim.ground.borrow()
    }

    /// The solver.
    pub fn solver(&self) -> Option<Ref<'_, solver::Erosion>> {
        Ref::filter_map(self.ground(), |ground| {
            if let Land::Eroding(erosion) = &ground.land { Some(&**erosion) } else { None }
        })
        .ok()
    }

    /// How long it has eroded, over all runs.
    pub fn simulated(&self) -> Clock {
        self.simulated
    }

    /// What it has done so far.
    pub fn wear(&self) -> Wear {
        let change = self.solver().map(|solver| solver.height_change()).unwrap_or_default();
        Wear { ground: self.ground().config.identity(), change, simulated: self.simulated }
    }

    /// Takes up erosion that has gone on for `simulated`: `change` is how far each height is from the
    /// one that the seed gave.
    pub fn resume(&mut self, change: &[f32], simulated: Clock) -> Result<(), MisfitChange> {
        let ground = &mut *self.claim.ground.borrow_mut();
        if let Land::Eroding(erosion) = &mut ground.land {
            erosion.set_height_change(change)?;
        }
        (ground.version, self.simulated) = (ground.version + 1, simulated);
        Ok(())
    }
}

/// The rain over a ground, on a grid if a front makes it uneven. Snow lies, and wears nothing.
fn rain(weather: &Weather, ground: &Ground) -> Vec<f32> {
    let samples = if weather.moment().is_uniform() { 1 } else { RAIN_SAMPLES };
    let offset =
        |index: usize| ground.config.size * (index as f64 / (RAIN_SAMPLES - 1) as f64 - 0.5);
    let places = (0..samples * samples).map(|index| {
        ground.origin + DVec3::new(offset(index % samples), 0.0, offset(index / samples))
    });
    places
        .map(|place| weather.at(place))
        .map(|here| {
            if here.precipitation_type == Precipitation::Snow {
                0.0
            } else {
                here.precipitation as f32
            }
        })
        .collect()
}

impl Trait for Erosion {
    type Config = ErosionConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<ErosionConfig>("erosion")
            .requires("weather", &["precipitation", "precipitation_type", "wind_vector"])
            .load(|_| {
                Some(Load::Cells(
                    u64::from(TerrainConfig::from_keys(&Map::default()).resolution).pow(2),
                ))
            })
    }

    fn attach(config: ErosionConfig, cx: &mut Context) -> Result<Self, String> {
        let claim = Ground::claim(cx)?;
        let mut ground = claim.ground.borrow_mut();
        let [time_scale, water, wind, repose] =
            [config.time_scale, config.water, config.wind, config.repose].map(|key| key as f32);
        let settings = ErosionSettings {
            time_scale,
            water,
            wind,
            repose,
            sea_level: ground.has_sea().then_some(0.0),
            manual: None,
        };
        let earlier = cx
            .left::<Wear>(cx.id())
            .filter(|wear| wear.ground == ground.config.identity())
            .cloned();
        ground.land = Land::Eroding(Box::new(solver::Erosion::new(
            if earlier.is_some() { ground.config.generate() } else { ground.terrain().clone() },
            &settings,
            crate::width(cx),
        )));
        drop(ground);
        let mut erosion =
            Self { claim, weather: cx.reader()?, simulated: Clock::ZERO, updated: cx.clock() };
        if let Some(wear) = earlier {
            erosion.resume(&wear.change, wear.simulated).map_err(|misfit| misfit.to_string())?;
        }
        Ok(erosion)
    }

    fn update(&mut self, cx: &mut Context) {
        self.simulated += cx.clock() - std::mem::replace(&mut self.updated, cx.clock());
        let ground = &mut *self.claim.ground.borrow_mut();
        let (precipitation, [x, _, z]) = self
            .weather
            .read(|weather| (rain(weather, ground), weather.at(ground.origin).wind_vector));
        if let Land::Eroding(erosion) = &mut ground.land {
            let weather =
                solver::Weather { precipitation: &precipitation, wind: [x as f32, z as f32] };
            ground.version += u64::from(erosion.step(cx.dt() as f32, &weather));
        }
    }

    fn detach(&mut self, cx: &mut Context) {
        cx.leave(self.wear());
        self.claim.release(cx);
    }

    fn summary(&self) -> serde_json::Value {
        let (eroded, deposited, suspended) = self
            .solver()
            .map(|solver| (solver.eroded(), solver.deposited(), solver.suspended()))
            .unwrap_or_default();
        json!({ "eroded": eroded, "deposited": deposited, "suspended": suspended })
    }

    fn digest(&self, mut hasher: &mut dyn Hasher) {
        self.solver().as_deref().hash(&mut hasher);
    }
}
