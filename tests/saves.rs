//! Saves through the binary: resuming, edits, kills, bad files and merging. Then live peers.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use holoscript::saves::Peer;
use holoscript::store::{Save, SaveFile};
use holoscript::traits::weather::Weather;
use holoscript::weather::{Kind, Roll};
use holoscript::{Clock, Options, Value, World};
use serde_json::{Value as Json, json};

use crate::harness::{BINARY, Ended, Folder, check, finish};

const SAVE: &str = ".holoscript/world.holo.loro";
const VALLEY: &str = r#"
world Valley {
  @weather { seed: 3, initial_weather: "rain", cycle_min_duration: 30, cycle_max_duration: 50, cycle: ["rain", "storm"] }
  object Hills { @terrain { resolution: 32, height: 15 } @erosion }
  object Chest {
    @persistent
    position: [0, 1, 0]
    state { gold: 100, lid: "shut" }
    on_loot { state.gold -= 10; this.position.x += 1 }
    on_open { state.lid = "open" }
  }
  object Fly { state { age: 0 }  on_loot { state.age += 1 } }
}"#;

fn run(folder: &Folder, flags: &str) -> Json {
    folder.run(&format!("run world.holo --json {flags}")).json(0)
}

fn show(folder: &Folder, save: &str) -> Json {
    folder.run(&format!("state show {save} --json")).json(0)
}

fn eroded(report: &Json) -> f64 {
    report["objects"]["Valley/Hills"]["traits"]["erosion"]["eroded"].as_f64().unwrap()
}

fn chest(report: &Json) -> &Json {
    &report["objects"]["Valley/Chest"]
}

#[track_caller]
fn assert_refused(ended: &Ended, words: &[&str]) {
    assert_eq!(ended.status, 2, "{ended:#?}");
    assert!(words.iter().all(|word| ended.stderr.contains(word)), "{ended:#?}");
}

#[test]
fn two_runs_of_a_minute_end_as_one_of_two() {
    let cue = r#"--emit 20:weather_set_wind:{"speed":9}"#;
    let whole = run(&Folder::with_world(VALLEY), &format!("--duration 120 {cue}"));
    let folder = Folder::with_world(VALLEY);
    let first = run(&folder, &format!("--duration 60 {cue}"));
    let ended = folder.run("run world.holo --json --duration 60");
    let second = ended.json(0);
    assert!(ended.stderr.contains("Resuming at 1min 00s"), "{ended:#?}");
    assert_eq!((&first["resumed_from"], &second["resumed_from"]), (&Json::Null, &json!(60.0)));
    assert_eq!((&second["clock"], &second["weather"]), (&whole["clock"], &whole["weather"]));
    // The water on the hills is not saved, so the two differ a little.
    assert!(eroded(&second) > 1.5 * eroded(&first));
    assert!((eroded(&second) / eroded(&whole) - 1.0).abs() < 0.15, "{second} {whole}");
    assert_eq!(show(&folder, SAVE)["terrains"][0]["simulated"], 120.0);
}

#[test]
fn only_persistent_nodes_keep_their_state_and_place() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--duration 1 --emit 0:loot");
    let report = run(&folder, "--duration 1 --emit 0:loot");
    assert_eq!(chest(&report)["state"], json!({ "gold": 80, "lid": "shut" }));
    assert_eq!(chest(&report)["position"][0].as_f64(), Some(2.0));
    assert_eq!(report["objects"]["Valley/Fly"]["state"]["age"], 1);
}

