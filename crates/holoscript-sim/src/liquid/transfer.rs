//! The kernel: each particle reads the grid, moves, and deposits itself on the next grid.
//!
//! MLS-MPM (Hu et al. 2018) with quadratic B-splines. Reading and depositing are one pass (Wang et
//! al. 2020), so a particle's velocity and affine matrix never reach memory. Lengths are in cells,
//! times in substeps, and the density at rest is 1.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x8, i32x8, prelude::*};

use super::grid::{Node, Shape};
use super::pairs::{join, spread, transpose};

/// Particles in a [`Block`].
pub(super) const LANES: usize = 8;

/// Blocks that pass each stage together, so that the CPU can overlap their chains of latency.
const BATCH: usize = 8;

/// The least and the most that a particle's volume can be, over its volume at rest.
pub(super) const STRETCH: [f32; 2] = [0.5, 1.25];

/// Near a flat surface the grid's density falls short of the liquid's by about this many times the
/// square of its gradient: a fit to the B-spline convolved with itself.
const SURFACE_SHORTFALL: f32 = 1.35;

/// The largest part of the error in a particle's stretch that one substep removes.
const MOST_MENDING: f32 = 0.1;

/// A loop over three values, written out: left to the compiler, the larger ones stay loops and keep
/// their vectors in memory.
macro_rules! unrolled {
    (for $index:ident in 0..3 $body:block) => {{
        {
            let $index = 0;
            $body
        }
        {
            let $index = 1;
            $body
        }
        {
            let $index = 2;
            $body
        }
    }};
}

/// Eight particles. Spare lanes have no mass.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Block {
    pub(super) position: [[f32; LANES]; 3],
    /// Volume over volume at rest: the J of the papers.
    pub(super) stretch: [f32; LANES],
    pub(super) mass: [f32; LANES],
}

/// The liquid's constants, in the kernel's units. The arrays go by axis.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Material {
    /// Four times the square of the speed of sound.
    pub(super) stiffness: [f32; 3],
    /// Four times the kinematic viscosity.
    pub(super) viscosity: [f32; 3],
    /// See [`TankSettings::mending`](super::TankSettings::mending).
    pub(super) mending: f32,
}

/// The corners of a box around some particles.
pub(super) type Bounds = [[f32; 3]; 2];

/// The 27 nodes around each of eight particles.
#[derive(Clone, Copy)]
struct Stencil<S: Simd> {
    /// By axis, then by node.
    weights: [[f32x8<S>; 3]; 3],
    /// The particle's position less that of the middle node.
    offset: [f32x8<S>; 3],
    /// The index of the lowest node.
    corner: i32x8<S>,
}

impl<S: Simd> Stencil<S> {
    #[inline(always)]
    fn new(simd: S, block: &Block, shape: Shape, first_node: usize) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let mut stencil = Self {
            weights: [[zero; 3]; 3],
            offset: [zero; 3],
            corner: i32x8::splat(simd, -(first_node as i32)),
        };
        for (axis, stride) in shape.strides().into_iter().enumerate() {
            let position = f32x8::simd_from(simd, block.position[axis]) - 0.5;
            let lowest: i32x8<S> = position.to_int();
            let above = position - lowest.to_float::<f32x8<S>>();
            let (below, offset) = (1.0 - above, above - 0.5);
            stencil.weights[axis] =
                [below * below * 0.5, 0.75 - offset * offset, above * above * 0.5];
            stencil.offset[axis] = offset;
            stencil.corner += lowest * stride as i32;
        }
        stencil
    }

    /// The weights of particles `K` and `K + 4` along an axis.
    #[inline(always)]
    fn pair_weights<const K: usize>(&self, axis: usize) -> [f32x8<S>; 3] {
        let [low, middle, high] = self.weights[axis];
        [spread::<S, K>(low), spread::<S, K>(middle), spread::<S, K>(high)]
    }
}

/// A linear function of the place in a stencil, or the moments of one: first the constant part, then
/// the parts along x, y and z. Each is four pairs.
type Linear<S> = [[f32x8<S>; 4]; 4];

/// A grid seen from each of a stencil's nine lines along z, so that one index, checked once, reaches
/// all 27 nodes.
struct Lines<'a, T> {
    lines: [[&'a [T]; 3]; 3],
}

impl<'a, T> Lines<'a, T> {
    #[inline(always)]
    fn new(nodes: &'a [T], shape: Shape) -> Self {
        let [plane, line, _] = shape.strides();
        let len = nodes.len() - 2 * (plane + line);
        let mut lines = [[nodes; 3]; 3];
        unrolled!(for i in 0..3 {
            unrolled!(for j in 0..3 {
                lines[i][j] = &nodes[i * plane + j * line..][..len];
            });
        });
        Self { lines }
    }

    #[inline(always)]
    fn line(&self, corner: i32, i: usize, j: usize) -> &'a [T] {
        let corner = corner as u32 as usize;
        &self.lines[i][j][corner..corner + 3]
    }
}

