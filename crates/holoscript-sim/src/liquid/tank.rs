//! The solver itself: given particles on a given grid, a substep at a time.

use std::hash::{Hash, Hasher};

use rayon::prelude::*;

use super::grid::{Forces, Grid, Shape, Walls};
use super::order::Blocks;
use super::slab::Slab;
use super::transfer::{Material, STRETCH};
use crate::Width;
use crate::digest::hash_floats;

/// The most cells that sound may cross in a substep. A lone particle is stable up to 1/√3.
pub(super) const COURANT: f32 = 0.5;

/// The most cells in a tank.
const MOST_CELLS: usize = 1 << 26;

/// The most viscosity that an explicit step can take, in the units of [`Material`].
const MOST_VISCOSITY: f32 = 0.5;

/// Particles are sorted again once the slabs have thickened by this many planes each.
const THICKENING: usize = 3;

/// Everything about a [`Tank`] but its particles.
#[derive(Clone, Copy, Debug)]
pub struct TankSettings {
    /// Cells between the walls, and between the floor and the lid.
    pub cells: [usize; 3],
    /// The sides of a cell, in metres.
    pub cell: [f32; 3],
    /// Seconds.
    pub substep: f32,
    /// m/s².
    pub gravity: [f32; 3],
    /// m/s. Pressure over density is its square, times the part of its volume that a particle has lost.
    pub sound_speed: f32,
    /// Kinematic, in m²/s. More than a substep can take counts as the most that it can.
    pub viscosity: f32,
    /// How fast the drift in a particle's volume is removed: by a factor of e for each `1 / mending`
    /// of strain. Zero lets it build up.
    pub mending: f32,
    /// How the floor and the sides act.
    pub walls: Walls,
}

/// A particle of liquid, at rest.
#[derive(Clone, Copy, Debug)]
pub struct Parcel {
    /// Metres from the tank's lowest corner.
    pub position: [f32; 3],
    /// The m³ that it fills under no pressure.
    pub volume: f32,
    /// The volume that it has now, over `volume`.
    pub stretch: f32,
}

/// Why a [`Tank`] could not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TankError {
    /// The grid has no cells, or too many.
    #[error("a tank needs from 1 to {MOST_CELLS} cells")]
    Cells,
    /// A setting is not finite, or is out of its range.
    #[error("a setting of the tank is out of its range")]
    Setting,
    /// Sound would cross more than half a cell in a substep.
    #[error("sound would cross more than half a cell in a substep")]
    Unstable,
    /// There are no particles, or one of them is outside the tank or has no sensible volume.
    #[error("a tank needs particles, each inside it and with a volume")]
    Parcels,
}

impl TankSettings {
    /// The [`mending`](Self::mending) that holds the volume through a storm.
    pub const USUAL_MENDING: f32 = 2.0;

    fn check(&self) -> Result<(), TankError> {
        let cells = self.cells.iter().fold(1usize, |all, &side| all.saturating_mul(side));
        let positive = |value: &f32| (1e-9..1e9).contains(value);
        let sensible = self.cell.iter().chain([&self.substep, &self.sound_speed]).all(positive)
            && self.gravity.iter().all(|pull| pull.abs() < 1e9)
            && self.viscosity >= 0.0
            && (0.0..1e9).contains(&self.mending);
        if !(1..=MOST_CELLS).contains(&cells) {
            Err(TankError::Cells)
        } else if !sensible {
            Err(TankError::Setting)
        } else if self.cell.iter().any(|side| self.sound_speed * self.substep > COURANT * side) {
            Err(TankError::Unstable)
        } else {
            Ok(())
        }
    }

    fn holds(&self, parcel: &Parcel) -> bool {
        let size = [0, 1, 2].map(|axis| self.cells[axis] as f32 * self.cell[axis]);
        parcel.position.iter().zip(size).all(|(along, side)| (0.0..=side).contains(along))
            && parcel.volume > 0.0
            && parcel.volume <= size.iter().product()
            && (STRETCH[0]..=STRETCH[1]).contains(&parcel.stretch)
    }

    /// An acceleration in m/s², as cells a substep squared.
    pub(super) fn acceleration(&self, metric: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|axis| metric[axis] * self.substep * self.substep / self.cell[axis])
    }

    fn material(&self) -> Material {
        let reach = self.sound_speed * self.substep;
        let finest = self.cell.into_iter().fold(f32::MAX, f32::min);
        let spreading = (4.0 * self.viscosity * self.substep).min(MOST_VISCOSITY * finest * finest);
        Material {
            stiffness: self.cell.map(|side| 4.0 * (reach / side) * (reach / side)),
            viscosity: self.cell.map(|side| spreading / (side * side)),
            mending: self.mending,
        }
    }
}

