//! The march of a front, the weather under it, and its shape.

use holoscript_weather::{
    Block, Change, Clock, Front, FrontSettings, Kind, Part, Precipitation, Settings, Sky,
};

use crate::{always, assert_near, forcing, seconds, seeded, ticks};

fn tuned(seed: u64, front: FrontSettings) -> Sky {
    seeded(seed, Settings { front, ..always(Kind::Storm) })
}

fn covers_the_origin(sky: &Sky, clock: Clock) -> bool {
    sky.front(clock).is_some_and(|front| front.depth_at([0.0; 3]) > 0.8)
}

#[test]
fn an_endless_storm_starts_in_sight_arrives_soon_and_comes_again() {
    for seed in 0..50 {
        let sky = seeded(seed, always(Kind::Storm));
        let (first, start) = (sky.front(Clock::ZERO).unwrap(), sky.at(Clock::ZERO));
        assert_eq!((first.strength, start.precipitation), (1.0, 0.8));
        assert!(first.to_local([0.0; 3])[2] < start.visibility_range / 2.0);
        assert!(covers_the_origin(&sky, seconds(100.0)));
        let second = sky.front(first.end).unwrap();
        assert_eq!((second.start, second.strength), (first.end, 0.0));
        assert!(second.crossing != first.crossing && second.bearing != first.bearing);
        assert!(covers_the_origin(&sky, first.end + seconds(100.0)));
    }
}

#[test]
fn a_front_marches_along_its_bearing_at_its_speed() {
    let sky = tuned(5, FrontSettings { speed: Some(12.5), ..FrontSettings::default() });
    let [early, late] = [10.0, 50.0].map(|at| sky.front(seconds(at)).unwrap());
    let (sin, cos) = libm::sincos(early.bearing.to_radians());
    assert_eq!(early.speed, 12.5);
    assert_near(late.centre[0] - early.centre[0], -500.0 * cos, 1e-9);
    assert_near(late.centre[2] - early.centre[2], -500.0 * sin, 1e-9);
    assert_near(early.to_local(late.centre)[2], 500.0, 1e-9);
    assert_near(libm::sin(early.yaw()), early.heading[0], 1e-12);
    assert_near(early.to_local(early.to_world([7.0, 0.0, 9.0]))[0], 7.0, 1e-9);
    assert_eq!(early.shape(), late.shape());
}

#[test]
fn every_storm_of_the_cycle_passes_over_the_origin_and_no_other_spell_has_a_front() {
    let sky = Sky::new(Settings::default());
    for spell in sky.spells(Clock::ZERO).take(500) {
        let middle = seconds((spell.start.seconds() + spell.end.seconds()) / 2.0);
        assert_eq!(covers_the_origin(&sky, middle), spell.kind == Kind::Storm);
        assert_eq!(sky.moment(spell.start).is_uniform(), spell.kind != Kind::Storm);
    }
}

#[test]
fn a_front_that_is_turned_off_brings_nothing() {
    let sky = tuned(0, FrontSettings { enabled: false, ..FrontSettings::default() });
    assert!(ticks(Clock::ZERO, 1, 300).all(|now| sky.front(now).is_none()));
    assert_eq!(sky.events(Clock::ZERO, seconds(250.0)).count(), 0);
    assert_eq!(sky.next_strike_at(Clock::ZERO), None);
}

#[test]
fn asking_for_a_storm_keeps_its_front_and_ending_it_fades_the_front() {
    let set = |kind| Change::Set { kind };
    let plain = Sky::new(always(Kind::Storm));
    let sky = forcing(always(Kind::Storm), &[(30.0, set(Kind::Storm)), (90.0, set(Kind::Clear))]);
    assert_eq!(sky.front(seconds(60.0)), plain.front(seconds(60.0)));
    let fading = sky.front(seconds(95.0)).unwrap();
    assert_eq!((fading.centre, fading.strength), (plain.front(seconds(95.0)).unwrap().centre, 0.5));
    assert_eq!(sky.front(seconds(100.0)), None);
}