/// The weighted sum of three values.
#[inline(always)]
fn sum<S: Simd>(weights: [f32x8<S>; 3], values: [f32x8<S>; 3]) -> f32x8<S> {
    sum_and_moment(weights, values).0
}

/// The weighted sum of three values, and their moment about the middle one.
#[inline(always)]
fn sum_and_moment<S: Simd>(weights: [f32x8<S>; 3], values: [f32x8<S>; 3]) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = (weights[0] * values[0], weights[2] * values[2]);
    (low + high + weights[1] * values[1], high - low)
}

/// Sums the grid around particles `K` and `K + 4`, an axis at a time.
#[inline(always)]
fn gather<S: Simd, const K: usize>(
    simd: S,
    flow: &Lines<Node>,
    stencil: &Stencil<S>,
    moments: &mut Linear<S>,
) {
    let zeros = [f32x8::splat(simd, 0.0); 3];
    let (wy, wz) = (stencil.pair_weights::<K>(1), stencil.pair_weights::<K>(2));
    let corners = [stencil.corner[K], stencil.corner[K + 4]];
    let (mut planes, mut planes_y, mut planes_z) = (zeros, zeros, zeros);
    unrolled!(for i in 0..3 {
        let (mut lines, mut lines_z) = (zeros, zeros);
        unrolled!(for j in 0..3 {
            let a = flow.line(corners[0], i, j);
            let b = flow.line(corners[1], i, j);
            let nodes = [join(simd, a[0], b[0]), join(simd, a[1], b[1]), join(simd, a[2], b[2])];
            (lines[j], lines_z[j]) = sum_and_moment(wz, nodes);
        });
        (planes[i], planes_y[i]) = sum_and_moment(wy, lines);
        planes_z[i] = sum(wy, lines_z);
    });
    let wx = stencil.pair_weights::<K>(0);
    (moments[0][K], moments[1][K]) = sum_and_moment(wx, planes);
    moments[2][K] = sum(wx, planes_y);
    moments[3][K] = sum(wx, planes_z);
}

/// The weighted values of a linear function at three nodes, from its value at the middle one.
#[inline(always)]
fn shares<S: Simd>(weights: [f32x8<S>; 3], middle: f32x8<S>, slope: f32x8<S>) -> [f32x8<S>; 3] {
    [weights[0] * (middle - slope), weights[1] * middle, weights[2] * (middle + slope)]
}

/// Adds the momentum and mass of particles `K` and `K + 4` to the nodes around them.
#[inline(always)]
fn scatter<S: Simd, const K: usize>(
    simd: S,
    deposit: &Lines<Cell<Node>>,
    stencil: &Stencil<S>,
    momentum: &Linear<S>,
) {
    let wx = stencil.pair_weights::<K>(0);
    let (wy, wz) = (stencil.pair_weights::<K>(1), stencil.pair_weights::<K>(2));
    let corners = [stencil.corner[K], stencil.corner[K + 4]];
    let planes = shares(wx, momentum[0][K], momentum[1][K]);
    unrolled!(for i in 0..3 {
        let lines = shares(wy, planes[i], wx[i] * momentum[2][K]);
        let slope_z = wx[i] * momentum[3][K];
        unrolled!(for j in 0..3 {
            let a = deposit.line(corners[0], i, j);
            let b = deposit.line(corners[1], i, j);
            let nodes = shares(wz, lines[j], wy[j] * slope_z);
            unrolled!(for k in 0..3 {
                let (low, high) = nodes[k].split();
                a[k].set((f32x4::simd_from(simd, a[k].get()) + low).into());
                b[k].set((f32x4::simd_from(simd, b[k].get()) + high).into());
            });
        });
    });
}

