//! The inner loop of the cloth solver: a list of links, applied one after another.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::vector::{Lanes, Pack};

/// A rest length, and each end's share of a correction in each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gains {
    pub shares: [Lanes; 2],
    pub rest: f32,
}

/// Eight links, from the lanes of one pack to those of another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub ends: [u32; 2],
    pub gains: u32,
    /// The far ends are one lane further on.
    pub crosses_strips: bool,
}

/// Brings each link towards its rest length or, with `slack`, shortens only those that are longer
/// than that many rest lengths.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    links: &[Link],
    slack: Option<f32>,
    gains: &[Gains],
    packs: &mut [Pack],
) {
    for link in links {
        let gains = &gains[link.gains as usize];
        if link.crosses_strips {
            link.solve::<S, true>(simd, slack, gains, packs);
        } else {
            link.solve::<S, false>(simd, slack, gains, packs);
        }
    }
}

impl Link {
    #[inline(always)]
    fn solve<S: Simd, const CROSSES: bool>(
        &self,
        simd: S,
        slack: Option<f32>,
        gains: &Gains,
        packs: &mut [Pack],
    ) {
        let (near, far) = (self.ends[0] as usize, self.ends[1] as usize);
        let (a, b) = (packs[near].load(simd), packs[far].load(simd));
        let way = if CROSSES { b.next_lane() - a } else { b - a };
        let rest = f32x8::splat(simd, gains.rest * slack.unwrap_or(1.0));
        let excess = f32x8::splat(simd, 1.0) - rest / way.length();
        let excess = if slack.is_some() { excess.max(0.0) } else { excess };
        packs[near].store(a + way * (excess * gains.shares[0].load(simd)));
        let pull = way * (excess * gains.shares[1].load(simd));
        // Links that cross may start and end in one pack.
        let moved = if CROSSES { packs[far].load(simd) - pull.previous_lane() } else { b - pull };
        packs[far].store(moved);
    }
}
