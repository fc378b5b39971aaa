//! The commands and their flags.

use serde_json::{Value as Json, json};

use crate::harness::*;

const WARNING: &str = "object A { postion: [0, 1, 0] }\n";
const ERROR: &str = "object A { @colth { resolutoin: 8 } }\n";

#[test]
fn check_walks_folders_in_order_and_passes_over_hidden_ones() {
    let folder = Folder::new();
    for name in ["b.holo", "a/deep/c.HOLO", ".git/d.holo", "node_modules/e.holo", "f.txt"] {
        folder.write(name, WARNING);
    }
    let found = folder.run("validate . b.holo --format json").json(0);
    let files: Vec<_> = found.as_array().unwrap().iter().map(|found| &found["file"]).collect();
    assert_eq!(files, ["a/deep/c.HOLO", "b.holo"]);
    folder.run("check").says(0, "Checked 2 files: 0 errors, 2 warnings");
    folder.run("check --deny-warnings").says(1, "2 warnings");
}

#[test]
fn check_prints_json_and_annotations() {
    let folder = Folder::new();
    let place = json!({ "line": 1, "column": 12, "end_line": 1, "end_column": 18 });
    let with_place = |mut object: Json| {
        object.as_object_mut().unwrap().extend(place.as_object().unwrap().clone());
        object
    };
    let expected = with_place(json!({
        "file": "<stdin>", "severity": "error", "code": "misspelt-trait",
        "message": "there is no trait `@colth`", "help": "did you mean `@cloth`?",
        "fix": { "title": "write `@cloth`", "edits": [with_place(json!({ "text": "@cloth" }))] },
    }));
    assert_eq!(folder.pipe(ERROR, "check - --format json").json(1), json!([expected]));
    assert_eq!(folder.pipe("", "check - --format json --deny-warnings").json(0), json!([]));
    assert_eq!(
        folder.pipe(ERROR, "check - --format github").stdout,
        "::error file=<stdin>,line=1,endLine=1,col=12,endColumn=18,title=misspelt-trait::\
         there is no trait `@colth`%0Adid you mean `@cloth`?\n"
    );
}

#[test]
fn fix_mends_what_one_fix_uncovers_and_keeps_the_rest_of_the_file() {
    let dressed = |text: &str| format!("\u{feff}// é\r\n\t{}", text.replace('\n', "\r\n"));
    let (folder, mended) =
        (Folder::with_world(&dressed(ERROR)), "object A { @cloth { resolution: 8 } }\n");
    folder.run("check --fix").says(0, "Fixed 2");
    assert_eq!(folder.read("world.holo"), dressed(mended));
    assert_eq!(folder.pipe(ERROR, "check - --fix").says(0, "").stdout, mended);
    let ended =
        folder.pipe("@weather { seed: true }", "check - --fix --format json").says(1, "wrong-type");
    assert_eq!(ended.stdout, "@weather { seed: true }");
}

#[test]
fn fix_leaves_a_slip_with_two_candidates_and_the_files_that_were_only_imported() {
    let text = "import './kit.holo' @particle { speed_man: 1 }";
    let folder = Folder::with_world(text);
    folder.write("kit.holo", "template T { @colth }");
    folder.run("check world.holo --fix").says(1, "`speed_min` or `speed_max`");
    assert_eq!(
        [folder.read("world.holo"), folder.read("kit.holo")],
        [text, "template T { @colth }"]
    );
}

#[test]
fn parse_needs_a_sound_world_and_its_tree_only_sound_syntax() {
    let folder = Folder::with_world(ERROR);
    assert_eq!(folder.run("parse world.holo").says(1, "misspelt-trait").stdout, "");
    assert_eq!(folder.run("parse world.holo --ast").json(0)["items"].as_array().unwrap().len(), 1);
    folder.pipe("object A { x: * }", "parse - --ast").says(1, "error[syntax]");
}

