//! Water and the sediment in it, one row at a time: the virtual pipes of Mei, Decaudin and Hu (2007).
//!
//! A step has two phases. [`outflow`] reads cells and writes flows; [`exchange`] reads flows and
//! writes cells. Sediment leaves a cell through the same pipes as its water, so none is lost.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::settings::Hydraulics;
use super::sheet::{LANES, lines_mut};

/// A row of cells holds ground, water and suspended sediment, all as depths in metres.
pub(super) const CELL_FIELDS: usize = 3;
const GROUND: usize = 0;
const WATER: usize = 1;
const SEDIMENT: usize = 2;

/// A row of flows holds the depth of water that leaves in one step towards -x, +x, -z and +z, the
/// sediment in each metre of it, and the squared sine of the slope.
pub(super) const FLOW_FIELDS: usize = 6;
const WEST: usize = 0;
const EAST: usize = 1;
const SOUTH: usize = 2;
const NORTH: usize = 3;
const SILT: usize = 4;
const TILT: usize = 5;

/// Of the water that has reached the sea, the share that is left after a step, and the share of its
/// load that it drops.
const KEPT_AT_SEA: f32 = 0.5;
const SETTLING_AT_SEA: f32 = 0.15;

/// In metres. Taking this from the water and rounding sediment to a part of it keeps both from
/// fading into subnormal numbers, which are slow on many CPUs.
const TRACE: f32 = 1e-12;

/// The rain on one row, in metres a step: the first line plus `blend` times the second.
#[derive(Clone, Copy)]
pub(super) struct RainRow<'a> {
    pub lines: [&'a [f32]; 2],
    pub blend: f32,
}

type Vectors = [[f32; LANES]];

/// One field of a row, seen `shift` columns further on. All views have the same length, so the
/// loops over them need no bounds checks.
#[inline(always)]
fn view(row: &[f32], vectors: usize, field: usize, shift: isize) -> &Vectors {
    let first = (field * (vectors + 2) + 1) * LANES;
    &row[first.wrapping_add_signed(shift)..].as_chunks().0[..vectors]
}

/// A field of each neighbour: towards -x, +x, -z and +z.
#[inline(always)]
fn around(
    [before, own, after]: [&[f32]; 3],
    vectors: usize,
    [w, e, s, n]: [usize; 4],
) -> [&Vectors; 4] {
    [
        view(own, vectors, w, -1),
        view(own, vectors, e, 1),
        view(before, vectors, s, 0),
        view(after, vectors, n, 0),
    ]
}

#[inline(always)]
fn view_mut(line: &mut [f32], vectors: usize) -> &mut Vectors {
    &mut line[LANES..].as_chunks_mut().0[..vectors]
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[f32; LANES]) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

/// `cells` are the rows before, at and after that of `flows`. An edge row is its own neighbour.
#[inline(always)]
pub(super) fn outflow<S: Simd>(simd: S, rules: Rules, rows: [&[f32]; 3], flows: &mut [f32]) {
    let (count, own) = (rules.line_length / LANES - 2, rows[1]);
    let (grounds, waters) = (around(rows, count, [GROUND; 4]), around(rows, count, [WATER; 4]));
    let (ground, water, sediment) =
        (view(own, count, GROUND, 0), view(own, count, WATER, 0), view(own, count, SEDIMENT, 0));
    let [west, east, south, north, silt, tilt] =
        lines_mut(&mut flows[..FLOW_FIELDS * rules.line_length]);
    let pipes = [
        view_mut(west, count),
        view_mut(east, count),
        view_mut(south, count),
        view_mut(north, count),
    ];
    let (silt, tilt) = (view_mut(silt, count), view_mut(tilt, count));
    let Hydraulics { pull, momentum, min_tilt, .. } = rules.hydraulics;
    let run_squared = 4.0 * rules.spacing * rules.spacing;
    for at in 0..count {
        let depth = load(simd, &water[at]);
        let level = load(simd, &ground[at]) + depth;
        let (mut heights, mut flow) = ([depth; 4], [depth; 4]);
        for side in 0..4 {
            heights[side] = load(simd, &grounds[side][at]);
            let drop = level - (heights[side] + load(simd, &waters[side][at]));
            flow[side] = (load(simd, &pipes[side][at]) * momentum + drop * pull).max(0.0);
        }
        let wet = depth.max(TRACE);
        let share = depth / ((flow[0] + flow[1]) + (flow[2] + flow[3])).max(wet);
        let (rise_x, rise_z) = (heights[1] - heights[0], heights[3] - heights[2]);
        let rise_squared = rise_x * rise_x + rise_z * rise_z;
        (load(simd, &sediment[at]) / wet).store_array(&mut silt[at]);
        (rise_squared / (rise_squared + run_squared))
            .max(min_tilt * min_tilt)
            .store_array(&mut tilt[at]);
        for side in 0..4 {
            (flow[side] * share).store_array(&mut pipes[side][at]);
        }
    }
    // The lanes past the last column must stay empty.
    for line in [west, east, south, north] {
        line[LANES + rules.columns..][..LANES].fill(0.0);
    }
}

