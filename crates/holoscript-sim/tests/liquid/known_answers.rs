//! What physics says that a liquid must do.

use std::f32::consts::PI;

use holoscript_sim::Width;
use holoscript_sim::liquid::{Liquid, LiquidSettings, Parcel, Tank, TankSettings, Walls};

use super::{TICK, basin, blow};

const GRAVITY: f32 = 9.81;

/// The depth of a level liquid: twice the mean height of its particles.
fn depth(heights: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = heights.len() as f32;
    2.0 * heights.sum::<f32>() / count
}

#[test]
fn a_dam_break_settles_at_the_depth_that_its_volume_gives() {
    let settings = TankSettings {
        cells: [24, 20, 4],
        cell: [0.05; 3],
        substep: 0.001,
        gravity: [0.0, -GRAVITY, 0.0],
        sound_speed: 20.0,
        viscosity: 0.04,
        mending: TankSettings::USUAL_MENDING,
        walls: Walls::Mirror,
    };
    // A column 0.4 m long and 0.75 m high, in a tank 1.2 m long.
    let parcels: Vec<_> = (0..16 * 30 * 8)
        .map(|n| Parcel {
            position: [n % 16, n / 16 % 30, n / 480].map(|index| (index as f32 + 0.5) * 0.025),
            volume: 0.025 * 0.025 * 0.025,
            stretch: 1.0,
        })
        .collect();
    let mut tank = Tank::new(&settings, &parcels, Width::best()).unwrap();
    tank.advance(10_000);

    let settled = depth(tank.positions().map(|at| at[1]));
    assert!((settled / 0.25 - 1.0).abs() < 0.03, "{settled}");
    assert!(tank.velocities().flatten().all(|speed| speed.abs() < 0.1));
}

#[test]
fn a_tank_sloshes_at_its_natural_period() {
    // Under tilted gravity a level liquid starts at one end of a swing.
    let (length, height) = (3.0, 0.6);
    let gravity = [0.3, -GRAVITY, 0.0];
    let settings = LiquidSettings { gravity, ..basin(4_000, [length, height, 0.6]) };
    let mut liquid = Liquid::new(&settings, Width::best());
    let mut turns = Vec::new();
    let mut rightward = true;
    for tick in 1..=600 {
        liquid.step(TICK, [0.0; 3]);
        if (liquid.velocities().map(|v| v[0]).sum::<f32>() > 0.0) != rightward {
            rightward = !rightward;
            turns.push(tick as f32 * TICK);
        }
    }
    let period = 2.0 * turns[turns.len() - 1] / turns.len() as f32;
    let wavenumber = PI / length;
    let expected = 2.0 * PI / (GRAVITY * wavenumber * libm::tanhf(wavenumber * height)).sqrt();
    assert!((period / expected - 1.0).abs() < 0.03, "{period} s, not {expected} s");
}

#[test]
fn volume_holds_through_five_minutes_of_storm() {
    let settings = LiquidSettings { viscosity: 0.001, ..basin(1_800, [2.6, 1.0, 1.2]) };
    let mut liquid = Liquid::new(&settings, Width::best());
    let mut highest = 0.0f32;
    for second in 0..300 {
        let (sin, cos) = libm::sincosf(second as f32 / 40.0);
        liquid.step(1.0, [70.0 * cos, 0.0, 70.0 * sin]);
        highest = highest.max(liquid.wave_height());
        let ratio = liquid.volume_ratio();
        assert!((ratio - 1.0).abs() < 0.02, "{ratio} after {second} s");
    }
    assert!(highest > 0.4, "{highest}");

    // The level that it comes back to owes nothing to the solver's own measure of volume.
    blow(&mut liquid, [0.0; 3], 40);
    let level = depth(liquid.positions().map(|at| at[1] + 0.5));
    assert!((level - 1.0).abs() < 0.02, "{level}");
}
