//! Ground made from seeded noise: a square grid of heights, centred on the origin.

use std::hash::{Hash, Hasher};

use rayon::prelude::*;

use crate::HeightField;
use crate::digest::hash_floats;
use crate::noise::{Noise, fade, lerp};
use crate::range::within;

/// The deepest sea floor around an island, as a share of its height.
const SEA_DEPTH: f32 = 0.14;

/// The kind of land.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Landform {
    /// Level, at y = 0.
    Flat,
    /// Rounded and gentle.
    #[default]
    Hills,
    /// Sharp ridges over wide valleys.
    Mountains,
    /// Rows of sand ridges, steeper on the side of greater x.
    Dunes,
    /// One peak at the centre. Its shore dips below y = 0 well inside the edges.
    Island,
}

/// What to make a terrain from. Values out of range are brought into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainSettings {
    /// The length of a side in metres, 1 cm to 10,000 km.
    pub size: f32,
    /// The highest point, in metres. But for an island, the lowest is at 0.
    pub height: f32,
    /// Samples along a side, 2 to 4,096. It changes the detail, not the landscape.
    pub resolution: usize,
    /// The kind of land.
    pub shape: Landform,
    /// Chooses one landscape of that kind.
    pub seed: u64,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self { size: 200.0, height: 15.0, resolution: 128, shape: Landform::Hills, seed: 0 }
    }
}

/// A square of ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    size: f32,
    resolution: usize,
    pub(crate) heights: Vec<f32>,
}

impl Terrain {
    /// Generates the landscape.
    pub fn new(settings: &TerrainSettings) -> Self {
        let relief = Relief(Noise::new(settings.seed));
        let size = side_in_range(settings.size);
        let mut terrain = Self::from_fn(size, settings.resolution, |x, z| {
            let at = [x / size, z / size];
            match settings.shape {
                Landform::Flat => 0.0,
                Landform::Hills => relief.hills(at),
                Landform::Mountains => relief.mountains(at),
                Landform::Dunes => relief.dunes(at),
                Landform::Island => relief.island(at),
            }
        });
        let (low, high) = match settings.shape {
            Landform::Flat | Landform::Island => (0.0, 1.0),
            _ => terrain
                .heights
                .iter()
                .fold((f32::MAX, f32::MIN), |(low, high), &y| (low.min(y), high.max(y))),
        };
        let height = within(settings.height, 0.0, 1e6);
        for y in &mut terrain.heights {
            *y = (*y - low) / (high - low).max(1e-9) * height;
        }
        terrain
    }

    /// Samples `height(x, z)`, in metres from the centre.
    pub fn from_fn(size: f32, resolution: usize, height: impl Fn(f32, f32) -> f32 + Sync) -> Self {
        let (size, resolution) = (side_in_range(size), resolution.clamp(2, 4096));
        let place = |index: usize| (index as f32 / (resolution - 1) as f32 - 0.5) * size;
        let mut heights = vec![0.0; resolution * resolution];
        heights.par_chunks_mut(resolution).enumerate().for_each(|(row, heights)| {
            for (column, y) in heights.iter_mut().enumerate() {
                *y = within(height(place(column), place(row)), -1e6, 1e6);
            }
        });
        Self { size, resolution, heights }
    }

    /// The length of a side, in metres.
    pub fn size(&self) -> f32 {
        self.size
    }

    /// Samples along a side.
    pub fn resolution(&self) -> usize {
        self.resolution
    }

    /// Metres between samples.
    pub fn spacing(&self) -> f32 {
        self.size / (self.resolution - 1) as f32
    }

    /// Row by row: x varies fastest, then z, each from `-size / 2` to `size / 2`.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The height at a place, bilinear between samples. `None` beyond the edges.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.field().height_at(x, z)
    }

    /// The surface, for slopes and collisions.
    pub fn field(&self) -> HeightField<'_> {
        HeightField::new(&self.heights, self.resolution, [self.size; 2])
            .expect("a terrain is a whole grid")
    }
}

impl Hash for Terrain {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hash_floats(&[self.size], hasher);
        hash_floats(&self.heights, hasher);
    }
}

fn side_in_range(size: f32) -> f32 {
    within(size.abs(), 0.01, 1e7)
}

