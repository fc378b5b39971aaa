//! `@weather` as the hub of a running world: the spec's example and its targets.

use std::f64::consts::PI;

use holoscript::glam::DVec3;
use holoscript::traits::weather::Weather;
use holoscript::{Clock, Context, NoImports, Options, Reader, Trait, TraitSchema, World};
use serde_json::{Value as Json, json};

use crate::harness::*;

/// The 15 fields of the spec's blackboard.
const FIELDS: [&str; 15] = [
    "wind_vector",
    "precipitation",
    "precipitation_type",
    "temperature",
    "humidity",
    "sun_position",
    "sun_intensity",
    "cloud_density",
    "cloud_altitude",
    "fog_density",
    "time_of_day",
    "is_night",
    "surface_wetness",
    "wind_speed",
    "visibility_range",
];

const RESTLESS: &str = "world W { @weather {
    seed: 3, cycle_min_duration: 20, cycle_max_duration: 40, storm_chance: 0.4, persist_to_crdt: false
} }";

fn flag_and_lake(text: &str) -> (DVec3, Json, Json) {
    let report = Folder::with_world(text).run("run world.holo --duration 5 --json").json(0);
    let traits = |name: &str| &report["objects"][format!("MyWorld/{name}")]["traits"];
    let flag = vector(&traits("Flag")["cloth"]["centre"]) - DVec3::new(0.0, 5.0, 0.0);
    (flag, traits("Lake")["fluid"].clone(), report["weather"]["MyWorld"].clone())
}

#[test]
fn the_examples_flag_streams_downwind_and_its_lake_has_waves() {
    let (flag, lake, weather) = flag_and_lake(&example("my-world.holo"));
    let downwind = vector(&weather["wind_vector"]).normalize();
    assert!(flag.dot(downwind) > 0.55, "{flag}");
    assert_eq!(lake["particles"], 50_000);
    assert!(lake["wave_height"].as_f64().unwrap() > 0.02, "{lake}");
}

#[test]
fn with_no_wind_the_examples_flag_hangs_and_its_lake_lies_still() {
    let (flag, lake, _) =
        flag_and_lake(&example("my-world.holo").replace("start_time: 8", "wind_speed: 0"));
    assert!(flag.with_y(0.0).length() < 0.4 && flag.y < 0.2, "{flag}");
    assert!(lake["wave_height"].as_f64().unwrap() < 0.005, "{lake}");
}

#[test]
fn a_hubs_write_reaches_a_consumer_written_above_it_in_the_same_tick() {
    let mut world = after(
        0.0,
        "object Dial { state { hour: 0 } on_update { state.hour = weather.time_of_day } }
         object Controller { @weather { day_length_seconds: 24 } }",
    );
    let dial = world.find("Dial").unwrap();
    for _ in 0..3 {
        world.tick();
        let written = world.read(dial, |weather: &Weather| weather.blackboard().time_of_day);
        assert_eq!(world.state(dial).get("hour").unwrap().as_number(), Some(written));
    }
}

#[test]
fn the_sun_is_right_over_24_hours() {
    let mut world = after(0.0, "world W { @weather { day_length_seconds: 24, start_time: 0 } }");
    for hour in 0..24 {
        let board = world.read(world.find("W").unwrap(), |weather: &Weather| *weather.blackboard());
        let angle = f64::from(hour - 12) * PI / 12.0;
        let (cos, sin) = (libm::cos(angle), libm::sin(angle));
        let elevation = cos * PI / 3.0;
        let level = libm::cos(elevation);
        let sun = DVec3::new(cos * level, libm::sin(elevation), sin * level);
        assert!(sun.abs_diff_eq(board.sun_position.into(), 1e-9), "at {hour}");
        assert!((board.sun_intensity - cos.max(0.0)).abs() < 1e-9);
        assert_eq!(board.is_night, !(7..=17).contains(&hour));
        world.advance(Clock::SECOND);
    }
}

#[test]
fn cloth_moves_further_with_wind_its_sensitivity_and_the_hubs_scale() {
    let swing = |speed: f64, scale: f64, sensitivity: f64| {
        let world = after(
            6.0,
            &format!(
                "@weather {{ wind_speed: {speed}, wind_physics_scale: {scale}, wind_direction: [0, 0, 1], turbulence: 0 }}
                 object Sheet {{ @cloth {{ pin: top, resolution: 12, mass: 1, wind_sensitivity: {sensitivity} }} }}"
            ),
        );
        vector(&summary(&world, "Sheet", "cloth")["centre"]).z
    };
    let breeze = swing(1.5, 1.0, 1.0);
    assert!(breeze > swing(0.0, 1.0, 1.0).abs() + 0.03);
    assert!(swing(1.5, 2.0, 1.0) > 1.5 * breeze);
    assert!(swing(1.5, 1.0, 2.0) > 1.5 * breeze);
}

