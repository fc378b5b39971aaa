//! Births, flights and deaths.

use std::f32::consts::PI;

use holoscript_sim::Width;
use holoscript_sim::particles::{EmissionShape, Emitter, EmitterSettings, Particle};

use super::machines::{assert_same_bits_on_all, digest};
use super::{ODD, TICK, ZERO, assert_near, length, mean};

fn usual() -> EmitterSettings {
    EmitterSettings { max_count: 100_000, drag: 0.0, ..EmitterSettings::default() }
}

fn run(settings: &EmitterSettings, ticks_a_second: u32, seconds: u32, wind: [f32; 3]) -> Emitter {
    let mut emitter = Emitter::new(settings, Width::best());
    for _ in 0..ticks_a_second * seconds {
        emitter.step(1.0 / ticks_a_second as f32, ZERO, wind);
    }
    emitter
}

/// Ten thousand particles at the moment of their birth.
fn newborn(settings: EmitterSettings) -> Vec<Particle> {
    run(&EmitterSettings { rate: 0.0, burst: 10_000, ..settings }, 1, 1, ZERO).particles().collect()
}

#[test]
fn the_number_alive_is_the_rate_times_the_mean_lifetime_at_any_tick_rate() {
    for lifetime in [[1.0, 3.0], [0.1, 0.3]] {
        let settings = EmitterSettings { rate: 5_000.0, lifetime, ..usual() };
        let expected = 2_500.0 * (lifetime[0] + lifetime[1]);
        for ticks_a_second in [1, 60, 500] {
            let emitter = run(&settings, ticks_a_second, 4, ZERO);
            assert_near(emitter.len() as f32, expected, 0.03 * expected);
            assert!(emitter.particles().all(|particle| (0.0..1.0).contains(&particle.age)));
        }
    }
}

#[test]
fn a_rate_of_less_than_one_a_tick_adds_up() {
    let settings = EmitterSettings { rate: 0.45, lifetime: [100.0; 2], ..usual() };
    assert_eq!(run(&settings, 60, 10, ZERO).len(), 4);
}

#[test]
fn no_more_than_the_most_are_alive() {
    let settings = EmitterSettings { rate: 1e12, burst: usize::MAX, max_count: 37, ..usual() };
    assert_eq!(run(&settings, 60, 5, ZERO).len(), 37);
}

#[test]
fn a_burst_lives_out_its_range_of_lifetimes() {
    let settings = EmitterSettings { rate: 0.0, lifetime: [1.0, 2.0], ..usual() };
    let mut emitter = run(&settings, 60, 1, ZERO);
    assert!(emitter.is_empty());
    emitter.burst(3_001);
    let alive = [0.0, 0.99, 0.51, 0.51].map(|dt| {
        emitter.step(dt, ZERO, ZERO);
        emitter.len()
    });
    assert_eq!([alive[0], alive[1], alive[3]], [3_001, 3_001, 0]);
    assert_near(alive[2] as f32, 1_500.0, 100.0);
}

#[test]
fn without_drag_a_particle_follows_its_parabola() {
    let gravity = [0.0, -9.81, 0.0];
    let (speed, direction) = ([5.0; 2], [3.0, 4.0, 0.0]);
    let settings = EmitterSettings { rate: 100.0, speed, direction, cone: 0.0, gravity, ..usual() };
    for ticks_a_second in [1, 60] {
        let emitter = run(&settings, ticks_a_second, 3, [20.0, 0.0, 0.0]);
        assert_near(emitter.len() as f32, 200.0, 1.0);
        for Particle { position, velocity, age } in emitter.particles() {
            let t = 2.0 * age;
            assert_near(position[0], 3.0 * t, 1e-3);
            assert_near(position[1], 4.0 * t - 0.5 * 9.81 * t * t, 1e-3);
            assert_near(velocity[1], 4.0 - 9.81 * t, 1e-3);
        }
    }
}

#[test]
fn drag_brings_a_particle_to_the_wind_and_to_its_terminal_speed() {
    let gravity = [0.0, -8.0, 0.0];
    for drag in [0.5, 4.0, 1e5] {
        let settings = EmitterSettings { rate: 50.0, speed: [0.0; 2], gravity, drag, ..usual() };
        for Particle { position, velocity, age } in
            run(&settings, 60, 3, [6.0, 0.0, 0.0]).particles()
        {
            let caught_up = -libm::expm1f(-drag * 2.0 * age);
            assert_near(velocity[0], 6.0 * caught_up, 1e-3);
            assert_near(velocity[1], -8.0 / drag * caught_up, 1e-3);
            assert_near(position[0], 6.0 * (2.0 * age - caught_up / drag), 1e-3);
        }
    }
}

