//! A liquid as a world uses it: wind, odd settings, and the same bits everywhere.

mod known_answers;
#[path = "../machines/mod.rs"]
mod machines;
mod reference;

use holoscript_sim::Width;
use holoscript_sim::liquid::{Liquid, LiquidSettings};
use machines::{assert_same_bits_on_all, digest};

const TICK: f32 = 1.0 / 60.0;

fn basin(particles: usize, size: [f32; 3]) -> LiquidSettings {
    LiquidSettings { particles, size, ..LiquidSettings::default() }
}

/// Three metres by two, as fine as the default basin.
fn pond() -> LiquidSettings {
    basin(4_700, [3.0, 1.0, 2.0])
}

fn blow(liquid: &mut Liquid, wind: [f32; 3], seconds: u32) {
    (0..seconds).for_each(|_| liquid.step(1.0, wind));
}

fn mean_wave_height(settings: &LiquidSettings, speed: f32) -> f32 {
    let mut liquid = Liquid::new(settings, Width::best());
    let wind = [0.96 * speed, 0.0, 0.28 * speed];
    blow(&mut liquid, wind, 3);
    let heights = (0..20).map(|_| {
        liquid.step(0.15, wind);
        liquid.wave_height()
    });
    heights.sum::<f32>() / 20.0
}

#[test]
fn without_wind_the_liquid_lies_flat_and_still() {
    let mut liquid = Liquid::new(&pond(), Width::best());
    blow(&mut liquid, [0.0; 3], 20);
    assert!(liquid.wave_height() < 0.01, "{}", liquid.wave_height());
    assert!(liquid.velocities().flatten().all(|speed| speed.abs() < 0.005));
    assert!((liquid.volume_ratio() - 1.0).abs() < 0.002);
    let surface = liquid.surface();
    assert_eq!(surface.heights.len(), surface.points[0] * surface.points[1]);
    assert!(surface.heights.iter().all(|height| (height - 0.5).abs() < 0.01));
}

#[test]
fn a_breeze_shows_and_more_wind_raises_higher_waves() {
    let [breeze, fresh, gale] = [3.0, 7.0, 20.0].map(|speed| mean_wave_height(&pond(), speed));
    assert!(breeze > 0.04, "{breeze}");
    assert!(fresh > 1.5 * breeze && gale > 1.2 * fresh, "{breeze} {fresh} {gale}");
}

#[test]
fn wind_drags_the_surface_its_own_way() {
    for (axis, sign) in [(0, 1.0), (0, -1.0), (2, 1.0), (2, -1.0)] {
        let mut liquid = Liquid::new(&pond(), Width::best());
        let mut wind = [0.0; 3];
        wind[axis] = 8.0 * sign;
        blow(&mut liquid, wind, 4);
        // The top goes with the wind and the bottom comes back, so height and speed go together.
        let shear: f32 =
            liquid.positions().zip(liquid.velocities()).map(|(at, v)| at[1] * v[axis]).sum();
        assert!(shear * sign > 0.0, "along {axis}, {sign}: {shear}");
    }
}

#[test]
fn a_thick_liquid_has_lower_waves() {
    let syrup = LiquidSettings { viscosity: 0.5, ..pond() };
    assert!(mean_wave_height(&syrup, 5.0) < 0.7 * mean_wave_height(&pond(), 5.0));
}

#[test]
fn the_tick_rate_does_not_change_the_liquid() {
    let [slow, usual, fast] = [1, 60, 1000].map(|rate| {
        let mut liquid = Liquid::new(&pond(), Width::best());
        (0..rate).for_each(|_| liquid.step(1.0 / rate as f32, [9.0, 0.0, 2.0]));
        liquid.positions().collect::<Vec<_>>()
    });
    assert!(slow == usual && usual == fast);
}

#[test]
fn threads_and_vector_width_do_not_change_a_bit() {
    let run = |width, wind| {
        // Four slabs, a block that is not full, and time to be sorted again.
        let settings = LiquidSettings { viscosity: 0.002, ..basin(9_003, [4.0, 0.8, 2.0]) };
        let mut liquid = Liquid::new(&settings, width);
        blow(&mut liquid, [wind, 0.0, 10.0], 3);
        liquid
    };
    assert_same_bits_on_all(|width| run(width, 40.0));
    assert_ne!(digest(&run(Width::best(), 40.0)), digest(&run(Width::best(), 41.0)));
}

fn assert_sane(settings: &LiquidSettings) {
    let mut liquid = Liquid::new(settings, Width::best());
    assert_eq!(liquid.len(), settings.particles.max(1));
    for (dt, wind) in [
        (TICK, [70.0, 5.0, -30.0]),
        (0.4, [70.0, 0.0, 0.0]),
        (0.001, [1e-25, 0.0, 0.0]),
        (TICK, [f32::NAN, 0.0, f32::INFINITY]),
        (TICK, [1e19, 0.0, 0.0]),
        (f32::NAN, [0.0; 3]),
        (-1.0, [0.0; 3]),
    ] {
        liquid.step(dt, wind);
    }
    let measures = [liquid.wave_height(), liquid.volume_ratio()];
    let mut numbers = liquid.positions().chain(liquid.velocities()).flatten().chain(measures);
    assert!(numbers.all(f32::is_finite), "{settings:?}");
    assert!((liquid.volume_ratio() - 1.0).abs() < 0.1, "{settings:?}: {}", liquid.volume_ratio());
    for axis in [0, 2].into_iter().filter(|&axis| !settings.size[axis].is_nan()) {
        let half = 0.5001 * settings.size[axis].max(1e-3);
        assert!(liquid.positions().all(|at| at[axis].abs() <= half), "{settings:?}");
    }
}

#[test]
fn any_number_of_particles_fills_any_basin() {
    let sizes = [
        [8.0, 1.0, 8.0],
        [3.0, 0.3, 0.5],
        [0.0; 3],
        [8.0, 0.0, 8.0],
        [0.01, 100.0, 0.01],
        [5000.0, 1.0, 0.1],
        [0.1, 1.0, 5000.0],
        [4000.0, 2.0, 4000.0],
        [3000.0; 3],
        [-1.0, f32::NAN, f32::INFINITY],
    ];
    for size in sizes {
        for particles in [0, 1, 2, 3, 7, 9, 28, 100, 1_001] {
            assert_sane(&basin(particles, size));
        }
    }
}

#[test]
fn any_gravity_and_viscosity_give_a_sane_liquid() {
    let pulls = [[0.0; 3], [0.0, 9.81, 0.0], [9.81, 0.0, 0.0], [3.0, -1e30, f32::NAN]];
    for gravity in pulls {
        for viscosity in [-1.0, 1e-3, f32::INFINITY] {
            assert_sane(&LiquidSettings { gravity, viscosity, ..basin(1_500, [2.0, 1.0, 2.0]) });
        }
    }
}
