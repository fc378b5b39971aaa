//! Randomness hashed from a seed, a purpose and an index, so that a new use never shifts an old one.

/// A stream of random numbers that is read by index, in any order.
///
/// ```
/// use holoscript_weather::Roll;
///
/// let spawn = Roll::new(7, "spawn");
/// assert_eq!(spawn.unit(3), Roll::new(7, "spawn").unit(3));
/// assert_ne!(spawn.unit(3), Roll::new(7, "loot").unit(3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Roll(u64);

/// 2^64 over the golden ratio: the step of SplitMix64 (Steele, Lea and Flood, 2014).
const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser.
#[inline]
const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Roll {
    /// The stream that `seed` gives for `purpose`.
    pub fn new(seed: u64, purpose: &str) -> Roll {
        let seeded = Roll(mix(seed.wrapping_add(STEP)));
        purpose.bytes().fold(seeded, |roll, byte| roll.branch(u64::from(byte)))
    }

    /// A stream of its own for the thing numbered `index`, which needs several draws.
    #[inline]
    pub const fn branch(self, index: u64) -> Roll {
        Roll(self.bits(index))
    }

    /// The 64 random bits at `index`.
    #[inline]
    pub const fn bits(self, index: u64) -> u64 {
        let steps = index.wrapping_add(1).wrapping_mul(STEP);
        mix(self.0.wrapping_add(steps))
    }

    /// The draw at `index`, uniform from 0 up to but not including 1.
    #[inline]
    pub fn unit(self, index: u64) -> f64 {
        (self.bits(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// The draw at `index`, uniform from `low` to `high`.
    #[inline]
    pub fn between(self, index: u64, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit(index)
    }

    /// The draw at `index`, uniform over the whole numbers below `bound`. A bound of 0 gives 0.
    #[inline]
    pub fn below(self, index: u64, bound: u64) -> u64 {
        ((u128::from(self.bits(index)) * u128::from(bound)) >> 64) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_splitmix64() {
        assert_eq!(Roll(0).bits(0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(Roll(0).bits(1), 0x6e78_9e6a_a1b9_65f4);
    }

    #[test]
    fn draws_of_neighbouring_seeds_and_purposes_are_uniform_and_independent() {
        let base = Roll::new(1, "a");
        for other in [Roll::new(2, "a"), Roll::new(1, "b"), base.branch(0)] {
            let mut pairs = [0u32; 16];
            for index in 0..16_000 {
                pairs[(base.below(index, 4) * 4 + other.below(index, 4)) as usize] += 1;
            }
            assert!(pairs.iter().all(|n| (870..1130).contains(n)), "{pairs:?}");
        }
    }
}