#[test]
fn fmt_lists_rewrites_and_pipes() {
    let (untidy, tidy) = ("object A{scale:2}", "object A { scale: 2 }\n");
    let folder = Folder::with_world(untidy);
    assert_eq!(folder.run("fmt --check").says(1, "").stdout, "world.holo\n");
    assert_eq!(folder.read("world.holo"), untidy);
    folder.write("broken.holo", "object {");
    folder.run("fmt").says(1, "broken.holo has syntax errors");
    assert_eq!([folder.read("world.holo"), folder.read("broken.holo")], [tidy, "object {"]);
    folder.run("fmt --check world.holo").says(0, "");
    assert_eq!(folder.pipe(untidy, "fmt -").says(0, "").stdout, tidy);
}

#[test]
fn test_compares_a_world_with_its_snapshot() {
    let folder = Folder::with_world("object Crate { @physics { mass: 2 } }");
    folder.run("test").says(1, "--update");
    folder.run("test --update").says(0, "snapshot written");
    folder.write("world.holo", "// the same\r\nobject Crate {\r\n\t@physics(mass: 2kg)\r\n}");
    folder.run("test").says(0, "1 passed");
    folder.write("world.holo", "object Crate { @physics { mass: 3 } }");
    assert_snapshot("changed_snapshot", &folder.run("test").says(1, "1 failed").stdout);
    folder.write("other.holo", "test 'holds' { assert(true) }");
    folder.run("test other.holo").says(1, "There is no __snapshots__/other.holo.json");
}

#[test]
fn each_test_block_gets_a_fresh_world_and_a_failure_shows_its_operands_and_the_clock() {
    let folder = Folder::with_world(
        r#"state { count: 0 }
test "first" { advance(5s); state.count += 1 }
test "second" { assert(state.count == 0 && clock == 0) }
test "third" {
  advance(2s)
  log("looking")
  assert(state.count + 1 > 3)
}
"#,
    );
    assert_snapshot("failed_test", &folder.run("test").says(1, "2 passed, 1 failed").stdout);
    folder.run("test --filter SECOND").says(0, "1 passed, 0 failed");
    folder.run("test --filter fourth").says(2, "no test");
}

#[test]
fn init_writes_a_world_that_passes_everything_and_never_overwrites() {
    let folder = Folder::new();
    folder.run("init game").says(0, "game/world.holo");
    for command in ["check --deny-warnings", "fmt --check", "test", "run game/world.holo --ticks 5"]
    {
        folder.run(command).says(0, "");
    }
    folder.write("game/world.holo", "// mine");
    folder.run("init game").says(2, "cannot write");
    assert_eq!(folder.read("game/world.holo"), "// mine");
}

#[test]
fn explain_traits_and_completions_answer_or_suggest() {
    let folder = Folder::new();
    folder.run("explain").says(0, "second-hub");
    folder.run("explain SECOND_HUB").says(0, "two hubs of one kind");
    folder.run("explain second-hab").says(2, "did you mean `second-hub`");
    folder.run("traits").says(0, "@god_rays");
    folder.run("traits @Weather").says(0, "wind_physics_scale");
    folder.run("traits grabbable").says(0, "other runtimes");
    folder.run("traits colth").says(2, "did you mean `cloth`");
    folder.run("completions bash").says(0, "--deny-warnings");
}

#[test]
fn run_sends_cues_skips_traits_and_traces_each_tick() {
    let folder =
        Folder::with_world("object Flag { @cloth on_ping(e) { log(e.n, Math.round(clock)) } }");
    let flags =
        r#"--at 1min --ticks 20 --tick-rate 10 --emit 1s:ping:{"n":7} --skip cloth --trace ticks"#;
    let report = folder.run(&format!("run world.holo --json {flags}")).json(0);
    assert_eq!([&report["ticks"], &report["not_simulated"]["cloth"]], [20, 1]);
    assert_eq!([&report["clock"], &report["log"]], [&json!(62.0), &json!(["7 61"])]);
    let trace: Vec<Json> = folder.read("ticks").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((trace.len(), &trace[19]["clock"]), (20, &report["clock"]));
    assert_eq!(trace.iter().filter(|tick| tick["log"] != json!([])).count(), 1);
}

