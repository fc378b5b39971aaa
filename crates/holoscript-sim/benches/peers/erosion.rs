//! The hills of `erosion_numba.py`.
//!
//! The water does the same on both sides. The peer moves sediment by looking back along the flow,
//! which loses mass, and we move it through the pipes, so the ground changes by 2 to 4% more.

use holoscript_sim::Width;
use holoscript_sim::erosion::{Erosion, ErosionSettings, Hydraulics, Weather};
use holoscript_sim::terrain::Terrain;
use libm::{cosf, sinf};
use serde_json::json;

use crate::{Outcome, Peer, Workload, best_rate, rounded};

const DT: f32 = 0.05;

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = |(side, steps)| Workload {
        name: format!("erosion {side}x{side}"),
        unit: "cell-steps",
        peer: Some(Peer {
            command: format!("erosion_numba.py --size {side} --steps {steps}"),
            tolerance: (0.0, 0.05),
        }),
        ours: Box::new(move || peers_hills(side, steps)),
    };
    [(256, 300), (2048, 24)].map(workload).into()
}

/// The peer has no crumbling and no wind, so they are off here too.
fn peers_hills(side: usize, steps: usize) -> Outcome {
    let size = (side - 1) as f32;
    let terrain = Terrain::from_fn(size, side, |x, z| {
        let (x, z) = (x + 0.5 * size, z + 0.5 * size);
        20.0 + 8.0 * sinf(0.05 * x) * cosf(0.04 * z) + 2.0 * sinf(0.21 * x + 0.17 * z)
    });
    let hydraulics = Hydraulics {
        rain: 0.01 * DT,
        evaporation: 0.02 * DT,
        pull: 9.81 * DT * DT,
        momentum: 1.0,
        capacity: 0.1 / DT,
        exchange: 0.5 * DT,
        min_tilt: 0.05,
        min_depth: 1e-3,
        full_depth: 1.0,
        shelter: 0.0,
    };
    let settings = ErosionSettings {
        time_scale: steps as f32 * Erosion::STEP,
        repose: 90.0,
        manual: Some(hydraulics),
        ..Default::default()
    };
    let mut erosion = Erosion::new(terrain, &settings, Width::best());
    let rate = best_rate(side * side * steps, || {
        erosion.step(1.0, &Weather { precipitation: &[1.0], wind: [0.0; 2] });
    });
    let mean = |total: f64| rounded(total / (side * side) as f64, 5);
    let check = json!({
        "mean_water": mean(erosion.water().map(f64::from).sum()),
        "mean_ground_change": mean(erosion.eroded() + erosion.deposited()),
    });
    Outcome { rate, check }
}
