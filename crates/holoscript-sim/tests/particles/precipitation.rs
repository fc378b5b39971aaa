//! Rain, snow, hail and sand.

use holoscript_sim::Width;
use holoscript_sim::particles::PrecipitationKind::{Hail, Rain, Sand, Snow};
use holoscript_sim::particles::{Downfall, Precipitation, PrecipitationSettings, Speck};

use super::machines::{assert_same_bits_on_all, digest};
use super::{ODD, TICK, ZERO, assert_near, mean};

const SETTINGS: PrecipitationSettings =
    PrecipitationSettings { seed: 5, max_count: 16_001, size: [40.0, 20.0, 30.0] };
const RAIN: Downfall = Downfall { kind: Rain, intensity: 1.0, wind: ZERO, centre: ZERO };

fn after(ticks: u32, downfall: &Downfall) -> Precipitation {
    let mut sky = Precipitation::new(&SETTINGS, Width::best());
    (0..ticks).for_each(|_| sky.step(TICK, downfall));
    sky
}

/// How far each particle goes in a step, but for those that wrap round.
fn moves(sky: &mut Precipitation, dt: f32, downfall: &Downfall) -> Vec<[f32; 3]> {
    let before: Vec<_> = sky.particles().collect();
    sky.step(dt, downfall);
    let moved = |(a, b): (Speck, Speck)| [0, 1, 2].map(|axis| b.position[axis] - a.position[axis]);
    let all = before.into_iter().zip(sky.particles()).map(moved);
    all.filter(|way| way.iter().all(|part| part.abs() < 5.0)).collect()
}

#[test]
fn the_number_alive_follows_the_intensity() {
    let mut sky = after(0, &RAIN);
    for (intensity, alive) in [(0.25, 4_000), (1.0, 16_001), (0.0, 0), (0.1, 1_600), (9.0, 16_001)]
    {
        sky.step(TICK, &Downfall { intensity, ..RAIN });
        assert_eq!((sky.len(), sky.particles().count()), (alive, alive));
        assert_eq!(sky.kind(), (alive > 0).then_some(Rain));
    }
}

#[test]
fn each_kind_falls_at_its_own_speed_and_goes_with_the_wind() {
    for (kind, fall_speed) in [(Rain, 7.0), (Snow, 1.0), (Hail, 14.0), (Sand, 0.4)] {
        let downfall = Downfall { kind, wind: [5.0, 0.0, -2.0], ..RAIN };
        let mut sky = after(30, &downfall);
        let moves = moves(&mut sky, TICK, &downfall);
        for (axis, expected) in [5.0, -fall_speed, -2.0].into_iter().enumerate() {
            assert_near(mean(moves.iter().map(|way| way[axis] / TICK)), expected, 0.05);
            assert_near(mean(sky.particles().map(|speck| speck.velocity[axis])), expected, 0.05);
        }
    }
}

#[test]
fn snow_flutters_and_follows_a_gust_more_than_hail() {
    let [snow, hail] = [Snow, Hail].map(|kind| {
        let mut sky = after(10, &Downfall { kind, ..RAIN });
        let flutter = mean(sky.particles().map(|speck| speck.velocity[0].abs()));
        sky.step(0.3, &Downfall { kind, wind: [10.0, 0.0, 0.0], ..RAIN });
        (flutter, mean(sky.particles().map(|speck| speck.velocity[0])))
    });
    assert!(snow.0 > 2.0 * hail.0 && snow.1 > 9.0 && hail.1 < 3.0, "{snow:?} {hail:?}");
}

#[test]
fn the_box_stays_evenly_full_in_a_gale() {
    let centre = [100.0, 10.0, -50.0];
    let mut eighths = [0; 8];
    for speck in after(900, &Downfall { wind: [70.0, 0.0, 20.0], centre, ..RAIN }).particles() {
        let offset = [0, 1, 2].map(|axis| speck.position[axis] - centre[axis]);
        assert!(offset.iter().zip(SETTINGS.size).all(|(part, side)| part.abs() <= 0.5 * side));
        eighths[offset.iter().fold(0, |index, &part| 2 * index + usize::from(part > 0.0))] += 1;
    }
    assert!(eighths.iter().all(|count| (1_850..2_150).contains(count)), "{eighths:?}");
}

#[test]
fn particles_keep_their_place_when_the_box_moves() {
    let moves = moves(&mut after(1, &RAIN), 0.0, &Downfall { centre: [2.0, 1.0, -1.0], ..RAIN });
    assert!(moves.len() > 13_000);
    assert!(moves.as_flattened().iter().all(|part| part.abs() < 1e-4));
}

#[test]
fn odd_numbers_give_finite_particles() {
    for (odd, other) in ODD.into_iter().flat_map(|odd| ODD.map(|other| (odd, other))) {
        let settings = PrecipitationSettings { seed: 0, max_count: 20, size: [odd, other, 1.0] };
        let mut sky = Precipitation::new(&settings, Width::best());
        for (dt, intensity) in [(TICK, odd), (odd, 1.0), (other, 1.0), (TICK, 1.0)] {
            sky.step(dt, &Downfall { kind: Snow, intensity, wind: [other; 3], centre: [dt; 3] });
            let mut numbers = sky.particles().flat_map(|speck| [speck.position, speck.velocity]);
            assert!(numbers.all(|vector| vector.iter().all(|part| part.is_finite())));
        }
        assert_eq!(sky.len(), 20);
    }
}

#[test]
fn only_the_seed_changes_the_bits() {
    let state = |seed, width| {
        let settings = PrecipitationSettings { seed, max_count: 100_003, ..SETTINGS };
        let mut sky = Precipitation::new(&settings, width);
        for (kind, intensity) in [(Rain, 0.1), (Hail, 1.0), (Snow, 0.6), (Sand, 0.9)] {
            sky.step(
                0.4,
                &Downfall { kind, intensity, wind: [9.0, 0.0, -4.0], centre: [intensity; 3] },
            );
        }
        sky
    };
    assert_same_bits_on_all(|width| state(1, width));
    assert_ne!(digest(&state(1, Width::best())), digest(&state(2, Width::best())));
}
