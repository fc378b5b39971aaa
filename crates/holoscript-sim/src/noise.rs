//! Seeded noise. Every value is a hash of the seed and a place, so nothing depends on the order in
//! which values are asked for.

/// One stream of noise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise(u64);

impl Noise {
    pub(crate) fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// An independent stream for one purpose.
    pub(crate) fn fork(self, purpose: u64) -> Self {
        Self(self.bits(!purpose))
    }

    fn bits(self, index: u64) -> u64 {
        mix(self.0 ^ index.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// Uniform in 0..1.
    pub(crate) fn unit(self, index: u64) -> f32 {
        (self.bits(index) >> 40) as f32 / (1 << 24) as f32
    }

    /// Smooth noise in -1..1 along a line, with about one swing for each unit of `t`.
    pub(crate) fn wander(self, t: f64) -> f32 {
        let cell = libm::floor(t);
        let [from, to] = [0, 1].map(|end| self.unit((cell as i64 as u64).wrapping_add(end)));
        2.0 * lerp(from, to, fade((t - cell) as f32)) - 1.0
    }

    /// Gradient noise over the plane, within -1..1, with features about one unit across.
    pub(crate) fn gradient(self, at: [f32; 2]) -> f32 {
        let cell = at.map(libm::floorf);
        let (u, v) = (at[0] - cell[0], at[1] - cell[1]);
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| {
            let corner = (cell[0] as i64 + x) + ((cell[1] as i64 + z) << 32);
            let bits = self.bits(corner as u64);
            let [along, across] =
                [bits as i32, (bits >> 32) as i32].map(|part| part as f32 / i32::MAX as f32);
            along * (u - x as f32) + across * (v - z as f32)
        });
        (1.5 * lerp(lerp(a, b, fade(u)), lerp(c, d, fade(u)), fade(v))).clamp(-1.0, 1.0)
    }
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
fn mix(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

pub(crate) fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Rises from 0 to 1 with no slope or curvature at either end (Perlin 2002).
pub(crate) fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}