#[test]
fn editing_the_initial_weather_starts_the_sky_over_and_keeps_the_rest() {
    let folder = Folder::with_world(VALLEY);
    let first =
        run(&folder, r#"--duration 60 --emit 50:loot --emit 1:weather_set:{"type":"storm"}"#);
    folder.write("world.holo", VALLEY.replace(r#"weather: "rain""#, r#"weather: "snow""#));
    let ended = folder.run("run world.holo --json --duration 5 --emit 0:loot");
    let report = ended.json(0);
    assert!(ended.stderr.contains("The sky starts over"), "{ended:#?}");
    assert_eq!(
        (&report["clock"], &report["weather"]["Valley"]["kind"]),
        (&json!(5.0), &json!("snow"))
    );
    assert!(eroded(&report) > 0.5 * eroded(&first));
    // The second theft was at an earlier clock than the first, and still counts.
    assert_eq!(chest(&run(&folder, "--ticks 0"))["state"]["gold"], 80);
}

#[test]
fn an_edit_shows_and_the_entry_that_it_orphans_is_kept() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--duration 20 --emit 0:loot --emit 0:open");
    let edited = VALLEY.replace("height: 15", "height: 40").replace("gold: 100", "gold: 7");
    folder.write("world.holo", edited.replace("seed: 3,", "seed: 3, wind_speed: 0,"));
    let report = run(&folder, "--ticks 0");
    assert_eq!((&report["clock"], eroded(&report)), (&json!(20.0), 0.0));
    assert_eq!(report["weather"]["Valley"]["wind_speed"], 0);
    assert_eq!(chest(&report)["state"], json!({ "gold": 7, "lid": "open" }));
    folder.write("world.holo", VALLEY);
    let report = run(&folder, "--ticks 0");
    assert!(eroded(&report) > 0.0);
    assert_eq!(chest(&report)["state"]["gold"], 90);
}

#[test]
fn flags_choose_whether_and_where_a_run_saves() {
    let folder = Folder::with_world(VALLEY);
    let flags = ["--no-persist", "--at 5", "--seed 1", "--state other.loro"];
    for flag in flags {
        run(&folder, &format!("--duration 1 {flag}"));
        assert!(!folder.path(".holoscript").exists(), "{flag}");
    }
    run(&folder, "--duration 2");
    let saved = fs::read(folder.path(SAVE)).unwrap();
    let resumed =
        flags.map(|flag| run(&folder, &format!("--duration 1 {flag}"))["resumed_from"].as_f64());
    assert_eq!(resumed, [None, None, None, Some(1.0)]);
    assert_eq!(run(&folder, "--duration 1 --fresh")["clock"], 1.0);
    assert_eq!(fs::read(folder.path(&format!("{SAVE}.1"))).unwrap(), saved);
    assert_eq!(show(&folder, "world.holo")["clock"], 1.0);
}

#[test]
fn what_does_not_ask_to_be_saved_is_not() {
    let shy = "world Shy { @weather { persist_to_crdt: false } }";
    for text in [shy, "object Stone {}"] {
        let folder = Folder::with_world(text);
        run(&folder, "--ticks 1");
        assert!(!folder.path(".holoscript").exists(), "{text}");
    }
    let folder = Folder::with_world(&format!("{shy} world Bold {{ @weather }}"));
    run(&folder, r#"--duration 1 --emit 0:weather_set:{"type":"fog"}"#);
    let weather = &run(&folder, "--ticks 0")["weather"];
    assert_eq!(
        (&weather["Shy"]["kind"], &weather["Bold"]["kind"]),
        (&json!("clear"), &json!("fog"))
    );
}

#[test]
fn sky_reads_a_save_only_if_it_is_named() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, r#"--duration 5 --emit 1:weather_set:{"type":"fog"}"#);
    let sky = |flags: &str| {
        let sky = folder.run(&format!("sky world.holo --json {flags}")).json(0);
        json!([sky["clock"], sky["kind"]])
    };
    assert_eq!(sky("--at 5"), json!([5.0, "rain"]));
    assert_eq!(sky(&format!("--state {SAVE}")), json!([5.0, "fog"]));
    assert_eq!(sky(&format!("--state {SAVE} --at 0.5")), json!([0.5, "rain"]));
    assert_refused(&folder.run("sky world.holo --state none.loro"), &["no save at none.loro"]);
}

#[test]
fn runs_killed_at_random_moments_leave_a_save_that_opens() {
    let folder = Folder::with_world(&VALLEY.replace("resolution: 32", "resolution: 128"));
    let began = Instant::now();
    run(&folder, "--ticks 1");
    let (length, mut clock) = (began.elapsed(), Clock::ZERO);
    for kill in 0..20 {
        let mut command = folder.command("run world.holo --ticks 1");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(length * (Roll::new(5, "kill").bits(kill) % 120) as u32 / 100);
        child.kill().unwrap();
        child.wait().unwrap();
        let save = SaveFile::new(folder.path(SAVE)).read().unwrap().unwrap();
        let (_, saved) = save.clocks().next().unwrap();
        assert!(saved >= std::mem::replace(&mut clock, saved));
    }
    assert_eq!(run(&folder, "--ticks 0")["resumed_from"], clock.seconds());
}

#[test]
fn two_runs_at_once_lose_nothing() {
    let folder = Folder::with_world(VALLEY);
    let cues = [
        r#"loot --emit 0:weather_set_time:{"time":3}"#,
        r#"open --emit 0:weather_set:{"type":"fog"}"#,
    ];
    std::thread::scope(|scope| {
        for cue in cues {
            let folder = &folder;
            scope.spawn(move || run(folder, &format!("--live --duration 0.5 --emit 0:{cue}")));
        }
    });
    assert_eq!(show(&folder, SAVE)["forced"].as_array().unwrap().len(), 2);
    assert_eq!(chest(&run(&folder, "--ticks 0"))["state"], json!({ "gold": 90, "lid": "open" }));
}

#[test]
fn a_truncated_or_newer_save_is_an_error_and_is_left_as_it_was() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--ticks 1");
    let whole = fs::read(folder.path(SAVE)).unwrap();
    let newer = loro::LoroDoc::new();
    newer.get_map("holoscript_format").insert("2", true).unwrap();
    let newer = newer.export(loro::ExportMode::Snapshot).unwrap();
    for (bytes, cause) in [(&whole[..whole.len() / 2], "damaged"), (&newer, "format 2")] {
        folder.write(SAVE, bytes);
        assert_refused(&folder.run("run world.holo"), &[cause, "--state", "--no-persist"]);
        assert_refused(&folder.run("state show world.holo"), &[cause]);
        assert_eq!(fs::read(folder.path(SAVE)).unwrap(), bytes);
    }
    assert_eq!(run(&folder, "--fresh --ticks 0")["clock"], 0.0);
}

#[test]
fn a_place_that_cannot_be_written_is_an_error_before_the_run() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--ticks 1");
    let (saved, mut permissions) =
        (fs::read(folder.path(SAVE)).unwrap(), folder.path(SAVE).metadata().unwrap().permissions());
    // A read-only folder would not stop root, but a read-only save and a file in the way stop anyone.
    permissions.set_readonly(true);
    fs::set_permissions(folder.path(SAVE), permissions).unwrap();
    for flags in ["", "--fresh", "--state world.holo/save.loro"] {
        let ended = folder.run(&format!("run world.holo {flags}"));
        assert_refused(&ended, &["cannot write the save", "--state", "--no-persist"]);
        assert_eq!(ended.stdout, "");
    }
    assert_eq!(fs::read(folder.path(SAVE)).unwrap(), saved);
}

