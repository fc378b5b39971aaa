//! The schedule of strikes, their bolts, their flashes and their thunder.

use std::collections::BTreeSet;

use holoscript_weather::{
    BoltBox, Change, Clock, FrontSettings, Kind, Settings, Sky, SkyEvent, Strike, StrikeKind,
};

use crate::{always, assert_near, forcing, seconds, seeded, ticked_events, ticks};

const DAY: f64 = 86_400.0;

fn of_kind(kind: StrikeKind, events: impl IntoIterator<Item = (Clock, SkyEvent)>) -> Vec<Strike> {
    let strike = |(_, event)| match event {
        SkyEvent::Strike(strike) if strike.kind == kind => Some(strike),
        _ => None,
    };
    events.into_iter().filter_map(strike).collect()
}

fn in_a_day(sky: &Sky, kind: StrikeKind) -> Vec<Strike> {
    of_kind(kind, sky.events(Clock::ZERO, seconds(DAY)))
}

fn hills(x: f64, z: f64) -> f64 {
    90.0 + 90.0 * libm::sin(x / 300.0) * libm::cos(z / 200.0)
}

fn touch(a: &BoltBox, b: &BoltBox) -> bool {
    (0..3).all(|axis| a.min[axis] <= b.max[axis] && b.min[axis] <= a.max[axis])
}

#[test]
fn a_day_of_storm_has_its_share_of_each_kind_of_lightning() {
    let sky = seeded(7, always(Kind::Storm));
    let [glows, arcs, bolts] = StrikeKind::ALL.map(|kind| in_a_day(&sky, kind));
    let slots: BTreeSet<i64> = glows.iter().map(|glow| glow.at.seconds() as i64 / 5).collect();
    assert_near(slots.len() as f64 / (DAY / 5.0), 0.85, 0.02);
    assert_near(DAY / arcs.len() as f64, 8.0, 0.1);
    assert!(arcs.iter().all(|arc| arc.cells[1] == arc.cells[0] + 1 && arc.cells[1] < 5));
    assert_near(DAY / bolts.len() as f64, 12.0, 0.7);
    let places = bolts.iter().map(|bolt| sky.front(bolt.at).unwrap().to_local(bolt.position));
    assert!(places.clone().all(|[x, y, z]| x.abs() < 2500.0 && y == 0.0 && z.abs() < 700.0));
    assert!(places.filter(|place| place[2] > 0.0).count() > bolts.len() * 3 / 4);
}

#[test]
fn the_interval_sets_how_often_bolts_fall() {
    let front = FrontSettings { ground_strike_interval: 60.0, ..FrontSettings::default() };
    let sky = Sky::new(Settings { front, ..always(Kind::Storm) });
    assert_near(DAY / in_a_day(&sky, StrikeKind::Ground).len() as f64, 60.0, 4.0);
}

#[test]
fn every_bolt_runs_unbroken_to_the_surface_and_its_fork_dies_in_the_air() {
    for strike in in_a_day(&seeded(7, always(Kind::Storm)), StrikeKind::Ground) {
        let [x, y, z] = strike.grounded(&hills).position;
        assert_eq!(y, hills(x, z));
        let (fork, channel): (Vec<_>, Vec<_>) =
            strike.bolt(&hills).into_iter().partition(|b| b.fork);
        let (first, last) = (channel[0], channel[channel.len() - 1]);
        assert!(first.max[1] >= strike.from[1] && last.min[1] == y);
        assert!((last.min[0]..last.max[0]).contains(&x) && (last.min[2]..last.max[2]).contains(&z));
        for run in [&channel, &fork] {
            assert!(run.windows(2).all(|pair| touch(&pair[0], &pair[1])));
            let long_sides = |b: &BoltBox| (0..3).filter(|&i| b.max[i] - b.min[i] > 10.001).count();
            assert!(run.iter().all(|piece| long_sides(piece) <= 1));
        }
        assert!(channel.iter().any(|piece| touch(piece, &fork[0])));
        assert!(fork.iter().all(|piece| piece.min[1] > hills(piece.min[0], piece.min[2])));
    }
}

