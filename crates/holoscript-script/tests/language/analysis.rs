//! What the checker is told about code.

use holoscript_script::{Analysis, BUILTINS, analyse};

fn analysed(body: &str) -> Analysis {
    analyse(&crate::stage::code(body))
}

/// Each use as its path, with `$` for the parameter, `=` if written and `(first string)` if called.
fn uses(body: &str) -> String {
    let spelled = analysed(body).uses.into_iter().map(|found| {
        let members: String = found.members.iter().map(|m| format!(".{}", m.text)).collect();
        let call = found.call.map(|call| call.first_string.map(|s| s.text).unwrap_or_default());
        let call = call.map(|first| format!("({first})")).unwrap_or_default();
        let parameter = if found.is_parameter { "$" } else { "" };
        let written = if found.written { "=" } else { "" };
        format!("{parameter}{}{members}{written}{call}", found.name.text)
    });
    spelled.collect::<Vec<_>>().join(" ")
}

fn codes(body: &str) -> Vec<&'static str> {
    analysed(body).diagnostics.iter().map(|diagnostic| diagnostic.code.name).collect()
}

#[test]
fn uses_carry_their_paths_writes_and_calls() {
    assert_eq!(uses("state.hp -= e.damage * Math.PI"), "state.hp= $e.damage");
    assert_eq!(uses("weather.wind_vector[0] = 1; n++"), "weather.wind_vector= n=");
    assert_eq!(uses("find('Door').state.open = true"), "find(Door)");
    assert_eq!(
        uses("play_audio 'x.ogg'\nemit 'hit' { by: this.id }"),
        "play_audio(x.ogg) emit(hit) this.id"
    );
    assert_eq!(uses("[a, { b }] = c"), "a= b= c");
}

#[test]
fn locals_are_not_uses_wherever_javascript_would_see_them() {
    assert_eq!(uses("f(); function f() { return later }\nconst later = 1"), "");
    assert_eq!(uses("if (true) { var v = 1; let w = 2 }\nv + w"), "w");
    assert_eq!(uses("for (const [k, { x = y }] of list) k + x"), "y list");
    assert_eq!(uses("list.map(e => e.x); try {} catch (error) { error.message }"), "list.map()");
}

#[test]
fn mistakes_that_need_no_world_are_found() {
    assert_eq!(codes("const a = 1; a++"), ["assignment-to-constant"]);
    assert_eq!(codes("while (true) { [1].map(x => { break }) }"), ["jump-outside-loop"]);
    assert_eq!(codes("switch (1) { case 1: break; default: continue }"), ["jump-outside-loop"]);
    assert_eq!(codes("a + 1; let a"), ["used-before-declaration"]);
    assert_eq!(codes("intensity: 2"), ["not-code"]);
    let typo = &analysed("Math.flor(1)").diagnostics[0];
    assert_eq!(typo.sure_fix().unwrap().edits[0].text, "floor");
}

#[test]
fn signatures_read_as_they_are_written() {
    let signature = |name| BUILTINS.iter().find(|b| b.name == name).unwrap().signature;
    assert_eq!(signature("Object.assign"), "Object.assign(target, ...sources)");
    assert_eq!(signature("Math.PI"), "Math.PI");
}
