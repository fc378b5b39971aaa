//! Terrain, and its erosion.

mod machines;
mod odd;

use holoscript_sim::Width;
use holoscript_sim::erosion::{Erosion, ErosionSettings, Hydraulics, MisfitChange, Weather};
use holoscript_sim::terrain::{Landform, Terrain, TerrainSettings};
use proptest::prelude::*;

const STORM: Weather = Weather { precipitation: &[0.8], wind: [12.0, 4.0] };

fn land(shape: Landform, resolution: usize, seed: u64) -> Terrain {
    Terrain::new(&TerrainSettings { size: 2000.0, height: 180.0, resolution, shape, seed })
}

fn eroding(terrain: Terrain) -> Erosion {
    Erosion::new(terrain, &ErosionSettings::default(), Width::best())
}

fn run(erosion: &mut Erosion, seconds: u32, weather: &Weather) {
    for _ in 0..seconds {
        erosion.step(1.0, weather);
    }
}

fn extremes(values: &[f32]) -> (f32, f32) {
    values
        .iter()
        .fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

fn assert_conserved(erosion: &Erosion) {
    let lost = erosion.eroded() - erosion.deposited() - erosion.suspended();
    assert!(
        erosion.eroded() > 0.0 && lost.abs() < 1e-5 * erosion.eroded(),
        "{lost} of {} m³",
        erosion.eroded()
    );
}

#[test]
fn an_island_peaks_at_its_centre_and_has_sea_all_round() {
    for seed in 0..12 {
        let island = land(Landform::Island, 128, seed);
        assert!(extremes(island.heights()).1 <= 180.0);
        assert!(island.height_at(0.0, 0.0).unwrap() > 175.0, "seed {seed}");
        for along in (-900..=900).step_by(20).map(|metres| metres as f32) {
            for [x, z] in [[along, 900.0], [along, -900.0], [900.0, along], [-900.0, along]] {
                assert!(island.height_at(x, z).unwrap() < -1.0, "seed {seed} at {x}, {z}");
            }
        }
        let dry = island.heights().iter().filter(|&&y| y > 0.0).count();
        assert!(dry > 128 * 128 / 5, "seed {seed}");
    }
}

#[test]
fn inland_shapes_span_their_height_and_follow_their_seed() {
    for shape in [Landform::Hills, Landform::Mountains, Landform::Dunes] {
        assert_eq!(extremes(land(shape, 40, 1).heights()), (0.0, 180.0));
        assert_eq!(land(shape, 40, 1), land(shape, 40, 1));
        assert_ne!(land(shape, 40, 1), land(shape, 40, 2));
    }
    assert_eq!(extremes(land(Landform::Flat, 40, 1).heights()), (0.0, 0.0));
}

#[test]
fn heights_between_samples_are_bilinear() {
    let saddle = |x: f32, z: f32| 3.0 + 0.5 * x - 0.25 * z + 0.1 * x * z;
    let terrain = Terrain::from_fn(10.0, 4, saddle);
    for [x, z] in [[0.0, 0.0], [1.3, -4.2], [-5.0, 5.0], [5.0, 0.7]] {
        let (height, [along_x, along_z]) = terrain.field().surface_at(x, z).unwrap();
        assert!((height - saddle(x, z)).abs() < 1e-5);
        assert!(
            (along_x - (0.5 + 0.1 * z)).abs() < 1e-5 && (along_z - (0.1 * x - 0.25)).abs() < 1e-5
        );
    }
    assert_eq!([terrain.height_at(5.1, 0.0), terrain.height_at(0.0, f32::NAN)], [None, None]);
}

#[test]
fn a_storm_cuts_channels_down_an_island_and_builds_deltas() {
    let island = land(Landform::Island, 256, 7);
    let mut erosion = eroding(island.clone());
    run(&mut erosion, 240, &STORM);
    assert_conserved(&erosion);
    let change = erosion.height_change();
    let mut cuts: Vec<_> = change
        .iter()
        .zip(island.heights())
        .filter(|(_, y)| **y > 0.0)
        .map(|(rise, _)| -rise)
        .collect();
    cuts.sort_by(f32::total_cmp);
    let (typical, deepest) = (cuts[cuts.len() / 2], cuts[cuts.len() * 999 / 1000]);
    assert!(deepest > 4.0 && deepest > 10.0 * typical, "{typical} m, {deepest} m");

    // A channel goes on downhill, where a pit would not.
    let deep: Vec<_> = (0..change.len()).filter(|&cell| change[cell] < -3.0).collect();
    let heights = erosion.terrain().heights();
    let goes_on = |cell: usize| {
        [cell - 1, cell + 1, cell - 256, cell + 256]
            .iter()
            .any(|&next| heights[next] < heights[cell] && change[next] < -1.0)
    };
    let continued = deep.iter().filter(|&&cell| goes_on(cell)).count();
    assert!(continued * 10 > deep.len() * 8, "{continued} of {}", deep.len());

    assert!(change.iter().zip(island.heights()).any(|(rise, y)| *y < 0.0 && *rise > 2.0));
    assert!(
        island.height_at(0.0, 0.0).unwrap() - erosion.terrain().height_at(0.0, 0.0).unwrap() < 0.5
    );
}

#[test]
fn gentle_ground_in_still_dry_weather_stays_as_it_is() {
    let hills = Terrain::new(&TerrainSettings::default());
    let mut erosion = eroding(hills.clone());
    let breeze = Weather { precipitation: &[0.0], wind: [4.0, 3.0] };
    run(&mut erosion, 1, &breeze);
    assert!((0..600).all(|_| !erosion.step(1.0, &breeze)));
    assert_eq!(erosion.terrain(), &hills);
    assert_eq!([erosion.eroded(), erosion.deposited(), erosion.suspended()], [0.0; 3]);
}

#[test]
fn more_rain_erodes_more() {
    let eroded = [0.1, 0.4, 1.0].map(|rain| {
        let mut erosion = eroding(land(Landform::Hills, 48, 3));
        run(&mut erosion, 30, &Weather { precipitation: &[rain], ..Default::default() });
        assert_conserved(&erosion);
        erosion.eroded()
    });
    assert!(eroded[1] > 2.0 * eroded[0] && eroded[2] > 1.5 * eroded[1], "{eroded:?}");
}

#[test]
fn only_the_ground_under_a_front_erodes() {
    let mut erosion = eroding(Terrain::from_fn(100.0, 41, |x, z| 30.0 - 0.2 * (x - z)));
    // It rains in the corner of greatest x and least z, which is the lowest.
    let precipitation = &[0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    run(&mut erosion, 20, &Weather { precipitation, ..Default::default() });
    let change = erosion.height_change();
    assert!(change[8 * 41 + 32] < 0.0);
    assert!((0..change.len()).all(|cell| change[cell] == 0.0 || cell % 41 > 20 && cell / 41 < 20));
}

#[test]
fn after_the_rain_everything_settles_and_stops() {
    let mut erosion = eroding(land(Landform::Hills, 32, 3));
    run(&mut erosion, 60, &STORM);
    assert!(erosion.suspended() > 0.001 * erosion.eroded());
    run(&mut erosion, 300, &Weather::default());
    assert!(erosion.water().all(|depth| depth == 0.0));
    assert!((erosion.eroded() / erosion.deposited() - 1.0).abs() < 1e-4);
    assert!(!erosion.step(1.0, &Weather::default()));
}

#[test]
fn a_tower_crumbles_to_its_angle_of_repose() {
    let tower = Terrain::from_fn(40.0, 41, |x, z| if x * x + z * z < 16.0 { 21.0 } else { 1.0 });
    let settings = ErosionSettings { repose: 30.0, time_scale: 10_000.0, ..Default::default() };
    let mut erosion = Erosion::new(tower, &settings, Width::best());
    assert!((0..1000).any(|_| !erosion.step(1.0, &Weather::default())), "it never stops");
    assert_conserved(&erosion);
    for [x, z] in [[1.0, 0.0], [0.0, -1.0], [0.6, 0.8]] {
        let [near, far] =
            [3.0, 8.0].map(|out| erosion.terrain().height_at(out * x, out * z).unwrap());
        let angle = libm::atanf((near - far) / 5.0).to_degrees();
        assert!((angle - 30.0).abs() < 2.0, "{angle}° towards {x}, {z}");
    }
}

#[test]
fn a_dry_gale_moves_a_mound_downwind() {
    for wind in [[25.0, 0.0], [0.0, -25.0]] {
        let mut erosion = eroding(Terrain::from_fn(40.0, 41, |x, z| {
            1.0 + 4.0 * libm::expf(-(x * x + z * z) / 50.0)
        }));
        run(&mut erosion, 120, &Weather { precipitation: &[], wind });
        assert_conserved(&erosion);
        let moment = |place: fn(usize) -> usize| {
            erosion
                .height_change()
                .iter()
                .enumerate()
                .map(|(cell, rise)| rise * place(cell) as f32)
                .sum::<f32>()
        };
        let (x, z) = (moment(|cell| cell % 41), moment(|cell| cell / 41));
        let (downwind, across) =
            ((x * wind[0] + z * wind[1]) / 25.0, (x * wind[1] - z * wind[0]) / 25.0);
        assert!(downwind > 1.0 && across.abs() < 0.01 * downwind, "{downwind}, {across}");
    }
}

#[test]
fn a_save_keeps_the_ground_and_its_mass() {
    let island = land(Landform::Island, 64, 7);
    let (mut first, mut second) = (eroding(island.clone()), eroding(island));
    run(&mut first, 120, &STORM);
    let change = first.height_change();
    assert_eq!(second.set_height_change(&change[1..]), Err(MisfitChange));
    assert_eq!(second.set_height_change(&vec![f32::NAN; change.len()]), Err(MisfitChange));
    assert_eq!(second.eroded(), 0.0);
    second.set_height_change(&change).unwrap();
    assert!((second.eroded() / second.deposited() - 1.0).abs() < 1e-4);
    assert!((second.eroded() / first.eroded() - 1.0).abs() < 0.05);
    let resumed = second.eroded();
    run(&mut second, 120, &STORM);
    assert!(second.eroded() > 1.5 * resumed);
}

#[test]
fn the_tick_rate_changes_no_bit() {
    let ground = [1, 60, 1000].map(|rate| {
        let mut erosion = eroding(land(Landform::Mountains, 45, 1));
        for _ in 0..5 * rate {
            erosion.step(1.0 / rate as f32, &STORM);
        }
        assert!(erosion.eroded() > 0.0);
        machines::digest(erosion.terrain())
    });
    assert_eq!(ground, [ground[0]; 3]);
}

#[test]
fn every_machine_gets_the_same_bits() {
    machines::assert_same_bits_on_all(|width| {
        let mut erosion =
            Erosion::new(land(Landform::Island, 251, 2), &ErosionSettings::default(), width);
        run(&mut erosion, 4, &Weather { precipitation: &[0.2, 1.0, 0.0, 0.6], wind: [-20.0, 9.0] });
        erosion
    });
}

/// The pipe model one cell at a time, in double precision, on cells of 1 m. Returns the ground.
fn plain_pipes(terrain: &Terrain, rules: Hydraulics, steps: u32) -> Vec<f64> {
    let side = terrain.resolution();
    let cells = side * side;
    let beside = |cell: usize| {
        let (x, z) = (cell % side, cell / side);
        [
            cell - x.min(1),
            cell + usize::from(x + 1 < side),
            cell - z.min(1) * side,
            cell + usize::from(z + 1 < side) * side,
        ]
    };
    let mut ground: Vec<f64> = terrain.heights().iter().map(|&y| y.into()).collect();
    let (mut water, mut silt, mut pipes) =
        (vec![0.0; cells], vec![0.0; cells], vec![[0.0_f64; 4]; cells]);
    for _ in 0..steps {
        for cell in 0..cells {
            for (pipe, next) in pipes[cell].iter_mut().zip(beside(cell)) {
                let drop = ground[cell] + water[cell] - ground[next] - water[next];
                *pipe = (*pipe * f64::from(rules.momentum) + drop * f64::from(rules.pull)).max(0.0);
            }
            let share = (water[cell] / pipes[cell].iter().sum::<f64>().max(1e-30)).min(1.0);
            pipes[cell] = pipes[cell].map(|flow| flow * share);
        }
        let (old_ground, old_water, old_silt) = (ground.clone(), water.clone(), silt.clone());
        let murk = |cell: usize| old_silt[cell] / f64::max(old_water[cell], 1e-30);
        for cell in 0..cells {
            let mut gained = [0.0; 4];
            for (way, next) in
                beside(cell).into_iter().enumerate().filter(|&(_, next)| next != cell)
            {
                gained[way] = pipes[next][way ^ 1] - pipes[cell][way];
                silt[cell] += pipes[next][way ^ 1] * murk(next) - pipes[cell][way] * murk(cell);
            }
            let depth = water[cell] + gained.iter().sum::<f64>();
            let flow = 0.5 * libm::hypot(gained[0] - gained[1], gained[2] - gained[3]);
            let speed = flow / (0.5 * (water[cell] + depth)).max(rules.min_depth.into());
            let [west, east, south, north] = beside(cell).map(|next| old_ground[next]);
            let tilt = libm::sin(libm::atan(0.5 * libm::hypot(east - west, north - south)))
                .max(rules.min_tilt.into());
            let hold = depth.min(rules.full_depth.into())
                * (1.0 - depth * f64::from(rules.shelter)).max(0.0);
            let lifted = f64::from(rules.exchange)
                * (f64::from(rules.capacity) * tilt * speed * hold - silt[cell]);
            ground[cell] -= lifted;
            silt[cell] += lifted;
            water[cell] = (depth + f64::from(rules.rain)) * f64::from(1.0 - rules.evaporation);
        }
    }
    ground
}

#[test]
fn the_vector_kernel_agrees_with_the_plain_pipe_model() {
    let rules = Hydraulics {
        rain: 0.002,
        evaporation: 0.01,
        pull: 0.03,
        momentum: 0.9,
        capacity: 2.0,
        exchange: 0.03,
        min_tilt: 0.05,
        min_depth: 1e-3,
        full_depth: 0.2,
        shelter: 1.0,
    };
    for side in [2, 16, 21] {
        let terrain = Terrain::from_fn((side - 1) as f32, side, |x, z| {
            5.0 + libm::sinf(0.5 * x + 0.2 * z) + 0.1 * z
        });
        let settings = ErosionSettings { repose: 90.0, manual: Some(rules), ..Default::default() };
        let mut erosion = Erosion::new(terrain.clone(), &settings, Width::best());
        run(&mut erosion, 4, &Weather { precipitation: &[1.0], ..Default::default() });
        let plain = plain_pipes(&terrain, rules, 80);
        let furthest = |from: &Terrain| {
            from.heights()
                .iter()
                .zip(&plain)
                .map(|(&a, b)| (f64::from(a) - b).abs())
                .fold(0.0, f64::max)
        };
        assert!(furthest(erosion.terrain()) < 0.01 * furthest(&terrain), "{side}");
    }
}

proptest! {
    #![proptest_config(odd::cases(300))]

    #[test]
    fn odd_values_leave_finite_ground(
        [size, height, time_scale, water, wind, repose, dt, rain, gale] in [(); 9].map(|()| odd::number()),
        resolution in 0_usize..12,
        shape in prop::sample::select(vec![Landform::Flat, Landform::Mountains, Landform::Island]),
        sea_level in prop::option::of(odd::number()),
    ) {
        let terrain = Terrain::new(&TerrainSettings { size, height, resolution, shape, seed: 0 });
        let settings = ErosionSettings { time_scale, water, wind, repose, sea_level, manual: None };
        let mut erosion = Erosion::new(terrain, &settings, Width::best());
        for dt in [dt, 1.0] {
            erosion.step(dt, &Weather { precipitation: &[rain, 1.0, 0.0, rain, 0.5], wind: [gale, -gale] });
        }
        prop_assert!(erosion.height_change().into_iter().chain(erosion.water()).all(f32::is_finite));
        prop_assert!((erosion.eroded() + erosion.deposited()).is_finite());
    }
}