#[test]
fn under_a_front_rain_and_wind_rise_and_fog_closes_in_with_depth() {
    let moment = Sky::new(always(Kind::Storm)).moment(seconds(100.0));
    let front = moment.front.unwrap();
    let at_depth = |depth: f64| moment.at(front.to_world([0.0, 0.0, (1.0 - depth) * 700.0]));
    let away = at_depth(-0.1);
    assert_eq!((&away, away.precipitation), (moment.ambient(), 0.8));
    assert_eq!(moment.at([front.centre[0], front.top + 1.0, front.centre[2]]), away);
    assert_eq!(moment.at([0.0; 3]), moment.blackboard);
    let mut outer = away;
    for depth in [0.1, 0.5, 1.0] {
        let inner = at_depth(depth);
        assert!(inner.precipitation > 0.8 && inner.wind_speed > away.wind_speed);
        assert!(inner.fog_density > outer.fog_density);
        let open = 10_000.0 * (1.0 - 0.9 * inner.fog_density) * (1.0 - 0.5 * inner.precipitation);
        assert_near(inner.visibility_range, open * libm::pow(0.02, depth), 1e-6);
        outer = inner;
    }
}

#[test]
fn it_hails_in_the_core_of_each_cell_and_rains_beside_it() {
    let sky = tuned(2, FrontSettings { cells: 6, ..FrontSettings::default() });
    let moment = sky.moment(seconds(50.0));
    let front = moment.front.unwrap();
    assert_eq!(front.cells().len(), 6);
    for cell in front.cells() {
        let [x, height, z] = cell.light;
        assert!(front.base < height && height < front.top / 2.0);
        let falls = |offset: f64| moment.at([x + offset * cell.core, 0.0, z]).precipitation_type;
        assert_eq!([falls(0.9), falls(1.1)], [Precipitation::Hail, Precipitation::Rain]);
    }
}

fn touch(a: &Block, b: &Block) -> bool {
    (0..3).all(|i| (a.centre[i] - b.centre[i]).abs() < (a.size[i] + b.size[i]) / 2.0)
}

/// How many blocks are joined to the first by a chain of overlaps.
fn joined(blocks: &[Block]) -> usize {
    let (mut frontier, mut apart) = (vec![blocks[0]], blocks[1..].to_vec());
    while let Some(block) = frontier.pop() {
        frontier.extend(apart.extract_if(.., |other| touch(&block, other)));
    }
    blocks.len() - apart.len()
}

#[test]
fn the_cloud_is_one_unbroken_line_however_it_is_tuned() {
    let default = FrontSettings::default();
    let tunings = [
        default,
        FrontSettings { cells: 1, blocks: 300, ..default },
        FrontSettings { cells: 20, length: 20_000.0, ..default },
        FrontSettings { length: 800.0, depth: 300.0, ..default },
    ];
    for (seed, front) in (0..24).zip(tunings.into_iter().cycle()) {
        let blocks = tuned(seed, front).front(Clock::ZERO).unwrap().shape().blocks;
        assert_eq!([blocks.len(), joined(&blocks)], [front.blocks as usize; 2], "{front:?}");
    }
}

fn mean(front: &Front, part: Part, value: impl Fn(&Block) -> f32) -> f64 {
    let blocks = front.shape().blocks;
    let values: Vec<f32> = blocks.iter().filter(|block| block.part == part).map(value).collect();
    f64::from(values.iter().sum::<f32>()) / values.len() as f64
}

#[test]
fn small_dense_blocks_make_a_dark_base_under_an_anvil_that_streams_forward() {
    let front = seeded(7, always(Kind::Storm)).front(Clock::ZERO).unwrap();
    let shape = front.shape();
    for block in &shape.blocks {
        assert!(block.size.iter().all(|side| (80.0..450.0).contains(side)), "{block:?}");
    }
    let overlaps =
        |block: &Block| shape.blocks.iter().filter(|other| touch(block, other)).count() as f32;
    for part in [Part::Base, Part::Tower, Part::Anvil] {
        assert!(mean(&front, part, overlaps) > 12.0);
    }
    assert!(mean(&front, Part::Base, |block| block.shade) < 0.2);
    assert!(mean(&front, Part::Anvil, |block| block.shade) > 0.6);
    assert!(mean(&front, Part::Anvil, |block| block.centre[1]) > 2000.0);
    assert!(mean(&front, Part::Anvil, |block| block.centre[2]) > front.depth * 0.35);
    for curtain in &shape.curtains {
        assert!(curtain.opacity > shape.veil.opacity);
        assert!(
            [0, 2]
                .iter()
                .all(|&i| 2.0 * curtain.centre[i].abs() + curtain.size[i] <= shape.veil.size[i])
        );
    }
}