#[test]
fn a_time_is_read_in_any_unit_and_a_wrong_call_exits_2() {
    let folder = Folder::with_world("@weather { persist_to_crdt: false }");
    for (time, seconds) in [
        ("90", 90.0),
        ("1.5s", 1.5),
        ("20min", 1200.0),
        ("20m", 1200.0),
        ("3h", 10_800.0),
        ("7d", 604_800.0),
    ] {
        assert_eq!(
            folder.run(&format!("sky world.holo --json --at {time}")).json(0)["clock"],
            seconds
        );
    }
    for flags in [
        "--duration soon",
        "--duration=-1",
        "--at 5kg",
        "--ticks 1 --duration 1",
        "--tick-rate 0",
        "--threads 0",
        "--skip colth",
        "--emit ping",
        "--trace no/such/folder",
    ] {
        assert_eq!(
            folder.run(&format!("run world.holo {flags}")).says(2, "").stdout,
            "",
            "{flags}"
        );
    }
}

#[test]
fn an_event_from_outside_reaches_the_outermost_hubs_or_is_said_to_be_unheard() {
    let folder =
        Folder::with_world("zone A { @weather zone Inner { @weather } } zone B { @weather }");
    let ended = folder.run(
        r#"run world.holo --ticks 2 --json --emit 0:weather_set:{"type":"fog"} --emit 0:wether"#,
    );
    let weather = &ended.says(0, "Nothing handles `wether`").json(0)["weather"];
    let kinds = ["A", "A/Inner", "B"].map(|zone| &weather[format!("world#0/{zone}")]["kind"]);
    assert_eq!(kinds, ["fog", "clear", "fog"]);
}

#[test]
fn a_trace_never_takes_the_place_of_a_world_or_a_save() {
    let folder = Folder::with_world("@weather");
    folder.write("plain", "@weather");
    for arguments in [
        "world.holo --trace ./world.holo",
        "plain --trace ./plain",
        "plain --state kept --trace kept",
        "world.holo --trace a.loro",
    ] {
        folder.run(&format!("run {arguments}")).says(2, "that is a world or a save");
    }
    assert_eq!([folder.read("world.holo"), folder.read("plain")], ["@weather"; 2]);
}

#[test]
fn formatting_leaves_a_snapshot_good_and_an_edit_does_not() {
    let world = |power| {
        format!("object A {{ k: a*{power}, note: 'a*b' }}\nsystem S(a,b) {{ return x*x }}\n")
    };
    let folder = Folder::with_world(&world(2));
    folder.run("test --update").says(0, "snapshot written");
    folder.run("fmt").says(0, "Formatted 1 file");
    folder.run("test").says(0, "1 passed");
    for edited in [world(3), world(2).replace("a*b", "a * b")] {
        folder.write("world.holo", edited);
        folder.run("test").says(1, "FAIL");
    }
}

#[test]
fn fix_says_what_it_changed_and_leaves_utf16_alone() {
    let folder = Folder::with_world(WARNING);
    folder.run("check --fix").says(0, "Fixed world.holo:1: `postion`").says(0, "write `position`");
    let wide: String = ERROR.chars().flat_map(|letter| [letter, '\0']).collect();
    folder.write("world.holo", &wide);
    folder.run("check --fix").says(1, "save it as UTF-8").says(1, "1 error,");
    assert_eq!(folder.read("world.holo"), wide);
}

#[test]
fn an_import_without_its_extension_is_named_as_the_cause() {
    let folder = Folder::with_world("import './kit'\nobject A using Keg {}");
    folder.write("kit.holo", "template Keg {}");
    folder.run("run world.holo").says(1, r#"write "./kit.holo""#);
}

#[test]
fn a_shell_is_offered_the_names_of_traits_and_codes() {
    Folder::new().run("completions bash").says(0, " god_rays ").says(0, " second-hub ");
}
