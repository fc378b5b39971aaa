//! What code does where JavaScript cannot be the judge: nodes, units, and the deliberate differences.

use crate::stage::{failure, output};

#[test]
fn undefined_is_null() {
    assert_eq!(
        output("log([][3], ({}).a === null, typeof null, typeof nowhere)"),
        "null true undefined undefined"
    );
}

#[test]
fn a_time_stays_a_time_through_variables_state_and_scaling() {
    let code = "state.wait = 15s; const wait = state.wait
        log(milliseconds(wait), milliseconds(2 * wait + 500ms), milliseconds(500), wait + 1)";
    assert_eq!(output(code), "15000 30500 500 16");
}

#[test]
fn an_angle_with_its_unit_suits_the_sine() {
    assert_eq!(output("log(Math.sin(90°), 90° + 1, 50%)"), "1 91 0.5");
}

#[test]
fn a_vector_is_a_reading_that_writes_through() {
    let code = "this.position = [1, 2, 3]
        const home = this.position, me = this
        this.position = { y: 7 }
        log(home, this.position)
        home.x = 4; this.position[2] += 1; me.position.y *= 2
        log(me.position, { ...home }, home * 2, `${this}`)";
    assert_eq!(output(code), "[1,2,3] [1,7,3]\n[4,14,4] {\"x\":4,\"y\":2,\"z\":3} [8,4,6] Lamp");
}

#[test]
fn nan_never_reaches_a_transform() {
    for write in ["this.position.y", "this.position[0]", "[this][0].position.z"] {
        let (diagnostic, place) = failure(&format!("{write} = 0 / 0"));
        assert_eq!((&*diagnostic.message, &*place), ("`position` cannot be NaN", write));
    }
    assert_eq!(failure("this.position = [1, 1 / 0, 2]").0.message, "`position` cannot be Infinity");
}

#[test]
fn commands_and_blocks_are_calls() {
    assert_eq!(
        output("log \"a\" to \"b\"\nlog \"hit\" { by: 1 }\nlog(k: 1, j: await 2)"),
        "a to b\nhit {\"by\":1}\n{\"k\":1,\"j\":2}"
    );
}

#[test]
fn loops_without_a_keyword_take_a_lists_values_and_a_maps_keys() {
    let code = "for x in [5, 6] { log(x) }\nconst m = { a: 1 }\nfor k in m { log(k) }\nfor i in 1..3 { log(i, 0..i) }";
    assert_eq!(output(code), "5\n6\na\n1 [0]\n2 [0,1]");
}

#[test]
fn strings_count_code_points_and_maps_keep_their_order() {
    let code = "const s = 'a🌧b'; log(s.length, s[1], s.indexOf('b'), s.slice(1), Object.keys({ b: 1, 2: 1 }))";
    assert_eq!(output(code), "3 🌧 2 🌧b [\"b\",\"2\"]");
}

#[test]
fn a_missing_name_fails_only_when_it_is_reached() {
    assert_eq!(
        output("if (false) play('x'); try { play('x') } catch (e) { log(e.message) }"),
        "`play` is not defined"
    );
    let (diagnostic, place) = failure("log(1); audio.play('x')");
    assert_eq!((diagnostic.code.name, &*place), ("undefined-name", "audio"));
}

#[test]
fn a_failure_points_at_its_cause_and_its_callers() {
    let (diagnostic, place) =
        failure("function f(a) { return a.b.c.d }\ntry { f({}) } finally { log(1) }");
    assert_eq!((&*diagnostic.message, &*place), ("cannot read `c` of null", "a.b.c"));
    assert_eq!(diagnostic.related.len(), 1);
    assert_eq!(failure("throw new Error('no')").0.message, "uncaught Error: no");
    assert_eq!(failure("[1].shuffle()").0.message, "a list has no method `shuffle`");
}

#[test]
fn a_failed_assert_shows_the_operands_that_it_evaluated_and_the_clock() {
    let (diagnostic, _) =
        failure("const r = 1.25, s = 'a'; try { assert(s && r * 2 > 3 && nowhere) } catch {}");
    assert_eq!(diagnostic.message, "assertion failed at clock 12.5s: `s` is \"a\"; `r * 2` is 2.5");
    assert_eq!(output("assert(1 < 2, nowhere); log(Date.now())"), "12500");
}
