//! How finely a cloth divides time, and how it takes a strong wind.
//!
//! One sweep of the links leaves a thread stretched by about 2·a·L·(h/d)², where a is the
//! acceleration that the thread holds back over its length L, h the substep and d the spacing. So
//! the substep follows from the load and the stretch that is allowed.

use super::flight::{Fabric, skin_friction};
use super::grid::Grid;
use super::settings::ClothSettings;

/// The most substeps in a second, which bounds the cost of a cloth.
const MAX_RATE: f32 = 200.0 * 60.0;
const MIN_RATE: f32 = 3.0 * 60.0;

/// The stretch allowed by the formula above. Tethers and strain limiting take most of it away again.
const TETHERED_STRETCH: f32 = 0.15;
const UNTETHERED_STRETCH: f32 = 0.03;

/// The same for weight alone, which in still air gathers at the highest pin.
const HANGING_STRETCH: f32 = 0.09;

/// The share of the pressure on a flat plate that a fluttering cloth turns into tension.
const FLUTTER_LOAD: f32 = 0.1;

/// A cloth with fewer links than this from pin to edge is meant to be cheap, and is allowed more
/// stretch.
const FULL_DETAIL: f32 = 40.0;

/// Half of air's density times the drag coefficient of a flat plate, in kg/m³.
const PLATE_DRAG: f32 = 0.5 * 1.2 * 1.2;

/// In m/s. Up to this speed of flow a cloth is exactly as heavy and as limp as its settings say.
const BREEZE: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// kg/m².
    density: f32,
    drag: f32,
    reach: f32,
    spacing: f32,
}

impl Pace {
    pub(super) fn new(settings: &ClothSettings, grid: &Grid, fabric: &Fabric) -> Self {
        Self {
            density: settings.density(),
            drag: PLATE_DRAG * settings.drag,
            reach: fabric.reach,
            spacing: grid.finest_spacing(),
        }
    }

    /// The mass that the air has to move in a flow of `speed`, in kg/m². A real flag carries a layer
    /// of air along as it flutters; here that layer thickens with the wind, to the flag's own length
    /// at about 100 m/s, which keeps the flutter slow enough to resolve.
    pub(super) fn inertia(&self, speed: f32) -> f32 {
        self.density + self.drag * self.reach * (speed - BREEZE).max(0.0) / 100.0
    }

    /// Divides the compliances. Without it a gale would crumple the fabric more finely than the grid.
    pub(super) fn firming(speed: f32) -> f32 {
        let excess = (speed - BREEZE).max(0.0) / BREEZE;
        1.0 + excess * excess / 3.0
    }

    /// The acceleration across the fabric for each (m/s)² of flow, in 1/m.
    pub(super) fn grip(&self, speed: f32) -> f32 {
        self.drag / self.inertia(speed)
    }

    /// The mean tension to expect at the pins, in N/m.
    pub(super) fn tension(&self, gravity: f32, flow: f32) -> f32 {
        self.reach
            * (self.density * gravity
                + (skin_friction(flow) + FLUTTER_LOAD) * self.drag * flow * flow)
    }

    /// Substeps a second: enough to bear the load, and for the air to pass one link in each.
    fn rate(&self, gravity: f32, flow: f32, tethered: bool) -> f32 {
        let load = gravity + FLUTTER_LOAD * self.grip(flow) * flow * flow;
        let (stretch, detail) = if tethered {
            (TETHERED_STRETCH, (self.reach / self.spacing / FULL_DETAIL).min(1.0))
        } else {
            (UNTETHERED_STRETCH, 1.0)
        };
        let flying = detail * detail.sqrt() * (2.0 * load * self.reach / stretch + flow * flow);
        let hanging = 2.0 * gravity * self.reach / HANGING_STRETCH / (1.0 + flow / BREEZE);
        flying.max(hanging).sqrt() / self.spacing
    }

    /// The share of `gravity` and of `flow` that the cloth can hold at the highest rate.
    pub(super) fn bearable(&self, gravity: f32, flow: f32, tethered: bool) -> [f32; 2] {
        let share = |rate: f32| MAX_RATE / rate.max(MAX_RATE);
        let weight = share(self.rate(gravity, 0.0, tethered));
        [weight * weight, share(self.rate(0.0, flow, tethered))]
    }

    pub(super) fn substeps(&self, seconds: f32, gravity: f32, flow: f32, tethered: bool) -> u32 {
        let rate = self.rate(gravity, flow, tethered).clamp(MIN_RATE, MAX_RATE);
        (libm::ceilf(seconds * rate - 0.01) as u32).max(1)
    }
}
