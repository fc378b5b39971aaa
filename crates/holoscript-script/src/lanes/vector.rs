//! Operations on whole columns, as if every lane held a number. Each gives the lanes for which that
//! did not do. Nothing is fused or reordered, so every width of vector gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use holoscript_syntax::ast::BinaryOp;

use super::wave::wave;
use super::{Column, LANES, Mask};
use crate::Value;

const WIDTH: usize = 8;

#[inline(always)]
fn load<S: Simd>(simd: S, column: &Column, part: usize) -> f64x8<S> {
    column.as_chunks::<WIDTH>().0[part].map(Value::float).simd_into(simd)
}

/// Joins the bits that `test` gives for each part of a column.
#[inline(always)]
fn mask(mut test: impl FnMut(usize) -> Mask) -> Mask {
    let mut mask = 0;
    for part in 0..LANES / WIDTH {
        mask |= test(part) << (part * WIDTH);
    }
    mask
}

#[inline(always)]
fn each<S: Simd>(out: &mut Column, compute: impl Fn(usize) -> f64x8<S>) -> Mask {
    mask(
        #[inline(always)]
        |part| {
            let result = compute(part);
            out.as_chunks_mut().0[part] = <[f64; WIDTH]>::from(result).map(Value::from_float);
            result.simd_eq(result).to_bitmask()
        },
    ) ^ Mask::MAX
}

pub(super) fn arithmetic(
    level: Level,
    op: BinaryOp,
    out: &mut Column,
    a: &Column,
    b: &Column,
) -> Mask {
    macro_rules! apply {
        ($operator:tt) => {
            dispatch!(level, simd => each(out, #[inline(always)] |part| load(simd, a, part) $operator load(simd, b, part)))
        };
    }
    match op {
        BinaryOp::Add => apply!(+),
        BinaryOp::Subtract => apply!(-),
        BinaryOp::Multiply => apply!(*),
        BinaryOp::Divide => apply!(/),
        _ => Mask::MAX,
    }
}

/// The sine of each angle plus so many quarter turns.
pub(super) fn waves(level: Level, out: &mut Column, angles: &Column, quarters: u64) -> Mask {
    dispatch!(level, simd => {
        let mut results = *angles;
        results.iter_mut().for_each(|x| *x = Value::from_float(wave(x.float(), quarters)));
        each(out, #[inline(always)] |part| load(simd, &results, part))
    })
}

pub(super) fn not_finite(level: Level, column: &Column) -> Mask {
    dispatch!(level, simd => {
        !mask(#[inline(always)] |part| load(simd, column, part).abs().simd_lt(f64::INFINITY).to_bitmask())
    })
}

/// The lanes in which `a` is less than, equal to and greater than `b`. The others do not hold two numbers.
pub(super) fn orderings(level: Level, a: &Column, b: &Column) -> [Mask; 3] {
    dispatch!(level, simd => [
        mask(#[inline(always)] |part| load(simd, a, part).simd_lt(load(simd, b, part)).to_bitmask()),
        mask(#[inline(always)] |part| load(simd, a, part).simd_eq(load(simd, b, part)).to_bitmask()),
        mask(#[inline(always)] |part| load(simd, a, part).simd_gt(load(simd, b, part)).to_bitmask()),
    ])
}
