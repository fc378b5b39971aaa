//! The manual and the examples are current, and every world in them works.

use crate::harness::*;

/// The ```` ```holo ```` blocks of some Markdown.
fn worlds_in(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("```holo\n").skip(1).map(|rest| rest.split_once("```").unwrap().0)
}

const GENERATED: [(&str, &str); 2] =
    [("docs/traits.md", "traits --markdown"), ("docs/diagnostics.md", "explain --markdown")];

#[test]
fn the_generated_pages_are_current() {
    for (page, command) in GENERATED {
        let (path, text) = (repository().join(page), Folder::new().run(command).says(0, "").stdout);
        if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
            std::fs::write(&path, &text).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
        assert!(
            stored == text,
            "run `holoscript {command} > {page}`, or this test with INSTA_UPDATE=always"
        );
    }
}

#[test]
fn the_example_of_each_code_raises_that_code() {
    let mut without_example = Vec::new();
    for code in holoscript::codes() {
        let explanation = code.explanation();
        let Some(text) = worlds_in(&explanation).next() else {
            without_example.push(code.name);
            continue;
        };
        let ended = Folder::with_world(text).run("run world.holo --ticks 2");
        let title = format!("{}[{}]", code.severity.name(), code.name);
        assert!(ended.stderr.contains(&title), "{title}: {}", ended.stderr);
    }
    assert_eq!(without_example, ["limit", "trait-failed"]);
}

#[test]
fn every_other_world_in_the_manual_is_sound_and_passes_its_tests() {
    let mut pages = files_in(&repository().join("docs"), "md");
    pages.retain(|page| !page.ends_with("diagnostics.md"));
    pages.extend(Some(repository().join("README.md")).filter(|readme| readme.exists()));
    let folder = Folder::new();
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        for (index, world) in worlds_in(&text).enumerate() {
            folder.write(
                &format!("{}-{}.holo", page.file_stem().unwrap().display(), index + 1),
                world,
            );
        }
    }
    folder.run("check").says(0, "no mistakes");
    folder.run("test --update").says(0, " 0 failed");
}

#[test]
fn every_example_is_formatted_sound_and_passes_its_tests() {
    let folder = Folder::new();
    let run = |arguments| finish(folder.command(arguments).arg(repository().join("examples")));
    run("fmt --check").says(0, "");
    run("check").says(0, "no mistakes");
    run("test").says(0, " 0 failed");
}
