//! Files that are not worlds, text that must not reach a terminal, and mutated source.

use std::process::Stdio;

use holoscript::syntax::{apply_fixes, format};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use crate::harness::*;

#[test]
fn a_file_that_cannot_be_read_exits_2_and_says_why() {
    let folder = Folder::new();
    folder.write("latin.holo", b"// caf\xE9");
    folder.write("wide.holo", b"\xFF\xFEw\0o\0");
    for command in ["check", "run", "parse", "fmt", "test", "sky"] {
        folder.run(&format!("{command} latin.holo")).says(2, "not UTF-8 text at byte 6");
        folder.run(&format!("{command} wide.holo")).says(2, "save it as UTF-8");
        folder.run(&format!("{command} gone.holo")).says(2, "cannot read gone.holo");
    }
    folder.run("run .").says(2, "name one `.holo` file");
    Folder::new().run("check").says(2, "there is no `.holo` file");
}

#[test]
fn an_empty_file_is_an_empty_world() {
    for text in ["", "\u{feff}", "\n// nothing\n"] {
        let folder = Folder::with_world(text);
        folder.run("check").says(0, "no mistakes");
        assert_eq!(folder.run("run world.holo --json").json(0)["objects"], json!({}));
        folder.run("sky world.holo").says(1, "there is no `@weather`");
    }
}

#[cfg(unix)]
#[test]
fn loops_of_links_end_and_the_other_files_are_still_checked() {
    let folder = Folder::with_world("import './self.holo'");
    std::os::unix::fs::symlink(".", folder.path("again")).unwrap();
    std::os::unix::fs::symlink("self.holo", folder.path("self.holo")).unwrap();
    folder.run("check").says(2, "cannot read self.holo").says(2, "Checked 1 file: 1 error");
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let folder = Folder::with_world(&format!("@weather {}", "object A { @zork }\n".repeat(500)));
    for arguments in [
        "check",
        "check --format json",
        "parse world.holo",
        "run world.holo --json",
        "sky world.holo",
        "traits",
        "explain --markdown",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        let status =
            command.stderr(Stdio::from(writer.try_clone().unwrap())).stdout(writer).status();
        assert_eq!(status.unwrap().code(), Some(0), "{arguments}");
    }
}

/// A window title, a cleared screen, a one-byte escape, a return, a line of its own and reversed text.
const CONTROLS: &str = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}2J\r\\n::error ::forged\u{202e}";

