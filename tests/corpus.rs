//! Real files, written by other people for other runtimes.

use std::collections::BTreeMap;
use std::path::Path;

use holoscript::Disk;
use holoscript::syntax::{TokenKind, parse, tokenize};
use rayon::prelude::*;
use serde_json::Value as Json;

use crate::harness::*;

/// Every file that fails `check`: its first error, the line of that, and the mistake.
const FAILING: [(&str, &str, usize, &str); 6] = [
    ("03-content-generation.holo", "unbalanced-bracket", 205, "a list is closed with `}`"),
    (
        "brittney-workspace.holo",
        "unknown-template",
        87,
        "the import has an object of that name, and no template",
    ),
    ("godot-scene.holo", "syntax", 45, "its handlers are GDScript"),
    ("openxr-app.holo", "syntax", 65, "its handlers are Python"),
    (
        "paper26-agent.avatar.holo",
        "stray-character",
        52,
        "it is a template, with `#{holes}` to fill",
    ),
    ("realistic-face.holo", "unbalanced-bracket", 6, "a backtick is escaped outside any string"),
];

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// Adds the spans of the parts of a tree that have no part inside them.
fn leaves(tree: &Json, found: &mut Vec<[u32; 2]>) {
    let before = found.len();
    let parts = tree.as_array().into_iter().flatten();
    parts
        .chain(tree.as_object().into_iter().flat_map(|map| map.values()))
        .for_each(|part| leaves(part, found));
    if found.len() == before && tree.get("span").is_some() {
        found.push(serde_json::from_value(tree["span"].clone()).unwrap());
    }
}

#[test]
fn every_name_and_literal_of_an_accepted_file_is_a_leaf_of_its_tree() {
    use TokenKind::*;
    let Some(files) = corpus() else { return };
    let mut accepted = 0;
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap();
        let parsed = parse(&text);
        if !parsed.diagnostics.is_empty() {
            continue;
        }
        accepted += 1;
        let mut spans = Vec::new();
        leaves(&serde_json::to_value(&parsed.items).unwrap(), &mut spans);
        spans.sort_unstable();
        let items: Vec<_> = parsed.items.iter().map(|item| item.span).collect();
        for token in tokenize(&text, 0).tokens {
            let is_in_leaf = || {
                let earlier = &spans[..spans.partition_point(|span| span[0] <= token.span.start)];
                earlier.last().is_some_and(|span| token.span.end <= span[1])
            };
            let is_kept = match token.kind {
                Word | Number | String | Hash | Trait | TemplateText if token.keyword.is_none() => {
                    is_in_leaf()
                }
                Comma | Semicolon | End => true,
                _ => items.iter().any(|item| item.contains(token.span)),
            };
            assert!(
                is_kept,
                "{}: {} at {:?}",
                path.display(),
                &text[token.span.range()],
                token.span
            );
        }
    }
    assert!(accepted >= 402, "{accepted}");
}

#[test]
fn only_the_files_with_real_mistakes_fail_check() {
    let Some(folder) = shared("corpus") else { return };
    let found = finish(Folder::new().command("check --format json").arg(folder)).json(1);
    let mut failing = BTreeMap::new();
    for error in found.as_array().unwrap().iter().filter(|found| found["severity"] == "error") {
        let first = (error["code"].as_str().unwrap(), error["line"].as_u64().unwrap() as usize);
        failing.entry(name_of(Path::new(error["file"].as_str().unwrap()))).or_insert(first);
    }
    assert_eq!(failing, FAILING.map(|(name, code, line, _)| (name, (code, line))).into());
}

#[test]
fn fix_changes_only_the_file_that_has_a_slip_on_purpose() {
    let Some(files) = corpus() else { return };
    let engine = holoscript::engine();
    let changed = files.iter().filter(|path| {
        let checked = Disk::default().check(&engine, path).unwrap();
        !checked.has_errors() && checked.diagnostics.iter().any(|found| found.sure_fix().is_some())
    });
    assert_eq!(changed.map(|path| name_of(path)).collect::<Vec<_>>(), ["test_diagnostics.holo"]);
}

#[test]
fn every_file_runs_or_says_why_not() {
    let Some(files) = corpus() else { return };
    let folder = Folder::new();
    let statuses = files.par_iter().map(|path| {
        let ended = finish(folder.command("run --ticks 60 --no-persist --threads 1").arg(path));
        let has_reason = ended.status == 1 && ended.stderr.contains("error[");
        assert!(ended.status == 0 || has_reason, "{}: {}", path.display(), ended.stderr);
        ended.status
    });
    let fine = statuses.filter(|&status| status == 0).count();
    assert!(fine >= 350, "{fine}");
}

#[test]
fn the_physics_playground_runs_its_weather_cloth_and_liquid_and_names_the_rest() {
    let Some(path) = shared("corpus/examples/showcase/physics-playground.holo") else { return };
    let report =
        finish(Folder::new().command("run --ticks 20 --no-persist --json").arg(path)).json(0);
    let traits = |name: &str| {
        let mut objects = report["objects"].as_object().unwrap().iter();
        &objects.find(|object| object.0.ends_with(name)).unwrap().1["traits"]
    };
    assert!(report["weather"]["The Sunken Temple"]["wind_speed"].as_f64() > Some(0.0));
    assert!(traits("/TempleBanner")["cloth"]["max_stretch"].as_f64() > Some(0.0));
    assert_eq!(traits("/TemplePool")["fluid"]["particles"], 80_000);
    assert_eq!(report["not_simulated"]["grabbable"], 15);
}

#[test]
fn the_shared_worlds_pass_their_tests() {
    for name in ["worlds/harbour.holo", "worlds/wet-road.holo"] {
        let Some(path) = shared(name) else { return };
        finish(Folder::new().command("test").arg(path)).says(0, "1 passed, 0 failed");
    }
}
