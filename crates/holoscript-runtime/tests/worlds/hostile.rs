//! Code that would never end, or would fill the memory, ends in an error at its place.

use crate::rig::{attempt, run};

#[test]
fn each_runaway_ends_at_a_limit() {
    for (code, ticks, place) in [
        ("on_update { while (true) {} }", 2, "while (true) {}"),
        ("function f() { f() } on_update { f() }", 2, "f()"),
        ("state { s: 'x' } on_update { s += s }", 40, "s += s"),
        ("on_attach { emit('x') } on_x { emit('x'); emit('x') }", 30, "emit('x')"),
        ("on_attach { while (true) setTimeout(log, 1h) }", 1, "setTimeout(log, 1h)"),
        (
            "function f() { for (let i = 0; i < 1100; i++) setTimeout(f) } on_attach { f() }",
            30,
            "setTimeout(f)",
        ),
        (
            "on_update { let a = [1]; for (let i = 0; i < 60; i++) a = [a, a]; emit('x', a) }",
            30,
            "emit('x', a)",
        ),
    ] {
        let world = attempt(&format!("object A {{ {code} }}"), ticks);
        let [failure] = world.failures() else { panic!("{code}: {:?}", world.failures()) };
        assert_eq!(
            (failure.code.name, world.scene().sources.text(failure.span)),
            ("handler-limit", place)
        );
    }
}

#[test]
fn the_log_and_the_events_keep_their_last_entries_and_count_the_rest() {
    let world = run("on_update { for (let i = 0; i < 6000; i++) { log(i); emit('e', { i }) } }", 2);
    assert_eq!(
        (world.log().iter().len(), world.log().dropped(), world.events().dropped()),
        (10_000, 2000, 2000)
    );
    let world = run("on_update { for (let i = 0; i < 12; i++) emit('e', 'x'.repeat(4e6)) }", 2);
    assert_eq!((world.events().iter().len(), world.events().total()), (8, 24));
}

#[test]
fn state_that_holds_itself_can_still_be_reported() {
    let world = run("object A { on_attach { state.ring = [state] } }", 0);
    assert_eq!(crate::rig::state(&world, "A"), r#"{"ring":[{"ring":"..."}]}"#);
}

#[test]
fn values_that_only_the_runtime_holds_survive_collection() {
    let source = "template Ear { on_x(e) { assert(e.text == `n${clock > 0}`); e = null; 'j'.repeat(2e6).length } }
        object A using Ear {} object B using Ear {}
        on_update { emit('x', { text: `n${true}` }); setTimeout(list => assert(list[0] == 7), 50, [7]); 'j'.repeat(2e6) }";
    run(source, 30);
}
