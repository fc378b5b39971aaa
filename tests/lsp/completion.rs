//! Completion knows its place, in text that does not parse.

use serde_json::Value;

use super::{Editor, each, edited, list};

const PRELUDE: &str = "\
trait @tide { config { range: 2.0 } writes tide { height: 0.0 } }
template \"Old Crate\" {}
";

fn offered(editor: &mut Editor, marked: &str) -> Vec<Value> {
    editor.set_text(&(PRELUDE.to_owned() + &marked.replace('‸', "")));
    let params = editor.params_at(&(PRELUDE.to_owned() + marked));
    list(&editor.client.request("textDocument/completion", params)["items"]).to_vec()
}

#[test]
fn completion_offers_what_fits_its_place() {
    // The text, what must be offered, and what must not.
    let cases = [
        ("world W {\n  @‸\n}", "weather tide grabbable", "position"),
        ("object A { @clo‸", "cloth", "position"),
        ("object A @‸ {}", "cloth", "position"),
        (
            "object A {\n  position: [0, 0, 0]\n  ‸\n}",
            "color object on_update on_sunset @cloth",
            "position",
        ),
        ("@weather { seed: 1, ‸ }", "start_time", "seed position"),
        ("world W {\n  @weather {\n    ‸", "start_time", "position"),
        ("world W {\n  @weather {\n    st‸\n}", "start_time", "position"),
        ("@weather(‸)", "start_time", "position"),
        ("@weather { seed: 1 }\n‸", "world", "start_time"),
        ("@weather { schedule: [{ ‸ }] }", "at type", "seed"),
        ("@weather { initial_weather: ‸ }", "storm", "seed"),
        ("@weather {\n  initialWeather: \"st‸\n}", "storm", "seed"),
        ("@weather { cycle: [\"clear\", \"‸\"] }", "storm", "seed"),
        ("@weather { auto_cycle: ‸\n}", "true false", "storm"),
        ("@tide { ‸ }", "range", "height"),
        ("object A { geometry: \"‸\" }", "sphere", "storm"),
        ("object A using ‸", "Old~Crate", "object"),
        ("object A using \"O‸\" {}", "Old~Crate", "object"),
        ("trait @t { ‸ }", "reads writes on_update", "position"),
        ("trait @t { reads ‸ }", "weather tide", "writes"),
        ("trait @t { config { size: 1 } on_update { config.‸ } }", "size", "range"),
        ("on_update(dt) { weather.‸ }", "wind_speed is_night at", "height"),
        ("on_update(dt) {\n  if (weather.is‸\n}", "is_night", "dt"),
        ("on_update(dt) { log(`${tide.‸}`) }", "height", "is_night"),
        (
            "state { hp: 1 }\non_update(dt) { const a = 1; ‸ }",
            "a dt hp weather find Math",
            "advance seed",
        ),
        ("on_a(x) { const y = 1 }\non_b { ‸ }", "event", "x y"),
        ("on_a { for (const one of []) { log(‸) } }", "one", "x"),
        ("on_a { [].map(one => ‸one) }", "one", "x"),
        ("test \"t\" { ‸ }", "advance", "dt"),
        ("on_a { Math.‸ }", "sin PI", "parse"),
        ("on_a { this.position.‸ }", "x", "position"),
        ("on_lightning(strike) { strike.‸ }", "kind position", "distance"),
        ("object A { state { hp: 1 } }\non_a { find(\"A\").state.‸ }", "hp", "position"),
        ("object Door {}\non_a { find(\"‸\") }", "Door", "weather"),
        ("on_a { spawn(‸) }", "Old~Crate", "weather"),
        ("on_opened {}\non_a { emit(\"‸ }", "opened weather_set", "sunset"),
        ("on_a { emit(\"opened\") }\non_event(\"‸\") {}", "opened sunset", "weather_set"),
        ("on_a { emit(\"weather_set\", { ‸ }) }", "type", "weather"),
        ("on_a { emit(\"weather_set\", { type: \"‸\" }) }", "storm", "weather"),
        ("import \"./‸\"", "lib.holo parts/", "notes.txt"),
    ];
    let files = [("lib.holo", ""), ("notes.txt", ""), ("parts/wheel.holo", "")];
    let (mut editor, mut wrong) = (Editor::among(&files, ""), Vec::new());
    for (marked, wanted, unwanted) in cases {
        let items = offered(&mut editor, marked);
        let labels = each(&items, "label");
        let has = |label: &str| labels.contains(&&*label.replace('~', " "));
        if !wanted.split(' ').all(has) || unwanted.split(' ').any(has) {
            wrong.push(format!("{marked:?} gave {labels:.8?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn nothing_is_offered_in_comments_prose_or_new_names() {
    let mut editor = Editor::new("");
    for marked in [
        "// see @‸",
        "/* ‸ */",
        "on_a { log(\"a.‸\") }",
        "on_a { log(`a.‸`) }",
        "object ‸",
        "on_a { 1.‸ }",
    ] {
        assert_eq!(each(&offered(&mut editor, marked), "label"), [""; 0], "{marked}");
    }
}

#[test]
fn a_choice_replaces_what_was_typed() {
    let mut editor = Editor::new("");
    for (marked, label, result) in [
        ("@wea‸", "weather", "@weather"),
        ("@weather { see‸ }", "seed", "@weather { seed:  }"),
        ("@weather { see‸: 1 }", "seed", "@weather { seed: 1 }"),
        ("@weather { type: st‸ }", "storm", "@weather { type: \"storm\" }"),
        ("@weather { type: 'st‸' }", "storm", "@weather { type: 'storm' }"),
        ("object A using O‸ {}", "Old Crate", "object A using \"Old Crate\" {}"),
        ("on_u‸", "on_update", "on_update(dt) {\n\t$0\n}"),
    ] {
        let items = offered(&mut editor, marked);
        let edit = &items.iter().find(|item| item["label"] == label).expect(marked)["textEdit"];
        assert_eq!(edited(&editor.text, &[edit.clone()].into()), PRELUDE.to_owned() + result);
    }
}

#[test]
fn among_thousands_of_nodes_the_typed_one_is_offered() {
    let nodes: String = (0..3000).map(|index| format!("object N{index} {{}}\n")).collect();
    let items = offered(&mut Editor::new(""), &(nodes + "on_a { find(\"n2999‸\") }"));
    assert_eq!(each(&items, "label"), ["N2999"]);
}

#[test]
fn among_hundreds_of_events_the_typed_one_is_offered() {
    let emits: String = (0..300).map(|index| format!("emit(\"e{index}\")\n")).collect();
    let mut editor = Editor::new("");
    for (marked, label) in [("on_event(\"e299‸\") {}", "e299"), ("on_e299‸", "on_e299")] {
        let items = offered(&mut editor, &format!("on_a {{ {emits} }}\n{marked}"));
        assert!(each(&items, "label").contains(&label), "{marked}");
    }
}
