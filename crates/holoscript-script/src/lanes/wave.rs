//! The sine and the cosine to the same bits as `libm`'s. It is the same method,
//! fdlibm's (Sun Microsystems, 1993), with its branches turned into selections so that it vectorises.
//! The rare arguments for which that method takes further steps are left to `libm`.
#![allow(clippy::excessive_precision, reason = "the coefficients are given as they were published")]

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4};

/// Adding this rounds to a whole number, and leaves that in the low bits.
const ROUNDER: f64 = 1.5 / f64::EPSILON;

/// A quarter turn in two parts, of which the first has only 33 bits and so multiplies exactly.
const QUARTER_TURN: [f64; 2] = [1.570_796_326_734_125_614_17, 6.077_100_506_506_192_249_32e-11];

/// Minimax coefficients within an eighth of a turn: of x³, x⁵, ... and of x⁴, x⁶, ...
const SINE: [f64; 6] = [
    -1.666_666_666_666_663_243_48e-1,
    8.333_333_333_322_489_461_24e-3,
    -1.984_126_982_985_794_931_34e-4,
    2.755_731_370_707_006_767_89e-6,
    -2.505_076_025_340_686_341_95e-8,
    1.589_690_995_211_550_102_21e-10,
];
const COSINE: [f64; 6] = [
    4.166_666_666_666_660_190_37e-2,
    -1.388_888_888_887_410_957_49e-3,
    2.480_158_728_947_672_941_78e-5,
    -2.755_731_435_139_066_330_35e-7,
    2.087_572_321_298_174_827_90e-9,
    -1.135_964_755_778_819_482_65e-11,
];

/// The sine of `x` plus so many quarter turns, or NaN if `libm` must be asked.
#[inline(always)]
pub(super) fn wave(x: f64, quarters: u64) -> f64 {
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (turns, quadrant) = (rounded - ROUNDER, rounded.to_bits().wrapping_add(quarters));
    let (rough, correction) = (x - turns * QUARTER_TURN[0], turns * QUARTER_TURN[1]);
    let head = rough - correction;
    let tail = (rough - head) - correction;

    let square = head * head;
    let (cube, fourth, s, c) = (square * head, square * square, SINE, COSINE);
    let odd = s[1] + square * (s[2] + square * s[3]) + square * fourth * (s[4] + square * s[5]);
    let unreduced = head + cube * (s[0] + square * odd);
    let reduced = head - ((square * (0.5 * tail - cube * odd) - tail) - cube * s[0]);
    let sine = if turns == 0.0 { unreduced } else { reduced };

    let even = square * (c[0] + square * (c[1] + square * c[2]))
        + fourth * fourth * (c[3] + square * (c[4] + square * c[5]));
    let (half, leading) = (0.5 * square, 1.0 - 0.5 * square);
    let cosine = leading + (((1.0 - leading) - half) + (square * even - head * tail));

    let magnitude = if quadrant & 1 == 0 { sine } else { cosine };
    // Not tiny or huge, not near the edge of a quadrant, and with few bits lost in the reduction.
    let (size, rest) = (x.abs(), head.abs());
    let is_ordinary =
        (size > 1e-7) & (size < 1e6) & (rest < FRAC_PI_4 - 1e-4) & (rest * 32768.0 > size);
    if is_ordinary { f64::from_bits(magnitude.to_bits() ^ (quadrant & 2) << 62) } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use crate::Value;
    use crate::lanes::vector::waves;
    use crate::lanes::{Column, LANES};

    #[test]
    fn a_column_of_waves_has_the_bits_that_libm_gives() {
        let (mut state, mut asked, mut answered) = (1_u64, 0, 0);
        for round in 0..20_000 {
            let angles: Column = std::array::from_fn(|_| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let spread = (state as i64 >> 11) as f64 / (1_u64 << 52) as f64;
                // Half lie around multiples of an eighth of a turn, where the method changes course.
                let centre =
                    f64::from(round % 2 * (round / 2 % 41 - 20)) * std::f64::consts::FRAC_PI_4;
                (centre + libm::scalbn(spread, round % 47 - 25)).into()
            });
            for (quarters, exact) in [(0, libm::sin as fn(f64) -> f64), (1, libm::cos)] {
                let mut out = [Value::NULL; LANES];
                waves(Level::new(), &mut out, &angles, quarters);
                asked += LANES;
                for (angle, result) in angles.iter().zip(out).filter(|(_, r)| !r.float().is_nan()) {
                    assert_eq!(result, exact(angle.float()).into(), "{angle:?}");
                    answered += 1;
                }
            }
        }
        assert!(answered > asked / 2, "{answered} of {asked}");
    }
}
