//! What each spelling of the language means.

use holoscript::glam::DVec3;
use serde_json::json;

use crate::harness::*;

#[track_caller]
fn logged(text: &str) -> Vec<String> {
    after(1.0, text).log().iter().cloned().collect()
}

#[test]
fn parsed_worlds_keep_their_scene_graphs() {
    for name in ["my-world", "harbour", "wet-road"] {
        let folder = Folder::with_world(&example(&format!("{name}.holo")));
        assert_snapshot(
            &format!("parsed_{name}"),
            &folder.run("parse world.holo").says(0, "").stdout,
        );
    }
}

#[test]
fn spellings_of_one_thing_give_one_scene_graph() {
    let groups: [&[&str]; 6] = [
        &[
            "object A { @physics { mass: 2, friction: 1 } }",
            "object \"A\" @physics(mass: 2, friction: 1) { }",
            "object A @physics { mass: 2; friction: 1 } { }",
            "object A { traits: { physics: { mass: 2, friction: 1 } } }",
            "object A { @physics { mass: 2000g } @physics(friction: 100%) }",
            "template T { @physics { mass: 9, friction: 1 } } object A using \"T\" { @physics { mass: 2 } }",
        ],
        &[
            "object A { @physics }",
            "object A { traits: [physics] }",
            "object A { traits: ['@physics'] }",
        ],
        &[
            "object A { position: [1, 2, 3], scale: 2 }",
            "object A { position: { x: 1, y: 2, z: 3 }, scale: [2, 2, 2] }",
            "object A { transform { position: [100cm, 1 + 1, 3], scale: 2 } }",
        ],
        &[
            "@weather { initial_weather: 'storm', day_length_seconds: 300 }",
            "@weather { initialWeather: STORM, dayLengthSeconds: 5_minutes }",
            "@weather(type: storm, day_length_seconds: 5min)",
        ],
        &[
            "object A { }",
            "# note\n#\n## note\n#! note\n#--\n#== note\n#\tnote\nobject A { /* note */ } // note\n#",
        ],
        &["object A { mode: 'new', size: 3 }", "object A { mode: new size: 3 }"],
    ];
    for group in groups {
        group[1..].iter().for_each(|text| assert_eq!(graph(text), graph(group[0]), "{text}"));
    }
}

#[test]
fn a_place_is_relative_to_its_parent() {
    let world = after(
        0.0,
        "spatial_group G { position: [10, 0, 0], rotation: [0, 90, 0], scale: 2, sphere S { position: [1, 0, 0] } }",
    );
    assert!(position(&world, "G/S").abs_diff_eq(DVec3::new(10.0, 0.0, -2.0), 1e-9));
}

#[test]
fn a_key_that_a_trait_lacks_is_taken_from_its_node_if_it_fits() {
    let mass = |keys: &str| {
        let scene = check(&format!("object A {{ {keys} }}")).scene;
        scene.nodes[1].traits[0].keys.get("mass").and_then(|mass| mass.as_number())
    };
    let spellings =
        ["@physics mass: 80", "@physics { mass: 2 } mass: 80", "@physics mass: 'heavy'"];
    assert_eq!(spellings.map(mass), [Some(80.0), Some(2.0), None]);
}

#[test]
fn a_node_takes_the_nearest_template_of_a_name_and_its_own_keys_win() {
    let world = after(
        0.0,
        "zone Z { template T { position: [1, 0, 0] } object Inner using T { } }
         object Outer using T { }
         object Own using T { position: [3, 0, 0] }
         template T { position: [2, 0, 0] }",
    );
    assert_eq!(["Inner", "Outer", "Own"].map(|name| position(&world, name).x), [1.0, 2.0, 3.0]);
}

#[test]
fn every_spelling_of_a_handler_runs() {
    for handler in [
        "on_ring(e) { log(e.times) }",
        "onRing(e) { log(e.times) }",
        "on_event('ring') { log(event.times) }",
        "on_ring: { log(event.times) }",
        "logic { on_ring(e) { say(e.times) } action say(n) { log(n) } }",
    ] {
        let text =
            format!("object Bell {{ {handler} on_init {{ emit('ring', {{ times: 3 }}) }} }}");
        assert_eq!(logged(&text), ["3"], "{handler}");
    }
}

