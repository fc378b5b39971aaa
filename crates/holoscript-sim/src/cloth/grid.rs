//! How a cloth's vertices are dealt into packs of eight.
//!
//! The rows are cut into eight strips, one for each lane. A pack holds the same place in every
//! strip, so the neighbours of a whole pack are another whole pack, and only links that cross from
//! one strip to the next need a shuffle. Packs are stored column by column.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::settings::{ClothSettings, Pins};
use super::vector::{LANES, Pack, Points, Vec3};

/// A column and a row.
pub(super) type Vertex = [usize; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub columns: usize,
    pub rows: usize,
    /// Rows in a strip. At least two, so that no link skips a strip.
    pub strip: usize,
    /// Metres between columns and between rows.
    pub spacing: [f32; 2],
    corner: [f32; 2],
    pins: Pins,
}

impl Grid {
    pub(super) fn new(settings: &ClothSettings) -> Self {
        let &ClothSettings { size, vertices, pivot, pins, .. } = settings;
        Self {
            columns: vertices[0],
            rows: vertices[1],
            strip: vertices[1].div_ceil(LANES).max(2),
            spacing: [0, 1].map(|axis| size[axis] / (vertices[axis] - 1) as f32),
            corner: [0, 1].map(|axis| -pivot[axis] * size[axis]),
            pins,
        }
    }

    pub(super) fn packs(&self) -> usize {
        self.columns * self.strip
    }

    /// The pack and the lane of a vertex.
    pub(super) fn slot(&self, [column, row]: Vertex) -> (usize, usize) {
        (column * self.strip + row % self.strip, row / self.strip)
    }

    /// The row in each lane of the packs at one place in their strips.
    #[inline(always)]
    pub(super) fn rows_at<S: Simd>(&self, simd: S, place: usize) -> f32x8<S> {
        let lanes = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        lanes * f32::from(self.strip as u16) + f32::from(place as u16)
    }

    /// The vertices one row above those of a pack; in the top row, those of the pack itself.
    #[inline(always)]
    pub(super) fn above<S: Simd>(
        &self,
        simd: S,
        packs: &[Pack],
        column: usize,
        place: usize,
    ) -> Points<S> {
        let first = column * self.strip;
        let above = if place + 1 < self.strip {
            packs[first + place + 1].load(simd)
        } else {
            packs[first].load(simd).next_lane()
        };
        let below_top = self.rows_at(simd, place).simd_lt(f32::from(self.rows as u16 - 1));
        Points::select(below_top, above, packs[first + place].load(simd))
    }

    /// Row by row, from the bottom left.
    pub(super) fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + use<> {
        let columns = self.columns;
        (0..columns * self.rows).map(move |index| [index % columns, index / columns])
    }

    /// Where a vertex is in the flat cloth.
    pub(super) fn flat(&self, vertex: Vertex) -> Vec3 {
        let [x, y] =
            [0, 1].map(|axis| self.corner[axis] + vertex[axis] as f32 * self.spacing[axis]);
        Vec3([x, y, 0.0])
    }

    pub(super) fn finest_spacing(&self) -> f32 {
        self.spacing[0].min(self.spacing[1])
    }

    pub(super) fn is_pinned(&self, vertex: Vertex) -> bool {
        let on_edge =
            [0, self.columns - 1].contains(&vertex[0]) || [0, self.rows - 1].contains(&vertex[1]);
        on_edge && self.pins.near(vertex, [self.columns, self.rows]).any(|pin| pin == vertex)
    }

    /// The nearest pin in the flat cloth, and its distance.
    pub(super) fn nearest_pin(&self, vertex: Vertex) -> Option<(Vec3, f32)> {
        let pins = self.pins.near(vertex, [self.columns, self.rows]).map(|pin| self.flat(pin));
        pins.map(|pin| (pin, (pin - self.flat(vertex)).length())).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