#[test]
fn an_arc_steps_between_two_lights_and_a_glow_has_no_bolt() {
    let sky = Sky::new(always(Kind::Storm));
    let first = |kind| of_kind(kind, sky.events(Clock::ZERO, seconds(60.0)))[0];
    assert_eq!(first(StrikeKind::Glow).bolt(&hills), []);
    let arc = first(StrikeKind::Arc);
    let lights: Vec<_> = sky.front(arc.at).unwrap().cells().map(|cell| cell.light).collect();
    assert_eq!([arc.from, arc.position], arc.cells.map(|cell| lights[cell]));
    let boxes = arc.bolt(&hills);
    assert!(boxes.len() > 10 && boxes.windows(2).all(|pair| touch(&pair[0], &pair[1])));
    let glow = sky.flashes(arc.brightest_at()).cell_glow;
    assert_eq!(arc.cells.map(|cell| glow[cell]), [1.0; 2]);
}

#[test]
fn each_predicted_bolt_is_emitted_once_at_any_tick_rate() {
    let settings = Settings { seed: 11, storm_chance: 0.5, ..Settings::default() };
    let set = |kind| Change::Set { kind };
    let sky = forcing(settings, &[(100.0, set(Kind::Storm)), (200.0, set(Kind::Fog))]);
    let predicted: Vec<Strike> =
        std::iter::successors(sky.next_strike_at(Clock::ZERO), |last| sky.next_strike_at(last.at))
            .take_while(|strike| strike.at <= seconds(3600.0))
            .collect();
    assert!(predicted.len() > 50);
    for rate in [1, 24, 60, 120] {
        assert_eq!(of_kind(StrikeKind::Ground, ticked_events(&sky, rate, 3600)), predicted);
    }
}

#[test]
fn there_is_no_next_strike_only_if_no_storm_can_come() {
    let chance = |storm_chance| Settings { storm_chance, ..Settings::default() };
    let calm = Settings { cycle: vec![Kind::Clear, Kind::Rain], ..Settings::default() };
    for settings in [always(Kind::Rain), chance(0.0), chance(1e-12), calm] {
        assert_eq!(Sky::new(settings.clone()).next_strike_at(Clock::ZERO), None);
        let schedule = vec![(seconds(1e9), Kind::Storm)];
        let strike = Sky::new(Settings { schedule, ..settings }).next_strike_at(Clock::ZERO);
        assert_near(strike.unwrap().at.seconds(), 1e9 + 15.0, 15.0);
    }
    assert!(Sky::new(chance(0.0001)).next_strike_at(Clock::ZERO).is_some());
}

#[test]
fn a_flash_lasts_650_ms_and_floods_the_scene_at_its_brightest() {
    let sky = seeded(7, always(Kind::Storm));
    let strike = sky.next_strike_at(Clock::ZERO).unwrap();
    let lit = ticks(strike.at - Clock::SECOND, 100, 3).filter(|&now| strike.brightness(now) > 0.0);
    assert!(lit.eq(ticks(strike.at, 100, 1).take(64)));
    assert_eq!(Strike::FLASH, seconds(0.65));
    let peak = sky.flashes(strike.brightest_at());
    assert_eq!((peak.scene, peak.cell_glow[strike.cells[0]]), (1.0, 1.0));
    assert!(peak.strikes.contains(&(strike, 1.0)));
    assert!(sky.flashes(strike.brightest_at() - Clock::SECOND).scene <= 0.2);
}

#[test]
fn a_strike_2380_metres_away_is_heard_seven_seconds_later() {
    let strike = Sky::new(always(Kind::Storm)).next_strike_at(Clock::ZERO).unwrap();
    let [x, y, z] = strike.position;
    assert_eq!(strike.thunder_delay([x + 2380.0, y, z]), seconds(7.0));
}
