//! A basin of liquid under the wind, solved in three dimensions by MLS-MPM.

mod basin;
mod grid;
mod order;
mod pairs;
mod slab;
mod surface;
mod tank;
mod transfer;
mod wind;

use std::hash::{Hash, Hasher};

pub use grid::Walls;
pub use surface::Surface;
pub use tank::{Parcel, Tank, TankError, TankSettings};

use crate::Width;
use crate::range::within;
use basin::Basin;
use wind::Wind;

/// What a [`Liquid`] is made from. A value out of its range counts as the nearest one in it, and
/// NaN as zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiquidSettings {
    /// From 1 to [`Liquid::MOST_PARTICLES`].
    pub particles: usize,
    /// The box that the liquid fills at rest, each side from 1 mm to 1,000 km. The walls go on
    /// upward, to a lid at a little over twice the depth.
    pub size: [f32; 3],
    /// In m/s², up to 10,000 along each axis. Wind raises waves only if it has a downward part.
    pub gravity: [f32; 3],
    /// Kinematic, in m²/s. It adds to the grid's own damping, up to the most that a substep can
    /// take: about 1 in the default basin.
    pub viscosity: f32,
}

impl Default for LiquidSettings {
    fn default() -> Self {
        Self {
            particles: 50_000,
            size: [8.0, 1.0, 8.0],
            gravity: [0.0, -9.81, 0.0],
            viscosity: 0.0,
        }
    }
}

impl LiquidSettings {
    fn within_limits(&self) -> Self {
        Self {
            particles: self.particles.clamp(1, Liquid::MOST_PARTICLES),
            size: self.size.map(|side| within(side, 1e-3, 1e6)),
            gravity: self.gravity.map(|pull| within(pull, -1e4, 1e4)),
            viscosity: within(self.viscosity, 0.0, f32::MAX),
        }
    }
}

/// A basin of liquid that starts at rest. It picks its own grid, stiffness and substep.
///
/// The substep is fixed, so the liquid behaves alike at every tick rate. A basin so fine that it
/// needs more than 1,920 substeps a second (50,000 particles in a box of 10 cm) takes that
/// many, and moves in slow motion.
///
/// ```
/// use holoscript_sim::{Width, liquid::{Liquid, LiquidSettings}};
///
/// let pond = LiquidSettings { particles: 4_000, size: [3.0, 1.0, 2.0], ..Default::default() };
/// let mut pond = Liquid::new(&pond, Width::best());
/// pond.step(2.0, [8.0, 0.0, 0.0]);
/// assert!(pond.wave_height() > 0.05);
/// ```
#[derive(Clone, Debug)]
pub struct Liquid {
    tank: Tank,
    wind: Wind,
    size: [f32; 3],
    /// Substeps in a second.
    rate: f32,
    /// Substeps taken.
    substeps: u64,
    /// Substeps owed, from -0.5 to 0.5.
    owed: f64,
    /// Cells filled at the start.
    first_volume: f64,
}

impl Liquid {
    /// The most particles in a liquid.
    pub const MOST_PARTICLES: usize = 10_000_000;

    /// The longest step, in seconds.
    const LONGEST_STEP: f32 = 60.0;

    /// Fills a basin.
    pub fn new(settings: &LiquidSettings, width: Width) -> Self {
        let settings = settings.within_limits();
        let basin = Basin::new(&settings);
        let tank = Tank::filled(&basin.tank, basin.parcels(), width);
        Self {
            wind: Wind::new(&basin.tank, settings.size),
            size: settings.size,
            rate: basin.rate,
            substeps: 0,
            owed: 0.0,
            first_volume: surface::volume(&tank.grid),
            tank,
        }
    }

    /// Moves on by `dt` seconds, a minute at most, under the level part of `wind` (m/s).
    pub fn step(&mut self, dt: f32, wind: [f32; 3]) {
        self.owed += f64::from(within(dt, 0.0, Self::LONGEST_STEP) * self.rate);
        let wind = wind.map(|speed| within(speed, -1e6, 1e6));
        let due = (self.owed + 0.5).floor();
        self.owed -= due;
        let substeps = self.substeps..self.substeps + due as u64;
        self.substeps = substeps.end;
        if !substeps.is_empty() {
            self.tank.in_pool(|tank| substeps.for_each(|n| tank.substep(self.wind.push(wind, n))));
        }
    }

    /// The number of substeps taken so far.
    pub fn substeps(&self) -> u64 {
        self.substeps
    }

    /// The number of particles.
    #[expect(clippy::len_without_is_empty, reason = "there is always a particle")]
    pub fn len(&self) -> usize {
        self.tank.positions().len()
    }

    /// Where each particle is, in metres from the centre of the box that the liquid fills at rest.
    /// Their order changes as they mix.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + '_ {
        self.tank.positions().map(|at| [0, 1, 2].map(|axis| at[axis] - 0.5 * self.size[axis]))
    }

    /// Each particle's velocity in m/s, in the order of [`Liquid::positions`].
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + '_ {
        self.tank.velocities()
    }

    /// The surface, smoothed over about a cell. At rest it lies at half the basin's height.
    pub fn surface(&self) -> Surface {
        Surface::measure(&self.tank.grid, self.size)
    }

    /// See [`Surface::wave_height`].
    pub fn wave_height(&self) -> f32 {
        self.surface().wave_height()
    }

    /// The room that the particles take up, over what they took up at the start.
    pub fn volume_ratio(&self) -> f32 {
        (surface::volume(&self.tank.grid) / self.first_volume) as f32
    }
}

impl Hash for Liquid {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.substeps.to_le_bytes());
        hasher.write(&self.owed.to_le_bytes());
        self.tank.hash(hasher);
    }
}
