//! Spreads a coarse grid of precipitation over the cells of a terrain.

use super::pipes::RainRow;
use super::sheet::{LANES, line_length};
use crate::noise::lerp;
use crate::range::within;

/// The rows of the coarse grid, each stretched to the terrain's width and followed by its
/// difference from the next.
#[derive(Clone, Debug)]
pub(super) struct Rain {
    lines: Vec<f32>,
    side: usize,
    resolution: usize,
    /// The mean precipitation, 0..1.
    pub mean: f32,
}

impl Rain {
    /// `depth` is what falls in a step at a precipitation of 1.
    pub(super) fn new(precipitation: &[f32], depth: f32, resolution: usize) -> Self {
        let precipitation = if precipitation.is_empty() { &[0.0] } else { precipitation };
        let (side, length) = (precipitation.len().isqrt(), line_length(resolution));
        let grid: Vec<f32> =
            precipitation[..side * side].iter().map(|&rain| within(rain, 0.0, 1.0)).collect();
        let mean = grid.iter().sum::<f32>() / grid.len() as f32;
        let mut rain = Self { lines: vec![0.0; 2 * side * length], side, resolution, mean };
        if mean > 0.0 {
            for column in 0..resolution {
                let ([from, to], blend) = rain.between(column);
                let at = |row: usize| {
                    depth * lerp(grid[row * side + from], grid[row * side + to], blend)
                };
                for (row, lines) in rain.lines.chunks_exact_mut(2 * length).enumerate() {
                    lines[LANES + column] = at(row);
                    lines[length + LANES + column] = at((row + 1).min(side - 1)) - at(row);
                }
            }
        }
        rain
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> RainRow<'_> {
        let ([from, _], blend) = self.between(row);
        let length = line_length(self.resolution);
        RainRow {
            lines: [&self.lines[2 * from * length..], &self.lines[(2 * from + 1) * length..]],
            blend,
        }
    }

    /// The coarse samples on either side of a fine one, and how far it is towards the second.
    #[inline(always)]
    fn between(&self, fine: usize) -> ([usize; 2], f32) {
        let at = (fine * (self.side - 1)) as f32 / (self.resolution - 1) as f32;
        let from = (at as usize).min(self.side - 1);
        ([from, (from + 1).min(self.side - 1)], at - from as f32)
    }
}
