//! Storm fronts and lightning: one sky for every process, however it got to its clock.

use holoscript::glam::DVec3;
use holoscript::traits::weather::Weather;
use holoscript::weather::{Sky, SkyEvent, StrikeKind};
use holoscript::{Clock, World};
use serde_json::Value as Json;

use crate::harness::*;

const STORM: &str = "world W {
    @weather { seed: 7, type: storm, auto_cycle: false, persist_to_crdt: false }
    object Land { @terrain { size: 40km, height: 300, resolution: 32 } }
}";

fn with_sky<R>(world: &World, look: impl FnOnce(&Sky) -> R) -> R {
    world.read(world.find("W").unwrap(), |weather: &Weather| look(weather.sky().unwrap()))
}

fn events<'a>(report: &'a Json, name: &'a str) -> impl Iterator<Item = &'a Json> {
    report["events"].as_array().unwrap().iter().filter(move |event| event["name"] == name)
}

#[test]
fn ticking_and_jumping_give_the_same_front_blocks_and_bolts() {
    let storm = |world: &World| {
        let root = world.find("W").unwrap();
        let front = world.read(root, |weather: &Weather| weather.moment().front).unwrap();
        let strike = with_sky(world, |sky| sky.next_strike_at(world.clock())).unwrap();
        let (shape, bolt) = (front.shape(), strike.bolt(&|x, z| world.surface_at(root, x, z)));
        assert!((1500..2500).contains(&shape.blocks.len()) && bolt.len() > 5);
        format!("{front:?}{shape:?}{bolt:?}")
    };
    assert!(storm(&after(70.0, STORM)) == storm(&start_with(STORM, starting_at(70.0, 7))));
}

#[test]
fn a_second_process_gets_the_sky_of_now_from_the_clock_alone() {
    let first = Folder::with_world(STORM).run("sky world.holo --at now --strikes 3 --json").json(0);
    let clock = first["clock"].as_f64().unwrap();
    assert!(clock > 1.7e9);
    let other = Folder::with_world(STORM);
    assert_eq!(
        other.run(&format!("sky world.holo --at {clock} --strikes 3 --json")).json(0),
        first
    );
    let ticked = other.run(&format!("run world.holo --at {} --json", clock - 10.0)).json(0);
    assert_eq!(ticked["weather"]["W"]["wind_vector"], first["wind_vector"]);
}

#[test]
fn the_weather_roll_of_a_seed_is_pinned() {
    let sky =
        Folder::with_world("@weather { seed: 42 }").run("sky world.holo --forecast 1h --json");
    let spells = sky.json(0)["forecast"].as_array().unwrap().clone();
    assert_snapshot(
        "weather_roll",
        &spells.iter().map(|spell| format!("{spell}\n")).collect::<String>(),
    );
}

#[test]
fn more_storms_move_no_boundary_and_take_no_storm_away() {
    let [few, many] = [0.1, 0.5].map(|chance| {
        let world = after(0.0, &format!("world W {{ @weather {{ storm_chance: {chance} }} }}"));
        with_sky(&world, |sky| sky.spells(Clock::ZERO).take(500).collect::<Vec<_>>())
    });
    assert!(few.iter().zip(&many).any(|(few, many)| few.kind != many.kind));
    for (few, many) in few.iter().zip(&many) {
        assert_eq!((few.start, few.end), (many.start, many.end));
        assert!(few.kind.name() != "storm" || many.kind == few.kind);
    }
}

#[test]
fn every_scope_rolls_again_when_a_round_starts() {
    let folder = Folder::with_world(
        "world W { @weather { persist_to_crdt: false } zone Z { @weather { seed: 5 } } }",
    );
    let [none, first, second] =
        ["", "--emit 1:round_start:{\"round\":1}", "--emit 1:round_start:{\"round\":2}"]
            .map(|emit| folder.run(&format!("run world.holo --duration 20 --json {emit}")).json(0));
    for scope in ["W", "W/Z"] {
        let [none, first, second] = [&none, &first, &second]
            .map(|report| vector(&report["weather"][scope]["wind_vector"]).normalize());
        assert!(none != first && first != second, "{scope}");
    }
}

