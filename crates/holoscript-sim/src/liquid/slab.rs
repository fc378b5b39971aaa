//! The unit of parallel work: a run of particles that lie close along x, with a grid of their own.
//!
//! Slabs follow from the particles alone, and their grids are summed in order, so the number of
//! threads has no say in the result.

use std::ops::Range;

use fearless_simd::dispatch;

use super::grid::{Node, Shape};
use super::transfer::{Block, LANES, Material, transfer};
use crate::Width;

/// With fewer particles than this, a slab spends too much of its time on its grid.
const LEAST_PARTICLES: usize = 2048;

/// The same goes for a slab that is thinner than this many cells.
const LEAST_CELLS: usize = 3;

/// What a run of particles last deposited.
#[derive(Clone, Debug, Default)]
pub(super) struct Slab {
    /// Whole planes of the grid, from `first_plane` on.
    deposit: Vec<Node>,
    first_plane: usize,
    /// The planes that the particles touch.
    planes: Range<usize>,
    /// The lines of each plane that they touch, from the lowest.
    lines: usize,
}

impl Slab {
    /// The number of blocks in each slab but the last.
    pub(super) fn blocks_each(blocks: usize, shape: Shape) -> usize {
        let most = (blocks * LANES / LEAST_PARTICLES).min(shape.cells[0] / LEAST_CELLS);
        // Even shares for the usual numbers of cores.
        let slabs = if most < 4 { most.clamp(1, 2) } else { most / 4 * 4 };
        blocks.div_ceil(slabs)
    }

    /// Makes ready for other particles.
    pub(super) fn assign(&mut self, blocks: &[Block], shape: Shape) {
        self.clear(shape);
        let along_x = blocks.iter().flat_map(|block| block.position[0]);
        let (least, most) = along_x.fold((f32::MAX, 0.0f32), |(a, b), x| (a.min(x), b.max(x)));
        self.planes = Shape::reach(least, most);
        self.lines = 0;
    }

    /// One substep of this slab's particles.
    pub(super) fn advance(
        &mut self,
        blocks: &mut [Block],
        flow: &[Node],
        shape: Shape,
        material: &Material,
        width: Width,
    ) {
        self.clear(shape);
        // No particle moves as much as a cell in a substep.
        self.first_plane = self.planes.start.saturating_sub(1);
        let plane = shape.strides()[0];
        let len = (self.planes.end + 1 - self.first_plane) * plane;
        if self.deposit.len() < len {
            self.deposit.resize(len, [0.0; 4]);
        }
        let (deposit, first_node) = (&mut self.deposit[..], self.first_plane * plane);
        let [least, most] = dispatch!(width.level(), simd => {
            transfer(simd, blocks, flow, deposit, first_node, shape, material)
        });
        self.planes = Shape::reach(least[0], most[0]);
        self.lines = Shape::reach(least[1], most[1]).end;
    }

    /// The number of planes that the particles touch.
    pub(super) fn thickness(&self) -> usize {
        self.planes.len()
    }

    /// What was deposited on plane `x`, in whole lines from the lowest.
    pub(super) fn plane(&self, x: usize, shape: Shape) -> &[Node] {
        if self.planes.contains(&x) { &self.deposit[self.touched(x, shape)] } else { &[] }
    }

    fn touched(&self, x: usize, shape: Shape) -> Range<usize> {
        let [plane, line, _] = shape.strides();
        let start = (x - self.first_plane) * plane;
        start..start + self.lines * line
    }

    fn clear(&mut self, shape: Shape) {
        if self.lines == 0 {
            return;
        }
        for x in self.planes.clone() {
            let touched = self.touched(x, shape);
            self.deposit[touched].fill([0.0; 4]);
        }
    }
}
