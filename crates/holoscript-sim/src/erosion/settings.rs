//! How a terrain erodes, and the weather that drives it.

use crate::range::within;

/// How fast and in what ways ground wears. Values out of range are brought into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErosionSettings {
    /// Seconds of erosion in each second of the world, up to 10,000. Cost grows in proportion.
    pub time_scale: f32,
    /// Multiplies what running water takes away, up to 10.
    pub water: f32,
    /// Multiplies what wind takes away, up to 10.
    pub wind: f32,
    /// The steepest slope that does not crumble, in degrees. At 90 none does.
    pub repose: f32,
    /// Below this height water drains away and drops its load, and wind has no hold.
    pub sea_level: Option<f32>,
    /// Replaces the rules for water that would follow from the terrain's size and from `water`.
    pub manual: Option<Hydraulics>,
}

impl Default for ErosionSettings {
    fn default() -> Self {
        Self {
            time_scale: 60.0,
            water: 1.0,
            wind: 1.0,
            repose: 40.0,
            sea_level: Some(0.0),
            manual: None,
        }
    }
}

/// What one step does to water and sediment. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hydraulics {
    /// The depth that falls at a precipitation of 1.
    pub rain: f32,
    /// The share of the water that evaporates.
    pub evaporation: f32,
    /// The flow that a pipe gains for each metre of drop: g·dt² / spacing. At most 0.25.
    pub pull: f32,
    /// The share of its flow that a pipe keeps.
    pub momentum: f32,
    /// The sediment that water can hold, for each metre of depth, at one cell a step down a wall.
    pub capacity: f32,
    /// The share of the gap between that and its load that water closes.
    pub exchange: f32,
    /// The least sine of the slope that counts for capacity.
    pub min_tilt: f32,
    /// The least depth that a flow is divided by to find its speed.
    pub min_depth: f32,
    /// The depth beyond which more water holds no more sediment.
    pub full_depth: f32,
    /// The share of capacity lost for each metre of depth, which lets lakes silt up.
    pub shelter: f32,
}

impl Hydraulics {
    /// Lengths scale with the spacing, so that a landscape wears alike at any size.
    pub(super) fn new(settings: &ErosionSettings, spacing: f32) -> Self {
        let rules = settings.manual.unwrap_or(Self {
            rain: 2e-5 * spacing,
            evaporation: 0.004,
            pull: 0.1,
            momentum: 0.8,
            capacity: 35.0 * within(settings.water, 0.0, 10.0),
            exchange: 0.006,
            min_tilt: 0.02,
            min_depth: 1e-6 * spacing,
            full_depth: 0.05 * spacing,
            shelter: 5.0 / spacing,
        });
        Self {
            rain: within(rules.rain, 0.0, spacing),
            evaporation: within(rules.evaporation, 0.0, 1.0),
            pull: within(rules.pull, 0.0, 0.25),
            momentum: within(rules.momentum, 0.0, 1.0),
            capacity: within(rules.capacity, 0.0, 1e3),
            exchange: within(rules.exchange, 0.0, 1.0),
            min_tilt: within(rules.min_tilt, 0.0, 1.0),
            min_depth: within(rules.min_depth, 1e-12, 1e6),
            full_depth: within(rules.full_depth, 0.0, 1e6),
            shelter: within(rules.shelter, 0.0, 1e9),
        }
    }
}

/// The weather over a terrain, in the terrain's axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather<'a> {
    /// Rain from 0 to 1 on a square grid that spans the terrain from edge to edge: x varies fastest,
    /// then z. One value is the same rain everywhere, and none is no rain. Values after the largest
    /// whole square are ignored.
    pub precipitation: &'a [f32],
    /// The wind along x and z, in m/s.
    pub wind: [f32; 2],
}
