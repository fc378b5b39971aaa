//! Measures a liquid from the density on its grid: the height of its surface, and its volume.

use super::grid::Grid;

/// A node is under the surface when its neighbours are all denser than this.
const SUBMERGED: f32 = 0.6;

/// The height of a liquid over an even grid that runs from wall to wall.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    /// Points along x and along z, at least two of each.
    pub points: [usize; 2],
    /// The basin's sides along x and z, in metres.
    pub size: [f32; 2],
    /// Metres above the basin's centre, at `z * points[0] + x`.
    pub heights: Vec<f32>,
}

impl Surface {
    /// Each column stands as high as the mass in it would, so spray counts and nothing is lost.
    pub(super) fn measure(grid: &Grid, [length, depth, breadth]: [f32; 3]) -> Self {
        let shape = grid.shape;
        let points = [shape.cells[0] + 1, shape.cells[2] + 1];
        let mut heights = vec![0.0; points[0] * points[1]];
        for x in 0..points[0] {
            let lines = grid.wet_plane(x + 1).chunks_exact(shape.strides()[1]);
            for (y, line) in lines.enumerate().skip(1) {
                let share = if y == 1 { 0.5 } else { 1.0 };
                for (z, node) in line[1..=points[1]].iter().enumerate() {
                    heights[z * points[0] + x] += share * node[3];
                }
            }
        }
        let mut surface = Self { points, size: [length, breadth], heights };
        let scale = depth / surface.mean(f64::from) as f32;
        surface.heights.iter_mut().for_each(|height| *height = *height * scale - 0.5 * depth);
        surface
    }

    /// The significant wave height, in metres: four standard deviations of the surface.
    pub fn wave_height(&self) -> f32 {
        let level = self.mean(f64::from);
        let variance =
            self.mean(|height| (f64::from(height) - level) * (f64::from(height) - level));
        4.0 * variance.sqrt() as f32
    }

    /// The mean over the basin's area of a function of the height.
    fn mean(&self, of: impl Fn(f32) -> f64) -> f64 {
        let [last_x, last_z] = self.points.map(|points| points - 1);
        let mut total = 0.0;
        for (z, row) in self.heights.chunks_exact(self.points[0]).enumerate() {
            for (x, &height) in row.iter().enumerate() {
                total += inside(x, [0, last_x]) * inside(z, [0, last_z]) * of(height);
            }
        }
        total / (last_x * last_z) as f64
    }
}

/// The part of a node's width that is inside the walls.
fn inside(node: usize, walls: [usize; 2]) -> f64 {
    if walls.contains(&node) { 0.5 } else { 1.0 }
}

/// The cells that the liquid fills, judged from where its particles are. A submerged node counts
/// whole, however many or few crowd it; the surface and the spray count by their mass.
pub(super) fn volume(grid: &Grid) -> f64 {
    let shape = grid.shape;
    let [plane, line, _] = shape.strides();
    let [walls_x, [floor, _], walls_z] = [0, 1, 2].map(|axis| shape.walls(axis));
    let mut total = 0.0;
    for x in walls_x[0]..=walls_x[1] {
        let lines = grid.wet_plane(x).len() / line;
        for y in floor..lines {
            for z in walls_z[0]..=walls_z[1] {
                let node = shape.index([x, y, z]);
                let dense = |other: usize| grid.nodes[other][3] > SUBMERGED;
                let submerged = y + 1 < lines
                    && [plane, line, 1].iter().all(|step| dense(node - step) && dense(node + step));
                let filled = if submerged { 1.0 } else { f64::from(grid.nodes[node][3]) };
                total += filled * inside(x, walls_x) * inside(y, [floor; 2]) * inside(z, walls_z);
            }
        }
    }
    total
}
