//! Ground that moves without water: slopes too steep to stand crumble (Musgrave, Kolb and Mace
//! 1989), and wind carries soil off crests into their lee.
//!
//! Both are an amount across each edge between two cells, so what one loses the other gains.

use super::pipes::CELL_FIELDS;
use super::settings::ErosionSettings;
use super::sheet::{LANES, Sheet, lines_mut};
use crate::range::within;

/// The share of a slope's excess that falls in one pass.
const CRUMBLING: f32 = 0.004;

/// Wind slower than this, in m/s, lifts nothing.
const SALTATION_SPEED: f32 = 6.0;

/// The share of a lee slope's drop that one pass moves, for each (m/s)³ (Bagnold 1941).
const WIND_WEAR: f32 = 5e-8;

/// One pass of crumbling and wind.
#[derive(Clone, Copy, Debug)]
pub(super) struct Creep {
    /// The greatest drop between neighbours that stands, in metres.
    stable_drop: f32,
    /// The share of a drop that wind moves towards +x and +z; negative for the other way.
    blown: [f32; 2],
    sea_level: f32,
}

impl Creep {
    /// `wetness` is 0..1; wet soil does not blow.
    pub(super) fn new(
        settings: &ErosionSettings,
        spacing: f32,
        sea_level: f32,
        wind: [f32; 2],
        wetness: f32,
    ) -> Self {
        let wind = wind.map(|part| within(part, -1e3, 1e3));
        let speed = (wind[0] * wind[0] + wind[1] * wind[1]).sqrt();
        let wear = WIND_WEAR * within(settings.wind, 0.0, 10.0) * (1.0 - wetness);
        let share = wear * speed * (speed - SALTATION_SPEED).max(0.0);
        Self {
            stable_drop: spacing * libm::tanf(within(settings.repose, 0.0, 89.999).to_radians()),
            blown: wind.map(|part| (share * part).clamp(-0.1, 0.1)),
            sea_level,
        }
    }

    pub(super) fn blows(&self) -> bool {
        self.blown != [0.0; 2]
    }

    /// The share of each drop around a cell that crumbles, given its drops along x and z.
    #[inline(always)]
    fn looseness(&self, along: [f32; 2], across: [f32; 2]) -> f32 {
        let (x, z) = (
            greater(greater(along[0], along[1]), 0.0),
            greater(greater(across[0], across[1]), 0.0),
        );
        CRUMBLING * greater(1.0 - self.stable_drop / (x * x + z * z + 1e-30).sqrt(), 0.0)
    }

    /// What crosses from one cell to the next along an axis, given the height and looseness of each.
    #[inline(always)]
    fn crossing(&self, axis: usize, from: (f32, f32), to: (f32, f32)) -> f32 {
        let drop = from.0 - to.0;
        let exposed = greater(from.0, self.sea_level) - greater(to.0, self.sea_level);
        let (loose, blown) =
            if drop > 0.0 { (from.1, self.blown[axis]) } else { (to.1, -self.blown[axis]) };
        loose * drop + greater(blown, 0.0) * exposed
    }

    /// Moves the ground, and with `settle` lays the suspended sediment on it. What a height is too
    /// coarse to hold stays suspended. Returns whether any slope is still well past its repose.
    #[inline(always)]
    pub(super) fn run(&self, cells: &mut Sheet<CELL_FIELDS>, columns: usize, settle: bool) -> bool {
        // A row moves only after the looseness of the next, which depends on it, is known.
        let (mut loose, mut next_loose) = (vec![0.0; columns], vec![0.0; columns]);
        let (mut along, mut behind, mut ahead) =
            (vec![0.0; columns + 1], vec![0.0; columns], vec![0.0; columns]);
        let (settled, stride) = (f32::from(settle), cells.stride());
        let mut crumbling = self.loosen(cells, 0, &mut loose);
        for row in 0..columns {
            let next_row = (row + 1).min(columns - 1);
            crumbling |= self.loosen(cells, next_row, &mut next_loose);
            let ground = &cells.all()[row * stride + LANES..][..columns];
            let next = &cells.all()[next_row * stride + LANES..][..columns];
            let here = || ground.iter().copied().zip(loose.iter().copied());
            let east = ground[1..].iter().copied().zip(loose[1..].iter().copied());
            for (crossing, (from, to)) in along[1..].iter_mut().zip(here().zip(east)) {
                *crossing = self.crossing(0, from, to);
            }
            let north = next.iter().copied().zip(next_loose.iter().copied());
            for (crossing, (from, to)) in ahead.iter_mut().zip(here().zip(north)) {
                *crossing = self.crossing(1, from, to);
            }
            let [ground, _, sediment] = lines_mut(&mut cells.all_mut()[row * stride..][..stride]);
            let soil = ground[LANES..].iter_mut().zip(&mut sediment[LANES..]);
            let edges = along.iter().zip(&along[1..]).zip(behind.iter().zip(&ahead));
            for ((height, sediment), ((west, east), (south, north))) in soil.zip(edges) {
                let gained = (west - east) + (south - north);
                let raised = *height + (gained + settled * *sediment);
                *sediment += gained - (raised - *height);
                *height = raised;
            }
            std::mem::swap(&mut behind, &mut ahead);
            std::mem::swap(&mut loose, &mut next_loose);
        }
        crumbling
    }

    /// Writes the looseness of a row. Returns whether any of it is more than 2% too steep.
    #[inline(always)]
    fn loosen(&self, cells: &Sheet<CELL_FIELDS>, row: usize, loose: &mut [f32]) -> bool {
        let columns = loose.len();
        let ground =
            |row: usize, first: usize| &cells.all()[row * cells.stride() + first..][..columns];
        let (west, here, east) =
            (ground(row, LANES - 1), ground(row, LANES), ground(row, LANES + 1));
        let (south, north) =
            (ground(row.saturating_sub(1), LANES), ground((row + 1).min(columns - 1), LANES));
        let mut crumbling = false;
        for at in 0..columns {
            let height = here[at];
            loose[at] = self.looseness(
                [height - west[at], height - east[at]],
                [height - south[at], height - north[at]],
            );
            crumbling |= loose[at] > 0.02 * CRUMBLING;
        }
        crumbling
    }
}

/// `f32::max` without its care for NaN, which costs two more instructions.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