/// Moves eight particles with the flow whose moments they gathered. Leaves in `field`, as rows, their
/// velocity and its slope along each axis.
#[inline(always)]
fn advect<S: Simd>(
    block: &mut Block,
    stencil: &Stencil<S>,
    field: &mut Linear<S>,
    mending: f32,
    shape: Shape,
) {
    let value = transpose(field[0]);
    let simd = value[0].simd;
    field[0] = value;
    let [mut divergence, mut stirring, mut steepness] = [f32x8::splat(simd, 0.0); 3];
    unrolled!(for axis in 0..3 {
        let mut slope = transpose(field[axis + 1]);
        for part in 0..4 {
            slope[part] = (slope[part] - value[part] * stencil.offset[axis]) * 4.0;
        }
        field[axis + 1] = slope;
        divergence += slope[axis];
        stirring += slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2];
        steepness += slope[3] * slope[3];

        let [near, far] = shape.walls(axis);
        let moved = f32x8::simd_from(simd, block.position[axis]) + value[axis];
        block.position[axis] = moved.max(near as f32).min(far as f32).into();
    });
    // Summing the divergence drifts, so the stretch is also drawn to what the grid's density says.
    // That is a rough measure, and would never let still liquid rest: it counts only in motion.
    let mending = (stirring.sqrt() * mending).min(MOST_MENDING);
    let stretch = f32x8::simd_from(simd, block.stretch);
    let error = 1.0 - stretch * (value[3] + steepness * SURFACE_SHORTFALL);
    let stretch = stretch + stretch * (divergence + error * mending);
    block.stretch = stretch.max(STRETCH[0]).min(STRETCH[1]).into();
}

/// Turns the rows that [`advect`] left into the pairs that [`scatter`] takes, adding the stress.
#[inline(always)]
fn momentum<S: Simd>(
    block: &Block,
    stencil: &Stencil<S>,
    field: &mut Linear<S>,
    material: &Material,
) {
    let [velocity, slopes @ ..] = *field;
    let simd = velocity[0].simd;
    let mass = f32x8::simd_from(simd, block.mass);
    let stretch = f32x8::simd_from(simd, block.stretch);
    let pressure = stretch * (1.0 - stretch).max(0.0);
    let mut middle = [velocity[0] * mass, velocity[1] * mass, velocity[2] * mass, mass];
    unrolled!(for axis in 0..3 {
        let mut slope = [f32x8::splat(simd, 0.0); 4];
        unrolled!(for part in 0..3 {
            let mut rate = slopes[axis][part] * (1.0 - material.viscosity[axis])
                - slopes[part][axis] * material.viscosity[part];
            if part == axis {
                rate += pressure * material.stiffness[axis];
            }
            slope[part] = rate * mass;
            middle[part] -= slope[part] * stencil.offset[axis];
        });
        field[axis + 1] = transpose(slope);
    });
    field[0] = transpose(middle);
}

/// One substep of some particles. `deposit` is the part of the next grid from `first_node` on, and
/// must reach a cell further than they do. Returns where they are now.
#[inline(always)]
pub(super) fn transfer<S: Simd>(
    simd: S,
    blocks: &mut [Block],
    flow: &[Node],
    deposit: &mut [Node],
    first_node: usize,
    shape: Shape,
    material: &Material,
) -> Bounds {
    let flow = Lines::new(flow, shape);
    let deposit = Lines::new(Cell::from_mut(deposit).as_slice_of_cells(), shape);
    let zero = f32x8::splat(simd, 0.0);
    let mut stencils = [Stencil::new(simd, &blocks[0], shape, 0); BATCH];
    let mut fields = [[[zero; 4]; 4]; BATCH];
    let (mut least, mut most) = ([f32x8::splat(simd, f32::MAX); 3], [zero; 3]);

    for batch in blocks.chunks_mut(BATCH) {
        for (block, stencil) in batch.iter().zip(&mut stencils) {
            *stencil = Stencil::new(simd, block, shape, 0);
        }
        for (stencil, field) in stencils.iter().zip(&mut fields).take(batch.len()) {
            gather::<S, 0>(simd, &flow, stencil, field);
            gather::<S, 1>(simd, &flow, stencil, field);
            gather::<S, 2>(simd, &flow, stencil, field);
            gather::<S, 3>(simd, &flow, stencil, field);
        }
        for ((block, stencil), field) in batch.iter_mut().zip(&mut stencils).zip(&mut fields) {
            advect(block, stencil, field, material.mending, shape);
        }
        for ((block, stencil), field) in batch.iter().zip(&mut stencils).zip(&mut fields) {
            *stencil = Stencil::new(simd, block, shape, first_node);
            momentum(block, stencil, field, material);
            unrolled!(for axis in 0..3 {
                let position = f32x8::simd_from(simd, block.position[axis]);
                least[axis] = least[axis].min(position);
                most[axis] = most[axis].max(position);
            });
        }
        for (stencil, field) in stencils.iter().zip(&fields).take(batch.len()) {
            scatter::<S, 0>(simd, &deposit, stencil, field);
            scatter::<S, 1>(simd, &deposit, stencil, field);
            scatter::<S, 2>(simd, &deposit, stencil, field);
            scatter::<S, 3>(simd, &deposit, stencil, field);
        }
    }
    [
        [least[0].reduce_min(), least[1].reduce_min(), least[2].reduce_min()],
        [most[0].reduce_max(), most[1].reduce_max(), most[2].reduce_max()],
    ]
}