/// A limit on the size of files makes a write fail half way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_is_an_error_and_leaves_the_old_save() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--ticks 1");
    let saved = fs::read(folder.path(SAVE)).unwrap();
    let script = r#"trap '' XFSZ; ulimit -f 2; exec "$0" run world.holo --ticks 1 --offline"#;
    let ended =
        finish(Command::new("sh").args(["-c", script, BINARY]).current_dir(folder.path("")));
    assert_refused(&ended, &["cannot write the save", "--state"]);
    assert!(ended.stdout.contains("Valley"), "the report is still printed");
    assert_eq!(fs::read(folder.path(SAVE)).unwrap(), saved);
    assert!(!folder.path(&format!("{SAVE}.tmp")).exists());
}

#[test]
fn peers_of_one_storm_merge_to_the_erosion_of_one_in_either_order() {
    let folder = Folder::with_world(VALLEY);
    run(&folder, "--state a --duration 30 --emit 1:loot");
    run(&folder, "--state b --duration 30 --emit 2:open");
    for merge in ["a b -o ab", "b a b -o ba"] {
        assert_eq!(folder.run(&format!("state merge {merge}")).status, 0);
    }
    assert_eq!(show(&folder, "ab"), show(&folder, "ba"));
    let [one, both] = ["a", "ab"].map(|save| run(&folder, &format!("--state {save} --ticks 0")));
    assert!(eroded(&one) > 0.0 && eroded(&both) == eroded(&one));
    assert_eq!(chest(&both)["state"], json!({ "gold": 90, "lid": "open" }));
    assert_refused(&folder.run("state merge a missing"), &["no save at missing"]);
}

