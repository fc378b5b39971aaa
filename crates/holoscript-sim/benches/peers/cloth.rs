//! The flag of `cloth_taichi.py`, and crowds of flags as a world has them.

use holoscript_sim::Width;
use holoscript_sim::cloth::{Cloth, ClothSettings, Manual, Surroundings};
use rayon::prelude::*;
use serde_json::json;

use crate::{Outcome, Peer, Workload, best_rate, rounded};

const TICK: f32 = 1.0 / 60.0;
const SUBSTEPS: u32 = 20;

pub(crate) fn workloads() -> Vec<Workload> {
    let flags = [(64, 60), (256, 10)].map(|(side, frames)| Workload {
        name: format!("cloth {side}x{side}"),
        unit: "vertex-substeps",
        peer: Some(Peer {
            command: format!("cloth_taichi.py --size {side} --frames {frames}"),
            tolerance: (0.003, 0.0),
        }),
        ours: Box::new(move || peers_flag(side, frames)),
    });
    let crowds = [(8, 5.0), (16, 5.0), (16, 15.0)].map(|(side, wind)| Workload {
        name: format!("1000 flags {side}x{side}, {wind} m/s"),
        unit: "vertex-substeps, with air and tethers",
        peer: None,
        ours: Box::new(move || crowd(side, wind)),
    });
    flags.into_iter().chain(crowds).collect()
}

/// The peer has no air, tethers or strain limit, so they are off here too.
fn peers_flag(side: usize, frames: usize) -> Outcome {
    let settings = ClothSettings {
        size: [1.0, 1.0],
        vertices: [side, side],
        damping: 2.0,
        drag: 0.0,
        manual: Some(Manual { substeps: SUBSTEPS, compliance: [0.0, 1e-6, 1e-4] }),
        ..Default::default()
    };
    let mut flag = Cloth::new(&settings, Width::best());
    let surroundings = Surroundings { gravity: [6.0, -9.81, 2.0], ..Default::default() };
    let rate = best_rate(side * side * SUBSTEPS as usize * frames, || {
        (0..frames).for_each(|_| flag.step(TICK, &surroundings));
    });
    let centre = flag.centre().map(|at| rounded(at, 3));
    Outcome { rate, check: json!({ "constraints": flag.constraints(), "centre": centre }) }
}

fn crowd(side: usize, wind: f32) -> Outcome {
    const FRAMES: usize = 15;
    let flag = |seed| {
        Cloth::new(
            &ClothSettings { vertices: [side, side], seed, ..Default::default() },
            Width::best(),
        )
    };
    let mut flags: Vec<_> = (0..1000).map(flag).collect();
    let surroundings = Surroundings { wind: [0.96 * wind, 0.0, 0.28 * wind], ..Default::default() };
    let ticks_a_second = best_rate(FRAMES, || {
        (0..FRAMES)
            .for_each(|_| flags.par_iter_mut().for_each(|flag| flag.step(TICK, &surroundings)));
    });
    let substeps = flags.iter().map(Cloth::substeps).sum::<u64>() as f64 / (6 * FRAMES) as f64;
    Outcome {
        rate: ticks_a_second * substeps * (side * side) as f64,
        check: json!({ "times_real_time": rounded(ticks_a_second / 60.0, 2) }),
    }
}