#[test]
fn a_word_operator_may_come_before_a_conditionals_colon() {
    let text = "on_attach { let a = 0; log(true ? not a : 1, true?typeof a:1, true ? a == 0 and not a: 1) }";
    assert_eq!(logged(text), ["true number true"]);
    let others = holoscript::syntax::parse("x = c ? await a : b; y = c ? new A : b; not a: 1");
    assert_eq!(others.diagnostics, []);
}

#[test]
fn a_qualified_name_is_a_value_and_a_conditional_is_not_one() {
    let text = "object A {\n  scope: zone:Gallery:East\n}\n";
    let scene = check(text).scene;
    assert_eq!(scene.nodes[1].properties.get("scope"), Some(&"zone:Gallery:East".into()));
    assert_eq!(holoscript::syntax::format(text).unwrap(), text);
    assert_eq!(logged("on_attach { let a = 1, b = 2; log(a ? !a ? a: b:a) }"), ["2"]);
}

#[test]
fn a_key_written_straight_in_a_trait_is_one_of_its_config() {
    let definition =
        "trait @burns { heat: 2, fuel: string, on_attach: { log(config.heat, config.fuel) } }";
    assert_eq!(logged(&format!("{definition} object A {{ @burns {{ fuel: 'oak' }} }}")), ["2 oak"]);
    assert_eq!(
        findings(&format!("{definition} object {{ @burns {{ fuel: 3 }} }}")),
        [("wrong-type", "3")]
    );
    assert_eq!(
        logged("trait @hums(pitch: 440) { on_attach { log(config.pitch) } }; @hums"),
        ["440"]
    );
}

#[test]
fn what_is_not_acted_on_is_counted() {
    let text = "object A { @grabbable geometry: 'tree.glb' on_hover { } } object B { @grabbable audio { } }";
    assert_eq!(
        graph(text)["not_simulated"],
        json!({ "grabbable": 2, "on_hover": 1, "model file": 1, "audio {}": 1 })
    );
}

#[test]
fn a_json_shaped_file_is_a_world() {
    let folder = Folder::with_world(
        r#"{
          "name": "Yard",
          "entities": [{
            "id": "Crate",
            "position": { "x": 1, "y": 9, "z": 0 },
            "traits": [{ "type": "physics", "gravityScale": 0, "config": { "velocity": [0, 2, 0], "windSensitivity": 0 } }],
            "children": [{ "name": "Label" }]
          }]
        }"#,
    );
    let objects = &folder.run("run world.holo --duration 1 --json").json(0)["objects"];
    assert!(
        vector(&objects["Yard/Crate"]["position"]).abs_diff_eq(DVec3::new(1.0, 11.0, 0.0), 1e-3)
    );
    folder.run("parse world.holo").says(0, "\"Label\"");
}

#[test]
fn imports_bring_templates_traits_and_functions_from_beside_the_importer() {
    let folder = Folder::new();
    folder.write("parts/words.holo", "function greet(name) { return `hello ${name}` }");
    folder.write(
        "parts/kit.holo",
        "import './words.holo'
         trait @polite { on_attach { log(greet(this.name)) } }
         template Guest { @polite }
         template Spare { }",
    );
    folder.write(
        "main/a.holo",
        "import { Guest } from '../parts/kit.holo' object Ada using Guest { }",
    );
    assert_eq!(folder.run("run main/a.holo --json").json(0)["log"], json!(["hello Ada"]));
    folder
        .write("main/b.holo", "import { Guest } from '../parts/kit.holo' object B using Spare { }");
    folder.run("check main/b.holo").says(1, "unknown-template");
}

