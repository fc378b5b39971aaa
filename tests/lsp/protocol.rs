//! Positions, URIs, the server's life, and text that never drifts.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::client::{Client, change, frame, position, uri};
use super::{Editor, each, list};
use crate::harness::{Folder, corpus, files_in, finish, repository, shared};

fn speaking(is_utf8: bool) -> Client {
    let encodings = if is_utf8 { json!(["utf-8", "utf-16"]) } else { Value::Null };
    Client::start(json!({ "capabilities": { "general": { "positionEncodings": encodings } } }))
}

fn text_in(client: &mut Client, uri: &str) -> Value {
    client.request("holoscript/documentText", json!({ "textDocument": { "uri": uri } }))
}

#[test]
fn positions_are_right_after_wide_characters_in_both_encodings() {
    let text = "\u{feff}object \"天😀\" { @wether }\r\nobject \"😀\" { @cloht }\r\n";
    for (is_utf8, first, second) in [(false, 16, 14), (true, 22, 16)] {
        let mut client = speaking(is_utf8);
        let found = client.open("untitled:1", text);
        assert_eq!(found[0]["range"]["start"], json!({ "line": 0, "character": first }));
        assert_eq!(found[1]["range"]["start"], json!({ "line": 1, "character": second }));
        client.write(&change(
            "untitled:1",
            1,
            json!([{ "range": found[1]["range"], "text": "@cloth" }]),
        ));
        assert_eq!(text_in(&mut client, "untitled:1"), text.replace("cloht", "cloth"));
    }
}

#[test]
fn each_change_of_a_message_applies_to_the_result_of_the_last() {
    let mut client = speaking(false);
    // U+2028 and the form feed end no line in the protocol.
    client.open("untitled:1", "a\u{2028}\u{c}b\rc\r\nd");
    let put = |line: u32, character: u32, text: &str| {
        let at = json!({ "line": line, "character": character });
        json!({ "range": { "start": at, "end": at }, "text": text })
    };
    let changes = json!([put(2, 1, "😀"), put(1, 0, "\n\n"), put(2, 9, "x"), put(3, 3, "y")]);
    client.write(&change("untitled:1", 1, changes));
    assert_eq!(text_in(&mut client, "untitled:1"), "a\u{2028}\u{c}b\r\n\ncx\r\nd😀y");
}

#[test]
fn every_kind_of_uri_comes_back_as_it_was_sent() {
    let mut client = speaking(false);
    for uri in [
        "file:///a%20b/c.holo",
        "file:///a b/[天].holo",
        "file:///C:/d.holo",
        "untitled:Untitled-1",
    ] {
        assert_eq!(each(&client.open(uri, "@wether"), "code"), ["misspelt-trait"], "{uri}");
    }
    let (library, world) = ("file:///c%3A/my%20worlds/lib.holo", "file:///C:/my worlds/a.holo");
    client.open(library, "template T {}");
    assert!(client.open(world, "import \"./lib.holo\"\nobject A using T {}").is_empty());
    let at =
        json!({ "textDocument": { "uri": world }, "position": { "line": 1, "character": 15 } });
    assert_eq!(client.request("textDocument/definition", at)[0]["uri"], library);
}

#[test]
fn an_untitled_buffer_imports_from_the_workspace() {
    let mut editor = Editor::among(&[("lib.holo", "template T {}")], "");
    assert!(
        editor.client.open("untitled:1", "import \"./lib.holo\"\nobject A using T {}").is_empty()
    );
}

#[test]
fn nothing_malformed_stops_the_server() {
    let mut client = Client::spawn();
    assert_eq!(client.exchange("textDocument/hover", json!({}))["error"]["code"], -32002);
    client.request("initialize", Value::Null);
    client.open("untitled:1", "@weather");
    assert_eq!(client.exchange("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.exchange("textDocument/hover", json!([1]))["error"]["code"], -32602);
    for (body, code) in [("{\"id\": ", -32700), ("[]", -32600), ("{\"id\":7,\"method\":1}", -32600)]
    {
        client.write(&format!("not a header\n\n{}", frame(body)));
        assert_eq!(client.receive()["error"]["code"], code, "{body}");
    }
    client.notify("no/such", Value::Null);
    client.notify("textDocument/didChange", json!({ "textDocument": { "uri": "untitled:1" } }));
    client.write(&change("untitled:2", 1, json!([{ "text": "" }])));

    let far = json!({ "line": 9, "character": u32::MAX });
    client.write(&change(
        "untitled:1",
        1,
        json!([{ "range": { "start": far, "end": far }, "text": " {}" }]),
    ));
    let at = |uri: &str| json!({ "textDocument": { "uri": uri }, "position": far });
    assert_eq!(client.request("textDocument/hover", at("untitled:1")), Value::Null);
    assert_eq!(client.request("textDocument/hover", at("untitled:2")), Value::Null);
    assert_eq!(text_in(&mut client, "untitled:1"), "@weather {}");
}

#[test]
fn the_server_ends_as_the_protocol_says() {
    let mut client = speaking(false);
    client.request("shutdown", Value::Null);
    assert_eq!(
        client.exchange("workspace/symbol", json!({ "query": "" }))["error"]["code"],
        -32600
    );
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));

    let mut client = speaking(false);
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(1));

    // Waiting closes the server's input, here in the middle of a message.
    let mut client = speaking(false);
    client.write("Content-Length: 99999999999\r\n\r\n{");
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn an_editor_that_can_watch_files_is_asked_to() {
    let watching =
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let asked = Client::start(json!({ "capabilities": watching })).receive();
    let watchers = &asked["params"]["registrations"][0]["registerOptions"]["watchers"];
    assert_eq!(each(list(watchers), "globPattern"), ["**/*.holo"]);
}