#[test]
fn particles_fill_their_cone_and_their_range_of_speeds() {
    for (axis, sign, cone) in [(0, 1.0, 0.4), (2, -1.0, 1.0), (1, 1.0, PI)] {
        let mut direction = ZERO;
        direction[axis] = 7.0 * sign;
        let all = newborn(EmitterSettings { direction, cone, speed: [2.0, 4.0], ..usual() });
        let speeds = || all.iter().map(|particle| length(particle.velocity));
        let cosines = || all.iter().map(|p| sign * p.velocity[axis] / length(p.velocity));
        assert!(speeds().all(|speed| (1.999..4.001).contains(&speed)));
        assert_near(mean(speeds()), 3.0, 0.03);
        assert_near(cosines().fold(1.0, f32::min), libm::cosf(cone), 0.002);
        assert_near(mean(cosines()), 0.5 * (1.0 + libm::cosf(cone)), 0.02);
    }
}

#[test]
fn jitter_shakes_each_part_of_the_velocity() {
    let all = newborn(EmitterSettings { speed: [0.0; 2], jitter: 0.3, ..usual() });
    for axis in 0..3 {
        assert_near(mean(all.iter().map(|p| p.velocity[axis])), 0.0, 0.01);
        assert_near(mean(all.iter().map(|p| p.velocity[axis].abs())), 0.15, 0.01);
    }
}

#[test]
fn each_shape_is_filled_evenly() {
    // The mean distance from the origin along each axis.
    let disc = 8.0 / (3.0 * PI);
    for (shape, expected) in [
        (EmissionShape::Point, ZERO),
        (EmissionShape::Sphere { radius: 2.0 }, [0.75; 3]),
        (EmissionShape::Disc { radius: 2.0 }, [disc, 0.0, disc]),
        (EmissionShape::Box { size: [1.0, 2.0, 4.0] }, [0.25, 0.5, 1.0]),
    ] {
        let all = newborn(EmitterSettings { shape, ..usual() });
        for (axis, expected) in expected.into_iter().enumerate() {
            assert_near(mean(all.iter().map(|p| p.position[axis].abs())), expected, 0.02);
            assert_near(mean(all.iter().map(|p| p.position[axis])), 0.0, 0.04);
        }
    }
}

#[test]
fn a_moving_emitter_leaves_an_even_trail() {
    let settings = EmitterSettings { rate: 100.0, speed: [0.0; 2], ..usual() };
    let mut emitter = Emitter::new(&settings, Width::best());
    emitter.step(0.0, ZERO, ZERO);
    emitter.step(1.0, [10.0, 0.0, 0.0], ZERO);
    assert_eq!(emitter.len(), 100);
    for (index, particle) in emitter.particles().enumerate() {
        assert_near(particle.position[0], 0.1 * (index + 1) as f32, 1e-4);
    }
}

#[test]
fn odd_numbers_give_finite_particles() {
    for (odd, other) in ODD.into_iter().flat_map(|odd| ODD.map(|other| (odd, other))) {
        let settings = EmitterSettings {
            seed: 1,
            rate: other,
            burst: 20,
            max_count: 50,
            lifetime: [odd, other],
            speed: [other, odd],
            direction: [odd, 0.0, other],
            cone: odd,
            jitter: other,
            shape: EmissionShape::Sphere { radius: odd },
            gravity: [other; 3],
            drag: odd,
        };
        let mut emitter = Emitter::new(&settings, Width::best());
        for dt in [TICK, odd, other, TICK] {
            emitter.step(dt, [odd; 3], [other; 3]);
            for Particle { position, velocity, age } in emitter.particles() {
                let mut numbers = position.into_iter().chain(velocity).chain([age]);
                assert!(numbers.all(f32::is_finite), "{settings:?}");
            }
        }
    }
}

#[test]
fn only_the_seed_changes_the_bits() {
    let shape = EmissionShape::Sphere { radius: 1.0 };
    let state = |seed, width| {
        let lifetime = [0.1, 0.5];
        let settings = EmitterSettings {
            seed,
            rate: 4e4,
            burst: 70_001,
            lifetime,
            shape,
            drag: 1.0,
            ..usual()
        };
        let mut emitter = Emitter::new(&settings, width);
        (0..15).for_each(|tick| emitter.step(TICK, [tick as f32, 0.0, 0.0], [3.0, 0.0, 1.0]));
        emitter
    };
    assert_same_bits_on_all(|width| state(1, width));
    assert_ne!(digest(&state(1, Width::best())), digest(&state(2, Width::best())));
}
