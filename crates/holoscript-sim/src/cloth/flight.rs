//! The free flight of a cloth's vertices during one substep: inertia, gravity, air and tethers.

use std::f32::consts::TAU;

use fearless_simd::{Simd, f32x8, prelude::*};

use super::grid::Grid;
use super::vector::{Lanes, Pack, Points, Vec3};
use crate::noise::Noise;

/// Two trains of eddies run from the pins to the free edge: the waves of each along the cloth's
/// reach, the waves across it, and its speed through the fabric as a share of the wind's. Forces
/// that look only at one vertex shed no vortices, and without these a flag would stream rigidly.
const EDDIES: [(f32, f32, f32); 2] = [(1.3, 0.35, 0.30), (2.4, -0.7, 0.18)];

/// The eddies grow with the wind, and level off as it passes this speed, in m/s.
const SWIRL_LIMIT: f32 = 12.0;

/// Eddies drift at this share of the wind's speed.
const DRIFT: f32 = 0.55;

/// Drag along the fabric in a flow of `speed` m/s, as a share of that across it. It stands for the
/// folds that the grid is too coarse for, and a stronger wind pulls those flat.
pub(super) fn skin_friction(speed: f32) -> f32 {
    0.015 + 0.2 / (1.0 + speed * speed / 30.0)
}

/// Added to the air's speed, in m/s, so that slow motion dies out too.
const VISCOUS_SPEED: f32 = 0.3;

/// What never changes about the vertices, by pack.
#[derive(Clone, Debug)]
pub(super) struct Fabric {
    /// 1 for a vertex that can move; 0 for a pin or an unused lane.
    pub free: Vec<Lanes>,
    /// The x and y of the nearest pin, and how far the vertex may be from it.
    tethers: Vec<[Lanes; 3]>,
    /// The sine and cosine of each train's phase.
    eddies: Vec<[[Lanes; 2]; 2]>,
    /// The greatest distance from a vertex to its pin, or the width of a loose cloth.
    pub reach: f32,
}

impl Fabric {
    pub(super) fn new(grid: &Grid) -> Self {
        let packs = grid.packs();
        let corner = grid.flat([0, 0]);
        let Vec3([width, height, _]) = grid.flat([grid.columns - 1, grid.rows - 1]) - corner;
        let pin = |vertex| {
            grid.nearest_pin(vertex).unwrap_or((corner, (grid.flat(vertex) - corner).0[0]))
        };
        let reach =
            grid.vertices().map(|vertex| pin(vertex).1).fold(grid.finest_spacing(), f32::max);
        let mut fabric = Self {
            free: vec![Lanes::default(); packs],
            tethers: vec![[Lanes::default(), Lanes::default(), Lanes([f32::MAX; _])]; packs],
            eddies: vec![Default::default(); packs],
            reach,
        };
        for vertex in grid.vertices().filter(|&vertex| !grid.is_pinned(vertex)) {
            let (pack, lane) = grid.slot(vertex);
            let (Vec3([x, y, _]), distance) = pin(vertex);
            fabric.free[pack].0[lane] = 1.0;
            for (part, value) in fabric.tethers[pack].iter_mut().zip([x, y, distance]) {
                part.0[lane] = value;
            }
            let sideways = if (grid.flat(vertex).0[1] - y).abs() < 0.7 * distance {
                grid.flat(vertex).0[1] / height
            } else {
                grid.flat(vertex).0[0] / width
            };
            for ([sine, cosine], (along, across, _)) in fabric.eddies[pack].iter_mut().zip(EDDIES) {
                (sine.0[lane], cosine.0[lane]) =
                    libm::sincosf(TAU * (along * distance / reach + across * sideways));
            }
        }
        fabric
    }
}

/// The air during one substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Air {
    /// How far it moves.
    travel: Vec3,
    /// The acceleration across the fabric for each (m/s)² of flow, in 1/m.
    grip: f32,
    skin_friction: f32,
    viscous_travel: f32,
    /// Weights of each train's sine and cosine, in metres.
    eddies: [[f32; 2]; 2],
    /// The sine and cosine of the angle by which each train advances in a substep.
    advance: [(f32, f32); 2],
}

impl Air {
    /// `speed` is that of the flow past the cloth, in m/s. `passed` is the length of air that has
    /// flowed past so far, and at the end of the first substep, in reaches.
    pub(super) fn new(
        wind: Vec3,
        speed: f32,
        grip: f32,
        passed: [f64; 2],
        noise: Noise,
        substep: f32,
    ) -> Self {
        let swirl = speed / (1.0 + speed / SWIRL_LIMIT);
        let eddies = [0, 1].map(|train| {
            let (along, _, strength) = EDDIES[train];
            let noise = noise.fork(train as u64);
            let waves = passed[0] * f64::from(along * DRIFT);
            let phase = (waves - libm::floor(waves)) as f32 + 0.5 * noise.wander(0.3 * waves);
            let swell = 1.0 + 0.5 * noise.wander(-1.0 - 0.4 * waves);
            let (sine, cosine) = libm::sincosf(TAU * phase);
            [cosine, -sine].map(|weight| weight * strength * swell * swirl * substep)
        });
        Self {
            travel: wind * substep,
            grip,
            skin_friction: skin_friction(speed),
            viscous_travel: VISCOUS_SPEED * substep,
            eddies,
            advance: EDDIES.map(|(along, ..)| {
                libm::sincosf(TAU * along * DRIFT * (passed[1] - passed[0]) as f32)
            }),
        }
    }

