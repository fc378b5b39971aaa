//! The threads of a cloth that have broken.

use super::grid::{Grid, Vertex};
use super::vector::Pack;

#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Tears {
    /// For each vertex, whether the threads to its right and above it are broken. Empty until one is.
    broken: Vec<[bool; 2]>,
    columns: usize,
    count: usize,
}

impl Tears {
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Whether every thread in the rectangle with these opposite corners holds.
    pub(super) fn is_whole(&self, [a, b]: [Vertex; 2]) -> bool {
        if self.count == 0 {
            return true;
        }
        let (right, top) = (a[0].max(b[0]), a[1].max(b[1]));
        (a[1].min(b[1])..=top).all(|row| {
            (a[0].min(b[0])..=right).all(|column| {
                let [across, up] = self.broken[row * self.columns + column];
                !(across && column < right || up && row < top)
            })
        })
    }

    /// Breaks the threads that are stretched by more than `strain`. Returns whether any broke.
    pub(super) fn tear(&mut self, grid: &Grid, packs: &[Pack], strain: [f32; 2]) -> bool {
        let failing: Vec<_> = self
            .strains(grid, packs)
            .filter(|&(_, axis, stretched)| stretched > strain[axis])
            .collect();
        for &([column, row], axis, _) in &failing {
            self.columns = grid.columns;
            self.broken.resize(grid.columns * grid.rows, [false; 2]);
            self.broken[row * grid.columns + column][axis] = true;
        }
        self.count += failing.len();
        !failing.is_empty()
    }

    /// Each whole thread's first vertex, its axis and how far it is stretched (0.02 is 2%).
    pub(super) fn strains(
        &self,
        grid: &Grid,
        packs: &[Pack],
    ) -> impl Iterator<Item = (Vertex, usize, f32)> {
        let at = move |vertex| {
            let (pack, lane) = grid.slot(vertex);
            packs[pack].get(lane)
        };
        let threads = grid.vertices().flat_map(|vertex| [(vertex, 0), (vertex, 1)]);
        threads.filter_map(move |(near, axis)| {
            let far = [near[0] + 1 - axis, near[1] + axis];
            (far[0] < grid.columns && far[1] < grid.rows && self.is_whole([near, far]))
                .then(|| (near, axis, (at(far) - at(near)).length() / grid.spacing[axis] - 1.0))
        })
    }
}
