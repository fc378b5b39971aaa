//! Each limit on a source, from both sides, and code that would never end.

use crate::harness::*;

/// The text at a limit checks, and the text just past it gets one error that names the limit.
#[track_caller]
fn assert_limit(limit: &str, at: &str, past: &str) {
    let folder = Folder::new();
    assert_eq!(folder.pipe(at, "check - --format json").json(0), serde_json::json!([]));
    let found = folder.pipe(past, "check - --format json").json(1);
    assert!(found[0]["code"] == "limit" && found[1].is_null(), "{found}");
    assert!(found[0]["message"].as_str().unwrap().contains(limit), "{found}");
}

#[test]
fn a_file_may_have_64_megabytes() {
    let (folder, text) = (Folder::new(), "/".repeat(64 << 20));
    folder.pipe(&text, "check -").says(0, "no mistakes");
    folder.pipe(&(text + "/"), "check -").says(2, "limit of 64 MB");
}

#[test]
fn brackets_and_nodes_may_nest_256_deep() {
    let lists = |depth| format!("x: {}{}", "[".repeat(depth), "]".repeat(depth));
    assert_limit("256", &lists(256), &lists(257));
    let nodes = |depth| format!("world {{ {}{}", "group { ".repeat(depth - 1), "}".repeat(depth));
    assert_limit("256", &nodes(256), &nodes(257));
    Folder::with_world(&nodes(256)).run("run world.holo --ticks 1").says(0, "");
}

#[test]
fn a_chain_may_have_4096_steps() {
    for step in [" + 1", ".next"] {
        let chain = |length| format!("on_click(e) {{ log(e{}) }}", step.repeat(length));
        assert_limit("4096", &chain(4096), &chain(4097));
    }
}

#[test]
fn templates_may_not_expand_past_two_million_nodes() {
    let doubling = |levels: u32| {
        let templates = (1..=levels).map(|level| {
            format!(
                "template T{level} {{ object A using T{0} {{ }} object B using T{0} {{ }} }}\n",
                level - 1
            )
        });
        format!(
            "template T0 {{ }} {} object Top using T{levels} {{ }}",
            templates.collect::<String>()
        )
    };
    assert_limit("2000000", &doubling(16), &doubling(20));
}

#[test]
fn a_world_may_have_ten_million_particles_vertices_and_cells() {
    for (at, one_more) in [
        (
            "object { @fluid { particle_count: 9999999 } } object { @particle { count: 1 } }",
            "@fluid { particle_count: 1 }",
        ),
        (&*"object { @cloth { resolution: 1000 } }".repeat(10), "@cloth { resolution: 2 }"),
        (
            &*"object { @terrain { resolution: 1000 } @erosion }".repeat(10),
            "@terrain { resolution: 2 }",
        ),
        ("object { @terrain { resolution: 3162 } }", "@erosion"),
    ] {
        assert_limit(
            "10000000",
            &format!("@weather {at}"),
            &format!("@weather {at} object {{ {one_more} }}"),
        );
    }
}

#[test]
fn what_would_never_end_ends_in_an_error_at_its_place() {
    let (brackets, sum) = ("[".repeat(100_000), " + 1".repeat(1_000_000));
    for (line, code) in [
        ("on_update { while (true) {} }", "handler-limit"),
        ("function f() { f() } on_attach { f() }", "handler-limit"),
        ("on_attach { let s = 'x'; while (true) s += s }", "handler-limit"),
        ("on_attach { emit('x') } on_x { emit('x'); emit('x') }", "handler-limit"),
        ("template T using T { }", "cycle"),
        (&format!("x: {brackets}{}", brackets.replace('[', "]")), "limit"),
        (&format!("on_attach {{ log(1{sum}) }}"), "limit"),
    ] {
        let ended = Folder::with_world(&format!("\n{line}")).run("run world.holo --ticks 30");
        let ended = ended.says(1, &format!("error[{code}]")).says(1, "world.holo:2:");
        assert!(ended.stderr.len() < 2000);
    }
}

#[test]
fn a_world_may_have_just_the_limit_of_nodes() {
    let errors = |loose: usize| {
        let (inner, copies) = ("object {}\n".repeat(999), "object using A {}\n".repeat(1999));
        let world = format!(
            "template A {{ {inner} }} world W {{ {copies} {} }}",
            "object {}\n".repeat(loose)
        );
        check(&world).diagnostics.iter().map(|found| found.code.name).collect::<Vec<_>>()
    };
    assert!(errors(999).is_empty());
    assert_eq!(errors(1000), ["limit"]);
}

#[test]
fn a_node_may_have_1024_traits() {
    let node = |count: usize| {
        format!(
            "// holoscript: allow(unknown-trait)\nobject A {{ {} }}",
            (0..count).map(|index| format!("@x{index} ")).collect::<String>()
        )
    };
    assert_limit("1024 traits", &node(1024), &node(1025));
}

#[test]
fn a_handler_may_have_8_megabytes() {
    let handler = |bytes: usize| format!("on_attach {{ log('{}') }}", "x".repeat(bytes - 7));
    assert_limit("8 MB", &handler(8 << 20), &handler((8 << 20) + 1));
}
