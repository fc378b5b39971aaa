//! The shape of clouds: a block of density that repeats in every direction, for a shader to
//! ray-march. Value noise gives the banks and cellular noise their billows (Schneider and Vos 2015).

use crate::noise::{Noise, fade, lerp};
use crate::range::within;

const SIDE: usize = CloudField::SIDE;

/// Cells of value noise along x and z and along y, and their weight. The widest have one cell in y,
/// so that there are gaps to see the sky through.
const BANKS: [(usize, usize, f32); 4] = [(4, 1, 0.8), (7, 1, 0.7), (11, 3, 0.35), (21, 8, 0.15)];

/// Cells of cellular noise along each axis, and their weight.
const BILLOWS: [(usize, f32); 2] = [(8, 0.26), (16, 0.13)];

/// A seeded block of cloud density.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct CloudField {
    density: Vec<u8>,
    /// For each density, the number of upright columns in which something is denser.
    columns_above: [u16; 256],
}

/// The part of a [`CloudField`] that is cloud.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cover {
    /// There is cloud where the density, read as 0..1, is greater than this.
    pub threshold: f32,
    /// The share of the sky that this hides from straight below.
    pub coverage: f32,
}

impl CloudField {
    /// Samples along each axis.
    pub const SIDE: usize = 64;

    /// Generates the field.
    pub fn new(seed: u64) -> Self {
        let noise = Noise::new(seed);
        let mut field = vec![0.0; SIDE * SIDE * SIDE];
        for (purpose, (across, up, weight)) in (0..).zip(BANKS) {
            add_value_noise(&mut field, noise.fork(purpose), [across, up, across], weight);
        }
        for (purpose, (cells, weight)) in (10..).zip(BILLOWS) {
            add_billows(&mut field, noise.fork(purpose), cells, weight);
        }
        let (low, high) = field
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let scale = 254.0 / (high - low);
        // From 1, so that a threshold of 0 leaves no gap.
        let density: Vec<u8> =
            field.iter().map(|value| (1.5 + (value - low) * scale) as u8).collect();

        let mut columns_above = [0; 256];
        for slab in density.chunks_exact(SIDE * SIDE) {
            for x in 0..SIDE {
                let peak = slab[x..].iter().step_by(SIDE).fold(0, |peak, &value| value.max(peak));
                columns_above[..usize::from(peak)].iter_mut().for_each(|count| *count += 1);
            }
        }
        Self { density, columns_above }
    }

    /// [`SIDE`](Self::SIDE)³ bytes: x varies fastest, then y, which is up, then z.
    pub fn density(&self) -> &[u8] {
        &self.density
    }

    /// The threshold that hides `wanted` (0..1) of the sky. It changes smoothly with `wanted`, so that
    /// clouds grow and shrink without jumps, and it falls to 0 as the last gaps close.
    pub fn cover(&self, wanted: f32) -> Cover {
        let share = |level: usize| f32::from(self.columns_above[level]) / (SIDE * SIDE) as f32;
        let wanted = within(wanted, 0.0, 1.0);
        let level = (0..256).find(|&level| share(level) <= wanted).unwrap_or(255);
        let threshold = match level.checked_sub(1) {
            Some(below) => level as f32 - (wanted - share(level)) / (share(below) - share(level)),
            None => 0.0,
        };
        let threshold = threshold * ((1.0 - wanted) / 0.02).min(1.0);
        Cover { threshold: threshold / 255.0, coverage: share(threshold as usize) }
    }
}

/// Interpolates a lattice of random values that wraps round, one axis at a time.
fn add_value_noise(field: &mut [f32], noise: Noise, cells: [usize; 3], weight: f32) {
    let between = |axis: usize, at: usize| {
        let (cell, rest) = (at * cells[axis] / SIDE, at * cells[axis] % SIDE);
        (cell, (cell + 1) % cells[axis], fade(rest as f32 / SIDE as f32))
    };
    let lines: Vec<[f32; SIDE]> = (0..cells[1] * cells[2])
        .map(|line| {
            std::array::from_fn(|x| {
                let (from, to, t) = between(0, x);
                let [from, to] = [from, to].map(|cell| noise.unit((line * cells[0] + cell) as u64));
                weight * lerp(from, to, t)
            })
        })
        .collect();
    for (index, row) in field.chunks_exact_mut(SIDE).enumerate() {
        let ((y0, y1, v), (z0, z1, w)) = (between(1, index % SIDE), between(2, index / SIDE));
        let [a, b, c, d] =
            [(y0, z0), (y1, z0), (y0, z1), (y1, z1)].map(|(y, z)| &lines[z * cells[1] + y]);
        for (x, value) in row.iter_mut().enumerate() {
            *value += lerp(lerp(a[x], b[x], v), lerp(c[x], d[x], v), w);
        }
    }
}

/// One random point in each cell; density falls with the squared distance to the nearest, up to one
/// cell away (Worley 1996).
fn add_billows(field: &mut [f32], noise: Noise, cells: usize, weight: f32) {
    let cell = SIDE / cells;
    let reach = (cell * cell) as f32;
    // Rows overhang by a cell at each end, so that no run has to wrap.
    let stride = SIDE + 2 * cell;
    let mut nearest = vec![reach; stride * SIDE * SIDE];
    let mut squares = [[0.0; SIDE]; 3];
    for point in 0..cells * cells * cells {
        let home = [point % cells, point / cells % cells, point / (cells * cells)];
        let first = [0, 1, 2].map(|axis| {
            let at = noise.unit((3 * point + axis) as u64) * cell as f32;
            for (step, square) in squares[axis][..2 * cell].iter_mut().enumerate() {
                let away = (at as usize + 1 + step) as f32 - cell as f32 - at;
                *square = away * away;
            }
            home[axis] * cell + at as usize + 1
        });
        let [along, up, deep] = squares.each_ref().map(|squares| &squares[..2 * cell]);
        for (z, dz) in (first[2] + SIDE - cell..).zip(deep) {
            for (y, dy) in (first[1] + SIDE - cell..).zip(up).filter(|(_, dy)| dz + *dy < reach) {
                let run = &mut nearest[(z % SIDE * SIDE + y % SIDE) * stride + first[0]..];
                for (nearest, dx) in run.iter_mut().zip(along) {
                    *nearest = nearest.min(dx + dy + dz);
                }
            }
        }
    }
    for (row, nearest) in field.chunks_exact_mut(SIDE).zip(nearest.chunks_exact_mut(stride)) {
        for x in 0..cell {
            nearest[SIDE + x] = nearest[SIDE + x].min(nearest[x]);
            nearest[cell + x] = nearest[cell + x].min(nearest[cell + SIDE + x]);
        }
        for (value, nearest) in row.iter_mut().zip(&nearest[cell..]) {
            *value -= weight * nearest / reach;
        }
    }
}