#[test]
fn a_reload_keeps_erosion_and_persistent_state() {
    let folder = Folder::with_world(VALLEY);
    let first = run(&folder, "--duration 30");
    let mut command =
        folder.command("run world.holo --watch --json --duration 2 --emit 0:loot --trace trace");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !fs::read_to_string(folder.path("trace")).is_ok_and(|trace| trace.contains("loot")) {
        std::thread::sleep(Duration::from_millis(10));
    }
    folder.write("next", VALLEY.replace("age: 0", "age: 50"));
    fs::rename(folder.path("next"), folder.path("world.holo")).unwrap();
    let report: Json = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["objects"]["Valley/Fly"]["state"]["age"], 50);
    assert_eq!(chest(&report)["state"]["gold"], 90);
    assert!(eroded(&report) > 0.5 * eroded(&first));
    assert_eq!(show(&folder, SAVE)["terrains"][0]["simulated"], 32.0);
}

#[test]
fn updates_carry_weather_terrain_and_state_but_never_the_clock() {
    let (engine, scene) = (holoscript::engine(), check(VALLEY).scene);
    let (mut server_world, mut server) =
        Peer::start(&engine, scene.clone(), Options::default(), Save::default());
    let (mut client_world, mut client) =
        Peer::join(&engine, scene.clone(), Options::default(), &server.snapshot()).unwrap();
    server_world.emit("weather_set", &Value::from(&json!({ "type": "storm" })));
    server_world.emit("loot", &Value::default());
    server_world.advance(Clock::SECOND * 20);
    client_world.emit("open", &Value::default());
    client_world.advance(Clock::SECOND);
    server.record(&server_world);
    client.record(&client_world);
    client.apply(&mut client_world, &server.updates(&client.version())).unwrap();
    server.apply(&mut server_world, &client.updates(&server.version())).unwrap();
    assert_eq!([server_world.clock(), client_world.clock()], [Clock::SECOND * 20, Clock::SECOND]);
    assert_eq!(server.save(), client.save());

    let options = Options { start: server_world.clock(), ..Options::default() };
    let (late_world, _) = Peer::join(&engine, scene, options, &server.snapshot()).unwrap();
    let sky = |world: &World| {
        world.read(world.find("Chest").unwrap(), |weather: &Weather| *weather.blackboard())
    };
    assert_eq!(sky(&late_world), sky(&server_world));
    assert_eq!(sky(&client_world).kind, Kind::Storm);
    let [server, client, late] =
        [&server_world, &client_world, &late_world].map(|world| json!(world.report()));
    assert_eq!(chest(&server)["state"], json!({ "gold": 90, "lid": "open" }));
    assert!(chest(&client) == chest(&server) && chest(&late) == chest(&server));
    assert!(eroded(&client) == eroded(&late) && eroded(&late) > 0.5 * eroded(&server));
}

#[test]
fn a_saved_time_is_still_a_time() {
    let folder = Folder::with_world(
        "object Bell { @persistent state { wait: 0.5s }
           on_attach { const began = clock; setTimeout(() => log(clock - began), wait); wait *= 2 } }",
    );
    let logs = [(); 2].map(|()| folder.run("run world.holo --json").json(0)["log"][0].clone());
    assert_eq!(logs, ["0.5", "1"]);
}

#[test]
fn sets_maps_and_nested_units_come_back_as_they_were() {
    let folder = Folder::with_world(
        "object A { @persistent state { seen: new Set(), by: new Map(), deep: { turns: [30°] } }
           on_attach { seen.add(seen.size); by.set(by.size, 1s); deep.turns[0] *= 3; log(seen, by.get(0), Math.sin(deep.turns[0])) } }",
    );
    let logs = [(); 2].map(|()| folder.run("run world.holo --json").json(0)["log"][0].clone());
    assert_eq!(logs, ["[0] 1 1", "[0,1] 1 -1"]);
}

#[test]
fn an_edit_to_a_constant_reaches_the_saved_state_that_was_worked_out_from_it() {
    let folder = Folder::new();
    let logs = [10, 10, 500].map(|start| {
        let object =
            "object A { @persistent state { m: Math.max(START, 1) } on_attach { log(m--) } }";
        folder.write("world.holo", format!("const START = {start}\n{object}"));
        folder.run("run world.holo --json").json(0)["log"][0].clone()
    });
    assert_eq!(logs, ["10", "9", "500"]);
}