/// Heights of about unit range over the square from -0.5 to 0.5.
struct Relief(Noise);

impl Relief {
    fn hills(&self, at: [f32; 2]) -> f32 {
        let bent = self.warp(at, 0.04);
        self.octaves(0, bent, 2.8)
            .take(6)
            .fold((0.0, 1.0), |(sum, weight), noise| (sum + weight * noise, 0.34 * weight))
            .0
    }

    fn mountains(&self, at: [f32; 2]) -> f32 {
        let bent = self.warp(at, 0.05);
        let ridges = self.ridges(bent, 2.0);
        ridges * (1.0 + 0.6 * self.0.fork(40).gradient(bent.map(|part| 1.7 * part)))
    }

    fn dunes(&self, at: [f32; 2]) -> f32 {
        let [x, z] = self.warp(at, 0.09);
        let rows = 7.0 * x + 0.5 * self.0.fork(40).gradient([5.0 * x, 9.0 * z]);
        let along = rows - libm::floorf(rows);
        let rise = (along / 0.7).min((1.0 - along) / 0.3);
        rise * rise * (2.0 - rise) * (0.8 + 0.5 * self.0.fork(41).gradient([6.0 * x, 4.0 * z]))
            + 0.5 * self.hills(at)
    }

    /// A cone with valleys carved into it, so nothing rises above the summit.
    fn island(&self, at: [f32; 2]) -> f32 {
        let out = (at[0] * at[0] + at[1] * at[1]).sqrt();
        // Stretching the noise outwards makes spurs and valleys run down to the sea.
        let bent = self.warp(at, 0.03).map(|part| 0.5 * part / (out + 0.02).sqrt());
        let bays =
            self.octaves(20, at, 3.5).zip([0.5, 0.22, 0.1]).map(|(noise, weight)| noise * weight);
        let coast = 0.37 * (1.0 + bays.sum::<f32>()).clamp(0.6, 1.15);
        // The summit is rounded over a hundredth of the map.
        let out = (out * out + 1e-4).sqrt() - 1e-2;
        let inland = 1.0 - out / coast;
        let cone = inland.max(0.0) * (0.9 + 0.1 * inland);
        let flank = (out / 0.2).min(1.0);
        let carving = 0.8 * flank * (2.0 - flank) * (1.0 - self.ridges(bent, 5.0));
        let shelf = fade(((0.25 - inland) / 0.6).clamp(0.0, 1.0));
        cone * (1.0 - carving) - SEA_DEPTH * shelf
    }

    /// A ridged multifractal in 0..1 (Musgrave 1994): detail gathers on the high ground.
    fn ridges(&self, at: [f32; 2], frequency: f32) -> f32 {
        let (mut sum, mut weight, mut roughness) = (0.0, 0.58, 1.0);
        for noise in self.octaves(0, at, frequency).take(7) {
            let crest = (1.0 - 1.3 * (noise * noise + 4e-4).sqrt()).max(0.0);
            let crest = crest * crest * roughness;
            sum += weight * crest;
            (weight, roughness) = (0.42 * weight, lerp(0.15, 1.0, (1.6 * crest).min(1.0)));
        }
        sum
    }

    /// Ever finer noise, each turned a little so that their lattices do not line up.
    fn octaves(&self, purpose: u64, at: [f32; 2], frequency: f32) -> impl Iterator<Item = f32> {
        let finer =
            |&[x, z]: &[f32; 2]| Some([1.62 * x - 1.21 * z + 0.37, 1.21 * x + 1.62 * z + 0.71]);
        let first = [0, 1].map(|axis| frequency * at[axis] + self.0.unit(axis as u64));
        (purpose..)
            .zip(std::iter::successors(Some(first), finer))
            .map(|(purpose, at)| self.0.fork(purpose).gradient(at))
    }

    fn warp(&self, at: [f32; 2], reach: f32) -> [f32; 2] {
        [0, 1].map(|axis| {
            let octaves = self.octaves(30 + 2 * axis as u64, at, 4.0).zip([1.0, 0.35]);
            at[axis] + reach * octaves.map(|(noise, weight)| noise * weight).sum::<f32>()
        })
    }
}