#[test]
fn a_bad_import_is_reported_once_in_its_own_file() {
    let folder = Folder::new();
    folder.write("a.holo", "import './shared.holo'\nimport './gone.holo'\nimport './folder.holo'");
    folder.write("b.holo", "import './shared.holo'\nimport './b.holo'\nimport 'three'");
    folder.write("shared.holo", "\ntemplate T { @colth }");
    folder.write("folder.holo/inner.txt", "");
    let found = folder.run("check --format json").json(1);
    let mut found: Vec<_> = (found.as_array().unwrap().iter())
        .map(|found| {
            format!("{}:{} {}", found["file"], found["line"], found["code"]).replace('"', "")
        })
        .collect();
    found.sort();
    let expected = [
        "a.holo:2 missing-import",
        "a.holo:3 missing-import",
        "b.holo:2 cycle",
        "b.holo:3 foreign-import",
        "shared.holo:2 misspelt-trait",
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_imported_constant_is_a_value_of_keys() {
    let folder = Folder::with_world(
        "import { HIGH as TOP } from './kit.holo'
         object A { position: [0, TOP + 1, HIGH], color: BRAND }",
    );
    folder.write("kit.holo", "const HIGH = 4\nconst BRAND = '#102030'");
    let node = &folder.run("parse world.holo").json(0)["worlds"][0]["children"][0];
    assert_eq!([&node["position"], &node["color"]], [&json!([0, 5, 4]), &json!("#102030")]);
}

#[test]
fn variables_and_state_are_worked_out_before_any_handler_runs() {
    let source = "const ROOT = Math.sqrt(16)
        template T {
          let start = this.position.x + 1
          state { home: start * 2, deep: { mode: idle, list: [1, ROOT] }, kind: 'a' | 'b', far: bind(x) }
        }
        world W {
          @weather { type: rain }
          state { wet: weather.precipitation }
          on_attach { log(wet, find('A').state, find('B').state.home) }
          object A using T { position: [2, 0, 0], on_attach { log(start) } }
          object B using T { let start = 10 }
          object C using T { state { home: 0 } }
          on_attach { spawn('T', { name: 'D', position: [5, 0, 0] }); spawn('T', { name: 'E', home: -1 }) }
          setTimeout(() => log(['C', 'D', 'E'].map(name => find(name).state.home)), 1)
        }";
    let a = r#"{"home":6,"deep":{"mode":"idle","list":[1,4]},"kind":"'a' | 'b'","far":"bind(x)"}"#;
    assert_eq!(logged(source), [&format!("0.7 {a} 20"), "3", "[0,12,-1]"]);
}

#[test]
fn the_code_of_each_file_sees_its_own_constants_and_functions() {
    let folder = Folder::with_world(
        "import { Snail, pace as snail_pace } from './a.holo'
         import { Car } from './b.holo'
         world W {
           const SPEED = 7
           object S using Snail {} object C using Car {}
           on_attach { log(SPEED, pace(), snail_pace()) }
         }",
    );
    for (file, name, speed) in [("a.holo", "Snail", "Math.sqrt(4)"), ("b.holo", "Car", "50")] {
        let template = format!("template {name} {{ on_attach {{ log(SPEED, pace()) }} }}");
        folder.write(
            file,
            format!("const SPEED = {speed}\nfunction pace() {{ return -SPEED }}\n{template}"),
        );
    }
    assert_eq!(
        folder.run("run world.holo --json").json(0)["log"],
        json!(["7 -50 -2", "2 -2", "50 -50"])
    );
}

#[test]
fn units_combine_in_keys() {
    let node = &graph(
        "const H = 2m\nobject A { position: [H + 50cm, H / 50cm, 50% * 1km], color: 0x0080ff, wait: 1m + 30s }",
    )["worlds"][0]["children"][0];
    assert_eq!(node["position"], json!([2.5, 4, 500]));
    assert_eq!([&node["color"], &node["properties"]["wait"]], [&json!("#0080ff"), &json!(90)]);
}

#[test]
fn a_time_and_an_angle_keep_their_units_through_arithmetic() {
    for delay in [
        "Math.max(0.1s, 0.5s)",
        "clamp(5s, 0, 0.5s)",
        "lerp(0s, 1s, 0.5)",
        "Math.abs(-(0.5s))",
        "0.5s - clock",
    ] {
        assert_eq!(logged(&format!("setTimeout(() => log(clock), {delay})")), ["0.5"], "{delay}");
    }
    for angle in [
        "2 * 45°",
        "45° + 45",
        "180° / 2",
        "45° * 2s",
        "90° * Math.PI / 180",
        "90° / 180 * Math.PI",
    ] {
        assert_eq!(logged(&format!("log(Math.sin({angle}))")), ["1"], "{angle}");
    }
}

#[test]
fn vectors_add_and_scale() {
    let source =
        "position: [1, 2, 3]\nthis.position += 2 * [1, 0, 1] - [0, 1, 0]\nlog(this.position)";
    assert_eq!(logged(source), ["[3,1,5]"]);
}

#[test]
fn state_has_its_values_for_whatever_reaches_it_first() {
    let source = "trait @hub { writes board { n: 0 } on_attach { log(this.state.root) } }
        template T { state { a: 1, b: a + 1, hp: Math.floor(10.5) } }
        world W {
          @hub state { root: Math.sqrt(9), sum: last + find('D').state.b, last: Math.sqrt(4) }
          object D using T { state { a: Math.sqrt(25) } }
          on_attach { const made = spawn('T'); made.state.hp += 5; log(sum, made.hp) }
        }";
    assert_eq!(logged(source), ["3", "8 15"]);
}

#[test]
fn a_name_that_is_imported_wins_and_can_be_spawned() {
    let folder = Folder::new();
    folder.write("game/main.holo", "import { K, Bullet as Shot } from './a.holo'\nimport '../lib/b.holo'\nobject A { p: K, on_attach { log(p, K); spawn('Shot') } }");
    folder.write(
        "game/a.holo",
        "const K = 1\ntrait @u {}\ntemplate Bullet { on_attach { log('a') } }",
    );
    folder.write(
        "lib/b.holo",
        "import '../game/a.holo'\nconst K = 2\ntemplate Shot { on_attach { log('b') } }",
    );
    let ended = finish(folder.command("run main.holo --json").current_dir(folder.path("game")));
    assert_eq!(ended.json(0)["log"], json!(["1 1", "a"]));
}

#[test]
fn vectors_fold_in_keys_and_blend_in_code() {
    let node = &graph("const P = [1, 2, 3]\nobject A { position: P + [1m, 0, 0], scale: -P * -2 }")
        ["worlds"][0]["children"][0];
    assert_eq!([&node["position"], &node["scale"]], [&json!([2, 2, 3]), &json!([2, 4, 6])]);
    assert_eq!(
        logged("const v = [2, 4, 6]\nlog(lerp(-v, v, 0.75), clamp(v, 3, 5))"),
        ["[1,2,3] [3,4,5]"]
    );
}

#[test]
fn a_long_run_of_nodes_means_what_short_ones_do() {
    let node = |index: usize| {
        format!(
            "object N{index} {{ const own = lift + {index}
              position: [0, own, 0], tag: 1, tag: 2
              object Part using T{index} {{ on_ring {{ emit('ring') }} }} template T{index} {{ a: own }} }}
            object U{index} using Shared {{ }}\n"
        )
    };
    // A comment and a key are as long as one another, but only the key ends a run.
    let [long, short] = ["//k: 1\n", "k: 1  \n"].map(|between| {
        let nodes: String = (0..2000).map(|index| node(index) + between).collect();
        let text = format!("template Shared {{ b: 2 }}\nworld W {{ const lift = 5\n{nodes} }}");
        let repeats = findings(&text).iter().filter(|found| found.1 == "tag").count();
        (json!(check(&text).scene)["worlds"][0]["children"].take(), repeats)
    });
    assert_eq!((&long.0[3998]["position"], long.1), (&json!([0, 2004, 0]), 2000));
    assert!(long == short);
}

#[test]
fn vectors_blend_however_the_function_is_called() {
    let source = "const v = [0, 0, 0], w = [2, 4, 6], f = lerp
        log(f(v, w, 0.5), lerp(...[v, w, 0.5]), clamp(...[w, 3, 5]))";
    assert_eq!(logged(source), ["[1,2,3] [1,2,3] [3,4,5]"]);
}
