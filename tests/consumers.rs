//! The seven consumers, through worlds: the weather changes each, and no machine changes any.

use std::rc::Rc;

use holoscript::sim::Width;
use holoscript::traits::particles::{ParticleSystem, Particles};
use holoscript::{Clock, Options, World};

use crate::harness::*;

/// A world of one object, `It`, after so many seconds of unchanging weather.
fn under(weather: &str, object: &str, seconds: f64) -> World {
    after(
        seconds,
        &format!(
            "@weather {{ auto_cycle: false, {weather} }} @storm_front {{ enabled: false }} object It {{ {object} }}"
        ),
    )
}

#[test]
fn wind_lifts_cloth() {
    let height = |weather| {
        vector(&summary(&under(weather, "@cloth { resolution: 12 }", 4.0), "It", "cloth")["centre"])
            .y
    };
    assert!(height("type: storm") > height("wind_speed: 0") + 0.2);
}

#[test]
fn wind_raises_waves() {
    let [still, breeze, storm] = ["wind_speed: 0", "type: clear", "type: storm"].map(|weather| {
        measure(
            &under(weather, "@fluid { particle_count: 4000 }", 4.0),
            "It",
            "fluid",
            "wave_height",
        )
    });
    assert!(breeze > 3.0 * still && storm > breeze, "{still} {breeze} {storm}");
}

#[test]
fn the_weather_sets_what_falls_and_how_much() {
    let falling = |weather| {
        let world = under(weather, "@particle_system { type: weather, max_count: 2000 }", 6.0);
        summary(&world, "It", "particle_system")
    };
    for (weather, kind) in [
        ("type: clear", "none"),
        ("type: rain", "rain"),
        ("type: rain, temperature: -10", "snow"),
        ("type: sandstorm", "sand"),
    ] {
        let summary = falling(weather);
        assert_eq!((&summary["kind"], summary["alive"] == 0), (&kind.into(), kind == "none"));
    }
    assert!(falling("type: storm")["alive"].as_u64() > falling("type: rain")["alive"].as_u64());
}

fn emitted(world: &World) -> Vec<holoscript::sim::particles::Particle> {
    match world.get::<ParticleSystem>(world.find("It").unwrap()).unwrap().particles() {
        Particles::Emitted(emitter) => emitter.particles().collect(),
        Particles::Falling(_) => panic!("it is no emitter"),
    }
}

#[test]
fn wind_carries_an_emitters_particles() {
    let drift = |weather| {
        let all = emitted(&under(weather, "@particle { rate: 200 }", 3.0));
        all.iter().map(|particle| particle.position[0]).sum::<f32>() / all.len() as f32
    };
    assert!(drift("wind_speed: 0").abs() < 0.05 && drift("wind_speed: 8") > 1.0);
}

#[test]
fn a_particles_size_lifetime_and_speed_may_be_ranges() {
    let object =
        "@particle { burst: 1000, drag: 0, size: [1cm, 3cm], lifetime: [1, 3], speed: [2, 4] }";
    let world = under("", object, 2.0);
    let speeds: Vec<_> = (emitted(&world).iter())
        .map(|particle| holoscript::glam::Vec3::from(particle.velocity).length())
        .collect();
    assert_within(0.15, speeds.len() as f64, 500.0);
    assert_within(0.03, speeds.iter().copied().fold(f32::MAX, f32::min).into(), 2.0);
    assert_within(0.03, speeds.iter().copied().fold(0.0, f32::max).into(), 4.0);
    let size = world.get::<ParticleSystem>(world.find("It").unwrap()).unwrap().config().size;
    assert_within(1e-9, size, 0.02);
    assert_eq!(findings("@particle { lifetime: [3, 1] }"), [("conflict", "3")]);
    assert_eq!(findings("@particle { size: [1, -1] }"), [("out-of-range", "-1")]);
}

#[test]
fn a_small_bare_spread_is_in_radians() {
    for (written, degrees) in
        [("1.5", 85.943_669), ("1.5°", 1.5), ("40", 40.0), ("0.5rad", 28.647_89)]
    {
        let world = under("", &format!("@particle {{ spread: {written} }}"), 0.0);
        let system = world.get::<ParticleSystem>(world.find("It").unwrap()).unwrap();
        assert_within(1e-6, system.config().spread, degrees);
    }
}

#[test]
fn rain_erodes_conserving_mass_and_still_dry_weather_does_not() {
    let land = "@terrain { resolution: 48, height: 8 } @erosion";
    let volumes = |weather| {
        let world = under(weather, land, 20.0);
        ["eroded", "deposited", "suspended"].map(|field| measure(&world, "It", "erosion", field))
    };
    assert_eq!(volumes("wind_speed: 0"), [0.0; 3]);
    let [eroded, deposited, suspended] = volumes("wind_speed: 0, type: rain");
    assert!(eroded > 0.1 && volumes("type: storm")[0] > eroded, "{eroded}");
    assert_within(0.01, deposited + suspended, eroded);
}

#[test]
fn cloud_thickens_and_lowers_with_the_weather() {
    let [clear, cloudy, storm] = ["type: clear", "type: cloudy", "type: storm"].map(|weather| {
        let world = under(weather, "@volumetric_clouds", 0.1);
        ["coverage", "altitude"].map(|field| measure(&world, "It", "volumetric_clouds", field))
    });
    assert!(clear[0] < cloudy[0] && cloudy[0] < storm[0] && storm[1] < clear[1]);
}