#[test]
fn a_day_of_storm_glows_arcs_and_strikes_ahead_of_itself() {
    const DAY: i64 = 86_400;
    with_sky(&after(0.0, STORM), |sky| {
        let of_kind = |kind| {
            sky.events(Clock::ZERO, Clock::SECOND * DAY).filter_map(move |(_, event)| match event {
                SkyEvent::Strike(strike) if strike.kind == kind => Some(strike),
                _ => None,
            })
        };
        let mut slots: Vec<_> =
            of_kind(StrikeKind::Glow).map(|glow| (glow.at.seconds() / 5.0) as u32).collect();
        slots.dedup();
        assert!(slots.len() as i64 > DAY / 5 / 2);
        assert_within(0.2, DAY as f64 / of_kind(StrikeKind::Arc).count() as f64, 8.0);
        let (ahead, behind): (Vec<_>, Vec<_>) = of_kind(StrikeKind::Ground)
            .partition(|bolt| sky.front(bolt.at).unwrap().to_local(bolt.position)[2] > 0.0);
        assert!(ahead.len() > 2 * behind.len() && !behind.is_empty());
    });
}

#[test]
fn each_predicted_bolt_is_emitted_once_on_the_surface_at_any_tick_rate() {
    let folder = Folder::with_world(STORM);
    let sky = folder.run("sky world.holo --strikes 200 --json").json(0);
    let predicted: Vec<_> = (sky["strikes"].as_array().unwrap().iter())
        .map(|strike| (strike["at"].as_f64().unwrap(), vector(&strike["position"])))
        .filter(|strike| strike.0 <= 300.0)
        .collect();
    assert!((10..200).contains(&predicted.len()));
    let world = after(0.0, STORM);
    for (_, end) in &predicted {
        assert!(end.y > 0.0 && end.y == world.surface_at(world.find("W").unwrap(), end.x, end.z));
    }
    for rate in [1, 7, 60] {
        let report =
            folder.run(&format!("run world.holo --duration 300 --tick-rate {rate} --json")).json(0);
        let emitted = events(&report, "lightning")
            .filter(|event| event["data"]["kind"] == "ground")
            .map(|event| (event["clock"].as_f64().unwrap(), vector(&event["data"]["position"])));
        assert_eq!(emitted.collect::<Vec<_>>(), predicted, "at {rate} ticks a second");
    }
}

#[test]
fn a_camera_2380_metres_from_a_bolt_hears_it_seven_seconds_later() {
    let strike = &Folder::with_world(STORM).run("sky world.holo --json").json(0)["next_strike"];
    let (at, place) =
        (strike["at"].as_f64().unwrap(), vector(&strike["position"]) + DVec3::X * 2380.0);
    let folder = Folder::with_world(&format!("{STORM} camera {{ position: {place} }}"));
    let report = folder.run(&format!("run world.holo --duration {} --json", at + 8.0)).json(0);
    let is_it =
        |thunder: &&Json| (thunder["data"]["distance"].as_f64().unwrap() - 2380.0).abs() < 1e-6;
    let heard = events(&report, "thunder").find(is_it).unwrap()["clock"].as_f64().unwrap();
    assert!((heard - at - 7.0).abs() < 1e-6);
}

#[test]
fn the_islands_flag_feels_the_front_arrive() {
    let mean_height = |front: &str, start: f64| {
        let mut options = starting_at(start, 60);
        options.skip = ["fluid", "erosion", "terrain", "particle_system"].map(Into::into).into();
        let mut world =
            start_with(&example("island-storm.holo").replace("cells: 6", front), options);
        world.advance(Clock::SECOND * 2);
        let heights = (0..480).map(|_| {
            world.tick();
            vector(&summary(&world, "Flag", "cloth")["centre"]).y
        });
        heights.sum::<f64>() / 480.0
    };
    assert_eq!(
        mean_height("cells: 6", 0.0),
        mean_height("enabled: false", 0.0),
        "it is still far off"
    );
    assert!(mean_height("cells: 6", 95.0) > mean_height("enabled: false", 95.0) + 0.004);
}
