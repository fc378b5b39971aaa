//! Each thing that an editor can ask of a document.

use serde_json::{Value, json};

use super::client::{change, uri};
use super::{Editor, each, edited, file_name, list};

const LIBRARY: &str = "\
/// Holds cargo.
template Crate { state { load: 0 } }
/// Rises and falls.
trait @tide {
  config { range: 2.0 }
  writes tide { height: 0.0 }
  on_update { tide.height = config.range }
}
function mix(first, second = 1) { return first + second }
";

const WORLD: &str = "\
import \"./lib.holo\"
world Harbour {
  @weather { day_length_seconds: 600 }
  @tide { range: 3 }
  object Box using \"Crate\" { color: #ff0000 }
  zone Cove {
    @weather { initial_weather: \"rain\" }
    object Flag { @cloth, color: \"teal\" }
  }
  on_update(dt) {
    const level = mix(tide.height, weather.wind_speed * dt)
    find(\"Box\").state.load = level
    emit(\"high_water\", { level })
  }
  onHighWater(news) { find(\"Cove/Flag\").visible = news.level > 1 }
}
";

const OTHER: &str = "import { Crate } from \"./lib.holo\"\nobject B using Crate {}\n";

fn harbour() -> Editor {
    let files = [("lib.holo", LIBRARY), ("other.holo", OTHER), ("apart.holo", "template Crate {}")];
    let editor = Editor::among(&files, WORLD);
    assert_eq!(editor.diagnostics, [Value::Null; 0]);
    editor
}

#[test]
fn a_quick_fix_clears_its_diagnostic() {
    let mut editor = Editor::new("@weather { start_tme: 8 }\n@wether");
    assert_eq!(each(&editor.diagnostics, "code"), ["misspelt-key", "misspelt-trait"]);
    let range = editor.diagnostics[0]["range"].clone();
    let actions =
        editor.ask("codeAction", json!({ "range": range, "context": { "diagnostics": [] } }));
    assert_eq!(each(list(&actions), "title"), ["write `start_time`"]);
    let all =
        editor.ask("codeAction", json!({ "range": range, "context": { "only": ["source"] } }));
    let [one, all] =
        [actions, all].map(|got| edited(&editor.text, &got[0]["edit"]["changes"][&editor.uri]));
    assert_eq!(all, "@weather { start_time: 8 }\n@weather");
    editor.set_text(&one);
    assert_eq!(each(&editor.diagnostics, "code"), ["misspelt-trait"]);
}

#[test]
fn a_diagnostic_points_at_its_related_place() {
    let editor = Editor::new("object A { @weather }\nobject B { @weather }");
    let related = &editor.diagnostics[0]["relatedInformation"][0];
    assert_eq!(editor.places(&json!([related["location"]])), ["world.holo:1 @weather"]);
}

#[test]
fn an_imported_file_is_followed_unsaved_closed_and_on_disk() {
    let mut editor = Editor::new("import \"./lib.holo\"\nobject A using Crate {}");
    assert_eq!(each(&editor.diagnostics, "code"), ["missing-import", "unknown-template"]);
    let (library, client) = (uri(&editor.folder.path("lib.holo")), &mut editor.client);

    editor.folder.write("lib.holo", "\u{feff}template Crate { @wether }");
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": library, "type": 1 }] }),
    );
    assert_eq!(client.diagnostics(&library)[0]["range"]["start"]["character"], 17);
    assert!(client.diagnostics(&editor.uri).is_empty());

    assert_eq!(client.open(&library, "template Crate { @wether }").len(), 1);
    assert!(client.diagnostics(&editor.uri).is_empty());
    client.write(&change(&library, 1, json!([{ "text": "template Barrel {}" }])));
    assert_eq!(each(&client.diagnostics(&editor.uri), "code"), ["unknown-template"]);

    client.close(&library);
    assert!(client.diagnostics(&editor.uri).is_empty());
}

#[test]
fn each_imported_file_gets_its_own_mistakes_and_follows_its_folder() {
    let files =
        [("parts/a.holo", "template A { @wether }"), ("parts/b.holo", "template B { @cloht }")];
    let mut editor = Editor::among(&files, "");
    let [folder, a, b] =
        ["parts", "parts/a.holo", "parts/b.holo"].map(|name| uri(&editor.folder.path(name)));
    let world = "import \"./parts/b.holo\"\nimport \"./parts/a.holo\"";
    editor.client.write(&change(&editor.uri, 1, json!([{ "text": world }])));
    for (file, (_, text)) in [&a, &b].into_iter().zip(files) {
        let found = editor.client.diagnostics(file);
        assert_eq!(each(&found, "code"), ["misspelt-trait"]);
        assert_eq!(found[0]["range"]["end"]["character"], text.len() - 2);
    }
    editor.folder.write("parts/b.holo", "template B {}");
    let changes = json!({ "changes": [{ "uri": folder, "type": 2 }] });
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    assert_eq!(editor.client.diagnostics(&b), [Value::Null; 0]);
}

#[test]
fn hover_documents_each_kind_of_name() {
    let mut editor = harbour();
    for (marked, parts) in [
        ("day_‸length", &["The length of a day", "a number, 0 to 1000000000 s", "**Default**"][..]),
        ("@cl‸oth", &["`wind_vector` of `weather`, from the hub on `Harbour/Cove`"]),
        ("@ti‸de", &["Rises and falls.", "**Writes** `tide`", "`range`"]),
        ("wea‸ther.wind", &["from the hub on `Harbour`", "`is_night`"]),
        ("wind_‸speed", &["weather.wind_speed", "a number"]),
        ("Cr‸ate", &["template Crate", "Holds cargo."]),
        ("mi‸x", &["function mix(first, second = 1)"]),
        ("fi‸nd", &["find(name)"]),
        ("/Fl‸ag", &["object Harbour/Cove/Flag", "`@cloth`"]),
        ("col‸or", &["A CSS colour"]),
        ("on_up‸date", &["In every tick"]),
    ] {
        let hover = editor.at("hover", marked);
        let text = hover["contents"]["value"].as_str().expect(marked);
        assert!(parts.iter().all(|part| text.contains(part)), "{marked}: {text}");
    }
    assert_eq!(editor.at("hover", "6‸00"), Value::Null);
}

#[test]
fn what_an_author_wrote_stays_text_in_a_hover() {
    let mut editor = Editor::new("/// ![x](y) <b>\ntrait @t { config { \"a`[b](c)\": 1 } }");
    let hover = editor.at("hover", "@‸t");
    let text = hover["contents"]["value"].as_str().unwrap();
    assert!(text.contains(r"\!\[x\]\(y\) \<b\>") && text.contains("`` a`[b](c) ``"), "{text}");
}

#[test]
fn definitions_are_found_across_files() {
    let mut editor = harbour();
    for (marked, place) in [
        ("Cr‸ate", "lib.holo:2 Crate"),
        ("@ti‸de", "lib.holo:4 @tide"),
        ("ran‸ge", "lib.holo:5 range"),
        ("hei‸ght", "lib.holo:6 height"),
        ("li‸b.holo", "lib.holo:1 "),
        ("mi‸x", "lib.holo:9 mix"),
        ("lo‸ad", "lib.holo:2 load"),
        ("find(\"B‸ox", "world.holo:5 Box"),
        ("/Fl‸ag", "world.holo:8 Flag"),
        ("@cl‸oth", "world.holo:7 @weather"),
        ("wea‸ther.wind", "world.holo:3 @weather"),
        ("= lev‸el", "world.holo:11 level"),
        ("high_‸water", "world.holo:15 onHighWater"),
    ] {
        let found = editor.at("definition", marked);
        assert_eq!(editor.places(&found), [place], "{marked}");
    }
}

#[test]
fn references_reach_closed_importers_and_no_namesakes() {
    let mut editor = harbour();
    let found = editor.at("references", "Cr‸ate");
    let expected =
        ["world.holo:5 \"Crate\"", "lib.holo:2 Crate", "other.holo:1 Crate", "other.holo:2 Crate"];
    assert_eq!(editor.places(&found), expected);

    let mut params = editor.params_at("const lev‸el");
    params["context"] = json!({ "includeDeclaration": false });
    let found = editor.ask("references", params);
    assert_eq!(editor.places(&found), ["world.holo:12 level", "world.holo:13 level"]);
    assert_eq!(list(&editor.at("documentHighlight", "const lev‸el")).len(), 3);
}

fn rename(editor: &mut Editor, marked: &str, name: &str) -> Value {
    let mut params = editor.params_at(marked);
    params["newName"] = name.into();
    editor.client.exchange("textDocument/rename", params)
}

#[test]
fn rename_keeps_each_spelling_and_leaves_a_sound_world() {
    for (marked, name, parts) in [
        (
            "Cr‸ate",
            "Tea Chest",
            &["using \"Tea Chest\" { color", "template \"Tea Chest\"", "B using \"Tea Chest\""][..],
        ),
        ("@ti‸de", "@sea", &["@sea { range", "trait @sea", "tide.height"]),
        ("ti‸de.height", "sea", &["mix(sea.height", "writes sea", "@tide"]),
        ("ran‸ge", "reach", &["reach: 3", "reach: 2.0", "config.reach"]),
        ("object Fl‸ag", "Banner", &["object Banner", "\"Cove/Banner\""]),
        ("lo‸ad", "cargo", &["state.cargo", "cargo: 0"]),
        ("const lev‸el", "depth", &["const depth", "{ level: depth }", "news.level"]),
        ("onHigh‸Water", "spring_tide", &["emit(\"spring_tide\"", "onSpringTide(news)"]),
    ] {
        let mut editor = harbour();
        let reply = rename(&mut editor, marked, name);
        let changes = reply["result"]["changes"].as_object().unwrap_or_else(|| panic!("{reply}"));
        let mut all = String::new();
        for (uri, edits) in changes {
            let text = edited(&editor.text_of(uri), edits);
            editor.folder.write(file_name(uri), &text);
            all += &text;
        }
        assert!(parts.iter().all(|part| all.contains(part)), "{marked}: {all}");
        assert_eq!(editor.folder.run("check --format json .").json(0), json!([]), "{marked}");
    }
}

#[test]
fn rename_changes_all_that_is_the_same_thing_and_no_more() {
    // Each `§` is the name that changes, and the first has the cursor.
    for (old, world) in [
        ("x", "state { §: 1 }\non_a { position.x = state.§ }"),
        ("max", "function §() { return Math.max(1, 2) }\non_a { §() }"),
        ("weather", "state { §: 1 }\nobject A { @weather }\ntrait @t { reads weather }"),
        ("Door", "object § {}\ncamera { position: [1, 1, 1], look_at: \"§\" }"),
        ("a", "on_a { const § = 1; position.y = § }\non_b { const y = 2 }"),
        ("hp", "state { §: 1 }\non_a { const { §: left } = state; state['§'] = { hp: left } }"),
        ("hp", "template T { state { §: 1 } on_a { spawn('T', { state: { § } }) } }"),
    ] {
        let mut editor = Editor::new(&world.replace('§', old));
        let marked = format!("{}‸", world.split('§').next().unwrap());
        let reply = rename(&mut editor, &marked, "y");
        let edits = &reply["result"]["changes"][&editor.uri];
        assert_eq!(edited(&editor.text, edits), world.replace('§', "y"));
    }
}

#[test]
fn rename_parts_the_key_of_a_shorthand_from_its_variable() {
    let world = "state { hp: 1 }\non_a { const { hp = 0 } = this.state; log(hp) }";
    for (marked, renamed) in [
        ("h‸p: 1", "state { y: 1 }\non_a { const { y: hp = 0 } = this.state; log(hp) }"),
        ("log(h‸p", "state { hp: 1 }\non_a { const { hp: y = 0 } = this.state; log(y) }"),
    ] {
        let mut editor = Editor::new(world);
        let reply = rename(&mut editor, marked, "y");
        assert_eq!(edited(&editor.text, &reply["result"]["changes"][&editor.uri]), renamed);
    }
}

#[test]
fn an_event_is_renamed_in_every_world_that_shares_a_sender() {
    let files = [
        ("bell.holo", "template Bell { on_click { emit(\"ring\") } }"),
        ("dog.holo", "template Dog { on_ring {} }"),
        ("yard.holo", "import \"./bell.holo\"\nimport \"./dog.holo\""),
        ("plain.holo", "template Plain {}"),
        ("apart.holo", "import \"./plain.holo\"\non_ring {}"),
    ];
    let world = "import \"./bell.holo\"\nimport \"./plain.holo\"\non_ring {}";
    let reply = rename(&mut Editor::among(&files, world), "on_‸ring", "toll");
    let changed = reply["result"]["changes"].as_object().unwrap().keys();
    let changed: Vec<_> = changed.map(|uri| file_name(uri)).collect();
    assert_eq!(changed, ["bell.holo", "dog.holo", "world.holo"]);
}

#[test]
fn rename_refuses_to_hide_a_name_or_to_join_two() {
    for (marked, name) in [
        ("state { b: 1 }\non_a { const ‸a = 2; log(a); log(b) }", "b"),
        ("on_a { const b = 1; const ‸a = 2 }", "b"),
        ("on_a(list) { const ‸a = 2; log(...list) }", "list"),
        ("on_a { const ‸a = 2; clamp(1, 2, 3) }", "clamp"),
        ("trait @t { config { ‸a: 1, top_speed: 2 } }", "topSpeed"),
        ("on_high_water {}\non_‸a {}", "highWater"),
    ] {
        let reply = rename(&mut Editor::new(&marked.replace('‸', "")), marked, name);
        let said = reply["error"]["message"].as_str();
        assert!(said.is_some_and(|said| said.contains("taken")), "{marked}: {reply}");
    }
}

#[test]
fn rename_refuses_what_would_break_the_world() {
    let mut editor = harbour();
    editor.set_text(&(WORLD.to_owned() + "on(Door, \"opened\") {}"));
    let range = editor.at("prepareRename", "Cr‸ate");
    assert_eq!(editor.under(&range), "Crate");
    for (marked, name, reason) in [
        ("@cl‸oth", "rag", "not defined by this world"),
        ("on_up‸date", "tick", "not defined by this world"),
        ("ope‸ned", "shut", "an event of something else"),
        ("@ti‸de", "weather", "taken"),
        ("object B‸ox", "Flag", "taken"),
        ("const lev‸el", "dt", "taken"),
        ("const lev‸el", "if", "cannot be"),
        ("object B‸ox", "a\"b", "cannot be"),
    ] {
        let reply = rename(&mut editor, marked, name);
        assert!(
            reply["error"]["message"].as_str().is_some_and(|said| said.contains(reason)),
            "{reply}"
        );
    }
}

#[test]
fn symbols_outline_a_document_and_search_the_workspace() {
    let mut editor = harbour();
    let world = editor.ask("documentSymbol", json!({}))[0].take();
    assert_eq!(editor.under(&world["selectionRange"]), "Harbour");
    let names = ["@weather", "@tide", "Box", "Cove", "on_update", "onHighWater"];
    assert_eq!(each(list(&world["children"]), "name"), names);

    let found = editor.client.request("workspace/symbol", json!({ "query": "crat" }));
    let places = list(&found).iter().map(|symbol| symbol["location"].clone()).collect();
    assert_eq!(editor.places(&places), ["apart.holo:1 Crate", "lib.holo:2 Crate"]);
}

#[test]
fn semantic_tokens_tell_names_apart() {
    let mut editor = harbour();
    let legend = super::Client::spawn().request("initialize", json!({}))["capabilities"]
        ["semanticTokensProvider"]["legend"]["tokenTypes"]
        .take();
    let data = editor.ask("semanticTokens/full", json!({}))["data"].take();
    let data: Vec<usize> = serde_json::from_value(data).unwrap();
    let (mut line, mut column, mut tokens) = (0, 0, Vec::new());
    for token in data.chunks(5) {
        (line, column) =
            (line + token[0], if token[0] == 0 { column + token[1] } else { token[1] });
        let text = &WORLD.lines().nth(line).unwrap()[column..][..token[2]];
        tokens.push(format!("{text} {}", legend[token[3]].as_str().unwrap()));
    }
    for token in [
        "world keyword",
        "@cloth decorator",
        "\"Crate\" class",
        "tide namespace",
        "load property",
        "mix function",
        "dt variable",
        "onHighWater event",
    ] {
        assert!(tokens.iter().any(|found| found == token), "{token} in {tokens:?}");
    }
}

#[test]
fn bodies_and_runs_of_comments_fold() {
    let mut editor = Editor::new("// a\n// b\nworld W {\n  object A {}\n  tags: [\n    1\n  ]\n}");
    let expected = json!([
        { "startLine": 0, "endLine": 1, "kind": "comment" },
        { "startLine": 2, "endLine": 6 },
        { "startLine": 4, "endLine": 5 },
    ]);
    assert_eq!(editor.ask("foldingRange", json!({})), expected);
}

#[test]
fn colours_have_swatches_and_can_be_picked() {
    let mut editor = harbour();
    let colors = editor.ask("documentColor", json!({}));
    let written: Vec<_> = list(&colors).iter().map(|one| editor.under(&one["range"])).collect();
    assert_eq!(written, ["#ff0000", "\"teal\""]);
    let picked = json!({ "color": colors[0]["color"], "range": colors[1]["range"] });
    assert_eq!(editor.ask("colorPresentation", picked)[0]["textEdit"]["newText"], "\"#ff0000\"");
}

#[test]
fn hints_give_units_and_hubs() {
    let mut editor = harbour();
    let all =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = editor.ask("inlayHint", json!({ "range": all }));
    assert_eq!(each(list(&hints), "label"), ["s", "← weather of Cove"]);
    assert_eq!(hints[0]["position"], editor.params_at("600‸")["position"]);
}

#[test]
fn signature_help_follows_the_argument() {
    let mut editor = harbour();
    let help = editor.at("signatureHelp", "height, ‸");
    assert_eq!(help["signatures"][0]["label"], "mix(first, second = 1)");
    assert_eq!(help["activeParameter"], 1);
    editor.set_text("on_a {\n  clamp(Math.max(1, 2), [3, 4], \n}");
    let help = editor.at("signatureHelp", "4], ‸");
    assert_eq!(help["signatures"][0]["label"], "clamp(x, low, high)");
    assert_eq!(help["activeParameter"], 2);
}

#[test]
fn formatting_tidies_a_sound_file_and_leaves_a_broken_one() {
    let mut editor = Editor::new("// 天\nobject A{scale:2}\n// end\n");
    let edits = editor.ask("formatting", json!({}));
    assert_eq!(edited(&editor.text, &edits), "// 天\nobject A { scale: 2 }\n// end\n");
    editor.set_text("object A{scale:");
    assert_eq!(editor.ask("formatting", json!({})), Value::Null);
}
