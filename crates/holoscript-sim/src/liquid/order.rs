//! Stores particles in blocks, and sorts them by cell so that neighbours share grid nodes.

use super::grid::Shape;
use super::transfer::{Block, LANES};

/// All the particles of a tank.
#[derive(Clone, Debug, Default)]
pub(super) struct Blocks {
    pub(super) blocks: Vec<Block>,
    len: usize,
    /// Room for sorting, kept between sorts.
    spare: Vec<Block>,
    starts: Vec<u32>,
}

impl Blocks {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Adds a particle, in the kernel's units.
    pub(super) fn push(&mut self, position: [f32; 3], stretch: f32, mass: f32) {
        let lane = self.len % LANES;
        if lane == 0 {
            self.blocks.push(Block::default());
        }
        let block = &mut self.blocks[self.len / LANES];
        for (row, along) in block.position.iter_mut().zip(position) {
            row[lane] = along;
        }
        block.stretch[lane] = stretch;
        block.mass[lane] = mass;
        self.len += 1;
    }

    /// Where particle `index` is, in cells.
    pub(super) fn position(&self, index: usize) -> [f32; 3] {
        self.blocks[index / LANES].position.map(|row| row[index % LANES])
    }

    /// A stable counting sort by the lowest node of each stencil.
    pub(super) fn sort(&mut self, shape: Shape) {
        self.starts.clear();
        self.starts.resize(shape.nodes(), 0);
        for index in 0..self.len {
            let corner = shape.corner(self.position(index));
            self.starts[corner] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += std::mem::replace(start, total);
        }
        self.spare.resize(self.blocks.len(), Block::default());
        for index in 0..self.len {
            let corner = shape.corner(self.position(index));
            let place = self.starts[corner] as usize;
            self.starts[corner] += 1;
            let (from, to) = (&self.blocks[index / LANES], &mut self.spare[place / LANES]);
            copy_lane(from, index % LANES, to, place % LANES);
        }
        std::mem::swap(&mut self.blocks, &mut self.spare);
        self.pad();
    }

    /// Fills the spare lanes with massless shadows of the last particle.
    fn pad(&mut self) {
        let used = self.len % LANES;
        if let Some(last) = self.blocks.last_mut().filter(|_| used > 0) {
            let model = *last;
            for lane in used..LANES {
                copy_lane(&model, used - 1, last, lane);
                last.mass[lane] = 0.0;
            }
        }
    }
}

fn copy_lane(from: &Block, from_lane: usize, to: &mut Block, to_lane: usize) {
    for axis in 0..3 {
        to.position[axis][to_lane] = from.position[axis][from_lane];
    }
    to.stretch[to_lane] = from.stretch[from_lane];
    to.mass[to_lane] = from.mass[from_lane];
}
