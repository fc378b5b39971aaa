//! Runs that keep to the wall clock, follow edits and end by Ctrl-C.

use std::fs::File;
use std::process::Command;

use crate::harness::{Folder, Running, wait_for};

#[test]
fn a_watched_run_follows_imports_outlives_a_broken_edit_and_detaches_on_ctrl_c() {
    let part = |word: &str| {
        format!(
            "template Crier {{\n on_attach {{ log(\"{word}\", clock > 0) }}\n on_detach {{ log(\"bye\") }} }}"
        )
    };
    let folder = Folder::with_world("import \"./part.holo\"\nobject A using Crier {}");
    folder.write("part.holo", part("first"));
    let [out, errors] = ["out", "errors"].map(|name| File::create(folder.path(name)).unwrap());
    let mut run = Running(
        folder.command("run world.holo --watch --json").stdout(out).stderr(errors).spawn().unwrap(),
    );
    let hears = |text: &str| wait_for(text, || folder.read("errors").contains(text));

    hears("first false");
    folder.write("part.holo", part("second").replace("{\n", "{ @weather\n"));
    hears("second true");
    folder.write("part.holo", "template Crier { @colth }");
    hears("The last good world goes on");

    assert!(
        Command::new("kill").args(["-INT", &run.0.id().to_string()]).status().unwrap().success()
    );
    assert!(run.0.wait().unwrap().success());
    let report: serde_json::Value = serde_json::from_str(&folder.read("out")).unwrap();
    assert_eq!(report["log"], serde_json::json!(["second true", "bye"]));
    assert!(
        folder.path(".holoscript/world.holo.loro").exists(),
        "the edit that added a hub started saving"
    );
}

#[test]
fn what_a_run_did_act_on_is_not_listed_as_left_out() {
    let folder = Folder::with_world(
        "environment { gravity: 1.6 }\nobject { on_ping { log(1) }  on_pong { log(2) } }",
    );
    let report = folder.run("run world.holo --json --ticks 3 --emit 0:ping").json(0);
    assert_eq!(report["not_simulated"], serde_json::json!({ "on_pong": 1 }));
}

#[test]
fn a_trace_can_go_to_standard_output() {
    let ended = Folder::with_world("@weather")
        .run("run world.holo --no-persist --json --ticks 3 --trace -");
    let ticks: Vec<_> = ended
        .stdout
        .lines()
        .map(|line| line.parse::<serde_json::Value>().unwrap()["ticks"].clone())
        .collect();
    assert_eq!(ticks, [1, 2, 3, 3]);
}
