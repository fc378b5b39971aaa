//! Easing and mixing of values.

/// A value that can be mixed with another of its type.
pub(crate) trait Mix: Copy {
    /// `self` at a weight of 0, `other` at 1.
    fn mix(self, other: Self, weight: f64) -> Self;
}

impl Mix for f64 {
    #[inline]
    fn mix(self, other: f64, weight: f64) -> f64 {
        self + (other - self) * weight
    }
}

impl Mix for f32 {
    fn mix(self, other: f32, weight: f64) -> f32 {
        f64::from(self).mix(f64::from(other), weight) as f32
    }
}

impl<T: Mix, const N: usize> Mix for [T; N] {
    #[inline]
    fn mix(self, other: Self, weight: f64) -> Self {
        std::array::from_fn(|i| self[i].mix(other[i], weight))
    }
}

/// Smoothstep: 0 up to 0, 1 from 1 on, and level at both ends.
#[inline]
pub(crate) fn ease(progress: f64) -> f64 {
    let t = progress.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
