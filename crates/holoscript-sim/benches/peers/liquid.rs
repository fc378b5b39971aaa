//! The tank of `fluid_taichi.py`, and a basin whose particles are stirred out of order.

use holoscript_sim::Width;
use holoscript_sim::liquid::{Liquid, LiquidSettings, Parcel, Tank, TankSettings, Walls};
use serde_json::json;

use crate::{Outcome, Peer, Workload, best_rate, rounded};

const CELL: f32 = 1.0 / 64.0;
const GRAVITY: f32 = 9.81;
const SOUND_SPEED: f32 = 20.0;

/// Particle-substeps in a batch.
const BATCH: usize = 2_000_000;

pub(crate) fn workloads() -> Vec<Workload> {
    let unit = "particle-substeps";
    let still = |particles| Workload {
        name: format!("liquid {particles}"),
        unit,
        peer: Some(Peer {
            command: format!("fluid_taichi.py --particles {particles}"),
            tolerance: (2e-4, 0.0),
        }),
        ours: Box::new(move || still_tank(particles)),
    };
    let sloshing = |particles| Workload {
        name: format!("liquid {particles} sloshing"),
        unit,
        peer: None,
        ours: Box::new(move || sloshing_tank(particles)),
    };
    [50_000, 500_000]
        .into_iter()
        .flat_map(|particles| [still(particles), sloshing(particles)])
        .collect()
}

/// Water at rest, between the peer's kind of walls. The peer does not mend drift in volume, so that
/// is set to zero, which saves no work.
fn still_tank(particles: usize) -> Outcome {
    let cells = libm::cbrt(particles as f64 / 4.0).round() as usize;
    let settings = TankSettings {
        cells: [cells, 57, cells],
        cell: [CELL; 3],
        substep: 2e-4,
        gravity: [0.0, -GRAVITY, 0.0],
        sound_speed: SOUND_SPEED,
        viscosity: 0.0,
        mending: 0.0,
        walls: Walls::Stop,
    };
    let side = 2 * cells;
    let level = 0.5 * CELL * particles as f32 / (side * side) as f32;
    let parcel = |index: usize| {
        let site = [index / side % side, index / (side * side), index % side];
        let position = site.map(|along| (0.25 + 0.5 * along as f32) * CELL);
        let squeeze = GRAVITY * (level - position[1]).max(0.0) / (SOUND_SPEED * SOUND_SPEED);
        Parcel { position, volume: CELL * CELL * CELL / 8.0, stretch: 1.0 - squeeze }
    };
    let parcels: Vec<_> = (0..particles).map(parcel).collect();
    let mut tank = Tank::new(&settings, &parcels, Width::best()).expect("the peer's tank is sound");

    let height = |tank: &Tank| tank.positions().map(|at| f64::from(at[1])).sum::<f64>();
    let start = height(&tank);
    let substeps = (BATCH / particles).max(1);
    let rate = best_rate(particles * substeps, || tank.advance(substeps));
    let check = json!({
        "mean_height_vs_start": rounded(height(&tank) / start, 4),
        "max_speed": top_speed(tank.velocities()),
    });
    Outcome { rate, check }
}

/// A world's basin, with the default one's cells, after four seconds of tilt and storm have stirred it.
fn sloshing_tank(particles: usize) -> Outcome {
    const STORM: [f32; 3] = [60.0, 0.0, 30.0];
    let usual = LiquidSettings::default();
    let scale = (particles as f32 / usual.particles as f32).sqrt();
    let size = [usual.size[0] * scale, usual.size[1], usual.size[2] * scale];
    let gravity = [0.5 / scale, -GRAVITY, 0.0];
    let mut liquid =
        Liquid::new(&LiquidSettings { particles, size, gravity, ..usual }, Width::best());
    liquid.step(4.0, STORM);

    let in_tick = liquid.substeps() as usize / 240;
    let ticks = BATCH.div_ceil(particles * in_tick);
    let rate = best_rate(particles * in_tick * ticks, || {
        (0..ticks).for_each(|_| liquid.step(1.0 / 60.0, STORM));
    });
    let check = json!({
        "substeps_a_tick": in_tick,
        "volume_ratio": rounded(liquid.volume_ratio(), 4),
        "max_speed": top_speed(liquid.velocities()),
    });
    Outcome { rate, check }
}

fn top_speed(velocities: impl Iterator<Item = [f32; 3]>) -> f64 {
    let squares = velocities.map(|velocity| velocity.iter().map(|part| part * part).sum());
    rounded(squares.fold(0.0, f32::max).sqrt(), 4)
}