/// A closed box of liquid with every choice left to the caller. [`Liquid`](super::Liquid) runs on one.
#[derive(Clone, Debug)]
pub struct Tank {
    pub(super) settings: TankSettings,
    pub(super) grid: Grid,
    particles: Blocks,
    slabs: Vec<Slab>,
    blocks_in_slab: usize,
    /// The slabs' summed thickness when the particles were last sorted.
    sorted_thickness: usize,
    width: Width,
}

impl Tank {
    /// A tank with these particles in it.
    pub fn new(
        settings: &TankSettings,
        parcels: &[Parcel],
        width: Width,
    ) -> Result<Self, TankError> {
        settings.check()?;
        if parcels.is_empty() || !parcels.iter().all(|parcel| settings.holds(parcel)) {
            return Err(TankError::Parcels);
        }
        Ok(Self::filled(settings, parcels.iter().copied(), width))
    }

    /// As [`Tank::new`], for what is known to be sound.
    pub(super) fn filled(
        settings: &TankSettings,
        parcels: impl Iterator<Item = Parcel>,
        width: Width,
    ) -> Self {
        let shape = Shape { cells: settings.cells };
        let cell_volume: f32 = settings.cell.iter().product();
        let mut particles = Blocks::default();
        for Parcel { position, volume, stretch } in parcels {
            let place = |axis: usize| {
                1.0 + (position[axis] / settings.cell[axis]).min(shape.cells[axis] as f32)
            };
            particles.push([0, 1, 2].map(place), stretch, volume / cell_volume);
        }
        let blocks_in_slab = Slab::blocks_each(particles.blocks.len(), shape);
        let mut tank = Self {
            settings: *settings,
            grid: Grid::new(shape, settings.walls),
            slabs: vec![Slab::default(); particles.blocks.len().div_ceil(blocks_in_slab)],
            particles,
            blocks_in_slab,
            sorted_thickness: 0,
            width,
        };
        tank.sort();
        // A substep without forces moves nothing, and leaves the density on the grid.
        tank.transfer(&Material::default(), Forces::default());
        tank
    }

    /// Runs some substeps.
    pub fn advance(&mut self, substeps: usize) {
        self.in_pool(|tank| (0..substeps).for_each(|_| tank.substep(&[])));
    }

    /// Where each particle is, in metres from the lowest corner. Their order changes as they mix.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + '_ {
        (0..self.particles.len()).map(|index| {
            let position = self.particles.position(index);
            [0, 1, 2].map(|axis| (position[axis] - 1.0) * self.settings.cell[axis])
        })
    }

    /// Each particle's velocity in m/s, in the order of [`Tank::positions`].
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + '_ {
        (0..self.particles.len()).map(|index| {
            let velocity = self.grid.velocity(self.particles.position(index));
            [0, 1, 2].map(|axis| velocity[axis] * self.settings.cell[axis] / self.settings.substep)
        })
    }

    /// Runs `work` on a thread of the pool if it will use the pool, which saves waking the pool
    /// from outside twice in every substep.
    pub(super) fn in_pool(&mut self, work: impl FnOnce(&mut Self) + Send) {
        if self.slabs.len() == 1 { work(self) } else { rayon::scope(|_| work(self)) }
    }

    /// One substep, under the wind that [`Forces`] describes.
    pub(super) fn substep(&mut self, wind: &[[f32; 3]]) {
        if self.thickness() > self.sorted_thickness + THICKENING * self.slabs.len() {
            self.sort();
        }
        let gravity = self.settings.acceleration(self.settings.gravity);
        self.transfer(&self.settings.material(), Forces { gravity, wind });
    }

    fn transfer(&mut self, material: &Material, forces: Forces) {
        let (grid, width, blocks) = (&self.grid, self.width, &mut self.particles.blocks);
        let advance = |(slab, blocks): (&mut Slab, _)| {
            slab.advance(blocks, &grid.nodes, grid.shape, material, width);
        };
        match &mut self.slabs[..] {
            [only] => advance((only, &mut blocks[..])),
            slabs => {
                let work = slabs.par_iter_mut().zip(blocks.par_chunks_mut(self.blocks_in_slab));
                work.with_max_len(1).for_each(advance);
            }
        }
        self.grid.update(&self.slabs, forces);
    }

    fn thickness(&self) -> usize {
        self.slabs.iter().map(Slab::thickness).sum()
    }

    fn sort(&mut self) {
        self.particles.sort(self.grid.shape);
        let runs = self.particles.blocks.chunks(self.blocks_in_slab);
        for (slab, blocks) in self.slabs.iter_mut().zip(runs) {
            slab.assign(blocks, self.grid.shape);
        }
        self.sorted_thickness = self.thickness();
    }
}

impl Hash for Tank {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hash_floats(bytemuck::cast_slice(&self.particles.blocks), hasher);
        for x in 0..self.grid.shape.sides()[0] {
            hash_floats(self.grid.wet_plane(x).as_flattened(), hasher);
        }
    }
}
