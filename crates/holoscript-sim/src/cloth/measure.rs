//! Sums and extremes over the vertices of a cloth.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::grid::Grid;
use super::vector::{Pack, Points, Vec3};

/// A sphere around a cloth.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub centre: Vec3,
    pub radius: f32,
    /// The furthest that a vertex moved in the last substep.
    pub motion: f32,
}

#[inline(always)]
pub(super) fn bounds<S: Simd>(simd: S, grid: &Grid, now: &[Pack], before: &[Pack]) -> Bounds {
    let first = Points::splat(simd, now[0].get(0));
    let (mut low, mut high, mut motion) = (first, first, f32x8::splat(simd, 0.0));
    for place in 0..grid.strip {
        let used = grid.rows_at(simd, place).simd_lt(grid.rows as f32);
        for index in (place..now.len()).step_by(grid.strip) {
            let here = now[index].load(simd);
            let moved = here - before[index].load(simd);
            let here = Points::select(used, here, first);
            (low, high, motion) = (low.min(here), high.max(here), motion.max(moved.dot(moved)));
        }
    }
    let low = Vec3([low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()]);
    let high = Vec3([high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()]);
    Bounds {
        centre: (low + high) * 0.5,
        radius: 0.5 * (high - low).length(),
        motion: motion.reduce_max().sqrt(),
    }
}

#[inline(always)]
pub(super) fn centre<S: Simd>(simd: S, grid: &Grid, packs: &[Pack]) -> Vec3 {
    let mut total = [0.0_f64; 3];
    for column in packs.chunks_exact(grid.strip) {
        // Unused lanes stay at zero.
        let mut sum = Points::splat(simd, Vec3::default());
        for pack in column {
            sum = sum + pack.load(simd);
        }
        for (total, lanes) in total.iter_mut().zip([sum.x, sum.y, sum.z]) {
            *total += f64::from(lanes.reduce_sum());
        }
    }
    Vec3(total.map(|total| (total / (grid.columns * grid.rows) as f64) as f32))
}

/// The greatest strain of the threads across and up, whether they are broken or not.
#[inline(always)]
pub(super) fn strain<S: Simd>(simd: S, grid: &Grid, packs: &[Pack]) -> [f32; 2] {
    let mut longest = [f32x8::splat(simd, 0.0); 2];
    for column in 0..grid.columns {
        let next = (column + 1).min(grid.columns - 1);
        for place in 0..grid.strip {
            let here = packs[column * grid.strip + place].load(simd);
            let across = packs[next * grid.strip + place].load(simd) - here;
            let up = grid.above(simd, packs, column, place) - here;
            longest = [longest[0].max(across.dot(across)), longest[1].max(up.dot(up))];
        }
    }
    [
        longest[0].reduce_max().sqrt() / grid.spacing[0] - 1.0,
        longest[1].reduce_max().sqrt() / grid.spacing[1] - 1.0,
    ]
}