#[test]
fn control_characters_never_reach_the_terminal_raw() {
    let folder = Folder::with_world(&format!(
        "world '{CONTROLS}' {{ @weather {{ '{CONTROLS}': 1, persist_to_crdt: false }}
           object '{CONTROLS}' {{
             state {{ '{CONTROLS}': '{CONTROLS}' }}
             on_attach {{ log('{CONTROLS}'); emit('{CONTROLS}'); throw '{CONTROLS}' }}
           }}
           test '{CONTROLS}' {{ assert(false, '{CONTROLS}') }} }}"
    ));
    folder.write(
        "broken.holo",
        format!("import '{CONTROLS}.holo' @weather {{ type: '{CONTROLS}' }} {CONTROLS}"),
    );
    for arguments in [
        "check",
        "check --format json",
        "check --format github",
        "fmt --check",
        "test",
        "run world.holo",
        "run world.holo --json",
        "run broken.holo",
        "parse world.holo",
        "parse broken.holo --ast",
        "sky world.holo",
    ] {
        let ended =
            finish(folder.command(arguments).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"));
        let shown = ended.stdout + &ended.stderr;
        assert!(shown.len() > 100 && ended.status < 2, "{arguments}: {shown}");
        let is_style = |rest: &str| {
            let code = rest.strip_prefix('[').unwrap_or_default();
            code.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';')
                .starts_with('m')
        };
        assert!(shown.split('\u{1b}').skip(1).all(is_style), "{arguments}: {shown:?}");
        assert!(!shown.contains(['\u{7}', '\u{9b}', '\r', '\u{202e}']), "{arguments}: {shown:?}");
        assert!(
            !shown.lines().any(|line| line.trim_start().starts_with("::error ::")),
            "{arguments}: {shown:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn neither_a_name_nor_a_message_breaks_an_annotation() {
    let folder = Folder::new();
    folder.write("a,b::c%\n.holo", r#"@weather { "50%0A\n::stop": 1 }"#);
    let shown = folder.run("check --format github").says(0, "").stdout;
    assert_eq!(shown.lines().count(), 1);
    assert!(shown.starts_with(r"::warning file=a%2Cb%3A%3Ac%25\n.holo,line=1,"), "{shown}");
    assert!(shown.contains(r"`50%250A\n::stop`"), "{shown}");
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let folder = Folder::with_world("@colth");
    let has_colour = |settings: &[(&str, &str)]| {
        let mut command = folder.command("check");
        finish(command.env_remove("NO_COLOR").envs(settings.iter().copied()))
            .stdout
            .contains('\u{1b}')
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!(
        [&[][..], &[forced], &[forced, ("NO_COLOR", "1")]].map(has_colour),
        [false, true, false]
    );
}

/// An example with pieces cut out, put in, or copied from elsewhere in it.
fn mutants(most_edits: usize) -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "",
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "<",
        ">",
        "\"",
        "'",
        "`",
        "${",
        "/*",
        "//",
        "#",
        "@",
        ":",
        ",",
        ".",
        "?",
        "=>",
        "=",
        "-",
        "\\",
        "\n",
        "\r",
        "\0",
        "é",
        "“",
        "｛",
        "\u{feff}",
        "1e999",
        "5°",
        "a:b",
        " not ",
        " if ",
        " using ",
        " import ",
        "template ",
        "trait ",
        "state ",
        "zone ",
        "@weather",
        "on_update",
        "writes ",
    ];
    let examples = files_in(&repository().join("examples"), "holo");
    let texts: Vec<_> =
        examples.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let edit = (any::<[Index; 2]>(), 0..12_usize, select(PIECES), any::<bool>());
    (select(texts), prop::collection::vec(edit, 0..=most_edits)).prop_map(|(mut text, edits)| {
        for ([at, from], length, piece, is_copy) in edits {
            let range = |start: Index, length| {
                let start = text.floor_char_boundary(start.index(text.len()));
                start..text.floor_char_boundary(start + length)
            };
            let piece =
                if is_copy { text[range(from, 3 * length)].to_owned() } else { piece.to_owned() };
            text.replace_range(range(at, length / 2), &piece);
        }
        text
    })
}

fn for_all(cases: u32, texts: impl Strategy<Value = String>, holds: impl Fn(&str)) {
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&texts, |text| {
        holds(&text);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn mutated_source_is_checked_fixed_and_formatted_without_a_panic() {
    for_all(4000, mutants(6), |text| {
        let checked = check(text);
        for found in &checked.diagnostics {
            assert!(text.get(found.span.range()).is_some() && found.help.is_some(), "{found:?}");
        }
        serde_json::to_string(&checked.scene).unwrap();
        check(&apply_fixes(text, &checked.diagnostics).0);
        assert_eq!(format(text).is_ok(), holoscript::syntax::parse(text).diagnostics.is_empty());
    });
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    let is_plain = |text: &String| !text.contains(['\r', '\u{feff}']);
    for_all(1000, mutants(2).prop_filter("already dressed", is_plain), |text| {
        let meaning = |text: &str| {
            let checked = check(text);
            let file = checked.scene.sources.root();
            let found = checked
                .diagnostics
                .iter()
                .map(|found| (found.code.name, file.position(found.span.start).line));
            (
                found.collect::<Vec<_>>(),
                (!checked.has_errors())
                    .then(|| json!(checked.scene).to_string().replace("\\t", " ")),
            )
        };
        let tabbed = text.lines().map(|line| {
            let rest = line.trim_start_matches(' ');
            format!("{}{rest}\n", "\t".repeat(line.len() - rest.len()))
        });
        for dressed in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), tabbed.collect()] {
            assert_eq!(meaning(&dressed), meaning(text));
        }
    });
}