#[test]
fn cloud_dims_god_rays_and_night_ends_them() {
    let [clear, cloudy, night] = ["start_time: 9", "start_time: 9, type: cloudy", "start_time: 23"]
        .map(|weather| measure(&under(weather, "@god_rays", 0.1), "It", "god_rays", "intensity"));
    assert!(clear > cloudy && cloudy > 0.0 && night == 0.0);
}

#[test]
fn a_flag_stretches_under_a_tenth_in_a_70_metre_wind() {
    let mut world = under("wind_speed: 70", "@cloth", 1.0);
    for _ in 0..120 {
        world.tick();
        assert!(measure(&world, "It", "cloth", "max_stretch") < 0.1);
    }
}

#[test]
fn liquid_keeps_its_volume_through_five_minutes_of_storm() {
    let world = under("type: storm", "@fluid { particle_count: 1500 }", 300.0);
    assert_within(0.02, measure(&world, "It", "fluid", "volume_ratio"), 1.0);
}

#[test]
fn cloth_comes_to_rest_on_the_scenes_colliders() {
    let world = after(
        3.0,
        "@weather { wind_speed: 0 }
         object Table { @collidable geometry: cube, position: [0, 0.5, 0], scale: [4, 1, 4] }
         object It { @cloth { pin: none, resolution: 12 } geometry: plane, position: [0, 2, 0], scale: [2, 1, 2] }",
    );
    assert_within(0.05, vector(&summary(&world, "It", "cloth")["centre"]).y, 1.0);
}

#[test]
fn odd_but_legal_values_give_finite_results() {
    let objects = [
        "@fluid { particle_count: 1 }",
        "@fluid { particle_count: 200 } scale: 0",
        "@fluid { particle_count: 200 } scale: [1000, 0.001, 1], rotation: [180, 0, 0]",
        "@cloth { resolution: 2 }",
        "@cloth { resolution: 4, mass: 0, stiffness: 0, damping: 0, wind_sensitivity: 100 }",
        "@cloth { resolution: 4 } scale: 0",
        "@cloth { resolution: 4 } position: [1e6, 1e6, 1e6]",
        "@physics { mass: 0 }",
        "@physics { mass: 1e-9 } geometry: sphere",
        "@physics geometry: cylinder, scale: 0",
        "@physics position: [1e6, 1e6, 1e6]",
        "@particle { count: 1, direction: [0, 0, 0], speed: 0 } scale: 0",
        "@particle { type: weather, count: 1 } scale: 0",
        "@terrain { resolution: 2, height: 0, size: 0.01 } @erosion",
        "@volumetric_clouds { coverage: 0, altitude: 0 } @god_rays { intensity: 0 }",
    ];
    for (object, rate) in objects.into_iter().flat_map(|object| [(object, 1), (object, 60)]) {
        let text = format!("@weather {{ type: storm }} object It {{ {object} }}");
        let mut world = start_with(&text, starting_at(0.0, rate));
        world.advance(Clock::SECOND * 3);
        // JSON has `null` where a number is not finite.
        let shown = serde_json::to_value(world.report()).unwrap()["objects"].to_string();
        assert!(world.failures().is_empty() && shown.contains("traits"), "{object}");
        assert!(!shown.contains("null"), "{object} at {rate} ticks a second: {shown}");
    }
}

const ALL_SEVEN: &str = "
    @weather { type: storm, persist_to_crdt: false } @volumetric_clouds @god_rays
    object Land { @terrain { resolution: 200 } @erosion { time_scale: 600 } }
    object Rain { @particle_system { type: weather, count: 70000 } }
    object Sparks { @particle_system { rate: 3000 } }
    object Lake { @fluid { particle_count: 20000 } position: [0, 30, 0] }
    object Flag { @cloth position: [0, 20, 0] }
    object Sail { @cloth { resolution: 96 } position: [5, 20, 0] }
    object Barrel { @physics geometry: cylinder, position: [9, 12, 0] }";

#[test]
fn the_hash_is_the_same_with_any_number_of_threads() {
    let folder = Folder::with_world(ALL_SEVEN);
    let hash = |flags| {
        folder.run(&format!("run world.holo --ticks 40 --json {flags}")).json(0)["hash"].clone()
    };
    let one = hash("--threads 1");
    assert_eq!([hash("--threads 2"), hash("--threads 5")], [one.clone(), one.clone()]);
    assert_ne!(hash("--seed 1"), one);
}

#[test]
fn the_hash_is_the_same_on_every_vector_width() {
    let hash = |width: Width| {
        let options = Options { inputs: vec![Rc::new(width)], ..Options::default() };
        let mut world = start_with(ALL_SEVEN, options);
        (0..15).for_each(|_| world.tick());
        world.digest()
    };
    let best = hash(Width::best());
    Width::available()
        .into_iter()
        .for_each(|width| assert_eq!(hash(width), best, "{}", width.name()));
}

#[test]
fn the_surface_is_known_from_the_start_and_follows_what_moves_or_grows() {
    let world = after(
        0.1,
        "object Pool { @fluid { particle_count: 100 } position: [0, 2, 0], scale: [4, 2, 4] }
         object Mesa { @terrain { shape: flat, size: 10, resolution: 2, height: 0 } position: [50, 7, 0] }
         const heights = () => log([0, 5, 50, 80].map(x => surface_at(x, 0)))
         on_attach {
           heights()
           setTimeout(() => { find('Pool').scale = [12, 4, 4]; find('Mesa').position.x = 80 }, 1)
           setTimeout(heights, 50)
         }",
    );
    assert_eq!(world.log().iter().collect::<Vec<_>>(), ["[3,0,7,0]", "[4,4,0,7]"]);
}