    /// Moves the eddies on by one substep.
    pub(super) fn blow(&mut self) {
        for ([a, b], (sine, cosine)) in self.eddies.iter_mut().zip(self.advance) {
            (*a, *b) = (*a * cosine + *b * sine, *b * cosine - *a * sine);
        }
    }

    /// What the air adds to the `motion` of vertices. The pressure on a flat plate, proportional to
    /// the flow's speed times its part along the normal, is both its drag and its lift. It is taken
    /// implicitly, so the lightest fabric follows the air and never overshoots it.
    #[inline(always)]
    fn push<S: Simd>(
        &self,
        simd: S,
        motion: Points<S>,
        normal: Points<S>,
        phases: &[[Lanes; 2]; 2],
    ) -> Points<S> {
        let flow = Points::splat(simd, self.travel) - motion;
        let hold = (flow.length() + self.viscous_travel) * self.grip;
        let hold = hold / (hold + 1.0);
        let mut through = flow.dot(normal) * (1.0 - self.skin_friction);
        for ([sine, cosine], weights) in phases.iter().zip(self.eddies) {
            through += sine.load(simd) * weights[0] + cosine.load(simd) * weights[1];
        }
        normal * (through * hold) + flow * (hold * self.skin_friction)
    }
}

/// The forces of one substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    /// The share of the last substep's motion that carries on.
    pub inertia: f32,
    /// What gravity adds to it.
    pub fall: Vec3,
    pub air: Option<Air>,
    /// Keeps each vertex within reach of its pin (Kim, Chentanez and Müller 2012), which carries the
    /// load that a single sweep of the links would take many substeps to pass along.
    pub tethered: bool,
}

impl Flight {
    /// Turns `packs`, the previous positions of whole columns from `first_column` on, into the next.
    /// `spare` is as long, and is overwritten.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(
        &self,
        simd: S,
        (grid, fabric): (&Grid, &Fabric),
        now: &[Pack],
        first_column: usize,
        packs: &mut [Pack],
        spare: &mut [Pack],
    ) {
        // Each pass is short enough for the CPU to overlap the divisions of several packs.
        let range = first_column * grid.strip..first_column * grid.strip + packs.len();
        let (here, free) = (&now[range.clone()], &fabric.free[range.clone()]);
        let (inertia, fall) = (f32x8::splat(simd, self.inertia), Points::splat(simd, self.fall));
        if let Some(air) = self.air {
            for (column, normals) in (first_column..).zip(spare.chunks_exact_mut(grid.strip)) {
                write_normals(simd, grid, now, column, normals);
            }
            let constants = free.iter().zip(&fabric.eddies[range.clone()]);
            for (((pack, here), normal), (free, eddies)) in
                packs.iter_mut().zip(here).zip(&*spare).zip(constants)
            {
                let here = here.load(simd);
                let motion = (here - pack.load(simd)) * inertia + fall;
                let motion = motion + air.push(simd, motion, normal.load(simd), eddies);
                pack.store(here + motion * free.load(simd));
            }
        } else {
            for ((pack, here), free) in packs.iter_mut().zip(here).zip(free) {
                let here = here.load(simd);
                let motion = (here - pack.load(simd)) * inertia + fall;
                pack.store(here + motion * free.load(simd));
            }
        }
        if self.tethered {
            for (pack, [x, y, reach]) in packs.iter_mut().zip(&fabric.tethers[range]) {
                let next = pack.load(simd);
                let out = Points { x: next.x - x.load(simd), y: next.y - y.load(simd), ..next };
                let length = out.length();
                pack.store(next - out * ((length - reach.load(simd)).max(0.0) / length));
            }
        }
    }
}

/// The unit normals of one column, by central differences that are one-sided at the edges.
#[inline(always)]
fn write_normals<S: Simd>(
    simd: S,
    grid: &Grid,
    packs: &[Pack],
    column: usize,
    normals: &mut [Pack],
) {
    let strip = normals.len();
    let left = &packs[column.saturating_sub(1) * strip..][..strip];
    let right = &packs[(column + 1).min(grid.columns - 1) * strip..][..strip];
    let own = &packs[column * strip..][..strip];
    let (bottom, mut row) = (own[0].load(simd), grid.rows_at(simd, 0));
    let mut below =
        Points::select(row.simd_gt(0.0), own[strip - 1].load(simd).previous_lane(), bottom);
    for place in 0..strip {
        let here = own[place].load(simd);
        let above = if place + 1 < strip { own[place + 1].load(simd) } else { bottom.next_lane() };
        let above = Points::select(row.simd_lt(f32::from(grid.rows as u16 - 1)), above, here);
        let normal = (right[place].load(simd) - left[place].load(simd)).cross(above - below);
        normals[place].store(normal * normal.length().recip());
        (below, row) = (here, row + 1.0);
    }
}
