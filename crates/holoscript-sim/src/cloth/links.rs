//! The distance constraints of a cloth: which there are, in what order, and their XPBD solver.
//!
//! One Gauss-Seidel sweep in each substep (Macklin et al. 2019, "Small Steps in Physics
//! Simulation"), kind by kind, each in two colours. The sweep is regrouped into bands of columns and
//! the seams between them without changing the order in which any one vertex is moved. So a band
//! stays in cache, bands run on separate threads, and the bits are those of the plain sweep.

use std::collections::BTreeMap;

use fearless_simd::Simd;

use super::grid::{Grid, Vertex};
use super::sweep::{Gains, Link, sweep};
use super::tears::Tears;
use super::vector::{LANES, Lanes, Pack, Vec3};

/// Columns in a band. A seam reaches up to ten columns into each side, and two must not meet.
pub(super) const BAND: usize = 32;

/// Columns and rows from one end of a link to the other, and its index among the compliances.
const KINDS: [([isize; 2], usize); 6] =
    [([1, 0], 0), ([0, 1], 0), ([1, 1], 1), ([-1, 1], 1), ([2, 0], 2), ([0, 2], 2)];

/// What many links have in common: their kind, and at each end the lanes that may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    kind: usize,
    movable: [u8; 2],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    /// Indices count from the band's first pack.
    bands: Vec<Vec<Link>>,
    /// Indices count from the middle of the band before the seam.
    seams: Vec<Vec<Link>>,
    /// The stretch links alone, of the whole cloth.
    threads: Vec<Link>,
    patterns: Vec<Pattern>,
    gains: Vec<Gains>,
    /// The compliances over the squared substep that the gains are for.
    softness: Option<[f32; 3]>,
    count: usize,
}

impl Links {
    pub(super) fn new(grid: &Grid, tears: &Tears) -> Self {
        let bands = grid.columns.div_ceil(BAND);
        let mut links = Self {
            bands: vec![Vec::new(); bands],
            seams: vec![Vec::new(); bands - 1],
            ..Self::default()
        };
        let mut known = BTreeMap::new();
        let mut waits_for_seam = vec![false; grid.packs()];
        let band = BAND * grid.strip;
        for (kind, colour) in (0..KINDS.len()).flat_map(|kind| [(kind, 0), (kind, 1)]) {
            for pack in 0..grid.packs() {
                let Some((far, pattern, count)) = weave(grid, tears, pack, kind, colour) else {
                    continue;
                };
                links.count += count;
                let pattern = *known.entry(pattern).or_insert_with(|| {
                    links.patterns.push(pattern);
                    links.patterns.len() - 1
                });
                let waits =
                    pack / band != far / band || waits_for_seam[pack] || waits_for_seam[far];
                (waits_for_seam[pack], waits_for_seam[far]) = (waits, waits);
                let (lists, start) =
                    if waits { (&mut links.seams, band / 2) } else { (&mut links.bands, 0) };
                let crosses_strips = pack % grid.strip + KINDS[kind].0[1] as usize >= grid.strip;
                let link = |ends: [usize; 2]| Link {
                    ends: ends.map(|end| end as u32),
                    gains: pattern as u32,
                    crosses_strips,
                };
                if KINDS[kind].1 == 0 {
                    links.threads.push(link([pack, far]));
                }
                let ends = [pack, far].map(|end| (end - start) % band);
                lists[(pack - start) / band].push(link(ends));
            }
        }
        links
    }

    /// Single links with an end that can move.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// With one sweep the multipliers start at zero, so each end's share of a correction depends
    /// only on the length of the substep.
    pub(super) fn tune(&mut self, grid: &Grid, compliance: [f32; 3], substep: f32) {
        let softness = compliance.map(|compliance| compliance / (substep * substep));
        if self.softness.replace(softness) == Some(softness) {
            return;
        }
        self.gains.clear();
        self.gains.extend(self.patterns.iter().map(|&Pattern { kind, movable }| {
            let ([across, up], class) = KINDS[kind];
            let by_other_end = [1.0, 2.0].map(|movable| 1.0 / (movable + softness[class]));
            let share = |own: u8, other: u8| {
                Lanes(std::array::from_fn(|lane| {
                    f32::from(own >> lane & 1) * by_other_end[usize::from(other >> lane & 1)]
                }))
            };
            Gains {
                shares: [share(movable[0], movable[1]), share(movable[1], movable[0])],
                rest: Vec3([across as f32 * grid.spacing[0], up as f32 * grid.spacing[1], 0.0])
                    .length(),
            }
        }));
    }

    #[inline(always)]
    pub(super) fn solve_band<S: Simd>(&self, simd: S, band: usize, packs: &mut [Pack]) {
        sweep(simd, &self.bands[band], None, &self.gains, packs);
    }

    /// Shortens the threads that are stretched by more than `strain`.
    #[inline(always)]
    pub(super) fn shorten<S: Simd>(&self, simd: S, strain: f32, packs: &mut [Pack]) {
        sweep(simd, &self.threads, Some(1.0 + strain), &self.gains, packs);
    }

    #[inline(always)]
    pub(super) fn solve_seam<S: Simd>(&self, simd: S, seam: usize, packs: &mut [Pack]) {
        if let Some(seam) = self.seams.get(seam) {
            sweep(simd, seam, None, &self.gains, packs);
        }
    }
}

/// The links of one kind and colour that start in `pack`: the pack that they end in, their pattern
/// and their number.
fn weave(
    grid: &Grid,
    tears: &Tears,
    pack: usize,
    kind: usize,
    colour: usize,
) -> Option<(usize, Pattern, usize)> {
    let [across, up] = KINDS[kind].0;
    let (column, place, up) = (pack / grid.strip, pack % grid.strip, up as usize);
    let far_column = column.checked_add_signed(across).filter(|&far| far < grid.columns)?;
    let mut movable = [0, 0];
    for lane in 0..LANES {
        let row = lane * grid.strip + place;
        let stripe = match across.unsigned_abs() {
            // A link as long as a strip starts and ends in one pack, so its lanes take turns.
            0 if up == grid.strip => lane,
            0 => place / up,
            span => column.min(far_column) / span,
        };
        let ends: [Vertex; 2] = [[column, row], [far_column, row + up]];
        if stripe % 2 == colour && row + up < grid.rows && tears.is_whole(ends) {
            for (mask, end) in movable.iter_mut().zip(ends) {
                *mask |= u8::from(!grid.is_pinned(end)) << lane;
            }
        }
    }
    let count = (movable[0] | movable[1]).count_ones() as usize;
    (count > 0).then(|| (grid.slot([far_column, place + up]).0, Pattern { kind, movable }, count))
}
