//! Shuffles between the two layouts that the transfer kernel works in.
//!
//! In a *row*, each of eight lanes holds one number of one particle. A *pair* holds four numbers
//! (x, y, z and mass) of particle `k` in its low half, and those of particle `k + 4` in its high half.

use fearless_simd::{f32x4, f32x8, prelude::*, u32x8};

use super::grid::Node;

/// The pair that has a row's lanes `K` and `K + 4` all over its two halves.
#[inline(always)]
pub(super) fn spread<S: Simd, const K: usize>(row: f32x8<S>) -> f32x8<S> {
    let bytes = u32x8::splat(row.simd, 0x0302_0100 + 0x0404_0404 * K as u32);
    row.swizzle_dyn_within_blocks(bytes.to_bytes())
}

/// Turns four rows into four pairs, or back.
#[inline(always)]
pub(super) fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ac_front, ac_back) = zip_halves(a, c);
    let (bd_front, bd_back) = zip_halves(b, d);
    let (first, second) = zip_halves(ac_front, bd_front);
    let (third, fourth) = zip_halves(ac_back, bd_back);
    [first, second, third, fourth]
}

#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    (
        a_low.zip_low(b_low).combine(a_high.zip_low(b_high)),
        a_low.zip_high(b_low).combine(a_high.zip_high(b_high)),
    )
}

/// The pair of two grid nodes.
#[inline(always)]
pub(super) fn join<S: Simd>(simd: S, low: Node, high: Node) -> f32x8<S> {
    f32x4::simd_from(simd, low).combine(f32x4::simd_from(simd, high))
}
