//! Numbers that a careless caller might pass, for property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn number() -> impl Strategy<Value = f32> {
    let extremes = [0.0, -1.0, 1e-30, 1e-3, 500.0, 1e6, f32::MAX, f32::INFINITY, f32::NAN];
    prop_oneof![prop::sample::select(extremes.to_vec()), 0.0_f32..3.0]
}

/// The same `cases` in every run.
pub(crate) fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
