//! A borrowed grid of heights, and the surface through them.

use crate::noise::lerp;

/// Heights on a regular grid in the XZ plane, centred on the origin.
#[derive(Clone, Copy, Debug)]
pub struct HeightField<'a> {
    heights: &'a [f32],
    counts: [usize; 2],
    size: [f32; 2],
}

impl<'a> HeightField<'a> {
    /// `heights` holds whole rows of `columns` samples: x varies fastest, then z. The outermost
    /// samples are `size` metres apart in x and z. `None` unless the grid is at least 2 × 2 and the
    /// size is positive.
    pub fn new(heights: &'a [f32], columns: usize, size: [f32; 2]) -> Option<Self> {
        let rows = heights.len().checked_div(columns)?;
        let whole = columns >= 2 && rows >= 2 && rows * columns == heights.len();
        let sized = size.iter().all(|side| side.is_normal() && *side > 0.0);
        (whole && sized).then_some(Self { heights, counts: [columns, rows], size })
    }

    /// The height of the surface, bilinear between samples. `None` beyond the edges.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        self.surface_at(x, z).map(|(height, _)| height)
    }

    /// The height, and its rise for each metre along x and z. `None` beyond the edges.
    pub fn surface_at(&self, x: f32, z: f32) -> Option<(f32, [f32; 2])> {
        if !(x.abs() <= 0.5 * self.size[0] && z.abs() <= 0.5 * self.size[1]) {
            return None;
        }
        let ((column, u), (row, v)) = (self.cell(0, x), self.cell(1, z));
        let near = &self.heights[row * self.counts[0] + column..];
        let far = &near[self.counts[0]..];
        let (front, back) = (lerp(near[0], near[1], u), lerp(far[0], far[1], u));
        let rise = [lerp(near[1] - near[0], far[1] - far[0], v), back - front];
        let slope =
            [0, 1].map(|axis| rise[axis] * (self.counts[axis] - 1) as f32 / self.size[axis]);
        Some((lerp(front, back, v), slope))
    }

    /// Whether the surface may come within `radius` of `point`, or lie above it.
    pub(crate) fn reaches(&self, [x, y, z]: [f32; 3], radius: f32) -> bool {
        if x.abs() - radius > 0.5 * self.size[0] || z.abs() - radius > 0.5 * self.size[1] {
            return false;
        }
        let span =
            |axis, at: f32| self.cell(axis, at - radius).0..self.cell(axis, at + radius).0 + 2;
        span(1, z).any(|row| {
            self.heights[row * self.counts[0]..][span(0, x)].iter().any(|&top| top >= y - radius)
        })
    }

    /// The nearest cell along an axis, and how far across it `at` lies.
    fn cell(&self, axis: usize, at: f32) -> (usize, f32) {
        let place = (at / self.size[axis] + 0.5) * (self.counts[axis] - 1) as f32;
        let cell = (place as usize).min(self.counts[axis] - 2);
        (cell, place - cell as f32)
    }
}
