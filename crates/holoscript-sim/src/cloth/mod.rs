//! Cloth: XPBD on a rectangular grid, in wind, among obstacles.
//!
//! The solver works in the frame of the cloth's node, where the pins stand still.

mod flight;
mod grid;
mod links;
mod measure;
mod obstacle;
mod pace;
mod pose;
mod rest;
mod settings;
mod step;
mod sweep;
mod tears;
mod vector;

use std::hash::{Hash, Hasher};

use fearless_simd::dispatch;

pub use self::obstacle::{Obstacle, Shape};
pub use self::pose::Pose;
pub use self::settings::{ClothSettings, Manual, Pins, Surroundings};
use self::{
    flight::Fabric,
    grid::Grid,
    links::Links,
    pace::Pace,
    pose::Frame,
    rest::Rest,
    tears::Tears,
    vector::{Pack, Vec3},
};
use crate::Width;
use crate::digest::hash_floats;
use crate::noise::{Noise, lerp};

/// A rectangle of fabric.
///
/// ```
/// use holoscript_sim::{Width, cloth::{Cloth, ClothSettings, Surroundings}};
///
/// let mut flag = Cloth::new(&ClothSettings::default(), Width::best());
/// for _ in 0..3 {
///     flag.step(1.0, &Surroundings { wind: [0.0, 0.0, 6.0], ..Default::default() });
/// }
/// assert!(flag.centre()[2] > 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct Cloth {
    settings: ClothSettings,
    width: Width,
    grid: Grid,
    fabric: Fabric,
    pace: Pace,
    compliance: [f32; 3],
    noise: Noise,
    links: Links,
    tears: Tears,
    rest: Rest,
    now: Vec<Pack>,
    /// One substep ago, which stands for the velocity.
    before: Vec<Pack>,
    /// Room for the vertices' normals.
    spare: Vec<Pack>,
    /// The length of the last substep; zero until the first step.
    substep: f32,
    substeps: u64,
    /// The length of air that has flowed past, in reaches.
    passed: f64,
    node: Frame,
    /// What the positions are relative to: the node, or for a loose cloth a place near it.
    frame: Frame,
}

impl Cloth {
    /// A cloth at rest, spread out in the XY plane.
    pub fn new(settings: &ClothSettings, width: Width) -> Self {
        let settings = settings.in_range();
        let grid = Grid::new(&settings);
        let fabric = Fabric::new(&grid);
        let noise = Noise::new(settings.seed);
        let tears = Tears::default();
        // A perfectly flat sheet could stand on its edge for ever.
        let ripple = if settings.manual.is_some() {
            0.0
        } else {
            0.004 * settings.size[0].min(settings.size[1])
        };
        let mut now = vec![Pack::default(); grid.packs()];
        for vertex in grid.vertices() {
            let (pack, lane) = grid.slot(vertex);
            let [u, v] =
                [0, 1].map(|axis| vertex[axis] as f64 / (settings.vertices[axis] - 1) as f64);
            let depth = ripple * noise.wander(3.7 * u + 2.3 * v) * fabric.free[pack].0[lane];
            now[pack].set(lane, grid.flat(vertex) + Vec3([0.0, 0.0, depth]));
        }
        let frame = Frame::new(Pose::default());
        Self {
            width,
            pace: Pace::new(&settings, &grid, &fabric),
            compliance: compliance(&settings, &grid),
            links: Links::new(&grid, &tears),
            before: now.clone(),
            spare: now.clone(),
            substep: 0.0,
            substeps: 0,
            passed: 0.0,
            rest: Rest::default(),
            node: frame,
            frame,
            settings,
            grid,
            fabric,
            noise,
            tears,
            now,
        }
    }

    /// Vertices across and up.
    pub fn vertices(&self) -> [usize; 2] {
        self.settings.vertices
    }

    /// Every vertex, row by row from the bottom left: metres from the node's origin, in the world's
    /// axes.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.grid.vertices().map(|vertex| {
            let (pack, lane) = self.grid.slot(vertex);
            self.beside_node(self.now[pack].get(lane))
        })
    }

    /// The mean of [`positions`](Self::positions).
    pub fn centre(&self) -> [f32; 3] {
        self.beside_node(
            dispatch!(self.width.level(), simd => measure::centre(simd, &self.grid, &self.now)),
        )
    }

    /// How far the most stretched thread is now: 0.02 is 2%.
    pub fn max_stretch(&self) -> f32 {
        if self.tears.count() == 0 {
            self.strain().into_iter().fold(0.0, f32::max)
        } else {
            self.tears.strains(&self.grid, &self.now).map(|thread| thread.2).fold(0.0, f32::max)
        }
    }

    /// The number of threads between two vertices that have broken.
    pub fn broken_threads(&self) -> usize {
        self.tears.count()
    }

    /// Whether the square whose bottom left vertex this is has all four sides, and should be drawn.
    pub fn has_square(&self, column: usize, row: usize) -> bool {
        column < self.grid.columns - 1
            && row < self.grid.rows - 1
            && self.tears.is_whole([[column, row], [column + 1, row + 1]])
    }

    /// The number of distance constraints that each substep solves.
    pub fn constraints(&self) -> usize {
        self.links.count()
    }

    /// The number of substeps taken so far.
    pub fn substeps(&self) -> u64 {
        self.substeps
    }

    fn strain(&self) -> [f32; 2] {
        dispatch!(self.width.level(), simd => measure::strain(simd, &self.grid, &self.now))
    }

    fn beside_node(&self, point: Vec3) -> [f32; 3] {
        (self.node.way_to(&self.frame) + self.frame.rotation.apply(point)).0
    }
}

impl Hash for Cloth {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for packs in [&self.now, &self.before] {
            hash_floats(bytemuck::cast_slice(packs), hasher);
        }
        hash_floats(&self.frame.rotation.0, hasher);
        for number in self.frame.origin.into_iter().chain([
            self.passed,
            self.substep.into(),
            self.rest.undisturbed.into(),
        ]) {
            hasher.write(&(number + 0.0).to_le_bytes());
        }
        self.tears.hash(hasher);
    }
}

/// Of stretch, shear and bending links. Each is the square of the time that a wave of its kind takes
/// to cross one link, so the fabric feels the same at any resolution.
fn compliance(settings: &ClothSettings, grid: &Grid) -> [f32; 3] {
    let link = |silk: f32, canvas: f32| {
        let speed = libm::expf(lerp(libm::logf(silk), libm::logf(canvas), settings.stiffness));
        grid.spacing[0] * grid.spacing[1] / (speed * speed)
    };
    settings
        .manual
        .map_or_else(|| [0.0, link(2.5, 13.0), link(0.8, 9.0)], |manual| manual.compliance)
}