#[test]
fn sky_gives_the_bits_of_a_run_that_ticked_there_at_any_rate() {
    let folder = Folder::with_world(RESTLESS);
    for at in ["0.5", "47", "200"] {
        let sky = folder.run(&format!("sky world.holo --at {at} --json")).json(0);
        for rate in [30, 60, 120] {
            let run = format!("run world.holo --duration {at} --tick-rate {rate} --json");
            let report = folder.run(&run).json(0);
            for field in FIELDS.into_iter().chain(["kind"]) {
                assert!(!sky[field].is_null());
                assert_eq!(report["weather"]["W"][field], sky[field], "{field} at {at}, {rate}");
            }
        }
    }
}

#[test]
fn sky_jumps_to_day_ten_thousand() {
    let folder = Folder::with_world(RESTLESS);
    let sky = folder.run("sky world.holo --at 10000d --json").json(0);
    let report = folder.run("run world.holo --at 863999990 --json").json(0);
    assert_eq!(sky["clock"], 864e6);
    FIELDS.iter().for_each(|field| assert_eq!(report["weather"]["W"][field], sky[field]));
}

#[test]
fn ten_thousand_spells_keep_the_storm_chance_and_their_bounds() {
    let sky = Folder::with_world(RESTLESS).run("sky world.holo --forecast 300000 --json").json(0);
    let (_, spells) = sky["forecast"].as_array().unwrap().split_last().unwrap();
    assert!(spells.len() > 9900);
    for spell in spells {
        let length = spell["end"].as_f64().unwrap() - spell["start"].as_f64().unwrap();
        assert!((19.999..=40.001).contains(&length), "{spell}");
    }
    let storms = spells.iter().filter(|spell| spell["kind"] == "storm").count();
    assert_within(0.05, storms as f64 / spells.len() as f64, 0.4);
}

#[test]
fn two_worlds_in_one_process_keep_their_own_weather() {
    let text = "@weather { auto_cycle: false } object Flag { @cloth { resolution: 6 } }";
    let [mut calm, mut stormy] = [(); 2].map(|()| after(0.0, text));
    stormy.emit("weather_set_immediate", &(&json!({ "type": "storm" })).into());
    for _ in 0..60 {
        calm.tick();
        stormy.tick();
    }
    assert_eq!(calm.digest(), after(1.0, text).digest());
    assert_ne!(calm.digest(), stormy.digest());
}

#[test]
fn zones_and_worlds_of_one_file_keep_their_own_weather() {
    let folder = Folder::with_world(
        r#"world A {
          @weather { type: "fog", start_time: 3, persist_to_crdt: false }
          zone Garden {
            @weather { type: "clear" }
            object Wizard { on_spell { emit("weather_set_immediate", { type: "rain" }) } }
          }
        }
        world B { @weather { type: "snow", persist_to_crdt: false } }"#,
    );
    let weather =
        &folder.run("run world.holo --duration 2 --emit 1s:spell --json").json(0)["weather"];
    assert_eq!(
        ["A", "A/Garden", "B"].map(|scope| &weather[scope]["kind"]),
        ["fog", "rain", "snow"]
    );
    assert_eq!(weather["A"]["time_of_day"], weather["A/Garden"]["time_of_day"]);
    assert_eq!(folder.run("sky world.holo --scope A/Garden --json").json(0)["kind"], "clear");
}

holoscript::config! {
    /// Counts the metres of air that pass.
    struct AnemometerConfig {
        /// A factor on the count.
        gain: f64 = 1.0 => .range(0, 10);
    }
}

struct Anemometer {
    gain: f64,
    run: f64,
    weather: Reader<Weather>,
}

impl Trait for Anemometer {
    type Config = AnemometerConfig;

    fn schema() -> TraitSchema {
        TraitSchema::new::<AnemometerConfig>("anemometer").requires("weather", &["wind_speed"])
    }

    fn attach(config: AnemometerConfig, cx: &mut Context) -> Result<Self, String> {
        Ok(Self { gain: config.gain, run: 0.0, weather: cx.reader()? })
    }

    fn update(&mut self, cx: &mut Context) {
        self.run +=
            self.gain * self.weather.read(|weather| weather.blackboard().wind_speed) * cx.dt();
    }

    fn summary(&self) -> Json {
        json!({ "run": self.run })
    }
}

#[test]
fn a_trait_of_another_crate_is_checked_scheduled_and_reported() {
    let engine = holoscript::engine().with::<Anemometer>();
    let check = |text: &str| engine.check("mast.holo", text, &NoImports);
    for (text, code) in [
        ("@weather @anemometer { gian: 2 }", "misspelt-key"),
        ("@weather @anemometer { gain: 11 }", "out-of-range"),
        ("@weather @anemometr", "misspelt-trait"),
        ("@anemometer", "missing-hub"),
    ] {
        assert_eq!(check(text).diagnostics[0].code.name, code);
    }
    let text = "object Mast { @anemometer { gain: 2 } } @weather { wind_speed: 3, turbulence: 0 }";
    let mut world = World::new(&engine, check(text).scene, Options::default());
    world.advance(Clock::SECOND * 5);
    assert_within(1e-9, measure(&world, "Mast", "anemometer", "run"), 30.0);
}