#[test]
fn a_burst_of_edits_is_checked_once() {
    let mut client = speaking(false);
    client.open("untitled:1", "");
    let typed = |length| {
        change("untitled:1", length, json!([{ "text": "@weather { seed: 1 }"[..length] }]))
    };
    client.write(&(1..=20).map(typed).collect::<String>());
    assert_eq!(
        client.receive()["params"],
        json!({ "uri": "untitled:1", "version": 20, "diagnostics": [] })
    );
    client.request("shutdown", Value::Null);
    assert_eq!(client.unasked, [Value::Null; 0]);
}

#[test]
fn diagnostics_equal_those_of_check_on_the_corpus() {
    let (Some(files), Some(root)) = (corpus(), shared("corpus")) else { return };
    let report = finish(Folder::new().command("check --format json").arg(root)).json(1);
    let (mut client, mut compared) = (speaking(true), 0);
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines: Vec<_> = text.trim_start_matches('\u{feff}').split('\n').collect();
        let place = |at: &Value| {
            let [line, bytes] = ["line", "character"].map(|key| at[key].as_u64().unwrap() as usize);
            (line + 1, lines[line][..bytes].chars().count() + 1)
        };
        let shown = |one: &Value| {
            let (start, end) = (place(&one["range"]["start"]), place(&one["range"]["end"]));
            let severity = if one["severity"] == 1 { "error" } else { "warning" };
            json!([start, end, severity, one["code"], one["message"]])
        };
        let reported = |one: &Value| {
            let message: Vec<_> =
                ["message", "help"].iter().filter_map(|key| one[key].as_str()).collect();
            let (start, end) =
                ([&one["line"], &one["column"]], [&one["end_line"], &one["end_column"]]);
            json!([start, end, one["severity"], one["code"], message.join("\n")])
        };
        let own = list(&report).iter().filter(|one| one["file"] == path.to_str().unwrap());
        let found = client.open(&uri(&path), text.trim_start_matches('\u{feff}'));
        let found: Vec<_> = found.iter().map(shown).collect();
        assert_eq!(found, own.map(reported).collect::<Vec<_>>(), "{}", path.display());
        compared += found.len();
        client.close(&uri(&path));
    }
    assert_eq!(compared, list(&report).len());
}

/// Types, cuts and pastes in each file, and asks for something at every step.
fn edit_at_random(files: Vec<std::path::PathBuf>, steps: usize) {
    const TYPED: [&str; 24] = [
        "@", "{", "}", "(", ")", "[", "\"", "'", "`${", ".", ": ", ",", "\n", "\r\n", " ", "//",
        "/*", "😀", "天", "weather.", "find(\"", " using ", "on_x", "=>",
    ];
    const OTHERS: [&str; 13] = [
        "definition",
        "references",
        "rename",
        "prepareRename",
        "documentHighlight",
        "signatureHelp",
        "documentSymbol",
        "semanticTokens/full",
        "foldingRange",
        "documentColor",
        "inlayHint",
        "codeAction",
        "formatting",
    ];
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut clients = [false, true].map(speaking);
    for (index, path) in files.iter().enumerate() {
        let (client, is_utf8, uri) =
            (&mut clients[index % 2], index % 2 == 1, format!("untitled:{index}"));
        let (mut text, mut clipboard) = (std::fs::read_to_string(path).unwrap(), String::new());
        client.open(&uri, &text);
        for version in 1..=steps {
            // No position lies inside a character, or between the two halves of a line ending.
            let snap = |text: &str, offset: usize| {
                let offset = text.floor_char_boundary(offset);
                offset
                    - usize::from(
                        text[..offset].ends_with('\r') && text[offset..].starts_with('\n'),
                    )
            };
            let start = snap(&text, below(text.len() + 1));
            let (end, typed) = match below(4) {
                0 => (snap(&text, start + below(40)), String::new()),
                1 => (start, clipboard.clone()),
                _ => (start, TYPED[below(TYPED.len())].into()),
            };
            let range = json!({ "start": position(&text, start, is_utf8), "end": position(&text, end, is_utf8) });
            client.write(&change(&uri, version, json!([{ "range": range, "text": typed }])));
            if start < end {
                clipboard = text[start..end].into();
            }
            text.replace_range(start..end, &typed);

            let cursor = position(&text, snap(&text, start + typed.len()), is_utf8);
            let params =
                json!({ "textDocument": { "uri": uri }, "position": cursor, "newName": "renamed" });
            for method in ["completion", "hover", OTHERS[below(OTHERS.len())]] {
                let reply = client.exchange(&format!("textDocument/{method}"), params.clone());
                let is_refusal = reply["error"]["code"] == -32803;
                assert!(reply["error"].is_null() || is_refusal, "{reply} at {cursor} of:\n{text}");
            }
            assert_eq!(text_in(client, &uri), text, "step {version} in {}", path.display());
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        client.unasked.clear();
    }
}

#[test]
fn random_edits_to_the_examples_never_panic_or_drift() {
    edit_at_random(files_in(&repository().join("examples"), "holo"), 250);
}

#[test]
fn random_edits_to_the_corpus_never_panic_or_drift() {
    let Some(files) = corpus() else { return };
    edit_at_random(files.into_iter().step_by(8).collect(), 15);
}
