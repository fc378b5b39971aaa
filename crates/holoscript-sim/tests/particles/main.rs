//! Emitters and precipitation.

mod emitter;
#[path = "../machines/mod.rs"]
mod machines;
mod precipitation;

const TICK: f32 = 1.0 / 60.0;
const ZERO: [f32; 3] = [0.0; 3];

/// Numbers that no solver may turn into NaN.
const ODD: [f32; 7] = [0.0, -1.0, 1e-30, 1e30, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (count, total) =
        values.fold((0.0, 0.0), |(n, sum), value| (n + 1.0, sum + f64::from(value)));
    (total / count) as f32
}

fn length(vector: [f32; 3]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

#[track_caller]
fn assert_near(value: f32, expected: f32, within: f32) {
    assert!((value - expected).abs() <= within, "{value} is not within {within} of {expected}");
}
