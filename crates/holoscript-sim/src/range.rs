//! Brings a caller's numbers into the range that a solver can work with.

/// `value` within `low..=high`; NaN counts as zero.
pub(crate) fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }.clamp(low, high)
}