/// `flows` are the rows before, at and after that of `cells`. Beyond the edge they are zero.
#[inline(always)]
pub(super) fn exchange<S: Simd>(
    simd: S,
    rules: Rules,
    rows: [&[f32]; 3],
    rain: RainRow,
    cells: &mut [f32],
) {
    let (count, own) = (rules.line_length / LANES - 2, rows[1]);
    let (west, east) = (view(own, count, WEST, 0), view(own, count, EAST, 0));
    let (south, north) = (view(own, count, SOUTH, 0), view(own, count, NORTH, 0));
    let (silt, tilt) = (view(own, count, SILT, 0), view(own, count, TILT, 0));
    let (inflows, silts) =
        (around(rows, count, [EAST, WEST, NORTH, SOUTH]), around(rows, count, [SILT; 4]));
    let (rain_base, rain_change) =
        (view(rain.lines[0], count, 0, 0), view(rain.lines[1], count, 0, 0));
    let [ground_line, water_line, sediment] =
        lines_mut(&mut cells[..CELL_FIELDS * rules.line_length]);
    let (ground, water, sediment) =
        (view_mut(ground_line, count), view_mut(water_line, count), view_mut(sediment, count));
    let Hydraulics { capacity, exchange, min_depth, full_depth, shelter, evaporation, .. } =
        rules.hydraulics;
    let [capacity, kept, drained] = [
        f32x8::splat(simd, capacity),
        f32x8::splat(simd, 1.0 - evaporation),
        f32x8::splat(simd, KEPT_AT_SEA),
    ];
    let sheltered = capacity * shelter;
    for at in 0..count {
        let (w, e, s, n) = (
            load(simd, &west[at]),
            load(simd, &east[at]),
            load(simd, &south[at]),
            load(simd, &north[at]),
        );
        let (from_w, from_e) = (load(simd, &inflows[0][at]), load(simd, &inflows[1][at]));
        let (from_s, from_n) = (load(simd, &inflows[2][at]), load(simd, &inflows[3][at]));
        // Both the flow through the cell and the depth that it is divided by are doubled.
        let (flow_x, flow_z) = ((from_w + e) - (from_e + w), (from_s + n) - (from_n + s));
        let power = ((flow_x * flow_x + flow_z * flow_z) * load(simd, &tilt[at])).sqrt();
        let leaving = (w + e) + (s + n);
        let was = load(simd, &water[at]);
        let depth = was - leaving + ((from_w + from_e) + (from_s + from_n));
        let hold = depth.min(full_depth) / (was + depth).max(2.0 * min_depth);
        let arriving = (from_w * load(simd, &silts[0][at]) + from_e * load(simd, &silts[1][at]))
            + (from_s * load(simd, &silts[2][at]) + from_n * load(simd, &silts[3][at]));
        let carried = load(simd, &sediment[at]) - leaving * load(simd, &silt[at]) + arriving;

        let height = load(simd, &ground[at]);
        let at_sea = height.simd_lt(rules.sea_level);
        let fallen = load(simd, &rain_base[at]) + load(simd, &rain_change[at]) * rain.blend;
        ((depth + fallen) * at_sea.select(drained, kept) - TRACE)
            .max(0.0)
            .store_array(&mut water[at]);

        let can_carry = power * (capacity - depth * sheltered).max(0.0) * hold;
        let lowered =
            height - at_sea.select(carried * -SETTLING_AT_SEA, (can_carry - carried) * exchange);
        lowered.store_array(&mut ground[at]);
        // What the ground really lost, after rounding.
        ((carried + TRACE) - TRACE + (height - lowered)).store_array(&mut sediment[at]);
    }
    level_margins(rules.columns, [ground_line, water_line]);
}

/// Makes the cells beyond each end of a row level with it, so that nothing flows out.
#[inline(always)]
pub(super) fn level_margins(columns: usize, lines: [&mut [f32]; 2]) {
    for line in lines {
        line[LANES - 1] = line[LANES];
        line[LANES + columns] = line[LANES + columns - 1];
    }
}

/// What is the same for every row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub hydraulics: Hydraulics,
    pub columns: usize,
    pub line_length: usize,
    pub spacing: f32,
    pub sea_level: f32,
}
