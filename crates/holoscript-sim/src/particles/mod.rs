//! Particles that the wind carries and that touch nothing: emitters, and rain, snow, hail and sand.

mod emitter;
mod launch;
mod precipitation;

use rayon::prelude::*;

pub use emitter::{Emitter, Particle};
pub use launch::{EmissionShape, EmitterSettings};
pub use precipitation::{Downfall, Precipitation, PrecipitationKind, PrecipitationSettings, Speck};

use crate::range::within;

/// The most particles in one emitter or one box of precipitation.
pub const MOST_PARTICLES: usize = 10_000_000;

/// Particles in a pack.
const LANES: usize = 8;

/// Packs in one thread's task: enough to be worth waking a thread for.
const TASK: usize = 4096;

/// The longest step, in seconds.
const LONGEST_STEP: f32 = 60.0;

/// The furthest that anything is from the origin, in metres.
const FURTHEST: f32 = 1e9;

/// The highest speed in m/s, and the highest acceleration in m/s².
const FASTEST: f32 = 1e6;

/// One number of eight particles.
type Row = [f32; LANES];

/// `vector` with each part no larger than `most`.
fn bounded(vector: [f32; 3], most: f32) -> [f32; 3] {
    vector.map(|part| within(part, -most, most))
}

/// Hands `work` the packs in runs, each with the index of its first. Few packs never leave this thread.
fn in_tasks<P: Send>(packs: &mut [P], work: impl Fn(usize, &mut [P]) + Sync) {
    if packs.len() > TASK {
        packs.par_chunks_mut(TASK).enumerate().for_each(|(task, packs)| work(task * TASK, packs));
    } else if !packs.is_empty() {
        work(0, packs);
    }
}
