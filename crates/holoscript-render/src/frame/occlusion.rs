//! Leaves out the blocks of cloud that nearer ones hide, since a software driver pays for every pixel
//! of every block.

use glam::{DVec2, Vec2};

use super::Puff;
use crate::Camera;

/// The cells across and down the picture.
const GRID: [usize; 2] = [128, 72];
/// A block behind less than this share of light makes no visible difference.
const HIDDEN: f32 = 0.02;
/// Within this share of its narrower half extent a block has at least this share of its opacity, on average.
const CORE: (f32, f32) = (0.62, 0.7);

/// Takes blocks from the nearest to the farthest, and keeps those that can be seen.
pub(super) fn cull(blocks: &mut Vec<Puff>, camera: &Camera, aspect: f64) {
    let (axes, cells) =
        (camera.axes().map(|axis| axis.as_vec3()), Vec2::from(GRID.map(|side| side as f32)));
    let cells_a_slope = (DVec2::splat(0.5) / camera.spread(aspect)).as_vec2() * cells;
    let mut through = vec![1.0f32; GRID[0] * GRID[1]];
    blocks.retain(|block| {
        let ([right, up, depth], half) =
            (axes.map(|axis| axis.dot(block.place.truncate())), block.half.truncate());
        if depth < 2.0 * half.max_element() {
            return true;
        }
        let (middle, scale) =
            (cells / 2.0 + Vec2::new(right, up) / depth * cells_a_slope, cells_a_slope / depth);
        let within = |radius: f32| {
            let [low, high] = [middle - scale * radius, middle + scale * radius + 1.0]
                .map(|end| end.clamp(Vec2::ZERO, cells).to_array().map(|cell| cell as usize));
            let square = (low[1]..high[1])
                .flat_map(move |row| (low[0]..high[0]).map(move |column| (column, row)));
            let is_inside = move |&(column, row): &(usize, usize)| {
                ((Vec2::new(column as f32, row as f32) + 0.5 - middle) / scale).length_squared()
                    < radius * radius
            };
            square.filter(is_inside).map(|(column, row)| row * GRID[0] + column)
        };
        let is_seen = within(0.9 * half.max_element() + 1.0 / scale.min_element())
            .any(|cell| through[cell] > HIDDEN);
        if is_seen {
            within(CORE.0 * half.min_element().midpoint(half.element_sum() / 3.0))
                .for_each(|cell| through[cell] *= 1.0 - CORE.1 * block.half.w);
        }
        is_seen
    });
}
